//! The mirror of each session's inbox. The client holds no queue of its own.

use std::time::Duration;

use crate::{
    Load, State, Transcript,
    backend::{Error, ErrorKind, Request, SessionEvent},
    link::{Happening, Need},
    model::{Body, Delivery, InboxContent, InboxItem, MessageId, Prompt, SessionId, Timestamp},
    notices::{Operation, Problem},
};

/// An idle session starts its run a moment after it has accepted a prompt; that is no pause.
const WAKING_TIME: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(crate) struct Inbox {
    items: Vec<InboxItem>,
    changes_in_flight: usize,
    /// A change failed, and the list has not been read since.
    in_doubt: bool,
    waking_until: Timestamp,
}

impl Inbox {
    pub fn item(&self, id: &MessageId) -> Option<&InboxItem> {
        self.items.iter().find(|item| item.id == *id)
    }

    fn apply(&mut self, event: &SessionEvent) {
        match event {
            SessionEvent::Enqueued(item) => {
                self.items.retain(|other| other.id != item.id);
                self.items.push(item.clone());
            }
            SessionEvent::DeliveryChanged(id, delivery) => {
                for item in self.items.iter_mut().filter(|item| item.id == *id) {
                    item.delivery = *delivery;
                }
            }
            SessionEvent::Delivered(id) | SessionEvent::Cancelled(id) => {
                self.items.retain(|item| item.id != *id);
            }
            _ => {}
        }
    }
}

impl State {
    /// The user prompts that wait in an [opened](Self::open) session, in the server's order.
    pub fn queue<'a>(
        &'a self,
        id: &SessionId,
    ) -> impl Iterator<Item = (&'a InboxItem, &'a Prompt)> + use<'a> {
        let items = self.inboxes.get(id).into_iter().flat_map(|inbox| &inbox.items);
        items.filter_map(|item| match &item.content {
            InboxContent::User(prompt) => Some((item, prompt)),
            _ => None,
        })
    }

    /// Whether prompts wait while nothing runs, as after a stop.
    #[doc(hidden)]
    pub fn queue_paused(&self, id: &SessionId) -> bool {
        self.is_online()
            && !self.is_busy(id)
            && self.inboxes.get(id).is_some_and(|inbox| inbox.waking_until <= self.now)
            && self.queue(id).next().is_some()
    }

    /// Whether the first waiting prompt is about to start a run, and so is not really waiting.
    #[doc(hidden)]
    pub fn queue_starts_run(&self, id: &SessionId) -> bool {
        let is_between_runs = |transcript: &Transcript| {
            let newest = transcript.messages().next_back();
            *transcript.load() == Load::Ready
                && newest.is_none_or(|message| matches!(message.body, Body::Idle(_)))
        };
        self.is_online()
            && !self.queue_paused(id)
            && self.transcript(id).is_some_and(is_between_runs)
    }

    /// Whether the queue cannot be changed until the server has answered.
    #[doc(hidden)]
    pub fn queue_locked(&self, id: &SessionId) -> bool {
        !self.is_online()
            || self.inboxes.get(id).is_some_and(|it| it.changes_in_flight > 0 || it.in_doubt)
    }

    #[doc(hidden)]
    pub fn set_delivery(&mut self, id: &SessionId, item: &MessageId, delivery: Delivery) {
        let request = Request::SetDelivery { session: id.clone(), id: item.clone(), delivery };
        self.change_queue(id, request, |_| {});
    }

    #[doc(hidden)]
    pub fn remove_queued(&mut self, id: &SessionId, item: &MessageId) {
        let (session, id) = (id.clone(), item.clone());
        let cancel = Request::CancelInbox { session: session.clone(), id: id.clone() };
        self.change_queue(&session.clone(), cancel, move |state| {
            // Cancelling succeeds after delivery too; only the history tells which it was.
            state.call(Request::Message { session: session.clone(), id }, move |state, found| {
                if found.is_ok() {
                    state.notify(&session, Problem::TooLate);
                }
            });
        });
    }

    /// Wakes a paused queue by steering its first prompt.
    #[doc(hidden)]
    pub fn resume_queue(&mut self, id: &SessionId) {
        let Some((first, _)) = self.queue(id).next() else { return };
        let (session, item) = (id.clone(), first.id.clone());
        if first.delivery == Delivery::Queue {
            return self.set_delivery(id, &item, Delivery::Steer);
        }
        // Only a change of delivery wakes the server, so this one has to be queued first.
        let delivery = Delivery::Queue;
        let request = Request::SetDelivery { session: id.clone(), id: item.clone(), delivery };
        self.change_queue(id, request, move |state| {
            state.set_delivery(&session, &item, Delivery::Steer);
        });
    }

    fn change_queue(
        &mut self,
        id: &SessionId,
        request: Request,
        then: impl FnOnce(&mut Self) + Send + 'static,
    ) {
        if self.queue_locked(id) {
            return;
        }
        self.inboxes.entry(id.clone()).or_default().changes_in_flight += 1;
        let session = id.clone();
        self.call(request, move |state, outcome| {
            let Some(inbox) = state.inboxes.get_mut(&session) else { return };
            inbox.changes_in_flight = inbox.changes_in_flight.saturating_sub(1);
            match outcome {
                Ok(_) => then(state),
                Err(error) => state.on_failed_queue_change(&session, error),
            }
        });
    }

    fn on_failed_queue_change(&mut self, id: &SessionId, error: Error) {
        self.doubt_queue(id);
        // A conflict means that the entry has left or already is as wanted: the list will show it.
        if error.kind != ErrorKind::Conflict {
            self.notify(id, Problem::Failed(Operation::ChangeQueue, error));
        }
    }

    pub(crate) fn doubt_queue(&mut self, id: &SessionId) {
        self.inboxes.entry(id.clone()).or_default().in_doubt = true;
        self.need(Need::Inbox(id.clone()));
    }

    pub(crate) fn apply_to_inbox(&mut self, Happening { session, event, .. }: &Happening) {
        match event {
            SessionEvent::Enqueued(_) if !self.is_busy(session) => {
                let until = self.now + WAKING_TIME;
                self.inboxes.entry(session.clone()).or_default().waking_until = until;
                self.wake_at(until);
            }
            SessionEvent::Enqueued(_) => _ = self.inboxes.entry(session.clone()).or_default(),
            // It drops later inbox items without an event for each.
            SessionEvent::RevertCommitted(_) => self.need(Need::Inbox(session.clone())),
            _ => {}
        }
        if let Some(inbox) = self.inboxes.get_mut(session) {
            if matches!(event, SessionEvent::RunStarted) {
                inbox.waking_until = Timestamp::default();
            }
            inbox.apply(event);
        }
    }

    pub(crate) fn absorb_inbox(
        &mut self,
        id: &SessionId,
        items: Vec<InboxItem>,
        missed: &[Happening],
    ) {
        for item in &items {
            self.confirm_send(&item.id);
        }
        self.look_in_history_for_unconfirmed(id);
        if self.sessions.is_deleted(id) {
            return;
        }
        let inbox = self.inboxes.entry(id.clone()).or_default();
        inbox.items = items;
        inbox.in_doubt = false;
        for happening in missed.iter().filter(|it| it.session == *id) {
            inbox.apply(&happening.event);
        }
    }
}
