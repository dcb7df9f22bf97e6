//! A whole text or diff in an ordinary layout, for dialogs and docks. Only its visible rows are
//! laid out.

use std::collections::HashMap;

use egui::{Id, Rect, Ui, mutex::Mutex, vec2};
use egui_agent_state::{HostEvent, model::FileDiff};

use super::{
    Copied, Edges, Marks, Selection, Sheet, SheetEvent, Tone,
    parse::{diff::Diff, markdown::Blocks},
    shared,
};
use crate::{Texts, base::scrolling::input::unclaimed_swipe};

/// These are measured even while out of view, so that a short document has its true height.
const MEASURED_ROWS: usize = 24;

/// Returns the event for a file link that was clicked.
pub(crate) fn show_markdown(ui: &mut Ui, texts: &Texts, id: Id, text: &str) -> Option<HostEvent> {
    with_document(ui, id, text, Blocks::new, |ui, blocks, rows| {
        let sheet = |ui: &Ui, index, width| {
            Sheet::markdown(ui, super::Owner { id, texts }, blocks, index, width, Tone::Normal)
        };
        match rows.show(ui, id, texts, blocks.len(), 60.0, sheet)? {
            (_, SheetEvent::OpenFile { path, line, last_line }) => {
                Some(HostEvent::open_lines(path, line, last_line))
            }
            (index, SheetEvent::CopyCode) => {
                ui.ctx().copy_text(blocks.code_around(index));
                None
            }
        }
    })
}

/// A short text without its Markdown marks, for a label.
pub(crate) fn unmarked(text: &str) -> String {
    if !text.contains(['*', '`', '_', '~']) {
        return text.to_owned();
    }
    let blocks = Blocks::new(text);
    match blocks
        .iter()
        .next()
        .filter(|block| blocks.len() == 1 && block.nesting.is_empty())
        .map(|block| block.plain_text())
    {
        Some(plain) if !plain.trim().is_empty() => plain,
        _ => text.to_owned(),
    }
}

pub(crate) fn show_diff(ui: &mut Ui, texts: &Texts, id: Id, file: &FileDiff) {
    with_document(ui, id.with(&file.file), &file.patch, Diff::parse, |ui, diff, rows| {
        let count = diff.chunk_count() + 1;
        let sheet = |ui: &Ui, index: usize, width| {
            let edges = Edges::of(index, count);
            match index.checked_sub(1) {
                None => Sheet::diff_header(ui, texts, file, width, 0.0, edges),
                Some(chunk) => Sheet::diff(ui, diff, chunk, &file.file, false, width, edges),
            }
        };
        if rows.show(ui, id.with(&file.file), texts, count, 320.0, sheet).is_some() {
            ui.ctx().copy_text(file.patch.clone());
        }
    });
}

struct Document<T> {
    source: String,
    parsed: T,
    rows: Rows,
    shown_in: u64,
}

fn with_document<T: Send + Sync + 'static, R>(
    ui: &mut Ui,
    id: Id,
    source: &str,
    parse: fn(&str) -> T,
    show: impl FnOnce(&mut Ui, &T, &mut Rows) -> R,
) -> R {
    let documents = shared::<Mutex<HashMap<Id, Document<T>>>>(ui.ctx());
    let pass = ui.ctx().cumulative_pass_nr();
    let kept = documents.lock().remove(&id).filter(|document| document.source == source);
    let mut document = kept.unwrap_or_else(|| Document {
        source: source.to_owned(),
        parsed: parse(source),
        rows: Rows::default(),
        shown_in: pass,
    });
    document.shown_in = pass;
    let result = show(ui, &document.parsed, &mut document.rows);
    let mut documents = documents.lock();
    documents.retain(|_, other| other.shown_in + 1 >= pass);
    documents.insert(id, document);
    result
}

#[derive(Default)]
struct Rows {
    heights: Vec<Option<f32>>,
    visible: HashMap<usize, Sheet>,
    selection: Selection<usize>,
}

impl Rows {
    fn show(
        &mut self,
        ui: &mut Ui,
        id: Id,
        texts: &Texts,
        count: usize,
        estimate: f32,
        build: impl Fn(&Ui, usize, f32) -> Sheet,
    ) -> Option<(usize, SheetEvent)> {
        let (corner, width) = (ui.available_rect_before_wrap().min, ui.available_width());
        if self.selection.begin(ui, !ui.ctx().text_edit_focused())
            && let Some((first, last)) = self.selection.rows()
        {
            let mut copy = Copied::default();
            for index in *first..=*last {
                self.selection.append(&mut copy, &index, &build(ui, index, width));
            }
            copy.finish(ui.ctx());
        }
        self.heights.resize(count, None);
        let mut kept = std::mem::take(&mut self.visible);
        let (mut y, mut event) = (0.0, None);
        for (index, height) in self.heights.iter_mut().enumerate() {
            let origin = corner + vec2(0.0, y);
            let rect = Rect::from_min_size(origin, vec2(width, height.unwrap_or(estimate)));
            if ui.clip_rect().intersects(rect) || (height.is_none() && index < MEASURED_ROWS) {
                let sheet = kept.remove(&index).filter(|sheet| sheet.fits(ui, width));
                let mut sheet = sheet.unwrap_or_else(|| build(ui, index, width));
                let ids = [id, id.with(index)];
                let selected = self.selection.track(ui, ids[1], &index, &sheet, origin);
                let marks = Marks { selected, ..Marks::default() };
                event = sheet.show(ui, origin, ids, texts, &marks).map(|e| (index, e)).or(event);
                *height = Some(sheet.height);
                self.visible.insert(index, sheet);
            }
            y += height.unwrap_or(estimate);
        }
        let (_, all) = ui.allocate_space(vec2(width, y));
        self.selection.offer(ui, id.with("copy"), texts, None);
        let scroll = self.selection.edge_scroll(ui, ui.clip_rect())
            - unclaimed_swipe(ui, all).unwrap_or(0.0);
        if scroll != 0.0 {
            ui.scroll_with_delta_animation(
                vec2(0.0, -scroll),
                egui::style::ScrollAnimation::none(),
            );
        }
        event
    }
}
