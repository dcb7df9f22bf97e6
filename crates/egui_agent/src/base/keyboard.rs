//! What controls need for use without a pointer or a screen.

use egui::{
    Context, Event, Id, Key, LayerId, Modifiers, Popup, Rect, Response, Role, Sense, Ui, Vec2,
    WidgetInfo, accesskit::Live, vec2,
};

use super::list::take_key;

/// A widget, and the `Ui`s around it from the inside out.
pub(crate) fn ancestors(ctx: &Context, id: Id) -> impl Iterator<Item = Id> {
    let parent = |&id: &Id| Some(ctx.read_response(id)?.parent_id()).filter(|up| *up != id);
    std::iter::successors(Some(id), parent).take(256)
}

/// The widget that has the focus, if it is inside `ui`.
pub(crate) fn focused_within(ui: &Ui) -> Option<Id> {
    let focused = ui.memory(|memory| memory.focused());
    focused.filter(|&id| ancestors(ui.ctx(), id).any(|up| up == ui.unique_id()))
}

pub(crate) fn focused_layer(ctx: &Context) -> Option<LayerId> {
    Some(ctx.read_response(ctx.memory(|memory| memory.focused())?)?.layer_id)
}

/// Scrolls to a control when the focus arrives.
pub(crate) fn reveal_on_focus(response: &Response) {
    if response.gained_focus() {
        response.scroll_to_me(None);
    }
}

/// Consumes the Enter or Space that pressed a control. Whatever that hands the focus to in the
/// same frame would act on it again: send the draft, or choose a list's first row.
pub(crate) fn take_press(response: &Response) {
    if response.clicked() {
        response.ctx.input_mut(|input| {
            input.events.retain(|event| match event {
                Event::Key { key: Key::Enter | Key::Space, pressed: true, .. } => false,
                Event::Text(text) => text != " ",
                _ => true,
            });
        });
    }
}

/// Gives this control of a dialog the focus while no other in the dialog has it.
pub(crate) fn focus_by_default(response: Response) -> Response {
    let (ctx, layer) = (&response.ctx, response.layer_id);
    // If it had the focus just now, Tab is on its way around to the first control.
    let is_free = ctx.memory(|memory| {
        memory.top_modal_layer() == Some(layer) && !memory.had_focus_last_frame(response.id)
    });
    let is_clicking = ctx.input(|input| input.pointer.any_click());
    if is_free && !is_clicking && response.enabled() && focused_layer(ctx) != Some(layer) {
        response.request_focus();
        ctx.request_repaint();
    }
    response
}

/// Closes a popup that Tab has left, as it may hide the control that has the focus now.
pub(crate) fn close_when_left(button: &Response, popup: &Response) {
    let ctx = &button.ctx;
    let is_tabbing = ctx.input(|input| input.key_down(Key::Tab) || input.key_released(Key::Tab));
    if is_tabbing
        && !button.has_focus()
        && focused_layer(ctx).is_some_and(|layer| layer != popup.layer_id)
    {
        Popup::close_id(ctx, popup.layer_id.id);
    }
}

/// Whether the user has pressed Tab since they last typed or clicked.
pub(crate) fn is_tabbing(ui: &Ui) -> bool {
    let latest = ui.input(|input| {
        input.raw.events.iter().rev().find_map(|event| match event {
            Event::Key { key: Key::Tab, .. } => Some(true),
            Event::Text(text) if text != " " => Some(false),
            Event::Paste(_) | Event::PointerButton { .. } => Some(false),
            _ => None,
        })
    });
    ui.data_mut(|data| {
        let tabbing = data.get_temp_mut_or_default::<bool>(Id::unique("egui_agent tabbing"));
        *tabbing = latest.unwrap_or(*tabbing);
        *tabbing
    })
}

/// Lets Page Up and Page Down move the scroll area whose content `ui` is.
pub(crate) fn scroll_by_pages(ui: &Ui) {
    for (key, pages) in [(Key::PageUp, 0.8), (Key::PageDown, -0.8)] {
        if take_key(ui.ctx(), Modifiers::NONE, key) {
            ui.scroll_with_delta(vec2(0.0, pages * ui.clip_rect().height()));
        }
    }
}

/// Has a screen reader speak `text`, once for each `id`.
pub(crate) fn announce(ui: &Ui, id: Id, text: impl Fn() -> String) {
    let place = Rect::from_min_size(ui.max_rect().min, Vec2::splat(1.0));
    let node = ui.interact(place, id, Sense::hover());
    node.widget_info(|| WidgetInfo::labeled(Role::Status, true, text()));
    ui.ctx().accesskit_node_builder(id, |node| node.set_live(Live::Polite));
}

/// Tells a screen reader that the keys of `owner`, which keeps the focus, now act on `row`.
pub(crate) fn point_at(ctx: &Context, owner: Id, row: Id) {
    ctx.accesskit_node_builder(owner, |node| node.set_active_descendant(row.accesskit_id()));
}
