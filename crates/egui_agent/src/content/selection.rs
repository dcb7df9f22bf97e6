//! A text selection across rows. It names rows by key, so it outlives their layouts.

use std::ops::Range;

use egui::{
    CursorIcon, Event, Id, Pos2, Rect, Sense, Ui, UiBuilder, pos2,
    text_selection::text_cursor_state::is_word_char, vec2,
};

use super::{Copied, Sheet, glyphs::nearest, sheet::Column};
use crate::{
    base::{
        Icon, Theme, controls,
        controls::{Button, Kind},
    },
    content::PickedLines,
};

/// `K` identifies a row and orders rows from top to bottom.
#[derive(Clone, Debug)]
pub(crate) struct Selection<K> {
    /// Where it began and where it ends: each a row and a character in it.
    ends: Option<[(K, usize); 2]>,
    /// The columns of a side-by-side diff that those lie in.
    columns: [Option<Column>; 2],
    dragging: bool,
    /// Whether a click on a line's number picks that line.
    pub picks_lines: bool,
    has_picked: bool,
    /// Where its last line in view is, and the button beside that.
    last_line: Option<Rect>,
    button: Option<Rect>,
    /// The text below the button still gets its presses, as a possible drag.
    is_on_button: bool,
}

/// What is selected of one row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Selected {
    pub(super) chars: Range<usize>,
    pub(super) column: Option<Column>,
}

impl<K> Default for Selection<K> {
    fn default() -> Self {
        Self {
            ends: None,
            columns: [None; 2],
            dragging: false,
            picks_lines: false,
            has_picked: false,
            last_line: None,
            button: None,
            is_on_button: false,
        }
    }
}

impl<K: Ord + Clone> Selection<K> {
    /// Call it once a frame, before the rows. Returns whether the user asks for a copy: then pass
    /// each row of [`Self::rows`] to [`Self::append`].
    pub(crate) fn begin(&mut self, ui: &Ui) -> bool {
        self.last_line = None;
        let button = self.button.take();
        // A menu or the palette may be about to act on it.
        let layer = ui.ctx().pointer_interact_pos().and_then(|at| ui.ctx().layer_id_at(at));
        let is_in_popup =
            layer.is_some_and(|it| it.order == egui::Order::Foreground && it != ui.layer_id());
        ui.input(|input| {
            self.is_on_button =
                button.zip(input.pointer.interact_pos()).is_some_and(|(it, at)| it.contains(at));
            self.dragging &= input.pointer.primary_down() || input.pointer.primary_released();
            if input.pointer.primary_pressed() {
                self.dragging = false;
                if !input.modifiers.shift && !self.is_on_button && !is_in_popup {
                    self.ends = None;
                }
            }
            self.rows().is_some() && input.events.contains(&Event::Copy)
        })
    }

    /// Where it began and where it ends, also if that is one place.
    pub(crate) fn ends(&self) -> Option<&[(K, usize); 2]> {
        self.ends.as_ref()
    }

    pub(crate) fn set(&mut self, anchor: (K, usize), head: (K, usize)) {
        self.ends = Some([anchor, head]);
    }

    /// The first and the last row, unless nothing is selected.
    pub(crate) fn rows(&self) -> Option<(&K, &K)> {
        let [anchor, head] = self.ends.as_ref().filter(|[anchor, head]| anchor != head)?;
        Some((&anchor.min(head).0, &anchor.max(head).0))
    }

    /// Lets the pointer select in a row, and returns its selected characters. Call it before
    /// [`Sheet::show`].
    pub(crate) fn track(
        &mut self,
        ui: &Ui,
        id: Id,
        key: &K,
        sheet: &Sheet,
        origin: Pos2,
    ) -> Option<Selected> {
        let rect = sheet.rect(origin);
        let (pointer, pressed, shift, touch) = ui.input(|input| {
            let pointer = &input.pointer;
            (
                pointer.interact_pos(),
                pointer.primary_pressed(),
                input.modifiers.shift,
                input.any_touches(),
            )
        });
        // A finger scrolls.
        let sense = if touch { Sense::CLICK } else { Sense::CLICK | Sense::DRAG };
        let response =
            ui.interact(rect, id.with("selection"), sense).on_hover_cursor(CursorIcon::Text);
        if let Some(pointer) = pointer {
            let pointer = nearest(ui.clip_rect(), pointer);
            let spot = || (key.clone(), sheet.char_at(pointer - origin.to_vec2()));
            let column = sheet.column_at(pointer.x - origin.x);
            // A drag is no click, so a text field would keep the focus, and with it the next copy.
            if response.drag_started()
                || self.dragging && self.rows().is_some() && ui.ctx().text_edit_focused()
            {
                ui.memory_mut(|memory| memory.stop_text_input());
            }
            let is_pointed_at = self.picks_lines && (response.hovered() || response.clicked());
            let line =
                is_pointed_at.then(|| sheet.line_numbered_at(pointer - origin.to_vec2())).flatten();
            if line.is_some() {
                ui.ctx().set_cursor_icon(CursorIcon::PointingHand);
            }
            if let Some(line) = line.filter(|_| response.clicked() && !shift) {
                self.ends = Some([(key.clone(), line.start), (key.clone(), line.end)]);
                (self.columns, self.dragging, self.has_picked) = ([column; 2], false, true);
            } else if response.double_clicked() || response.triple_clicked() {
                self.columns = [column; 2];
                let belongs = if response.triple_clicked() { |c| c != '\n' } else { is_word_char };
                let chars = around(sheet.text(), spot().1, belongs);
                self.ends = Some([(key.clone(), chars.start), (key.clone(), chars.end)]);
                self.dragging = false;
            } else if pressed
                && !self.is_on_button
                && !touch
                && (response.is_pointer_button_down_on() || response.clicked())
            {
                let anchor =
                    self.ends.take().filter(|_| shift).map_or_else(spot, |[anchor, _]| anchor);
                self.ends = Some([anchor, spot()]);
                self.columns = [if shift { self.columns[0] } else { column }, column];
                self.dragging = true;
            } else if self.dragging
                && rect.y_range().contains(pointer.y)
                && let Some([_, head]) = &mut self.ends
                && (&*head, self.columns[1]) != (&spot(), column)
            {
                (*head, self.columns[1]) = (spot(), column);
                ui.ctx().request_repaint();
            }
        }
        let selected = self.within(key, sheet)?;
        let lines = sheet
            .rects_in(selected.chars.clone(), selected.column)
            .map(|it| it.translate(origin.to_vec2()));
        self.last_line =
            lines.filter(|it| ui.clip_rect().intersects(*it)).last().or(self.last_line);
        Some(selected)
    }

