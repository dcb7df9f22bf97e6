//! A whole session as Markdown.

use egui_agent_state::{
    State,
    backend::Error,
    model::{Body, SessionId},
};

use super::{message_text, walk::Walk};

/// Collects the stored history, loaded or not. Dropping it cancels.
pub struct Export {
    walk: Walk,
    /// Newest first, each with whether the user wrote it.
    texts: Vec<(bool, String)>,
    details: bool,
}

impl Export {
    pub fn new(state: &mut State, session: SessionId, details: bool) -> Self {
        Self { walk: Walk::new(state, session), texts: Vec::new(), details }
    }

    pub fn messages_read(&self) -> usize {
        self.texts.len()
    }

    /// The document, once all is read. `user` and `agent` head the turns.
    pub fn poll(
        &mut self,
        state: &mut State,
        title: &str,
        [user, agent]: [&str; 2],
    ) -> Result<Option<String>, Error> {
        self.walk.poll(state, |message, _| {
            let mut text = message_text(message, self.details);
            if let Body::User(prompt) = &message.body {
                text.extend(prompt.files.iter().map(|file| format!("\n\n`{}`", file.name)));
            }
            self.texts.push((matches!(message.body, Body::User(_) | Body::Shell(_)), text));
        })?;
        if !self.walk.is_done() {
            return Ok(None);
        }
        let mut document = format!("# {title}\n");
        let mut speaker = None;
        for (by_user, text) in self.texts.iter().rev().filter(|(_, text)| !text.is_empty()) {
            if speaker.replace(*by_user) != Some(*by_user) {
                document += &format!("\n## {}\n", if *by_user { user } else { agent });
            }
            document += &format!("\n{text}\n");
        }
        Ok(Some(document))
    }
}
