//! Sessions that were put away.

use crate::{
    Load, Sessions, State,
    backend::Request,
    connection::{DatedEvent, Need},
    notices::Operation,
    parts::SessionsMut,
    sessions::{HashSet, Session, SessionId},
};

impl Sessions {
    /// The archived sessions and their descendants, once they are [loaded](SessionsMut::load_archived).
    pub fn archived(&self) -> impl Iterator<Item = &Session> {
        self.by_id.values().filter(|session| self.is_put_away(&session.id))
    }

    /// Whether those have been read.
    pub fn archived_load(&self) -> &Load {
        &self.archived_load
    }

    pub(crate) fn wants_archived(&self) -> bool {
        self.wants_archived
    }

    pub(super) fn is_put_away(&self, id: &SessionId) -> bool {
        self.lineage(id)
            .any(|id| self.get(id).is_some_and(|it| it.archived) && !self.busy.contains(id))
    }

    pub(crate) fn set_archived_load(&mut self, load: Load) {
        self.archived_load = load;
        self.touch();
    }
}

impl SessionsMut<'_> {
    /// Reads the archived sessions, and keeps them current. It may be called in each frame.
    pub fn load_archived(&mut self) {
        if !std::mem::replace(&mut self.sessions.wants_archived, true) {
            self.connection.need(Need::Archived);
        }
    }

    /// Puts a session away, or brings it back.
    pub fn archive(&mut self, id: &SessionId, is_archived: bool) {
        let request = Request::archive(id.clone(), is_archived);
        self.write(Operation::Archive(is_archived), id, request);
    }
}

impl State {
    pub(crate) fn absorb_archived(&mut self, list: Vec<Session>, missed: &[DatedEvent]) {
        let listed: HashSet<_> = list.iter().map(|session| &session.id).collect();
        let known =
            self.sessions.by_id.values().filter(|it| it.archived && !listed.contains(&it.id));
        for id in known.map(|session| session.id.clone()).collect::<Vec<_>>() {
            self.connection.need(Need::Session(id));
        }
        list.into_iter().for_each(|session| self.put_session(session));
        missed.iter().for_each(|dated| self.apply_to_session(dated));
        self.sessions.set_archived_load(Load::Ready);
    }
}
