//! Draws the rows in view, and takes the keys that move through them.

use std::{collections::HashMap, ops::Range};

use egui::{
    Id, Key, Modifiers, Pos2, Rect, Response, Sense, Ui, UiBuilder, WidgetInfo, accesskit::Role,
    vec2,
};
use egui_agent_state::{backend::Capability, model::LineComment};

use super::{
    listing::{Listing, RowId},
    rows::Content,
};
use crate::{
    Texts,
    base::{
        Icon, PanelContext, Theme, clicks, controls,
        list::take_key,
        scrolling::{self, Placed, Scrolled, Thumb, input},
    },
    content::{
        Copied, Edges, Marks, PickedLines, SIDE_BY_SIDE_WIDTH, Selection, Sheet, SheetEvent,
    },
};

pub(super) const MARGIN: f32 = 8.0;
const BAR_WIDTH: f32 = 14.0;
/// Beyond this many, layouts that are out of view are dropped.
const KEPT: usize = 120;

pub(super) enum Click {
    Fold(usize, bool),
    Viewed(usize),
    UnfoldLines(usize, Range<u32>),
    Comment(LineComment),
}

#[derive(Default)]
pub(super) struct List {
    sheets: HashMap<RowId, Sheet>,
    /// The revisions of the listing and the texts, and whether diffs are side by side.
    basis: (u64, u64, bool),
    placed: Vec<Placed<RowId>>,
    selection: Selection<RowId>,
    thumb: Thumb,
    velocity: f32,
    /// The user has asked for a comment by its key.
    pub wants_comment: bool,
}

/// What the rows of one frame are laid out with.
struct Column<'a> {
    ui: &'a Ui,
    listing: &'a Listing,
    texts: &'a Texts,
    theme: &'a Theme,
    width: f32,
    side_by_side: bool,
    sheets: &'a mut HashMap<RowId, Sheet>,
}

impl Column<'_> {
    fn lay_out(&self, id: RowId) -> Option<Sheet> {
        let (ui, file) = (self.ui, &self.listing.files.get(id.0)?.diff);
        let edges = Edges { top: id.1 == 0, bottom: self.listing.ends_file(id) };
        Some(match self.listing.content(id) {
            None => Sheet::diff_header(
                ui,
                self.texts,
                file,
                self.width,
                2.0 * self.theme.control_height,
                edges,
            ),
            Some(Content::Lines(diff, chunk, _)) => {
                Sheet::diff(ui, diff, *chunk, &file.file, self.side_by_side, self.width, edges)
            }
            Some(content) => Sheet::diff_note(ui, &self.words(content), self.width, edges),
        })
    }

    fn words(&self, content: &Content) -> String {
        match content {
            Content::Folded(lines) if lines.end == u32::MAX => self.texts.get("changes-show-rest"),
            Content::Folded(lines) => {
                self.texts.with("changes-show-lines", &[("count", lines.len().into())])
            }
            _ => self.texts.get("changes-no-lines"),
        }
    }

    fn sheet(&mut self, id: RowId) -> Option<&mut Sheet> {
        if !self.sheets.contains_key(&id) {
            self.sheets.insert(id, self.lay_out(id)?);
        }
        self.sheets.get_mut(&id)
    }
}

impl scrolling::List for Column<'_> {
    type Id = RowId;

    fn last(&mut self) -> Option<RowId> {
        self.listing.previous((self.listing.files.len(), 0))
    }

    fn next(&mut self, (file, row): RowId) -> Option<RowId> {
        self.listing.at_or_after((file, row + 1))
    }

    fn previous(&mut self, id: RowId) -> Option<RowId> {
        self.listing.previous(id)
    }

    fn at_or_after(&mut self, id: RowId) -> Option<RowId> {
        self.listing.at_or_after(id)
    }

    fn height(&mut self, id: RowId) -> f32 {
        let gap = if self.listing.ends_file(id) { MARGIN } else { 0.0 };
        self.sheet(id).map_or(0.0, |sheet| sheet.height.ceil()) + gap
    }

    fn is_placeholder(&self, _: RowId) -> bool {
        false
    }
}

impl Scrolled for Listing {
    fn scroll_by(&mut self, distance: f32) {
        self.scroll.scroll_by(distance);
    }

    fn go_to_first(&mut self) {
        self.scroll.jump((0, 0), MARGIN);
    }

    fn go_to_last(&mut self) {
        self.scroll.follow();
    }
}

