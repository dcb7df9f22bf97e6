//! The timeline's saved settings, and what a revert would do.

mod labels;
mod revert;
mod settings;
mod tools;

use labels::preview;
pub use labels::{one_line, relative_path};
pub use revert::RevertPreview;
pub use settings::{ContentKind, ContentSettings, Preset, Visibility};
pub use tools::ToolKind;
