//! A user's program without the panels.

use std::{
    hash::{BuildHasher, RandomState},
    ops::{Deref, DerefMut},
    sync::Arc,
    thread,
    time::{Duration, Instant, SystemTime, UNIX_EPOCH},
};

use egui_agent_opencode::OpenCode;
use egui_agent_sandbox::Sandbox;
use egui_agent_state::{
    Link, Load, Outgoing, Payload, SendId, State,
    backend::{Backend, Error, Incoming, PageStart, Read, Reply, Request, RequestId},
    model::{
        Ask, Body, Delivery, Message, MessageId, Part, Prompt, RunError, SessionId, ShellRun,
        Timestamp, ToolCall, ToolKind,
    },
};
use serde_json::Value;

const PATIENCE: Duration = Duration::from_secs(90);

pub struct Client {
    state: State,
    backend: Tapped,
    /// The sessions that are on screen.
    shown: Vec<SessionId>,
    skipped: Duration,
}

/// Lets a test send a write that the state has no method for, and collect its reply.
struct Tapped {
    inner: Box<dyn Backend>,
    sent_aside: u64,
    reply: Option<Result<Reply, Error>>,
}

impl Tapped {
    fn new(backend: impl Backend + 'static) -> Self {
        Self { inner: Box::new(backend), sent_aside: 0, reply: None }
    }

    /// The state counts its requests from the other end.
    fn awaited(&self) -> RequestId {
        RequestId::new(u64::MAX - self.sent_aside)
    }

    fn start_aside(&mut self, write: Request) {
        self.sent_aside += 1;
        self.inner.start(self.awaited(), write);
    }
}

impl Backend for Tapped {
    fn start(&mut self, id: RequestId, request: Request) {
        self.inner.start(id, request);
    }

    fn poll(&mut self, now: Timestamp) -> Option<Incoming> {
        let incoming = self.inner.poll(now)?;
        if let Incoming::Reply(id, reply) = &incoming
            && *id == self.awaited()
        {
            self.reply = Some(reply.clone());
        }
        Some(incoming)
    }

    fn cancel(&mut self, id: RequestId) {
        self.inner.cancel(id);
    }
}

impl Deref for Client {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}

impl DerefMut for Client {
    fn deref_mut(&mut self) -> &mut State {
        &mut self.state
    }
}

pub fn text(text: &str) -> Payload {
    Payload::Prompt(Prompt::new(text))
}

/// A prompt that makes the model call a tool.
pub fn tool(name: &str, input: Value) -> String {
    format!("#tool {name} {input}")
}

/// Leaves out what only the client keeps, such as what a command had printed when it was cut off.
fn as_stored(mut messages: Vec<Message>) -> Vec<Message> {
    let is_cut_off = |error: &Option<RunError>| error.as_ref().is_some_and(|it| !it.is_fault());
    for message in &mut messages {
        match &mut message.body {
            Body::Shell(run) if is_cut_off(&run.error) => {
                (run.output, run.cut) = Default::default()
            }
            Body::Assistant(step) => {
                for call in step.calls_mut().filter(|call| is_cut_off(&call.error)) {
                    (call.output, call.details.cut) = Default::default();
                }
                // The server keeps only the times of the script around a host's call.
                for call in step.calls_mut().filter(|call| call.purpose.kind == ToolKind::Host) {
                    (call.started, call.completed) = (None, None);
                }
            }
            _ => {}
        }
    }
    messages
}

impl Client {
    pub fn new(backend: impl Backend + 'static) -> Self {
        let state = State::new(RandomState::new().hash_one(0));
        Self { state, backend: Tapped::new(backend), shown: Vec::new(), skipped: Duration::ZERO }
    }

    pub fn connect(sandbox: &Sandbox) -> Self {
        Self::connect_to(sandbox, sandbox.url(), sandbox.directory())
    }

    pub fn on_new_server() -> (Arc<Sandbox>, Self) {
        let sandbox = super::sandbox();
        let client = Self::connect(&sandbox);
        (sandbox, client)
    }

