//! What a server holds, in this crate's own words.
//!
//! Build a struct with its `new` (or `Default`), then set the fields you have.

mod catalog;
mod comment;
mod goal;
mod host_tool;
mod ids;
mod interruption;
mod message;
mod prompt;
mod provider;
mod request;
mod revert;
mod session;
mod tool;
mod tool_purpose;

pub use catalog::*;
pub use comment::*;
pub use goal::*;
pub use host_tool::*;
pub use ids::*;
pub use message::*;
pub use prompt::*;
pub use provider::*;
pub use request::*;
pub use revert::*;
pub use session::*;
pub use tool::*;
pub use tool_purpose::*;
