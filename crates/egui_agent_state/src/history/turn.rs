//! What came of a session's last prompt, for a host to act on.

use crate::{
    State,
    model::{Body, MessageId, Part, SessionId},
};

/// A prompt and what the agent has made of it so far.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Turn {
    /// The prompt's message.
    pub prompt: MessageId,
    /// The Markdown of the last response that had any text.
    pub reply: String,
    /// The files that changed, each once, as the server writes their paths.
    pub changed_files: Vec<String>,
}

impl State {
    /// A session's newest prompt and what followed it. `None` unless all of that is loaded, as it
    /// is for a session that was shown or [opened](Self::open) when the prompt was sent.
    pub fn last_turn(&self, session: &SessionId) -> Option<Turn> {
        let transcript = self.transcript(session)?;
        let (start, prompt) =
            transcript.range(..).rfind(|(_, message)| matches!(message.body, Body::User(_)))?;
        if transcript.gaps().any(|gap| gap.before > start) {
            return None;
        }
        let mut turn =
            Turn { prompt: prompt.id.clone(), reply: String::new(), changed_files: Vec::new() };
        for (_, message) in transcript.range(start..) {
            let Body::Assistant(step) = &message.body else { continue };
            let texts = step.parts.iter().filter_map(|part| match part {
                Part::Text(part) => Some(part.text.trim()).filter(|text| !text.is_empty()),
                _ => None,
            });
            let texts: Vec<_> = texts.collect();
            if !texts.is_empty() {
                turn.reply = texts.join("\n\n");
            }
            turn.changed_files.extend(step.changed_files.iter().cloned());
        }
        turn.changed_files.sort();
        turn.changed_files.dedup();
        Some(turn)
    }
}
