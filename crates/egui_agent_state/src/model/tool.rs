use serde_json::Value;

use super::{Attachment, FileDiff, RunError, SessionId, ShellId, Timestamp, ToolPurpose};

/// A tool call and its result.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ToolCall {
    /// Its id within the step.
    pub id: String,
    /// The agent's name for the tool.
    pub name: String,
    /// What it is for.
    pub purpose: ToolPurpose,
    /// How far it is.
    pub status: ToolStatus,
    /// Its arguments; null while it is being prepared.
    pub input: Value,
    /// The text of its result, without directions and wrappers that are meant for the model.
    pub output: String,
    /// Files in its result, such as images.
    pub files: Vec<Attachment>,
    /// Why it failed.
    pub error: Option<RunError>,
    /// What the server knows beyond the text.
    pub details: ToolDetails,
    /// When the model began the call.
    pub started: Option<Timestamp>,
    /// When it ended.
    pub completed: Option<Timestamp>,
}

impl ToolCall {
    /// Its error, unless it was only stopped, denied or interrupted.
    pub fn failure(&self) -> Option<&RunError> {
        self.error.as_ref().filter(|error| error.is_fault())
    }

    /// A call that is [being prepared](ToolStatus::Preparing).
    pub fn new(id: impl Into<String>, name: impl Into<String>) -> Self {
        Self { id: id.into(), name: name.into(), ..Self::default() }
    }
}

/// How far a tool call is.
#[derive(Clone, Debug, PartialEq, Copy, Eq, PartialOrd, Ord, Default)]
#[non_exhaustive]
pub enum ToolStatus {
    /// The model is writing its arguments.
    #[default]
    Preparing,
    /// It runs, or waits for permission. A [background](ToolDetails::background) command can
    /// outlast its step and its run.
    Running,
    /// It has a result.
    Completed,
    /// It has an error, and may have output too.
    Failed,
}

/// Structured facts about a tool call.
#[derive(Clone, Debug, PartialEq, Default)]
#[non_exhaustive]
pub struct ToolDetails {
    /// Files that it changed.
    pub diffs: Vec<FileDiff>,
    /// A command's exit code.
    pub exit: Option<i64>,
    /// The process whose output can be read while it runs.
    pub shell: Option<ShellId>,
    /// A subagent's session.
    pub session: Option<SessionId>,
    /// How many results a search had.
    pub matches: Option<u64>,
    /// Whether a search or a read stopped at a limit, so that there is more than it shows.
    pub capped: bool,
    /// The first and the last line that were read, counted from 1. The output is just those lines.
    pub lines: Option<(u64, u64)>,
    /// Whether the agent went on without waiting for the end of the command or subagent.
    pub background: bool,
    /// What is missing from the output.
    pub cut: Option<Cut>,
    /// The agent's whole list of tasks, as this call left it.
    pub todos: Vec<Todo>,
    /// The JavaScript that the call runs.
    pub script: Option<String>,
    /// The user's answers, by question.
    pub answers: Vec<Vec<String>>,
}

/// A stretch that is left out of a long output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Cut {
    /// The byte offset in the output at which it belongs: 0 before all, the length after all.
    pub at: usize,
    /// Its size, if that is known.
    pub bytes: Option<u64>,
}

constructor!(Cut(at: usize, bytes: Option<u64>));

/// An entry of the agent's list of tasks.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Todo {
    /// What is to be done.
    pub text: String,
    /// How far it is.
    pub status: TodoStatus,
}

constructor!(Todo(text: impl Into<String>, status: TodoStatus));

/// How far a task is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TodoStatus {
    /// Work on it has not begun.
    Pending,
    /// The agent is working on it.
    InProgress,
    /// It is done.
    Completed,
    /// It was given up.
    Cancelled,
}
