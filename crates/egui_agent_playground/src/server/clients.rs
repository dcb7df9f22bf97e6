//! The server's side of each client: requests on their way in, replies and events on their way out.

use std::{
    collections::{BTreeMap, VecDeque},
    task::Waker,
};

use egui_agent_state::{
    backend::{Error, Event, Incoming, Reply, Request, RequestId},
    model::ShellId,
};

use super::Tick;

const LOG_LENGTH: usize = 10_000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ClientId(u64);

/// Where a reply goes.
pub(crate) type Caller = (ClientId, RequestId);

/// What a reply waits for.
#[derive(PartialEq)]
pub(crate) enum Hold {
    Until(Tick),
    Exit(ShellId),
}

#[derive(Default)]
struct Client {
    streams: Vec<RequestId>,
    outbox: VecDeque<Incoming>,
    waker: Option<Waker>,
    needs_waking: bool,
}

#[derive(Default)]
pub(crate) struct Clients {
    joined: u64,
    clients: BTreeMap<ClientId, Client>,
    arrived: VecDeque<(Caller, Request)>,
    held: Vec<(Hold, Caller, Reply)>,
    log: VecDeque<Request>,
}

impl Clients {
    pub fn join(&mut self) -> ClientId {
        self.joined += 1;
        self.clients.insert(ClientId(self.joined), Client::default());
        ClientId(self.joined)
    }

    pub fn leave(&mut self, client: ClientId) {
        self.clients.remove(&client);
    }

    pub fn set_waker(&mut self, client: ClientId, waker: Waker) {
        if let Some(client) = self.clients.get_mut(&client) {
            client.waker = Some(waker);
        }
    }

    pub fn take_due_wakers(&mut self) -> Vec<Waker> {
        let due = |client: &mut Client| {
            std::mem::take(&mut client.needs_waking).then(|| client.waker.clone()).flatten()
        };
        self.clients.values_mut().filter_map(due).collect()
    }

    pub fn submit(&mut self, client: ClientId, id: RequestId, request: Request) {
        if self.log.len() == LOG_LENGTH {
            self.log.pop_front();
        }
        self.log.push_back(request.clone());
        self.arrived.push_back(((client, id), request));
    }

    pub fn log(&self) -> impl Iterator<Item = &Request> {
        self.log.iter()
    }

    pub fn cancel(&mut self, client: ClientId, id: RequestId) {
        self.arrived.retain(|(caller, _)| *caller != (client, id));
        self.held.retain(|(_, caller, _)| *caller != (client, id));
        if let Some(client) = self.clients.get_mut(&client) {
            client.streams.retain(|stream| *stream != id);
            client.outbox.retain(|incoming| {
                !matches!(incoming, Incoming::Reply(of, _) | Incoming::Event(of, _) if *of == id)
            });
        }
    }

    pub fn next_request(&mut self) -> Option<(Caller, Request)> {
        self.arrived.pop_front()
    }

    pub fn next_incoming(&mut self, client: ClientId) -> Option<Incoming> {
        let client = self.clients.get_mut(&client)?;
        // It is polling, and waking it now would only cost a frame.
        client.needs_waking = false;
        client.outbox.pop_front()
    }

    pub fn has_work(&self, client: ClientId) -> bool {
        !self.arrived.is_empty() || self.clients.get(&client).is_some_and(|c| !c.outbox.is_empty())
    }

    pub fn reply(&mut self, (client, id): Caller, result: Result<Reply, Error>) {
        let Some(client) = self.clients.get_mut(&client) else { return };
        if matches!(result, Ok(Reply::Connected(_))) {
            client.streams.push(id);
        }
        client.outbox.push_back(Incoming::Reply(id, result));
        client.needs_waking = true;
    }

    pub fn newest_stream(&self, client: ClientId) -> Option<RequestId> {
        self.clients.get(&client)?.streams.last().copied()
    }

    pub fn is_open(&self, (client, stream): Caller) -> bool {
        self.clients.get(&client).is_some_and(|client| client.streams.contains(&stream))
    }

    /// Sends an event on one stream.
    pub fn tell(&mut self, (client, stream): Caller, event: Event) {
        if let Some(client) = self.clients.get_mut(&client) {
            client.outbox.push_back(Incoming::Event(stream, event));
            client.needs_waking = true;
        }
    }

    pub fn broadcast(&mut self, event: Event) {
        for client in self.clients.values_mut() {
            for stream in &client.streams {
                client.outbox.push_back(Incoming::Event(*stream, event.clone()));
                client.needs_waking = true;
            }
        }
    }

    pub fn hold(&mut self, hold: Hold, caller: Caller, reply: Reply) {
        self.held.push((hold, caller, reply));
    }

    pub fn release(&mut self, reached: &Hold) {
        let due: Vec<_> = self.held.extract_if(.., |(hold, ..)| hold == reached).collect();
        for (_, caller, reply) in due {
            self.reply(caller, Ok(reply));
        }
    }

    pub fn next_release(&self) -> Option<Tick> {
        let due = |hold: &Hold| if let Hold::Until(due) = hold { Some(*due) } else { None };
        self.held.iter().filter_map(|(hold, ..)| due(hold)).min()
    }
}
