//! Telling our widgets from the host's, so that panels take only keys meant for them.

use egui::{Context, Id, Ui};

use crate::View;

/// The `Ui`s of a view's panels, each with the pass in which it was last drawn.
#[derive(Debug, Default)]
pub(crate) struct FocusScopes(Vec<(Id, u64)>);

impl FocusScopes {
    pub(crate) fn claim(&mut self, ui: &Ui) {
        let (id, now) = (ui.unique_id(), ui.ctx().cumulative_pass_nr());
        self.0.retain(|&(scope, drawn)| scope != id && drawn + 1 >= now);
        self.0.push((id, now));
    }
}

impl View {
    /// Whether the keyboard focus is nowhere, or inside one of this view's panels.
    pub(crate) fn owns_focus(&self, ctx: &Context) -> bool {
        let Some(focused) = ctx.memory(|memory| memory.focused()) else { return true };
        let parent = |&id: &Id| Some(ctx.read_response(id)?.parent_id()).filter(|up| *up != id);
        std::iter::successors(Some(focused), parent)
            .take(256)
            .any(|id| self.focus_scopes.0.iter().any(|&(scope, _)| scope == id))
    }
}
