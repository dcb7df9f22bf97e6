//! The numbered lines of diffs and files, and comments on them.

use std::ops::Range;

use egui::{Pos2, Rect};
use egui_agent_state::model::LineComment;

use super::{Sheet, selection::Selected, sheet::Column};

/// Whole lines, each with its sign and its old and new number.
#[derive(Default)]
pub(crate) struct PickedLines(Vec<(char, [Option<u32>; 2], String)>);

impl PickedLines {
    /// Adds the lines that a selection touches.
    pub(super) fn add(&mut self, sheet: &Sheet, Selected { chars, column }: Selected) {
        for ((line, sign), numbers) in sheet.signs.iter().zip(&sheet.numbers) {
            let is_other_side =
                matches!((column, sign), (Some(Column::Old), '+') | (Some(Column::New), '-'));
            if line.start < chars.end && chars.start < line.end && *sign != '@' && !is_other_side {
                self.0.push((
                    *sign,
                    *numbers,
                    sheet.text().chars().take(line.end).skip(line.start).collect(),
                ));
            }
        }
    }

    /// The first lines of a sheet that have changed, or else its first.
    pub(crate) fn first_change(sheet: &Sheet) -> Self {
        let mut all = Self::default();
        all.add(sheet, Selected { chars: 0..sheet.chars, column: None });
        let is_changed = |line: &(char, _, _)| line.0 != ' ';
        let start = all.0.iter().position(is_changed).unwrap_or(0);
        let length = all.0[start..].iter().take_while(|line| is_changed(line)).count().max(1);
        Self(all.0.into_iter().skip(start).take(length).collect())
    }

    /// `None` if they have no numbers.
    pub(crate) fn into_comment(self, path: &str) -> Option<LineComment> {
        let range = |side: usize| {
            let numbers = self.0.iter().filter_map(|(_, numbers, _)| numbers[side]);
            Some(numbers.clone().min()?..=numbers.max()?)
        };
        let mut comment = LineComment::new(path, range(1).or(range(0))?);
        comment.is_on_old_lines = range(1).is_none();
        let is_mixed = !comment.is_on_old_lines && self.0.iter().any(|(sign, ..)| *sign == '-');
        for (sign, _, text) in &self.0 {
            // A long line comes in pieces.
            let begins = comment.lines.is_empty() || comment.lines.ends_with('\n');
            comment.lines.extend((is_mixed && begins).then_some(*sign));
            comment.lines.push_str(text);
        }
        Some(comment)
    }
}

impl Sheet {
    /// The characters of the line whose number is at `position`.
    pub(super) fn line_numbered_at(&self, position: Pos2) -> Option<Range<usize>> {
        let run = self.runs.iter().filter(|_| !self.signs.is_empty()).find(|run| {
            (run.at.y..run.at.y + run.galley.size().y).contains(&position.y)
                && position.x < run.at.x - 8.0
                && self.column_at(run.at.x) == self.column_at(position.x)
        })?;
        let line =
            self.signs.iter().find(|(line, sign)| line.start == run.chars.start && *sign != '@');
        line.map(|(line, _)| line.clone())
    }

    /// The characters of the line with this new number.
    pub(crate) fn line_numbered(&self, number: u32) -> Option<Range<usize>> {
        Some(self.signs[self.numbers.iter().position(|[_, new]| *new == Some(number))?].0.clone())
    }

    /// Tints that line, and returns how far below the top it is.
    pub(crate) fn mark_line(&mut self, number: u32) -> Option<f32> {
        let start = self.line_numbered(number)?.start;
        let run = self.runs.iter().find(|run| run.chars.start == start)?;
        let across =
            Rect::from_x_y_ranges(0.0..=f32::INFINITY, run.at.y..=run.at.y + run.galley.size().y);
        self.fills.push((across, self.basis.theme.accent.gamma_multiply(0.14)));
        self.backdrop = None;
        Some(across.top())
    }
}
