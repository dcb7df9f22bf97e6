//! What a session's history says about files, for its changes and for a revert.
//!
//! The server takes a snapshot of the session's folder before and after each step, and a step
//! names the files in which the two differ, whoever changed them. Snapshots miss some files and
//! can fail, so what the tools report is kept beside them. All paths here are absolute.

mod unseen;
mod work;

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use egui_agent_state::{
    backend::{Error, ErrorKind},
    model::{Body, FileDiff, SessionId},
};
use serde_json::Value;

pub(crate) use self::work::{Edit, Work};
use crate::{
    connect::Server,
    http::{Http, LOCATION, or_absent, or_refused},
    paths,
    wire::{self, Fields as _},
};

const MESSAGES_PER_PAGE: usize = 200;
pub(crate) const PARALLEL_READS: usize = 4;

/// The diffs of files, by their absolute paths.
pub(crate) type Diffs = BTreeMap<String, FileDiff>;

pub(crate) struct Record {
    pub session: SessionId,
    /// Where the session works now, and the checkout that holds that.
    pub folder: String,
    pub root: String,
    /// The first message that a staged revert hides, and what that revert did to the files.
    pub hidden_from: Option<String>,
    pub staged: Diffs,
    /// Oldest first, from the start of a run to the end of the history.
    pub entries: Vec<RecordedMessage>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Kind {
    Prompt,
    Step,
    RunEnd,
    Move,
    /// A shell command that the user ran.
    Command,
    #[default]
    Other,
}

/// What one message says about files.
#[derive(Default)]
pub(crate) struct RecordedMessage {
    pub id: String,
    pub kind: Kind,
    /// Where the session worked then.
    pub folder: String,
    pub root: String,
    /// The ids of a step's two snapshots.
    pub start: Option<String>,
    pub end: Option<String>,
    pub is_running: bool,
    /// The files in which they differ; `None` if they were not compared.
    pub compared: Option<BTreeSet<String>>,
    pub work: Work,
}

impl RecordedMessage {
    fn read(json: &Value, folder: &str) -> Self {
        let mut entry = Self { id: json["id"].text(), folder: folder.into(), ..Self::default() };
        entry.kind = match json["type"].as_str().unwrap_or_default() {
            "user" => Kind::Prompt,
            "assistant" => Kind::Step,
            "idle" => Kind::RunEnd,
            "location-switched" => Kind::Move,
            "shell" => Kind::Command,
            _ => Kind::Other,
        };
        if entry.kind == Kind::Step
            && let Some(Body::Assistant(step)) = wire::known_message(json).map(|it| it.body)
        {
            let snapshot = &json["snapshot"];
            (entry.start, entry.end) = (snapshot["start"].owned(), snapshot["end"].owned());
            entry.is_running = step.completed.is_none();
            entry.work.add(&step, folder);
            let files = step.changed_files.into_iter();
            entry.compared = snapshot["files"].is_array().then(|| files.collect());
        }
        entry
    }

    pub fn files(&self) -> impl Iterator<Item = &String> {
        self.compared.iter().flatten()
    }

    pub fn has_changed(&self, file: &str) -> bool {
        self.compared.as_ref().is_some_and(|files| files.contains(file))
    }
}

impl Record {
    /// A record of the session that has no messages yet.
    pub async fn of(http: &Http, session: &SessionId) -> Result<Self, Error> {
        let info = http.get(&["session", session.as_str()], &[]).await?;
        let info = info.data(|data| Some(data.clone()))?;
        let folder = info["location"]["directory"].text();
        let root = root_of(http, &folder).await?;
        Ok(Self {
            session: session.clone(),
            hidden_from: info["revert"]["messageID"].owned(),
            staged: by_path(&root, info["revert"]["files"].each(wire::file_diff)),
            folder,
            root,
            entries: Vec::new(),
        })
    }

    /// Reads back to the start of the runs of these messages. With none given, it reads all history.
    pub async fn read_back_to(&mut self, http: &Http, messages: &[String]) -> Result<(), Error> {
        let mut missing: BTreeSet<_> = messages.iter().collect();
        let (mut entries, mut folder) = (Vec::new(), self.folder.clone());
        newest_first(http, &self.session, |json| {
            let entry = RecordedMessage::read(json, &folder);
            if entry.kind == Kind::RunEnd && missing.is_empty() && !messages.is_empty() {
                return false;
            } else if let Some(previous) = json["previous"]["location"]["directory"].owned() {
                folder = previous;
            }
            missing.remove(&entry.id);
            entries.push(entry);
            true
        })
        .await?;
        entries.reverse();
        let mut roots = BTreeMap::from([(self.folder.clone(), self.root.clone())]);
        let mut has_background_work = false;
        for entry in entries.iter_mut().filter(|it| it.kind == Kind::Step) {
            if !roots.contains_key(&entry.folder) {
                roots.insert(entry.folder.clone(), root_of(http, &entry.folder).await?);
            }
            entry.root.clone_from(&roots[&entry.folder]);
            let absolute = |file: &String| paths::absolute(&entry.root, file);
            entry.compared = entry.compared.as_ref().map(|it| it.iter().map(absolute).collect());
            has_background_work |= entry.work.goes_on;
            entry.work.is_opaque |= has_background_work;
        }
        self.entries = entries;
        Ok(())
    }

