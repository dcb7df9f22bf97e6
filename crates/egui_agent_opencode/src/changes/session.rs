//! What a session's runs have changed. It comes from the server's snapshots where those tell, and
//! otherwise from what the tools report.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use egui_agent_state::{
    backend::Error,
    model::{FileDiff, FileStatus, MessageId, PatchKind, SessionId},
};
use futures_util::{StreamExt as _, TryStreamExt as _, stream};

use crate::{
    connect::Server,
    http::Http,
    patch::{self, Blob},
    record::{Diffs, Edit, Kind, PARALLEL_READS, Record, RecordedMessage, Span},
};

pub(super) async fn turn(
    server: &Server,
    session: &SessionId,
    message: &MessageId,
    context: Option<&str>,
) -> Result<Vec<FileDiff>, Error> {
    let mut record = Record::of(&server.http, session).await?;
    record.read_back_to(&server.http, &[message.to_string()]).await?;
    let end = record.runs().next().map_or(0, |run| run.entries.end);
    record.place(message.as_str())?;
    // A command of an earlier run may still have been running, so count every change.
    record.entries.iter_mut().for_each(|entry| entry.work.is_opaque = true);
    read(server, record, end, context).await
}

pub(super) async fn whole(
    server: &Server,
    session: &SessionId,
    last: &MessageId,
    context: Option<&str>,
) -> Result<Vec<FileDiff>, Error> {
    let mut record = Record::of(&server.http, session).await?;
    record.read_back_to(&server.http, &[]).await?;
    let last = record.place(last.as_str())?;
    let has_prompt =
        |run: &Range<usize>| run.clone().any(|at| record.entries[at].kind == Kind::Prompt);
    let next = record.runs().map(|run| run.entries).find(|it| it.start > last && has_prompt(it));
    let end = next.map_or(record.entries.len(), |run| run.start);
    read(server, record, end, context).await
}

/// A part of a file's change, with the index of the span whose comparison it is.
type Piece = (Option<usize>, FileDiff);

/// The changes of the entries before `end` that no revert hides.
async fn read(
    server: &Server,
    mut record: Record,
    end: usize,
    context: Option<&str>,
) -> Result<Vec<FileDiff>, Error> {
    let end = end.min(record.shown());
    record.complete(server, 0..end).await?;
    let spans = spans(&record, end);
    let compared = compare_all(&server.http, &record, spans.clone(), context).await?;
    let mut files = pieces(&record, end, &spans, &compared);

    // A file that nobody else changed between its spans is compared across them.
    let mut across = BTreeMap::<_, Vec<_>>::new();
    for (file, pieces) in &files {
        let joins = |pair: &[Piece]| {
            pair.iter().all(|(span, _)| span.is_some())
                && Blob::after(&pair[0].1).is_some_and(|it| Some(it) == Blob::before(&pair[1].1))
        };
        if let [(Some(first), _), .., (Some(last), _)] = pieces[..]
            && pieces.windows(2).all(joins)
        {
            across.entry((first, last)).or_default().push(file.clone());
        }
    }
    let wider = across.keys().map(|(first, last)| spans[*first].until(&spans[*last])).collect();
    let wider = compare_all(&server.http, &record, wider, context).await?;
    for (names, diffs) in across.into_values().zip(wider) {
        let Some(mut diffs) = diffs else { continue };
        for file in names {
            match diffs.remove(&file) {
                Some(diff) if patch::lacks_lines(&diff) => {}
                diff => _ = files.insert(file, Vec::from_iter(diff.map(|diff| (None, diff)))),
            }
        }
    }
    Ok(files.into_iter().filter_map(|(file, pieces)| join(record.name(&file), pieces)).collect())
}

