//! Permission requests and forms that wait for the user.

use std::collections::HashSet;

use serde_json::{Map, Value};

use crate::{
    HostEvent, State,
    backend::{ErrorKind, Request, SessionEvent},
    link::{Happening, Need},
    model::{Ask, AskId, Decision, SessionId},
    notices::{Operation, Problem},
};

#[derive(Default)]
pub(crate) struct Asks {
    open: Vec<Ask>,
    answering: HashSet<AskId>,
    /// Keeps a snapshot or a late event from showing a request again.
    settled: HashSet<AskId>,
}

impl Asks {
    pub fn any_in(&self, session: &SessionId) -> bool {
        self.sessions().any(|id| id == session)
    }

    pub fn sessions(&self) -> impl Iterator<Item = &SessionId> {
        self.open.iter().map(|ask| &ask.session)
    }

    pub fn forget(&mut self, session: &SessionId) {
        self.open.retain(|ask| ask.session != *session);
    }
}

impl State {
    /// The open requests of a session and of its descendants, oldest first.
    pub fn asks_within<'a>(&'a self, id: &SessionId) -> impl Iterator<Item = &'a Ask> + use<'a> {
        let id = id.clone();
        self.asks.open.iter().filter(move |ask| self.sessions.is_within(&ask.session, &id))
    }

    #[doc(hidden)]
    pub fn ask(&self, id: &AskId) -> Option<&Ask> {
        self.asks.open.iter().find(|ask| ask.id == *id)
    }

    #[doc(hidden)]
    pub fn is_answering(&self, id: &AskId) -> bool {
        self.asks.answering.contains(id)
    }

    /// Answers a permission request.
    pub fn decide(&mut self, id: &AskId, decision: Decision) {
        self.answer(id, |session, id| Request::Decide { session, id, decision });
    }

    /// Answers a form, with one entry for each field's key.
    pub fn answer_form(&mut self, id: &AskId, answers: Map<String, Value>) {
        self.answer(id, |session, id| Request::AnswerForm { session, id, answers });
    }

    /// Declines a form, which ends the run.
    pub fn dismiss_form(&mut self, id: &AskId) {
        self.answer(id, |session, id| Request::DismissForm { session, id });
    }

    fn answer(&mut self, id: &AskId, request: impl FnOnce(SessionId, AskId) -> Request) {
        let Some(session) = self.ask(id).map(|ask| ask.session.clone()) else { return };
        if !self.asks.answering.insert(id.clone()) {
            return;
        }
        let id = id.clone();
        self.call(request(session.clone(), id.clone()), move |state, outcome| {
            state.asks.answering.remove(&id);
            // "Not found" and "conflict" mean that another client answered first.
            let failure = outcome
                .err()
                .filter(|error| !matches!(error.kind, ErrorKind::NotFound | ErrorKind::Conflict));
            match failure {
                None => state.settle_ask(&id),
                Some(error) if state.ask(&id).is_some() => {
                    state.notify(&session, Problem::Failed(Operation::Answer, error));
                    state.need(Need::Asks(session));
                }
                Some(_) => {}
            }
        });
    }

    fn settle_ask(&mut self, id: &AskId) {
        self.asks.open.retain(|ask| ask.id != *id);
        self.asks.settled.insert(id.clone());
        self.sessions.touch();
    }

    fn add_ask(&mut self, ask: Ask) {
        let is_gone = self.asks.settled.contains(&ask.id)
            || self.sessions.is_foreign(&ask.session)
            || self.sessions.is_deleted(&ask.session);
        if !is_gone && self.ask(&ask.id).is_none() {
            self.look_up_session(&ask.session);
            self.emit(HostEvent::NeedsInput { session: ask.session.clone() });
            self.asks.open.push(ask);
            self.sessions.touch();
        }
    }

    pub(crate) fn apply_to_asks(&mut self, Happening { session, event, .. }: &Happening) {
        match event {
            SessionEvent::Asked(ask) => self.add_ask(ask.clone()),
            SessionEvent::Settled(id) => self.settle_ask(id),
            // Stopping drops open requests without an event for each.
            SessionEvent::RunEnded(..) => self.asks.forget(session),
            _ => {}
        }
    }

    pub(crate) fn absorb_asks(&mut self, id: &SessionId, mut asks: Vec<Ask>, missed: &[Happening]) {
        for happening in missed.iter().filter(|it| it.session == *id) {
            match &happening.event {
                SessionEvent::Asked(ask) => asks.push(ask.clone()),
                SessionEvent::RunEnded(..) => asks.clear(),
                _ => {}
            }
        }
        let is_listed = |open: &Ask| asks.iter().any(|ask| ask.id == open.id);
        self.asks.open.retain(|open| open.session != *id || is_listed(open));
        self.sessions.touch();
        for ask in asks {
            self.add_ask(ask);
        }
    }
}
