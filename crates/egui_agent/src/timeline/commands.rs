//! What clicks on rows and the timeline's actions do.

use egui::Context;
use egui_agent_state::{
    HostEvent, Revert,
    backend::Capability,
    model::{MessageId, SessionId, ShellId},
};

use super::{
    export_dialog::ExportDialog,
    rules::{RowId, Source, spoken_text},
};
use crate::{Action, Client, View};

/// Asked for while rows are drawn, and carried out afterwards.
pub(super) enum Command {
    Toggle(RowId),
    ToggleSteps(RowId),
    ToggleHostBody(RowId),
    ToggleSideBySide,
    Speak(RowId),
    Fork(MessageId),
    Revert(MessageId),
    Select(SessionId),
    OpenFile(String, Option<u32>),
    KillShell(ShellId),
    RetryPage,
    Perform(Action),
}

pub(super) const ACTIONS: &[Action] = &[
    Action::UndoLastMessage,
    Action::RedoLastMessage,
    Action::SearchMessages,
    Action::PreviousPrompt,
    Action::NextPrompt,
    Action::JumpToFirst,
    Action::JumpToLatest,
    Action::CopySession,
    Action::SaveSession,
];

impl Command {
    pub fn run(self, client: &mut Client, view: &mut View, ctx: &Context, session: &SessionId) {
        ctx.request_repaint();
        let timeline = &mut view.timeline;
        let Some(source) = Source::new(&client.state, session) else { return };
        let reader = timeline.readers.of(session);
        match self {
            Self::Toggle(row) => reader.toggle(source, row),
            Self::ToggleSteps(row) => reader.toggle_steps(&mut client.state, session, row),
            Self::ToggleHostBody(row) => {
                if let Some(message) = source.message(row) {
                    reader.rows.toggle_host_body(&message.id, row.key.part);
                }
            }
            Self::ToggleSideBySide => {
                client.state.preferences.content.side_by_side ^= true;
                client.state.touch_saved();
            }
            Self::Speak(row) => {
                let Some(message) = source.message(row) else { return };
                if timeline.speaking.take().is_some_and(|speaking| speaking == message.id) {
                    client.host.stop_speaking();
                } else {
                    client.host.speak(&spoken_text(message), client.texts.language());
                    timeline.speaking = Some(message.id.clone());
                }
            }
            Self::Fork(message) => crate::sessions::fork(client, view, session, &message),
            Self::Revert(message) => {
                let revert = Revert::ask(&mut client.state, session, message);
                begin_revert(client, view, revert);
            }
            Self::Select(child) => view.select(Some(child)),
            Self::OpenFile(path, line) => client.state.emit(HostEvent::open_file(path, line)),
            Self::KillShell(shell) => client.state.kill_shell(session, &shell),
            Self::RetryPage => {
                if let Some(need) = reader.need(source) {
                    need.load(&mut client.state, session);
                }
            }
            Self::Perform(action) => view.perform(client, ctx, action),
        }
    }
}

pub(crate) fn can(client: &Client, view: &View, action: Action) -> Option<bool> {
    let state = &client.state;
    let possible = |session: &SessionId| {
        let can_revert = || state.supports(Capability::Revert) && !state.is_busy(session);
        let info = state.sessions().get(session);
        match action {
            Action::UndoLastMessage => can_revert() && state.last_prompt(session).is_some(),
            Action::RedoLastMessage => {
                can_revert() && info.is_some_and(|info| info.revert.is_some())
            }
            Action::SaveSession => info.is_some() && client.host.can_save_file(),
            _ => info.is_some(),
        }
    };
    ACTIONS.contains(&action).then(|| view.selected().is_some_and(possible))
}

pub(crate) fn perform(client: &mut Client, view: &mut View, ctx: &Context, action: Action) {
    let Some(session) = view.selected().cloned() else { return };
    let timeline = &mut view.timeline;
    match action {
        Action::UndoLastMessage => {
            timeline.readers.of(&session).go_to_latest();
            if let Some(revert) = Revert::undo(&mut client.state, &session) {
                begin_revert(client, view, revert);
            }
        }
        Action::RedoLastMessage => {
            let revert = Revert::redo(&mut client.state, &session);
            begin_revert(client, view, revert);
        }
        Action::SearchMessages => timeline.search.get_or_insert_default().wants_focus = true,
        Action::PreviousPrompt | Action::NextPrompt => {
            if let Some(source) = Source::new(&client.state, &session) {
                timeline.readers.of(&session).go_to_prompt(source, action == Action::NextPrompt);
            }
        }
        Action::JumpToFirst => timeline.readers.of(&session).go_to_first(),
        Action::JumpToLatest => timeline.readers.of(&session).go_to_latest(),
        Action::CopySession | Action::SaveSession => {
            timeline.export = Some(ExportDialog::new(ctx, client, session, action));
        }
        _ => {}
    }
}

fn begin_revert(client: &mut Client, view: &mut View, revert: Revert) {
    view.timeline.revert = Some(revert.session().clone());
    client.state.pursue_revert(revert);
}
