//! Styled text within a block.

use std::{ops::Range, sync::Arc};

use super::address::{bare_address, destination_of};
use crate::content::parse::plain_chunk;

/// Text without its markup, and the spans that cover it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Inline {
    pub text: String,
    pub spans: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub range: Range<usize>,
    pub style: Style,
    /// The destination of a link or an image, as written.
    pub link: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub strong: bool,
    pub emphasis: bool,
    pub struck: bool,
    pub code: bool,
    /// A key of the keyboard.
    pub key: bool,
    pub raised: bool,
    pub lowered: bool,
    /// In the muted colour, as a footnote's mark is.
    pub muted: bool,
    /// TeX, with the signs around it.
    pub formula: bool,
    /// It stands for the image that it links to.
    pub image: bool,
}

impl Inline {
    pub fn push(&mut self, text: &str, style: Style, link: Option<&Arc<str>>) {
        if text.is_empty() {
            return;
        }
        let start = self.text.len();
        self.text.push_str(text);
        let end = self.text.len();
        match self.spans.last_mut() {
            Some(last) if last.style == style && last.link.as_ref() == link => last.range.end = end,
            _ => self.spans.push(Span { range: start..end, style, link: link.cloned() }),
        }
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let mut part = Self::default();
        let first = self.spans.partition_point(|span| span.range.end <= range.start);
        for span in self.spans[first..].iter().take_while(|span| span.range.start < range.end) {
            let shared = span.range.start.max(range.start)..span.range.end.min(range.end);
            part.push(&self.text[shared], span.style, span.link.as_ref());
        }
        part
    }

    /// In pieces of a row's size. Only a formula that is larger than that is cut.
    pub(super) fn parts(&self) -> impl Iterator<Item = Self> {
        let (text, mut start) = (self.text.trim_end_matches('\n'), 0);
        std::iter::from_fn(move || {
            let end = start + plain_chunk(text.get(start..).filter(|rest| !rest.is_empty())?);
            let span = self.spans.get(self.spans.partition_point(|span| span.range.end <= end));
            let formula = span.filter(|span| span.style.formula && span.range.start > start);
            let end = formula.map_or(end, |span| span.range.start.min(end));
            Some(self.slice(std::mem::replace(&mut start, end)..end))
        })
    }

    /// Makes links of bare web and mail addresses.
    pub(super) fn with_bare_links(self) -> Self {
        if !["://", "www.", "@"].iter().any(|sign| self.text.contains(sign)) {
            return self;
        }
        let mut linked = Self::default();
        for span in &self.spans {
            let mut rest = &self.text[span.range.clone()];
            while span.link.is_none()
                && !span.style.code
                && !span.style.formula
                && let Some(address) = bare_address(rest)
            {
                linked.push(&rest[..address.start], span.style, None);
                let text = &rest[address.clone()];
                linked.push(text, span.style, Some(&destination_of(text).into()));
                rest = &rest[address.end..];
            }
            linked.push(rest, span.style, span.link.as_ref());
        }
        linked
    }
}
