//! Telling our widgets from the host's, and keeping the keyboard focus from getting lost.

use egui::{Context, Id, Order};

use super::View;
use crate::base::keyboard::ancestors;

#[derive(Debug, Default)]
pub(crate) struct FocusScopes {
    /// The `Ui`s of a view's panels, each with the pass in which it was last drawn.
    scopes: Vec<(Id, u64)>,
    /// Our widget that last had the focus, until the pointer or a host's widget takes over.
    last: Option<Id>,
    /// Whether nothing had the focus on the last pass either. Tab takes one pass to wrap around.
    was_missing: bool,
    pass: u64,
}

impl FocusScopes {
    pub(crate) fn claim(&mut self, ctx: &Context, id: Id) {
        let now = ctx.cumulative_pass_nr();
        self.scopes.retain(|&(scope, drawn)| scope != id && drawn + 1 >= now);
        self.scopes.push((id, now));
    }
}

impl View {
    /// Whether the keyboard focus is nowhere, or inside one of this view's panels.
    pub(crate) fn owns_focus(&self, ctx: &Context) -> bool {
        let Some(focused) = ctx.memory(|memory| memory.focused()) else { return true };
        let scopes = &self.focus_scopes.scopes;
        ancestors(ctx, focused).any(|id| scopes.iter().any(|&(scope, _)| scope == id))
    }

    /// egui drops the focus on Escape, and when its widget goes or is disabled. It then returns to
    /// where it was before a menu or dialog, and else to the composer.
    pub(super) fn keep_focus(&mut self, ctx: &Context) {
        let (now, kept) = (ctx.cumulative_pass_nr(), &mut self.focus_scopes);
        let before = std::mem::replace(&mut kept.pass, now);
        if before == now {
            return;
        }
        let (focused, modal) = ctx.memory(|memory| (memory.focused(), memory.top_modal_layer()));
        let was_missing = std::mem::replace(&mut kept.was_missing, focused.is_none());
        let pointed =
            ctx.input(|input| input.pointer.any_pressed() || input.pointer.any_released());
        if pointed || before + 1 < now {
            kept.last = None;
        } else if let Some(id) = focused {
            let is_on_top = || {
                ctx.read_response(id)
                    .is_none_or(|widget| widget.layer_id.order >= Order::Foreground)
            };
            if self.focus_scopes.last == focused || self.owns_focus(ctx) {
                self.focus_scopes.last = focused;
            } else if !is_on_top() {
                self.focus_scopes.last = None;
            }
        } else if let Some(id) = kept.last.filter(|_| modal.is_none()) {
            ctx.request_repaint();
            if was_missing {
                kept.last = None;
                match ctx.read_response(id).filter(|widget| widget.enabled()) {
                    Some(widget) => widget.request_focus(),
                    None => self.composer.focus(),
                }
            }
        }
    }
}
