//! What the user has picked and the server does not have yet.

use super::{Drafts, Picks};
use crate::{
    Sessions,
    model::{ModelRef, SessionId},
};

impl Drafts {
    /// While a waiting prompt is being edited, the pickers are that prompt's.
    pub(crate) fn picked(&self, session: Option<&SessionId>) -> Option<&Picks> {
        let of_edit = self.get(session).editing().map(|edit| &edit.picks);
        of_edit.or_else(|| self.picks.get(&session.cloned()))
    }

    pub(crate) fn pick(&mut self, session: Option<&SessionId>, picks: Picks) {
        match self.edit(session).editing_mut() {
            Some(edit) => edit.picks.overlay(picks),
            None => self.picks.entry(session.cloned()).or_default().overlay(picks),
        }
    }

    pub(crate) fn change_picks(&mut self, id: &SessionId, change: impl FnOnce(Picks) -> Picks) {
        let picks = self.picks.entry(Some(id.clone())).or_default();
        let changed = change(picks.clone());
        self.saved_revision += u64::from(*picks != changed);
        *picks = changed;
    }

    /// Gives a session that is being started the picks of the new session's draft.
    pub(crate) fn hand_picks_to(&mut self, session: &SessionId, remembered: Option<ModelRef>) {
        // What a host sends leaves the user's draft its picks.
        let mut picks = match self.get(None).is_vacant() {
            true => self.picks.remove(&None).unwrap_or_default(),
            false => self.picks.get(&None).cloned().unwrap_or_default(),
        };
        picks.model = picks.model.or(remembered);
        self.picks.insert(Some(session.clone()), picks);
    }

    pub(crate) fn saved_picks(&self, sessions: &Sessions) -> Vec<(Option<SessionId>, Picks)> {
        let is_alive = |id: &Option<SessionId>| !id.iter().any(|id| sessions.is_deleted(id));
        let made = self.picks.iter().filter(|(id, it)| !it.is_empty() && is_alive(id));
        made.map(|(session, picks)| (session.clone(), picks.clone())).collect()
    }

    /// Takes over saved picks, or with `None` their removal.
    pub(crate) fn restore_picks(&mut self, session: Option<SessionId>, picks: Option<Picks>) {
        self.picks.remove(&session);
        self.picks.extend(picks.map(|picks| (session, picks)));
    }
}
