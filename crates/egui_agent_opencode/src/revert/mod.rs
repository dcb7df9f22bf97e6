//! Staging a revert, and working out beforehand what it would do. OpenCode has no preview: it puts
//! each file that a later step's snapshots name back as it was before the first of those steps. It
//! does so in the checkout that the session is in now, wherever the step ran.

mod history;

use std::collections::{BTreeMap, BTreeSet};

use egui_agent_state::{
    backend::{Error, ErrorKind},
    model::{MessageId, Obstacle, RevertEffect, RevertedFile, SessionId},
};
use futures_util::{StreamExt as _, TryStreamExt as _, stream};
use reqwest::Method;
use serde_json::json;

use self::history::{ChangingRun, FileHistory};
use crate::{
    connect::Server,
    files,
    http::{Answer, Http, or_refused},
    paths,
    record::{Kind, PARALLEL_READS, Record, RecordedMessage, RecordedRun},
};

pub(crate) async fn stage(
    http: &Http,
    session: &SessionId,
    from: &MessageId,
    undoes_files: bool,
) -> Result<Answer, Error> {
    let path = |step| ["session", session.as_str(), "revert", step];
    let record = Record::of(http, session).await.map_err(files::unsent)?;
    if undoes_files {
        require_own_checkout(http, record, Some(from)).await?;
    } else if !record.staged.is_empty() {
        // Staging again first brings back the files that the last staging took away.
        http.call(Method::POST, &path("commit"), &[], None).await?.accepted()?;
    }
    let body = json!({ "messageID": from, "files": undoes_files });
    http.call(Method::POST, &path("stage"), &[], Some(body)).await
}

pub(crate) async fn clear(http: &Http, session: &SessionId) -> Result<Answer, Error> {
    let record = Record::of(http, session).await.map_err(files::unsent)?;
    if !record.staged.is_empty() {
        require_own_checkout(http, record, None).await?;
    }
    http.call(Method::DELETE, &["session", session.as_str(), "revert"], &[], None).await
}

async fn require_own_checkout(
    http: &Http,
    mut record: Record,
    from: Option<&MessageId>,
) -> Result<(), Error> {
    let first = read_affected(http, &mut record, from).await.map_err(files::unsent)?;
    if has_changed_elsewhere(&record, first) {
        return Err(Error::new(ErrorKind::Refused, "the files were changed in another checkout"));
    }
    Ok(())
}

/// Reads the messages that are hidden now or would be, and returns the place of the first.
async fn read_affected(
    http: &Http,
    record: &mut Record,
    from: Option<&MessageId>,
) -> Result<usize, Error> {
    let ends =
        Vec::from_iter(from.map(ToString::to_string).into_iter().chain(record.hidden_from.clone()));
    if !ends.is_empty() {
        record.read_back_to(http, &ends).await?;
    }
    let from = from.map(|it| record.place(it.as_str())).transpose()?;
    Ok(from.unwrap_or(usize::MAX).min(record.shown()))
}

fn has_changed_elsewhere(record: &Record, first: usize) -> bool {
    record.entries[first..].iter().any(|it| it.files().next().is_some() && it.root != record.root)
}

