//! A text cut into rows, and which of them have changed.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{
    pieces::{Format, Piece},
    search::fold_case,
    tools::fenced,
};
use crate::content::parse::{diff::Diff, markdown::Blocks, plain_chunks, terminal::Terminal};

/// How many rows of a long output show before "Show all".
const ROWS_WHEN_CUT: usize = 2;

#[derive(Debug)]
pub enum Parsed {
    Markdown(Blocks),
    Plain(Vec<String>),
    Diff(Diff),
    Terminal(Terminal),
}

impl Parsed {
    pub(super) fn new(piece: &Piece<'_>) -> Self {
        match piece.format {
            Format::Markdown => Self::Markdown(Blocks::new(&piece.text)),
            Format::Code if piece.text.is_empty() => Self::Plain(Vec::new()),
            Format::Code => Self::Markdown(Blocks::new(&fenced(piece.language, &piece.text))),
            Format::Diff => Self::Diff(Diff::parse(&piece.text)),
            Format::Terminal => Self::Terminal(Terminal::new(&piece.text)),
            Format::Plain => {
                let text = piece.text.trim_end();
                let chunks = plain_chunks(text).into_iter().filter_map(|range| text.get(range));
                Self::Plain(chunks.map(str::to_owned).collect())
            }
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Markdown(blocks) => blocks.len(),
            Self::Plain(chunks) => chunks.len(),
            Self::Diff(diff) => diff.chunk_count(),
            Self::Terminal(terminal) => terminal.chunk_count(),
        }
    }

    /// What one row shows.
    pub fn plain_text(&self, row: usize) -> String {
        let text = match self {
            Self::Markdown(blocks) => blocks.get(row).map(|block| block.plain_text()),
            Self::Plain(chunks) => chunks.get(row).cloned(),
            Self::Terminal(terminal) => terminal.chunks().get(row).map(|chunk| chunk.text.clone()),
            Self::Diff(diff) => {
                let lines = diff.unified(row).iter().map(|line| diff.text(line));
                Some(lines.collect::<Vec<_>>().join("\n"))
            }
        };
        text.unwrap_or_default()
    }

    /// How often each row shows `needle`, whose case is folded.
    pub(super) fn match_counts(&self, needle: &str) -> impl Iterator<Item = usize> {
        (0..self.rows()).map(move |row| fold_case(&self.plain_text(row)).matches(needle).count())
    }
}

#[derive(Debug)]
pub struct Text {
    pub parsed: Parsed,
    format: Format,
    revisions: Vec<u64>,
    /// Tells whether the source is still the same; unknown after it grew.
    fingerprint: Option<u64>,
    /// The length of a running command's output when it was last read.
    pub(super) live: Option<usize>,
    /// Whether every row shows, however many there are.
    pub(super) whole: bool,
}

impl Text {
    pub(super) fn new(piece: &Piece<'_>, revision: u64) -> Self {
        let parsed = Parsed::new(piece);
        let revisions = vec![revision; parsed.rows()];
        Self {
            parsed,
            format: piece.format,
            revisions,
            fingerprint: Some(fingerprint(piece)),
            live: None,
            whole: false,
        }
    }

    /// Takes a source that may have changed in any way.
    pub(super) fn replace(&mut self, piece: &Piece<'_>, revision: u64) {
        if self.fingerprint == Some(fingerprint(piece)) {
            return;
        }
        let old = std::mem::replace(self, Self::new(piece, revision));
        self.whole = old.whole;
        if let (Parsed::Markdown(before), Parsed::Markdown(now)) = (&old.parsed, &self.parsed) {
            let same = before.iter().zip(now.iter()).take_while(|(old, new)| old == new).count();
            self.revisions = old.revisions;
            self.changed_from(same, revision);
        }
    }

    /// Takes the whole source after something was appended to it.
    pub(super) fn grow(&mut self, piece: &Piece<'_>, revision: u64) {
        let first = match (&mut self.parsed, piece.format) {
            (Parsed::Markdown(blocks), Format::Markdown) => blocks.update(&piece.text),
            // The frame of the row before closes only if that is the last.
            (Parsed::Terminal(terminal), _) => terminal.update(&piece.text).saturating_sub(1),
            _ => return self.replace(piece, revision),
        };
        self.fingerprint = None;
        self.changed_from(first, revision);
    }

    fn changed_from(&mut self, first: usize, revision: u64) {
        self.revisions.truncate(first);
        self.revisions.resize(self.parsed.rows(), revision);
    }

    /// Whether it is one block of code rather than prose.
    pub fn is_code(&self) -> bool {
        self.format == Format::Code
    }

    /// Changes whenever the row's content does.
    pub fn revision(&self, row: usize) -> u64 {
        self.revisions.get(row).copied().unwrap_or(0)
    }

    /// The index of the "Show all" row, if the text is cut.
    pub fn cut_at(&self) -> Option<usize> {
        (!self.whole && self.parsed.rows() > ROWS_WHEN_CUT + 1).then_some(ROWS_WHEN_CUT)
    }

    pub(super) fn shown_rows(&self) -> usize {
        self.cut_at().map_or(self.parsed.rows(), |cut| cut + 1)
    }
}

fn fingerprint(piece: &Piece<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (piece.format, piece.language, &piece.text).hash(&mut hasher);
    hasher.finish()
}
