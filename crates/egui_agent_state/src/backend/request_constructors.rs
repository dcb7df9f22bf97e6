//! A constructor for each variant of [`Request`] that other crates cannot write out.

use serde_json::{Map, Value};

use super::{Compared, PageStart, Read, Request};
use crate::model::{
    AskId, Cursor, Decision, Delivery, GoalStatus, HostCallId, MessageId, ModelRef, Prompt,
    ProviderStep, SessionId, ShellId, Timestamp, ToolResult, ToolSpec,
};

macro_rules! constructors {
    ($($variant:ident = $name:ident($($field:ident: $kind:ty),*) $(without $($empty:ident),+)?;)*) => {
        impl Request {$(
            #[doc = concat!("Makes a [`Request::", stringify!($variant), "`].")]
            pub fn $name($($field: $kind),*) -> Self {
                Self::$variant { $($field,)* $($($empty: Default::default()),+)? }
            }
        )*}
    };
}

/// The same for reads, which also get a constructor of [`Read`].
macro_rules! reads {
    ($($variant:ident = $name:ident($($field:ident: $kind:ty),*) $(without $empty:ident)?;)*) => {
        constructors! { $($variant = $name($($field: $kind),*) $(without $empty)?;)* }

        impl Read {$(
            #[doc = concat!("Reads a [`Request::", stringify!($variant), "`].")]
            pub fn $name($($field: $kind),*) -> Self {
                Self(Request::$name($($field),*))
            }
        )*}
    };
}

impl Read {
    /// Reads a [`Request::Projects`].
    pub fn projects() -> Self {
        Self(Request::Projects)
    }
}

reads! {
    Sessions = sessions(cursor: Option<Cursor>);
    Session = session(session: SessionId);
    Messages = messages(session: SessionId, start: PageStart, limit: usize);
    Message = message(session: SessionId, id: MessageId);
    Inbox = inbox(session: SessionId);
    Asks = asks(session: SessionId);
    Catalog = catalog(directory: String);
    FindFiles = find_files(directory: String, query: String, limit: usize);
    RunningShells = running_shells(directory: String);
    ShellOutput = shell_output(directory: String, shell: ShellId, offset: u64);
    Changes = changes(of: Compared, whole_files: bool);
    Branches = branches(directory: String);
    RevertEffect = revert_effect(session: SessionId, from: Option<MessageId>);
    Environment = environment(directory: String);
    SideQuestion = side_question(session: SessionId, question: String) without files;
    ListFolder = list_folder(path: String);
    ReadFile = read_file(directory: String, path: String);
    Goal = goal(session: SessionId);
    Providers = providers(directory: String);
    WorktreeLoss = worktree_loss(directory: String);
}

constructors! {
    Showing = showing(sessions: Vec<SessionId>);
    CreateSession = create_session(session: SessionId, directory: String);
    Rename = rename(session: SessionId, title: String);
    Delete = delete(session: SessionId);
    MarkViewed = mark_viewed(session: SessionId, idle: Timestamp);
    SetAgent = set_agent(session: SessionId, agent: String);
    SetModel = set_model(session: SessionId, model: ModelRef);
    SetOption = set_option(session: SessionId, option: String, value: String);
    SignIn = sign_in(method: String);
    SetEnvironment = set_environment(session: SessionId, variables: Vec<(String, String)>);
    SetInstructions = set_instructions(session: SessionId, text: String);
    OfferTools = offer_tools(directory: String, tools: Vec<ToolSpec>);
    AnswerTool = answer_tool(call: HostCallId, result: ToolResult);
    Prompt = prompt(session: SessionId, id: MessageId, prompt: Prompt, delivery: Delivery)
        without is_parked;
    Command = command(session: SessionId, name: String, arguments: String, delivery: Delivery)
        without files;
    Shell = shell(session: SessionId, id: MessageId, command: String);
    KillShell = kill_shell(directory: String, shell: ShellId);
    SetDelivery = set_delivery(session: SessionId, id: MessageId, delivery: Delivery);
    CancelInbox = cancel_inbox(session: SessionId, id: MessageId);
    Interrupt = interrupt(session: SessionId);
    Compact = compact(session: SessionId);
    Fork = fork(session: SessionId, before: Option<MessageId>);
    StageRevert = stage_revert(session: SessionId, from: MessageId, files: bool);
    ClearRevert = clear_revert(session: SessionId);
    Decide = decide(session: SessionId, id: AskId, decision: Decision);
    AnswerForm = answer_form(session: SessionId, id: AskId, answers: Map<String, Value>);
    DismissForm = dismiss_form(session: SessionId, id: AskId);
    Archive = archive(session: SessionId, is_archived: bool);
    Move = move_session(session: SessionId, directory: String);
    CreateWorktree = create_worktree(name: String);
    RemoveWorktree = remove_worktree(directory: String, force: bool);
    Background = background(session: SessionId);
    SetGoal = set_goal(session: SessionId, status: Option<GoalStatus>);
    ChangeProvider = change_provider(directory: String, provider: String, step: ProviderStep);
}
