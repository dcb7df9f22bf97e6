use std::{
    collections::{BTreeMap, VecDeque},
    sync::{Arc, LazyLock},
};

use serde::{Deserialize, Serialize, Serializer};

use super::{Chip, Content, Draft};
use crate::{backend::Error, model::SessionId};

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
    pub(super) offers: Vec<Offer>,
}

/// Input that came back and waits beside the draft, because it would have overwritten it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offer {
    pub session: Option<SessionId>,
    /// `None` once it is back in the draft, and only the cause is left to tell.
    pub content: Option<Arc<Content>>,
    pub cause: OfferCause,
    #[serde(skip)]
    pub error: Option<Error>,
}

/// Why input came back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OfferCause {
    /// The server did not get it.
    Failed,
    /// It was to replace a waiting prompt, which had been delivered or removed by then.
    TooLate,
    /// It was taken out of the history or the queue, or made room for other input.
    SetAside,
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

    /// Notes what was sent, less its files, for recalling.
    pub fn remember(&mut self, sent: &Content) {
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

fn short_prompts<S: Serializer>(recent: &VecDeque<Arc<Content>>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(recent.iter().filter(|content| {
        let pasted = content.chips.iter().map(|chip| match chip {
            Chip::Paste { text, .. } => text.len(),
            _ => 0,
        });
        content.text.len() + pasted.sum::<usize>() <= MAX_SAVED_RECENT_BYTES
    }))
}
