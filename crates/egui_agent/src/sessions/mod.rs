//! The session tree, and the actions that move between and manage sessions.

mod commands;
mod dialogs;
mod row;
mod toolbar;

pub(crate) use commands::{can, perform};
use egui::{
    Event, EventFilter, Key, Modifiers, Response, ScrollArea, Sense, Ui, UiBuilder, WidgetInfo,
    accesskit::Role,
};
use egui_agent_state::{
    Load,
    model::{MessageId, SessionId},
    tree::{Direction, Tree},
};
pub(crate) use row::title_or_untitled;

use crate::{
    Action, Client, View, actions, composer,
    look::{
        controls::{button, focus_ring, placeholder},
        list::{take_key, virtual_rows},
    },
};

const ACTIONS: &[Action] = &[
    Action::NewSession,
    Action::SearchSessions,
    Action::Back,
    Action::Forward,
    Action::PreviousSession,
    Action::NextSession,
    Action::NextNeedingAttention,
    Action::RenameSession,
    Action::DeleteSession,
];

#[derive(Debug, Default)]
pub(crate) struct SessionsView {
    tree: Tree,
    dialog: Option<dialogs::Dialog>,
    dialog_pass: Option<u64>,
    /// The selection that the list has last scrolled to.
    scrolled_to: Option<SessionId>,
    /// The session whose fork is to be opened.
    forking: Option<SessionId>,
    focus_search: bool,
    focus_list: bool,
}

impl SessionsView {
    pub(crate) fn selected(&self) -> Option<&SessionId> {
        self.tree.selected()
    }

    pub(crate) fn select(&mut self, session: Option<SessionId>) {
        self.tree.select(session);
    }
}

/// The project's sessions, with delegated work under its parent. It fills the space it is given.
///
/// ```no_run
/// # fn show(ui: &mut egui::Ui, client: &mut egui_agent::Client, view: &mut egui_agent::View) {
/// egui_agent::SessionTree::new(client, view).show(ui);
/// # }
/// ```
#[must_use = "call `show`"]
pub struct SessionTree<'a> {
    client: &'a mut Client,
    view: &'a mut View,
}

impl<'a> SessionTree<'a> {
    /// A tree that changes the selection of `view`.
    pub fn new(client: &'a mut Client, view: &'a mut View) -> Self {
        Self { client, view }
    }

    /// Draws it.
    pub fn show(self, ui: &mut Ui) -> Response {
        crate::look::controls::bound(ui);
        let Self { client, view } = self;
        let scope = UiBuilder::new()
            .scope_id(view.id.with("sessions"))
            .layout(egui::Layout::top_down(egui::Align::Min));
        let shown = ui.scope_builder(scope, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(2.0, 6.0);
            view.sessions.tree.refresh(&client.state);
            actions::handle_keys(ui, client, view, ACTIONS);
            toolbar::show(ui, client, view);
            load_state(ui, client, &view.sessions.tree);
            list(ui, client, view);
            upkeep(ui.ctx(), client, view);
        });
        shown.response
    }
}

/// What goes on while the list is hidden too: dialogs, and following the sessions.
pub(crate) fn upkeep(ctx: &egui::Context, client: &mut Client, view: &mut View) {
    follow(ctx, client, view);
    dialogs::show(ctx, client, view);
}

/// Opens the fork that this view asked for, and leaves a session that is gone.
pub(crate) fn follow(ctx: &egui::Context, client: &mut Client, view: &mut View) {
    let state = &mut client.state;
    let fork = view.sessions.forking.as_ref().and_then(|original| state.take_fork_of(original));
    if fork.is_some() && view.sessions.forking.take().as_ref() == view.selected() {
        view.select(fork);
        composer::focus(view);
    } else if view.selected().is_some_and(|id| state.sessions().has_vanished(id)) {
        // Any other session would take the keys that are still being typed.
        view.select(None);
        composer::remark_on_vanished_session(view);
    } else if view.selected().is_some_and(|id| state.sessions().is_deleted(id)) {
        let tree = &mut view.sessions.tree;
        tree.refresh(state);
        if tree.can_go(Direction::Backward, state) {
            tree.go(Direction::Backward);
        } else {
            tree.select(None);
        }
    } else {
        return;
    }
    ctx.request_repaint();
}

