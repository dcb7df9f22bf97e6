//! Lists whose rows differ in height, and are measured only when they come into view.

mod bar;
mod focus;
pub(crate) mod input;
mod position;

pub(crate) use self::{
    bar::Thumb,
    focus::{PanelFocus, show_focus, surface},
    position::{List, Placed, Scroll},
};

/// How the user's input moves a list.
pub(crate) enum Move<Id> {
    /// Positive moves towards the end.
    By(f32),
    ToFirst,
    ToLast,
    /// As little as it takes to show this part of a row.
    Show(Id, std::ops::Range<f32>),
}
