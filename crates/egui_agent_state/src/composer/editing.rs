//! Editing a prompt that waits on the server.

use super::{Content, OfferCause};
use crate::{
    State,
    model::{Delivery, MessageId, SessionId},
};

/// What sending an edit would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EditOutlook {
    /// The entry has left the queue, so there is nothing to replace.
    pub is_too_late: bool,
    /// Other entries would come before it that now come after it.
    pub moves_to_end: bool,
}

impl State {
    /// Puts a waiting prompt in the composer and sets the draft aside.
    #[doc(hidden)]
    pub fn edit_queued(&mut self, session: &SessionId, entry: &MessageId) {
        let Some((_, prompt)) = self.queue(session).find(|(item, _)| item.id == *entry) else {
            return;
        };
        let content = Content::from(prompt.clone());
        self.draft_mut(Some(session)).begin_editing(entry.clone(), content);
    }

    /// `None` unless the session's draft is an edit.
    #[doc(hidden)]
    pub fn edit_outlook(&self, session: &SessionId) -> Option<EditOutlook> {
        let entry = &self.drafts.get(Some(session)).editing()?.entry;
        let from_entry = self.queue(session).skip_while(|(item, _)| item.id != *entry).count();
        Some(EditOutlook {
            is_too_late: from_entry == 0 && self.inboxes.contains_key(session),
            moves_to_end: from_entry > 1,
        })
    }

    /// Leaves the entry as it is and brings the draft back.
    #[doc(hidden)]
    pub fn cancel_editing(&mut self, session: &SessionId) {
        if self.drafts.get(Some(session)).editing().is_some() {
            self.draft_mut(Some(session)).take();
        }
    }

    /// Makes the edited text an ordinary draft. The one that was set aside goes on offer.
    #[doc(hidden)]
    pub fn keep_edit_as_draft(&mut self, session: &SessionId) {
        let draft = self.draft_mut(Some(session));
        let edited = draft.take();
        let aside = draft.content().clone();
        draft.set(edited);
        self.offer(Some(session.clone()), aside, OfferCause::SetAside, None);
    }

    /// When the entry that is being edited is due.
    pub(super) fn edited_entry(&self, session: &SessionId) -> Option<Delivery> {
        let edit = self.drafts.get(Some(session)).editing()?;
        let entry = self.queue(session).find(|(item, _)| item.id == edit.entry);
        Some(entry.map_or(Delivery::Queue, |(item, _)| item.delivery))
    }
}