impl List {
    pub fn show(
        &mut self,
        ui: &mut Ui,
        cx: &PanelContext<'_>,
        surface: &Response,
        listing: &mut Listing,
    ) -> Option<Click> {
        let (theme, area, gets_keys) = (&Theme::of(ui), surface.rect, cx.gets_loose_keys(ui));
        let width = (area.width() - MARGIN - BAR_WIDTH).max(60.0).floor();
        let side_by_side =
            cx.state.preferences().content.side_by_side && width >= SIDE_BY_SIDE_WIDTH;
        let basis = (listing.revision, cx.texts.revision(), side_by_side);
        if std::mem::replace(&mut self.basis, basis) != basis {
            (self.sheets, self.selection) = Default::default();
        } else if self.sheets.values().next().is_some_and(|sheet| !sheet.fits(ui, width)) {
            self.sheets.clear();
        } else if self.sheets.len() > KEPT {
            self.sheets.retain(|id, _| self.placed.iter().any(|row| row.id == *id));
        }

        input::pointer(ui, surface, listing, &mut self.velocity);
        if surface.has_focus() {
            self.take_jumps(ui, listing);
        }
        input::keys(ui, surface, listing, theme.line_height, gets_keys);
        listing.scroll_by(self.selection.edge_scroll(ui, area));

        let mut scroll = std::mem::take(&mut listing.scroll);
        let above = &mut ui.new_child(UiBuilder::new().id_salt("selection").max_rect(area));
        let sheets = &mut self.sheets;
        let column =
            &mut Column { ui, listing, texts: cx.texts, theme, width, side_by_side, sheets };
        self.placed = scroll.place(column, area.height(), MARGIN);
        // Files that are added at the end must not move what is being read.
        if let Some(first) = self.placed.first().filter(|_| scroll.is_following()) {
            scroll.jump(first.id, first.top);
        }
        if self.selection.begin(ui) && gets_keys {
            copy(column, &self.selection);
        }
        let (mut click, scale) = (None, ui.pixels_per_point());
        self.selection.picks_lines = cx.state.supports(Capability::Attachments);
        for row in &self.placed {
            let origin =
                Pos2::new(area.left() + MARGIN, ((area.top() + row.top) * scale).round() / scale);
            click = show_row(column, &mut self.selection, surface.id, row.id, origin).or(click);
        }
        let name = || cx.texts.get("comment-begin");
        let is_clicked = self.selection.picks_lines
            && self.selection.offer(above, surface.id.with("comment"), name);
        if std::mem::take(&mut self.wants_comment) || is_clicked {
            click = comment(column, &self.selection, &self.placed).map(Click::Comment);
            self.selection.clear();
        }
        listing.scroll = scroll;
        self.show_bar(ui, cx.texts, surface, listing);
        click
    }

    fn take_jumps(&self, ui: &Ui, listing: &mut Listing) {
        let Some(top) = self.placed.iter().find(|row| row.bottom() > MARGIN + 1.0) else { return };
        let (mut at, mut is_inside) = (top.id, top.top < MARGIN - 1.0);
        for (modifiers, key, forward) in [
            (Modifiers::NONE, Key::ArrowRight, true),
            (Modifiers::NONE, Key::ArrowLeft, false),
            (Modifiers::SHIFT, Key::ArrowDown, true),
            (Modifiers::SHIFT, Key::ArrowUp, false),
        ] {
            while take_key(ui.ctx(), modifiers, key) {
                // From inside a row, the way back leads to its own start first.
                let from = (at.0, at.1 + usize::from(std::mem::take(&mut is_inside) && !forward));
                if let Some(goal) = listing.nearest(from, forward, modifiers.is_none()) {
                    at = goal;
                    listing.scroll.jump(goal, MARGIN);
                }
                ui.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
            }
        }
    }

    fn show_bar(&mut self, ui: &Ui, texts: &Texts, surface: &Response, listing: &mut Listing) {
        let Some((first, last)) = self.placed.first().zip(self.placed.last()) else { return };
        let edge = |row: &Placed<RowId>, y: f32| {
            let [start, end] = [0, 1].map(|next| listing.share_above((row.id.0, row.id.1 + next)));
            egui::remap_clamp(y, row.top..=row.bottom(), start..=end)
        };
        let (area, extent) = (surface.rect, (edge(first, 0.0), edge(last, surface.rect.height())));
        let track = area.with_min_x(area.right() - BAR_WIDTH).shrink2(vec2(0.0, 4.0));
        if extent.1 - extent.0 < 0.999
            && let Some(share) = self.thumb.show(ui, surface.id.with("bar"), texts, track, extent)
        {
            if share < 1.0 { listing.seek(share) } else { listing.go_to_last() }
        }
    }
}

