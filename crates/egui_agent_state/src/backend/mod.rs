//! The seam between the state and a server: implement [`Backend`] to talk to another agent.
//!
//! The state and the panels know no agent, so whatever is particular to yours goes into typed fields:
//!
//! | Field | What it tells the panels |
//! |---|---|
//! | `ToolCall::purpose`, `ToolEvent::Described` | A call's kind, title and files. Without them it shows under its own name, with its arguments. |
//! | `ToolCall::details` | A call's diffs, exit code, tasks and other results |
//! | `Permission::kind`, `Permission::options` | Which question to ask, and the agent's own answers |
//! | [`Error::remedy`], `Catalog::remedy` | The command that starts the server or signs in |
//! | [`Error::ended`] | That the agent's program has ended. The client then waits for the user to restart it. |
//! | `Catalog::options` | The agent's own settings, which `SetOption` changes |
//! | [`ServerInfo::limits`], [`ServerInfo::ids`] | Which parts of a capability are missing, and the form that ids must have |

mod error;
mod event;
mod reply;
mod request;

pub use error::*;
pub use event::*;
pub use reply::*;
pub use request::*;

pub use crate::history::Conversation;

use std::{task::Waker, time::Duration};

use crate::model::Timestamp;

/// Carries requests to a server, and its replies and events back. No method may block.
///
/// A backend sends each request once and never retries: the state decides what may be repeated.
/// It answers a request that it does not know with [`ErrorKind::Unsupported`].
#[allow(unused_variables, reason = "the names are shown in the documentation")]
pub trait Backend {
    /// Starts a request. Exactly one [`Incoming::Reply`] follows, unless it is cancelled.
    fn start(&mut self, id: RequestId, request: Request);

    /// Returns the next thing that has arrived, in order of arrival. `now` is the caller's clock.
    fn poll(&mut self, now: Timestamp) -> Option<Incoming>;

    /// Drops a request whose reply is no longer wanted, or closes the stream of a
    /// [`Request::Connect`].
    fn cancel(&mut self, id: RequestId) {}

    /// Gives the backend a waker to call whenever [`poll`](Self::poll) has something new.
    fn set_waker(&mut self, waker: Waker) {}

    /// When to poll again, for a backend that is driven by time and not by the waker.
    fn deadline(&self) -> Option<Timestamp> {
        None
    }
}

impl<B: Backend + ?Sized> Backend for Box<B> {
    fn start(&mut self, id: RequestId, request: Request) {
        B::start(self, id, request);
    }

    fn poll(&mut self, now: Timestamp) -> Option<Incoming> {
        B::poll(self, now)
    }

    fn cancel(&mut self, id: RequestId) {
        B::cancel(self, id);
    }

    fn set_waker(&mut self, waker: Waker) {
        B::set_waker(self, waker);
    }

    fn deadline(&self) -> Option<Timestamp> {
        B::deadline(self)
    }
}

/// Pairs a reply with its request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RequestId(u64);

impl RequestId {
    /// The id with this number. Only code that drives a backend itself needs to make one.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }
}

/// What a backend hands to the state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Incoming {
    /// The outcome of a request.
    Reply(RequestId, Result<Reply, Error>),
    /// The request's transfer is moving, so its timeout starts again. Data that has yet to travel
    /// unseen may add to that time. It needs no wake-up.
    Progress(RequestId, Duration),
    /// An event on the stream that this [`Request::Connect`] opened, after its reply.
    Event(RequestId, Event),
    /// That stream has ended.
    Closed(RequestId, Error),
}
