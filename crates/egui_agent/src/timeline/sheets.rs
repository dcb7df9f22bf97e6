//! The layouts and heights of the rows near the viewport.

use std::{
    collections::{HashMap, hash_map::Entry},
    ops::Range,
    sync::Arc,
};

use egui::Ui;
use egui_agent_state::model::{Attachment, Body, FileDiff, Message};

use super::line::Line;
use super::rules::{
    Key, Kind, Parsed, RowId, Rows, Section, Slot, Source, Voice, Words, has_lines, tool_at,
};
use crate::{
    Texts,
    base::Theme,
    content::{
        self, Edges, SIDE_BY_SIDE_WIDTH, Sheet, Tone,
        parse::{link::Target, markdown, needle::Needle},
    },
};

/// Beyond this many, layouts that were not used in the last frame are dropped.
const KEPT: usize = 64;
pub(super) const BUBBLE_PADDING: egui::Vec2 = egui::vec2(12.0, 8.0);
pub(super) const IMAGE_GAP: f32 = 6.0;
/// Further images of one paragraph stay links.
const MOST_PICTURES: usize = 8;

/// What all rows of one frame are laid out with.
pub(super) struct Column<'a> {
    pub source: Source<'a>,
    pub texts: &'a Texts,
    pub theme: &'a Theme,
    pub width: f32,
}

/// A sheet and the room around it in its row.
pub(super) struct RowLayout {
    pub sheet: Sheet,
    pub edges: Edges,
    pub above: f32,
    pub below: f32,
    pub indent: f32,
    pub in_bubble: bool,
    /// The paths of the images that its text names. Those of the project are drawn below it.
    pub pictures: Vec<String>,
    /// What a search marks in it, and the needle and the next row's revision for which that holds.
    marks: (Vec<Range<usize>>, Needle, u64),
}

impl RowLayout {
    pub fn marks(
        &mut self,
        column: &Column<'_>,
        id: RowId,
        section: &Section,
        needle: &Needle,
    ) -> &[Range<usize>] {
        let Some(text) = &section.text else { return &[] };
        let next = text.revision(id.index + 1);
        if (&self.marks.1, self.marks.2) != (needle, next) {
            let marks = text.parsed.marks(id.index, needle, column.side_by_side());
            self.marks = (marks, needle.clone(), next);
        }
        &self.marks.0
    }
}

struct Cached {
    layout: RowLayout,
    revision: u64,
    width: f32,
    used: u64,
}

#[derive(Default)]
pub(super) struct Sheets {
    sheets: HashMap<RowId, Cached>,
    /// Rows made of widgets only learn their height by being drawn.
    drawn_heights: HashMap<RowId, (f32, u64)>,
    /// The headers, each with the epoch of the rows that it was made in, and its last frame.
    lines: HashMap<RowId, (Arc<Line>, u64, u64)>,
    /// The folder that their paths are relative to.
    directory: String,
    /// An empty sheet that answers for all whether style and fonts are still the same.
    probe: Option<Sheet>,
    options: (bool, u64),
    frame: u64,
}

impl Sheets {
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn begin_frame(&mut self, ui: &Ui, column: &Column<'_>) {
        let Source { state, session, .. } = column.source;
        let directory = state.directory_of(Some(session)).unwrap_or_default();
        let options = (column.side_by_side(), column.texts.revision());
        if !self.probe.as_ref().is_some_and(|probe| probe.fits_style(ui))
            || self.options != options
            || self.directory != directory
        {
            self.sheets.clear();
            self.lines.clear();
            directory.clone_into(&mut self.directory);
            self.probe = Some(Sheet::plain(ui, "", column.width, Tone::Normal));
            self.options = options;
        }
        // The oldest, and no more than have come, since freeing many at once would stall a frame.
        while self.sheets.len() > KEPT
            && let Some((&id, oldest)) = self.sheets.iter().min_by_key(|(_, cached)| cached.used)
            && oldest.used < self.frame
        {
            self.sheets.remove(&id);
        }
        if self.drawn_heights.len() > KEPT {
            self.drawn_heights.retain(|_, (_, used)| *used == self.frame);
        }
        if self.lines.len() > KEPT {
            self.lines.retain(|_, (.., used)| *used == self.frame);
        }
        self.frame += 1;
    }

    /// The layout of a row of text.
    pub fn get(
        &mut self,
        ui: &Ui,
        column: &Column<'_>,
        id: RowId,
        section: &Section,
    ) -> Option<&mut RowLayout> {
        let (revision, edges) = version(id, section)?;
        let current = |cached: &mut Cached| {
            let growth = column.width - std::mem::replace(&mut cached.width, column.width);
            cached.revision == revision
                && cached.layout.edges == edges
                && !cached.layout.sheet.is_outdated()
                && (growth == 0.0
                    || !cached.layout.in_bubble && cached.layout.sheet.stretch(growth))
        };
        let lay_out = || {
            let layout = column.lay_out(ui, id, section)?;
            Some(Cached { layout, revision, width: column.width, used: 0 })
        };
        let cached = match self.sheets.entry(id) {
            Entry::Occupied(mut known) => {
                if !current(known.get_mut()) {
                    known.insert(lay_out()?);
                }
                known.into_mut()
            }
            Entry::Vacant(place) => place.insert(lay_out()?),
        };
        cached.used = self.frame;
        Some(&mut cached.layout)
    }

