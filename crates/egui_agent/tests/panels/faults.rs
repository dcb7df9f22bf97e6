//! The playground behind a link that fails or holds requests.

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use egui_agent::{backend::*, model::Timestamp};
use egui_agent_playground::Playground;

/// What the link does to the requests that it picks.
#[derive(Clone, Copy)]
pub enum Fault {
    Fail(ErrorKind),
    /// Keeps them until the fault is lifted.
    Hold,
}

#[derive(Default)]
pub struct Link {
    pub fault: Option<(Picks, Fault)>,
    pub held: Vec<(RequestId, Request)>,
    pub replies: VecDeque<Incoming>,
    pub cancelled: Vec<RequestId>,
}

pub type Picks = fn(&Request) -> bool;

pub struct Faulty(pub Playground, pub Rc<RefCell<Link>>);

impl Backend for Faulty {
    fn start(&mut self, id: RequestId, request: Request) {
        let link = &mut *self.1.borrow_mut();
        let kind = match link.fault.filter(|(picks, _)| picks(&request)) {
            None => return self.0.start(id, request),
            Some((_, Fault::Hold)) => return link.held.push((id, request)),
            Some((_, Fault::Fail(kind))) => kind,
        };
        link.replies.push_back(Incoming::Reply(id, Err(Error::new(kind, "planted"))));
        link.held.push((id, request));
    }

    fn poll(&mut self, now: Timestamp) -> Option<Incoming> {
        self.1.borrow_mut().replies.pop_front().or_else(|| self.0.poll(now))
    }

    fn cancel(&mut self, id: RequestId) {
        self.1.borrow_mut().cancelled.push(id);
        self.0.cancel(id);
    }
}

pub fn faulty(fault: Fault, picks: Picks) -> Faulty {
    Faulty(
        Playground::empty(),
        Rc::new(Link { fault: Some((picks, fault)), ..Link::default() }.into()),
    )
}

type Answer = Box<dyn FnMut(&Request) -> Option<Result<Reply, Error>>>;

/// The playground with every capability. `answer` stands in for those that it lacks.
pub struct Extended(Faulty, Answer);

pub fn extended(
    server: &Playground,
    answer: impl FnMut(&Request) -> Option<Result<Reply, Error>> + 'static,
) -> Extended {
    Extended(Faulty(server.second_client(), Rc::default()), Box::new(answer))
}

impl Backend for Extended {
    fn start(&mut self, id: RequestId, request: Request) {
        match self.1(&request) {
            Some(reply) => self.0.1.borrow_mut().replies.push_back(Incoming::Reply(id, reply)),
            None => self.0.start(id, request),
        }
    }

    fn poll(&mut self, now: Timestamp) -> Option<Incoming> {
        let mut incoming = self.0.poll(now)?;
        if let Incoming::Reply(_, Ok(Reply::Connected(server))) = &mut incoming {
            server.capabilities = Capability::ALL.to_vec();
        }
        Some(incoming)
    }
}
