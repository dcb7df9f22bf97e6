//! Each prompt runs with the agent and model that it was sent with. A server has one pair for a
//! whole session, so a queued prompt with another pair is held here until its turn. So is a
//! command that may bring a pair of its own, since the server switches as soon as it gets that.

use super::{Outbox, Payload, SendId, SendProgress, Sending, ids::successor};
use crate::{
    State,
    backend::{Capability, Error, ErrorKind, Reply, Request},
    catalog::Picks,
    connection::{Connection, Need, unexpected_reply},
    model::{Delivery, InboxContent, InboxItem, MessageId, Outcome, Prompt, SessionId},
    notices::{Operation, Problem},
    parts::PicksRef,
    queue::Inboxes,
};

impl Outbox {
    /// A session's held sends, in the order in which they will leave.
    pub(crate) fn held_sends<'a>(
        &'a self,
        session: &SessionId,
    ) -> impl Iterator<Item = &'a Sending> + use<'a> {
        self.sends(session).filter(|send| send.is_held)
    }

    /// A send that takes a waiting prompt off the server, and brings it again in its turn.
    pub(super) fn held_copy(
        &mut self,
        connection: &mut Connection,
        session: &SessionId,
        entry: MessageId,
        prompt: Prompt,
        picks: Picks,
    ) -> Sending {
        let mut send =
            self.new_send(connection, session.clone(), Payload::Prompt(prompt), Delivery::Queue);
        (send.id, send.message) = successor(&entry);
        // A prompt that was called back is listed until the event comes, when the session may
        // have other picks already.
        send.picks = self.remove(|other| other.id == send.id).map_or(picks, |copy| copy.picks);
        send.replacing = Some(entry);
        send.is_held = true;
        send.progress.is_due = true;
        send
    }

    /// The user edits or removes an entry, so no copy of it may run. Returns the id that the
    /// entry has now, or on the server while it may still be there.
    pub(crate) fn give_up_calling_back(
        &mut self,
        inboxes: &Inboxes,
        session: &SessionId,
        id: MessageId,
    ) -> MessageId {
        let returning = successor(&id).1;
        let has_returned = inboxes.has_prompt(session, &returning);
        let send = self.sends(session).find(|it| it.message == id || it.message == returning);
        let entry = match send {
            Some(Sending { is_held: true, replacing: Some(entry), .. }) => entry.clone(),
            Some(send) => send.message.clone(),
            None if has_returned => returning,
            None => id,
        };
        self.drop_held_copy(&entry);
        entry
    }

    /// Forgets the copy of a prompt that ran before it could be called back.
    pub(super) fn drop_held_copy(&mut self, entry: &MessageId) {
        self.remove(|send| send.is_held && send.replacing.as_ref() == Some(entry));
    }

    pub(super) fn on_run_ended(&mut self, session: &SessionId, outcome: Outcome) {
        // A stop pauses the queue.
        if outcome != Outcome::Interrupted {
            for send in self.of(session).filter(|send| !send.progress.is_paused) {
                send.progress.is_due = true;
            }
        }
    }

    /// Lets held sends follow the next run, or with `at_once` leave as soon as they can.
    pub(crate) fn resume_held(&mut self, session: &SessionId, at_once: bool) {
        for send in self.of(session).filter(|send| send.is_held) {
            send.progress.is_paused = false;
            send.progress.is_due |= at_once;
        }
    }

    /// Whether there was such a held send.
    pub(crate) fn set_held_delivery(&mut self, message: &MessageId, delivery: Delivery) -> bool {
        let Some(send) = self.held_mut(message) else { return false };
        send.delivery = delivery;
        send.progress.is_due = delivery == Delivery::Steer;
        send.progress.is_paused &= delivery != Delivery::Steer;
        self.saved_revision += 1;
        true
    }

    /// Whether there was such a held send.
    pub(crate) fn remove_held(&mut self, message: &MessageId) -> bool {
        self.remove(|send| send.is_held && send.message == *message).is_some()
    }
}

impl<'a> PicksRef<'a> {
    /// Whether the session or the catalogue's defaults tell what the prompts on the server run
    /// with. Otherwise none may be called back, since it would return with other picks.
    pub(super) fn are_known_on_server(self, session: &SessionId) -> bool {
        self.catalog(Some(session)).is_some()
            || self.catalog_error(Some(session)).is_some_and(|it| it.kind == ErrorKind::Unsupported)
            || self.sessions.get(session).is_some_and(|it| it.agent.is_some() && it.model.is_some())
    }

