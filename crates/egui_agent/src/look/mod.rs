//! The colours, icons and controls that all panels share.

pub(crate) mod controls;
mod icon;
mod icon_paths;
pub(crate) mod keyboard;
pub(crate) mod list;
mod row;
mod surfaces;
mod toggles;
mod tokens;

pub(crate) use icon_paths::Icon;
pub(crate) use tokens::Tokens;
