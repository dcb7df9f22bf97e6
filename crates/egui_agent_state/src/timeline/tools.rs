//! The kinds of tool that the settings tell apart.

use crate::model::ToolCall;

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
