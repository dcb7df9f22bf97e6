//! The actions that move between sessions and manage them.

use egui_agent_state::{
    backend::{Capability, Limit},
    model::SessionId,
};

use super::{
    SessionsView,
    dialogs::Dialog,
    tree::{Direction, Level},
};
use crate::{
    Action,
    base::{Command, PanelContext, Situation},
};

pub(crate) const ACTIONS: &[Action] = &[
    Action::NewSession,
    Action::SearchSessions,
    Action::Back,
    Action::Forward,
    Action::PreviousSession,
    Action::NextSession,
    Action::NextNeedingAttention,
    Action::RenameSession,
    Action::DeleteSession,
    Action::CompactSession,
    Action::ReloadSession,
    Action::ReloadMessages,
];

impl SessionsView {
    pub fn can(&self, now: Situation<'_>, action: Action) -> bool {
        let (state, tree) = (now.state, &self.tree);
        let session = now.selected.filter(|id| state.sessions().get(id).is_some());
        let busy = session.map(|id| state.is_busy(id));
        match action {
            Action::NewSession | Action::SearchSessions => true,
            Action::Back => tree.can_go(Direction::Backward, state),
            Action::Forward => tree.can_go(Direction::Forward, state),
            Action::PreviousSession | Action::NextSession | Action::NextNeedingAttention => {
                state.sessions().iter().next().is_some()
            }
            Action::DeleteSession if state.has_limit(Limit::NoDeleting) => false,
            Action::RenameSession | Action::DeleteSession => {
                session.is_some() && state.supports(Capability::ManageSessions)
            }
            Action::CompactSession => busy == Some(false) && state.supports(Capability::Compact),
            _ => session.is_some(),
        }
    }

    pub fn perform(&mut self, cx: &mut PanelContext<'_>, action: Action) {
        let tree = &mut self.tree;
        tree.refresh(cx.state);
        match action {
            Action::NewSession => {
                // The new session is to be listed, so only the worktree still narrows the list.
                let mut listing = tree.listing().clone();
                listing.search.clear();
                if listing.level == Level::Sub {
                    listing.level = Level::All;
                }
                tree.set_listing(listing);
                tree.select(None);
                cx.push(Command::FocusComposer);
            }
            Action::SearchSessions => {
                self.focus_search = true;
                cx.push(Command::RevealSidebar);
            }
            Action::Back => tree.go(Direction::Backward),
            Action::Forward => tree.go(Direction::Forward),
            Action::PreviousSession => tree.step(Direction::Backward),
            Action::NextSession => tree.step(Direction::Forward),
            Action::NextNeedingAttention => tree.go_to_attention(),
            _ => {
                if let Some(session) = tree.selected().cloned() {
                    self.manage(cx, session, action);
                }
            }
        }
    }

    /// Performs an action on `session`, which need not be the selected one.
    pub(super) fn manage(&mut self, cx: &mut PanelContext<'_>, session: SessionId, action: Action) {
        let state = &mut *cx.state;
        match action {
            Action::RenameSession => {
                let present = state.sessions().get(&session).map(|session| &*session.title);
                let title = state.unsent_title(&session).or(present).unwrap_or_default().to_owned();
                self.dialog = Some(Dialog::Rename { session, title, fresh: true });
            }
            Action::DeleteSession => self.dialog = Some(Dialog::Delete(session)),
            Action::CompactSession => state.compact(&session),
            Action::ReloadSession | Action::ReloadMessages => state.reload(&session),
            _ => {}
        }
    }
}
