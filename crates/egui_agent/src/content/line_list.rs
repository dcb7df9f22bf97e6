//! A scrolling list of the lines of files, in which the user selects, copies, searches and comments.

use std::{collections::HashMap, hash::Hash};

use egui::{Id, Rect, Response, Ui, UiBuilder, emath::GuiRounding, pos2, vec2};
use egui_agent_state::{backend::Capability, model::LineComment};

use super::{
    Copied, Marks, PickedLines, Rows, Selection, Sheet, SheetEvent, finder::Finder,
    parse::needle::Needle, selection::Spot,
};
use crate::{
    Action,
    base::{
        PanelContext, Theme,
        list::take_key,
        scrolling::{self, Placed, Scroll, Scrolled, Thumb, input},
    },
};

pub(crate) const MARGIN: f32 = 8.0;
const BAR_WIDTH: f32 = 14.0;
/// Beyond this many, layouts that are out of view are dropped.
const KEPT: usize = 120;

/// How wide the rows of a list on `surface` are.
pub(crate) fn row_width(surface: &Response) -> f32 {
    (surface.rect.width() - MARGIN - BAR_WIDTH).max(60.0).floor()
}

/// What a [`LineList`] shows.
pub(crate) trait Lines: Rows {
    /// This row or, if it has gone, the one that now follows its place.
    fn at_or_after(&self, id: Self::Id) -> Option<Self::Id>;
    fn gap_below(&self, id: Self::Id) -> f32;
    /// How far down the list a row begins and ends, from 0 to 1.
    fn shares(&self, id: Self::Id) -> [f32; 2];
    /// The file that a row is of, as the agent can open it.
    fn path(&self, id: Self::Id) -> String;
    /// What a search finds in a row.
    fn text(&self, id: Self::Id) -> String;
    /// What a comment is on if nothing is selected.
    fn subject(&self, ui: &Ui, in_view: &[Self::Id]) -> Option<[Spot<Self::Id>; 2]>;
    /// Adds a control to a row at `rect`, which Tab reaches before those of its sheet.
    fn precede(&mut self, _: &Ui, _: Self::Id, _: Rect) {}
    /// Adds the controls of a row that has been drawn at `rect`.
    fn decorate(&mut self, _: &Ui, _: Self::Id, _: Rect, _: Option<SheetEvent>) {}
}

pub(crate) struct LineList<K> {
    sheets: HashMap<K, Sheet>,
    placed: Vec<Placed<K>>,
    selection: Selection<K>,
    finder: Option<Finder<K>>,
    thumb: Thumb,
    velocity: f32,
}

/// What the owner of a list has to act on.
pub(crate) struct Wishes<K> {
    pub comment: Option<LineComment>,
    /// Where the scroll bar was dragged to, from 0 to 1.
    pub place: Option<f32>,
    /// The row that the search has gone to.
    pub found: Option<K>,
}

impl<K> Default for LineList<K> {
    fn default() -> Self {
        let (sheets, placed, selection, finder, thumb, velocity) = Default::default();
        Self { sheets, placed, selection, finder, thumb, velocity }
    }
}

/// Lays rows out as they come into view.
struct Measured<'a, L: Lines> {
    ui: &'a Ui,
    lines: &'a mut L,
    sheets: &'a mut HashMap<L::Id, Sheet>,
}

impl<L: Lines<Id: Hash>> scrolling::List for Measured<'_, L> {
    type Id = L::Id;

    fn last(&mut self) -> Option<L::Id> {
        self.lines.end(true)
    }

    fn next(&mut self, id: L::Id) -> Option<L::Id> {
        self.lines.beside(id, true)
    }

    fn previous(&mut self, id: L::Id) -> Option<L::Id> {
        self.lines.beside(id, false)
    }

    fn at_or_after(&mut self, id: L::Id) -> Option<L::Id> {
        self.lines.at_or_after(id)
    }

    fn height(&mut self, id: L::Id) -> f32 {
        if !self.sheets.contains_key(&id) {
            self.sheets.extend(self.lines.lay_out(self.ui, id).map(|sheet| (id, sheet)));
        }
        self.sheets.get(&id).map_or(0.0, |sheet| sheet.height.ceil()) + self.lines.gap_below(id)
    }

    fn is_placeholder(&self, _: L::Id) -> bool {
        false
    }
}

