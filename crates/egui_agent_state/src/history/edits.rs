//! Forking and reverting.

use super::Position;
use crate::{
    HostEvent, State,
    backend::{PageStart, Reply, Request},
    connection::{Need, unexpected_reply},
    model::{Body, MessageId, Prompt, SessionId},
    notices::{Operation, Problem},
    parts::HistoryRef,
};

impl<'a> HistoryRef<'a> {
    /// The newest loaded prompt that no staged revert hides.
    pub fn last_prompt(self, session: &SessionId) -> Option<(&'a MessageId, &'a Prompt)> {
        let transcript = self.transcripts.get(session)?;
        let end = match self.sessions.get(session).and_then(|it| it.revert.as_ref()) {
            Some(boundary) => transcript.position(boundary)?,
            None => Position(i64::MAX),
        };
        // A prompt above a gap is not the last one.
        let edges = transcript.gaps().map(|gap| gap.before);
        let start = edges.filter(|edge| *edge <= end).max().unwrap_or(Position(i64::MIN));
        transcript.range(start..end).rev().find_map(|(_, message)| match &message.body {
            Body::User(prompt) => Some((&message.id, prompt)),
            _ => None,
        })
    }
}

impl State {
    /// Makes a session with the history up to and including a message.
    pub fn fork_after(&mut self, session: &SessionId, message: &MessageId) {
        self.sessions.note_fork(None);
        let Some(transcript) = self.transcript(session) else { return };
        let Some(position) = transcript.position(message) else { return };
        let Some(cursor) = self.transcripts.cursor_after(session, position) else {
            let below = Position(position.0 + 1);
            let loaded = || transcript.range(below..).find(|(_, message)| message.is_stored());
            let next =
                transcript.pages.dropped_id(below).or_else(|| Some(&loaded()?.1.id)).cloned();
            return self.fork_before(session, next);
        };
        // The server forks before a message, and the next one is not loaded.
        let session = session.clone();
        let start = PageStart::After(cursor);
        let request = Request::Messages { session: session.clone(), start, limit: 1 };
        self.connection.call(request, move |state, outcome| match outcome {
            Ok(Reply::Messages(page)) => {
                state.fork_before(&session, page.messages.first().map(|it| it.id.clone()));
            }
            other => {
                let error = other.err().unwrap_or_else(unexpected_reply);
                state.writes.notify(&session, Problem::Failed(Operation::Fork, error));
            }
        });
    }

    fn fork_before(&mut self, session: &SessionId, before: Option<MessageId>) {
        let from = session.clone();
        let request = Request::Fork { session: session.clone(), before };
        self.sessions_mut().write_then(Operation::Fork, session, request, move |state, reply| {
            if let Reply::Session(fork) = reply {
                let session = fork.id.clone();
                state.add_session(*fork);
                // The reply may be older than what happened to the fork while nobody listened.
                state.connection.need(Need::Session(session.clone()));
                state.sessions.note_fork(Some((from.clone(), session.clone())));
                state.host_mut().emit(HostEvent::Forked { from, session });
            }
        });
    }
}
