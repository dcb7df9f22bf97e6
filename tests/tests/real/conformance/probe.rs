//! Drives a backend without the state, and sums up what it says.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

use egui_agent_state::{backend::*, model::*};

const PATIENCE: Duration = Duration::from_secs(90);
/// Runs for five minutes, so a case always has time to act on it.
pub const ENDLESS: &str = "#slow:3000";

/// Takes a reply apart, or fails.
macro_rules! reply {
    ($probe:expr, $request:expr, $pattern:pat => $value:expr) => {{
        let request = $request;
        match $probe.ask(request) {
            Ok($pattern) => $value,
            other => panic!("unexpected reply: {other:?}"),
        }
    }};
}
pub(super) use reply;

pub enum Clock {
    Real,
    Simulated,
}

pub struct Probe {
    pub directory: String,
    /// The session that the methods act on.
    pub session: SessionId,
    pub worktree_changes: usize,
    backend: Box<dyn Backend>,
    clock: Clock,
    now: Timestamp,
    replies: HashMap<RequestId, Result<Reply, Error>>,
    events: Vec<(SessionId, SessionEvent)>,
    /// How many events each session had when `wait` last returned.
    passed: HashMap<SessionId, usize>,
}

fn fresh_number() -> u64 {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    COUNT.fetch_add(1, Ordering::Relaxed)
}

pub fn fresh_id<Id: From<String>>(prefix: &str) -> Id {
    format!("{prefix}_conformance{}", fresh_number()).into()
}

impl Probe {
    /// Connects, and starts a session.
    pub fn connect(backend: Box<dyn Backend>, clock: Clock) -> Self {
        let mut probe = Self {
            directory: String::new(),
            session: "".into(),
            worktree_changes: 0,
            backend,
            clock,
            now: Timestamp::default(),
            replies: HashMap::new(),
            events: Vec::new(),
            passed: HashMap::new(),
        };
        probe.directory = reply!(probe, Request::Connect, Reply::Connected(it) => it.directory);
        probe.create_session();
        probe
    }

    pub fn id(&self) -> SessionId {
        self.session.clone()
    }

    pub fn create_session(&mut self) -> Session {
        self.session = fresh_id("ses");
        let request = Request::create_session(self.id(), self.directory.clone());
        reply!(self, request, Reply::Session(session) => *session)
    }

    pub fn start(&mut self, request: Request) -> RequestId {
        let id = RequestId::new(fresh_number());
        self.backend.start(id, request);
        id
    }

    #[track_caller]
    pub fn finish(&mut self, id: RequestId) -> Result<Reply, Error> {
        self.until(|probe| probe.replies.remove(&id))
    }

    #[track_caller]
    pub fn ask(&mut self, request: Request) -> Result<Reply, Error> {
        let id = self.start(request);
        self.finish(id)
    }

    #[track_caller]
    pub fn write(&mut self, request: Request) {
        assert_eq!(self.ask(request), Ok(Reply::Done));
    }

    #[track_caller]
    pub fn refused(&mut self, request: Request) -> ErrorKind {
        self.ask(request).unwrap_err().kind
    }

