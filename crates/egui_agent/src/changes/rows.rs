//! Cuts one file's patch into rows, with its unchanged lines folded away.

use std::{ops::Range, sync::Arc};

use egui_agent_state::model::{FileDiff, FileStatus, PatchKind};

use super::cause;
use crate::content::parse::diff::{Diff, DiffLine, HunkId, LineKind};

const CONTEXT: usize = 3;

/// How much of its file a comparison holds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Extent {
    /// The lines around each change. The others can be asked for.
    #[default]
    Hunks,
    Whole,
}

pub(super) struct Row {
    /// Where it is in the old file, which stays the same while the new one changes.
    pub old_line: u32,
    pub content: Content,
}

pub(super) enum Content {
    /// One chunk of some lines, and the first hunk that begins in it.
    Lines(Arc<Diff>, usize, Option<HunkId>),
    /// Unchanged lines of the old file. They end at `u32::MAX` if their number is not known.
    Folded(Range<u32>),
    /// The id of a sentence on what the lines do not show.
    Note(&'static str),
}

pub(super) fn rows(file: &FileDiff, extent: Extent, unfolded: &[Range<u32>]) -> Vec<Row> {
    let (notes, body) = cause::explain(file);
    let note = |id| Row { old_line: 0, content: Content::Note(id) };
    let mut rows: Vec<_> = notes.into_iter().map(note).collect();
    let diff = Diff::parse(body);
    let lines = diff.lines();
    if lines.is_empty() {
        return rows;
    }
    // The numbers of edits one after the other do not fit together.
    let is_numbered = lines[0].kind == LineKind::Hunk && file.kind == PatchKind::Comparison;
    let shown = if is_numbered { shown(lines, unfolded) } else { vec![true; lines.len()] };
    let (mut next, mut start) = (1, 0);
    let fold = |rows: &mut Vec<Row>, range: Range<u32>| {
        if is_numbered && !range.is_empty() {
            rows.push(Row { old_line: range.start, content: Content::Folded(range) });
        }
    };
    for run in shown.chunk_by(|one, other| one == other) {
        let range = start..start + run.len();
        start = range.end;
        if !run[0] {
            continue;
        }
        let part = Arc::new(diff.part(range));
        fold(&mut rows, next..part.lines().iter().find_map(|line| line.old).unwrap_or(next));
        let mut above = None;
        for chunk in 0..part.chunk_count() {
            let lines = part.unified(chunk);
            let mut begun = None;
            for line in lines {
                let is_new = std::mem::replace(&mut above, line.hunk) != line.hunk;
                begun = begun.or(line.hunk.filter(|_| is_new));
            }
            let mut numbers = lines.iter().filter_map(|line| line.old);
            let old_line = numbers.clone().next().unwrap_or(next);
            next = numbers.next_back().map_or(next, |last| last.saturating_add(1));
            rows.push(Row { old_line, content: Content::Lines(Arc::clone(&part), chunk, begun) });
        }
    }
    let last = lines.iter().rev().find_map(|line| line.old).unwrap_or(0);
    let trailing = lines.iter().rev().take_while(|line| line.kind == LineKind::Context);
    let may_go_on =
        extent == Extent::Hunks && file.status != FileStatus::Added && trailing.count() >= CONTEXT;
    fold(&mut rows, next..if may_go_on { u32::MAX } else { last.saturating_add(1) });
    rows
}

fn is_changed(line: &DiffLine) -> bool {
    matches!(line.kind, LineKind::Added | LineKind::Removed)
}

/// For each line, whether it is near a change or unfolded.
fn shown(lines: &[DiffLine], unfolded: &[Range<u32>]) -> Vec<bool> {
    // A long line of the file takes several.
    let whole: Vec<_> = lines.chunk_by(|line, _| line.continues).collect();
    let is_shown = |at: usize| {
        let near = &whole[at.saturating_sub(CONTEXT)..whole.len().min(at + CONTEXT + 1)];
        let line = &whole[at][0];
        let is_unfolded = |number| unfolded.iter().any(|range| range.contains(&number));
        line.kind == LineKind::Note && at > 0 && is_changed(&whole[at - 1][0])
            || !matches!(line.kind, LineKind::Hunk | LineKind::Note)
                && (near.iter().any(|it| is_changed(&it[0])) || line.old.is_some_and(is_unfolded))
    };
    (0..whole.len()).flat_map(|at| std::iter::repeat_n(is_shown(at), whole[at].len())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each fold as its range, and each row of lines as its first and last old number.
    fn outline(patch: &str, extent: Extent, unfolded: &[Range<u32>]) -> String {
        outline_of(&FileDiff::new("a", patch), extent, unfolded)
    }

    fn outline_of(file: &FileDiff, extent: Extent, unfolded: &[Range<u32>]) -> String {
        let rows = rows(file, extent, unfolded);
        let row = |row: &Row| match &row.content {
            Content::Lines(diff, chunk, _) => {
                format!(
                    "{}-{}",
                    row.old_line,
                    diff.unified(*chunk).iter().rev().find_map(|it| it.old).unwrap_or(0)
                )
            }
            Content::Folded(range) if range.end == u32::MAX => format!("({}..)", range.start),
            Content::Folded(range) => format!("({range:?})"),
            Content::Note(_) => "none".into(),
        };
        rows.iter().map(row).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn hunks_and_the_whole_file_fold_alike() {
        let (same, change) = (|count| " x\n".repeat(count), "-a\n+b\n");
        let hunk = |at| format!("@@ -{at},7 +{at},7 @@\n{}{change}{}", same(3), same(3));
        let whole =
            format!("@@ -1,40 +1,40 @@\n{}{change}{}{change}{}", same(9), same(19), same(10));
        assert_eq!(
            outline(&(hunk(7) + &hunk(27)), Extent::Hunks, &[]),
            "(1..7) 7-13 (14..27) 27-33 (34..)"
        );
        assert_eq!(outline(&whole, Extent::Whole, &[]), "(1..7) 7-13 (14..27) 27-33 (34..41)");
        assert_eq!(outline(&whole, Extent::Whole, &[1..7, 34..u32::MAX]), "1-13 (14..27) 27-40");
        let mut edits = FileDiff::new("a", hunk(27));
        edits.append(&FileDiff::new("a", hunk(7)));
        assert_eq!(outline_of(&edits, Extent::Whole, &[]), "27-11 12-13");
    }

    #[test]
    fn a_patch_without_hunks_has_no_lines() {
        let binary = "diff --git a/b b/b\n--- a/b\n+++ b/b\nBinary files differ\n";
        assert_eq!([binary, ""].map(|it| outline(it, Extent::Hunks, &[])), ["none"; 2]);
    }
}
