//! The session tree beside the conversation, or over it where the panel is narrow.

use egui::{Area, Color32, Key, Modifiers, Order, Rect, Role, Sense, Ui, WidgetInfo, vec2};

use super::{Footer, region, salted};
use crate::{
    Action, Client, SessionTree, View,
    look::{Icon, Tokens, controls},
};

const WIDTH: f32 = 272.0;

/// Returns the space that is left for the conversation.
pub(super) fn show(
    ui: &mut Ui,
    client: &mut Client,
    view: &mut View,
    footer: Option<Footer<'_>>,
) -> Rect {
    let whole = ui.max_rect();
    let width = (WIDTH * Tokens::of(ui).scale).min(whole.width() * 0.85).round();
    let (side, rest) = whole.split_left_right_at_x(whole.left() + width);
    view.panel.drawer_open &= view.panel.is_narrow;
    if view.panel.drawer_open {
        show_drawer(ui, side, client, view, footer);
        return whole;
    }
    if view.panel.is_narrow || view.panel.sidebar_hidden {
        return whole;
    }
    show_contents(ui, side, client, view, footer);
    rest
}

fn show_drawer(
    ui: &Ui,
    side: Rect,
    client: &mut Client,
    view: &mut View,
    footer: Option<Footer<'_>>,
) {
    let whole = ui.max_rect();
    let selected = view.selected().cloned();
    let area = Area::new(view.id.with("drawer")).order(Order::Middle).fixed_pos(whole.min);
    let dismissed = area.constrain(false).fade_in(false).show(ui.ctx(), |ui| {
        ui.allocate_space(whole.size());
        let beside = whole.with_min_x(side.right());
        ui.painter().rect_filled(beside, 0, Color32::from_black_alpha(90));
        let backdrop = ui.interact(beside, ui.scope_id().with("backdrop"), Sense::CLICK);
        let name = client.texts.get("common-close");
        backdrop.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
        show_contents(ui, side, client, view, footer);
        backdrop.clicked() || ui.input_mut(|input| input.consume_key(Modifiers::NONE, Key::Escape))
    });
    view.panel.drawer_open &= !dismissed.inner && view.selected() == selected.as_ref();
}

fn show_contents(
    ui: &mut Ui,
    side: Rect,
    client: &mut Client,
    view: &mut View,
    footer: Option<Footer<'_>>,
) {
    let tokens = Tokens::of(ui);
    ui.painter().rect_filled(side, 0, tokens.subtle);
    ui.painter().vline(side.right() - 0.5, side.y_range(), tokens.hairline());
    let inner = side.shrink2(vec2(8.0, 8.0));
    let (tree, bottom) = inner.split_top_bottom_at_y(inner.bottom() - tokens.control_height);
    let tree = tree.with_max_y(tree.bottom() - 6.0);
    SessionTree::new(client, view).show(&mut region(ui, tree, salted("tree")));
    region(ui, bottom, salted("footer")).horizontal_centered(|ui| {
        let name = client.texts.get("action-open-settings");
        if ui
            .add(controls::Button::new(controls::Kind::Quiet, &name).icon(Icon::Settings))
            .clicked()
        {
            view.perform(client, ui.ctx(), Action::OpenSettings);
        }
        if let Some(footer) = footer {
            footer(ui);
        }
    });
}
