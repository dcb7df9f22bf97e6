//! Puts the selected parts of rows together as text.

use std::ops::Range;

use super::{Sheet, selection::Selected, sheet::Column};

/// Pieces of text, each with its sign if it is a line of a diff.
#[derive(Default)]
pub(crate) struct Copied(Vec<(Option<char>, String)>);

impl Copied {
    fn is_at_line_start(&self) -> bool {
        self.0.last().is_none_or(|(_, text)| text.ends_with('\n'))
    }

    fn push(&mut self, sign: Option<char>, text: String) {
        if !text.is_empty() {
            self.0.push((sign, text));
        }
    }

    pub(crate) fn end_line(&mut self) {
        if !self.is_at_line_start() {
            self.push(None, "\n".to_owned());
        }
    }

    /// Adds what a row says that is no selectable text, such as a header.
    pub(crate) fn add_line(&mut self, text: &str) {
        self.end_line();
        self.push(None, format!("{}\n", text.trim()));
    }

    /// Stands for text that lies within the selection, but is folded away.
    pub(crate) fn mark_omission(&mut self) {
        self.add_line("[…]");
    }

    /// `goes_on` says that the selection reaches into a later row.
    pub(super) fn add(
        &mut self,
        sheet: &Sheet,
        Selected { chars, column }: Selected,
        goes_on: bool,
    ) {
        let lead = match self.0.is_empty() {
            // The first of several list items keeps its marker, like the others.
            true if goes_on && chars.start == 0 => sheet.lead.trim_start_matches('\n'),
            true => "",
            false => sheet
                .lead
                .strip_prefix('\n')
                .filter(|_| self.is_at_line_start())
                .unwrap_or(&sheet.lead),
        };
        self.push(None, lead.to_owned());
        let part = |range: Range<usize>| {
            sheet
                .text()
                .chars()
                .take(range.end.min(chars.end))
                .skip(range.start.max(chars.start))
                .collect()
        };
        if sheet.signs.is_empty() {
            self.push(None, part(chars.clone()));
        }
        for (line, sign) in &sheet.signs {
            if !matches!((column, sign), (Some(Column::Old), '+') | (Some(Column::New), '-')) {
                self.push(
                    Some(*sign).filter(|sign| *sign != '@' && self.is_at_line_start()),
                    part(line.clone()),
                );
            }
        }
    }

    /// Old and new lines together keep their signs.
    pub(crate) fn into_text(self) -> String {
        let has = |sign| self.0.iter().any(|(it, _)| *it == Some(sign));
        let (is_mixed, mut copy) = (has('+') && has('-'), String::new());
        for (sign, text) in &self.0 {
            copy.extend(sign.filter(|_| is_mixed));
            copy.push_str(text);
        }
        copy
    }

    /// Puts it on the clipboard, unless it is empty.
    pub(crate) fn finish(self, ctx: &egui::Context) {
        let copy = self.into_text();
        if !copy.is_empty() {
            ctx.copy_text(copy);
        }
    }
}
