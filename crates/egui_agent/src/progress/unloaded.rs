//! The running commands that began in messages which are not loaded.

use egui_agent_state::{
    Link, State, Ticket,
    backend::{Capability, Read, Reply, RunningShell},
    model::{SessionId, ShellId, Timestamp},
};

#[derive(Default)]
pub(super) struct Unloaded {
    /// The session and the end of its last run when we last asked. A command that ends starts a run.
    asked: Option<(SessionId, Option<Timestamp>)>,
    reading: Option<Ticket>,
    shells: Vec<RunningShell>,
}

impl Unloaded {
    pub fn follow(&mut self, state: &mut State, session: &SessionId) {
        let is_partial = state.transcript(session).is_some_and(|it| it.gaps().next().is_some());
        let can_ask =
            is_partial && *state.link() == Link::Online && state.supports(Capability::Background);
        let Some(info) = state.sessions().get(session).filter(|_| can_ask) else {
            return *self = Self::default();
        };
        if self.asked.as_ref().is_none_or(|(id, idle)| id != session || *idle != info.idle) {
            self.shells.retain(|it| it.session.as_ref() == Some(session));
            self.asked = Some((session.clone(), info.idle));
            let read = Read::running_shells(info.directory.clone());
            self.reading = Some(state.fetch(read));
        }
        if let Some(Ok(Reply::RunningShells(shells))) = self.reading.as_ref().and_then(Ticket::take)
        {
            self.shells = shells;
            self.shells.retain(|it| it.session.as_ref() == Some(session));
        }
        let Some(transcript) = state.transcript(session) else { return };
        self.shells.retain(|shell| {
            // A call that was read while it ran may not know its process yet.
            !transcript.running_calls().any(|call| match &call.details.shell {
                Some(id) => *id == shell.id,
                None => call.purpose.subject == shell.command,
            }) && state.history().live_output(session, &shell.id).is_none()
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = &RunningShell> {
        self.shells.iter()
    }

    pub fn forget(&mut self, shell: &ShellId) {
        self.shells.retain(|it| it.id != *shell);
    }
}
