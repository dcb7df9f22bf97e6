//! The numbered lines of a file. Only those in view are laid out.

use std::collections::HashMap;

use egui::{Key, Modifiers, Response, Ui, emath::GuiRounding, pos2, vec2};
use egui_agent_state::backend::Capability;

use crate::{
    base::{
        Command, PanelContext, Theme,
        list::take_key,
        scrolling::{self, Scroll, Scrolled, Thumb, input},
    },
    content::{Copied, Edges, Marks, PickedLines, Selection, Sheet, parse::diff::Diff},
};

const MARGIN: f32 = 8.0;
const BAR_WIDTH: f32 = 14.0;

#[derive(Default)]
pub(super) struct Source {
    lines: Diff,
    marked: Option<u32>,
    /// Whether the marked line has yet to be scrolled to.
    is_new: bool,
    scroll: Scroll<usize>,
    sheets: HashMap<usize, Sheet>,
    selection: Selection<usize>,
    thumb: Thumb,
    velocity: f32,
    pub wants_comment: bool,
}

struct Chunks<'a> {
    ui: &'a Ui,
    lines: &'a Diff,
    path: &'a str,
    marked: Option<u32>,
    width: f32,
    sheets: &'a mut HashMap<usize, Sheet>,
}

impl Chunks<'_> {
    /// With the top of the marked line, if it has that.
    fn lay_out(&self, chunk: usize) -> (Sheet, Option<f32>) {
        let edges = Edges::of(chunk, self.lines.chunk_count());
        let mut sheet =
            Sheet::diff(self.ui, self.lines, chunk, self.path, false, self.width, edges);
        let top = self.marked.and_then(|line| sheet.mark_line(line));
        (sheet, top)
    }
}

impl scrolling::List for Chunks<'_> {
    type Id = usize;

    fn last(&mut self) -> Option<usize> {
        self.lines.chunk_count().checked_sub(1)
    }

    fn next(&mut self, id: usize) -> Option<usize> {
        self.at_or_after(id + 1)
    }

    fn previous(&mut self, id: usize) -> Option<usize> {
        id.checked_sub(1)
    }

    fn at_or_after(&mut self, id: usize) -> Option<usize> {
        (id < self.lines.chunk_count()).then_some(id)
    }

    fn height(&mut self, id: usize) -> f32 {
        if self.sheets.get(&id).is_none_or(|sheet| !sheet.fits(self.ui, self.width)) {
            self.sheets.insert(id, self.lay_out(id).0);
        }
        self.sheets[&id].height.ceil()
    }

    fn is_placeholder(&self, _: usize) -> bool {
        false
    }
}

impl Scrolled for Scroll<usize> {
    fn scroll_by(&mut self, distance: f32) {
        self.scroll_by(distance);
    }

    fn go_to_first(&mut self) {
        self.jump(0, 0.0);
    }

    fn go_to_last(&mut self) {
        self.follow();
    }
}

impl Source {
    /// A new version of a file stays where the one `before` was scrolled to.
    pub fn new(text: &str, marked: Option<u32>, before: Option<Self>) -> Self {
        let (is_new, scroll) = (before.is_none(), before.map(|it| it.scroll).unwrap_or_default());
        Self { lines: Diff::of_file(text), marked, is_new, scroll, ..Self::default() }
    }

    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, surface: &Response, path: &str) {
        let (area, gets_keys, count) =
            (surface.rect, cx.gets_loose_keys(ui), self.lines.chunk_count());
        let above = &mut ui.new_child(egui::UiBuilder::new().id_salt("selection").max_rect(area));
        let width = (area.width() - MARGIN - BAR_WIDTH).max(60.0).floor();
        let chunks = &mut Chunks {
            ui,
            lines: &self.lines,
            path,
            marked: self.marked,
            width,
            sheets: &mut self.sheets,
        };
        if std::mem::take(&mut self.is_new) {
            let chunk = self.marked.map_or(0, |line| self.lines.chunk_of(line));
            self.scroll
                .jump(chunk, chunks.lay_out(chunk).1.map_or(0.0, |top| area.height() / 3.0 - top));
        }
        input::pointer(ui, surface, &mut self.scroll, &mut self.velocity);
        if surface.has_focus() && take_key(ui.ctx(), Modifiers::COMMAND, Key::A) {
            self.selection.set((0, 0), (count.saturating_sub(1), usize::MAX));
        }
        input::keys(ui, surface, &mut self.scroll, Theme::of(ui).line_height, gets_keys);
        self.scroll.scroll_by(self.selection.edge_scroll(ui, area));
        let placed = self.scroll.place(chunks, area.height(), MARGIN);
        let (Some(first), Some(last)) = (placed.first(), placed.last()) else { return };
        // Lines that are added at the end must not move what is being read.
        if self.scroll.is_following() {
            self.scroll.jump(first.id, first.top);
        }
        chunks.sheets.retain(|id, _| (first.id.saturating_sub(4)..last.id + 4).contains(id));

        let selected = |selection: &Selection<usize>| {
            selection.rows().map_or(0..0, |(first, last)| *first..last + 1)
        };
        if self.selection.begin(ui) && gets_keys {
            let mut copied = Copied::default();
            selected(&self.selection)
                .for_each(|id| self.selection.append(&mut copied, &id, &chunks.lay_out(id).0));
            copied.finish(ui.ctx());
        }
        self.selection.picks_lines = cx.state.supports(Capability::Attachments);
        for row in &placed {
            let Some(sheet) = chunks.sheets.get_mut(&row.id) else { continue };
            let (id, origin) = (
                surface.id.with(row.id),
                pos2(area.left() + MARGIN, area.top() + row.top)
                    .round_to_pixels(ui.pixels_per_point()),
            );
            let marks = Marks {
                selected: self.selection.track(ui, id, &row.id, sheet, origin),
                ..Marks::default()
            };
            sheet.show(ui, origin, [id; 2], cx.texts, &marks);
        }
        let name = || cx.texts.get("comment-begin");
        let is_clicked = self.selection.picks_lines
            && self.selection.offer(above, surface.id.with("comment"), name);
        if std::mem::take(&mut self.wants_comment) || is_clicked {
            let marked = placed.iter().find_map(|row| {
                Some((row.id, chunks.sheets.get(&row.id)?.line_numbered(self.marked?)?))
            });
            let (id, chars) = marked.unwrap_or((first.id, 0..1));
            if self.selection.rows().is_none() {
                self.selection.set((id, chars.start), (id, chars.end));
            }
            let mut lines = PickedLines::default();
            selected(&self.selection)
                .for_each(|id| self.selection.pick(&mut lines, &id, &chunks.lay_out(id).0));
            cx.commands.extend(lines.into_comment(path).map(Command::Comment));
            self.selection.clear();
        }

        let share = |row: &scrolling::Placed<usize>, y: f32| {
            (row.id as f32 + ((y - row.top) / row.height).clamp(0.0, 1.0)) / count as f32
        };
        let (extent, track) = (
            (share(first, 0.0), share(last, area.height())),
            area.with_min_x(area.right() - BAR_WIDTH),
        );
        if extent.1 - extent.0 < 0.999
            && let Some(share) = self.thumb.show(
                ui,
                surface.id.with("bar"),
                cx.texts,
                track.shrink2(vec2(0.0, 4.0)),
                extent,
            )
        {
            let place = share.max(0.0) * count as f32;
            self.scroll.jump(place as usize, -place.fract() * first.height);
        }
    }
}
