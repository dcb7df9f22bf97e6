use std::time::Duration;

use super::{Need, back_off, unexpected_reply};
use crate::{
    State,
    backend::{Capability, Error, ErrorKind, Limit, Reply, Request, RequestId, ServerInfo},
    model::Timestamp,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
/// Allowed on top of two missed heartbeats.
const HEARTBEAT_GRACE: Duration = Duration::from_secs(5);
/// A connection that ends sooner than this counts as another failure for the back-off.
const STABLE_AFTER: Duration = Duration::from_secs(10);

/// The state of the connection to the server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Link {
    /// The first attempt is under way.
    #[default]
    Connecting,
    /// Events are arriving.
    Online,
    /// The connection failed or was lost. It is tried again, unless the agent has
    /// [ended](Error::ended).
    #[non_exhaustive]
    Offline {
        /// Why.
        error: Error,
        /// When the next attempt starts; in the past while it is under way.
        retry_at: Timestamp,
    },
}

#[derive(Default)]
pub(crate) struct Connection {
    link: Link,
    server: Option<ServerInfo>,
    stream: Option<RequestId>,
    last_heard: Timestamp,
    online_since: Timestamp,
    failures: u32,
}

impl Connection {
    pub fn is_stream(&self, id: RequestId) -> bool {
        self.stream == Some(id)
    }

    pub fn heard_at(&mut self, now: Timestamp) {
        self.last_heard = now;
    }

    pub fn deadline(&self) -> Option<Timestamp> {
        match (&self.link, self.stream) {
            (Link::Online, _) => {
                let heartbeat = self.server.as_ref()?.heartbeat?;
                Some(self.last_heard + heartbeat + heartbeat + HEARTBEAT_GRACE)
            }
            (_, Some(_)) => Some(self.last_heard + CONNECT_TIMEOUT),
            (Link::Offline { error, retry_at }, None) => error.ended.is_none().then_some(*retry_at),
            (Link::Connecting, None) => Some(Timestamp::default()),
        }
    }
}

impl State {
    /// The state of the connection.
    pub fn link(&self) -> &Link {
        &self.connection.link
    }

    /// What the server said about itself when it was last reached.
    pub fn server(&self) -> Option<&ServerInfo> {
        self.connection.server.as_ref()
    }

    /// Whether the backend has this capability, and the host does not [withhold](Self::withhold)
    /// it; `false` until it has connected.
    pub fn supports(&self, capability: Capability) -> bool {
        self.backend_has(capability) && !self.withheld.contains(&capability)
    }

    /// Whether the backend lacks this part of a capability.
    pub fn has_limit(&self, limit: Limit) -> bool {
        self.server().is_some_and(|server| server.limits.contains(&limit))
    }

    /// Treats a capability as missing, or no longer.
    pub fn withhold(&mut self, capability: Capability, is_withheld: bool) {
        self.withheld.retain(|other| *other != capability);
        self.withheld.extend(is_withheld.then_some(capability));
    }

    pub(crate) fn backend_has(&self, capability: Capability) -> bool {
        self.server().is_some_and(|server| server.capabilities.contains(&capability))
    }

    /// Connects anew, without waiting for the back-off.
    pub fn reconnect(&mut self) {
        self.close_stream();
        self.connection.link = Link::Connecting;
        self.connection.failures = 0;
        self.wake();
    }

    /// Connects anew, and signs in in one of the [ways](crate::backend::Ended::sign_in) on offer.
    pub fn sign_in(&mut self, method: String) {
        self.reconnect();
        self.call(Request::SignIn { method }, |_, _| {});
    }

    pub(crate) fn is_online(&self) -> bool {
        self.connection.link == Link::Online
    }

    /// Runs before anything new is taken in: after a sleep, a heartbeat that waited in a buffer
    /// says nothing about the socket.
    pub(crate) fn watch_connection(&mut self) {
        if self.connection.stream.is_some() && self.connection_is_due() {
            let kind = if self.is_online() { ErrorKind::Lost } else { ErrorKind::Unreachable };
            self.go_offline(Error::new(kind, "the server is silent"));
        }
    }

    pub(crate) fn connect_if_due(&mut self) {
        if self.connection.stream.is_none() && self.connection_is_due() {
            self.connection.stream = Some(self.calls.start(Request::Connect));
            self.connection.last_heard = self.now;
        }
    }

    fn connection_is_due(&self) -> bool {
        self.connection.deadline().is_some_and(|deadline| deadline <= self.now)
    }

    pub(crate) fn on_connect(&mut self, outcome: Result<Reply, Error>) {
        match outcome {
            Ok(Reply::Connected(server)) => {
                self.connection.server = Some(server);
                self.connection.link = Link::Online;
                self.connection.last_heard = self.now;
                self.connection.online_since = self.now;
                self.sessions.touch();
                self.resync();
            }
            Ok(_) => self.go_offline(unexpected_reply()),
            Err(error) => self.go_offline(error),
        }
    }

    pub(crate) fn go_offline(&mut self, error: Error) {
        log::info!("offline: {:?}", error.kind);
        if self.is_online() && self.now.since(self.connection.online_since) >= STABLE_AFTER {
            self.connection.failures = 0;
        }
        self.connection.failures = self.connection.failures.saturating_add(1);
        let retry_at = self.now + back_off(self.connection.failures);
        // What has never been read would otherwise say "loading" for as long as this lasts.
        self.sessions.fail(error.clone());
        self.transcripts.fail_unread(&error);
        self.connection.link = Link::Offline { error, retry_at };
        self.close_stream();
    }

    fn close_stream(&mut self) {
        if let Some(stream) = self.connection.stream.take() {
            self.calls.cancel(stream);
        }
        self.needs.forget_reads_in_flight();
        self.abandon_reads();
        self.forget_offered_tools();
        self.sessions.touch();
    }

    pub(crate) fn reread_project(&mut self) {
        self.need(Need::Sessions);
        if self.sessions.wants_archived {
            self.need(Need::Archived);
        }
        self.reread_worktrees();
    }

    pub(crate) fn reread_worktrees(&mut self) {
        self.need(Need::Worktrees);
        self.files.doubt();
    }

    /// The stream cannot resume, so everything that is mirrored is read again.
    pub(crate) fn resync(&mut self) {
        self.environments.from_server = None;
        self.need(Need::Active);
        self.reread_project();
        self.reread_catalogs();
        self.reread_open_sessions();
        self.look_for_unconfirmed();
    }
}
