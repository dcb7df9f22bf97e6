//! What a client shows is what the server has.

use std::{collections::BTreeMap, fmt::Debug};

use egui_agent_playground::Playground;
use egui_agent_state::{
    Change, Link, Load, Position, State, Transcript,
    backend::{Reply, Request},
    model::{Body, Delivery, InboxContent, Message, Part, RunError, Session, SessionId},
};

use crate::{checks::require, user::User};

macro_rules! read {
    ($server:expr, $request:expr, $pattern:pat => $value:expr) => {
        match $server.call($request) {
            Ok($pattern) => $value,
            other => panic!("{other:?}"),
        }
    };
}

fn same<T: PartialEq + Debug>(
    what: &str,
    id: &SessionId,
    ours: T,
    theirs: T,
) -> Result<(), String> {
    require!(ours == theirs, "{what} of {id}: {ours:?}, on the server {theirs:?}");
    Ok(())
}

pub fn equals_server(user: &User, server: &Playground) -> Result<(), String> {
    let state = &user.window.state;
    require!(*state.link() == Link::Online, "the link is {:?}", state.link());
    let mut sessions = read!(server, Request::sessions(None), Reply::Sessions(it, _) => it);
    let project = read!(server, Request::Connect, Reply::Connected(it) => it.project);
    sessions.retain(|it| it.project == project);
    let busy = read!(server, Request::ActiveSessions, Reply::ActiveSessions(it) => it);
    let ghost = state.sessions().iter().find(|ours| sessions.iter().all(|it| it.id != ours.id));
    require!(ghost.is_none(), "{ghost:?} is not on the server");
    for theirs in sessions {
        let id = &theirs.id;
        let ours = state.sessions().get(id).map(|ours| comparable(ours, &theirs, user));
        same("the record", id, ours.as_ref(), Some(&theirs))?;
        same("busy", id, state.sessions().is_busy(id), busy.contains(id))?;
        same("the retry", id, state.sessions().retry(id), None)?;
        let asks = read!(server, Request::asks(id.clone()), Reply::Asks(it) => it);
        let ours: Vec<_> = state
            .asks_within(id)
            .filter(|ask| ask.session == *id && !crate::host::is_for_tool(&ask.kind))
            .collect();
        require!(
            ours.iter().all(|ask| !state.asks().is_answering(&ask.id)),
            "{id} answers for ever"
        );
        same("the requests", id, ours, asks.iter().collect())?;
        if let Some(transcript) = state.transcript(id) {
            same_queue(state, server, id)?;
            same_history(id, transcript, &server.messages(id))?;
        }
    }
    user.window.reader.agrees_with(state)
}

/// No event says when the server last touched a session, and what the user has seen stays seen
/// even if telling the server failed.
fn comparable(ours: &Session, theirs: &Session, user: &User) -> Session {
    let mut ours = ours.clone();
    ours.updated = theirs.updated;
    if user.viewed.contains(&ours.id) {
        ours.viewed = ours.viewed.min(theirs.viewed);
    }
    ours
}

fn same_queue(state: &State, server: &Playground, id: &SessionId) -> Result<(), String> {
    let inbox = read!(server, Request::inbox(id.clone()), Reply::Inbox(it) => it);
    let theirs = inbox.iter().filter(|item| matches!(item.content, InboxContent::User(_)));
    let mut theirs: Vec<_> = theirs.collect();
    theirs.sort_by_key(|item| item.delivery != Delivery::Steer);
    require!(!state.queue().is_locked(id), "the queue of {id} is locked for ever");
    same("the queue", id, state.queue().on_server(id).map(|it| it.0).collect::<Vec<_>>(), theirs)
}

