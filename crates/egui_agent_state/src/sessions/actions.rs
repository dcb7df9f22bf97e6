//! What a user does to a whole session.

use crate::{State, backend::Request, connection::Need, model::SessionId, notices::Operation};

impl State {
    /// Interrupts the session's run. Nothing is undone, and waiting prompts stay.
    pub fn stop(&mut self, id: &SessionId) {
        self.write(Operation::Stop, id, Request::Interrupt { session: id.clone() }, |_, _| {});
    }

    /// Records, on the server too, that the end of the last run has been seen.
    pub fn mark_viewed(&mut self, id: &SessionId) {
        let unseen = self.sessions.get(id).filter(|it| it.idle > it.viewed).and_then(|it| it.idle);
        if let Some(idle) = unseen.filter(|_| self.is_online()) {
            // Set at once, so that drawing sends this only once whatever the answer.
            self.sessions.edit(id, |session| session.viewed = Some(idle));
            self.call(Request::MarkViewed { session: id.clone(), idle }, |_, _| {});
        }
    }

    /// Gives a session a title. A failure becomes a [notice](Self::notices).
    pub fn rename(&mut self, id: &SessionId, title: impl Into<String>) {
        let title = title.into().trim().to_owned();
        if !title.is_empty() && self.sessions.get(id).is_some_and(|it| it.title != title) {
            let request = Request::Rename { session: id.clone(), title: title.clone() };
            self.write(Operation::Rename(title), id, request, |_, _| {});
        }
    }

    /// Deletes a session and its descendants, without asking.
    pub fn delete(&mut self, id: &SessionId) {
        let session = id.clone();
        let family = self.sessions.descendants(id).into_iter().chain([id.clone()]);
        self.sessions.deleted_here.extend(family);
        let request = Request::Delete { session: id.clone() };
        self.write(Operation::Delete, id, request, move |state, _| {
            if state.sessions.get(&session).is_some() {
                state.remove_session(&session);
                // The reply may be so late that a send has created it again.
                state.need(Need::Session(session));
            }
        });
    }

    /// Lets the agent go on while the commands that it is waiting for keep running.
    pub fn send_to_background(&mut self, id: &SessionId) {
        self.write(Operation::Background, id, Request::background(id.clone()), |_, _| {});
    }

    /// Has the agent replace a session's context with a summary.
    pub fn compact(&mut self, id: &SessionId) {
        self.write(Operation::Compact, id, Request::Compact { session: id.clone() }, |_, _| {});
    }

    /// Reads a session, its newest messages, its queue and its requests again.
    pub fn reload(&mut self, id: &SessionId) {
        if self.outbox.is_uncreated(id) {
            return;
        }
        self.need(Need::Active);
        self.need(Need::Session(id.clone()));
        self.need(Need::Asks(id.clone()));
        self.reload_messages(id);
    }
}