    pub fn connect_to(sandbox: &Sandbox, url: &str, directory: &str) -> Self {
        Self::ready(OpenCode::new(url, directory).password(sandbox.password()))
    }

    pub fn ready(backend: impl Backend + 'static) -> Self {
        let mut client = Self::new(backend);
        client.until(|it| {
            *it.sessions().load() == Load::Ready
                && it.picks().catalog(None).is_some_and(|catalog| catalog.default_model.is_some())
        });
        client
    }

    /// A client that knows nothing but what the server lists, with a session on screen.
    pub fn fresh(sandbox: &Sandbox, session: &SessionId) -> Self {
        let mut client = Self::connect(sandbox);
        client.show(session);
        client
    }

    /// The sessions that are on screen.
    pub fn shown(&mut self) -> &mut Vec<SessionId> {
        &mut self.shown
    }

    /// Moves the clock on, in place of waiting for a timeout.
    pub fn skip(&mut self, time: Duration) {
        self.skipped += time;
    }

    #[track_caller]
    pub fn wait_for<T>(&mut self, mut find: impl FnMut(&mut Self) -> Option<T>) -> T {
        let started = Instant::now();
        loop {
            for session in &mut self.shown {
                *session = self.state.sessions().named_by_agent(session).unwrap_or(session).clone();
                self.state.open(session);
            }
            let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap() + self.skipped;
            self.state.pump(&mut self.backend, Timestamp::default() + now);
            if let Some(found) = find(self) {
                return found;
            }
            assert!(started.elapsed() < PATIENCE, "gave up waiting\n{}", self.describe());
            thread::sleep(Duration::from_millis(10));
        }
    }

