//! Lists whose rows differ in height, and are measured only when they come into view.

mod bar;
pub(crate) mod input;
mod position;

pub(crate) use self::{
    bar::Thumb,
    position::{List, Placed, Scroll},
};

/// What the user's input moves.
pub(crate) trait Scrolled {
    /// Positive moves towards the end.
    fn scroll_by(&mut self, distance: f32);
    fn go_to_first(&mut self);
    fn go_to_last(&mut self);
}
