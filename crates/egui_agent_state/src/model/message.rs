use serde_json::Value;

use super::{
    Attachment, FileDiff, MessageId, ModelRef, Outcome, Prompt, SessionId, ShellId, Timestamp,
};

/// One entry of a session's history.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// Its id.
    pub id: MessageId,
    /// When it was made, by the server's clock.
    pub created: Timestamp,
    /// What it says.
    pub body: Body,
}

impl Message {
    /// Makes one from its parts.
    pub fn new(id: impl Into<MessageId>, created: Timestamp, body: Body) -> Self {
        Self { id: id.into(), created, body }
    }
}

/// The kinds of message.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Body {
    /// A prompt that was delivered.
    User(Prompt),
    /// One response of the model.
    Assistant(Box<Step>),
    /// The end of a run.
    Idle(RunEnd),
    /// A command that the user ran.
    Shell(Box<ShellRun>),
    /// A note from the server to the agent.
    System(String),
    /// A summary that replaces earlier context.
    Compaction(Compaction),
    /// Another agent took over.
    AgentSwitched(String),
    /// Another model took over.
    ModelSwitched(ModelRef),
    /// The session moved to this folder.
    Moved(String),
    /// A kind that the backend does not know, or could not read.
    Unknown(Unknown),
}

/// A message that is shown as it came.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Unknown {
    /// The server's name for its kind.
    pub kind: String,
    /// A readable form of it.
    pub text: String,
}

impl Unknown {
    /// Makes one from its parts.
    pub fn new(kind: impl Into<String>, text: impl Into<String>) -> Self {
        Self { kind: kind.into(), text: text.into() }
    }
}

/// One response of the model: text, reasoning and tool calls.
#[derive(Clone, Debug, PartialEq, Default)]
#[non_exhaustive]
pub struct Step {
    /// The agent that produced it.
    pub agent: String,
    /// The model that produced it.
    pub model: Option<ModelRef>,
    /// Its content, in order.
    pub parts: Vec<Part>,
    /// When it ended. A stopped retry leaves this unset for good.
    pub completed: Option<Timestamp>,
    /// Why it failed.
    pub error: Option<RunError>,
    /// The next try, if one was scheduled. It stays set on a step that failed.
    pub retry: Option<Retry>,
    /// US dollars.
    pub cost: f64,
    /// What it used.
    pub tokens: Option<Tokens>,
    /// Files that changed while it ran.
    pub changed_files: Vec<String>,
}

/// A piece of a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Part {
    /// Markdown for the user.
    Text(TextPart),
    /// The model's thinking.
    Reasoning(TextPart),
    /// A tool call.
    Tool(Box<ToolCall>),
}

/// Text that arrives in pieces.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextPart {
    /// The text so far.
    pub text: String,
    /// Whether more may come. A backend lists text that it only has in part as empty and streaming.
    pub streaming: bool,
    /// When it began.
    pub started: Option<Timestamp>,
    /// When it ended.
    pub completed: Option<Timestamp>,
}

impl TextPart {
    /// A text that is complete.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), streaming: false, started: None, completed: None }
    }
}

/// A tool call and its result.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ToolCall {
    /// Its id within the step.
    pub id: String,
    /// The tool's name, such as `read`, `edit` or `shell`.
    pub name: String,
    /// How far it is.
    pub status: ToolStatus,
    /// Its arguments.
    pub input: Value,
    /// The text of its result.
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
    /// Its error, unless it was only stopped.
    #[doc(hidden)]
    pub fn failure(&self) -> Option<&RunError> {
        self.error.as_ref().filter(|error| !error.is_stop())
    }

    /// A call that is [being prepared](ToolStatus::Preparing).
    pub fn new(id: impl Into<String>, name: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            status: ToolStatus::Preparing,
            input: Value::Null,
            output: String::new(),
            files: Vec::new(),
            error: None,
            details: ToolDetails::default(),
            started: None,
            completed: None,
        }
    }
}

/// How far a tool call is.
#[derive(Clone, Debug, PartialEq, Copy, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ToolStatus {
    /// The model is writing its arguments.
    Preparing,
    /// It runs, or waits for permission.
    Running,
    /// It has a result.
    Completed,
    /// It has an error.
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
    /// The user's answers, by question.
    pub answers: Vec<Vec<String>>,
}

/// Token counts. They do not overlap.
#[derive(Clone, Debug, PartialEq, Copy, Default, Eq)]
#[non_exhaustive]
pub struct Tokens {
    /// Fresh input.
    pub input: u64,
    /// Output.
    pub output: u64,
    /// Reasoning.
    pub reasoning: u64,
    /// Input read from the cache.
    pub cache_read: u64,
    /// Input written to the cache.
    pub cache_write: u64,
}

/// An error of a run, a step or a tool.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RunError {
    /// The server's name for it; `aborted` means that it was stopped.
    pub kind: String,
    /// What happened.
    pub message: String,
    /// The provider's HTTP status.
    pub status: Option<u16>,
}

impl RunError {
    /// Starts one with the remaining fields empty.
    pub fn new(kind: impl Into<String>, message: impl Into<String>) -> Self {
        Self { kind: kind.into(), message: message.into(), status: None }
    }

    pub(crate) fn is_stop(&self) -> bool {
        self.kind == "aborted"
    }
}

/// A provider request that will be tried again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Retry {
    /// The number of the next try.
    pub attempt: u32,
    /// When, by the server's clock.
    pub at: Timestamp,
    /// Why the last try failed.
    pub error: RunError,
}

impl Retry {
    /// Makes one from its parts.
    pub fn new(attempt: u32, at: Timestamp, error: RunError) -> Self {
        Self { attempt, at, error }
    }
}

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RunEnd {
    /// The result.
    pub outcome: Outcome,
    /// The cause of a failure.
    pub error: Option<RunError>,
}

impl RunEnd {
    /// Starts one with the remaining fields empty.
    pub fn new(outcome: Outcome) -> Self {
        Self { outcome, error: None }
    }
}

/// A shell command that the user ran in a session.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShellRun {
    /// Its process.
    pub shell: ShellId,
    /// The command line.
    pub command: String,
    /// Whether it is still running.
    pub running: bool,
    /// Its exit code.
    pub exit: Option<i64>,
    /// What it printed, once it has ended.
    pub output: String,
}

impl ShellRun {
    /// A command that is not running and has printed nothing.
    pub fn new(shell: impl Into<ShellId>, command: impl Into<String>) -> Self {
        Self {
            shell: shell.into(),
            command: command.into(),
            running: false,
            exit: None,
            output: String::new(),
        }
    }
}

/// A summary of earlier context.
#[derive(Clone, Debug, PartialEq, Default)]
#[non_exhaustive]
pub struct Compaction {
    /// The summary so far.
    pub summary: String,
    /// Whether it is being written.
    pub running: bool,
    /// Why it failed.
    pub error: Option<RunError>,
}