/// A position, with the first row.
impl<K: Copy + Ord> Scrolled for (&mut Scroll<K>, Option<K>) {
    fn scroll_by(&mut self, distance: f32) {
        self.0.scroll_by(distance);
    }

    fn go_to_first(&mut self) {
        self.1.into_iter().for_each(|first| self.0.jump(first, MARGIN));
    }

    fn go_to_last(&mut self) {
        self.0.follow();
    }
}

impl<K: Copy + Ord + Hash + std::fmt::Debug> LineList<K> {
    /// An id may now name another row than before.
    pub fn forget_rows(&mut self) {
        (self.sheets, self.selection) = Default::default();
        self.finder.iter_mut().for_each(Finder::forget_matches);
    }

    /// The rows in view, without one of which only the margin shows.
    pub fn in_view(&self) -> impl Iterator<Item = &Placed<K>> {
        self.placed.iter().filter(|row| row.bottom() > MARGIN + 1.0)
    }

    pub fn has_selection(&self) -> bool {
        self.selection.rows().is_some()
    }

    /// Whether Escape ends a selection or the search, and so is not for the panel around it.
    pub fn has_use_for_escape(&self) -> bool {
        self.has_selection() || self.finder.is_some()
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &PanelContext<'_>,
        surface: &Response,
        (lines, scroll): (&mut impl Lines<Id = K>, &mut Scroll<K>),
        wants_comment: bool,
    ) -> Wishes<K> {
        let (width, gets_keys) = (row_width(surface), cx.gets_loose_keys(ui));
        let line_height = Theme::of(ui).line_height;
        if self.sheets.values().next().is_some_and(|sheet| !sheet.fits(ui, width)) {
            self.sheets.clear();
        } else if self.sheets.len() > KEPT {
            self.sheets.retain(|id, _| self.placed.iter().any(|row| row.id == *id));
        }

        let caret = self.selection.take_keys(ui, surface, lines, &self.placed);
        let (area, found) = self.search(ui, cx, surface, lines);
        let ui = &mut ui.new_child(UiBuilder::new().id_salt("lines").max_rect(area));
        ui.shrink_clip_rect(area);
        if let Some((row, offset)) = found {
            scroll.jump(row, area.height() / 3.0 - offset);
        } else if let Some((row, offset)) = caret {
            scroll.keep_in_view(
                &self.placed,
                area.height(),
                row,
                offset..offset + 2.0 * line_height,
            );
        }
        let scrolled = &mut (&mut *scroll, lines.end(false));
        input::pointer(ui, surface, scrolled, &mut self.velocity);
        input::keys(ui, surface, scrolled, line_height, gets_keys);
        scroll.scroll_by(self.selection.edge_scroll(ui, area));
        let measured = &mut Measured { ui, lines, sheets: &mut self.sheets };
        self.placed = scroll.place(measured, area.height(), MARGIN);
        // Rows that are added at the end must not move what is being read.
        if let Some(first) = self.placed.first().filter(|_| scroll.is_following()) {
            scroll.jump(first.id, first.top);
        }

        if self.selection.begin(ui, gets_keys) {
            let mut copied = Copied::default();
            self.each_selected(ui, lines, |_, id, sheet| match sheet.length() {
                0 => copied.mark_omission(),
                _ => self.selection.append(&mut copied, &id, sheet),
            });
            copied.finish(ui.ctx());
        }
        self.selection.picks_lines = cx.state.supports(Capability::Attachments);
        for row in &self.placed {
            let Some(sheet) = self.sheets.get_mut(&row.id) else { continue };
            let id = surface.id.with(row.id);
            let origin = pos2(area.left() + MARGIN, area.top() + row.top)
                .round_to_pixels(ui.pixels_per_point());
            let (hits, current) =
                self.finder.as_ref().map(|it| it.marks(row.id, sheet)).unwrap_or_default();
            let selected = self.selection.track(ui, id, &row.id, sheet, origin);
            let marks = Marks { selected, hits: &hits, current };
            lines.precede(ui, row.id, sheet.rect(origin));
            let event = sheet.show(ui, origin, [id; 2], cx.texts, &marks);
            lines.decorate(ui, row.id, sheet.rect(origin), event);
        }
        let name = self.selection.picks_lines.then_some("comment-begin");
        let is_clicked = self.selection.offer(ui, surface.id.with("comment"), cx.texts, name);
        Wishes {
            comment: (wants_comment || is_clicked).then(|| self.comment(ui, lines)).flatten(),
            place: self.show_bar(ui, cx, surface.id.with("bar"), lines),
            found: found.map(|(row, _)| row),
        }
    }

