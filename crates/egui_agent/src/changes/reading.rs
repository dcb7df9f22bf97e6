//! Which changes are shown, where they come from, and when they are read again.

use std::{collections::BTreeMap, ops::Range};

use egui_agent_state::{
    Link, Load, Position, State, Ticket, Transcript,
    backend::{Capability, Compared, Error, Reply, Request},
    model::{Body, FileDiff, FileStatus, Message, MessageId, SessionId},
};

use crate::base::{
    labels::relative_path,
    turns::{step_of, tool_diffs},
};

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Scope {
    #[default]
    LastTurn,
    /// The run that this message ends.
    Turn(MessageId),
    Session,
    WorkingCopy,
    Branch,
}

impl Scope {
    pub fn is_of_folder(&self) -> bool {
        matches!(self, Self::WorkingCopy | Self::Branch)
    }
}

/// Files may have changed whenever this has.
#[derive(PartialEq)]
struct Progress {
    messages: usize,
    is_working: bool,
    revert: Option<MessageId>,
    is_online: bool,
    /// Other sessions work in the same folder.
    sessions: u64,
}

#[derive(Default)]
pub(super) struct Reading {
    ticket: Option<Ticket>,
    /// What the last read began at.
    seen: Option<Progress>,
    /// An earlier failure to load one is not ours.
    has_asked_for_page: bool,
    pub error: Option<Error>,
    /// The files are the edits that tools have reported, and no comparison.
    pub is_from_tools: bool,
    pub wants_whole_files: bool,
    /// What the last request asked for.
    pub has_whole_files: bool,
}

enum Source {
    Backend(Compared),
    Tools(Vec<FileDiff>),
    /// The page before this message is needed first.
    Unloaded(Position),
    NotYet,
}

impl Reading {
    pub fn read_again(&mut self) {
        (self.seen, self.error) = (None, None);
    }

    /// Returns the files when they have been read. At most one read is under way.
    pub fn update(
        &mut self,
        state: &mut State,
        session: Option<&SessionId>,
        scope: &Scope,
    ) -> Option<Vec<FileDiff>> {
        session.iter().for_each(|session| state.open(session));
        if let Some(ticket) = &self.ticket {
            let outcome = ticket.take()?;
            (self.ticket, self.is_from_tools) = (None, false);
            self.error = outcome.as_ref().err().cloned();
            if let Ok(Reply::Diffs(files)) = outcome {
                return Some(files);
            }
        }
        let progress = Some(progress(state, session, scope));
        if self.seen == progress {
            return None;
        }
        match source(state, session, scope) {
            Err(error) => (self.seen, self.error) = (progress, Some(error)),
            Ok(Source::Backend(of)) => {
                (self.seen, self.has_whole_files) = (progress, self.wants_whole_files);
                self.ticket = Some(state.fetch(Request::changes(of, self.has_whole_files)));
            }
            Ok(Source::Tools(files)) => {
                (self.seen, self.error, self.is_from_tools) = (progress, None, true);
                return Some(files);
            }
            Ok(Source::Unloaded(edge)) => {
                let session = session?;
                let failure = state.transcript(session)?.page_error();
                self.error = failure.filter(|_| self.has_asked_for_page).cloned();
                self.has_asked_for_page = self.error.is_none();
                if self.has_asked_for_page {
                    state.load_before(session, edge);
                } else {
                    self.seen = progress;
                }
            }
            Ok(Source::NotYet) => {}
        }
        None
    }
}

fn progress(state: &State, session: Option<&SessionId>, scope: &Scope) -> Progress {
    let transcript = session.and_then(|session| state.transcript(session));
    let newest = transcript.and_then(|it| it.messages().next_back());
    Progress {
        messages: transcript.map_or(0, Transcript::len),
        is_working: session.is_some_and(|session| state.is_busy(session))
            || newest.is_some_and(|it| matches!(&it.body, Body::Shell(run) if run.running)),
        revert: session.and_then(|session| state.sessions().get(session)?.revert.clone()),
        is_online: *state.link() == Link::Online,
        sessions: if scope.is_of_folder() { state.sessions().revision() } else { 0 },
    }
}

