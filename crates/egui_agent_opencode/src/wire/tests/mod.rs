//! The decoder against recordings of OpenCode 2.2.5, whole and damaged.
//!
//! A line of a trace is an event, or `{"session", "listed"}`: the messages that the server listed
//! at that moment, oldest first. Ids and hashes are shortened.

mod bad_data;
mod folding;
mod shapes;
mod tools;

use std::{
    collections::{HashSet, VecDeque},
    fs,
    path::Path,
};

use egui_agent_state::{
    State,
    backend::{
        Backend, Error, ErrorKind, Event, Incoming, MessagePage, Reply, Request, RequestId,
        ServerInfo,
    },
    model::{Catalog, SessionId, Timestamp},
};
use serde_json::Value;

use crate::wire;

/// The name and lines of each trace.
fn traces() -> Vec<(String, Vec<Value>)> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/wire/tests/traces");
    let mut traces: Vec<(String, Vec<Value>)> = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let text = fs::read_to_string(entry.path()).unwrap();
        let lines = text.lines().map(|line| serde_json::from_str(line).unwrap());
        traces.push((entry.file_name().into_string().unwrap(), lines.collect()));
    }
    traces.sort_by(|a, b| a.0.cmp(&b.0));
    traces
}

/// What a frame means as the first of its stream.
fn events(frame: &str) -> Vec<Event> {
    wire::Decoder::default().events(frame)
}

/// A server that lists nothing, so that whatever the state holds came from events.
#[derive(Default)]
struct EmptyServer {
    stream: Option<RequestId>,
    read: HashSet<SessionId>,
    arrivals: VecDeque<Incoming>,
}

impl Backend for EmptyServer {
    fn start(&mut self, id: RequestId, request: Request) {
        let reply = match request {
            Request::Connect => {
                self.stream = Some(id);
                Ok(Reply::Connected(ServerInfo::new("/project")))
            }
            Request::Sessions { .. } => Ok(Reply::Sessions(Vec::new(), None)),
            Request::ActiveSessions => Ok(Reply::ActiveSessions(Vec::new())),
            // An empty answer to a second reading would wipe what the events have built.
            Request::Messages { session, .. } if !self.read.insert(session.clone()) => return,
            Request::Messages { .. } => Ok(Reply::Messages(MessagePage::new(Vec::new()))),
            Request::Inbox { .. } => Ok(Reply::Inbox(Vec::new())),
            Request::Asks { .. } => Ok(Reply::Asks(Vec::new())),
            Request::Catalog { .. } => Ok(Reply::Catalog(Catalog::default())),
            _ => Err(Error::new(ErrorKind::Unsupported, "")),
        };
        self.arrivals.push_back(Incoming::Reply(id, reply));
    }

    fn poll(&mut self, _now: Timestamp) -> Option<Incoming> {
        self.arrivals.pop_front()
    }
}

struct Replay {
    state: State,
    server: EmptyServer,
    decoder: wire::Decoder,
    now: Timestamp,
}

impl Replay {
    fn new() -> Self {
        let now = Timestamp::from_millis(1_798_215_000_000);
        let mut replay = Self {
            state: State::new(1),
            server: EmptyServer::default(),
            decoder: Default::default(),
            now,
        };
        replay.settle();
        replay
    }

    fn settle(&mut self) {
        self.state.pump(&mut self.server, self.now);
        while !self.server.arrivals.is_empty() {
            self.state.pump(&mut self.server, self.now);
        }
    }

    /// Every session that an event names is kept open, as if it were on screen.
    fn feed(&mut self, frame: &str) {
        for event in self.decoder.events(frame) {
            let session = match &event {
                Event::Session(session, ..) => Some(session.clone()),
                _ => None,
            };
            self.server.arrivals.push_back(Incoming::Event(self.server.stream.unwrap(), event));
            self.settle();
            if let Some(session) = session {
                self.state.open(&session);
                self.settle();
            }
        }
    }
}
