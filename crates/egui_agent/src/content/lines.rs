//! The numbered lines of diffs and files, and comments on them.

use std::ops::{Range, RangeInclusive};

use egui::{Pos2, Rect};
use egui_agent_state::model::LineComment;

use super::{Sheet, selection::Selected, sheet::Column};

/// Whole lines, which need not follow each other.
#[derive(Default)]
pub(crate) struct PickedLines {
    lines: Vec<PickedLine>,
    /// Whether lines of the file were passed over since the last one.
    has_gap: bool,
}

struct PickedLine {
    path: String,
    sign: char,
    /// The old and the new one. A long line comes in pieces, of which only the first has any.
    numbers: [Option<u32>; 2],
    text: String,
    follows_gap: bool,
}

impl PickedLines {
    /// Adds the lines that a selection touches.
    pub(super) fn add(&mut self, path: &str, sheet: &Sheet, Selected { chars, column }: Selected) {
        for (&(ref line, sign), &numbers) in sheet.signs.iter().zip(&sheet.numbers) {
            let is_other_side =
                matches!((column, sign), (Some(Column::Old), '+') | (Some(Column::New), '-'));
            if line.start < chars.end && chars.start < line.end && !is_other_side {
                let text: String = sheet.text().chars().take(line.end).skip(line.start).collect();
                if sign == '@' {
                    self.has_gap |= text.starts_with("@@");
                } else {
                    let follows_gap = std::mem::take(&mut self.has_gap);
                    let path = path.into();
                    self.lines.push(PickedLine { path, sign, numbers, text, follows_gap });
                }
            }
        }
    }

    /// The selection goes on across lines that are folded away.
    pub(super) fn mark_gap(&mut self) {
        self.has_gap = true;
    }

    /// A comment on the first file, whose lines say where they go on after a gap or in another
    /// file. `None` if they have no numbers.
    pub(crate) fn into_comment(self) -> Option<LineComment> {
        let mut path = &self.lines.first()?.path;
        let range = |side: usize| {
            let own = self.lines.iter().filter(|line| line.path == *path);
            let numbers = own.filter_map(|line| line.numbers[side]);
            Some(numbers.clone().min()?..=numbers.max()?)
        };
        let mut comment = LineComment::new(path, range(1).or(range(0))?);
        comment.is_on_old_lines = range(1).is_none();
        let is_mixed = self.lines.iter().any(|line| line.sign == '-')
            && self.lines.iter().any(|line| line.sign != '-');
        for line in &self.lines {
            let is_apart = line.path != *path || line.follows_gap && !comment.lines.is_empty();
            if let Some(number) = line.numbers[1].or(line.numbers[0]).filter(|_| is_apart) {
                comment.lines += &format!("[…] {}:{number}\n", line.path);
                path = &line.path;
            }
            let begins = comment.lines.is_empty() || comment.lines.ends_with('\n');
            comment.lines.extend((is_mixed && begins).then_some(line.sign));
            comment.lines.push_str(&line.text);
        }
        Some(comment)
    }
}

impl Sheet {
    /// Whether a line's number is at `position`.
    pub(super) fn has_number_at(&self, position: Pos2) -> bool {
        let run = self.runs.iter().filter(|_| !self.signs.is_empty()).find(|run| {
            (run.at.y..run.at.y + run.galley.size().y).contains(&position.y)
                && position.x < run.at.x - 8.0
                && self.column_at(run.at.x) == self.column_at(position.x)
        });
        run.is_some_and(|run| {
            self.signs.iter().any(|(line, sign)| line.start == run.chars.start && *sign != '@')
        })
    }

    /// The characters of the line that has this one.
    pub(super) fn line_around(&self, at: usize) -> Option<Range<usize>> {
        self.signs.iter().map(|(line, _)| line.clone()).find(|line| line.contains(&at))
    }

    /// The characters of the first lines that have changed.
    pub(crate) fn first_change(&self) -> Option<Range<usize>> {
        let is_changed = |(_, sign): &&(Range<usize>, char)| matches!(sign, '+' | '-');
        let mut lines = self.signs.iter().skip_while(|it| !is_changed(it)).take_while(is_changed);
        let (first, _) = lines.next()?;
        Some(first.start..lines.last().map_or(first.end, |(last, _)| last.end))
    }

    /// The characters of those lines with these new numbers that it has.
    pub(crate) fn lines_numbered(&self, numbers: &RangeInclusive<u32>) -> Option<Range<usize>> {
        let is_among = |[_, new]: &[Option<u32>; 2]| new.is_some_and(|it| numbers.contains(&it));
        let (first, last) =
            (self.numbers.iter().position(is_among)?, self.numbers.iter().rposition(is_among)?);
        Some(self.signs[first].0.start..self.signs[last].0.end)
    }

    /// Tints those lines, and returns how far below the top they begin.
    pub(crate) fn mark_lines(&mut self, numbers: &RangeInclusive<u32>) -> Option<f32> {
        let chars = self.lines_numbered(numbers)?;
        let runs = self.runs.iter().filter(|run| chars.contains(&run.chars.start));
        let (first, last) = (runs.clone().next()?, runs.clone().next_back()?);
        let down = first.at.y..=last.at.y + last.galley.size().y;
        let across = Rect::from_x_y_ranges(0.0..=f32::INFINITY, down);
        self.fills.push((across, self.basis.theme.accent.gamma_multiply(0.14)));
        self.backdrop = None;
        Some(across.top())
    }
}
