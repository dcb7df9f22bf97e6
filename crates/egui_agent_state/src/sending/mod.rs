//! Input on its way to the server. It stays here until the server is known to have it, and
//! leaves once unless the user asks again.

mod ids;
mod steps;

use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use crate::{
    State,
    backend::{Error, ErrorKind, SessionEvent},
    link::{Happening, Need},
    model::{Delivery, MessageId, Prompt, SessionId},
    picks::Picks,
};

/// What a user sends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Payload {
    /// A prompt for the agent.
    Prompt(Prompt),
    /// A custom command. Build it with [`Payload::command`].
    #[non_exhaustive]
    Command {
        /// Its name, without the slash.
        name: String,
        /// The text after the name.
        arguments: String,
    },
    /// A command line to run on the server's host.
    Shell(String),
}

impl Payload {
    /// The custom command `/name arguments`.
    pub fn command(name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self::Command { name: name.into(), arguments: arguments.into() }
    }
}

/// A payload with the way it is to be delivered.
#[derive(Clone, Debug)]
pub struct Outgoing {
    payload: Payload,
    delivery: Delivery,
    replacing: Option<MessageId>,
}

impl Outgoing {
    /// `delivery` matters only if the session is busy when this arrives.
    pub fn new(payload: Payload, delivery: Delivery) -> Self {
        Self { payload, delivery, replacing: None }
    }

    /// Sends this in place of a waiting prompt, and only if that one can still be removed.
    #[doc(hidden)]
    #[must_use]
    pub fn replacing(self, item: MessageId) -> Self {
        Self { replacing: Some(item), ..self }
    }
}

/// Names one send.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SendId(u64);

/// Where a send stands that the server is not known to have.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SendStatus {
    /// It is on its way.
    Underway,
    /// The server does not have it.
    Failed(Error),
    /// The server may or may not have it. The send goes away if it turns up there.
    Unconfirmed(Error),
    /// It was not sent, because the prompt that it should replace has reached the agent.
    TooLate,
}

/// A send that the server is not known to have.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sending {
    id: SendId,
    session: SessionId,
    message: MessageId,
    payload: Payload,
    delivery: Delivery,
    replacing: Option<MessageId>,
    picks: Picks,
    /// Whatever was saved may have left after the saving.
    #[serde(skip, default = "interrupted")]
    status: SendStatus,
    #[serde(skip, default = "yes")]
    may_have_arrived: bool,
    #[serde(skip)]
    in_flight: bool,
    #[serde(skip)]
    has_environment: bool,
}

fn interrupted() -> SendStatus {
    SendStatus::Unconfirmed(Error::new(ErrorKind::Lost, "the program ended before the answer"))
}

fn yes() -> bool {
    true
}

impl Sending {
    /// Its id.
    pub fn id(&self) -> SendId {
        self.id
    }

    /// The session that it is for.
    pub fn session(&self) -> &SessionId {
        &self.session
    }

    /// What is being sent.
    pub fn payload(&self) -> &Payload {
        &self.payload
    }

    /// When a busy session is to take it.
    pub fn delivery(&self) -> Delivery {
        self.delivery
    }

    /// Where it stands.
    pub fn status(&self) -> &SendStatus {
        &self.status
    }

    /// The id of the message that it becomes.
    #[doc(hidden)]
    pub fn message(&self) -> &MessageId {
        &self.message
    }
}

#[derive(Default)]
pub(crate) struct Outbox {
    pub sends: Vec<Sending>,
    /// Sessions that were named here and that the server is not known to have.
    pub uncreated: BTreeSet<SessionId>,
    base_environment: Vec<(String, String)>,
    /// Sessions whose environment this client has replaced.
    with_environment: HashSet<SessionId>,
}

impl Outbox {
    pub fn is_uncreated(&self, id: &SessionId) -> bool {
        self.uncreated.contains(id)
    }

    fn get_mut(&mut self, id: SendId) -> Option<&mut Sending> {
        self.sends.iter_mut().find(|send| send.id == id)
    }
}

