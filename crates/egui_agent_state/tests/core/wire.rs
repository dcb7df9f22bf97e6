use std::{collections::VecDeque, time::Duration};

use egui_agent_state::{State, backend::*, model::*};

pub const START: Timestamp = Timestamp::from_millis(1_800_000_000_000);

#[derive(Default)]
pub struct Wire {
    pub log: Vec<(RequestId, Request)>,
    pub open: Vec<(RequestId, Request)>,
    incoming: VecDeque<Incoming>,
}

impl Backend for Wire {
    fn start(&mut self, id: RequestId, request: Request) {
        self.log.push((id, request.clone()));
        self.open.push((id, request));
    }

    fn poll(&mut self, _: Timestamp) -> Option<Incoming> {
        self.incoming.pop_front()
    }

    fn cancel(&mut self, id: RequestId) {
        self.open.retain(|(open, _)| *open != id);
    }
}

pub struct Rig {
    pub state: State,
    pub wire: Wire,
    pub now: Timestamp,
    pub stream: RequestId,
}

pub fn a() -> SessionId {
    "a".into()
}

pub fn error(kind: ErrorKind) -> Result<Reply, Error> {
    Err(Error::new(kind, "test"))
}

pub fn user(id: &str) -> Message {
    Message::new(id, START, Body::User(Prompt::new(id)))
}

pub fn item(id: &MessageId, delivery: Delivery) -> InboxItem {
    InboxItem::new(id.clone(), InboxContent::User(Prompt::new(id.as_str())), delivery)
}

pub fn kind(request: &Request) -> String {
    format!("{request:?}").chars().take_while(char::is_ascii_alphabetic).collect()
}

impl Rig {
    pub fn with(state: State) -> Self {
        let mut rig = Self { state, wire: Wire::default(), now: START, stream: RequestId::new(0) };
        rig.pump();
        rig
    }

    /// Connected, with the sessions `a` (open and empty) and `b`.
    pub fn new() -> Self {
        let mut rig = Self::with(State::new(1));
        rig.connect();
        rig.state.open(&a());
        rig.settle();
        rig
    }

    pub fn pump(&mut self) {
        self.state.pump(&mut self.wire, self.now);
    }

    pub fn wait(&mut self, seconds: u64) {
        self.now = self.now + Duration::from_secs(seconds);
        self.pump();
    }

    pub fn push(&mut self, incoming: Incoming) {
        self.wire.incoming.push_back(incoming);
        self.pump();
    }

    pub fn connect(&mut self) {
        let mut server = ServerInfo::new("/project");
        server.heartbeat = Some(Duration::from_secs(15));
        self.stream = self.take("Connect").0;
        self.push(Incoming::Reply(self.stream, Ok(Reply::Connected(server))));
    }

    pub fn cut(&mut self) {
        self.push(Incoming::Closed(self.stream, Error::new(ErrorKind::Lost, "cut")));
    }

    pub fn cut_and_reconnect(&mut self) {
        self.cut();
        self.wait(10);
        self.connect();
    }

    /// The oldest open request of a kind, which the test now has to answer.
    #[track_caller]
    pub fn take(&mut self, wanted: &str) -> (RequestId, Request) {
        self.pump();
        let index = self.wire.open.iter().position(|(_, request)| kind(request) == wanted);
        let index = index.unwrap_or_else(|| panic!("no {wanted} in {:?}", self.wire.open));
        self.wire.open.remove(index)
    }

    #[track_caller]
    pub fn answer(&mut self, wanted: &str, outcome: Result<Reply, Error>) -> Request {
        let (id, request) = self.take(wanted);
        self.push(Incoming::Reply(id, outcome));
        request
    }

    /// Answers every read as a server with two empty, idle sessions would.
    pub fn settle(&mut self) {
        self.pump();
        while let Some(index) = self.wire.open.iter().position(|(_, it)| !it.is_write()) {
            let (id, request) = self.wire.open.remove(index);
            let session = |id: &str| Session::new(id, "/project");
            let outcome = match request {
                Request::Sessions { .. } => {
                    Ok(Reply::Sessions(vec![session("a"), session("b")], None))
                }
                Request::Session { session: id, .. } => {
                    Ok(Reply::Session(session(id.as_str()).into()))
                }
                Request::ActiveSessions => Ok(Reply::ActiveSessions(Vec::new())),
                Request::Messages { .. } => Ok(Reply::Messages(MessagePage::new(Vec::new()))),
                Request::Message { .. } => error(ErrorKind::NotFound),
                _ => error(ErrorKind::Unsupported),
            };
            self.push(Incoming::Reply(id, outcome));
        }
    }

    pub fn event_in(&mut self, session: &str, event: SessionEvent) {
        self.push(Incoming::Event(self.stream, Event::Session(session.into(), self.now, event)));
    }

    pub fn event(&mut self, event: SessionEvent) {
        self.event_in("a", event);
    }

    pub fn count(&self, wanted: &str) -> usize {
        self.wire.log.iter().filter(|(_, request)| kind(request) == wanted).count()
    }

    pub fn writes(&self) -> Vec<String> {
        self.wire.log.iter().filter(|(_, it)| it.is_write()).map(|(_, it)| kind(it)).collect()
    }

    pub fn ids(&self) -> Vec<String> {
        self.state.transcript(&a()).unwrap().messages().map(|it| it.id.to_string()).collect()
    }
}