    /// Adds to these messages what their subagents did, and what commands did that no snapshot saw.
    pub async fn complete(&mut self, server: &Server, range: Range<usize>) -> Result<(), Error> {
        let entries = self.entries.get_mut(range).unwrap_or_default();
        let mut taken = BTreeSet::new();
        for entry in entries.iter_mut().rev() {
            while let Some((session, time)) = entry.work.subagents.pop() {
                let mut steps = Vec::new();
                let read = newest_first(&server.http, &session, |json| {
                    let created = json["time"]["created"].count().unwrap_or_default();
                    if time.contains(&created) && taken.insert(json["id"].text()) {
                        steps.extend(wire::known_message(json));
                    }
                    created >= *time.start()
                });
                entry.work.is_opaque |= or_absent(read.await)?.is_none();
                for message in steps.iter().rev() {
                    if let Body::Assistant(step) = &message.body {
                        entry.work.add(step, &entry.folder);
                    }
                }
            }
        }
        for entries in entries.chunk_by_mut(|_, next| next.kind != Kind::Move) {
            unseen::complete(server, entries).await?;
        }
        Ok(())
    }

    pub fn place(&self, id: &str) -> Result<usize, Error> {
        let place = self.entries.iter().position(|entry| entry.id == id);
        place.ok_or_else(|| Error::new(ErrorKind::NotFound, format!("no message {id}")))
    }

    /// The number of messages that are not hidden by a staged revert.
    pub fn shown(&self) -> usize {
        self.hidden_from.as_ref().map_or(self.entries.len(), |id| self.place(id).unwrap_or(0))
    }

    pub fn runs(&self) -> impl Iterator<Item = RecordedRun> {
        let mut next = 0;
        self.entries.split_inclusive(|it| it.kind == Kind::RunEnd).map(move |entries| {
            let range = next..next + entries.len();
            next = range.end;
            let find = |from, is_it: fn(&RecordedMessage) -> bool| {
                (from..range.end).find(|at| is_it(&self.entries[*at]))
            };
            let prompt = find(range.start, |it| it.kind == Kind::Prompt);
            let first = prompt.and_then(|at| find(at, |it| it.start.is_some()));
            let has_end =
                |it: &RecordedMessage| it.end.is_some() || it.is_running && it.start.is_some();
            let last = entries.iter().rposition(has_end).map(|at| range.start + at);
            let steps = first.zip(last).filter(|(first, last)| first <= last);
            let compared = prompt.zip(steps).map(|(prompt, (first, last))| Span {
                prompts: (prompt, prompt),
                steps: first..last + 1,
            });
            RecordedRun { entries: range, compared }
        })
    }

    /// Compares the snapshots of a span; `None` if the server lacks them. Without `context`, files
    /// are whole.
    pub async fn compare(
        &self,
        http: &Http,
        span: &Span,
        context: Option<&str>,
    ) -> Result<Option<Diffs>, Error> {
        let id = |at: usize| &*self.entries[at].id;
        let mut query = vec![("from", id(span.prompts.0)), ("to", id(span.prompts.1))];
        query.extend(context.map(|lines| ("context", lines)));
        let answer = http.get(&["session", self.session.as_str(), "diff"], &query).await;
        let Some(answer) = or_refused(answer)? else { return Ok(None) };
        Ok(Some(by_path(&self.entries[span.steps.start].root, answer.list(wire::file_diff)?)))
    }

    /// A file as the session's agent would name it now.
    pub fn name(&self, file: &str) -> String {
        paths::for_agent(&self.folder, &self.root, file)
    }
}

pub(crate) struct RecordedRun {
    pub entries: Range<usize>,
    /// The part of the run that the server can compare: from a prompt on, as far as it has snapshots.
    pub compared: Option<Span>,
}

/// What the server can compare: the steps of whole runs, which it finds by their prompts.
#[derive(Clone)]
pub(crate) struct Span {
    pub prompts: (usize, usize),
    pub steps: Range<usize>,
}

impl Span {
    pub fn until(&self, last: &Self) -> Self {
        Self { prompts: (self.prompts.0, last.prompts.1), steps: self.steps.start..last.steps.end }
    }
}

fn by_path(root: &str, diffs: Vec<FileDiff>) -> Diffs {
    diffs.into_iter().map(|diff| (paths::absolute(root, &diff.file), diff)).collect()
}

/// The checkout that holds a folder. One that is gone counts as its own.
pub(crate) async fn root_of(http: &Http, folder: &str) -> Result<String, Error> {
    let location = or_absent(http.get(&["location"], &[(LOCATION, folder)]).await)?;
    let root = location.map(|it| it.json()).transpose()?;
    Ok(root.and_then(|it| it["project"]["directory"].owned()).unwrap_or_else(|| folder.into()))
}

/// Hands over one message after the other, as long as `take` wants more.
async fn newest_first(
    http: &Http,
    session: &SessionId,
    mut take: impl FnMut(&Value) -> bool,
) -> Result<(), Error> {
    let (mut cursor, limit) = (None::<String>, MESSAGES_PER_PAGE.to_string());
    loop {
        let start = cursor.as_deref().map_or(("order", "desc"), |cursor| ("cursor", cursor));
        let query = [("limit", &*limit), start];
        let answer = http.get(&["session", session.as_str(), "message"], &query).await?;
        let list = wire::List::parse(answer.text())?;
        let wants_more = list.entries().filter_map(wire::parse).all(|json| take(&json));
        let has_more = list.entries().len() >= MESSAGES_PER_PAGE;
        let Some(next) = list.cursor("next").filter(|_| wants_more && has_more) else {
            return Ok(());
        };
        cursor = Some(next.to_owned());
    }
}
