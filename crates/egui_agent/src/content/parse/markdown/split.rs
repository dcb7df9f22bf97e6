//! Turns the parser's events into blocks, and finds where the next parse may begin.

use std::{borrow::Cow, mem::take, ops::Range, sync::Arc};

use pulldown_cmark::{
    Alignment, BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd,
};

use super::{
    Align, Block, Code, Column, Definitions, Gap, Inline, Kind, Level, MAX_NESTING, Marker, Style,
    Table,
};
use crate::content::parse::plain_chunks;

pub(super) const OPTIONS: Options =
    Options::ENABLE_TABLES.union(Options::ENABLE_STRIKETHROUGH).union(Options::ENABLE_TASKLISTS);
const CODE_LINES: usize = 16;
const PART_BYTES: usize = 2048;
const TABLE_ROWS: usize = 16;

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
    /// At a later item of an outermost list, with that item's number.
    List(Option<u64>),
    /// At a later part of an outermost fence, whose opening line is parsed again in front of it.
    Fence { opening: Range<usize>, part: usize },
}

pub(super) struct Tail {
    pub blocks: Vec<Block>,
    pub restart: Restart,
    pub definitions: Definitions,
}

fn fold(label: &str) -> String {
    label.to_lowercase().to_uppercase()
}

pub(super) fn split(text: &str, from: &Restart, known: &Definitions) -> Tail {
    let rest = &text[from.offset..];
    let input = match &from.within {
        Within::Fence { opening, .. } => {
            Cow::Owned([text.get(opening.clone()).unwrap_or_default(), rest].concat())
        }
        _ => Cow::Borrowed(rest),
    };
    let shift = text.len().saturating_sub(input.len());

    let mut definitions = known.clone();
    definitions.retain(|_, (at, _)| *at < from.offset);
    let earlier = |link: BrokenLink<'_>| {
        let (at, _) = known.get(&fold(&link.reference))?;
        (*at < from.offset).then(|| ("".into(), "".into()))
    };
    let parser = Parser::new_with_broken_link_callback(&input, OPTIONS, Some(earlier));
    for (label, definition) in parser.reference_definitions().iter() {
        let found = (definition.span.start + shift, Arc::from(&*definition.dest));
        definitions.entry(fold(label)).or_insert(found);
    }

    let mut splitter = Splitter {
        text,
        complete: rest.rfind('\n').map_or(0, |at| from.offset + at + 1),
        before: from.block,
        resumed: from.within.clone(),
        restart: from.clone(),
        definitions,
        ..Splitter::default()
    };
    for (event, range) in parser.into_offset_iter() {
        splitter.event(event, range.start + shift..range.end + shift);
    }
    Tail { blocks: splitter.blocks, restart: splitter.restart, definitions: splitter.definitions }
}

#[derive(Default)]
struct Splitter<'a> {
    text: &'a str,
    /// Lines that start before this offset have their line end.
    complete: usize,
    before: usize,
    resumed: Within,
    restart: Restart,
    definitions: Definitions,
    blocks: Vec<Block>,

    nesting: Vec<Level>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    list_has_block: bool,
    /// Open tags within a container that is nested too deeply.
    skipped: usize,

    inline: Inline,
    source: Option<Range<usize>>,
    heading: Option<u8>,
    strong: usize,
    emphasis: usize,
    struck: usize,
    /// Open links and images, with the length of the text before each.
    links: Vec<(Arc<str>, usize)>,
    code: Option<OpenCode>,
    table: Option<OpenTable>,
}

struct OpenCode {
    code: Code,
    lines: usize,
    start: usize,
    /// The opening line, if parsing can restart within this block.
    opening: Option<Range<usize>>,
}

