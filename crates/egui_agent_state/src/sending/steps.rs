//! The requests of one send, in order: create the session, apply the picks and the environment,
//! remove the prompt that is replaced, send.

use std::collections::{BTreeMap, HashSet};

use super::{Payload, SendId, SendStatus, Sending};
use crate::{
    Link, State,
    backend::{Error, ErrorKind, Reply, Request},
    link::Need,
    model::{MessageId, ModelRef, SessionId},
};

impl State {
    /// Starts the next request of each session's oldest send that is underway.
    pub(crate) fn advance_sends(&mut self) {
        let mut seen = HashSet::new();
        let underway = self.all_sends().filter(|send| send.status == SendStatus::Underway);
        let first = underway.filter(|send| seen.insert(&send.session) && !send.in_flight);
        for send in first.cloned().collect::<Vec<_>>() {
            match self.link().clone() {
                Link::Online => self.take_step(send),
                Link::Connecting => {}
                Link::Offline { error, .. } => {
                    self.fail_send(send.id, error);
                    // The sends behind it fail the same way.
                    self.advance_sends();
                }
            }
        }
    }

    fn take_step(&mut self, send: Sending) {
        let (id, session) = (send.id, send.session.clone());
        let agent_now = self.agent_on_server(Some(&session));
        let model_now = self.model_on_server(Some(&session), agent_now.clone());
        if self.outbox.is_uncreated(&session) {
            self.create_session(id, session);
        } else if let Some(agent) =
            send.picks.agent.clone().filter(|it| Some(it) != agent_now.as_ref())
        {
            self.set_agent(id, session, agent);
        } else if let Some(model) =
            send.picks.model.clone().filter(|it| Some(it) != model_now.as_ref())
        {
            self.set_model(id, session, model);
        } else if let Some(variables) = self.environment_for(&send) {
            self.outbox.with_environment.insert(session.clone());
            self.prepare(id, Request::SetEnvironment { session, variables }, move |state, _| {
                state.edit_send(id, |send| send.has_environment = true);
            });
        } else if let Some(item) = send.replacing.clone() {
            self.remove_replaced(id, session, item);
        } else {
            self.deliver(send);
        }
    }

    fn create_session(&mut self, id: SendId, session: SessionId) {
        let directory = self.directory_of(None).unwrap_or_default().to_owned();
        let request = Request::CreateSession { session: session.clone(), directory };
        self.prepare(id, request, move |state, reply| {
            if let Reply::Session(created) = reply {
                // Without the event, the reply may be older than the session's deletion.
                if state.sessions.get(&session).is_none() {
                    state.need(Need::Session(session.clone()));
                }
                state.add_session(*created);
            }
            state.on_session_exists(&session);
        });
    }

    fn set_agent(&mut self, id: SendId, session: SessionId, agent: String) {
        let request = Request::SetAgent { session: session.clone(), agent: agent.clone() };
        self.prepare(id, request, move |state, _| {
            state.edit_send(id, |send| send.picks.agent = None);
            state.sessions.edit(&session, |it| it.agent = Some(agent));
            // Another client's change may have been reported before this answer.
            state.need(Need::Session(session));
        });
    }

    fn set_model(&mut self, id: SendId, session: SessionId, model: ModelRef) {
        let request = Request::SetModel { session: session.clone(), model: model.clone() };
        self.prepare(id, request, move |state, _| {
            state.edit_send(id, |send| send.picks.model = None);
            state.sessions.edit(&session, |it| it.model = Some(model));
            state.need(Need::Session(session));
        });
    }

    fn environment_for(&self, send: &Sending) -> Option<Vec<(String, String)>> {
        let base = &self.outbox.base_environment;
        let own = self.preferences.environment.iter().filter(|(name, _)| !name.trim().is_empty());
        let own: Vec<_> =
            own.map(|(name, value)| (name.trim().to_owned(), value.clone())).collect();
        // Once the list is emptied, the base takes the removed variables out of the session.
        let must_reset = !base.is_empty() && self.outbox.with_environment.contains(&send.session);
        (!send.has_environment && (!own.is_empty() || must_reset)).then(|| {
            base.iter().cloned().chain(own).collect::<BTreeMap<_, _>>().into_iter().collect()
        })
    }

    /// Cancelling succeeds after delivery too; only the history tells which it was.
    fn remove_replaced(&mut self, id: SendId, session: SessionId, item: MessageId) {
        let cancel = Request::CancelInbox { session: session.clone(), id: item.clone() };
        self.prepare(id, cancel, move |state, _| {
            state.step(
                id,
                Request::Message { session, id: item },
                move |state, found| match found {
                    Ok(_) => state.edit_send(id, |send| send.status = SendStatus::TooLate),
                    Err(error) if error.kind == ErrorKind::NotFound => {
                        state.edit_send(id, |send| send.replacing = None);
                    }
                    Err(error) => state.fail_send(id, error),
                },
            );
        });
    }

    fn deliver(&mut self, send: Sending) {
        let Sending { id, session, message, payload, delivery, .. } = send;
        self.drop_applied_picks(&session);
        let request = match payload {
            Payload::Prompt(prompt) => {
                Request::Prompt { session, id: message.clone(), prompt, delivery }
            }
            Payload::Command { name, arguments } => {
                Request::command(session, name, arguments, delivery)
            }
            Payload::Shell(command) => Request::Shell { session, id: message.clone(), command },
        };
        self.step(id, request, move |state, outcome| match outcome {
            Ok(_) => state.confirm_send(&message),
            Err(error) => {
                state.edit_send(id, |send| send.may_have_arrived |= error.kind.is_uncertain());
                state.fail_send(id, error);
            }
        });
    }

    /// From here on the pickers follow the session again, unless the user has picked anew.
    fn drop_applied_picks(&mut self, session: &SessionId) {
        let agent = self.agent_on_server(Some(session));
        let model = self.model_on_server(Some(session), agent.clone());
        if let Some(picks) = self.picks.get_mut(&Some(session.clone())) {
            picks.agent.take_if(|picked| Some(&*picked) == agent.as_ref());
            picks.model.take_if(|picked| Some(&*picked) == model.as_ref());
        }
    }

    /// A request before the payload's own. If it fails, the payload stays here.
    fn prepare(
        &mut self,
        id: SendId,
        request: Request,
        then: impl FnOnce(&mut Self, Reply) + Send + 'static,
    ) {
        self.step(id, request, move |state, outcome| match outcome {
            Ok(reply) => then(state, reply),
            Err(error) => state.fail_send(id, error),
        });
    }

    fn step(
        &mut self,
        id: SendId,
        request: Request,
        then: impl FnOnce(&mut Self, Result<Reply, Error>) + Send + 'static,
    ) {
        self.edit_send(id, |send| send.in_flight = true);
        self.call(request, move |state, outcome| {
            state.edit_send(id, |send| send.in_flight = false);
            then(state, outcome);
        });
    }

    fn fail_send(&mut self, id: SendId, error: Error) {
        let Some(send) = self.outbox.get_mut(id) else { return };
        let session = send.session.clone();
        let was_edit = send.replacing.is_some();
        if send.may_have_arrived {
            send.status = SendStatus::Unconfirmed(error);
            self.need(Need::Inbox(session.clone()));
        } else {
            send.status = SendStatus::Failed(error);
        }
        if was_edit {
            self.doubt_queue(&session);
        }
    }

    fn edit_send(&mut self, id: SendId, change: impl FnOnce(&mut Sending)) {
        if let Some(send) = self.outbox.get_mut(id) {
            change(send);
        }
    }
}
