//! Responses whose tools and reasoning the user has hidden. The server has no notion of this.

use std::collections::BTreeSet;

use crate::{
    model::{MessageId, SessionId},
    parts::{HistoryMut, HistoryRef},
};

#[derive(Default)]
pub(crate) struct HiddenSteps {
    all: BTreeSet<(SessionId, MessageId)>,
    saved_revision: u64,
}

impl HiddenSteps {
    pub fn all(&self) -> &BTreeSet<(SessionId, MessageId)> {
        &self.all
    }

    pub fn set(&mut self, session: SessionId, step: MessageId, is_hidden: bool) {
        let key = (session, step);
        _ = if is_hidden { self.all.insert(key) } else { self.all.remove(&key) };
        self.saved_revision += 1;
    }

    pub fn saved_revision(&self) -> u64 {
        self.saved_revision
    }
}

impl<'a> HistoryRef<'a> {
    /// The responses of a session whose tools and reasoning are hidden.
    pub fn hidden_steps(self, session: &'a SessionId) -> impl Iterator<Item = &'a MessageId> {
        let from_session = self.hidden_steps.all.range((session.clone(), MessageId::from(""))..);
        from_session.take_while(move |(of, _)| of == session).map(|(_, step)| step)
    }
}

impl HistoryMut<'_> {
    /// Hides the tools and reasoning of a response on this device, or shows them again.
    pub fn set_step_hidden(&mut self, session: &SessionId, step: &MessageId, is_hidden: bool) {
        self.hidden_steps.set(session.clone(), step.clone(), is_hidden);
    }
}