    /// The same, after opening the `<details>` and switching the diagram that hide its text.
    pub fn uncovered(
        &mut self,
        ui: &Ui,
        column: &Column<'_>,
        id: RowId,
        section: &Section,
    ) -> Option<&mut RowLayout> {
        while self.get(ui, column, id, section)?.sheet.uncover(ui) {}
        self.get(ui, column, id, section)
    }

    /// A header's line as it was kept, unless that is outdated or shows a clock.
    pub fn line(&mut self, id: RowId, epoch: u64, width: f32) -> Option<Arc<Line>> {
        let (line, made_in, used) = self.lines.get_mut(&id)?;
        *used = self.frame;
        (*made_in == epoch && line.widths.contains(width) && !line.heading.running)
            .then(|| line.clone())
    }

    pub fn keep_line(&mut self, id: RowId, epoch: u64, line: Line) -> Arc<Line> {
        let line = Arc::new(line);
        self.lines.insert(id, (line.clone(), epoch, self.frame));
        line
    }

    pub fn height(&mut self, ui: &Ui, column: &Column<'_>, rows: &Rows, id: RowId) -> f32 {
        let line = column.theme.control_height;
        let Some(section) = rows.section(id) else { return line };
        if let Some(layout) = self.get(ui, column, id, section) {
            let pictures = column
                .pictures(layout)
                .map(|file| IMAGE_GAP + content::image_height(ui, &file, column.width));
            return (layout.above + layout.sheet.height + pictures.sum::<f32>() + layout.below)
                .ceil();
        }
        let guess = match section.kind {
            Kind::Text(_) | Kind::Echo(_) => return line + 8.0,
            Kind::Run { .. } | Kind::Header { .. } | Kind::Footer => return line,
            Kind::ChangedFiles => return line + 4.0,
            Kind::Cause(_) => return column.theme.code_line_height,
            Kind::Switch | Kind::Note(_) | Kind::Working | Kind::DiffTitle { .. } => return line,
            Kind::Image(index) => {
                let file =
                    column.source.message(id).and_then(|message| file_at(message, id, index));
                IMAGE_GAP + file.map_or(0.0, |file| content::image_height(ui, file, column.width))
            }
            Kind::Labels | Kind::EchoLabels(_) | Kind::Tokens { .. } | Kind::Gap(_) => line + 2.0,
            Kind::Error(..) | Kind::Reverted | Kind::Retrying | Kind::HostBody => 4.0 * line,
        };
        self.drawn_heights.get(&id).map_or(guess, |(height, _)| *height)
    }

    /// Whether diffs were side by side in the last frame.
    pub fn side_by_side(&self) -> bool {
        self.options.0
    }

    pub fn set_drawn_height(&mut self, id: RowId, height: f32) {
        self.drawn_heights.insert(id, (height, self.frame));
    }
}

/// What a row's sheet depends on, if it has one.
fn version(id: RowId, section: &Section) -> Option<(u64, Edges)> {
    if let Kind::DiffTitle { additions, deletions } = section.kind {
        return Some((
            u64::from(additions) << 32 | u64::from(deletions),
            Edges { top: true, bottom: false },
        ));
    }
    let text = section.text.as_ref()?;
    let mut edges = Edges::of(id.index, text.parsed.rows());
    if let Some(folded) = text.folded() {
        edges.top |= id.index == folded.end;
        edges.bottom |= id.index + 1 == folded.start;
        if folded.contains(&id.index) {
            return None;
        }
    }
    Some((text.revision(id.index), edges))
}

