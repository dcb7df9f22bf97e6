use std::sync::atomic::{AtomicU64, Ordering};

use egui::Id;
use egui_agent_state::model::SessionId;

use crate::{
    actions::FocusScopes, composer::ComposerView, palette::PaletteView, panel::PanelView,
    pickers::PickersView, requests::RequestsView, sessions::SessionsView, timeline::TimelineView,
};

/// What one window or tab shows of a [`Client`](crate::Client): the selected session, the visit
/// history and scroll positions. Two views share no widget ids.
pub struct View {
    pub(crate) id: Id,
    pub(crate) focus_scopes: FocusScopes,
    pub(crate) sessions: SessionsView,
    pub(crate) timeline: TimelineView,
    pub(crate) composer: ComposerView,
    pub(crate) pickers: PickersView,
    pub(crate) requests: RequestsView,
    pub(crate) palette: PaletteView,
    pub(crate) panel: PanelView,
}

impl Default for View {
    fn default() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self {
            id: Id::unique(("egui_agent", MADE.fetch_add(1, Ordering::Relaxed))),
            focus_scopes: FocusScopes::default(),
            sessions: SessionsView::default(),
            timeline: TimelineView::default(),
            composer: ComposerView::default(),
            pickers: PickersView::default(),
            requests: RequestsView::default(),
            palette: PaletteView::default(),
            panel: PanelView::default(),
        }
    }
}

impl View {
    /// The session that is shown; `None` for the one that the next prompt will start.
    pub fn selected(&self) -> Option<&SessionId> {
        self.sessions.selected()
    }

    /// Shows a session, or with `None` an empty new one.
    pub fn select(&mut self, session: Option<SessionId>) {
        self.sessions.select(session);
    }
}
