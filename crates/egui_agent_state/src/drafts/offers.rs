//! Input that comes back: into the draft if that loses nothing, and else on offer beside it.

use std::{collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{Content, Drafts, Picks};
use crate::{
    Load, SendId, SendStatus, Sending,
    backend::Error,
    model::{Prompt, SessionId},
    parts::{ComposerMut, ComposerRef},
};

/// Input that came back while the draft held something else, and that the user can restore.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Offer {
    pub(crate) session: Option<SessionId>,
    /// `None` once it is back in the draft, and only the cause is left to tell.
    pub content: Option<Arc<Content>>,
    /// Picks the sentence that the composer shows with it.
    pub cause: OfferCause,
    /// Why its send failed. It is not saved.
    #[serde(skip)]
    pub error: Option<Error>,
    /// What it was to run with, if that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    picks: Option<Picks>,
    /// With `picks`, where the session that it was to start would have worked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    directory: Option<String>,
}

impl Offer {
    pub(crate) fn new(
        session: Option<SessionId>,
        content: Option<Content>,
        cause: OfferCause,
    ) -> Self {
        let content = content.map(Arc::new);
        Self { session, content, cause, error: None, picks: None, directory: None }
    }
}

/// Why input is on offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum OfferCause {
    /// The server did not get it.
    Failed,
    /// It was to replace a waiting prompt, which had been delivered by then.
    TooLate,
    /// It was taken out of the history or the queue, or made room for other input.
    SetAside,
    /// The user removed it from the queue. The offer ends with the next send or removal.
    Removed,
    /// Two windows changed the same input, and this is the version that is not shown.
    OtherWindow,
    /// The program ended before a file or a long text of it was saved.
    Incomplete,
}

impl Drafts {
    pub(crate) fn offer(
        &mut self,
        session: Option<SessionId>,
        content: Content,
        cause: OfferCause,
    ) {
        self.saved_revision += 1;
        if !content.is_blank() {
            self.add_offer(Offer::new(session, Some(content), cause));
        }
    }

    pub(crate) fn add_offer(&mut self, offer: Offer) {
        self.remove_offer(&offer);
        self.offers.push(offer);
    }

    pub(crate) fn remove_offer(&mut self, offer: &Offer) {
        self.offers.retain(|it| (&it.session, &it.content) != (&offer.session, &offer.content));
    }

    pub(crate) fn saved_offers(&self) -> impl Iterator<Item = Offer> {
        let kept = self.offers.iter().filter(|offer| offer.content.is_some());
        kept.map(|offer| Offer { error: None, ..offer.clone() })
    }

    /// Drops the offer with this number from [`offers`](ComposerRef::offers).
    pub fn discard_offer(&mut self, number: usize) {
        if number < self.offers.len() {
            self.offers.remove(number);
            self.saved_revision += 1;
        }
    }

    /// Empties a draft, and puts what it held on offer.
    pub(crate) fn set_draft_aside(&mut self, session: &SessionId) {
        for content in self.remove_where(|it| it == session) {
            self.offer(Some(session.clone()), content, OfferCause::SetAside);
        }
    }

    /// Undoes `put_content`, unless the user has changed the text since.
    pub(crate) fn take_prompt_back(&mut self, session: &SessionId, prompt: Prompt) {
        let (content, draft) = (Content::from(prompt), self.edit(Some(session)));
        if *draft.content() == content && draft.editing().is_none() {
            draft.set(Content::default());
        }
        self.offers.retain(|offer| {
            offer.session.as_ref() != Some(session) || offer.content.as_deref() != Some(&content)
        });
    }

    /// Offers a prompt that the user has removed from the queue, in place of the one before.
    pub(crate) fn offer_removed(&mut self, session: &SessionId, content: Content, picks: Picks) {
        self.drop_outdated_offers(Some(session));
        self.remember(&content);
        let offer = Offer::new(Some(session.clone()), Some(content), OfferCause::Removed);
        self.add_offer(Offer { picks: Some(picks), ..offer });
        self.saved_revision += 1;
    }

