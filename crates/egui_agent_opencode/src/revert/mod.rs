//! Staging a revert, and working out beforehand what it would do. OpenCode has no preview: it puts
//! each file that a later step touched back as it was before the first of those steps.

mod history;

use std::collections::BTreeMap;

use egui_agent_state::{
    backend::Error,
    model::{MessageId, OtherEdits, RevertEffect, RevertedFile, SessionId},
};
use futures_util::{StreamExt as _, TryStreamExt as _, stream};
use reqwest::Method;
use serde_json::{Value, json};

use self::history::{Blob, Changes, Entry, FileHistory};
use crate::{
    files,
    http::{Answer, Http, LOCATION},
    wire::{self, Fields as _},
};

const MESSAGES_PER_PAGE: usize = 200;
const PARALLEL_READS: usize = 4;

pub(crate) async fn stage(
    http: &Http,
    session: &SessionId,
    from: &MessageId,
    undoes_files: bool,
) -> Result<Answer, Error> {
    let path = |step| ["session", session.as_str(), "revert", step];
    // Staging again first brings back the files that the last staging took away.
    if !undoes_files {
        let info = read_session(http, session).await.map_err(files::unsent)?;
        if !Changes::read(&info["revert"]["files"]).is_empty() {
            http.call(Method::POST, &path("commit"), &[], None).await?.accepted()?;
        }
    }
    let body = json!({ "messageID": from, "files": undoes_files });
    http.call(Method::POST, &path("stage"), &[], Some(body)).await
}

pub(crate) async fn effect(
    http: &Http,
    session: &SessionId,
    from: Option<&MessageId>,
) -> Result<RevertEffect, Error> {
    let info = read_session(http, session).await?;
    let staged = Changes::read(&info["revert"]["files"]);
    let histories = match from {
        None => staged.histories(),
        Some(from) => {
            let entries = read_entries(http, session, from).await?;
            let turns = read_turns(http, session, &entries).await;
            let hidden_from = info["revert"]["messageID"].as_str();
            history::of_files(&entries, from.as_str(), hidden_from, &turns, &staged)
        }
    };
    let files = compare(http, &info["location"]["directory"].text(), &histories).await?;
    let mut effect = RevertEffect::default();
    let was_kept =
        |it: &RevertedFile| histories.get(&it.file).is_some_and(|it| it.has_hidden_steps);
    effect.changes_kept_files = staged.is_empty() && files.iter().any(was_kept);
    effect.keeping_is_final = from.is_some() && !staged.is_empty();
    effect.files = files;
    Ok(effect)
}

async fn read_session(http: &Http, session: &SessionId) -> Result<Value, Error> {
    http.get(&["session", session.as_str()], &[]).await?.data(|data| Some(data.clone()))
}

/// The history from the start of the turn that holds `from`, oldest first.
async fn read_entries(
    http: &Http,
    session: &SessionId,
    from: &MessageId,
) -> Result<Vec<Entry>, Error> {
    let (mut entries, mut cursor, mut has_passed) = (Vec::new(), None::<String>, false);
    let limit = MESSAGES_PER_PAGE.to_string();
    'pages: loop {
        let start = cursor.as_deref().map_or(("order", "desc"), |cursor| ("cursor", cursor));
        let query = [("limit", &*limit), start];
        let answer = http.get(&["session", session.as_str(), "message"], &query).await?;
        let list = wire::List::parse(answer.text())?;
        for entry in list.entries().filter_map(wire::parse).map(|json| Entry::read(&json)) {
            if has_passed && entry.ends_turn() {
                break 'pages;
            }
            has_passed |= entry.id == from.as_str();
            entries.push(entry);
        }
        let next = list.cursor("next").filter(|_| list.entries().len() >= MESSAGES_PER_PAGE);
        let Some(next) = next else { break };
        cursor = Some(next.to_owned());
    }
    entries.reverse();
    Ok(entries)
}

/// What each turn changed, by its first prompt. One that the server cannot tell is left out.
async fn read_turns(
    http: &Http,
    session: &SessionId,
    entries: &[Entry],
) -> BTreeMap<String, Changes> {
    let read = |prompt: String| async move {
        let query = [("from", &*prompt), ("context", "0")];
        let answer = http.get(&["session", session.as_str(), "diff"], &query).await.ok()?;
        let changes = Changes::read(&answer.json().ok()?["data"]);
        Some((prompt, changes))
    };
    let reads = stream::iter(history::prompts_that_changed_files(entries)).map(read);
    let turns: Vec<_> = reads.buffered(PARALLEL_READS).collect().await;
    turns.into_iter().flatten().collect()
}

/// Those of the files that are not already as they would be put back.
async fn compare(
    http: &Http,
    directory: &str,
    histories: &BTreeMap<String, FileHistory>,
) -> Result<Vec<RevertedFile>, Error> {
    if histories.is_empty() {
        return Ok(Vec::new());
    }
    // The files are named from the repository's root.
    let location = http.get(&["location"], &[(LOCATION, directory)]).await?.json()?;
    let root = &location["project"]["directory"].text();
    let compare = |(file, history): (String, FileHistory)| async move {
        let now = Blob::of(files::read(http, root, &file).await?.as_deref());
        let is_unchanged = match &history.before {
            Some(before) => *before == now,
            None => history.cancels_out && now == Blob::Absent,
        };
        let since = history.after.map_or(OtherEdits::Possible, |after| after.edits_until(&now));
        let mut reverted = RevertedFile::new(file, history.other_edits.max(since));
        reverted.is_deleted = history.before == Some(Blob::Absent);
        Ok::<_, Error>((!is_unchanged).then_some(reverted))
    };
    let compared = stream::iter(histories.clone()).map(compare).buffered(PARALLEL_READS);
    Ok(compared.try_collect::<Vec<_>>().await?.into_iter().flatten().collect())
}