fn copy(column: &Column<'_>, selection: &Selection<RowId>) {
    let Some((&first, &last)) = selection.rows() else { return };
    let next = |&(file, row): &RowId| column.listing.at_or_after((file, row + 1));
    let mut copied = Copied::default();
    for id in std::iter::successors(Some(first), next).take_while(|id| *id <= last) {
        column.lay_out(id).iter().for_each(|sheet| selection.append(&mut copied, &id, sheet));
    }
    copied.finish(column.ui.ctx());
}

/// On the selected lines of their first file, or else on the first change in view.
fn comment(
    column: &Column<'_>,
    selection: &Selection<RowId>,
    placed: &[Placed<RowId>],
) -> Option<LineComment> {
    let path = |(file, _): RowId| Some(&column.listing.files.get(file)?.diff.file);
    let Some((&first, &last)) = selection.rows() else {
        let has_change =
            |id: &RowId| matches!(column.listing.content(*id), Some(Content::Lines(_, _, true)));
        let id = placed
            .iter()
            .filter(|row| row.bottom() > MARGIN + 1.0)
            .map(|row| row.id)
            .find(has_change)?;
        return PickedLines::first_change(&column.lay_out(id)?).into_comment(path(id)?);
    };
    let mut lines = PickedLines::default();
    let rows = column.listing.files.get(first.0)?.rows().len();
    for id in (first.1..=rows).map(|row| (first.0, row)).take_while(|id| *id <= last) {
        column.lay_out(id).iter().for_each(|sheet| selection.pick(&mut lines, &id, sheet));
    }
    lines.into_comment(path(first)?)
}

fn show_row(
    column: &mut Column<'_>,
    selection: &mut Selection<RowId>,
    list: Id,
    id: RowId,
    origin: Pos2,
) -> Option<Click> {
    let Column { ui, listing, texts, theme, width, .. } = *column;
    let file = listing.files.get(id.0)?;
    let (widget, path) = (list.with((&file.diff.file, id.1)), &*file.diff.file);
    let sheet = column.sheet(id)?;
    let rect = Rect::from_min_size(origin, vec2(width, sheet.height));
    let marks =
        Marks { selected: selection.track(ui, widget, &id, sheet, origin), ..Marks::default() };
    if sheet.show(ui, origin, [widget; 2], texts, &marks) == Some(SheetEvent::CopyCode) {
        ui.ctx().copy_text(file.diff.patch.clone());
    }
    match listing.content(id) {
        None => {
            let size = theme.control_height;
            let button = |from_right: f32, icon, name: &str| {
                let square = Rect::from_min_size(
                    rect.right_top() + vec2(-from_right * size - 2.0, 2.0),
                    vec2(size, size),
                );
                let name = texts.with(name, &[("path", path.into())]);
                controls::icon_button_at(ui, square, widget.with(from_right as u8), icon, &name)
                    .clicked()
            };
            let viewed = match file.is_viewed {
                true => button(2.0, Icon::CheckboxChecked, "changes-unmark"),
                false => button(2.0, Icon::Checkbox, "changes-mark"),
            };
            let folded = match file.is_folded {
                true => button(1.0, Icon::ChevronRight, "changes-unfold"),
                false => button(1.0, Icon::ChevronDown, "changes-fold"),
            };
            viewed
                .then_some(Click::Viewed(id.0))
                .or(folded.then_some(Click::Fold(id.0, !file.is_folded)))
        }
        Some(content) => {
            let lines =
                if let Content::Folded(lines) = content { Some(lines.clone()) } else { None };
            if let Content::Lines(..) = content {
                return None;
            }
            let (sense, role) = if lines.is_some() {
                (Sense::click(), Role::Button)
            } else {
                (Sense::hover(), Role::Label)
            };
            let response = clicks::aimed(ui.interact(rect, widget.with("note"), sense));
            response.widget_info(|| WidgetInfo::labeled(role, true, column.words(content)));
            controls::focus_ring(ui, &response);
            let lines = lines?;
            let response = response.on_hover_cursor(egui::CursorIcon::PointingHand);
            response.clicked().then_some(Click::UnfoldLines(id.0, lines))
        }
    }
}
