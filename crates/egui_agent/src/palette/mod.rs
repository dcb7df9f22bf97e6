//! The command palette: every action, by name.

use egui::{Align2, Context, Id, Modal, Role, Ui, vec2};
use egui_agent_state::collate::Query;

use crate::{
    Action, Client, View,
    look::{
        Tokens,
        controls::{Row, placeholder, popup_frame, search_field},
        list::ChoiceList,
    },
    sessions,
};

#[derive(Debug, Default)]
pub(crate) struct PaletteView {
    open: Option<Open>,
    /// Waits for the modal layer to go: until then, widgets below it refuse the focus.
    closed: Option<(Option<Id>, Option<Action>)>,
}

#[derive(Debug)]
struct Open {
    search: String,
    list: ChoiceList,
    /// What had the focus before, and gets it back.
    came_from: Option<Id>,
}

pub(crate) fn can(_: &Client, _: &View, action: Action) -> Option<bool> {
    (action == Action::CommandPalette).then_some(true)
}

pub(crate) fn perform(_: &mut Client, view: &mut View, ctx: &Context, _: Action) {
    let came_from = ctx.memory(|memory| memory.focused());
    view.palette.open =
        Some(Open { search: String::new(), list: ChoiceList::default(), came_from });
}

/// Shows the palette if it is open, and the dialogs that its actions open.
pub(crate) fn show(ui: &Ui, client: &mut Client, view: &mut View) {
    let ctx = ui.ctx();
    if let Some((came_from, chosen)) = view.palette.closed.take() {
        if let Some(id) = came_from {
            ctx.memory_mut(|memory| memory.request_focus(id));
        }
        if let Some(action) = chosen {
            view.perform(client, ctx, action);
        }
    }
    sessions::upkeep(ctx, client, view);
    let Some(mut open) = view.palette.open.take() else { return };
    let (id, tokens, screen) = (view.id.with("palette"), Tokens::of(ui), ctx.content_rect());
    let area =
        Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, screen.height() * 0.12));
    let area =
        area.role(Role::Dialog).accessible_name(client.texts.get(Action::CommandPalette.id()));
    let shown =
        Modal::new(id).area(area).frame(popup_frame(&tokens).inner_margin(8)).show(ctx, |ui| {
            ui.set_width((520.0 * tokens.scale).min(screen.width() - 40.0).max(0.0));
            ui.spacing_mut().item_spacing.y = 6.0;
            choose(ui, client, view, &mut open, id)
        });
    if shown.inner.is_none() && !shown.should_close() {
        view.palette.open = Some(open);
        return;
    }
    view.palette.closed = Some((open.came_from, shown.inner));
    ctx.request_repaint();
}

fn choose(ui: &mut Ui, client: &Client, view: &View, open: &mut Open, id: Id) -> Option<Action> {
    let (texts, field) = (&client.texts, id.with("search"));
    if !ui.memory(|memory| memory.has_focus(field)) {
        ui.memory_mut(|memory| memory.request_focus(field));
    }
    if search_field(ui, field, &mut open.search, &texts.get("palette-search")).changed() {
        open.list.reset();
    }
    let query = Query::new(&open.search);
    let mut rows: Vec<(Action, String, bool)> = (Action::ALL.iter())
        .map(|&action| (action, texts.get(action.id()), view.can(client, action)))
        .filter(|(action, label, _)| *action != Action::CommandPalette && query.matches(label))
        .collect();
    rows.sort_by_key(|&(.., possible)| !possible);
    if rows.is_empty() {
        placeholder(ui, &texts.get("palette-no-match"));
        return None;
    }
    let entered = open.list.keys(ui.ctx(), rows.len(), |row| rows[row].2);
    let height = ui.ctx().content_rect().height() * 0.55;
    let clicked = open.list.show(ui, id.with("list"), rows.len(), height, |ui, row, lit| {
        let (action, label, possible) = &rows[row];
        let keys = client.shortcut_text(*action);
        ui.add_enabled(*possible, Row::new(label).trailing(&keys).highlighted(lit && *possible))
    });
    entered.or(clicked).map(|row| rows[row].0)
}
