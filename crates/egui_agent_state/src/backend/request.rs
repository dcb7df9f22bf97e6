#![allow(missing_docs, reason = "each variant's text covers its fields")]

use serde_json::{Map, Value};

use crate::model::{
    AskId, Cursor, Decision, Delivery, MessageId, ModelRef, Prompt, SessionId, ShellId, Timestamp,
};

/// What the state asks of a backend. Unless a variant names its [`Reply`](super::Reply), that is `Done`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Request {
    /// Opens the event stream. `Connected`, once no later event can be missed.
    Connect,
    /// A page of the project's sessions in all worktrees, subsessions too. `Sessions`.
    Sessions { cursor: Option<Cursor> },
    /// One session. `Session`.
    Session { session: SessionId },
    /// The sessions that are busy. `ActiveSessions`.
    ActiveSessions,
    /// Up to `limit` (at most 200) messages. `Messages`.
    Messages { session: SessionId, start: PageStart, limit: usize },
    /// One message. `Message`, or the error `NotFound`.
    Message { session: SessionId, id: MessageId },
    /// What waits for delivery, in order. `Inbox`.
    Inbox { session: SessionId },
    /// The session's own open permission requests and forms. `Asks`.
    Asks { session: SessionId },
    /// Agents, models, commands and skills. `Catalog`.
    Catalog { directory: String },
    /// The project's checkouts. `Worktrees`.
    Worktrees,
    /// Files and folders that match, best first. `Paths`.
    FindFiles { directory: String, query: String, limit: usize },
    /// Shell processes that are running. `RunningShells`.
    RunningShells { directory: String },
    /// A running process's output from `offset`. `ShellOutput`.
    ShellOutput { directory: String, shell: ShellId, offset: u64 },
    /// What changed from this prompt's turn to the last one. `Diffs`.
    Diff { session: SessionId, from: MessageId },
    /// One model request that leaves the history alone. `Text`.
    SideQuestion { session: SessionId, question: String },
    /// Makes a root session; a repeat changes nothing. `Session`.
    CreateSession { session: SessionId, directory: String },
    /// Sets the title.
    Rename { session: SessionId, title: String },
    /// Deletes a session and its descendants.
    Delete { session: SessionId },
    /// Records that the run that ended at `idle` was seen.
    MarkViewed { session: SessionId, idle: Timestamp },
    /// Sets the agent from the next step on.
    SetAgent { session: SessionId, agent: String },
    /// Sets the model from the next step on.
    SetModel { session: SessionId, model: ModelRef },
    /// Replaces the whole environment.
    SetEnvironment { session: SessionId, variables: Vec<(String, String)> },
    /// Puts a prompt in the inbox; a repeated `id` adds nothing.
    Prompt { session: SessionId, id: MessageId, prompt: Prompt, delivery: Delivery },
    /// Runs a custom command.
    Command { session: SessionId, name: String, arguments: String, delivery: Delivery },
    /// Runs a command as the message `id`. The reply may wait for its exit.
    Shell { session: SessionId, id: MessageId, command: String },
    /// Ends a shell process.
    KillShell { directory: String, shell: ShellId },
    /// Changes when an inbox item is due; `Conflict` if it is gone or unchanged.
    SetDelivery { session: SessionId, id: MessageId, delivery: Delivery },
    /// Removes an inbox item. `Done` does not say that it was still there.
    CancelInbox { session: SessionId, id: MessageId },
    /// Stops the run; the reply may come before it has ended.
    Interrupt { session: SessionId },
    /// Summarises the context.
    Compact { session: SessionId },
    /// Copies the history before a message, or all of it. `Session`.
    Fork { session: SessionId, before: Option<MessageId> },
    /// Hides a message and all after it until the next prompt deletes them.
    StageRevert { session: SessionId, from: MessageId, files: bool },
    /// Takes a staged revert back.
    ClearRevert { session: SessionId },
    /// Answers a permission request.
    Decide { session: SessionId, id: AskId, decision: Decision },
    /// Answers a form.
    AnswerForm { session: SessionId, id: AskId, answers: Map<String, Value> },
    /// Declines a form.
    DismissForm { session: SessionId, id: AskId },
}

impl Request {
    /// Whether it can change the server. Such a request is never repeated unless the user asks.
    pub fn is_write(&self) -> bool {
        !matches!(
            self,
            Self::Connect
                | Self::Sessions { .. }
                | Self::Session { .. }
                | Self::ActiveSessions
                | Self::Messages { .. }
                | Self::Message { .. }
                | Self::Inbox { .. }
                | Self::Asks { .. }
                | Self::Catalog { .. }
                | Self::Worktrees
                | Self::FindFiles { .. }
                | Self::RunningShells { .. }
                | Self::ShellOutput { .. }
                | Self::Diff { .. }
                | Self::SideQuestion { .. }
        )
    }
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
