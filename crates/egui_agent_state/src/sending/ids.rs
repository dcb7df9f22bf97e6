//! Ids are made here, so that a repeated request names the same thing. They are laid out like
//! OpenCode's own: twelve hex digits of time, then fourteen random characters.

use crate::{
    State,
    model::{MessageId, SessionId},
};

impl State {
    pub(super) fn new_session_id(&mut self) -> SessionId {
        // Newer sessions sort first.
        self.new_id("ses", !self.id_time()).into()
    }

    pub(super) fn new_message_id(&mut self) -> MessageId {
        self.new_id("msg", self.id_time()).into()
    }

    fn id_time(&self) -> u64 {
        self.server_now().as_millis() << 12
    }

    fn new_id(&mut self, prefix: &str, time: u64) -> String {
        let tail: String = (0..14).map(|_| self.random.alphanumeric()).collect();
        format!("{prefix}_{:012x}{tail}", time & 0xFFFF_FFFF_FFFF)
    }
}
