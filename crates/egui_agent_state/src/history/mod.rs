//! The messages of the sessions that are open.

mod conversation;
mod dropping;
mod edits;
mod fold;
mod landmark;
mod live_shells;
mod mirror;
mod paging;
mod revert;
mod streamed;
mod transcript;
mod turn;

pub use conversation::Conversation;
pub use dropping::Hold;
pub use landmark::Landmark;
pub(crate) use live_shells::LiveShells;
pub(crate) use mirror::{NEWEST_PAGE, Transcripts};
pub use paging::Gap;
pub use revert::{Removed, Revert, Reverts};
pub use transcript::{Change, Position, Transcript};
pub use turn::Turn;