    /// Drops the offers that a new send makes outdated: those without content, and removed prompts.
    pub(super) fn drop_outdated_offers(&mut self, session: Option<&SessionId>) {
        let offers = &mut self.offers;
        offers.retain(|offer| {
            offer.content.is_some() && offer.cause != OfferCause::Removed
                || offer.session.as_ref() != session
        });
    }
}

impl<'a> ComposerRef<'a> {
    /// The offers that a session's composer shows, with their numbers.
    pub fn offers(
        self,
        session: Option<&'a SessionId>,
    ) -> impl Iterator<Item = (usize, &'a Offer)> {
        let offers = self.drafts.offers.iter().enumerate();
        offers.filter(move |(_, offer)| self.is_shown_in(offer.session.as_ref(), session))
    }

    /// The sends of unknown outcome that a session's composer shows.
    pub fn unconfirmed_sends(
        self,
        session: Option<&'a SessionId>,
    ) -> impl Iterator<Item = &'a Sending> {
        self.outbox.all().filter(move |send| {
            matches!(send.status(), SendStatus::Unconfirmed(_))
                && self.is_shown_in(Some(send.session()), session)
        })
    }

    /// Input for a session that cannot be selected shows in the composer of the new session.
    fn is_shown_in(self, owner: Option<&SessionId>, session: Option<&SessionId>) -> bool {
        let is_unreachable = |owner| {
            let is_missing =
                *self.sessions.load() == Load::Ready && self.sessions.get(owner).is_none();
            self.outbox.is_uncreated(owner) || is_missing
        };
        owner == session || session.is_none() && owner.is_some_and(is_unreachable)
    }
}