struct OpenTable {
    aligns: Vec<Alignment>,
    rows: Vec<Vec<Inline>>,
    cell_end: usize,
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
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag, range),
            Event::Text(text) if self.code.is_some() => self.code_text(&text, range),
            Event::Code(text) => self.write(&text, true, range),
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => {
                self.write("\n", false, range);
            }
            Event::Html(text) | Event::InlineHtml(text) => {
                self.write(&text.replace('\r', ""), false, range);
            }
            Event::Text(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => self.write(&text, false, range),
            // Models write one line under another and mean it.
            Event::SoftBreak | Event::HardBreak => self.write("\n", false, range),
            Event::Rule => {
                self.flush();
                self.emit(Kind::Rule, range, false);
            }
            Event::TaskListMarker(done) => {
                if let Some(Level::Item(marker)) = self.nesting.last_mut() {
                    *marker = Some(Marker::Task { done });
                }
            }
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) {
        match tag {
            Tag::Strong => self.strong += 1,
            Tag::Emphasis => self.emphasis += 1,
            Tag::Strikethrough => self.struck += 1,
            Tag::Link { link_type, dest_url, id, .. }
            | Tag::Image { link_type, dest_url, id, .. } => {
                let destination = match (link_type, self.definitions.get(&fold(&id))) {
                    (LinkType::Email, _) => format!("mailto:{dest_url}").into(),
                    (_, Some((_, defined))) => defined.clone(),
                    _ => Arc::from(&*dest_url),
                };
                self.links.push((destination, self.inline.text.len()));
            }
            Tag::TableHead | Tag::TableRow => {
                if let Some(table) = &mut self.table {
                    table.rows.push(Vec::new());
                }
            }
            Tag::TableCell => {}
            tag => self.start_block(tag, range),
        }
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
                let source = self.text.get(range.clone()).unwrap_or_default();
                self.write(source, false, range);
                self.flush();
                self.skipped = 1;
            }
            Tag::BlockQuote(_) => self.nesting.push(Level::Quote { first: true }),
            Tag::List(first) => match take(&mut self.resumed) {
                Within::List(next) => {
                    self.lists.push(next);
                    self.list_has_block = true;
                }
                _ => self.lists.push(first),
            },
            Tag::Item => {
                let marker = match self.lists.last_mut() {
                    Some(Some(next)) => Marker::Number(std::mem::replace(next, *next + 1)),
                    _ => Marker::Bullet,
                };
                self.nesting.push(Level::Item(Some(marker)));
            }
            Tag::Heading { level, .. } => self.heading = Some(level as u8),
            Tag::CodeBlock(kind) => self.start_code(&kind, range.start, line),
            Tag::Table(aligns) => {
                self.table = Some(OpenTable { aligns, rows: Vec::new(), cell_end: 0 });
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::Strong => self.strong = self.strong.saturating_sub(1),
            TagEnd::Emphasis => self.emphasis = self.emphasis.saturating_sub(1),
            TagEnd::Strikethrough => self.struck = self.struck.saturating_sub(1),
            TagEnd::Link | TagEnd::Image => {
                if let Some((destination, start)) = self.links.last().cloned()
                    && start == self.inline.text.len()
                {
                    self.write(&destination, false, range);
                }
                self.links.pop();
            }
            TagEnd::TableCell => {
                self.source = None;
                if let Some(table) = &mut self.table
                    && let Some(row) = table.rows.last_mut()
                {
                    row.push(take(&mut self.inline).with_bare_links());
                    table.cell_end = range.end;
                }
            }
            TagEnd::TableRow => self.keep_surplus_cells(range.end),
            TagEnd::Table => self.end_table(range),
            TagEnd::CodeBlock => {
                if let Some(OpenCode { code, start, .. }) = self.code.take() {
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
        if offset < self.complete && offset > self.restart.offset {
            self.restart = Restart { offset, block: self.before + self.blocks.len(), within };
        }
    }

    fn write(&mut self, text: &str, code: bool, range: Range<usize>) {
        let (strong, emphasis, struck) = (self.strong > 0, self.emphasis > 0, self.struck > 0);
        // An image within a link leads where the link does.
        let link = self.links.first().map(|(destination, _)| destination);
        self.inline.push(text, Style { strong, emphasis, struck, code }, link);
        self.source.get_or_insert(range.clone()).end = range.end;
    }

    fn flush(&mut self) {
        let Some(source) = self.source.take() else { return };
        let inline = take(&mut self.inline).with_bare_links();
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
        self.code = Some(OpenCode { code, lines: 0, start, opening });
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

    /// The parser drops cells beyond the head's, which an unescaped `|` in a cell makes.
    fn keep_surplus_cells(&mut self, row_end: usize) {
        let Some(table) = &mut self.table else { return };
        let surplus = self.text.get(table.cell_end..row_end).unwrap_or_default();
        let surplus = surplus.trim_end().trim_end_matches('|').trim_end();
        if let Some(cell) = table.rows.last_mut().and_then(|row| row.last_mut()) {
            cell.push(surplus, Style::default(), None);
        }
    }

    fn end_table(&mut self, source: Range<usize>) {
        let Some(table) = self.table.take() else { return };
        let mut parts: Vec<Vec<Vec<Inline>>> = Vec::new();
        let mut bytes = 0;
        for row in table.rows.into_iter().flat_map(bounded_rows) {
            let size: usize = row.iter().map(|cell| cell.text.len()).sum();
            match parts.last_mut() {
                Some(part) if part.len() < TABLE_ROWS && bytes < 2 * PART_BYTES => part.push(row),
                _ => {
                    parts.push(vec![row]);
                    bytes = 0;
                }
            }
            bytes += size;
        }
        let column = |(index, align): (usize, &Alignment)| {
            let cells = parts.iter().take(1).flatten().filter_map(|row| row.get(index));
            let chars = cells.map(|cell| cell.text.chars().count()).max().unwrap_or(0);
            let align = match align {
                Alignment::Center => Align::Center,
                Alignment::Right => Align::Right,
                Alignment::Left | Alignment::None => Align::Left,
            };
            Column { align, chars }
        };
        let columns: Arc<[Column]> = table.aligns.iter().enumerate().map(column).collect();
        let count = parts.len();
        for (index, rows) in parts.into_iter().enumerate() {
            let (first, last) = (index == 0, index + 1 == count);
            let table = Table { columns: columns.clone(), rows, first, last };
            self.emit(Kind::Table(table), source.clone(), !first);
        }
    }
}

/// Continues huge cells in further rows.
fn bounded_rows(row: Vec<Inline>) -> Vec<Vec<Inline>> {
    if row.iter().all(|cell| cell.text.len() <= PART_BYTES) {
        return vec![row];
    }
    let chunks: Vec<_> = row.iter().map(|cell| plain_chunks(&cell.text)).collect();
    let part = |index: usize| {
        let cells = row.iter().zip(&chunks);
        cells.map(|(cell, cuts)| cell.slice(cuts.get(index).cloned().unwrap_or(0..0))).collect()
    };
    (0..chunks.iter().map(Vec::len).max().unwrap_or(0)).map(part).collect()
}