    /// What a waiting prompt will run with.
    pub(crate) fn of_entry(self, session: &SessionId, entry: &MessageId) -> Option<Picks> {
        let is_it =
            |it: &&Sending| it.message == *entry || it.is_held && it.replacing() == Some(entry);
        let own = self.outbox.sends(session).find(is_it).map(|send| send.picks.clone());
        let is_on_server = || self.inboxes.has_prompt(session, entry);
        own.or_else(|| is_on_server().then(|| self.on_server(session)))
    }
}

impl State {
    pub(super) fn may_switch(&self, send: &Sending) -> bool {
        let Payload::Command { name, .. } = &send.payload else { return false };
        self.picks().catalog(Some(&send.session)).is_none_or(|catalog| {
            catalog.commands.iter().any(|command| command.name == *name && command.may_switch)
        })
    }

    fn changes_picks(&self, send: &Sending) -> bool {
        self.may_switch(send) || !self.pending_picks(send).is_empty()
    }

    /// Lets `send` go on, holds it, or asks the server which of the two is right.
    pub(super) fn find_turn(&mut self, send: &Sending) {
        let (id, session) = (send.id, send.session.clone());
        let earlier = || self.outbox.sends(&session).take_while(|other| other.id != id);
        let is_behind_held = earlier().any(|other| other.is_held)
            || self.outbox.held_sends(&session).any(|other| other.delivery == Delivery::Steer);
        // If it went first, the steer would call it back again.
        let makes_way = send.is_held
            && self.outbox.sends(&session).any(|other| {
                other.is_ready_to_steer() && !matches!(other.payload, Payload::Shell(_))
            });
        let can_wait =
            self.supports(Capability::Queue) && !matches!(send.payload, Payload::Shell(_));
        if can_wait && send.delivery == Delivery::Queue && (is_behind_held || makes_way) {
            return self.hold(id);
        }
        let is_mirror_current = self.sessions.get(&session).is_some()
            && !self.connection.is_owed(&Need::Sessions)
            && !self.connection.is_owed(&Need::Session(session.clone()));
        if !can_wait || is_mirror_current && !self.changes_picks(send) {
            return self.give_turn(id);
        }
        self.outbox
            .edit(id, |send| (send.progress.is_due, send.progress.in_flight) = (false, true));
        self.connection.snapshot(Request::Session { session }, move |state, outcome, missed| {
            state.outbox.edit(id, |send| send.progress.in_flight = false);
            match outcome {
                Ok(Reply::Session(session)) => {
                    state.absorb_session(*session, missed);
                    state.look_at_queue(id);
                }
                other => state.fail_send(id, other.err().unwrap_or_else(unexpected_reply)),
            }
        });
    }

    /// The mirror may not show a prompt that the server has just accepted. The inbox is read
    /// first, since what leaves it makes the session busy.
    fn look_at_queue(&mut self, id: SendId) {
        let Some(send) = self.outbox.get(id) else { return };
        if !self.changes_picks(send) {
            return self.give_turn(id);
        }
        let session = send.session.clone();
        self.step(id, Request::Inbox { session: session.clone() }, move |state, inbox| {
            let items = match inbox {
                Ok(Reply::Inbox(items)) => items,
                other => return state.fail_send(id, other.err().unwrap_or_else(unexpected_reply)),
            };
            items.iter().for_each(|item| state.outbox.confirm(&item.id));
            state.step(id, Request::ActiveSessions, move |state, active| match active {
                Ok(Reply::ActiveSessions(busy)) => {
                    state.settle_turn(id, items, busy.contains(&session));
                }
                other => state.fail_send(id, other.err().unwrap_or_else(unexpected_reply)),
            });
        });
    }

    fn settle_turn(&mut self, id: SendId, mut items: Vec<InboxItem>, is_busy: bool) {
        let Some(send) = self.outbox.get(id).cloned() else { return };
        items.retain(|item| {
            matches!(item.content, InboxContent::User(_))
                && !self.inboxes.is_being_removed(&send.session, &item.id)
        });
        if send.delivery == Delivery::Queue && (is_busy || !items.is_empty()) {
            // If it is due, the run has ended meanwhile, and the replies may be older than that.
            if !send.progress.is_due {
                self.hold(id);
            }
            return;
        }
        // A waiting steer is part of the running task, which this send is meant to change.
        items.retain(|item| item.delivery == Delivery::Queue || !is_busy);
        // The last goes first, so that whatever the server starts meanwhile is next in line.
        items.sort_by_key(|item| item.delivery == Delivery::Queue);
        match items.pop() {
            Some(InboxItem { id: entry, content: InboxContent::User(prompt), .. }) => {
                self.outbox.edit(id, |send| send.progress.is_due = true);
                if self.picks().are_known_on_server(&send.session) {
                    self.call_back(&send.session, entry, prompt);
                } else if let Some(error) = self.picks().catalog_error(Some(&send.session)) {
                    self.fail_send(id, error.clone());
                }
            }
            _ => self.give_turn(id),
        }
    }

