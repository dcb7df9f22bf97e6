//! The model and every rule behind `egui_agent`: no UI, no I/O and no clock.
//!
//! Items that are hidden from this documentation serve the widget crate and may change in any
//! release.

pub mod backend;
pub mod model;

#[doc(hidden)]
pub mod collate;
#[doc(hidden)]
pub mod composer;
#[doc(hidden)]
pub mod content;
#[doc(hidden)]
pub mod environment;
#[doc(hidden)]
pub mod forms;
#[doc(hidden)]
pub mod model_list;
#[doc(hidden)]
pub mod notices;
#[doc(hidden)]
pub mod timeline;
#[doc(hidden)]
pub mod tree;

mod asks;
mod base64_bytes;
mod history;
mod link;
mod picks;
mod queue;
mod saved;
mod sending;
mod sessions;
mod state;

pub use history::Transcript;
#[doc(hidden)]
pub use history::{Change, Gap, Position};
pub use link::Link;
#[doc(hidden)]
pub use link::Ticket;
#[doc(hidden)]
pub use saved::Preferences;
pub use saved::RestoreError;
pub use sending::{Outgoing, Payload, SendId, SendStatus, Sending};
pub use sessions::{Sessions, Status};
pub use state::{HostEvent, Load, State};