    /// Call it after the rows. It shows a button below the selection, and returns whether that or a
    /// line's number was clicked.
    pub(crate) fn offer(&mut self, ui: &mut Ui, id: Id, name: impl FnOnce() -> String) -> bool {
        let is_settled = !self.dragging || ui.input(|input| input.pointer.primary_released());
        let (has_picked, Some(line)) =
            (std::mem::take(&mut self.has_picked), self.last_line.filter(|_| is_settled))
        else {
            return false;
        };
        let (theme, name, room) = (Theme::of(ui), name(), ui.clip_rect().shrink(4.0));
        let button = Button::new(Kind::Quiet, &name).icon(Icon::Comment);
        let size = vec2(button.width(ui).ceil().min(room.width()).max(0.0), theme.control_height);
        let top = if line.bottom() + size.y + 4.0 <= room.bottom() {
            line.bottom() + 4.0
        } else {
            line.top() - size.y - 4.0
        };
        let rect = Rect::from_min_size(
            pos2((line.right() - size.x / 2.0).min(room.right() - size.x).max(room.left()), top),
            size,
        );
        ui.painter().add(
            controls::popup_frame(&theme).inner_margin(0).corner_radius(theme.radius).paint(rect),
        );
        self.button = Some(rect);
        ui.new_child(UiBuilder::new().scope_id(id).max_rect(rect)).add(button).clicked()
            || has_picked
    }

    /// Adds the numbered lines that it touches in a row.
    pub(crate) fn pick(&self, lines: &mut PickedLines, key: &K, sheet: &Sheet) {
        self.within(key, sheet).into_iter().for_each(|selected| lines.add(sheet, selected));
    }

    pub(crate) fn clear(&mut self) {
        self.ends = None;
    }

    /// How many points to scroll down in this frame, while a drag is above or below `viewport`.
    pub(crate) fn edge_scroll(&self, ui: &Ui, viewport: Rect) -> f32 {
        let (pointer, dt) = ui.input(|input| (input.pointer.latest_pos(), input.stable_dt));
        let Some(pointer) = pointer.filter(|_| self.dragging) else { return 0.0 };
        let beyond = pointer.y - nearest(viewport, pointer).y;
        if beyond != 0.0 {
            ui.ctx().request_repaint();
        }
        beyond * 12.0 * dt.min(0.1)
    }

    /// Adds what is selected of a row to `copy`.
    pub(crate) fn append(&self, copy: &mut Copied, key: &K, sheet: &Sheet) {
        let goes_on = self.rows().is_some_and(|(_, last)| key != last);
        if let Some(selected) = self.within(key, sheet) {
            copy.add(sheet, selected, goes_on);
        }
    }

    fn within(&self, key: &K, sheet: &Sheet) -> Option<Selected> {
        let [anchor, head] = self.ends.as_ref()?;
        let (first, last) = (anchor.min(head), anchor.max(head));
        let start = if *key == first.0 { first.1 } else { 0 };
        let column = self.columns[0].filter(|_| self.columns[0] == self.columns[1]);
        let end = if *key == last.0 { last.1.min(sheet.chars) } else { sheet.chars };
        ((&first.0..=&last.0).contains(&key) && start < end)
            .then_some(Selected { chars: start..end, column })
    }
}

fn around(text: &str, at: usize, belongs: fn(char) -> bool) -> Range<usize> {
    let chars: Vec<char> = text.chars().collect();
    let (before, after) = chars.split_at(at.min(chars.len()));
    let start = before.len() - before.iter().rev().take_while(|c| belongs(**c)).count();
    start..before.len() + after.iter().take_while(|c| belongs(**c)).count()
}
