//! What the widgets share with the highlighter and the playground.

pub mod code;
pub mod diff;
