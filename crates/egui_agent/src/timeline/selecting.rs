//! What the timeline's selection copies, quotes or comments on.

use egui::Ui;
use egui_agent_state::{backend::Capability, model::MessageId};

use super::{
    Click,
    rules::{self, ErrorSource, Kind, Reader, RowId, Slot, Source},
    sheets::{Column, version},
};
use crate::{
    Action,
    base::{Command, labels::relative_path, scrolling::List},
    content::{Copied, RowList, Rows, Sheet},
};

/// A selection that reaches across history that is not loaded.
pub(super) struct Excerpt {
    pub head: String,
    /// The messages between these two are missing. Without the first, all before the second are.
    pub between: (Option<MessageId>, MessageId),
    pub tail: String,
}

/// The rows of the session, as the selection walks through them.
pub(super) struct Selectable<'a> {
    column: &'a Column<'a>,
    rows: (&'a mut rules::Rows, Source<'a>),
    /// Set once the selection has crossed history that is not loaded.
    excerpt: Option<Excerpt>,
}

impl List for Selectable<'_> {
    type Id = RowId;

    fn end(&mut self, forward: bool) -> Option<RowId> {
        self.rows.end(forward)
    }

    fn beside(&mut self, id: RowId, forward: bool) -> Option<RowId> {
        self.rows.beside(id, forward)
    }

    fn at_or_after(&mut self, id: RowId) -> Option<RowId> {
        self.rows.at_or_after(id)
    }
}

impl Rows for Selectable<'_> {
    fn lay_out(&self, ui: &Ui, id: RowId) -> Option<Sheet> {
        self.column.lay_out(ui, id, self.rows.0.section(id)?)
    }

    fn path(&self, id: RowId) -> Option<&str> {
        Some(relative_path(&self.column.diff_at(id)?.file, self.column.directory()))
    }

    fn describe(&mut self, id: RowId, copied: &mut Copied) {
        let Some(section) = self.rows.0.section(id) else { return };
        let name = |position| Some(self.column.source.transcript.get(position)?.id.clone());
        if let Kind::Gap(gap) = section.kind
            && let Some(before) = name(gap.before)
        {
            // What is loaded between two gaps is read again with them.
            let first = (std::mem::take(copied).into_text(), gap.after.and_then(name));
            let (head, after) = self.excerpt.take().map_or(first, |it| (it.head, it.between.0));
            self.excerpt = Some(Excerpt { head, between: (after, before), tail: String::new() });
        } else if version(id, section).is_some() {
            if id.index == 0 {
                copied.end_line();
            }
        } else if let Some(text) = words_of(self.column, id, &section.kind) {
            copied.add_line(&text);
        } else if section.text.is_some() {
            copied.mark_omission();
        }
    }
}

impl<'a> Selectable<'a> {
    pub fn new(column: &'a Column<'a>, reader: &'a mut Reader) -> Self {
        Self { column, rows: (&mut reader.rows, column.source), excerpt: None }
    }

    pub fn copy(mut self, ui: &Ui, list: &RowList<RowId>) -> Option<Click> {
        let [anchor, head] = list.selection.ends()?;
        if anchor == (self.end(false)?, 0) && head.1 == usize::MAX {
            return Some(Click::Pass(Command::Perform(Action::CopySession)));
        }
        let copied = list.gather(ui, &mut self);
        let Some(excerpt) = self.excerpt else {
            copied.finish(ui.ctx());
            return None;
        };
        Some(Click::Complete(Action::CopySession, Excerpt { tail: copied.into_text(), ..excerpt }))
    }

    pub fn quote(mut self, ui: &Ui, list: &mut RowList<RowId>) -> Option<Click> {
        list.selection.rows()?;
        let copied = list.gather(ui, &mut self);
        let comment = copied.comment().filter(|_| is_for_comment(list, self.column));
        list.selection.clear();
        Some(match (comment, self.excerpt, copied.into_text()) {
            (Some(comment), ..) => Click::Pass(Command::Comment(comment)),
            (None, None, text) => Click::Pass(Command::Quote(text)),
            (None, Some(excerpt), tail) => {
                Click::Complete(Action::QuoteSelection, Excerpt { tail, ..excerpt })
            }
        })
    }
}

/// Whether the selection lies in one diff, and the agent can take a comment on that.
pub(super) fn is_for_comment(list: &RowList<RowId>, column: &Column<'_>) -> bool {
    let is_in_one_diff = |(first, last): (RowId, RowId)| {
        (first.place, first.key) == (last.place, last.key)
            && matches!(first.key.slot, Slot::Diff(_, true))
    };
    list.selection.rows().is_some_and(is_in_one_diff)
        && column.source.state.supports(Capability::Attachments)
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