/// Joins runs between which nothing changed into spans, so that each span takes one comparison.
fn spans(record: &Record, end: usize) -> Vec<Span> {
    let (mut spans, mut last_snapshot) = (Vec::<Span>::new(), None);
    for run in record.runs().take_while(|run| run.entries.start < end) {
        let entries = &record.entries[run.entries];
        let mut steps = entries.iter().filter(|it| it.kind == Kind::Step);
        let has_moved = entries.iter().any(|it| it.kind == Kind::Move);
        let is_unbroken = !has_moved
            && last_snapshot.is_some()
            && steps.clone().next().is_none_or(|first| first.start.as_ref() == last_snapshot);
        let is_open = is_unbroken || run.compared.is_some() && !has_moved;
        last_snapshot =
            steps.next_back().map_or(last_snapshot, |it| it.end.as_ref()).filter(|_| is_open);
        match (run.compared, spans.last_mut()) {
            (Some(span), Some(last)) if is_unbroken => *last = last.until(&span),
            (span, _) => spans.extend(span),
        }
    }
    let may_differ = |step: &RecordedMessage| {
        step.kind == Kind::Step && step.compared.as_ref().is_none_or(|files| !files.is_empty())
    };
    spans.retain(|span| record.entries[span.steps.clone()].iter().any(may_differ));
    spans
}

async fn compare_all(
    http: &Http,
    record: &Record,
    spans: Vec<Span>,
    context: Option<&str>,
) -> Result<Vec<Option<Diffs>>, Error> {
    let compare = |span: Span| async move { record.compare(http, &span, context).await };
    stream::iter(spans).map(compare).buffered(PARALLEL_READS).try_collect().await
}

fn pieces(
    record: &Record,
    end: usize,
    spans: &[Span],
    compared: &[Option<Diffs>],
) -> BTreeMap<String, Vec<Piece>> {
    let mut files = BTreeMap::<String, Vec<Piece>>::new();
    for (at, step) in record.entries[..end].iter().enumerate() {
        let index = spans.iter().position(|span| span.steps.contains(&at));
        let span = index.and_then(|it| Some((&spans[it].steps, compared[it].as_ref()?)));
        let mut changed: BTreeSet<_> = step.work.edits.iter().map(|(file, _)| file).collect();
        // If a step's tools name all their files, any other change during it is somebody else's.
        if step.work.is_opaque && step.kind == Kind::Step {
            changed.extend(step.files());
            let all = span.filter(|_| step.compared.is_none());
            changed.extend(all.into_iter().flat_map(|(_, diffs)| diffs.keys()));
        }
        for file in changed {
            let pieces = files.entry(file.clone()).or_default();
            if index.is_some() && pieces.last().is_some_and(|(last, _)| *last == index) {
                continue;
            }
            let mut told: Vec<_> = step.work.edits_of(file).map(|it| (None, it.diff())).collect();
            if let Some((steps, diffs)) = span {
                let changes = || steps.clone().filter(|at| record.entries[*at].has_changed(file));
                // The comparison reaches to the end of the run, past the point of a revert.
                let overshoots = changes().any(|at| at >= end);
                let is_all_told =
                    || !told.is_empty() && changes().all(|at| record.entries[at].work.names(file));
                match diffs.get(file) {
                    _ if overshoots => {}
                    Some(diff) if patch::lacks_lines(diff) && is_all_told() => {}
                    Some(diff) => told = vec![(index, diff.clone())],
                    // The file was changed and then changed back.
                    None if step.has_changed(file) && changes().count() > 1 => continue,
                    None => {}
                }
            }
            if told.is_empty() && step.has_changed(file) {
                told.push((None, Edit::Untold(FileStatus::Modified).diff()));
            }
            pieces.append(&mut told);
        }
    }
    files
}

fn join(name: String, pieces: Vec<Piece>) -> Option<FileDiff> {
    let mut pieces = pieces.into_iter().map(|(_, diff)| diff);
    let mut whole = pieces.next()?;
    let is_new = whole.status == FileStatus::Added;
    pieces.for_each(|piece| whole.append(&piece));
    if is_new && whole.status == FileStatus::Deleted {
        return None;
    } else if is_new {
        whole.status = FileStatus::Added;
    }
    // The server gives a binary file no patch at all.
    if whole.patch.is_empty() && whole.kind == PatchKind::Comparison {
        whole.patch = format!("Binary files a/{name} and b/{name} differ\n");
    }
    whole.file = name;
    Some(whole)
}
