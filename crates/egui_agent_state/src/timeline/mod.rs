//! The timeline's saved settings, and short forms of texts.

mod labels;
mod settings;
mod tools;

pub use labels::{one_line, relative_path};
pub use settings::{ContentKind, ContentSettings, Preset, Visibility};
pub use tools::ToolKind;
