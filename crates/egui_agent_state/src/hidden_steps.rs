//! Responses whose tools and reasoning the user has hidden. The server has no notion of this.

use crate::{
    State,
    model::{MessageId, SessionId},
};

impl State {
    /// The responses of a session whose tools and reasoning are hidden.
    pub fn hidden_steps<'a>(
        &'a self,
        session: &'a SessionId,
    ) -> impl Iterator<Item = &'a MessageId> {
        let from_session = self.hidden_steps.range((session.clone(), MessageId::from(""))..);
        from_session.take_while(move |(of, _)| of == session).map(|(_, step)| step)
    }

    /// Hides the tools and reasoning of a response on this device, or shows them again.
    pub fn set_step_hidden(&mut self, session: &SessionId, step: &MessageId, is_hidden: bool) {
        let key = (session.clone(), step.clone());
        if is_hidden {
            self.hidden_steps.insert(key);
        } else {
            self.hidden_steps.remove(&key);
        }
        self.touch_saved();
    }
}
