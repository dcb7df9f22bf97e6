//! Escape closes or stops the nearest thing, and is left to the host where there is none.

use egui::Ui;
use egui_agent_state::model::{Body, SessionId, ShellId};

use super::Editor;
use crate::base::Command;

/// For how many seconds after one Escape a second one stops the work.
const SECOND_ESCAPE: f64 = 1.5;
/// Escape no longer stops a user's command once more messages than this have followed it.
const RECENT_MESSAGES: usize = 8;

enum Nearest {
    Edit(SessionId),
    ShellMode,
    Search,
    Run(SessionId),
    Command(SessionId, ShellId),
}

impl Editor<'_, '_> {
    fn nearest(&self) -> Option<Nearest> {
        let edit = self.session.clone().filter(|_| self.draft().editing().is_some());
        (edit.map(Nearest::Edit))
            .or(self.draft().is_shell().then_some(Nearest::ShellMode))
            .or(self.view.has_search.then_some(Nearest::Search))
            .or_else(|| self.running_command())
            .or_else(|| self.stoppable().map(Nearest::Run))
    }

    fn running_command(&self) -> Option<Nearest> {
        let session = self.session.as_ref()?;
        let mut recent = self.cx.state.transcript(session)?.messages().rev().take(RECENT_MESSAGES);
        recent.find_map(|message| match &message.body {
            Body::Shell(run) if run.running && !self.cx.state.sessions().is_busy(session) => {
                Some(Nearest::Command(session.clone(), run.shell.clone()))
            }
            _ => None,
        })
    }

    pub(super) fn has_use_for_escape(&self) -> bool {
        self.nearest().is_some()
    }

    /// Returns whether Escape closed or stopped anything.
    pub(super) fn escape(&mut self, ui: &Ui) -> bool {
        let now = ui.input(|input| input.time);
        let is_armed = self.view.stop_armed_until.take().is_some_and(|until| now < until);
        let Some(nearest) = self.nearest() else { return false };
        match nearest {
            Nearest::Edit(session) => self.cx.state.drafts_mut().cancel_editing(&session),
            Nearest::ShellMode => self.draft_mut().set_shell(false),
            Nearest::Search => self.cx.push(Command::CloseSearch),
            _ if !is_armed => self.view.stop_armed_until = Some(now + SECOND_ESCAPE),
            Nearest::Run(session) => self.cx.state.stop(&session),
            Nearest::Command(session, shell) => {
                self.cx.state.sessions_mut().kill_shell(&session, &shell)
            }
        }
        self.view.focus();
        true
    }
}
