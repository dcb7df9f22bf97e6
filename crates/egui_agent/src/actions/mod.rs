//! Actions: who performs them, and the keys that trigger them.

mod focus;
mod shortcuts;
mod table;

use egui::{Context, Ui};
pub(crate) use focus::FocusScopes;
pub(crate) use shortcuts::Keymap;
pub use table::Action;

use crate::{
    Client, View, composer,
    look::{Icon, controls::menu_item, list::take_key},
    palette, panel, pickers, requests, sessions, timeline,
};

type Can = fn(&Client, &View, Action) -> Option<bool>;
type Perform = fn(&mut Client, &mut View, &Context, Action);

/// An action belongs to the first of these whose `can` has an answer.
const OWNERS: &[(Can, Perform)] = &[
    (timeline::can, timeline::perform),
    (composer::can, composer::perform),
    (sessions::can, sessions::perform),
    (pickers::can, pickers::perform),
    (requests::can, requests::perform),
    (panel::can, panel::perform),
    (palette::can, palette::perform),
];

impl View {
    /// Whether `action` would do anything now.
    pub fn can(&self, client: &Client, action: Action) -> bool {
        OWNERS.iter().find_map(|(can, _)| can(client, self, action)).unwrap_or(false)
    }

    /// Does what the action's shortcut does, or nothing if [`View::can`] says no.
    pub fn perform(&mut self, client: &mut Client, ctx: &Context, action: Action) {
        let owner = OWNERS.iter().find_map(|(can, run)| Some((can(client, self, action)?, run)));
        if let Some((true, perform)) = owner {
            perform(client, self, ctx, action);
            ctx.request_repaint();
        }
    }
}

/// Performs those of `actions` whose shortcuts were pressed, unless a host's widget has the focus.
///
/// `ui` must be the panel's own: every widget inside it counts as ours from here on.
pub(crate) fn handle_keys(ui: &Ui, client: &mut Client, view: &mut View, actions: &[Action]) {
    view.keep_focus(ui.ctx());
    view.focus_scopes.claim(ui);
    let any_key = ui.input(|input| {
        input.events.iter().any(|event| matches!(event, egui::Event::Key { pressed: true, .. }))
    });
    let reachable = ui.is_enabled() && ui.memory(|memory| memory.allows_interaction(ui.layer_id()));
    if !(any_key && reachable && view.owns_focus(ui.ctx())) {
        return;
    }
    for &action in actions {
        if let Some(shortcut) = client.shortcut(action)
            && take_key(ui.ctx(), shortcut.modifiers, shortcut.logical_key)
        {
            view.perform(client, ui.ctx(), action);
        }
    }
}

/// A menu entry with the action's label and shortcut. Returns whether it was chosen.
pub(crate) fn menu_entry(ui: &mut Ui, client: &Client, icon: Icon, action: Action) -> bool {
    let (label, shortcut) = (client.texts.get(action.id()), client.shortcut_text(action));
    menu_item(ui, Some(icon), &label, &shortcut).clicked()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_action_has_exactly_one_owner() {
        let client = Client::new(egui_agent_playground::Playground::empty());
        let view = View::default();
        for &action in Action::ALL {
            let owners = OWNERS.iter().filter_map(|(can, _)| can(&client, &view, action));
            assert_eq!(owners.count(), 1, "{action:?}");
        }
    }
}
