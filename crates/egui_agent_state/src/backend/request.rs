use serde_json::{Map, Value};

use crate::model::{
    AskId, Attachment, Cursor, Decision, Delivery, GoalStatus, HostCallId, MessageId, ModelRef,
    Prompt, ProviderStep, SessionId, ShellId, Timestamp, ToolResult, ToolSpec,
};

/// What the state asks of a backend.
///
/// Unless a variant names its [`Reply`](super::Reply), that is `Done`. Variants may gain fields:
/// match them with `..`, and build them, as in a test, with the function of the same name.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    /// Opens the event stream. `Connected`, once no later event can be missed.
    Connect,
    /// A page of the project's sessions in all worktrees, subsessions too. `Sessions`.
    #[non_exhaustive]
    Sessions {
        /// What the last page gave; `None` for the first.
        cursor: Option<Cursor>,
    },
    /// One session. `Session`.
    #[non_exhaustive]
    Session {
        /// The session.
        session: SessionId,
    },
    /// The sessions that are busy. `ActiveSessions`.
    ActiveSessions,
    /// These are the sessions on screen, told at each change to a backend with
    /// [`Limit::OneClient`](super::Limit::OneClient). `Done`.
    #[non_exhaustive]
    Showing {
        /// All of them.
        sessions: Vec<SessionId>,
    },
    /// Up to `limit` (at most 200) messages. `Messages`.
    #[non_exhaustive]
    Messages {
        /// The session.
        session: SessionId,
        /// Where the page lies.
        start: PageStart,
        /// The most to return.
        limit: usize,
    },
    /// One message. `Message`, or the error `NotFound`.
    #[non_exhaustive]
    Message {
        /// The session.
        session: SessionId,
        /// The message.
        id: MessageId,
    },
    /// What waits for delivery, in order. `Inbox`.
    #[non_exhaustive]
    Inbox {
        /// The session.
        session: SessionId,
    },
    /// The session's own open permission requests and forms. `Asks`.
    #[non_exhaustive]
    Asks {
        /// The session.
        session: SessionId,
    },
    /// Agents, models, commands and skills. `Catalog`.
    #[non_exhaustive]
    Catalog {
        /// The folder whose configuration counts.
        directory: String,
    },
    /// The project's checkouts. `Worktrees`.
    Worktrees,
    /// Files and folders that match, best first. `Paths`.
    #[non_exhaustive]
    FindFiles {
        /// The folder to search.
        directory: String,
        /// What the user has typed; may be empty.
        query: String,
        /// The most to return.
        limit: usize,
    },
    /// Shell processes that are running. `RunningShells`.
    #[non_exhaustive]
    RunningShells {
        /// The folder on the server.
        directory: String,
    },
    /// A running process's output from `offset`. `ShellOutput`.
    #[non_exhaustive]
    ShellOutput {
        /// The folder on the server.
        directory: String,
        /// The process.
        shell: ShellId,
        /// 0, or what the last reply gave.
        offset: u64,
    },

    /// The files that differ, in any order, by paths that the agent can open. `Diffs`. A folder
    /// without version control gives `ErrorKind::Unsupported`.
    #[non_exhaustive]
    Changes {
        /// What to compare.
        of: Compared,
        /// Whether each patch is to hold its whole file, and not three lines around each change.
        whole_files: bool,
    },
    /// What a folder can be [compared with](Compared::Since). `Branches`.
    #[non_exhaustive]
    Branches {
        /// The folder on the server.
        directory: String,
    },
    /// What staging a revert, with its files, would do to them. `RevertEffect`.
    #[non_exhaustive]
    RevertEffect {
        /// The session.
        session: SessionId,
        /// The first message to hide; `None` asks about taking the staged revert back.
        from: Option<MessageId>,
    },
    /// The variables that commands get in a session whose environment was not set. `Environment`.
    #[non_exhaustive]
    Environment {
        /// The folder on the server.
        directory: String,
    },
    /// One model request that leaves the history alone. `Text`.
    #[non_exhaustive]
    SideQuestion {
        /// The session that gives the context.
        session: SessionId,
        /// What the user asks.
        question: String,
        /// Files that the question is about. One that cannot be passed on is a refusal.
        files: Vec<Attachment>,
    },
    /// Makes a root session; a repeat changes nothing. `Session`.
    ///
    /// An agent that names its own sessions answers with another id, and the client's drafts,
    /// sends and selection follow.
    #[non_exhaustive]
    CreateSession {
        /// The id that it is to have.
        session: SessionId,
        /// The folder that it is to work in.
        directory: String,
    },
    /// Sets the title.
    #[non_exhaustive]
    Rename {
        /// The session.
        session: SessionId,
        /// The new title.
        title: String,
    },
    /// Deletes a session and its descendants.
    #[non_exhaustive]
    Delete {
        /// The session.
        session: SessionId,
    },
    /// Records that the run that ended at `idle` was seen.
    #[non_exhaustive]
    MarkViewed {
        /// The session.
        session: SessionId,
        /// The session's `idle` time.
        idle: Timestamp,
    },
    /// Sets the agent from the next step on.
    #[non_exhaustive]
    SetAgent {
        /// The session.
        session: SessionId,
        /// The agent's id.
        agent: String,
    },
    /// Sets the model from the next step on.
    #[non_exhaustive]
    SetModel {
        /// The session.
        session: SessionId,
        /// The model and its variant.
        model: ModelRef,
    },
    /// Sets one of the agent's [options](crate::model::Catalog::options).
    #[non_exhaustive]
    SetOption {
        /// The session.
        session: SessionId,
        /// The option's id.
        option: String,
        /// The id of one of its choices.
        value: String,
    },
    /// Has the next [`Connect`](Self::Connect) sign in. It is sent while there is no connection.
    #[non_exhaustive]
    SignIn {
        /// The id of one of the [ways on offer](super::Ended::sign_in).
        method: String,
    },
    /// Replaces the whole environment.
    #[non_exhaustive]
    SetEnvironment {
        /// The session.
        session: SessionId,
        /// Names and values.
        variables: Vec<(String, String)>,
    },
    /// Sets the host's standing instructions, from the next step on.
    #[non_exhaustive]
    SetInstructions {
        /// The session.
        session: SessionId,
        /// All of them; empty to remove them.
        text: String,
    },
    /// Gives the agent these tools of the host's in place of earlier ones, and answers once it has
    /// them. They go when the stream ends, and their open calls then fail.
    #[non_exhaustive]
    OfferTools {
        /// The folder whose sessions are to have them.
        directory: String,
        /// The tools; none to withdraw all.
        tools: Vec<ToolSpec>,
    },
    /// Ends a call of one of those tools. If the call is over, it changes nothing.
    #[non_exhaustive]
    AnswerTool {
        /// The call.
        call: HostCallId,
        /// What came of it.
        result: ToolResult,
    },
    /// Puts a prompt in the inbox; a repeated `id` adds nothing.
    #[non_exhaustive]
    Prompt {
        /// The session.
        session: SessionId,
        /// The id of the inbox item, and of the message that it becomes.
        id: MessageId,
        /// The text and its attachments.
        prompt: Prompt,
        /// When a busy session is to take it.
        delivery: Delivery,
        /// Whether an idle session is to stay idle, with the prompt waiting in its inbox.
        is_parked: bool,
    },
    /// Runs a custom command.
    #[non_exhaustive]
    Command {
        /// The session.
        session: SessionId,
        /// Its name, without the slash.
        name: String,
        /// The text after the name.
        arguments: String,
        /// Attached files.
        files: Vec<Attachment>,

        /// When a busy session is to take it.
        delivery: Delivery,
    },
    /// Runs a command as the message `id`. The reply may wait for its exit.
    #[non_exhaustive]
    Shell {
        /// The session.
        session: SessionId,
        /// The id that its message is to have.
        id: MessageId,
        /// The command line.
        command: String,
    },
    /// Ends a shell process.
    #[non_exhaustive]
    KillShell {
        /// The folder on the server.
        directory: String,
        /// The process.
        shell: ShellId,
    },
    /// Changes when an inbox item is due; `Conflict` if it is gone or unchanged.
    #[non_exhaustive]
    SetDelivery {
        /// The session.
        session: SessionId,
        /// The item.
        id: MessageId,
        /// When it is to be due.
        delivery: Delivery,
    },
    /// Removes an inbox item. `Done` does not say that it was still there.
    #[non_exhaustive]
    CancelInbox {
        /// The session.
        session: SessionId,
        /// The item.
        id: MessageId,
    },
    /// Stops the run; the reply may come before it has ended.
    #[non_exhaustive]
    Interrupt {
        /// The session.
        session: SessionId,
    },
    /// Summarises the context.
    #[non_exhaustive]
    Compact {
        /// The session.
        session: SessionId,
    },
    /// Copies the history before a message, or all of it. `Session`.
    #[non_exhaustive]
    Fork {
        /// The original.
        session: SessionId,
        /// The first message to leave out.
        before: Option<MessageId>,
    },
    /// Hides a message and all after it until the next prompt deletes them.
    #[non_exhaustive]
    StageRevert {
        /// The session.
        session: SessionId,
        /// The first message to hide.
        from: MessageId,
        /// Whether changes to files are undone too. If not, every file stays as it is now.
        files: bool,
    },
    /// Takes a staged revert back.
    #[non_exhaustive]
    ClearRevert {
        /// The session.
        session: SessionId,
    },
    /// Answers a permission request.
    #[non_exhaustive]
    Decide {
        /// The session.
        session: SessionId,
        /// The request.
        id: AskId,
        /// The answer.
        decision: Decision,
    },
    /// Answers a form.
    #[non_exhaustive]
    AnswerForm {
        /// The session.
        session: SessionId,
        /// The form.
        id: AskId,
        /// The answers, by their fields' keys.
        answers: Map<String, Value>,
    },
    /// Declines a form.
    #[non_exhaustive]
    DismissForm {
        /// The session.
        session: SessionId,
        /// The form.
        id: AskId,
    },
    /// All of the project's archived sessions. `Sessions`, without a cursor.
    ArchivedSessions,
    /// The folders of the projects that the server knows, the most recent first. `Paths`.
    Projects,
    /// The names in a folder, those of folders with a `/` at the end. `Paths`, or `NotFound`.
    #[non_exhaustive]
    ListFolder {
        /// The folder on the server, which may be outside the project.
        path: String,
    },
    /// A file's content. `File`; `NotFound` if it lies outside `directory`, also through a link;
    /// `TooLarge` past [`MAX_READ_BYTES`].
    #[non_exhaustive]
    ReadFile {
        /// A folder of the project.
        directory: String,
        /// The file within it, with `/` between its parts.
        path: String,
    },
    /// What a session keeps working towards. `Goal`.
    #[non_exhaustive]
    Goal {
        /// The session.
        session: SessionId,
    },
    /// The providers of models that can be connected. `Providers`.
    #[non_exhaustive]
    Providers {
        /// The folder whose configuration counts.
        directory: String,
    },
    /// Puts a session away, or brings it back.
    #[non_exhaustive]
    Archive {
        /// The session.
        session: SessionId,
        /// Which of the two.
        is_archived: bool,
    },
    /// Has a session work in another folder. No file is moved.
    #[non_exhaustive]
    Move {
        /// The session.
        session: SessionId,
        /// The folder on the server.
        directory: String,
    },
    /// Makes a checkout of the project. `Worktrees`, with only that one.
    #[non_exhaustive]
    CreateWorktree {
        /// What to call it; empty to have the server choose.
        name: String,
    },
    /// What deleting a checkout would lose. `WorktreeLoss`.
    #[non_exhaustive]
    WorktreeLoss {
        /// Its folder.
        directory: String,
    },
    /// Deletes a checkout. `Conflict` if that takes `force`.
    #[non_exhaustive]
    RemoveWorktree {
        /// Its folder.
        directory: String,
        /// Whether work that is not committed may go with it.
        force: bool,
    },
    /// Lets the agent go on without waiting for the commands that it is running.
    #[non_exhaustive]
    Background {
        /// The session.
        session: SessionId,
    },
    /// Pauses or resumes the work towards a session's goal, or drops that.
    #[non_exhaustive]
    SetGoal {
        /// The session.
        session: SessionId,
        /// `Active` or `Paused`; `None` to drop it.
        status: Option<GoalStatus>,
    },
    /// One step in connecting a provider, or disconnecting it.
    #[non_exhaustive]
    ChangeProvider {
        /// The folder whose configuration counts.
        directory: String,
        /// The provider's id.
        provider: String,
        /// What to do, which also says what the reply is.
        step: ProviderStep,
    },
}

