//! Ids are made here, so that a repeated request names the same thing. They are laid out like
//! OpenCode's own: twelve hex digits of time, then fourteen random characters.

use super::SendId;
use crate::{
    State,
    model::{MessageId, SessionId},
};

const FNV_PRIME: u64 = 0x100_0000_01b3;

/// The id under which a prompt returns after it was called back. With its old one, a late request
/// to cancel would take it away. All clients arrive at the same, so the server takes it once.
pub(super) fn successor(id: &MessageId) -> (SendId, MessageId) {
    let bytes = id.as_str().bytes();
    let hash = bytes.fold(0, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME));
    let time: String = id.as_str().trim_start_matches("msg_").chars().take(12).collect();
    (SendId(hash), format!("msg_{time}{:014x}", hash & (u64::MAX >> 8)).into())
}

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
