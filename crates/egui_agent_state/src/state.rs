use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    task::Waker,
    time::Duration,
};

use crate::{
    asks::Asks,
    backend::{Backend, Capability, Error, Event, Incoming, SessionEvent},
    catalog::{CatalogSlot, Picks},
    connection::{Calls, Connection, DatedEvent, Needs},
    drafts::{Contexts, Drafts},
    files::Files,
    history::{LiveShells, Reverts, Transcripts},
    model::{MessageId, SessionId, Timestamp},
    notices::Notices,
    preferences::Preferences,
    queue::Inbox,
    saved::Synced,
    sending::{Environments, Instructions, Outbox},
    sessions::Sessions,
    tools::Tools,
};

/// Host events that nobody polls are dropped beyond this many.
const HOST_EVENT_LIMIT: usize = 256;
/// A smaller difference between the clocks is taken for network delay.
const NOTICEABLE_SKEW_MILLIS: u64 = 2_000;

/// A mirror of one project on one server, and all that a user has under way there.
///
/// Call its methods to act, and [`pump`](Self::pump) to exchange requests, replies and events
/// with a [`Backend`].
pub struct State {
    pub(crate) preferences: Preferences,
    pub(crate) drafts: Drafts,
    pub(crate) now: Timestamp,
    pub(crate) connection: Connection,
    pub(crate) calls: Calls,
    pub(crate) needs: Needs,
    pub(crate) sessions: Sessions,
    pub(crate) transcripts: Transcripts,
    pub(crate) live_shells: LiveShells,
    pub(crate) reverts: Reverts,
    pub(crate) inboxes: HashMap<SessionId, Inbox>,
    pub(crate) asks: Asks,
    pub(crate) catalogs: BTreeMap<String, CatalogSlot>,
    pub(crate) picks: BTreeMap<Option<SessionId>, Picks>,
    pub(crate) outbox: Outbox,
    pub(crate) environments: Environments,
    pub(crate) instructions: Instructions,
    pub(crate) contexts: Contexts,
    pub(crate) tools: Tools,
    pub(crate) files: Files,
    /// What the host does not want offered, whatever the backend can do.
    pub(crate) withheld: Vec<Capability>,
    pub(crate) hidden_steps: BTreeSet<(SessionId, MessageId)>,
    pub(crate) notices: Notices,
    pub(crate) synced: Synced,
    pub(crate) saved_revision: u64,
    pub(crate) random: fastrand::Rng,
    /// How far the caller's clock has been set back in all; `now` never goes back.
    rewound: Duration,
    server_ahead_millis: i64,
    alarm: Option<Timestamp>,
    pub(crate) waker: Option<Waker>,
    host_events: VecDeque<HostEvent>,
}

/// Something that the program around the panels may want to react to.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum HostEvent {
    /// A run has ended.
    #[non_exhaustive]
    Finished {
        /// Where.
        session: SessionId,
        /// How.
        outcome: crate::model::Outcome,
        /// Whose run it was.
        origin: Origin,
    },
    /// An agent waits for a permission or an answer.
    #[non_exhaustive]
    NeedsInput {
        /// Where.
        session: SessionId,
    },
    /// A fork that this client asked for exists.
    #[non_exhaustive]
    Forked {
        /// The original.
        from: SessionId,
        /// The fork.
        session: SessionId,
    },
    /// The user chose one of the host's own actions.
    #[non_exhaustive]
    Action {
        /// The id that the host gave it.
        id: String,
        /// The session that was shown.
        session: Option<SessionId>,
        /// The message from whose menu it was chosen.
        message: Option<MessageId>,
        /// The text after the name of a command.
        text: String,
    },
    /// The user clicked a link to a file.
    #[non_exhaustive]
    OpenFile {
        /// The path as the model or tool wrote it. It names a file on the server.
        path: String,
        /// The line that the link names, counted from 1.
        line: Option<u32>,
        /// The last line, if the link names a range such as `:10-20`.
        last_line: Option<u32>,
    },
}

/// Whose session something happened in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// This client has sent it a prompt or a command since it started.
    Own,
    /// An agent of such a session delegated to it.
    Subagent,
    /// It is another client's.
    Other,
}