/// A [`Request`] that changes nothing, for [`State::fetch`](crate::State::fetch). Build it with the
/// function that is named after the request.
#[derive(Clone, Debug, PartialEq)]
pub struct Read(pub(crate) Request);

impl From<Read> for Request {
    fn from(read: Read) -> Self {
        read.0
    }
}

/// Gives a [write](Request::is_write) back.
impl TryFrom<Request> for Read {
    type Error = Box<Request>;

    fn try_from(request: Request) -> Result<Self, Self::Error> {
        if request.is_write() { Err(request.into()) } else { Ok(Self(request)) }
    }
}

/// The largest file that [`Request::ReadFile`] reads.
pub const MAX_READ_BYTES: usize = 10 << 20;

impl Request {
    /// Whether it changes what the server stores. Such a request is never repeated unless the user
    /// asks.
    pub fn is_write(&self) -> bool {
        !matches!(
            self,
            Self::Connect
                | Self::Sessions { .. }
                | Self::Session { .. }
                | Self::ActiveSessions
                | Self::Showing { .. }
                | Self::Messages { .. }
                | Self::Message { .. }
                | Self::Inbox { .. }
                | Self::Asks { .. }
                | Self::Catalog { .. }
                | Self::Worktrees
                | Self::ArchivedSessions
                | Self::Projects
                | Self::ListFolder { .. }
                | Self::ReadFile { .. }
                | Self::Goal { .. }
                | Self::Providers { .. }
                | Self::ChangeProvider { step: ProviderStep::Check(_), .. }
                | Self::FindFiles { .. }
                | Self::RunningShells { .. }
                | Self::ShellOutput { .. }
                | Self::Changes { .. }
                | Self::Branches { .. }
                | Self::WorktreeLoss { .. }
                | Self::RevertEffect { .. }
                | Self::Environment { .. }
                | Self::SideQuestion { .. }
                | Self::OfferTools { .. }
                | Self::AnswerTool { .. }
        )
    }
}

/// Which changes to files are asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Compared {
    /// Those of the run that this message is part of, also by its commands. It is a prompt if the
    /// run has one.
    Turn(SessionId, MessageId),
    /// Those of a session's runs, up to the next one that a prompt after this one starts.
    Session(SessionId, MessageId),
    /// All in this folder's checkout that is not committed.
    WorkingCopy(String),
    /// All in this folder's checkout since its branch left the one that it came from. `NotFound`
    /// if that one is not known.
    Branch(String),
    /// The same for a folder and a branch that the user has chosen.
    Since(String, String),
}

/// Where a page of messages lies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PageStart {
    /// At the end of the history.
    Newest,
    /// At its beginning.
    Oldest,
    /// Just before a page whose `older` this was.
    Before(Cursor),
    /// Just after a page whose `newer` this was.
    After(Cursor),
}
