//! Forking and reverting.

use super::Position;
use crate::{
    HostEvent, State,
    backend::{PageStart, Reply, Request},
    connection::{Need, unexpected_reply},
    model::{Body, MessageId, Prompt, SessionId},
    notices::{Operation, Problem},
};

impl State {
    /// Makes a session with the history up to and including a message.
    pub fn fork_after(&mut self, session: &SessionId, message: &MessageId) {
        self.sessions.last_fork = None;
        let Some(transcript) = self.transcript(session) else { return };
        let Some(position) = transcript.position(message) else { return };
        let Some(cursor) = self.cursor_after(session, position) else {
            let next = (transcript.range(Position(position.0 + 1)..))
                .find_map(|(_, message)| message.is_stored().then(|| message.id.clone()));
            return self.fork_before(session, next);
        };
        // The server forks before a message, and the next one is not loaded.
        let session = session.clone();
        let start = PageStart::After(cursor);
        let request = Request::Messages { session: session.clone(), start, limit: 1 };
        self.call(request, move |state, outcome| match outcome {
            Ok(Reply::Messages(page)) => {
                state.fork_before(&session, page.messages.first().map(|it| it.id.clone()));
            }
            other => {
                let error = other.err().unwrap_or_else(unexpected_reply);
                state.notify(&session, Problem::Failed(Operation::Fork, error));
            }
        });
    }

    fn fork_before(&mut self, session: &SessionId, before: Option<MessageId>) {
        let from = session.clone();
        let request = Request::Fork { session: session.clone(), before };
        self.write(Operation::Fork, session, request, move |state, reply| {
            if let Reply::Session(fork) = reply {
                let session = fork.id.clone();
                state.add_session(*fork);
                // The reply may be older than what happened to the fork while nobody listened.
                state.need(Need::Session(session.clone()));
                state.sessions.last_fork = Some((from.clone(), session.clone()));
                state.emit(HostEvent::Forked { from, session });
            }
        });
    }

    /// The fork that was just made of a session, once, for the view that shows the original.
    pub fn take_fork_of(&mut self, original: &SessionId) -> Option<SessionId> {
        self.sessions.last_fork.take_if(|(from, _)| from == original).map(|(_, fork)| fork)
    }

    /// Hides a message and all after it; the next prompt deletes them.
    pub fn stage_revert(&mut self, session: &SessionId, from: &MessageId, files: bool) {
        let request = Request::StageRevert { session: session.clone(), from: from.clone(), files };
        self.write(Operation::Revert(from.clone()), session, request, |_, _| {});
    }

    /// Takes a staged revert back without asking. [`Revert`](crate::Revert) asks first.
    pub fn clear_revert(&mut self, session: &SessionId) {
        let request = Request::ClearRevert { session: session.clone() };
        self.write(Operation::Redo, session, request, |_, _| {});
    }

    /// The newest loaded prompt that no staged revert hides.
    pub fn last_prompt(&self, session: &SessionId) -> Option<(&MessageId, &Prompt)> {
        let transcript = self.transcript(session)?;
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
