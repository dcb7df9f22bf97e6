//! Selects text by keyboard, and copies, quotes or comments on what is selected.

use egui::{Response, Ui};
use egui_agent_state::{Position, backend::Capability, model::MessageId};

use super::{
    Click,
    rules::{ErrorSource, Kind, Reader, RowId, Slot},
    sheets::Column,
};
use crate::{
    Action,
    base::{Command, labels::relative_path},
    content::{Copied, PickedLines, Rows, Selection, Sheet},
};

#[derive(Default)]
pub(super) struct Selecting {
    pub selection: Selection<RowId>,
    /// The user has asked for a quotation or a comment by its key.
    pub wants_quote: bool,
}

/// A selection that reaches across history that is not loaded.
pub(super) struct Excerpt {
    pub head: String,
    /// The messages between these two are missing. Without the first, all before the second are.
    pub between: (Option<MessageId>, MessageId),
    pub tail: String,
}

/// Before every row, loaded or not.
fn beginning() -> RowId {
    RowId::start_of(Position(i64::MIN / 2))
}

impl Rows for (&Column<'_>, &mut Reader) {
    type Id = RowId;

    fn end(&mut self, forward: bool) -> Option<RowId> {
        if forward { self.1.rows.last(self.0.source) } else { Some(beginning()) }
    }

    fn beside(&mut self, id: RowId, forward: bool) -> Option<RowId> {
        let (rows, source) = (&mut self.1.rows, self.0.source);
        if forward { rows.next(source, id) } else { rows.previous(source, id) }
    }

    fn lay_out(&self, ui: &Ui, id: RowId) -> Option<Sheet> {
        Some(self.0.lay_out(ui, id, self.1.rows.section(id)?)?.sheet)
    }
}

impl Selecting {
    pub fn take_keys(
        &mut self,
        ui: &Ui,
        list: &Response,
        column: &Column<'_>,
        reader: &mut Reader,
    ) {
        let in_view = reader.placed().to_vec();
        let caret = self.selection.take_keys(ui, list, &mut (column, &mut *reader), &in_view);
        if let Some((row, offset)) = caret {
            reader.keep_in_view(row, offset..offset + 2.0 * column.theme.line_height);
        }
    }

    pub fn copy(&self, ui: &Ui, column: &Column<'_>, reader: &mut Reader) -> Option<Click> {
        let [anchor, head] = self.selection.ends()?;
        if anchor == (beginning(), 0) && head.1 == usize::MAX {
            return Some(Click::Perform(Action::CopySession));
        }
        match self.gather(ui, column, reader, &mut PickedLines::default())? {
            Ok(text) if text.is_empty() => {}
            Ok(text) => ui.ctx().copy_text(text),
            Err(excerpt) => return Some(Click::Complete(Action::CopySession, excerpt)),
        }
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
        let mut lines = PickedLines::default();
        let text = self.gather(ui, column, reader, &mut lines)?;
        let comment = lines.into_comment().filter(|_| self.is_for_comment(column));
        self.selection.clear();
        Some(match (comment, text) {
            (Some(comment), _) => Click::Pass(Command::Comment(comment)),
            (None, Ok(text)) => Click::Pass(Command::Quote(text)),
            (None, Err(excerpt)) => Click::Complete(Action::QuoteSelection, excerpt),
        })
    }

    /// The selected text, or as much as is loaded. Its lines of diffs are added to `lines`.
    fn gather(
        &self,
        ui: &Ui,
        column: &Column<'_>,
        reader: &mut Reader,
        lines: &mut PickedLines,
    ) -> Option<Result<String, Excerpt>> {
        let (source, (&first, &last)) = (column.source, self.selection.rows()?);
        let directory = source.state.directory_of(Some(source.session)).unwrap_or_default();
        let name = |position| Some(source.transcript.get(position)?.id.clone());
        let (mut copy, mut excerpt) = (Copied::default(), None::<Excerpt>);
        let mut row = reader.rows.at_or_after(source, first);
        while let Some(id) = row.filter(|id| *id <= last) {
            let section = reader.rows.section(id)?;
            if let Kind::Gap(gap) = section.kind {
                // What is loaded between two gaps is read again with them.
                let (text, before) = (std::mem::take(&mut copy).into_text(), name(gap.before)?);
                let (head, after) =
                    excerpt.map_or((text, gap.after.and_then(name)), |it| (it.head, it.between.0));
                excerpt = Some(Excerpt { head, between: (after, before), tail: String::new() });
            } else if let Some(layout) = column.lay_out(ui, id, section) {
                if id.index == 0 {
                    copy.end_line();
                }
                self.selection.append(&mut copy, &id, &layout.sheet);
                if let Some(diff) = column.diff_at(id) {
                    let path = relative_path(&diff.file, directory);
                    self.selection.pick(lines, path, &id, &layout.sheet);
                }
            } else if let Some(text) = words_of(column, id, &section.kind) {
                copy.add_line(&text);
            } else if section.text.is_some() {
                copy.mark_omission();
            }
            row = reader.rows.next(source, id);
        }
        Some(match excerpt {
            Some(excerpt) => Err(Excerpt { tail: copy.into_text(), ..excerpt }),
            None => Ok(copy.into_text()),
        })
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
