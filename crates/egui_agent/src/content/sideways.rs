//! Scrolls a table that is wider than its row. Its parts are separate sheets that share an offset.

use std::ops::Range;

use egui::{
    Color32, EventFilter, Id, Key, Mesh, Modifiers, Pos2, Rect, Role, Sense, Ui, WidgetInfo, pos2,
    vec2,
};

use super::Sheet;
use crate::{Texts, base::controls};

pub(super) const BAR_HEIGHT: f32 = 12.0;
const SHADOW_WIDTH: f32 = 14.0;

pub(super) struct Sideways {
    /// Tells its table from others in the same text.
    pub name: usize,
    /// How much wider the table is than its frame.
    pub hidden: f32,
    /// How far the sheet's text and links have been moved to the left.
    pub offset: f32,
    /// Which of the sheet's shapes move with them.
    pub shapes: Range<usize>,
}

impl Sheet {
    /// The part of a sheet at `origin` through which a wide table is seen.
    pub(super) fn window(&self, origin: Pos2) -> Option<Rect> {
        let frame = self.frame.as_ref().filter(|_| self.sideways.is_some())?;
        Some(Rect { min: frame.corner + origin.to_vec2(), ..self.rect(origin) })
    }

    /// Takes the wheel, a finger and the scroll bar, and moves the content. `text` is the same for
    /// all rows of a text. `hit` is brought into view when it changes.
    pub(super) fn scroll_sideways(
        &mut self,
        ui: &Ui,
        origin: Pos2,
        text: Id,
        texts: &Texts,
        hit: Option<Range<usize>>,
    ) {
        let (Some(window), Some(table)) = (self.window(origin), &self.sideways) else { return };
        let (id, hidden) = (text.with(("sideways", table.name)), table.hidden);
        let before = ui.data(|data| data.get_temp(id)).unwrap_or(0.0_f32).min(hidden);
        let mut offset = before + self.scroll_bar(ui, window, id, texts, before, hidden);
        if ui.rect_contains_pointer(window) {
            offset -= ui.input_mut(|input| {
                let dragged = if input.any_touches() { input.pointer.delta().x } else { 0.0 };
                dragged + std::mem::take(&mut input.smooth_scroll_delta.x)
            });
        }
        if let Some(rect) = hit.and_then(|chars| self.rects(chars).next()) {
            let place = rect.center() + vec2(table.offset, 0.0);
            let aimed = |data: &mut egui::util::IdTypeMap| {
                std::mem::replace(data.get_temp_mut_or_default(id), place) == place
            };
            if !ui.data_mut(aimed) {
                offset = place.x + origin.x - window.center().x;
            }
        }
        let offset = offset.min(hidden).max(0.0);
        if offset != before {
            ui.data_mut(|data| data.insert_temp(id, offset));
            ui.ctx().request_repaint();
        }
        self.move_to(offset.round());
    }

    fn move_to(&mut self, offset: f32) {
        let Some(table) = self.sideways.as_mut().filter(|table| table.offset != offset) else {
            return;
        };
        let by = vec2(std::mem::replace(&mut table.offset, offset) - offset, 0.0);
        self.shapes[table.shapes.clone()].iter_mut().for_each(|shape| shape.translate(by));
        self.runs.iter_mut().for_each(|run| run.at += by);
        for rect in self.links.iter_mut().flat_map(|link| &mut link.rects) {
            *rect = rect.translate(by);
        }
    }

    /// The bar lies at the table's end, or at the viewport's while the table goes on below it.
    fn track(&self, ui: &Ui, window: Rect) -> Option<Rect> {
        let bottom = window.bottom().min(ui.clip_rect().bottom());
        let is_last = self.frame.as_ref()?.edges.bottom;
        let is_lowest = is_last || window.bottom() >= ui.clip_rect().bottom();
        let track = Rect::from_x_y_ranges(window.x_range(), bottom - BAR_HEIGHT..=bottom);
        (is_lowest && window.top() < bottom).then(|| track.shrink2(vec2(4.0, 0.0)))
    }

    /// Returns how far the user moves it.
    fn scroll_bar(
        &self,
        ui: &Ui,
        window: Rect,
        id: Id,
        texts: &Texts,
        at: f32,
        hidden: f32,
    ) -> f32 {
        let Some(track) = self.track(ui, window) else { return 0.0 };
        let response = ui.interact(track, id, Sense::click_and_drag());
        let name = || texts.get("content-scroll-table");
        response.widget_info(|| WidgetInfo::labeled(Role::ScrollBar, true, name()));
        controls::focus_ring(ui, &response);
        let thumb = thumb(track, at, hidden);
        let per_point = hidden / (track.width() - thumb.width()).max(1.0);
        if response.has_focus() {
            let filter = EventFilter { horizontal_arrows: true, ..EventFilter::default() };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(id, filter));
            let presses = |key| {
                ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)) as f32
            };
            let steps = presses(Key::ArrowRight) - presses(Key::ArrowLeft);
            if steps != 0.0 {
                return steps * window.width() / 4.0;
            }
        }
        match response.interact_pointer_pos() {
            Some(pointer) if !thumb.x_range().contains(pointer.x - response.drag_delta().x) => {
                (pointer.x - thumb.center().x) * per_point
            }
            _ => response.drag_delta().x * per_point,
        }
    }

    /// Paints the bar, and a shadow on each side where the table goes on.
    pub(super) fn paint_sideways(&self, ui: &Ui, origin: Pos2) {
        let (Some(window), Some(table)) = (self.window(origin), &self.sideways) else { return };
        let theme = &self.theme;
        let shade = Color32::from_black_alpha(if theme.dark { 110 } else { 26 });
        let sides = [
            (table.offset > 0.0, window.left() + 1.0, SHADOW_WIDTH),
            (table.offset + 1.0 < table.hidden, window.right() - 1.0, -SHADOW_WIDTH),
        ];
        let mut mesh = Mesh::default();
        for (_, edge, inwards) in sides.into_iter().filter(|(goes_on, ..)| *goes_on) {
            let first = mesh.vertices.len() as u32;
            for y in [window.top(), window.bottom()] {
                mesh.colored_vertex(pos2(edge, y), shade);
                mesh.colored_vertex(pos2(edge + inwards, y), Color32::TRANSPARENT);
            }
            mesh.add_triangle(first, first + 1, first + 2);
            mesh.add_triangle(first + 2, first + 1, first + 3);
        }
        ui.painter().add(mesh);
        if let Some(track) = self.track(ui, window) {
            let colour =
                if ui.rect_contains_pointer(track) { theme.muted } else { theme.border_strong };
            ui.painter().rect_filled(thumb(track, table.offset, table.hidden), 3, colour);
        }
    }
}

fn thumb(track: Rect, offset: f32, hidden: f32) -> Rect {
    let width = track.width().max(1.0);
    let length = (width * width / (width + hidden)).max(24.0).min(width);
    let left = track.left() + (width - length) * offset / hidden;
    Rect::from_min_size(pos2(left, track.center().y - 2.5), vec2(length, 5.0))
}