impl State {
    /// Sends input to a session, or with `None` to a new one, whose id is returned at once.
    ///
    /// The picked agent and model and the environment are applied first. Sends to one session
    /// leave in order.
    pub fn send(&mut self, session: Option<&SessionId>, outgoing: Outgoing) -> (SessionId, SendId) {
        let session = session.cloned().unwrap_or_else(|| {
            let id = self.new_session_id();
            self.outbox.uncreated.insert(id.clone());
            let picks = self.picks.remove(&None).unwrap_or_default();
            self.picks.insert(Some(id.clone()), picks);
            id
        });
        let id = SendId(self.random.u64(..));
        let send = Sending {
            id,
            message: self.new_message_id(),
            picks: self.picks.get(&Some(session.clone())).cloned().unwrap_or_default(),
            session: session.clone(),
            payload: outgoing.payload,
            delivery: outgoing.delivery,
            replacing: outgoing.replacing,
            status: SendStatus::Underway,
            may_have_arrived: false,
            in_flight: false,
            has_environment: false,
        };
        self.outbox.sends.push(send);
        self.touch_saved();
        self.wake();
        (session, id)
    }

    /// A session's sends that the server is not known to have, oldest first.
    pub fn sends<'a>(&'a self, session: &SessionId) -> impl Iterator<Item = &'a Sending> + use<'a> {
        let session = session.clone();
        self.all_sends().filter(move |send| send.session == session)
    }

    #[doc(hidden)]
    pub fn all_sends(&self) -> impl Iterator<Item = &Sending> {
        self.outbox.sends.iter()
    }

    /// One send; `None` once the server is known to have it.
    pub fn sending(&self, id: SendId) -> Option<&Sending> {
        self.all_sends().find(|send| send.id == id)
    }

    /// Whether a session was named by a send and is not known to exist yet.
    #[doc(hidden)]
    pub fn is_uncreated(&self, id: &SessionId) -> bool {
        self.outbox.is_uncreated(id)
    }

    /// Tries a send again. A prompt keeps its id, so the server takes it once; an unconfirmed
    /// command or shell command may run twice.
    pub fn retry_send(&mut self, id: SendId) {
        let fresh_id = self.new_message_id();
        let Some(send) = self.outbox.get_mut(id) else { return };
        if send.status == SendStatus::Underway {
            return;
        }
        if send.status == SendStatus::TooLate {
            send.replacing = None;
        }
        // With a used id the server runs the command and then reports a failure.
        if matches!(send.payload, Payload::Shell(_)) {
            send.message = fresh_id;
        }
        send.status = SendStatus::Underway;
        send.has_environment = false;
        self.touch_saved();
        self.wake();
    }

    /// Gives up a send that is not underway, and returns what it held.
    pub fn take_send(&mut self, id: SendId) -> Option<Payload> {
        let is_it = |send: &Sending| send.id == id && send.status != SendStatus::Underway;
        let index = self.outbox.sends.iter().position(is_it)?;
        self.touch_saved();
        Some(self.outbox.sends.remove(index).payload)
    }

    #[doc(hidden)]
    pub fn set_base_environment(&mut self, variables: Vec<(String, String)>) {
        self.outbox.base_environment = variables;
    }

    #[doc(hidden)]
    pub fn has_base_environment(&self) -> bool {
        !self.outbox.base_environment.is_empty()
    }

    pub(crate) fn confirm_send(&mut self, message: &MessageId) {
        if let Some(index) = self.outbox.sends.iter().position(|send| send.message == *message) {
            self.outbox.sends.remove(index);
            self.touch_saved();
        }
    }

    pub(crate) fn on_session_exists(&mut self, id: &SessionId) {
        if self.outbox.uncreated.remove(id) {
            self.touch_saved();
            self.reload_messages(id);
        }
    }

    pub(crate) fn apply_to_outbox(&mut self, happening: &Happening) {
        match &happening.event {
            SessionEvent::Enqueued(item) => self.confirm_send(&item.id),
            SessionEvent::Appended(message) => self.confirm_send(&message.id),
            SessionEvent::Delivered(id) | SessionEvent::Cancelled(id) => self.confirm_send(id),
            _ => {}
        }
    }

    fn unconfirmed(&self) -> impl Iterator<Item = &Sending> {
        self.all_sends().filter(|send| matches!(send.status, SendStatus::Unconfirmed(_)))
    }

    /// Reads the inbox first and then the history, which is the way a prompt moves.
    pub(crate) fn look_for_unconfirmed(&mut self) {
        for session in self.unconfirmed().map(|send| send.session.clone()).collect::<Vec<_>>() {
            self.need(Need::Inbox(session));
        }
    }

    pub(crate) fn look_in_history_for_unconfirmed(&mut self, session: &SessionId) {
        let ours = self.unconfirmed().filter(|send| send.session == *session);
        for message in ours.map(|send| send.message.clone()).collect::<Vec<_>>() {
            self.need(Need::Message(session.clone(), message));
        }
    }
}
