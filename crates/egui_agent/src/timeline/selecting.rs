//! Selects text by keyboard, and copies, quotes or comments on what is selected.

use egui::{Key, Modifiers, Ui};
use egui_agent_state::backend::Capability;

use super::{
    Click,
    rules::{ErrorSource, Kind, Reader, RowId},
    sheets::Column,
};
use crate::{
    Action,
    base::{Command, labels::relative_path, list::take_key},
    content::{Copied, PickedLines, Selection, Sheet},
    timeline::rules::Slot,
};

type Spot = (RowId, usize);

#[derive(Default)]
pub(super) struct Selecting {
    pub selection: Selection<RowId>,
    /// The ends that Select all has set.
    whole: Option<[Spot; 2]>,
    /// The user has asked for a quotation or a comment by its key.
    pub wants_quote: bool,
}

impl Selecting {
    pub fn take_keys(&mut self, ui: &Ui, column: &Column<'_>, reader: &mut Reader) {
        if take_key(ui.ctx(), Modifiers::COMMAND, Key::A)
            && let Some((first, _)) = column.source.transcript.range(..).next()
            && let Some(last) = reader.rows.last(column.source)
        {
            self.selection.set((RowId::start_of(first), 0), (last, usize::MAX));
            self.whole = self.selection.ends().copied();
        }
        for key in [Key::ArrowLeft, Key::ArrowRight, Key::ArrowUp, Key::ArrowDown] {
            while take_key(ui.ctx(), Modifiers::SHIFT, key) {
                self.extend(ui, column, reader, key);
            }
        }
    }

    /// Moves the selection's end. Without one, it starts at the edge of what is in view.
    fn extend(
        &mut self,
        ui: &Ui,
        column: &Column<'_>,
        reader: &mut Reader,
        key: Key,
    ) -> Option<()> {
        let forward = matches!(key, Key::ArrowRight | Key::ArrowDown);
        let sheet = |reader: &Reader, id| -> Option<Sheet> {
            let sheet = column.lay_out(ui, id, reader.rows.section(id)?)?.sheet;
            (sheet.length() > 0).then_some(sheet)
        };
        let edge = |reader: &Reader, id| {
            Some((id, if forward { 0 } else { sheet(reader, id)?.length() }))
                .filter(|_| sheet(reader, id).is_some())
        };
        let [anchor, (mut row, mut at)] = self.selection.ends().copied().or_else(|| {
            let mut in_view = reader.placed().iter().filter_map(|row| edge(reader, row.id));
            Some([if forward { in_view.next() } else { in_view.next_back() }?; 2])
        })?;
        let is_at_edge =
            sheet(reader, row).is_none_or(|it| if forward { at >= it.length() } else { at == 0 });
        if is_at_edge {
            (row, at) = loop {
                row = if forward {
                    reader.rows.next(column.source, row)
                } else {
                    reader.rows.previous(column.source, row)
                }?;
                if let Some(spot) = edge(reader, row) {
                    break spot;
                }
            };
        }
        let text = sheet(reader, row)?;
        at = match key {
            Key::ArrowLeft => at.min(text.length()).saturating_sub(1),
            Key::ArrowRight => at + 1,
            _ => text.char_beyond_line(at, forward).unwrap_or(if forward {
                text.length()
            } else {
                0
            }),
        };
        self.selection.set(anchor, (row, at));
        let near = at.min(text.length() - 1);
        reader.keep_in_view(
            row,
            text.offset_of(near..near + 1).unwrap_or(0.0),
            2.0 * column.theme.line_height,
        );
        Some(())
    }

    /// Everything includes the history that is not loaded, which only an export reads.
    pub fn copy(&self, ui: &Ui, column: &Column<'_>, reader: &mut Reader) -> Option<Click> {
        if self.selection.ends() == self.whole.as_ref() {
            return Some(Click::Perform(Action::CopySession));
        }
        self.gather(ui, column, reader)?.0.finish(ui.ctx());
        None
    }

    /// Whether it lies in one diff, and the agent can take a comment on that.
    pub fn is_for_comment(&self, column: &Column<'_>) -> bool {
        let is_in_one_diff = |(first, last): (&RowId, &RowId)| {
            (first.place, first.key) == (last.place, last.key)
                && matches!(first.key.slot, Slot::Diff(_, true))
        };
        self.selection.rows().is_some_and(is_in_one_diff)
            && column.source.state.supports(Capability::Attachments)
    }

    pub fn quote(&mut self, ui: &Ui, column: &Column<'_>, reader: &mut Reader) -> Option<Click> {
        let (text, lines) = self.gather(ui, column, reader)?;
        let diff =
            column.diff_at(*self.selection.rows()?.0).filter(|_| self.is_for_comment(column));
        let directory =
            column.source.state.directory_of(Some(column.source.session)).unwrap_or_default();
        let comment =
            diff.and_then(|diff| lines.into_comment(relative_path(&diff.file, directory)));
        self.selection.clear();
        Some(Click::Pass(
            comment.map_or_else(|| Command::Quote(text.into_text()), Command::Comment),
        ))
    }

    fn gather(
        &self,
        ui: &Ui,
        column: &Column<'_>,
        reader: &mut Reader,
    ) -> Option<(Copied, PickedLines)> {
        let (&first, &last) = self.selection.rows()?;
        let (mut copy, mut lines) = (Copied::default(), PickedLines::default());
        let mut row = reader.rows.at_or_after(column.source, first);
        while let Some(id) = row.filter(|id| *id <= last) {
            let section = reader.rows.section(id)?;
            if let Some(layout) = column.lay_out(ui, id, section) {
                if id.index == 0 {
                    copy.end_line();
                }
                self.selection.append(&mut copy, &id, &layout.sheet);
                self.selection.pick(&mut lines, &id, &layout.sheet);
            } else if let Some(text) = words_of(column, id, &section.kind) {
                copy.add_line(&text);
            }
            row = reader.rows.next(column.source, id);
        }
        Some((copy, lines))
    }
}

/// What a row says that has no selectable text of its own.
pub(super) fn words_of(column: &Column<'_>, id: RowId, kind: &Kind) -> Option<String> {
    let words = column.words();
    Some(match kind {
        Kind::Header { .. } | Kind::Switch => {
            let heading = words.heading(column.source.message(id)?, id.key.part);
            format!("{} {}", heading.title, heading.subject)
        }
        Kind::Error(source, error) => words.error(*source, error).join("\n"),
        Kind::Cause(error) => words.error(ErrorSource::Tool, error).join("\n"),
        Kind::Note(note) => words.note(*note).title,
        _ => return None,
    })
}