impl HostEvent {
    /// Makes a [`HostEvent::Action`].
    pub fn action(
        id: impl Into<String>,
        session: Option<SessionId>,
        message: Option<MessageId>,
        text: impl Into<String>,
    ) -> Self {
        Self::Action { id: id.into(), session, message, text: text.into() }
    }

    /// Makes a [`HostEvent::OpenFile`].
    pub fn open_file(path: impl Into<String>, line: Option<u32>) -> Self {
        Self::open_lines(path, line, None)
    }

    /// Makes a [`HostEvent::OpenFile`] that may name a range of lines.
    pub fn open_lines(path: impl Into<String>, line: Option<u32>, last_line: Option<u32>) -> Self {
        Self::OpenFile { path: path.into(), line, last_line }
    }
}

/// How far the reading of something has come.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Load {
    /// No answer yet.
    #[default]
    Loading,
    /// It has been read.
    Ready,
    /// Reading failed, and is tried again if that can help.
    Failed(Error),
}

impl State {
    /// An empty state that connects on the first [`pump`](Self::pump).
    ///
    /// Session and message ids are made from `seed`, so it must differ between clients and runs.
    pub fn new(seed: u64) -> Self {
        Self {
            preferences: Preferences::default(),
            drafts: Drafts::default(),
            now: Timestamp::default(),
            connection: Connection::default(),
            calls: Calls::default(),
            needs: Needs::default(),
            sessions: Sessions::default(),
            transcripts: Transcripts::default(),
            live_shells: LiveShells::default(),
            reverts: Reverts::default(),
            inboxes: HashMap::new(),
            asks: Asks::default(),
            catalogs: BTreeMap::new(),
            picks: BTreeMap::new(),
            outbox: Outbox::default(),
            environments: Environments::default(),
            instructions: Instructions::default(),
            contexts: Contexts::default(),
            tools: Tools::default(),
            files: Files::default(),
            withheld: Vec::new(),
            hidden_steps: BTreeSet::new(),
            notices: Notices::default(),
            synced: Synced::default(),
            saved_revision: 0,
            random: fastrand::Rng::with_seed(seed),
            rewound: Duration::ZERO,
            server_ahead_millis: 0,
            alarm: None,
            waker: None,
            host_events: VecDeque::new(),
        }
    }

    /// Takes in what the backend has received and starts the requests that are due.
    ///
    /// Call it after acting, when the backend wakes you, and at the [`deadline`](Self::deadline).
    pub fn pump(&mut self, backend: &mut dyn Backend, now: Timestamp) {
        // Work that arises in here is done in here, so nobody has to be woken for it.
        let waker = self.waker.take();
        self.rewound += self.now.since(now + self.rewound);
        self.now = now + self.rewound;
        self.alarm = self.alarm.filter(|alarm| *alarm > self.now);
        self.transcripts.next_frame();
        self.watch_connection();
        loop {
            while let Some(incoming) = backend.poll(now) {
                self.receive(incoming);
            }
            self.expire_calls();
            self.connect_if_due();
            self.advance_reverts();
            self.advance_sends();
            self.offer_tools();
            self.advance_tool_calls();
            self.poll_live_shells();
            self.read_wanted_files();
            self.tell_what_is_shown();
            self.read_what_is_needed();
            if !self.calls.flush(backend) {
                break;
            }
        }
        self.settle_drafts();
        self.drop_outdated_notices();
        self.waker = waker;
    }

    /// When [`pump`](Self::pump) must be called again at the latest.
    pub fn deadline(&self) -> Option<Timestamp> {
        let reads = [self.needs.deadline(), self.live_shells.deadline()];
        let reads = reads.into_iter().filter(|_| self.is_online());
        let others = [
            self.alarm,
            self.files.has_wishes().then(Timestamp::default),
            self.connection.deadline(),
            self.calls.deadline(),
            self.tools.calls.deadline(),
        ];
        let earliest = reads.chain(others).flatten().min()?;
        Some(Timestamp::default() + earliest.since(Timestamp::default() + self.rewound))
    }

    /// Sets a waker that is called when an action has left work for [`pump`](Self::pump).
    /// The backend [takes its own](Backend::set_waker).
    pub fn set_waker(&mut self, waker: Waker) {
        self.waker = Some(waker);
    }

