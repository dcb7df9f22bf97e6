//! Scrolling by wheel, touch and keyboard.

use egui::{Event, EventFilter, Id, Key, Modifiers, Rect, Response, Ui};

use super::Move;
use crate::base::{keyboard, list::take_key};

/// How fast a flick slows down, in points a second per second.
const FRICTION: f32 = 2000.0;

/// How far the wheel and a finger move a list. `velocity` carries a flick on over the next frames.
pub(crate) fn pointer(ui: &Ui, list: &Response, velocity: &mut f32) -> f32 {
    let mut distance = 0.0;
    if ui.is_enabled() && ui.rect_contains_pointer(list.rect) {
        distance -= ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y));
    }
    let (touching, pressed, speed, elapsed) = ui.input(|input| {
        let pointer = &input.pointer;
        (input.any_touches(), pointer.any_pressed(), pointer.velocity().y, input.stable_dt.min(0.1))
    });
    let dragged = (touching && list.dragged()).then(|| list.drag_delta().y);
    if let Some(moved) = dragged.or_else(|| unclaimed_swipe(ui, list.rect)) {
        distance -= moved;
        *velocity = -speed;
    } else if pressed || distance != 0.0 {
        *velocity = 0.0;
    } else if *velocity != 0.0 {
        distance = *velocity * elapsed;
        *velocity = velocity.signum() * (velocity.abs() - FRICTION * elapsed).max(0.0);
        ui.ctx().request_repaint();
    }
    distance
}

/// How far a finger that came down in `area` has moved, if no widget has its drag. That happens on
/// text that was ready for a mouse: egui gives it the drag, and it takes none from a finger.
pub(crate) fn unclaimed_swipe(ui: &Ui, area: Rect) -> Option<f32> {
    let (origin, moved) = ui.input(|input| {
        let is_swiping = input.any_touches() && input.pointer.is_decidedly_dragging();
        Some((input.pointer.press_origin().filter(|_| is_swiping)?, input.pointer.delta().y))
    })?;
    let (ctx, layer) = (ui.ctx(), ui.layer_id());
    let area =
        ctx.layer_transform_to_global(layer).unwrap_or_default() * area.intersect(ui.clip_rect());
    let is_here = area.contains(origin) && ctx.layer_id_at(origin).is_none_or(|top| top == layer);
    (is_here && keyboard::is_reachable(ui) && ctx.dragged_id().is_none()).then_some(moved)
}

/// While a control in the rows has the focus, keeps it in view and lets the paging keys scroll.
fn follow_focus<K>(ui: &Ui, list: &Response, moves: &mut Vec<Move<K>>, page: f32) {
    let focused = keyboard::focused_within(ui).filter(|&id| id != list.id);
    let slot = list.id.with("focused");
    let before = ui.data_mut(|data| std::mem::replace(data.get_temp_mut_or_default(slot), focused));
    let widget = |id: Option<Id>| keyboard::widget(ui.ctx(), id?);
    let Some(control) = widget(focused) else {
        // Only the rows in view exist, so the focus would be lost with one that scrolls out.
        let is_gone = before.is_some() && widget(before).is_none();
        if is_gone && ui.memory(|memory| memory.focused().is_none()) {
            list.request_focus();
        }
        return;
    };
    if focused != before && !control.interact_rect.contains_rect(control.rect) {
        let above = (control.rect.top() - list.rect.top()).min(0.0);
        let below = (control.rect.bottom() - list.rect.bottom()).max(0.0);
        moves.push(Move::By(above + below));
    }
    for (key, distance) in [(Key::PageUp, -page), (Key::PageDown, page)] {
        if take_key(ui.ctx(), Modifiers::NONE, key) {
            moves.push(Move::By(distance));
        }
    }
}

/// Takes the scrolling keys while the list has the focus, or nothing has it and the pointer is here.
pub(crate) fn keys<K>(
    ui: &Ui,
    list: &Response,
    moves: &mut Vec<Move<K>>,
    line: f32,
    gets_keys: bool,
) {
    let page = (list.rect.height() - 2.0 * line).max(line);
    follow_focus(ui, list, moves, page);
    let unclaimed =
        || gets_keys && ui.memory(|memory| memory.focused().is_none()) && list.contains_pointer();
    if !ui.memory(|memory| memory.has_focus(list.id)) && !unclaimed() {
        return;
    }
    let filter =
        EventFilter { vertical_arrows: true, horizontal_arrows: true, ..Default::default() };
    ui.memory_mut(|memory| memory.set_focus_lock_filter(list.id, filter));
    let mut taken = false;
    // A slow frame can hold whole words. From the first character on they are the composer's.
    let mut is_typing = false;
    ui.input_mut(|input| {
        input.events.retain(|event| {
            let (key, modifiers) = match event {
                _ if is_typing => return true,
                Event::Key { key, modifiers, pressed: true, .. } => (*key, *modifiers),
                Event::Text(text) => {
                    is_typing = text != " ";
                    return is_typing;
                }
                _ => return true,
            };
            let plain = modifiers.is_none();
            let to_end = plain || modifiers.matches_exact(Modifiers::COMMAND);
            moves.push(match key {
                Key::ArrowUp if plain => Move::By(-2.0 * line),
                Key::ArrowDown if plain => Move::By(2.0 * line),
                Key::PageUp if plain => Move::By(-page),
                Key::Space if modifiers.shift_only() => Move::By(-page),
                Key::PageDown | Key::Space if plain => Move::By(page),
                Key::Home | Key::ArrowUp if to_end => Move::ToFirst,
                Key::End | Key::ArrowDown if to_end => Move::ToLast,
                _ => return true,
            });
            taken = true;
            false
        });
    });
    if taken {
        // An arrow in the frame after the focus came here would move it on.
        ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
    }
}
