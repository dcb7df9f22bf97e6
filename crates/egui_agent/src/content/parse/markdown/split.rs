//! Turns the parser's events into blocks, and finds where the next parse may begin.

use std::{borrow::Cow, mem::take, ops::Range, sync::Arc};

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{
    Block, Code, Gap, Inline, Kind, Level, MAX_NESTING, Marker,
    mask::Masked,
    prose::Prose,
    references::{References, label_of_link},
    table::OpenTable,
};
use crate::content::parse::plain_chunks;

pub(super) const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);
const CODE_LINES: usize = 16;
pub(super) const PART_BYTES: usize = 2048;

/// A line from which parsing gives the same blocks as parsing from the top.
#[derive(Clone, Debug, Default)]
pub(super) struct Restart {
    pub offset: usize,
    /// How many blocks come before it.
    pub block: usize,
    within: Within,
}

#[derive(Clone, Debug, Default)]
enum Within {
    #[default]
    Document,
    /// At a later item of an outermost list.
    List(Option<Numbering>),
    /// At a later part of an outermost fence, whose opening line is parsed again in front of it.
    Fence { opening: Range<usize>, part: usize },
}

pub(super) struct Tail {
    pub blocks: Vec<Block>,
    pub restart: Restart,
    pub references: References,
}

/// The first number of an ordered list, and the next one.
#[derive(Clone, Copy, Debug)]
struct Numbering {
    first: u64,
    next: u64,
}

pub(super) fn split(text: &str, from: &Restart, known: &References) -> Tail {
    let rest = &text[from.offset..];
    let input = match &from.within {
        Within::Fence { opening, .. } => {
            Cow::Owned([text.get(opening.clone()).unwrap_or_default(), rest].concat())
        }
        _ => Cow::Borrowed(rest),
    };
    let shift = text.len().saturating_sub(input.len());

    let masked = Masked::new(&input);
    let is_defined = |link: BrokenLink<'_>| {
        known.destination(label_of_link(input.get(link.span)?)).map(|_| ("".into(), "".into()))
    };
    let parser = Parser::new_with_broken_link_callback(&masked.text, OPTIONS, Some(is_defined));
    let shifted = |range: &Range<usize>| range.start + shift..range.end + shift;
    let mut splitter = Splitter {
        text,
        complete: rest.rfind('\n').map_or(0, |at| from.offset + at + 1),
        formulas: masked.formulas.iter().map(shifted).collect(),
        before: from.block,
        resumed: from.within.clone(),
        restart: from.clone(),
        blocks: Vec::new(),
        nesting: Vec::new(),
        lists: Vec::new(),
        list_has_block: false,
        skipped: 0,
        prose: Prose::new(text, known, known.before(from.offset)),
        heading: None,
        code: None,
        table: None,
    };
    for (event, range) in parser.into_offset_iter() {
        splitter.event(restored(event, &masked, range.clone()), shifted(&range));
    }
    Tail { blocks: splitter.blocks, restart: splitter.restart, references: splitter.prose.found }
}

fn restored<'a>(mut event: Event<'a>, masked: &Masked<'_>, mut range: Range<usize>) -> Event<'a> {
    let text = match &mut event {
        Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => text,
        Event::Start(
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
        ) => {
            if *link_type == LinkType::Inline {
                range.start += masked.text[range.clone()].rfind("](").unwrap_or(0);
            }
            dest_url
        }
        _ => return event,
    };
    *text = masked.restore(std::mem::replace(text, "".into()), range);
    event
}

struct Splitter<'a> {
    text: &'a str,
    /// Lines that start before this offset have their line end.
    complete: usize,
    formulas: Vec<Range<usize>>,
    before: usize,
    resumed: Within,
    restart: Restart,
    blocks: Vec<Block>,

    nesting: Vec<Level>,
    lists: Vec<Option<Numbering>>,
    list_has_block: bool,
    /// Open tags within something that is shown as it was written.
    skipped: usize,

    prose: Prose<'a>,
    heading: Option<u8>,
    code: Option<OpenFence>,
    table: Option<OpenTable>,
}

struct OpenFence {
    code: Code,
    lines: usize,
    start: usize,
    /// The opening line, if parsing can restart within this block.
    opening: Option<Range<usize>>,
}