impl Column<'_> {
    pub fn side_by_side(&self) -> bool {
        self.source.state.preferences().content.side_by_side && self.width >= SIDE_BY_SIDE_WIDTH
    }

    pub fn words(&self) -> Words<'_> {
        Words { state: self.source.state, session: self.source.session, texts: self.texts }
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.source.state.files().find(Some(self.source.session), path).is_ok()
    }

    /// Those of a row's images that have been read.
    pub fn pictures(&self, layout: &RowLayout) -> impl Iterator<Item = Attachment> {
        let Source { state, session, .. } = self.source;
        layout.pictures.iter().filter_map(|path| {
            let file = state.files().find(Some(session), path).ok()?;
            let mut picture = Attachment::new(&file.path);
            picture.data = Some(state.files().content(&file)?.clone().ok()?);
            Some(picture)
        })
    }

    pub fn diff_at(&self, id: RowId) -> Option<&FileDiff> {
        let Key { part, slot: Slot::Diff(index, _) } = id.key else { return None };
        tool_at(self.source.message(id)?, part)?.details.diffs.get(index)
    }

    pub fn lay_out(&self, ui: &Ui, id: RowId, section: &Section) -> Option<RowLayout> {
        let (_, edges) = version(id, section)?;
        let space = |points: f32, applies: bool| if applies { points } else { 0.0 };
        let layout = |sheet, above, below| RowLayout {
            sheet,
            edges,
            above: space(above, edges.top),
            below: space(below, edges.bottom),
            indent: 0.0,
            in_bubble: false,
            pictures: Vec::new(),
            marks: Default::default(),
        };
        let Some(text) = &section.text else {
            let diff = self.diff_at(id)?;
            let title = self.words().title_of(diff);
            let frame = Edges { top: true, bottom: !has_lines(diff) };
            let reserved =
                if self.width >= SIDE_BY_SIDE_WIDTH { self.theme.control_height } else { 0.0 };
            let sheet = Sheet::diff_header(ui, self.texts, &title, self.width, reserved, frame);
            return Some(RowLayout { below: space(8.0, frame.bottom), ..layout(sheet, 2.0, 0.0) });
        };
        let voice = match section.kind {
            Kind::Text(voice) => voice,
            _ => Voice::User,
        };
        // Prose below a header lines up with the header's text; frames take the whole width.
        let indent = self.theme.icon_size + 6.0;
        let message = self.source.message(id).map(|message| &message.id);
        let owner =
            content::Owner { id: egui::Id::NULL.with((message, id.key)), texts: self.texts };
        let aside = |sheet| RowLayout { indent, ..layout(sheet, 0.0, 8.0) };
        Some(match (&text.parsed, voice) {
            (Parsed::Markdown(blocks), Voice::Aside) if text.is_code() => {
                let (above, below) =
                    if matches!(id.key.slot, Slot::Comment(..)) { (10.0, 0.0) } else { (2.0, 8.0) };
                layout(
                    Sheet::markdown(ui, owner, blocks, id.index, self.width, Tone::Normal),
                    above,
                    below,
                )
            }
            (Parsed::Markdown(blocks), Voice::Aside) => aside(Sheet::markdown(
                ui,
                owner,
                blocks,
                id.index,
                self.width - indent,
                Tone::Muted,
            )),
            (Parsed::Markdown(blocks), _) => RowLayout {
                pictures: blocks.get(id.index).map(pictures_in).unwrap_or_default(),
                ..layout(
                    Sheet::markdown(ui, owner, blocks, id.index, self.width, Tone::Normal),
                    6.0,
                    2.0,
                )
            },
            (Parsed::Plain(chunks), Voice::User) => {
                let width = (self.width * 0.86).round() - 2.0 * BUBBLE_PADDING.x;
                let mut sheet = Sheet::plain(ui, chunks.get(id.index)?, width, Tone::Normal);
                let used = if text.parsed.rows() == 1 { sheet.hug_text() } else { width };
                let bubble = layout(sheet, 10.0 + BUBBLE_PADDING.y, BUBBLE_PADDING.y);
                RowLayout {
                    indent: self.width - BUBBLE_PADDING.x - used,
                    in_bubble: true,
                    ..bubble
                }
            }
            (Parsed::Plain(chunks), _) => {
                aside(Sheet::plain(ui, chunks.get(id.index)?, self.width - indent, Tone::Muted))
            }
            (Parsed::Terminal(terminal), _) => layout(
                Sheet::terminal(ui, terminal.chunks().get(id.index)?, self.width, edges),
                2.0,
                8.0,
            ),
            (Parsed::Diff(diff), _) => {
                let (path, frame) = (&self.diff_at(id)?.file, Edges { top: false, ..edges });
                layout(
                    Sheet::diff(ui, diff, id.index, path, self.side_by_side(), self.width, frame),
                    0.0,
                    8.0,
                )
            }
        })
    }
}

fn pictures_in(block: &markdown::Block) -> Vec<String> {
    let markdown::Kind::Prose(inline) = &block.kind else { return Vec::new() };
    let targets =
        inline.spans.iter().filter(|span| span.style.image).filter_map(|span| span.link.as_deref());
    let mut paths: Vec<_> = targets
        .filter_map(|target| match Target::of(target) {
            Target::File { path, .. } if content::names_image(&path) => Some(path),
            _ => None,
        })
        .collect();
    paths.dedup();
    paths.truncate(MOST_PICTURES);
    paths
}

pub(super) fn file_at(message: &Message, id: RowId, index: usize) -> Option<&Attachment> {
    match &message.body {
        Body::User(prompt) => prompt.files.get(index),
        _ => tool_at(message, id.key.part)?.files.get(index),
    }
}
