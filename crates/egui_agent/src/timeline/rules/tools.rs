//! What a header and a body say about a tool call.

use serde_json::Value;

use egui_agent_state::model::{ToolCall, ToolKind, ToolStatus};

pub fn is_running(call: &ToolCall) -> bool {
    call.status < ToolStatus::Completed
}

/// The file that a call reads or changes, if it is only one.
pub fn tool_path(call: &ToolCall) -> Option<&str> {
    match (&call.purpose.locations[..], &call.details.diffs[..]) {
        ([path], [] | [_]) => Some(path),
        ([], [changed]) => Some(&changed.file),
        _ => None,
    }
}

/// What a call acts on: its file, command, pattern or task, or else its first text argument.
pub fn tool_subject(call: &ToolCall) -> &str {
    let first_argument = || call.input.as_object()?.values().find_map(Value::as_str);
    let named = Some(call.purpose.subject.as_str()).filter(|subject| !subject.is_empty());
    (named.or(tool_path(call)).or(call.details.script.as_deref()))
        .or_else(|| first_argument().filter(|_| is_known_by_name(call)))
        .unwrap_or_default()
}

/// Whether a call's input is all that tells what it was asked to do.
pub(super) fn is_opaque(call: &ToolCall) -> bool {
    let has_own_body = call.details.script.is_some() || !call.details.todos.is_empty();
    is_known_by_name(call) && !has_own_body
}

pub(super) fn is_known_by_name(call: &ToolCall) -> bool {
    matches!(call.purpose.kind, ToolKind::Host | ToolKind::Other)
}
