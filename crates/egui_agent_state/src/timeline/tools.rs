//! What is known about the built-in tools.

use serde_json::Value;

use crate::model::{ToolCall, ToolStatus};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ToolKind {
    Shell,
    Read,
    Edit,
    Write,
    Grep,
    Glob,
    Web,
    Skill,
    Subagent,
    Question,
    Other,
}

impl ToolKind {
    pub const ALL: [Self; 11] = [
        Self::Shell,
        Self::Read,
        Self::Edit,
        Self::Write,
        Self::Grep,
        Self::Glob,
        Self::Web,
        Self::Skill,
        Self::Subagent,
        Self::Question,
        Self::Other,
    ];

    pub fn of(call: &ToolCall) -> Self {
        match call.name.as_str() {
            "shell" | "bash" => Self::Shell,
            "read" => Self::Read,
            "edit" | "patch" | "apply_patch" => Self::Edit,
            "write" => Self::Write,
            "grep" => Self::Grep,
            "glob" => Self::Glob,
            "webfetch" | "websearch" => Self::Web,
            "skill" => Self::Skill,
            "subagent" | "task" => Self::Subagent,
            "question" => Self::Question,
            _ => Self::Other,
        }
    }

    pub(super) fn key(self) -> &'static str {
        match self {
            Self::Shell => "shell",
            Self::Read => "read",
            Self::Edit => "edit",
            Self::Write => "write",
            Self::Grep => "grep",
            Self::Glob => "glob",
            Self::Web => "web",
            Self::Skill => "skill",
            Self::Subagent => "subagent",
            Self::Question => "question",
            Self::Other => "other",
        }
    }
}

pub fn is_running(call: &ToolCall) -> bool {
    call.status < ToolStatus::Completed
}

/// The first of these arguments that is text.
pub(super) fn argument<'a>(call: &'a ToolCall, names: &[&str]) -> Option<&'a str> {
    names.iter().find_map(|name| call.input.get(name)?.as_str())
}

/// The file that a call reads or changes.
pub fn tool_path(call: &ToolCall) -> Option<&str> {
    matches!(ToolKind::of(call), ToolKind::Read | ToolKind::Edit | ToolKind::Write)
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
        ToolKind::Other => {
            call.input.as_object().and_then(|input| input.values().find_map(Value::as_str))
        }
    };
    subject.unwrap_or_default()
}

pub(super) fn questions(call: &ToolCall) -> impl Iterator<Item = &str> {
    let list = call.input.get("questions").and_then(Value::as_array);
    list.into_iter().flatten().filter_map(|entry| entry.get("question")?.as_str())
}

/// `path` without the session's folder in front. Both are the server's, so either separator counts.
pub fn relative_path<'a>(path: &'a str, directory: &str) -> &'a str {
    let directory = directory.trim_end_matches(['/', '\\']);
    path.strip_prefix(directory)
        .filter(|_| !directory.is_empty())
        .and_then(|rest| rest.strip_prefix(['/', '\\']))
        .filter(|rest| !rest.is_empty())
        .unwrap_or(path)
}

/// The start of `text` as one line of at most `limit` characters.
pub fn one_line(text: &str, limit: usize) -> String {
    let mut characters = text.trim_start().chars();
    let start: String = characters.by_ref().take(limit).collect();
    let mut line = start.split_whitespace().collect::<Vec<_>>().join(" ");
    line.retain(|character| !character.is_control());
    if characters.next().is_some() {
        line.push('…');
    }
    line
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
    fn only_paths_inside_the_folder_are_shortened() {
        assert_eq!(relative_path("/p/src/a.rs", "/p/"), "src/a.rs");
        assert_eq!(relative_path(r"D:\p\a.rs", r"D:\p"), "a.rs");
        assert_eq!(relative_path("/project/a.rs", "/p"), "/project/a.rs");
        assert_eq!(relative_path("/etc/a", ""), "/etc/a");
    }

    #[test]
    fn code_cannot_close_its_own_fence() {
        assert_eq!(fenced("md", "````\n"), "`````md\n````\n`````");
    }

    #[test]
    fn a_header_is_one_short_line() {
        assert_eq!(one_line("  größe\n  zwei drei", 12), "größe zwei…");
    }
}