pub(crate) async fn effect(
    server: &Server,
    session: &SessionId,
    from: Option<&MessageId>,
) -> Result<RevertEffect, Error> {
    let http = &server.http;
    let mut record = Record::of(http, session).await?;
    let mut effect = RevertEffect::default();
    if from.is_none() && record.staged.is_empty() {
        return Ok(effect);
    }
    effect.keeping_is_final = from.is_some() && !record.staged.is_empty();
    let first = read_affected(http, &mut record, from).await?;
    let from = from.map_or(Ok(record.entries.len()), |it| record.place(it.as_str()))?;
    let shown = record.shown();
    record.complete(server, 0..record.entries.len()).await?;

    let turns = match has_changed_elsewhere(&record, first) {
        true => Err(Obstacle::OtherCheckout),
        false => read_turns(http, &record, first).await?.ok_or(Obstacle::NoRecord),
    };
    let histories = turns.as_ref().map(|turns| history::of_files(&record, turns, from));
    let histories = histories.unwrap_or_default();
    effect.files = compare(http, &record, &histories).await?;
    let was_kept =
        |it: &RevertedFile| histories.get(&it.file).is_some_and(|it| it.has_hidden_steps);
    effect.changes_kept_files = record.staged.is_empty() && effect.files.iter().any(was_kept);
    effect.obstacle = turns.err();
    if from > shown && record.staged.is_empty() {
        // Only messages come back, so nothing stands in the way.
        effect.changes_kept_files |= effect.obstacle.take().is_some();
    }
    effect.files.iter_mut().for_each(|it| it.file = record.name(&it.file));
    effect.files.sort_by(|one, other| one.file.cmp(&other.file));
    // The server needs a snapshot of the present to come back to.
    let newest = record.entries.iter().rfind(|it| it.kind == Kind::Step && !it.is_running);
    effect.is_irreversible = !effect.files.is_empty() && newest.is_some_and(|it| it.end.is_none());
    add_what_stays(&mut effect, &record, record.entries.get(from..shown).unwrap_or_default());
    Ok(effect)
}

fn add_what_stays(effect: &mut RevertEffect, record: &Record, hidden: &[RecordedMessage]) {
    let (mut restored, mut staying) = (BTreeSet::new(), BTreeSet::new());
    for entry in hidden {
        if effect.obstacle.is_some() { &mut staying } else { &mut restored }.extend(entry.files());
        let edited = entry.work.edits.iter().map(|(file, _)| file);
        staying.extend(edited.filter(|file| !restored.contains(file)));
        effect.staying_calls.extend(entry.work.host_calls.iter().cloned());
        effect.has_commands |= entry.kind == Kind::Command || !entry.work.commands.is_empty();
    }
    effect.staying_files = staying.into_iter().map(|file| record.name(file)).collect();
    effect.staying_files.sort();
}

/// The runs that reach past `first` and have changed files. `None` if the server cannot compare
/// one of them here, and so could not restore its files either.
async fn read_turns(
    http: &Http,
    record: &Record,
    first: usize,
) -> Result<Option<Vec<ChangingRun>>, Error> {
    let has_changed_files = |run: &RecordedRun| {
        let mut affected = run.entries.start.max(first)..run.entries.end;
        affected.any(|at| record.entries[at].files().next().is_some())
    };
    let read = |run: RecordedRun| async move {
        let compared = match run.compared {
            Some(span) => match record.compare(http, &span, Some("0")).await? {
                Some(diffs) => Some((span.steps, diffs)),
                None => return Ok(None),
            },
            None => None,
        };
        Ok::<_, Error>(Some(ChangingRun { entries: run.entries, compared }))
    };
    let runs: Vec<_> = record.runs().filter(has_changed_files).collect();
    let turns: Vec<_> = stream::iter(runs).map(read).buffered(PARALLEL_READS).try_collect().await?;
    Ok(turns.into_iter().collect())
}

/// The files that the revert would really change.
async fn compare(
    http: &Http,
    record: &Record,
    histories: &BTreeMap<String, FileHistory>,
) -> Result<Vec<RevertedFile>, Error> {
    let compare = |file: String| async move {
        let path = paths::within(&record.root, &file).unwrap_or(&file);
        let history = &histories[&file];
        let now = or_refused(files::read(http, &record.root, path).await)?;
        let verdict = now.as_ref().and_then(|now| history.verdict(record, &file, now.as_deref()));
        // A folder, such as a repository that the agent has cloned, reads as missing. It would be
        // deleted with all that it holds.
        let is_unread = now.is_none()
            || now == Some(None)
                && or_refused(files::list(http, &record.folder, &file).await)?.is_some();
        Ok::<_, Error>(if is_unread { Some(history.unread(&file)) } else { verdict })
    };
    let files: Vec<_> = histories.keys().cloned().collect();
    let compared = stream::iter(files).map(compare).buffered(PARALLEL_READS);
    Ok(compared.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
}
