//! The timeline's rules: which rows a session has, where the view stands, and search.

mod export;
mod overview;
mod pieces;
mod plan;
mod reader;
mod readers;
mod revert;
mod row;
mod rows;
mod scroll;
mod search;
mod settings;
mod span;
mod tail;
mod text;
mod tools;
mod walk;

pub use export::Export;
pub use overview::{Marker, MarkerKind};
pub use pieces::{message_text, spoken_text, tool_at};
pub use reader::{Need, Reader};
pub use readers::Readers;
pub use revert::RevertPreview;
pub use row::{ErrorSource, Key, Kind, Place, RowId, Slot, Voice};
pub use rows::{Rows, Section, Source};
pub use scroll::Placed;
use scroll::{List, Scroll};
pub use search::{Hit, Query, Search, preview};
pub use settings::{ContentKind, ContentSettings, Preset, Visibility};
pub use span::{Usage, context_use};
pub use text::{Parsed, Text};
pub use tools::{ToolKind, is_running, one_line, relative_path, tool_path, tool_subject};