    /// Takes a waiting prompt off the server, where it would run with another send's picks.
    fn call_back(&mut self, session: &SessionId, entry: MessageId, prompt: Prompt) {
        let picks = self.picks().on_server(session);
        let mut send = self.outbox.held_copy(&mut self.connection, session, entry, prompt, picks);
        let first = self.outbox.sends.first().map(|first| first.order.saturating_sub(1));
        send.order = first.unwrap_or(send.order);
        self.outbox.sends.insert(0, send);
        self.outbox.saved_revision += 1;
    }

    pub(super) fn hold(&mut self, id: SendId) {
        self.note_picks(id);
        self.outbox.edit(id, |send| {
            send.is_held = true;
            send.is_parked = false;
            (send.progress.is_due, send.progress.has_folder) = (false, false);
        });
        self.outbox.saved_revision += 1;
    }

    pub(super) fn give_turn(&mut self, id: SendId) {
        let Some(session) = self.outbox.get(id).map(|send| send.session.clone()) else { return };
        // A retry can come between the steps of a later send, which must then look again.
        for Sending { progress, .. } in self.outbox.of(&session) {
            (progress.has_turn, progress.has_agent, progress.has_model) = (false, false, false);
            progress.has_options.clear();
        }
        self.note_picks(id);
        self.keep_shown_picks(id);
        self.outbox.edit(id, |send| {
            if std::mem::take(&mut send.is_held) {
                let SendProgress { may_have_arrived, has_folder, .. } = send.progress;
                send.progress =
                    SendProgress { may_have_arrived, has_folder, ..SendProgress::default() };
            }
            (send.progress.has_turn, send.lost_folder) = (true, None);
        });
        self.outbox.saved_revision += 1;
    }

    /// Pickers that follow the session stay as they are when a send changes it.
    fn keep_shown_picks(&mut self, id: SendId) {
        let Some(send) = self.outbox.get(id) else { return };
        let (session, may_switch) = (send.session.clone(), self.may_switch(send));
        let (mut kept, pending) = (self.picks().on_server(&session), self.pending_picks(send));
        kept.agent.take_if(|_| !may_switch && pending.agent.is_none());
        kept.model.take_if(|_| !may_switch && pending.model.is_none());
        kept.options.retain(|option, _| pending.options.contains_key(option));
        self.drafts.change_picks(&session, |picks| {
            kept.overlay(picks);
            kept
        });
    }

    /// Fills in the picks of a send that was made before its session was known.
    fn note_picks(&mut self, id: SendId) {
        let Some(send) = self.outbox.get(id) else { return };
        if !matches!(send.payload, Payload::Shell(_)) {
            let session = Some(&send.session);
            let Picks { agent, model, options: picked } = send.picks.clone();
            let mut options = self.picks().on_server(&send.session).options;
            options.extend(picked);
            let agent = agent.or_else(|| self.picks().agent_on_server(session));
            let model = model.or_else(|| self.picks().model_on_server(session, agent.clone()));
            self.outbox.edit(id, |send| send.picks = Picks { agent, model, options });
        }
    }

    /// A held send that cannot go on stays held, and the send that needed it gone fails.
    pub(super) fn pause_held(&mut self, id: SendId, error: Error) {
        let Some(send) = self.outbox.get_mut(id) else { return };
        (send.progress.is_due, send.progress.has_folder) = (false, false);
        let (session, is_copy) = (send.session.clone(), send.replacing.is_some());
        // It would otherwise be listed first, and run later.
        if std::mem::replace(&mut send.delivery, Delivery::Queue) == Delivery::Steer {
            self.writes.notify(&session, Problem::Failed(Operation::ChangeQueue, error.clone()));
            self.outbox.saved_revision += 1;
        }
        if is_copy {
            self.queue_mut().doubt(&session);
            let is_next = |send: &&Sending| send.is_ready_to_steer() && send.id != id;
            let next = self.outbox.sends(&session).find(is_next).map(Sending::id);
            if let Some(next) = next {
                self.fail_send(next, error);
            }
        }
    }
}
