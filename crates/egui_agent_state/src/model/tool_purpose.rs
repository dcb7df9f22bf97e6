//! What tool calls are for, in words that fit every agent.

/// What a tool call is for, as its backend understands the tool. The panels read nothing else of
/// the tool's name and arguments.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolPurpose {
    /// The kind of work, which picks the icon, the wording and the setting that shows it.
    pub kind: ToolKind,
    /// What to call it in place of the kind's name; empty to use that, or the tool's own.
    pub title: String,
    /// What it acts on, such as a command line, a pattern, an address or a task.
    pub subject: String,
    /// The files that it reads or changes, as the server writes them.
    pub locations: Vec<String>,
    /// The text that it writes to a file.
    pub content: Option<String>,
    /// What it asks the user.
    pub questions: Vec<String>,
}

constructor!(ToolPurpose(kind: ToolKind, subject: impl Into<String>), ..);

/// What a tool does, as far as the panels tell tools apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToolKind {
    /// Runs a command.
    Shell,
    /// Reads a file.
    Read,
    /// Changes parts of files.
    Edit,
    /// Writes a whole file.
    Write,
    /// Searches in files.
    Grep,
    /// Finds files by name.
    Glob,
    /// Fetches or searches the web.
    Web,
    /// Loads a skill.
    Skill,
    /// Delegates to another session.
    Subagent,
    /// Asks the user.
    Question,
    /// Is one of the host's own [tools](crate::tools), and has that tool's name.
    Host,
    /// Anything else.
    #[default]
    Other,
}

impl ToolKind {
    /// Every kind, in the order of the settings.
    pub const ALL: &[Self] = &[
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
        Self::Host,
        Self::Other,
    ];

    pub(crate) fn key(self) -> &'static str {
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
            Self::Host => "host",
            Self::Other => "other",
        }
    }
}
