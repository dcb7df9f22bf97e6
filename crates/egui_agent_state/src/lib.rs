//! The model and every rule behind `egui_agent`: no UI, no I/O and no clock.
//!
//! Items that are hidden from this documentation serve the widget crate and may change in any
//! release.

pub mod backend;
pub mod model;

#[doc(hidden)]
pub mod composer;
#[doc(hidden)]
pub mod content;
#[doc(hidden)]
pub mod timeline;
