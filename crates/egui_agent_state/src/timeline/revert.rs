//! What reverting to a message would do.

use crate::{
    State,
    model::{Body, MessageId, Prompt, SessionId},
};

#[derive(Clone, Debug, PartialEq)]
pub struct RevertPreview {
    /// The start of the first message that goes.
    pub boundary: String,
    /// How many loaded prompts, responses and commands go.
    pub messages: usize,
    /// Whether more go that are not loaded.
    pub more: bool,
    /// Files that the loaded steps changed, sorted.
    pub files: Vec<String>,
    /// Prompts that wait in the queue and would be dropped.
    pub waiting: Vec<Prompt>,
}

impl RevertPreview {
    pub fn new(state: &State, session: &SessionId, from: &MessageId) -> Option<Self> {
        let transcript = state.transcript(session)?;
        let start = transcript.position(from)?;
        let mut files = std::collections::BTreeSet::new();
        let mut messages = 0;
        for (_, message) in transcript.range(start..) {
            if let Body::Assistant(step) = &message.body {
                files.extend(&step.changed_files);
            }
            messages += usize::from(matches!(
                message.body,
                Body::User(_) | Body::Assistant(_) | Body::Shell(_)
            ));
        }
        Some(Self {
            boundary: super::preview(transcript.get(start)?),
            messages,
            more: transcript.gaps().any(|gap| gap.before > start),
            files: files.into_iter().cloned().collect(),
            waiting: state.queue(session).map(|(_, prompt)| prompt.clone()).collect(),
        })
    }
}