    #[track_caller]
    pub fn until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) {
        self.wait_for(|it| holds(it).then_some(()));
    }

    /// Starts what is due, for a test that goes on to watch another client.
    pub fn flush(&mut self) {
        self.until(|_| true);
    }

    fn describe(&self) -> String {
        let sends: Vec<_> = self.outbox().all().collect();
        let sessions = self.shown.iter().map(|id| {
            let messages = self.messages(id);
            let last = &messages[messages.len().saturating_sub(6)..];
            format!("\n{:?}, queue {:?}: {last:?}", self.status(id), self.queued(id))
        });
        format!("{:?} {sends:?} {:?}{}", self.link(), self.notices(), sessions.collect::<String>())
    }

    #[track_caller]
    pub fn request(&mut self, request: Request) -> Result<Reply, Error> {
        match Read::try_from(request) {
            Ok(read) => {
                let ticket = self.fetch(read);
                self.wait_for(|_| ticket.take())
            }
            Err(write) => {
                self.backend.start_aside(*write);
                self.wait_for(|it| it.backend.reply.take())
            }
        }
    }

    #[track_caller]
    pub fn show(&mut self, session: &SessionId) {
        self.shown.push(session.clone());
        self.until(|it| it.transcript(session).is_some_and(|it| *it.load() == Load::Ready));
    }

    /// Sends to a new session, shows it, and waits until the server has the input.
    #[track_caller]
    pub fn begin(&mut self, payload: Payload) -> SessionId {
        let (session, send) = self.send(None, Outgoing::new(payload, Delivery::Steer));
        self.shown.push(session.clone());
        self.until(|it| it.sending(send).is_none());
        self.sessions().named_by_agent(&session).cloned().unwrap_or(session)
    }

    pub fn post(&mut self, session: &SessionId, payload: Payload, delivery: Delivery) -> SendId {
        self.send(Some(session), Outgoing::new(payload, delivery)).1
    }

    pub fn say(&mut self, session: &SessionId, prompt: &str) -> SendId {
        self.post(session, text(prompt), Delivery::Steer)
    }

    /// Sends a prompt to a new session and waits for the end of its run.
    #[track_caller]
    pub fn converse(&mut self, prompt: &str) -> SessionId {
        let session = self.begin(text(prompt));
        self.finish(&session, 1);
        session
    }

    /// Sends a prompt to an idle session and waits for the end of its run.
    #[track_caller]
    pub fn turn(&mut self, session: &SessionId, payload: Payload) {
        let runs = self.runs(session);
        self.post(session, payload, Delivery::Steer);
        self.finish(session, runs + 1);
    }

    pub fn runs(&self, session: &SessionId) -> usize {
        self.messages(session).iter().filter(|it| matches!(it.body, Body::Idle(_))).count()
    }

    #[track_caller]
    pub fn wait_for_runs(&mut self, session: &SessionId, runs: usize) {
        self.until(|it| it.runs(session) >= runs && !it.sessions().is_busy(session));
    }

    /// Waits until this many runs have ended, and checks the mirror.
    #[track_caller]
    pub fn finish(&mut self, session: &SessionId, runs: usize) {
        self.wait_for_runs(session, runs);
        self.assert_mirrors(session);
    }

    /// The transcript comes to equal what the server lists, field for field.
    #[track_caller]
    pub fn assert_mirrors(&mut self, session: &SessionId) {
        let started = Instant::now();
        loop {
            self.until(|it| *it.link() == Link::Online);
            let request = Request::messages(session.clone(), PageStart::Newest, 200);
            let Ok(Reply::Messages(listed)) = self.request(request) else { panic!("no listing") };
            let [ours, listed] = [self.messages(session), listed.messages].map(as_stored);
            if ours == listed || started.elapsed() > PATIENCE / 6 {
                return assert_eq!(ours, listed);
            }
            thread::sleep(Duration::from_millis(100));
        }
    }

    #[track_caller]
    pub fn next_ask(&mut self, session: &SessionId) -> Ask {
        self.wait_for(|it| it.asks_within(session).next().cloned())
    }

    #[track_caller]
    pub fn offline_error(&mut self) -> Error {
        self.wait_for(|it| match it.link() {
            Link::Offline { error, .. } => Some(error.clone()),
            _ => None,
        })
    }

    pub fn messages(&self, session: &SessionId) -> Vec<Message> {
        self.transcript(session).map_or_else(Vec::new, |it| it.messages().cloned().collect())
    }

    pub fn parts(&self, session: &SessionId) -> Vec<Part> {
        let parts = self.messages(session).into_iter().map(|message| match message.body {
            Body::Assistant(step) => step.parts,
            _ => Vec::new(),
        });
        parts.flatten().collect()
    }

    pub fn last_call(&self, session: &SessionId) -> Option<ToolCall> {
        let mut parts = self.parts(session).into_iter().rev();
        parts.find_map(|part| if let Part::Tool(call) = part { Some(*call) } else { None })
    }

    /// The last command that the user ran.
    pub fn last_command(&self, session: &SessionId) -> Option<ShellRun> {
        let mut bodies = self.messages(session).into_iter().rev().map(|message| message.body);
        bodies.find_map(|body| if let Body::Shell(run) = body { Some(*run) } else { None })
    }

    pub fn prompts(&self, session: &SessionId) -> Vec<String> {
        let bodies = self.messages(session).into_iter().map(|message| message.body);
        bodies.filter_map(|it| if let Body::User(it) = it { Some(it.text) } else { None }).collect()
    }

    /// All that the agent has written.
    pub fn answers(&self, session: &SessionId) -> String {
        let texts = self.parts(session).into_iter().map(|part| match part {
            Part::Text(part) => part.text,
            _ => String::new(),
        });
        texts.collect()
    }

    pub fn queued(&self, session: &SessionId) -> Vec<String> {
        self.queue().on_server(session).map(|(_, prompt)| prompt.text.clone()).collect()
    }

    /// Queues a prompt and waits until it is listed.
    #[track_caller]
    pub fn enqueue(&mut self, session: &SessionId, prompt: Prompt) -> MessageId {
        let send = self.post(session, Payload::Prompt(prompt), Delivery::Queue);
        let id = self.sending(send).unwrap().message().clone();
        self.until(|it| it.queue().on_server(session).any(|(item, _)| item.id == id));
        id
    }
}
