use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, LazyLock},
};

use serde::{Deserialize, Serialize, Serializer};

use super::{Chip, Content, Draft, Offer, send::Departed};
use crate::model::SessionId;

const RECENT_PROMPTS: usize = 100;
/// Longer prompts are recalled until the application ends, and do not fill a browser's store.
const MAX_SAVED_RECENT_BYTES: usize = 8 << 10;

/// Every session's draft. `None` names the session that does not exist yet.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Drafts {
    new: Arc<Draft>,
    #[serde(serialize_with = "drafts_worth_saving")]
    sessions: BTreeMap<SessionId, Arc<Draft>>,
    /// Sent prompts, the newest first.
    #[serde(serialize_with = "short_prompts")]
    recent: VecDeque<Arc<Content>>,
    #[serde(serialize_with = "offers_with_content")]
    pub(super) offers: Vec<Offer>,
    #[serde(skip)]
    pub(super) departed: Vec<Departed>,
}

impl Drafts {
    pub fn get(&self, session: Option<&SessionId>) -> &Draft {
        static EMPTY: LazyLock<Draft> = LazyLock::new(Draft::default);
        match session {
            None => &self.new,
            Some(session) => self.sessions.get(session).map_or(&*EMPTY, Arc::as_ref),
        }
    }

    pub fn get_mut(&mut self, session: Option<&SessionId>) -> &mut Draft {
        Arc::make_mut(match session {
            None => &mut self.new,
            Some(session) => self.sessions.entry(session.clone()).or_default(),
        })
    }

    /// Shows an older or a newer sent prompt in a draft, if there is one.
    pub fn recall(&mut self, session: Option<&SessionId>, older: bool) -> bool {
        let recent = self.recent.clone();
        self.get_mut(session).recall(&recent, older)
    }

    /// Removes some sessions' drafts, and returns what they held.
    pub(super) fn remove_where(&mut self, is_gone: impl Fn(&SessionId) -> bool) -> Vec<Content> {
        let removed = self.sessions.extract_if(.., |session, _| is_gone(session));
        let contents = removed.flat_map(|(_, draft)| {
            let mut draft = Arc::unwrap_or_clone(draft);
            // An edit, the recalled prompt that it set aside, and the draft behind that.
            [draft.take(), draft.take(), draft.take()]
        });
        contents.filter(|content| !content.is_blank()).collect()
    }

    /// Notes what was sent, less its files, for recalling.
    pub(super) fn remember(&mut self, sent: &Content) {
        let mut sent = sent.clone();
        sent.chips.retain(|chip| !matches!(chip, Chip::File { .. }));
        if !sent.is_blank() && self.recent.front().is_none_or(|last| **last != sent) {
            self.recent.push_front(Arc::new(sent));
            self.recent.truncate(RECENT_PROMPTS);
        }
    }
}

fn drafts_worth_saving<S: Serializer>(
    drafts: &BTreeMap<SessionId, Arc<Draft>>,
    to: S,
) -> Result<S::Ok, S::Error> {
    to.collect_map(drafts.iter().filter(|(_, draft)| draft.is_worth_saving()))
}

fn offers_with_content<S: Serializer>(offers: &[Offer], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(offers.iter().filter(|offer| offer.content.is_some()))
}

fn short_prompts<S: Serializer>(recent: &VecDeque<Arc<Content>>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(recent.iter().filter(|content| {
        let pasted = content.chips.iter().map(|chip| match chip {
            Chip::Paste { text, .. } => text.len(),
            _ => 0,
        });
        content.text.len() + pasted.sum::<usize>() <= MAX_SAVED_RECENT_BYTES
    }))
}
