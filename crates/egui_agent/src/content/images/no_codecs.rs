//! Without the `images` feature no format is known.

use std::sync::Arc;

use super::{Decoded, Problem};

pub(super) fn measure(_bytes: &[u8]) -> Result<egui::Vec2, Problem> {
    Err(Problem::Format)
}

pub(super) fn start(_bytes: Arc<[u8]>, _side: u32, done: impl FnOnce(Decoded)) {
    done(Err(Problem::Format));
}
