//! A send is saved before it leaves, and never leaves again unasked after it was restored.

use std::time::Duration;

use super::{Outbox, SendId, SendProgress, SendStatus, Sending};
use crate::{
    State,
    backend::{Error, ErrorKind},
    model::Delivery,
    parts::SavedRef,
    saved::Bulk,
};

/// How long a send waits for a host that has stopped syncing.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

impl Sending {
    pub(crate) fn as_saved(&self) -> Self {
        Self { progress: SendProgress::default(), ..self.clone() }
    }

    pub(crate) fn bulk(&mut self) -> Vec<Bulk<'_>> {
        let (text, files) = self.payload.text_and_files();
        let files = files.iter_mut().map(|file| Bulk::File(&mut file.data));
        [Bulk::Text(text)].into_iter().chain(files).collect()
    }

    /// Whether this window has stored it and is now sending it, so that other windows leave it.
    pub(crate) fn is_sent_from_here(&self) -> bool {
        self.progress.status == SendStatus::Underway && !self.is_held && self.progress.is_stored
    }
}

impl Outbox {
    pub(crate) fn forget_unless_underway(&mut self, id: SendId) {
        self.sends.retain(|send| send.id != id || send.is_sent_from_here());
    }
}

impl<'a> SavedRef<'a> {
    /// Whether a send waits to be saved. Call [`sync`](State::sync) at once, so that a crash can
    /// neither lose it nor bring it back as a draft.
    pub fn waits_for_sync(self) -> bool {
        let is_waiting = |send: &Sending| {
            send.progress.status == SendStatus::Underway && !send.progress.is_stored
        };
        self.synced.is_in_use() && (self.synced.is_urgent() || self.outbox.all().any(is_waiting))
    }
}

impl State {
    pub(super) fn is_free_to_leave(&mut self, id: SendId) -> bool {
        let (now, is_synced) = (self.connection.now(), self.synced.is_in_use());
        let Some(Sending { progress, .. }) = self.outbox.get_mut(id) else { return false };
        let until = *progress.waits_until.get_or_insert(now + LONGEST_WAIT);
        progress.is_stored |= !is_synced || until <= now;
        let is_free = progress.is_stored;
        if !is_free {
            self.connection.wake_at(until);
        }
        is_free
    }

    pub(crate) fn release_stored_sends(&mut self) {
        if self.saved().waits_for_sync() {
            self.connection.wake();
        }
        self.outbox.sends.iter_mut().for_each(|send| send.progress.is_stored = true);
    }

    /// A held send comes back paused. Any other may have left after it was saved.
    pub(crate) fn reopen_send(&mut self, mut send: Sending, creates_session: bool) {
        if self.outbox.get(send.id).is_some_and(Sending::is_sent_from_here) {
            return;
        }
        send.progress.is_paused = send.is_held;
        self.drafts.forget_departed(send.id);
        if send.is_held {
            send.delivery = Delivery::Queue;
        } else {
            let error = Error::new(ErrorKind::Lost, "the program ended before the answer");
            send.progress.status = SendStatus::Unconfirmed(error);
            send.progress.may_have_arrived = true;
        }
        if creates_session && self.sessions.get(&send.session).is_none() {
            self.outbox.uncreated.insert(send.session.clone());
        }
        let sends = &mut self.outbox.sends;
        sends.retain(|other| other.id != send.id);
        sends.insert(sends.partition_point(|other| other.order <= send.order), send);
    }
}
