//! What the client owns: saved as one versioned text, or item by item in a [`Store`].

mod item;
mod mirror;
mod record;
mod settings;
mod store;
mod sync;

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    fmt,
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

pub use self::store::{Store, SyncError};
pub(crate) use self::{record::Bulk, sync::Synced};
use crate::{
    State,
    asks::Answers,
    catalog::Picks,
    drafts::Drafts,
    model::{AskId, MessageId, SessionId},
    preferences::Preferences,
    sending::Sending,
    waits::Wait,
};

/// Raise it, and migrate, when an older release would misread what a newer one saves.
const FORMAT_VERSION: u64 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    version: u64,
    preferences: Preferences,
    selected: Option<SessionId>,
    drafts: Drafts,
    sends: Vec<Sending>,
    uncreated: BTreeSet<SessionId>,
    picks: Vec<(Option<SessionId>, Picks)>,
    answers: BTreeMap<AskId, Answers>,
    hidden_steps: BTreeSet<(SessionId, MessageId)>,
    changed_environments: BTreeSet<SessionId>,
    waits: VecDeque<Wait>,
}

/// Why saved state could not be restored. Keep such a text aside; do not overwrite it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RestoreError {
    /// It is not saved state, or it is cut short; with the parser's words.
    Damaged(String),
    /// A newer release saved it, in the format with this number.
    Newer(u64),
}

impl fmt::Display for RestoreError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Damaged(detail) => write!(formatter, "the saved state is damaged: {detail}"),
            Self::Newer(version) => {
                write!(formatter, "the saved state has the newer format {version}")
            }
        }
    }
}

impl std::error::Error for RestoreError {}

/// Reads JSON whose `version` this release knows.
fn parse<T: DeserializeOwned>(text: &str) -> Result<T, RestoreError> {
    #[derive(Deserialize)]
    struct Header {
        version: u64,
    }
    let damaged = |error: serde_json::Error| RestoreError::Damaged(error.to_string());
    let text = text.trim_start_matches('\u{feff}');
    let Header { version } = serde_json::from_str(text).map_err(damaged)?;
    if version > FORMAT_VERSION {
        return Err(RestoreError::Newer(version));
    }
    serde_json::from_str(text).map_err(damaged)
}

impl State {
    /// Preferences, drafts, picks, unconfirmed sends and the selected session, as JSON.
    ///
    /// Where two windows may be open on one project, use [`sync`](Self::sync) instead.
    pub fn save(&self, selected: Option<&SessionId>) -> String {
        let mut saved = Saved {
            version: FORMAT_VERSION,
            preferences: self.preferences.clone(),
            changed_environments: self.environments.changed.clone(),
            ..Saved::default()
        };
        if self.preferences.restore {
            saved.selected = selected.cloned();
            saved.drafts = self.drafts.clone();
            saved.sends = self.outbox.sends.clone();
            saved.uncreated = self.outbox.uncreated.clone();
            saved.picks = self.saved_picks().collect();
            saved.answers = self.asks.saved_answers().collect();
            saved.hidden_steps = self.hidden_steps.clone();
            saved.waits = self.asks.waits.past.clone();
        }
        serde_json::to_string(&saved).expect("saved state has only text keys")
    }

    /// Takes over what [`save`](Self::save) wrote, and returns the selected session.
    ///
    /// Nothing is sent: a send that was underway comes back as unconfirmed.
    ///
    /// # Errors
    /// If the text is damaged or from a newer release. The state is then left as it was.
    pub fn restore(&mut self, text: &str) -> Result<Option<SessionId>, RestoreError> {
        let saved: Saved = parse(text)?;
        self.preferences = saved.preferences;
        self.drafts = saved.drafts;
        self.picks.extend(saved.picks);
        self.asks.answers.extend(saved.answers);
        self.hidden_steps.extend(saved.hidden_steps);
        self.asks.waits.add(saved.waits);
        self.environments.changed.extend(saved.changed_environments);
        for send in saved.sends {
            let creates_session = saved.uncreated.contains(send.session());
            self.reopen_send(send, creates_session);
        }
        self.synced.forget_what_is_stored();
        self.look_for_restored(true);
        Ok(saved.selected)
    }

    fn look_for_restored(&mut self, is_start: bool) {
        self.look_for_unconfirmed();
        self.need_catalog_of_draft();
        // Input whose session was deleted in the meantime could otherwise never be reached.
        if is_start {
            let held = self.all_sends().filter(|send| send.is_held()).map(Sending::session);
            for session in self.drafts.sessions().chain(held).cloned().collect::<Vec<_>>() {
                self.look_up_session(&session);
            }
        }
        self.wake();
    }

    /// Changes whenever [`save`](Self::save) has something new, the selection aside.
    pub fn saved_revision(&self) -> u64 {
        self.saved_revision
    }

    pub(crate) fn touch_saved(&mut self) {
        self.saved_revision += 1;
    }
}