/// Forks a session after a message, and opens the fork once it exists.
pub(crate) fn fork(client: &mut Client, view: &mut View, session: &SessionId, after: &MessageId) {
    client.state.fork_after(session, after);
    view.sessions.forking = Some(session.clone());
}

/// Gives the list the keyboard focus when it is next drawn.
pub(crate) fn focus(view: &mut View) {
    view.sessions.focus_list = true;
}

fn list_id(view: &View) -> egui::Id {
    view.id.with("session-list")
}

fn load_state(ui: &mut Ui, client: &mut Client, tree: &Tree) {
    let message = match client.state.sessions().load() {
        Load::Failed(error) => {
            placeholder(ui, &client.texts.error(error));
            let retry = client.texts.get("common-retry");
            if ui.vertical_centered(|ui| button(ui, &retry)).inner.clicked() {
                client.state.reconnect();
            }
            return;
        }
        _ if !tree.is_empty() => return,
        Load::Loading => "common-loading",
        _ if tree.listing().is_flat() => "sessions-no-match",
        _ => "sessions-empty",
    };
    placeholder(ui, &client.texts.get(message));
}

/// The list is one stop for Tab; the arrows move the selection inside it.
fn list(ui: &mut Ui, client: &mut Client, view: &mut View) {
    let id = list_id(view);
    let area = ui.interact(ui.available_rect_before_wrap(), id, Sense::focusable_noninteractive());
    area.widget_info(|| WidgetInfo::labeled(Role::Tree, true, client.texts.get("sessions-title")));
    if ui.is_enabled() && std::mem::take(&mut view.sessions.focus_list) {
        area.request_focus();
    }
    if area.has_focus() {
        let arrows =
            EventFilter { horizontal_arrows: true, vertical_arrows: true, ..Default::default() };
        ui.memory_mut(|memory| memory.set_focus_lock_filter(id, arrows));
        list_keys(ui, client, view);
    }

    let sessions = &mut view.sessions;
    let listed = sessions.tree.selected().filter(|id| client.state.sessions().get(id).is_some());
    let moved = listed != sessions.scrolled_to.as_ref();
    sessions.scrolled_to = listed.cloned();
    let reveal = moved.then(|| sessions.tree.selected_row()).flatten();

    let (tree, focused) = (&sessions.tree, area.has_focus());
    let (mut request, mut shows_selection) = (None, false);
    let scroll = ScrollArea::vertical().auto_shrink(false);
    ui.scope_builder(UiBuilder::new().accessibility_parent(id), |ui| {
        virtual_rows(ui, scroll, id, tree.len(), reveal, |ui, index| {
            let Some(row) = tree.row(index) else { return };
            shows_selection |= tree.selected() == Some(&row.node.id);
            if let Some(wish) = row::show(ui, client, tree, row, id, focused) {
                request = Some((row.node.id.clone(), wish));
            }
        });
    });
    // Otherwise the selected row has the ring.
    if !shows_selection {
        focus_ring(ui, &area);
    }
    let Some((session, wish)) = request else { return };
    match wish {
        row::Wish::Select => {
            view.select(Some(session));
            area.request_focus();
        }
        row::Wish::Toggle => view.sessions.tree.toggle(&session),
        row::Wish::Perform(action) => commands::manage(client, view, session, action),
    }
    ui.ctx().request_repaint();
}

fn list_keys(ui: &Ui, client: &mut Client, view: &mut View) {
    let pressed = |key| take_key(ui.ctx(), Modifiers::NONE, key);
    let tree = &mut view.sessions.tree;
    let moves = [
        (Key::ArrowUp, (|tree| tree.step(Direction::Backward)) as fn(&mut Tree)),
        (Key::ArrowDown, |tree| tree.step(Direction::Forward)),
        (Key::ArrowLeft, Tree::ascend),
        (Key::ArrowRight, Tree::descend),
        (Key::Home, |tree| tree.select_row(0)),
        (Key::End, |tree| tree.select_row(tree.len().saturating_sub(1))),
    ];
    for (key, apply) in moves {
        while pressed(key) {
            apply(tree);
            // The key was meant for the tree, even in the frame before its filter holds.
            ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        }
    }
    if pressed(Key::Delete) {
        view.perform(client, ui.ctx(), Action::DeleteSession);
    }
    let typed = ui.input(|input| input.events.iter().any(|event| matches!(event, Event::Text(_))));
    if pressed(Key::Enter) || typed {
        composer::focus(view);
    }
}
