//! What a session's steps did to each file.
//!
//! A step names the files that changed while it ran. Only a whole turn has a diff, whose headers
//! hold git's ids of each file before and after; a run that no prompt started has none.

use std::collections::{BTreeMap, BTreeSet};

use egui_agent_state::model::OtherEdits;
use serde_json::Value;

use crate::wire::Fields as _;

/// Tools that change no file, or name those that they change.
const PLAIN_TOOLS: [&str; 10] = [
    "edit",
    "write",
    "patch",
    "read",
    "grep",
    "glob",
    "question",
    "skill",
    "todowrite",
    "webfetch",
];

/// One state of a file.
#[derive(Clone, Debug)]
pub(super) enum Blob {
    Absent,
    /// Git's id of the content, which may be shortened.
    Id(String),
}

impl PartialEq for Blob {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Id(one), Self::Id(other)) => one.starts_with(other) || other.starts_with(one),
            (one, other) => matches!((one, other), (Self::Absent, Self::Absent)),
        }
    }
}

impl Blob {
    pub fn of(content: Option<&[u8]>) -> Self {
        content.map_or(Self::Absent, |content| {
            let mut hash = sha1_smol::Sha1::from(format!("blob {}\0", content.len()));
            hash.update(content);
            Self::Id(hash.digest().to_string())
        })
    }

    /// Whether somebody edited the file between a step that left it so and its state `later`.
    pub fn edits_until(&self, later: &Self) -> OtherEdits {
        if self == later { OtherEdits::Absent } else { OtherEdits::Present }
    }

    fn parse(id: &str) -> Self {
        if id.bytes().all(|digit| digit == b'0') { Self::Absent } else { Self::Id(id.to_owned()) }
    }
}

/// For each file of a diff, its state before and after; `None` if only its mode changed.
pub(super) struct Changes(BTreeMap<String, Option<(Blob, Blob)>>);

