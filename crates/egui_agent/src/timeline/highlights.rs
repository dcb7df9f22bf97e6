//! Marks what a search has counted, and nothing else.

use std::ops::Range;

use egui::{Color32, Galley, Pos2, Shape};

use super::{
    canvas::Canvas,
    rules::{Around, RowId, Scope, Source, phrases},
};
use crate::content::{char_rects, parse::needle::Needle};

/// A search, as the rows see it.
#[derive(Clone, Copy)]
pub(super) struct Sought<'a> {
    pub needle: &'a Needle,
    pub scope: Scope<'a>,
}

impl Sought<'_> {
    pub fn covers(self, source: Source<'_>, id: RowId) -> bool {
        source.message(id).is_some_and(|message| self.scope.has_key(message, id.key))
    }
}

/// The matches in a row that is drawn phrase by phrase.
#[derive(Default)]
pub(super) struct Highlights {
    pub matches: Vec<Range<usize>>,
    /// The characters of each phrase within the searched text.
    phrases: Vec<Range<usize>>,
    current: Option<usize>,
    /// The colours of any match and of the current one.
    colours: [Color32; 2],
}

impl Canvas<'_> {
    pub(super) fn highlights(&self, id: RowId) -> Highlights {
        let sought = self.sought.filter(|sought| sought.covers(self.source, id));
        let around = || Around::at(self.source.transcript, id.position()?);
        let Some((sought, around)) = sought.and_then(|sought| Some((sought, around()?))) else {
            return Highlights::default();
        };
        let phrases = phrases(self.column.words(), around, sought.scope, id.key);
        let place = |start: &mut usize, phrase: &String| {
            let chars = *start..*start + phrase.chars().count();
            *start = chars.end + 1;
            Some(chars)
        };
        Highlights {
            matches: sought.needle.find(&phrases.join(" ")),
            phrases: phrases.iter().scan(0, place).collect(),
            current: self.current_match(id),
            colours: [self.theme.hit, self.theme.current_hit],
        }
    }

    pub(super) fn current_match(&self, id: RowId) -> Option<usize> {
        self.current_hit.filter(|(row, _)| *row == id).map(|(_, nth)| nth)
    }
}

impl Highlights {
    /// The matched characters of a phrase, each range with its colour.
    pub fn within(&self, phrase: usize) -> impl Iterator<Item = (Range<usize>, Color32)> {
        let phrase = self.phrases.get(phrase).cloned().unwrap_or_default();
        self.matches.iter().enumerate().filter_map(move |(nth, chars)| {
            let inside = |at: usize| at.min(phrase.end).saturating_sub(phrase.start);
            let chars = inside(chars.start)..inside(chars.end);
            (!chars.is_empty())
                .then(|| (chars, self.colours[usize::from(self.current == Some(nth))]))
        })
    }

    /// What goes behind a phrase that is drawn `at`. A match that is cut off marks the ellipsis.
    pub fn behind(&self, phrase: usize, galley: &Galley, at: Pos2) -> Vec<Shape> {
        let shown: usize = galley.rows.iter().map(|row| row.char_count_including_newline().0).sum();
        let marks = self.within(phrase).flat_map(|(chars, colour)| {
            let chars = chars.start.min(shown.saturating_sub(1))..chars.end;
            char_rects(galley, at, chars)
                .into_iter()
                .map(move |it| Shape::rect_filled(it, 2, colour))
        });
        marks.collect()
    }
}
