//! What is known about the built-in tools.

use serde_json::Value;

use egui_agent_state::{
    model::{ToolCall, ToolStatus},
    timeline::ToolKind,
};

pub fn is_running(call: &ToolCall) -> bool {
    call.status < ToolStatus::Completed
}

/// The first of these arguments that is text.
pub(super) fn argument<'a>(call: &'a ToolCall, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| call.input.get(name)?.as_str())
}

/// The file that a call reads or changes, if it is only one.
pub fn tool_path(call: &ToolCall) -> Option<&str> {
    let is_about_files =
        matches!(ToolKind::of(call), ToolKind::Read | ToolKind::Edit | ToolKind::Write);
    (is_about_files && call.details.diffs.len() < 2)
        .then(|| {
            let changed = || call.details.diffs.first().map(|diff| diff.file.as_str());
            argument(call, &["path", "filePath"]).or_else(changed)
        })
        .flatten()
}

/// What a call acts on: its file, command, pattern or task.
pub fn tool_subject(call: &ToolCall) -> &str {
    let subject = match ToolKind::of(call) {
        ToolKind::Read | ToolKind::Edit | ToolKind::Write => tool_path(call),
        ToolKind::Shell => argument(call, &["command"]),
        ToolKind::Grep | ToolKind::Glob => argument(call, &["pattern"]),
        ToolKind::Web => argument(call, &["url", "query"]),
        ToolKind::Skill => argument(call, &["name", "id"]),
        ToolKind::Subagent => argument(call, &["description", "agent"]),
        ToolKind::Question => questions(call).next(),
        ToolKind::Other if call.details.script.is_some() => call.details.script.as_deref(),
        ToolKind::Other => {
            call.input.as_object().and_then(|input| input.values().find_map(Value::as_str))
        }
    };
    subject.unwrap_or_default()
}

/// Whether a call's input is all that tells what it was asked to do.
pub(super) fn is_opaque(call: &ToolCall) -> bool {
    let has_own_body = call.details.script.is_some() || !call.details.todos.is_empty();
    ToolKind::of(call) == ToolKind::Other && !has_own_body
}

pub(super) fn questions(call: &ToolCall) -> impl Iterator<Item = &str> {
    let list = call.input.get("questions").and_then(Value::as_array);
    list.into_iter().flatten().filter_map(|entry| entry.get("question")?.as_str())
}

/// What to highlight a file as: its extension, or its name if it has none.
pub(super) fn language_of(path: &str) -> &str {
    let language = path.rsplit(['/', '\\', '.']).next().unwrap_or_default();
    if language.chars().all(char::is_alphanumeric) { language } else { "" }
}

/// `code` as a Markdown block that nothing inside it can close.
pub(super) fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end_matches(['\r', '\n']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_cannot_close_its_own_fence() {
        assert_eq!(fenced("md", "````\n"), "`````md\n````\n`````");
    }
}