impl Changes {
    pub fn read(diffs: &Value) -> Self {
        let ids = |patch: &str| {
            let header = patch.lines().take(4).find_map(|line| line.strip_prefix("index "))?;
            let (before, after) = header.split(' ').next()?.split_once("..")?;
            Some((Blob::parse(before), Blob::parse(after)))
        };
        let file =
            |diff: &Value| Some((diff["file"].owned()?, diff["patch"].as_str().and_then(ids)));
        Self(diffs.each(file).into_iter().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Itself as something to take back, as a redo does with a staged revert.
    pub fn histories(&self) -> BTreeMap<String, FileHistory> {
        let history = |file: &String| FileHistory::new(self.before(file), self.after(file));
        self.0.keys().map(|file| (file.clone(), history(file))).collect()
    }

    fn before(&self, file: &str) -> Option<Blob> {
        Some(self.0.get(file)?.as_ref()?.0.clone())
    }

    fn after(&self, file: &str) -> Option<Blob> {
        Some(self.0.get(file)?.as_ref()?.1.clone())
    }
}

#[derive(Clone)]
pub(super) struct FileHistory {
    /// What it would be put back to, if that is known.
    pub before: Option<Blob>,
    /// What the session has left it as, if that is known.
    pub after: Option<Blob>,
    /// Edits by others between those two.
    pub other_edits: OtherEdits,
    /// Its steps changed it and changed it back.
    pub cancels_out: bool,
    pub has_hidden_steps: bool,
}

impl FileHistory {
    fn new(before: Option<Blob>, after: Option<Blob>) -> Self {
        let other_edits = OtherEdits::Absent;
        Self { before, after, other_edits, cancels_out: false, has_hidden_steps: false }
    }

    fn extend(&mut self, later: Self) {
        let between = self.after.as_ref().zip(later.before.as_ref());
        let between = between.map_or(OtherEdits::Possible, |(left, met)| left.edits_until(met));
        self.other_edits = self.other_edits.max(between).max(later.other_edits);
        self.cancels_out &= later.cancels_out;
        self.after = later.after;
    }
}

/// What matters here of one message.
pub(super) struct Entry {
    pub id: String,
    kind: String,
    /// The ids of the whole project's state when a step began and ended.
    start: Option<String>,
    end: Option<String>,
    files: Vec<String>,
    edits: Vec<ToolEdit>,
    has_only_plain_tools: bool,
}

struct ToolEdit {
    path: String,
    creates: bool,
    after: Option<Blob>,
}

impl Entry {
    pub fn read(json: &Value) -> Self {
        let parts = json["content"].as_array().map_or(&[][..], Vec::as_slice);
        let tools = parts.iter().filter(|part| part["type"] == "tool");
        Self {
            id: json["id"].text(),
            kind: json["type"].text(),
            start: json["snapshot"]["start"].owned(),
            end: json["snapshot"]["end"].owned(),
            files: json["snapshot"]["files"].each(Value::owned),
            edits: tools.clone().flat_map(tool_edits).collect(),
            has_only_plain_tools: tools
                .map(|it| it["name"].text())
                .all(|it| PLAIN_TOOLS.contains(&&*it)),
        }
    }

    pub fn ends_turn(&self) -> bool {
        self.kind == "idle"
    }

    /// Tools name a file from the session's folder or absolutely, and steps from the root.
    fn edits_of<'a>(&'a self, file: &'a str) -> impl DoubleEndedIterator<Item = &'a ToolEdit> {
        let is_tail = |long: &str, short: &str| {
            long.strip_suffix(short).is_some_and(|it| it.is_empty() || it.ends_with('/'))
        };
        self.edits.iter().filter(move |edit| is_tail(file, &edit.path) || is_tail(&edit.path, file))
    }
}

fn tool_edits(tool: &Value) -> Vec<ToolEdit> {
    let state = &tool["state"];
    let edit = |path: &Value, creates, after| {
        let path = path.as_str()?.replace('\\', "/").trim_start_matches("./").to_owned();
        Some(ToolEdit { path, creates, after })
    };
    if tool["name"] == "write" && state["status"] == "completed" {
        let creates = state["content"][0]["text"].text().starts_with("Created");
        let after = state["input"]["content"].as_str().map(|it| Blob::of(Some(it.as_bytes())));
        return edit(&state["input"]["path"], creates, after).into_iter().collect();
    }
    state["metadata"]["files"].each(|file| {
        let after = (file["status"] == "deleted").then_some(Blob::Absent);
        edit(&file["file"], file["status"] == "added", after)
    })
}

fn first_prompt(turn: &[Entry]) -> Option<usize> {
    turn.iter().position(|entry| entry.kind == "user")
}

pub(super) fn prompts_that_changed_files(entries: &[Entry]) -> Vec<String> {
    let turns =
        entries.split(Entry::ends_turn).filter(|it| it.iter().any(|it| !it.files.is_empty()));
    turns.filter_map(|turn| Some(turn[first_prompt(turn)?].id.clone())).collect()
}

/// The history of each file that a step after `from` touched. A revert that is staged hides the
/// messages from `hidden_from` on, and has made the changes `staged`.
pub(super) fn of_files(
    entries: &[Entry],
    from: &str,
    hidden_from: Option<&str>,
    turns: &BTreeMap<String, Changes>,
    staged: &Changes,
) -> BTreeMap<String, FileHistory> {
    let place = |id| entries.iter().position(|entry| Some(&*entry.id) == id);
    let is_redo = hidden_from.is_some() && place(hidden_from) < place(Some(from));
    let shown = place(Some(from)).map_or(entries.len(), |at| at + 1)
        ..place(hidden_from).filter(|_| !is_redo).unwrap_or(entries.len());
    let mut histories = BTreeMap::<String, FileHistory>::new();
    let mut offset = 0;
    for entries in entries.split(Entry::ends_turn) {
        let prompt = first_prompt(entries);
        let turn = Turn {
            entries,
            changes: prompt.and_then(|at| Some((at, turns.get(&entries[at].id)?))),
            start: shown.start.saturating_sub(offset),
            hidden_from: shown.end.saturating_sub(offset),
        };
        offset += entries.len() + 1;
        let files: BTreeSet<_> = entries.iter().skip(turn.start).flat_map(|it| &it.files).collect();
        for file in files {
            let Some((history, is_shown)) = turn.history(file, staged) else { continue };
            let has_hidden_steps = history.has_hidden_steps;
            match histories.get_mut(file) {
                Some(earlier) if is_shown => earlier.extend(history),
                Some(_) => {}
                None => _ = histories.insert(file.clone(), history),
            }
            histories.entry(file.clone()).and_modify(|it| it.has_hidden_steps |= has_hidden_steps);
        }
    }
    if is_redo {
        // All that the staged revert took comes back, and then the later steps are undone again.
        for (file, taken) in staged.histories() {
            let history = histories.entry(file).or_insert_with(|| taken.clone());
            (history.after, history.other_edits) = (taken.after, OtherEdits::Absent);
        }
        histories.values_mut().for_each(|history| history.has_hidden_steps = true);
    }
    histories
}

struct Turn<'a> {
    entries: &'a [Entry],
    /// The server's diff, and the place of the prompt at which it begins.
    changes: Option<(usize, &'a Changes)>,
    /// The first entry that the revert takes, and the first that is hidden already.
    start: usize,
    hidden_from: usize,
}

impl Turn<'_> {
    /// Also says whether any of the file's steps is not hidden yet.
    fn history(&self, file: &String, staged: &Changes) -> Option<(FileHistory, bool)> {
        let touches = |at: &usize| self.entries[*at].files.contains(file);
        let all: Vec<usize> = (0..self.entries.len()).filter(touches).collect();
        let first = *all.iter().find(|at| **at >= self.start)?;
        let changes = self.changes.filter(|(prompt, _)| *prompt < first).map(|(_, it)| it);
        let is_created = self.entries[first].edits_of(file).next().is_some_and(|it| it.creates);
        let before = changes.filter(|_| first == all[0]).and_then(|it| it.before(file));
        let before = before.or(is_created.then_some(Blob::Absent));

        let has_hidden_steps = all.iter().any(|at| *at >= self.hidden_from);
        let Some(&last) = all.iter().rfind(|at| (first..self.hidden_from).contains(at)) else {
            let before = staged.after(file).or(before);
            let history = FileHistory::new(before.clone(), before);
            return Some((FileHistory { has_hidden_steps, ..history }, false));
        };
        let after = if has_hidden_steps {
            staged.after(file)
        } else {
            changes.and_then(|it| it.after(file))
        };
        let after = after.or_else(|| self.entries[last].edits_of(file).next_back()?.after.clone());
        let cancels_out = first == all[0] && changes.is_some_and(|it| !it.0.contains_key(file));
        let other_edits = self.other_edits(file, first, last);
        Some((FileHistory { before, after, other_edits, cancels_out, has_hidden_steps }, true))
    }

    fn other_edits(&self, file: &String, first: usize, last: usize) -> OtherEdits {
        let is_unexplained = |step: &Entry| {
            step.files.contains(file)
                && step.has_only_plain_tools
                && step.edits_of(file).next().is_none()
        };
        let steps: Vec<_> = self.entries.iter().filter(|it| it.start.is_some()).collect();
        if self.entries[first..=last].iter().any(is_unexplained) {
            OtherEdits::Present
        } else if steps.windows(2).any(|pair| pair[0].end != pair[1].start) {
            // The turn's diff then includes whatever happened between its steps.
            OtherEdits::Possible
        } else {
            OtherEdits::Absent
        }
    }
}