    /// Returns the next event for the host. Only the latest are kept while nobody asks.
    pub fn poll_host_event(&mut self) -> Option<HostEvent> {
        self.host_events.pop_front()
    }

    /// Whose session this is.
    pub fn origin(&self, session: &SessionId) -> Origin {
        match self.sessions.lineage(session).position(|id| self.outbox.prompted.contains(id)) {
            Some(0) => Origin::Own,
            Some(_) => Origin::Subagent,
            None => Origin::Other,
        }
    }

    /// The time of the last `pump`. It never goes back.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// The time by the server's clock, for comparing with the times in the model.
    pub fn server_now(&self) -> Timestamp {
        Timestamp::from_millis(self.now.as_millis().saturating_add_signed(self.server_ahead_millis))
    }

    pub(crate) fn wake_at(&mut self, time: Timestamp) {
        if self.alarm.is_none_or(|alarm| time < alarm) {
            self.alarm = Some(time);
            self.wake();
        }
    }

    /// Queues an event for the host, as a panel of your own might.
    pub fn emit(&mut self, event: HostEvent) {
        if self.host_events.len() == HOST_EVENT_LIMIT {
            log::debug!("the oldest host event is dropped, since nobody polls them");
            self.host_events.pop_front();
        }
        self.host_events.push_back(event);
        self.wake();
    }

    pub(crate) fn wake(&self) {
        if let Some(waker) = &self.waker {
            waker.wake_by_ref();
        }
    }

    fn receive(&mut self, incoming: Incoming) {
        match incoming {
            Incoming::Reply(id, result) if self.connection.is_stream(id) => self.on_connect(result),
            Incoming::Reply(id, result) => self.finish_call(id, result),
            Incoming::Progress(id, extra) if self.connection.is_stream(id) => {
                self.connection.heard_at(self.now + extra);
            }
            Incoming::Progress(id, extra) => self.calls.prolong(id, self.now + extra),
            Incoming::Closed(id, error) if self.connection.is_stream(id) => self.go_offline(error),
            Incoming::Event(id, event) if self.connection.is_stream(id) => {
                self.connection.heard_at(self.now);
                match event {
                    Event::Heartbeat => {}
                    Event::CatalogChanged => self.reread_catalogs(),
                    Event::WorktreesChanged => self.reread_worktrees(),
                    Event::ProjectChanged => self.reread_project(),
                    Event::AsksChanged => self.reread_asks(),
                    Event::Unreadable => self.resync(),
                    Event::ToolCalled(call) => self.on_tool_called(call),
                    Event::ToolCancelled(call) => self.cancel_tool_calls(|id| *id == call),
                    Event::ToolsLost(directory) => self.on_tools_lost(&directory),
                    Event::Session(session, at, event) => self.apply(session, at, event),
                }
            }
            Incoming::Closed(..) | Incoming::Event(..) => {}
        }
    }

    fn apply(&mut self, session: SessionId, at: Timestamp, event: SessionEvent) {
        self.note_server_time(at);
        let dated = DatedEvent { session, at, event };
        self.apply_to_session(&dated);
        if self.sessions.is_foreign(&dated.session) {
            return;
        }
        self.apply_to_run(&dated);
        self.files.follow(&dated.event);
        self.apply_to_asks(&dated);
        self.hang_up_on_started_command(&dated.event);
        self.apply_to_outbox(&dated);
        // The history takes a delivered item from the inbox, so it goes first.
        if let Some(delivered) = self.apply_to_history(&dated) {
            self.calls.record(delivered);
        }
        self.apply_to_inbox(&dated);
        if let SessionEvent::RunEnded(end, _) = &dated.event
            && self.sessions.get(&dated.session).is_some()
        {
            let session = dated.session.clone();
            self.emit(HostEvent::Finished {
                origin: self.origin(&session),
                session,
                outcome: end.outcome,
            });
        }
        self.calls.record(dated);
    }

    fn note_server_time(&mut self, at: Timestamp) {
        if at == Timestamp::default() {
            return;
        }
        let ahead = at.as_millis().wrapping_sub(self.now.as_millis()).cast_signed();
        if ahead.abs_diff(self.server_ahead_millis) > NOTICEABLE_SKEW_MILLIS {
            self.server_ahead_millis = ahead;
        }
    }
}
