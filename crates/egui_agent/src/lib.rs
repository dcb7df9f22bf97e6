//! egui panels for talking to a coding agent.

mod content;
mod actions;
mod look;
mod texts;

pub use actions::Action;
pub use texts::{Arg, Texts, TextsError};
