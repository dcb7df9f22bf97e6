//! Each prompt runs with the agent and model that it was sent with. A server has one pair for a
//! whole session, so a queued prompt with another pair is held here until its turn.

use super::{Payload, Progress, SendId, Sending};
use crate::{
    State,
    backend::{Capability, Error, Reply, Request},
    link::unexpected_reply,
    model::{Delivery, InboxContent, InboxItem, MessageId, Outcome, SessionId},
    picks::Picks,
};

impl State {
    /// A session's held sends, in the order in which they will leave.
    pub(crate) fn held_sends<'a>(
        &'a self,
        session: &SessionId,
    ) -> impl Iterator<Item = &'a Sending> + use<'a> {
        self.sends(session).filter(|send| send.is_held)
    }

    /// Lets `send` go on, holds it, or asks the server which of the two is right.
    pub(super) fn find_turn(&mut self, send: &Sending) {
        let (id, session) = (send.id, send.session.clone());
        let is_behind_held =
            self.sends(&session).take_while(|other| other.id != id).any(|other| other.is_held);
        // A retry may be on the server already, and must not wait for itself.
        let can_wait = self.supports(Capability::Queue)
            && !send.progress.may_have_arrived
            && !matches!(send.payload, Payload::Shell(_));
        if can_wait && send.delivery == Delivery::Queue && is_behind_held {
            return self.hold(id);
        }
        if !can_wait || self.pending_picks(send) == Picks::default() {
            return self.give_turn(id);
        }
        // The mirror may not show a prompt that the server has just accepted. The inbox is read
        // first, since what leaves it makes the session busy.
        self.edit_send(id, |send| send.progress.is_due = false);
        self.step(id, Request::Inbox { session: session.clone() }, move |state, inbox| {
            let items = match inbox {
                Ok(Reply::Inbox(items)) => items,
                other => return state.fail_send(id, other.err().unwrap_or_else(unexpected_reply)),
            };
            state.step(id, Request::ActiveSessions, move |state, active| match active {
                Ok(Reply::ActiveSessions(busy)) => {
                    state.settle_turn(id, items, busy.contains(&session));
                }
                other => state.fail_send(id, other.err().unwrap_or_else(unexpected_reply)),
            });
        });
    }

    fn settle_turn(&mut self, id: SendId, mut items: Vec<InboxItem>, is_busy: bool) {
        let Some(send) = self.sending(id).cloned() else { return };
        items.retain(|item| matches!(item.content, InboxContent::User(_)));
        if send.delivery == Delivery::Queue && (is_busy || !items.is_empty()) {
            // Otherwise the run has ended meanwhile, and the answers may be older than that.
            if !send.progress.is_due {
                self.hold(id);
            }
            return;
        }
        // A waiting steer is part of the running task, which this send is meant to change.
        items.retain(|item| item.delivery == Delivery::Queue || !is_busy);
        if items.is_empty() {
            self.give_turn(id);
        } else {
            self.edit_send(id, |send| send.progress.is_due = true);
            self.call_back(&send.session, items);
        }
    }

    /// Takes waiting prompts off the server, where they would run with another send's picks.
    fn call_back(&mut self, session: &SessionId, items: Vec<InboxItem>) {
        for item in items.into_iter().rev() {
            let InboxContent::User(prompt) = item.content else { continue };
            self.drop_held_copy(&item.id);
            let mut send = self.new_send(session.clone(), Payload::Prompt(prompt), Delivery::Queue);
            let first = self.outbox.sends.first().map(|first| first.order.saturating_sub(1));
            send.order = first.unwrap_or(send.order);
            send.picks = self.picks_on_server(session);
            send.replacing = Some(item.id);
            send.is_held = true;
            send.progress.is_due = true;
            self.outbox.sends.insert(0, send);
        }
        self.touch_saved();
    }

    /// Forgets the copy of a prompt that ran before it could be called back.
    pub(super) fn drop_held_copy(&mut self, entry: &MessageId) {
        let is_copy = |send: &mut Sending| send.is_held && send.replacing.as_ref() == Some(entry);
        if self.outbox.sends.extract_if(.., is_copy).count() > 0 {
            self.touch_saved();
        }
    }

    fn hold(&mut self, id: SendId) {
        let Some(session) = self.sending(id).map(|send| send.session.clone()) else { return };
        // What was not picked is noted too, as a later send may change it.
        let Picks { agent, model } = self.picks_on_server(&session);
        let own_agent = self.sending(id).and_then(|send| send.picks.agent.clone());
        let model = own_agent.map_or(model, |own| self.model_on_server(Some(&session), Some(own)));
        self.edit_send(id, |send| {
            send.picks.agent = send.picks.agent.take().or(agent);
            send.picks.model = send.picks.model.take().or(model);
            send.is_held = true;
            send.is_parked = false;
            send.progress.is_due = false;
        });
        self.touch_saved();
    }

    fn give_turn(&mut self, id: SendId) {
        self.edit_send(id, |send| {
            if std::mem::take(&mut send.is_held) {
                send.progress = Progress::default();
            }
            send.progress.has_turn = true;
        });
        self.touch_saved();
    }

    /// A held send that cannot go on stays held, and the send that needed it gone fails.
    pub(super) fn pause_held(&mut self, id: SendId, error: Error) {
        let Some(send) = self.outbox.get_mut(id) else { return };
        send.progress.is_due = false;
        if send.replacing.is_some() {
            let session = send.session.clone();
            self.doubt_queue(&session);
            let is_next = |send: &&Sending| send.can_advance() && send.replacing.is_none();
            let next = self.sends(&session).find(is_next).map(Sending::id);
            if let Some(next) = next {
                self.fail_send(next, error);
            }
        }
    }

    pub(super) fn on_run_ended(&mut self, session: &SessionId, outcome: Outcome) {
        // A stop pauses the queue.
        if outcome != Outcome::Interrupted {
            for send in self.outbox.of(session).filter(|send| !send.progress.is_paused) {
                send.progress.is_due = true;
            }
        }
    }

    /// Lets held sends follow the next run, or with `at_once` leave as soon as they can.
    pub(crate) fn resume_held(&mut self, session: &SessionId, at_once: bool) {
        for send in self.outbox.of(session).filter(|send| send.is_held) {
            send.progress.is_paused = false;
            send.progress.is_due |= at_once;
        }
        self.wake();
    }

    /// Whether there was such a held send.
    pub(crate) fn steer_held(&mut self, message: &MessageId) -> bool {
        let Some(send) = self.outbox.held_mut(message) else { return false };
        send.delivery = Delivery::Steer;
        send.progress.is_due = true;
        send.progress.is_paused = false;
        self.touch_saved();
        self.wake();
        true
    }

    /// Whether there was such a held send.
    pub(crate) fn remove_held(&mut self, message: &MessageId) -> bool {
        let is_held = self.outbox.held_mut(message).is_some();
        if is_held {
            self.confirm_send(message);
        }
        is_held
    }
}
