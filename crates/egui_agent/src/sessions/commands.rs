use egui::Context;
use egui_agent_state::{
    backend::Capability,
    model::SessionId,
    tree::{Direction, Level},
};

use super::dialogs::Dialog;
use crate::{Action, Client, View, composer, panel};

pub(crate) fn can(client: &Client, view: &View, action: Action) -> Option<bool> {
    let (state, tree) = (&client.state, &view.sessions.tree);
    let session = view.selected().filter(|id| state.sessions().get(id).is_some());
    let busy = session.map(|id| state.is_busy(id));
    Some(match action {
        Action::NewSession | Action::SearchSessions => true,
        Action::Back => tree.can_go(Direction::Backward, state),
        Action::Forward => tree.can_go(Direction::Forward, state),
        Action::PreviousSession | Action::NextSession | Action::NextNeedingAttention => {
            state.sessions().iter().next().is_some()
        }
        Action::RenameSession | Action::DeleteSession => {
            session.is_some() && state.supports(Capability::ManageSessions)
        }
        Action::CompactSession => busy == Some(false) && state.supports(Capability::Compact),
        Action::ReloadSession | Action::ReloadMessages => session.is_some(),
        _ => return None,
    })
}

pub(crate) fn perform(client: &mut Client, view: &mut View, _ctx: &Context, action: Action) {
    let tree = &mut view.sessions.tree;
    tree.refresh(&client.state);
    match action {
        Action::NewSession => {
            // The new session is to be listed, so only the worktree still narrows the list.
            let mut listing = tree.listing().clone();
            listing.search.clear();
            if listing.level == Level::Sub {
                listing.level = Level::All;
            }
            tree.set_listing(listing);
            view.select(None);
            composer::focus(view);
        }
        Action::SearchSessions => {
            view.sessions.focus_search = true;
            panel::reveal_sidebar(view);
        }
        Action::Back => tree.go(Direction::Backward),
        Action::Forward => tree.go(Direction::Forward),
        Action::PreviousSession => tree.step(Direction::Backward),
        Action::NextSession => tree.step(Direction::Forward),
        Action::NextNeedingAttention => {
            if let Some(session) = tree.needing_attention().cloned() {
                tree.select(Some(session));
            }
        }
        _ => {
            if let Some(session) = tree.selected().cloned() {
                manage(client, view, session, action);
            }
        }
    }
}

/// Performs an action on `session`, which need not be the selected one.
pub(super) fn manage(client: &mut Client, view: &mut View, session: SessionId, action: Action) {
    let state = &mut client.state;
    match action {
        Action::RenameSession => {
            let present = state.sessions().get(&session).map(|session| &*session.title);
            let title = state.unsent_title(&session).or(present).unwrap_or_default().to_owned();
            view.sessions.dialog = Some(Dialog::Rename { session, title, fresh: true });
        }
        Action::DeleteSession => view.sessions.dialog = Some(Dialog::Delete(session)),
        Action::CompactSession => state.compact(&session),
        Action::ReloadSession | Action::ReloadMessages => state.reload(&session),
        _ => {}
    }
}
