//! Cuts code blocks into parts.

use std::{mem::take, ops::Range, sync::Arc};

use pulldown_cmark::CodeBlockKind;

use super::{
    Code, Inline, Kind, Style, formula_body,
    split::{PART_BYTES, Splitter, Within},
};
use crate::content::parse::plain_chunk;

const CODE_LINES: usize = 16;
/// A longer diagram shows as its source.
const DIAGRAM_BYTES: usize = 8192;

pub(super) struct OpenFence {
    code: Code,
    lines: usize,
    start: usize,
    /// The opening line, if parsing can restart within this block.
    opening: Option<Range<usize>>,
}

impl Code {
    fn begins(&self, language: &str) -> bool {
        self.part == 0
            && self.info.split(' ').next().is_some_and(|it| it.eq_ignore_ascii_case(language))
    }

    fn may_be_diagram(&self) -> bool {
        self.begins("mermaid")
    }

    /// What a `math` fence stands for, if that fits in a row.
    fn formula(&self) -> Option<Inline> {
        let text = Some(self.text.trim()).filter(|text| self.begins("math") && !text.is_empty())?;
        let text =
            if formula_body(text).is_some() { text.into() } else { format!("$$\n{text}\n$$") };
        let mut inline = Inline::default();
        inline.push(&text, Style { formula: true, ..Style::default() }, None);
        (plain_chunk(&text) == text.len()).then_some(inline)
    }
}

impl Splitter<'_> {
    pub fn start_code(&mut self, kind: &CodeBlockKind<'_>, start: usize, line: Option<usize>) {
        let (info, line) = match kind {
            CodeBlockKind::Fenced(info) => (Arc::from(&**info), line),
            CodeBlockKind::Indented => (Arc::from(""), None),
        };
        let (start, opening, part) = match take(&mut self.resumed) {
            Within::Fence { opening, part } => (self.restart.offset, Some(opening), part),
            _ => {
                let line = line.filter(|line| *line == start);
                let end = line.and_then(|line| self.text[line..].find('\n'));
                let opening = end.map(|end| start..start + end + 1);
                let lone_return =
                    |line: &Range<usize>| self.text[line.clone()].trim_end().contains('\r');
                (start, opening.filter(|line| !lone_return(line)), 0)
            }
        };
        let code = Code { info, text: String::new(), part, last: false, is_diagram: false };
        self.code = Some(OpenFence { code, lines: 0, start, opening });
    }

    pub fn code_text(&mut self, text: &str, range: Range<usize>) {
        let Some(mut open) = self.code.take() else { return };
        let mut rest = text;
        while !rest.is_empty() {
            let at = range.end.saturating_sub(rest.len()).max(range.start);
            let filled = open.code.text.len();
            let at_line_start = open.code.text.ends_with('\n');
            let stays_whole = open.code.may_be_diagram();
            let most = if stays_whole { DIAGRAM_BYTES } else { 2 * PART_BYTES };
            let lines = if open.code.begins("math") { 2 * CODE_LINES } else { CODE_LINES };
            let full = !stays_whole && (open.lines >= lines || filled >= PART_BYTES);
            if (at_line_start && full) || filled >= most {
                let text = take(&mut open.code.text);
                let code = Code { text, is_diagram: stays_whole, ..open.code.clone() };
                self.emit(Kind::Code(code), open.start..at, open.code.part > 0);
                (open.start, open.lines) = (at, 0);
                open.code.part += 1;
                if let Some(opening) = open.opening.clone()
                    && self.text.get(..at).is_some_and(|before| before.ends_with('\n'))
                {
                    self.may_restart(at, Within::Fence { opening, part: open.code.part });
                }
            }
            let window = &rest[..rest.ceil_char_boundary(most - open.code.text.len())];
            let length = window.find('\n').map_or(window.len(), |end| end + 1);
            open.code.text.push_str(&rest[..length]);
            open.lines += usize::from(open.code.text.ends_with('\n'));
            rest = &rest[length..];
        }
        self.code = Some(open);
    }

    pub fn end_code(&mut self, end: usize) {
        let Some(OpenFence { code, start, .. }) = self.code.take() else { return };
        let is_closed = || {
            let last_line = self.text.get(start..end)?.trim_end().rsplit_once('\n')?.1;
            let fence = last_line.trim_start_matches([' ', '\t', '>']);
            Some(fence.starts_with(['`', '~']) && !code.text.trim_end().ends_with(fence))
        };
        if let Some(formula) = code.formula().filter(|_| is_closed() == Some(true)) {
            return self.emit(Kind::Prose(formula), start..end, false);
        }
        let (is_diagram, joined) =
            (code.may_be_diagram() && is_closed() == Some(true), code.part > 0);
        self.emit(Kind::Code(Code { last: true, is_diagram, ..code }), start..end, joined);
    }
}
