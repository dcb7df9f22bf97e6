use super::{Cut, MessageId, ModelRef, Outcome, Prompt, ShellId, Timestamp, ToolCall};

/// One entry of a session's history.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Message {
    /// For a prompt, that of its inbox item.
    pub id: MessageId,
    /// When it was made, by the server's clock.
    pub created: Timestamp,
    /// A prompt, a response, or something that happened in the session.
    pub body: Body,
    /// A line that tells the user what a [`Body::System`] is about. Without one, such a message
    /// is meant only for the agent.
    pub summary: Option<String>,
}

constructor!(Message(id: impl Into<MessageId>, created: Timestamp, body: Body) and summary);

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

constructor!(Unknown(kind: impl Into<String>, text: impl Into<String>));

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
    /// Whether the model reached its limit of output before it had finished.
    pub ran_out: bool,
    /// The next try, if one was scheduled. It stays set on a step that failed.
    pub retry: Option<Retry>,
    /// In US dollars; 0 if unknown.
    pub cost: f64,
    /// `None` if the agent does not count them.
    pub tokens: Option<Tokens>,
    /// Files that changed while it ran.
    pub changed_files: Vec<String>,
    /// Whether the backend, which otherwise compares files, could not for this step. Then
    /// `changed_files` is empty whatever has changed.
    pub is_uncompared: bool,
}

/// A piece of a step.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Part {
    /// Markdown for the user.
    Text(TextPart),
    /// The model's thinking.
    Reasoning(TextPart),
    /// A call of a tool, with its result.
    Tool(Box<ToolCall>),
}

/// Text that arrives in pieces.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TextPart {
    /// The text so far.
    pub text: String,
    /// Whether more may come. A backend lists text that it only has in part as empty and streaming.
    pub streaming: bool,
    /// The byte offsets in `text`, ascending, at which streamed text did not arrive. The whole
    /// text replaces it when it ends.
    pub gaps: Vec<usize>,
    /// When it began.
    pub started: Option<Timestamp>,
    /// When it ended.
    pub completed: Option<Timestamp>,
}

constructor! {
    /// A text that is complete.
    TextPart(text: impl Into<String>), ..
}

/// Token counts. They do not overlap.
#[derive(Clone, Debug, PartialEq, Copy, Default, Eq)]
#[non_exhaustive]
pub struct Tokens {
    /// Input that had nothing to do with the cache.
    pub input: u64,
    /// Output other than reasoning.
    pub output: u64,
    /// The model's thinking, whether or not it is shown.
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
    /// The server's name for it; may be empty.
    pub kind: String,
    /// Shown to the user as it is.
    pub message: String,
    /// The provider's HTTP status.
    pub status: Option<u16>,
    /// Whether the work went wrong, or was ended.
    pub cause: Cause,
}

/// Why work did not come to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// It went wrong.
    Fault,
    /// Somebody stopped it.
    Stop,
    /// The user refused a permission or a question.
    Denial,
    /// The server ended, and left it unfinished.
    Interruption,
}

impl RunError {
    /// An error whose cause is a [fault](Cause::Fault).
    pub fn new(kind: impl Into<String>, message: impl Into<String>) -> Self {
        Self { kind: kind.into(), message: message.into(), status: None, cause: Cause::Fault }
    }

    /// The same with another cause.
    #[must_use]
    pub fn caused_by(self, cause: Cause) -> Self {
        Self { cause, ..self }
    }

    /// Somebody stopped the work.
    pub fn stop() -> Self {
        Self::new("", "").caused_by(Cause::Stop)
    }

    /// The user refused a permission or a question. The feedback is the message, and may be empty.
    pub fn denial(feedback: impl Into<String>) -> Self {
        Self::new("", feedback).caused_by(Cause::Denial)
    }

    /// The server ended, and left the work unfinished.
    pub fn interruption() -> Self {
        Self::new("", "").caused_by(Cause::Interruption)
    }

    /// Whether it is a [stop](Self::stop).
    pub fn is_stop(&self) -> bool {
        self.cause == Cause::Stop
    }

    /// Whether it is a [denial](Self::denial).
    pub fn is_denial(&self) -> bool {
        self.cause == Cause::Denial
    }

    /// Whether it is an [interruption](Self::interruption).
    pub fn is_interruption(&self) -> bool {
        self.cause == Cause::Interruption
    }

    /// Whether the work itself went wrong, and was not just stopped, denied or interrupted.
    pub fn is_fault(&self) -> bool {
        self.cause == Cause::Fault
    }
}

/// A provider request that will be tried again.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Retry {
    /// The number of the next try, the first of all being 1.
    pub attempt: u32,
    /// When, by the server's clock.
    pub at: Timestamp,
    /// Why the last try failed.
    pub error: RunError,
}

constructor!(Retry(attempt: u32, at: Timestamp, error: RunError));

/// How a run ended.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RunEnd {
    /// Whether it succeeded, failed or was stopped.
    pub outcome: Outcome,
    /// The cause of a failure. With an [interruption](RunError::interruption) the server could
    /// not store this end, so no request may name its message.
    pub error: Option<RunError>,
}

constructor!(RunEnd(outcome: Outcome) and error);

/// A shell command that the user ran in a session.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShellRun {
    /// The process whose output can be read while it runs.
    pub shell: ShellId,
    /// As the user typed it.
    pub command: String,
    /// Whether it is still running.
    pub running: bool,
    /// Its exit code, once it has ended by itself.
    pub exit: Option<i64>,
    /// What it printed, once it has ended.
    pub output: String,
    /// What is missing from `output`.
    pub cut: Option<Cut>,
    /// Why it has no exit code: it was stopped, interrupted, or ran out of time.
    pub error: Option<RunError>,
}

constructor! {
    ShellRun(shell: impl Into<ShellId>, command: impl Into<String>)
    and running, exit, output, cut, error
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
    /// In US dollars; 0 if unknown.
    pub cost: f64,
    /// `None` if the agent does not count them.
    pub tokens: Option<Tokens>,
}
