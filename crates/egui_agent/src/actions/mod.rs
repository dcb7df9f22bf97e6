//! Actions and their shortcuts.

mod table;

pub use table::Action;