impl Splitter<'_> {
    fn event(&mut self, event: Event<'_>, range: Range<usize>) {
        if self.skipped > 0 {
            match event {
                Event::Start(_) => self.skipped += 1,
                Event::End(_) => self.skipped -= 1,
                _ => {}
            }
            return;
        }
        match event {
            Event::Start(tag) if self.prose.is_false_link(&tag, range.start) => {
                self.as_written(range)
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => {
                self.table.iter_mut().for_each(OpenTable::start_row)
            }
            Event::Start(Tag::TableCell) => {}
            Event::Start(tag) if !is_inline(tag.to_end()) => self.start_block(tag, range),
            Event::End(tag) if !is_inline(tag) => self.end_block(tag, range),
            Event::Text(text) if self.code.is_some() => self.code_text(&text, range),
            Event::Rule => {
                self.flush();
                self.emit(Kind::Rule, range, false);
            }
            Event::TaskListMarker(done) => {
                if let Some(Level::Item(marker)) = self.nesting.last_mut() {
                    let number = match marker {
                        Some(Marker::Number(number)) => Some(*number),
                        _ => None,
                    };
                    *marker = Some(Marker::Task { number, done });
                }
            }
            event => self.prose.event(event, range),
        }
    }

    /// Shows the source of the tag that starts here, and skips its events.
    fn as_written(&mut self, range: Range<usize>) {
        self.prose.write(self.text.get(range.clone()).unwrap_or_default(), range);
        self.skipped = 1;
    }

    fn start_block(&mut self, tag: Tag<'_>, range: Range<usize>) {
        self.flush();
        let outermost = self.nesting.is_empty();
        let in_resumed_fence = matches!(self.resumed, Within::Fence { .. });
        let line = self.line_start(range.start).filter(|_| outermost && !in_resumed_fence);
        if let Some(line) = line {
            if matches!(tag, Tag::Item) && self.list_has_block {
                self.may_restart(line, Within::List(self.lists.last().copied().flatten()));
            } else if self.lists.is_empty() && self.follows_blank_line(line) {
                self.may_restart(line, Within::Document);
            }
        }
        match tag {
            Tag::BlockQuote(_) | Tag::List(_) if self.nesting.len() >= MAX_NESTING => {
                self.as_written(range);
                self.flush();
            }
            Tag::BlockQuote(_) => self.nesting.push(Level::Quote { first: true }),
            Tag::List(first) => match take(&mut self.resumed) {
                Within::List(next) => {
                    self.lists.push(next);
                    self.list_has_block = true;
                }
                _ => self.lists.push(first.map(|first| Numbering { first, next: first })),
            },
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(Numbering { first, next })) => {
                        // Only a list that repeats its first number asks to be counted.
                        let mut words = self.text[range].trim_start().split(['.', ')']);
                        let written = words.next().and_then(|digits| digits.parse().ok());
                        let number = written.filter(|number| number != first).unwrap_or(*next);
                        *next = number + 1;
                        Marker::Number(number)
                    }
                    _ => Marker::Bullet,
                };
                self.nesting.push(Level::Item(Some(marker)));
            }
            Tag::Heading { level, .. } => self.heading = Some(level as u8),
            Tag::CodeBlock(kind) => self.start_code(&kind, range.start, line),
            Tag::Table(aligns) => self.table = Some(OpenTable::new(aligns)),
            _ => {}
        }
    }

    fn end_block(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::TableCell => {
                let cell = self.prose.take().map(|(cell, _)| cell).unwrap_or_default();
                if let Some(table) = &mut self.table {
                    table.add_cell(cell, range.end);
                }
            }
            TagEnd::TableRow => {
                if let Some(table) = &mut self.table {
                    table.end_row(self.text, range.end);
                }
            }
            TagEnd::Table => {
                for part in self.table.take().into_iter().flat_map(OpenTable::into_parts) {
                    let joined = !part.first;
                    self.emit(Kind::Table(part), range.clone(), joined);
                }
            }
            TagEnd::CodeBlock => {
                if let Some(OpenFence { code, start, .. }) = self.code.take() {
                    let joined = code.part > 0;
                    self.emit(Kind::Code(Code { last: true, ..code }), start..range.end, joined);
                }
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.flush();
                if let Some(Level::Item(Some(_)) | Level::Quote { first: true }) =
                    self.nesting.last()
                {
                    self.emit(Kind::Prose(Inline::default()), range, false);
                }
                self.nesting.pop();
            }
            TagEnd::List(_) => {
                self.lists.pop();
                self.list_has_block &= !self.lists.is_empty();
            }
            _ => {
                self.flush();
                self.heading = None;
            }
        }
    }

    /// The start of the line, if only indentation comes before `offset` in it.
    fn line_start(&self, offset: usize) -> Option<usize> {
        let before = self.text.get(..offset)?.trim_end_matches(' ');
        let has_content = !self.text.get(offset..)?.starts_with(['\n', '\r']);
        (has_content && (before.is_empty() || before.ends_with('\n'))).then_some(before.len())
    }

    fn follows_blank_line(&self, line: usize) -> bool {
        self.text[..line].ends_with("\n\n") || self.text[..line].ends_with("\n\r\n")
    }

    fn may_restart(&mut self, offset: usize, within: Within) {
        let last_begun =
            self.formulas.partition_point(|formula| formula.start < offset).checked_sub(1);
        let in_formula = last_begun.is_some_and(|index| offset < self.formulas[index].end)
            && !matches!(within, Within::Fence { .. });
        if offset < self.complete && offset > self.restart.offset && !in_formula {
            self.restart = Restart { offset, block: self.before + self.blocks.len(), within };
        }
    }

    fn flush(&mut self) {
        let Some((inline, source)) = self.prose.take() else { return };
        let chunks = plain_chunks(inline.text.trim_end_matches('\n'));
        for (index, chunk) in chunks.into_iter().enumerate() {
            let part = inline.slice(chunk);
            let kind = match self.heading {
                Some(level) => Kind::Heading(level, part),
                None => Kind::Prose(part),
            };
            self.emit(kind, source.clone(), index > 0);
        }
    }

    fn emit(&mut self, kind: Kind, source: Range<usize>, joined: bool) {
        let gap = match () {
            () if joined => Gap::Joined,
            () if self.before + self.blocks.len() == 0 => Gap::Start,
            () if self.list_has_block => Gap::Item,
            () => Gap::Paragraph,
        };
        self.blocks.push(Block { source, nesting: self.nesting.clone(), gap, kind });
        self.list_has_block = !self.lists.is_empty();
        for level in &mut self.nesting {
            match level {
                Level::Quote { first } => *first = false,
                Level::Item(marker) => *marker = None,
            }
        }
    }

    fn start_code(&mut self, kind: &CodeBlockKind<'_>, start: usize, line: Option<usize>) {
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
        let code = Code { info, text: String::new(), part, last: false };
        self.code = Some(OpenFence { code, lines: 0, start, opening });
    }

    fn code_text(&mut self, text: &str, range: Range<usize>) {
        let Some(mut open) = self.code.take() else { return };
        let mut rest = text;
        while !rest.is_empty() {
            let at = range.end.saturating_sub(rest.len()).max(range.start);
            let filled = open.code.text.len();
            let at_line_start = open.code.text.ends_with('\n');
            let full = open.lines >= CODE_LINES || filled >= PART_BYTES;
            if (at_line_start && full) || filled >= 2 * PART_BYTES {
                let code = Code { text: take(&mut open.code.text), ..open.code.clone() };
                self.emit(Kind::Code(code), open.start..at, open.code.part > 0);
                (open.start, open.lines) = (at, 0);
                open.code.part += 1;
                if let Some(opening) = open.opening.clone()
                    && self.text.get(..at).is_some_and(|before| before.ends_with('\n'))
                {
                    self.may_restart(at, Within::Fence { opening, part: open.code.part });
                }
            }
            let window = &rest[..rest.ceil_char_boundary(2 * PART_BYTES - open.code.text.len())];
            let length = window.find('\n').map_or(window.len(), |end| end + 1);
            open.code.text.push_str(&rest[..length]);
            open.lines += usize::from(open.code.text.ends_with('\n'));
            rest = &rest[length..];
        }
        self.code = Some(open);
    }
}

fn is_inline(tag: TagEnd) -> bool {
    use TagEnd::{Emphasis, Image, Link, Strikethrough, Strong};
    matches!(tag, Emphasis | Strong | Strikethrough | Link | Image)
}
