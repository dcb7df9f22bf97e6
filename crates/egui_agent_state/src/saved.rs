//! What the client owns, as one versioned value that the host stores.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use serde::{Deserialize, Serialize};

use crate::{
    State,
    composer::Drafts,
    model::{ModelRef, SessionId},
    sending::Sending,
};

/// Raise it, and migrate, when an older release would misread what a newer one saves.
const FORMAT_VERSION: u64 = 1;

#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    /// Sending to a busy session queues instead of steering.
    pub queue_prompts: bool,
    /// Enter breaks the line and Shift+Enter sends.
    pub enter_breaks_line: bool,
    /// Drafts and the selected session are saved and restored.
    pub restore: bool,
    pub environment: Vec<(String, String)>,
    pub favourite_models: Vec<ModelRef>,
    pub hidden_models: Vec<ModelRef>,
    /// By action; `None` removes the default.
    pub shortcuts: BTreeMap<String, Option<String>>,
    pub content: crate::timeline::ContentSettings,
}

impl Default for Preferences {
    fn default() -> Self {
        Self {
            queue_prompts: false,
            enter_breaks_line: false,
            restore: true,
            environment: Vec::new(),
            favourite_models: Vec::new(),
            hidden_models: Vec::new(),
            shortcuts: BTreeMap::new(),
            content: Default::default(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    version: u64,
    preferences: Preferences,
    selected: Option<SessionId>,
    drafts: Drafts,
    sends: Vec<Sending>,
    uncreated: BTreeSet<SessionId>,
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

impl State {
    /// Preferences, drafts, unconfirmed sends and the selected session, as JSON.
    pub fn save(&self, selected: Option<&SessionId>) -> String {
        let mut saved = Saved {
            version: FORMAT_VERSION,
            preferences: self.preferences.clone(),
            ..Saved::default()
        };
        if self.preferences.restore {
            saved.selected = selected.cloned();
            saved.drafts = self.drafts.clone();
            saved.sends = self.outbox.sends.clone();
            saved.uncreated = self.outbox.uncreated.clone();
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
        let mut saved: Saved = serde_json::from_str(text).map_err(damaged)?;
        self.preferences = saved.preferences;
        self.drafts = saved.drafts;
        saved.sends.retain(|send| self.sending(send.id()).is_none());
        self.outbox.sends.extend(saved.sends);
        saved.uncreated.retain(|id| self.sessions.get(id).is_none());
        self.outbox.uncreated.extend(saved.uncreated);
        self.look_for_unconfirmed();
        Ok(saved.selected)
    }

    /// Changes whenever [`save`](Self::save) has something new, the selection aside.
    pub fn saved_revision(&self) -> u64 {
        self.saved_revision
    }

    #[doc(hidden)]
    pub fn touch_saved(&mut self) {
        self.saved_revision += 1;
    }
}