/// The loaded messages are the server's, with some left out exactly where a gap is shown.
fn same_history(id: &SessionId, transcript: &Transcript, all: &[Message]) -> Result<(), String> {
    let is_ready = *transcript.load() == Load::Ready && !transcript.is_loading();
    require!(is_ready, "the history of {id} never loads: {:?}", transcript.load());
    let mut rest = all.iter().peekable();
    for (position, ours) in transcript.range(..) {
        if transcript.gaps().any(|gap| gap.before == position) {
            while rest.next_if(|theirs| theirs.id != ours.id).is_some() {}
        }
        same("a message", id, Some(without_progress(ours)), rest.next().map(without_progress))?;
    }
    same("the last message", id, None, rest.next())
}

/// The server's lists leave out what events tell about a running tool, and what a command had
/// printed when it was cut off.
fn without_progress(message: &Message) -> Message {
    let mut message = message.clone();
    match &mut message.body {
        // What had streamed when the server was killed was never stored.
        Body::Assistant(step) if step.error.as_ref().is_some_and(RunError::is_interruption) => {
            step.parts.clear();
        }
        Body::Assistant(step) => step.calls_mut().for_each(|call| {
            if call.completed.is_none() {
                call.details = Default::default();
            } else if call.error.is_some() {
                call.output.clear();
            }
        }),
        Body::Shell(run) if run.error.is_some() => (run.output, run.cut) = (String::new(), None),
        _ => {}
    }
    message
}

/// Follows the shown transcript as the timeline does: by its changes alone.
#[derive(Default)]
pub struct Reader {
    following: Option<(SessionId, u64)>,
    messages: BTreeMap<Position, Message>,
    fault: Option<String>,
}

impl Reader {
    pub fn follow(&mut self, id: &SessionId, transcript: Option<&Transcript>) {
        let seen = self.following.take().filter(|(followed, _)| followed == id);
        let Some(transcript) = transcript else { return };
        self.following = Some((id.clone(), transcript.revision()));
        let Some(changes) = seen.and_then(|(_, revision)| transcript.changes_since(revision))
        else {
            self.messages.clear();
            return self.copy(transcript.range(..));
        };
        for change in changes {
            match change {
                Change::Updated(at) | Change::TextGrew(at, _) => {
                    self.copy(transcript.range(*at..=*at));
                }
                Change::Inserted(range) => self.copy(transcript.range(range.clone())),
                Change::Dropped(range) => self.messages.retain(|at, _| !range.contains(at)),
            }
        }
    }

    pub fn take_fault(&mut self) -> Result<(), String> {
        self.fault.take().map_or(Ok(()), Err)
    }

    fn copy<'a>(&mut self, messages: impl Iterator<Item = (Position, &'a Message)>) {
        for (position, message) in messages {
            if stutters(message) {
                self.fault = Some(format!(
                    "streamed words are doubled, missing or out of order: {message:?}"
                ));
            }
            self.messages.insert(position, message.clone());
        }
    }

    fn agrees_with(&self, state: &State) -> Result<(), String> {
        let Some((id, revision)) = &self.following else { return Ok(()) };
        let transcript = state.transcript(id).filter(|it| it.revision() == *revision);
        let agrees = transcript.is_none_or(|it| it.messages().eq(self.messages.values()));
        require!(agrees, "the changes of {id} do not add up to its messages");
        Ok(())
    }
}

/// Whether the numbered words of a text fail to count upwards, or skip where no gap is marked.
fn stutters(message: &Message) -> bool {
    let Body::Assistant(step) = &message.body else { return false };
    step.parts.iter().any(|part| {
        let Part::Text(part) = part else { return false };
        let (mut at, mut last) = (0, 0);
        part.text.split_inclusive(char::is_whitespace).any(|word| {
            let follows_gap = part.gaps.contains(&at);
            at += word.len();
            let number = word.trim().strip_prefix("word").and_then(|it| it.parse::<u32>().ok());
            number.is_some_and(|number| {
                let before = std::mem::replace(&mut last, number);
                number <= before || (number > before + 1 && !follows_gap)
            })
        })
    })
}