    /// Lets time pass until there is a result.
    #[track_caller]
    pub fn until<T>(&mut self, mut result: impl FnMut(&mut Self) -> Option<T>) -> T {
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            while let Some(incoming) = self.backend.poll(self.now) {
                match incoming {
                    Incoming::Reply(id, reply) => assert!(self.replies.insert(id, reply).is_none()),
                    Incoming::Event(_, Event::Session(id, _, event)) => {
                        self.events.push((id, event))
                    }
                    Incoming::Event(_, Event::WorktreesChanged) => self.worktree_changes += 1,
                    Incoming::Event(_, event) => assert_ne!(event, Event::Unreadable),
                    Incoming::Progress(..) => {}
                    other => panic!("{other:?}"),
                }
            }
            if let Some(result) = result(self) {
                return result;
            }
            match (&self.clock, self.backend.deadline()) {
                (Clock::Real, _) => std::thread::sleep(Duration::from_millis(5)),
                (Clock::Simulated, Some(deadline)) => self.now = deadline,
                (Clock::Simulated, None) => break,
            }
        }
        panic!("it never happened; the last event was {:?}", self.events.last());
    }

    pub fn events(&self) -> impl Iterator<Item = &SessionEvent> {
        self.events.iter().filter(|(id, _)| *id == self.session).map(|(_, event)| event)
    }

    /// Waits for the session's next event that `pick` accepts.
    #[track_caller]
    pub fn wait<T>(&mut self, pick: impl Fn(&SessionEvent) -> Option<T>) -> T {
        let passed = self.passed.get(&self.session).copied().unwrap_or_default();
        let (at, picked) = self.until(|probe| {
            probe.events().enumerate().skip(passed).find_map(|(at, it)| Some((at, pick(it)?)))
        });
        self.passed.insert(self.id(), at + 1);
        picked
    }

    #[track_caller]
    pub fn wait_for(&mut self, event: SessionEvent) {
        self.wait(|it| (*it == event).then_some(()));
    }

    #[track_caller]
    pub fn run_end(&mut self) -> (Outcome, Option<MessageId>) {
        self.wait(|event| match event {
            SessionEvent::RunEnded(end, id) => Some((end.outcome, id.clone())),
            _ => None,
        })
    }

    #[track_caller]
    pub fn next_delta(&mut self) {
        self.wait(|it| matches!(it, SessionEvent::Step(_, StepEvent::TextDelta(..))).then_some(()));
    }

    #[track_caller]
    pub fn next_ask(&mut self) -> Ask {
        self.wait(
            |event| if let SessionEvent::Asked(ask) = event { Some(ask.clone()) } else { None },
        )
    }

    #[track_caller]
    pub fn next_progress(&mut self) -> ToolDetails {
        self.wait(|event| match event {
            SessionEvent::Step(_, StepEvent::Tool(_, ToolEvent::Progress(it))) => Some(it.clone()),
            _ => None,
        })
    }

    pub fn prompt(&self, id: &MessageId, text: &str, delivery: Delivery) -> Request {
        Request::prompt(self.id(), id.clone(), Prompt::new(text), delivery)
    }

    #[track_caller]
    pub fn send(&mut self, text: &str, delivery: Delivery) -> MessageId {
        let id = fresh_id("msg");
        self.write(self.prompt(&id, text, delivery));
        id
    }

    /// Sends a prompt and waits for the end of its run.
    #[track_caller]
    pub fn turn(&mut self, text: &str) -> MessageId {
        let id = self.send(text, Delivery::Steer);
        self.run_end();
        id
    }

    /// Starts a run that waits until it is [released](Self::release).
    pub fn hold(&mut self) -> AskId {
        self.send("#permission", Delivery::Steer);
        self.next_ask().id
    }

    pub fn release(&mut self, id: AskId) {
        self.write(Request::decide(self.id(), id, Decision::Once));
    }

    #[track_caller]
    pub fn stop(&mut self) {
        self.write(Request::interrupt(self.id()));
        assert_eq!(self.run_end().0, Outcome::Interrupted);
    }

    pub fn info(&mut self) -> Session {
        reply!(self, Request::session(self.id()), Reply::Session(it) => *it)
    }

    pub fn is_busy(&mut self) -> bool {
        reply!(self, Request::ActiveSessions, Reply::ActiveSessions(it) => it.contains(&self.session))
    }

    pub fn inbox(&mut self) -> Vec<InboxItem> {
        reply!(self, Request::inbox(self.id()), Reply::Inbox(items) => items)
    }

    pub fn asks(&mut self) -> Vec<Ask> {
        reply!(self, Request::asks(self.id()), Reply::Asks(asks) => asks)
    }

    pub fn page(&mut self, start: PageStart, limit: usize) -> MessagePage {
        reply!(self, Request::messages(self.id(), start, limit), Reply::Messages(it) => it)
    }

    pub fn messages(&mut self) -> Vec<Message> {
        self.page(PageStart::Newest, 200).messages
    }

    pub fn steps(&mut self) -> Vec<Step> {
        let step =
            |it: Message| if let Body::Assistant(step) = it.body { Some(*step) } else { None };
        self.messages().into_iter().filter_map(step).collect()
    }

    pub fn last_call(&mut self) -> ToolCall {
        let mut parts = self.steps().into_iter().flat_map(|step| step.parts).rev();
        parts.find_map(|part| if let Part::Tool(it) = part { Some(*it) } else { None }).unwrap()
    }

    pub fn prompts(&mut self) -> Vec<String> {
        let text =
            |it: Message| if let Body::User(prompt) = it.body { Some(prompt.text) } else { None };
        self.messages().into_iter().filter_map(text).collect()
    }

    /// The history, a short line for each message.
    pub fn outline(&mut self) -> Vec<String> {
        self.messages().iter().map(outline).collect()
    }
}

fn outline(message: &Message) -> String {
    match &message.body {
        Body::User(prompt) => format!("> {}", prompt.text),
        Body::Assistant(step) => {
            let parts = step.parts.iter().map(|part| match part {
                Part::Text(part) => part.text.trim().into(),
                Part::Reasoning(part) => format!("({})", part.text.trim()),
                Part::Tool(call) => format!("{}:{:?}", call.name, call.status),
                other => panic!("{other:?}"),
            });
            let error = step.error.iter().map(|error| format!("!{}", error.kind));
            parts.chain(error).collect::<Vec<_>>().join(" | ")
        }
        Body::Idle(end) => format!("{:?}", end.outcome),
        Body::Shell(run) => format!("$ {} = {:?}", run.command, run.exit),
        Body::System(_) => "note".into(),
        Body::Compaction(_) => "compaction".into(),
        Body::AgentSwitched(agent) => format!("agent {agent}"),
        Body::ModelSwitched(model) => format!("model {}", model.id),
        other => panic!("{other:?}"),
    }
}