impl ComposerMut<'_> {
    /// Puts an offer in a draft, with the picks that it was sent with. What the draft held goes on
    /// offer instead.
    pub fn restore_offer(&mut self, number: usize, session: Option<&SessionId>) {
        let offer = self.drafts.offers.get(number).cloned();
        let Some(Offer { content: Some(content), picks, directory, .. }) = offer else { return };
        self.drafts.discard_offer(number);
        let draft = self.drafts.edit(session);
        let displaced = Some(draft.content().clone()).filter(|it| !it.is_blank());
        let mut displaced = Offer::new(session.cloned(), displaced, OfferCause::SetAside);
        draft.set(Arc::unwrap_or_clone(content));
        if let Some(picks) = picks {
            displaced.picks = Some(self.picks().shown(session));
            displaced.directory = self.drafts.get(session).directory.clone();
            if session.is_none() {
                self.pick_directory(directory);
            }
            self.show_picks(session, picks);
        }
        if displaced.content.is_some() {
            self.drafts.add_offer(displaced);
        }
    }

    /// Has the pickers show what input that is back in the draft was sent with.
    pub(super) fn show_picks(&mut self, session: Option<&SessionId>, picks: Picks) {
        let others = picks.beyond(&self.picks().shown(session));
        self.drafts.pick(session, others);
    }

    /// Puts input in a session's draft if that is empty, and else on offer. `picks` are those
    /// that it was to run with.
    pub(crate) fn put_content(
        &mut self,
        session: Option<&SessionId>,
        content: Content,
        picks: Option<Picks>,
    ) {
        let draft = self.drafts.edit(session);
        if draft.is_vacant() {
            draft.set(content);
            picks.into_iter().for_each(|picks| self.show_picks(session, picks));
        } else if *draft.content() != content && !content.is_blank() {
            let offer = Offer::new(session.cloned(), Some(content), OfferCause::SetAside);
            self.drafts.add_offer(Offer { picks, ..offer });
        }
    }

    /// Takes back a session's failed sends that did not come from a draft of this run.
    pub fn take_back_sends(&mut self, session: &SessionId) {
        for send in self.outbox.sends(session).map(Sending::id).collect::<Vec<_>>() {
            self.take_back(send);
        }
    }

    /// Takes back drafts whose send has failed or whose session is gone.
    pub(crate) fn settle(&mut self) {
        self.drafts.departed.retain(|gone| self.outbox.get(gone.send).is_some());
        for send in self.drafts.departed.iter().map(|gone| gone.send).collect::<Vec<_>>() {
            self.take_back(send);
        }
        let is_stranded =
            |send: &&Sending| send.is_held() && self.sessions.is_deleted(send.session());
        for send in self.outbox.all().filter(is_stranded).cloned().collect::<Vec<_>>() {
            self.outbox.remove_held(send.message());
            self.drafts.offer(None, send.payload().clone().into(), OfferCause::SetAside);
        }
        let is_gone = |id: &SessionId| self.sessions.is_deleted(id) || self.outbox.is_abandoned(id);
        for content in self.drafts.remove_where(is_gone) {
            self.drafts.offer(None, content, OfferCause::SetAside);
        }
    }

    fn take_back(&mut self, id: SendId) {
        let Some(send) = self.outbox.get(id) else { return };
        let (cause, error) = match send.status() {
            SendStatus::Failed(error) => (OfferCause::Failed, Some(error.clone())),
            SendStatus::TooLate => (OfferCause::TooLate, None),
            _ => return,
        };
        let (sent_to, picks) = (send.session().clone(), send.picks().clone());
        let directory = send.directory().map(String::from);
        let Some(payload) = self.outbox.take(id) else { return };
        let departed = self.drafts.departed.extract_if(.., |gone| gone.send == id).next();
        let (content, replaced, left, left_out) = match departed {
            Some(gone) => (gone.content, gone.replaced, gone.left, gone.left_out),
            None => (payload.into(), None, Content::default(), BTreeSet::new()),
        };
        if self.outbox.is_abandoned(&sent_to) {
            self.return_to_new_session(&sent_to, directory.clone());
        }
        let is_gone = self.outbox.is_uncreated(&sent_to) || self.sessions.is_deleted(&sent_to);
        let session = Some(sent_to.clone()).filter(|_| !is_gone);
        let still_waiting = replaced.filter(|entry| {
            cause == OfferCause::Failed && self.inboxes.has_prompt(&sent_to, entry)
        });
        let draft = self.drafts.edit(session.as_ref());
        draft.left_out.extend(left_out);
        let now = draft.content();
        let is_untouched = *now == left && draft.editing().is_none();
        let holds_only_own_chips = draft.editing().is_none()
            && (now.text.is_empty() || *now == content.left_behind(false))
            && now.chips.iter().all(|chip| content.chips.contains(chip));
        match still_waiting {
            // As an ordinary draft it would be sent beside the entry that it was to replace.
            Some(entry) if is_untouched => draft.begin_editing(entry, content, picks),
            None if draft.is_vacant() || holds_only_own_chips => {
                draft.set(content);
                self.show_picks(session.as_ref(), picks);
            }
            _ => {
                let (offer, picks) = (Offer::new(session, Some(content), cause), Some(picks));
                return self.drafts.add_offer(Offer { error, picks, directory, ..offer });
            }
        }
        self.drafts.offers.push(Offer { error, ..Offer::new(session, None, cause) });
    }

    /// Moves what was typed and picked for a session that never came to be.
    fn return_to_new_session(&mut self, abandoned: &SessionId, directory: Option<String>) {
        if self.drafts.get(None).is_vacant() {
            self.pick_directory(directory);
        }
        for content in self.drafts.remove_where(|session| session == abandoned) {
            self.put_content(None, content, None);
        }
        if let Some(picks) = self.drafts.picks.remove(&Some(abandoned.clone())) {
            self.drafts.picks.entry(None).or_insert(picks);
        }
    }
}
