//! The link to the server: the event stream, requests in flight, and reads that are owed.

mod calls;
mod needs;
mod stream;

pub use calls::Ticket;
pub(crate) use calls::{Calls, DatedEvent, unexpected_reply};
pub(crate) use needs::{Need, Needs};
pub(crate) use stream::Connection;
pub use stream::Link;

use std::time::Duration;

/// The wait before the next try: a quarter of a second, doubling up to eight seconds.
pub(crate) fn back_off(failures: u32) -> Duration {
    Duration::from_millis(250 << failures.saturating_sub(1).min(5))
}
