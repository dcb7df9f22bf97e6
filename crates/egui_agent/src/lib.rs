//! egui panels for talking to a coding agent.

mod actions;
mod content;
mod look;
mod texts;

pub use actions::Action;
pub use texts::{Arg, Texts, TextsError};
