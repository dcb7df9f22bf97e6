//! A server that stores one session and answers at once.

use std::collections::VecDeque;

use egui_agent_state::{State, backend::*, model::*};

pub const START: Timestamp = Timestamp::from_millis(1_800_000_000_000);

pub fn a() -> SessionId {
    "a".into()
}

#[derive(Default)]
pub struct Server {
    history: Conversation,
    /// How many pages of messages were asked for.
    pub pages: usize,
    pub is_broken: bool,
    stream: Option<RequestId>,
    incoming: VecDeque<Incoming>,
}

impl Backend for Server {
    fn start(&mut self, id: RequestId, request: Request) {
        let session = Session::new(a(), "/project");
        let reply = match request {
            _ if self.is_broken => Err(Error::new(ErrorKind::Server, "broken")),
            Request::Connect => {
                self.stream = Some(id);
                Ok(Reply::Connected(ServerInfo::new("/project")))
            }
            Request::Sessions { .. } => Ok(Reply::Sessions(vec![session], None)),
            Request::Session { .. } => Ok(Reply::Session(session.into())),
            Request::ActiveSessions => Ok(Reply::ActiveSessions(Vec::new())),
            Request::Messages { start, limit, .. } => {
                self.pages += 1;
                Ok(Reply::Messages(self.history.page(&start, limit).unwrap()))
            }
            _ => Err(Error::new(ErrorKind::Unsupported, "not stored")),
        };
        self.incoming.push_back(Incoming::Reply(id, reply));
    }

    fn poll(&mut self, _: Timestamp) -> Option<Incoming> {
        self.incoming.pop_front()
    }
}

/// A state that is connected and has the session open.
pub struct Rig {
    pub state: State,
    pub server: Server,
}

impl Rig {
    pub fn new(history: Vec<Message>) -> Self {
        let mut rig = Self { state: State::new(1), server: Server::default() };
        for message in history {
            rig.server.history.apply(START, &SessionEvent::Appended(message));
        }
        rig.pump();
        rig.state.open(&a());
        rig.pump();
        rig
    }

    pub fn pump(&mut self) {
        self.state.pump(&mut self.server, START);
    }

    pub fn event(&mut self, event: SessionEvent) {
        let event = Event::Session(a(), START, event);
        self.server.incoming.push_back(Incoming::Event(self.server.stream.unwrap(), event));
        self.pump();
    }
}