fn source(state: &State, session: Option<&SessionId>, scope: &Scope) -> Result<Source, Error> {
    let (Link::Online, Some(directory)) = (state.link(), state.directory_of(session)) else {
        let Link::Offline { error, .. } = state.link() else { return Ok(Source::NotYet) };
        return Err(error.clone());
    };
    let session = match (scope, session) {
        (Scope::WorkingCopy, _) => {
            return Ok(Source::Backend(Compared::WorkingCopy(directory.into())));
        }
        (Scope::Branch, _) => return Ok(Source::Backend(Compared::Branch(directory.into()))),
        (_, Some(session)) => session,
        (_, None) => return Ok(Source::Tools(Vec::new())),
    };
    let transcript = match state.transcript(session).map(|it| (it, it.load())) {
        Some((transcript, Load::Ready)) => transcript,
        Some((_, Load::Failed(error))) => return Err(error.clone()),
        _ => return Ok(Source::NotYet),
    };
    let reverted = state.sessions().get(session).and_then(|it| it.revert.as_ref());
    let last = if let Scope::Turn(end) = scope { Some(end) } else { reverted };
    let end = match (last.map(|id| transcript.position(id)), transcript.gaps().last()) {
        (Some(None), Some(gap)) => return Ok(Source::Unloaded(gap.before)),
        (Some(None), None) => return Ok(Source::Tools(Vec::new())),
        (end, _) => end.flatten().unwrap_or(Position(i64::MAX)),
    };
    let span = span(transcript, scope, end);
    let gap = transcript.gaps().filter(|gap| span.start < gap.before && gap.before <= end).last();
    let loaded =
        || transcript.range(gap.map_or(span.start, |gap| gap.before)..end).map(|(_, it)| it);
    let steps = || loaded().filter_map(step_of);
    // Without version control, a backend finds nothing where its tools have made edits.
    let is_blind = steps().all(|step| step.changed_files.is_empty())
        && steps().flat_map(tool_diffs).next().is_some();
    let prompt = loaded()
        .rfind(|it| is_prompt(it))
        .filter(|_| state.supports(Capability::Changes) && !is_blind);
    Ok(match (prompt.map(|it| it.id.clone()), gap) {
        (Some(id), _) if *scope == Scope::Session => {
            Source::Backend(Compared::Session(session.clone(), id))
        }
        (Some(id), _) => Source::Backend(Compared::Turn(session.clone(), id)),
        (None, Some(gap)) => Source::Unloaded(gap.before),
        (None, None) => Source::Tools(by_file(steps().flat_map(tool_diffs), directory)),
    })
}

fn is_prompt(message: &Message) -> bool {
    matches!(message.body, Body::User(_))
}

/// The scope's messages, from the end of the run before them.
fn span(transcript: &Transcript, scope: &Scope, end: Position) -> Range<Position> {
    let mut earlier = transcript.range(..end).rev();
    if *scope == Scope::LastTurn {
        earlier.find(|(_, message)| is_prompt(message));
    }
    let ends_run = |(_, it): &(Position, &Message)| matches!(it.body, Body::Idle(_));
    let start = if *scope == Scope::Session { None } else { earlier.find(ends_run) };
    start.map_or(Position(i64::MIN), |(position, _)| position)..end
}

/// Each file once, with its edits one after the other.
fn by_file<'a>(edits: impl Iterator<Item = &'a FileDiff>, directory: &str) -> Vec<FileDiff> {
    let mut files = BTreeMap::new();
    for edit in edits {
        let path = relative_path(&edit.file, directory);
        let file = files.entry(path).or_insert_with(|| {
            let mut file = FileDiff::new(path, "");
            file.status = edit.status;
            file.from = edit.from.as_ref().map(|from| relative_path(from, directory).into());
            file
        });
        if edit.status == FileStatus::Deleted || file.status == FileStatus::Deleted {
            file.status = edit.status;
        }
        // Only the first edit keeps the lines that name the file.
        let start = edit
            .patch
            .find("\n@@ -")
            .filter(|_| !file.patch.is_empty() && !edit.patch.starts_with("@@"));
        file.patch
            .extend([edit.patch[start.map_or(0, |at| at + 1)..].trim_end_matches('\n'), "\n"]);
        file.additions = file.additions.saturating_add(edit.additions);
        file.deletions = file.deletions.saturating_add(edit.deletions);
    }
    files.into_values().collect()
}