    /// Returns the room below the search's bar, and a row with the place of a match to go to.
    fn search(
        &mut self,
        ui: &mut Ui,
        cx: &PanelContext<'_>,
        surface: &Response,
        lines: &mut impl Lines<Id = K>,
    ) -> (Rect, Option<(K, f32)>) {
        let keys = cx.shortcuts().keys(Action::SearchMessages);
        if crate::base::keyboard::focused_within(ui).is_some()
            && keys.is_some_and(|keys| take_key(ui.ctx(), keys.modifiers, keys.logical_key))
        {
            self.finder.get_or_insert_default().wants_focus = true;
        }
        let top = self.in_view().next().map(|row| row.id);
        let Some(finder) = &mut self.finder else { return (surface.rect, None) };
        let room = surface.rect.shrink2(vec2(MARGIN, 0.0));
        let bar = &mut ui.new_child(UiBuilder::new().id_salt("search").max_rect(room));
        let found =
            finder.show(bar, surface.id.with("search"), cx.texts, top, |needle: &Needle| {
                let (mut matches, mut row) = (Vec::new(), lines.end(false));
                while let Some(id) = row {
                    matches.extend((0..needle.find(&lines.text(id)).len()).map(|nth| (id, nth)));
                    row = lines.beside(id, true);
                }
                matches
            });
        let found = found.map(|(row, nth)| {
            let offset = lines.lay_out(ui, row).and_then(|sheet| {
                sheet.offset_of(finder.marks(row, &sheet).0.into_iter().nth(nth)?)
            });
            (row, offset.unwrap_or(0.0))
        });
        if finder.is_closed
            || ui.memory(|memory| memory.had_focus_last_frame(surface.id))
                && take_key(ui.ctx(), egui::Modifiers::NONE, egui::Key::Escape)
        {
            self.finder = None;
            surface.request_focus();
        }
        let below = (bar.min_rect().bottom() + 4.0).min(surface.rect.bottom());
        (surface.rect.with_min_y(below), found)
    }

    fn each_selected<L: Lines<Id = K>>(
        &self,
        ui: &Ui,
        lines: &mut L,
        mut visit: impl FnMut(&L, K, &Sheet),
    ) {
        let Some((&first, &last)) = self.selection.rows() else { return };
        let mut row = Some(first);
        while let Some(id) = row.filter(|id| *id <= last) {
            lines.lay_out(ui, id).iter().for_each(|sheet| visit(lines, id, sheet));
            row = lines.beside(id, true);
        }
    }

    fn comment(&mut self, ui: &Ui, lines: &mut impl Lines<Id = K>) -> Option<LineComment> {
        if !self.has_selection() {
            let in_view: Vec<_> = self.in_view().map(|row| row.id).collect();
            let [start, end] = lines.subject(ui, &in_view)?;
            self.selection.set(start, end);
        }
        let mut picked = PickedLines::default();
        self.each_selected(ui, lines, |lines, id, sheet| match sheet.length() {
            0 => picked.mark_gap(),
            _ => self.selection.pick(&mut picked, &lines.path(id), &id, sheet),
        });
        self.selection.clear();
        picked.into_comment()
    }

    fn show_bar(
        &mut self,
        ui: &Ui,
        cx: &PanelContext<'_>,
        id: Id,
        lines: &impl Lines<Id = K>,
    ) -> Option<f32> {
        let edge = |row: &Placed<K>, y: f32| {
            let [start, end] = lines.shares(row.id);
            egui::remap_clamp(y, row.top..=row.bottom(), start..=end)
        };
        let area = ui.max_rect();
        let extent = (edge(self.placed.first()?, 0.0), edge(self.placed.last()?, area.height()));
        let track = area.with_min_x(area.right() - BAR_WIDTH).shrink2(vec2(0.0, 4.0));
        (extent.1 - extent.0 < 0.999).then(|| self.thumb.show(ui, id, cx.texts, track, extent))?
    }
}
