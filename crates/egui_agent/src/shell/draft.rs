//! What a host adds to a draft.

use std::sync::Arc;

use egui_agent_state::drafts::{AttachError, PasteTooLarge};

use super::{Client, View};
use crate::composer::paste_label;

impl View {
    /// The text of the selected session's draft, with what was pasted in its place.
    pub fn draft_text(&self, client: &Client) -> String {
        client.state.draft(self.selected()).content().expanded_text()
    }

    /// Adds text to the end of the selected session's draft and focuses the composer. Long text
    /// becomes a chip, as if it had been pasted.
    ///
    /// # Errors
    ///
    /// If the text is larger than 20 MiB. The draft is then left as it was.
    pub fn add_to_draft(&mut self, client: &mut Client, text: &str) -> Result<(), PasteTooLarge> {
        let draft = client.state.draft_mut(self.selected());
        draft.append(text, |number| paste_label(&client.texts, number))?;
        self.composer.focus();
        Ok(())
    }

    /// Attaches a file's content to the selected session's draft.
    ///
    /// # Errors
    ///
    /// If it is past the draft's limits: 5 MiB a file, 10 files and 20 MiB together.
    pub fn attach_to_draft(
        &mut self,
        client: &mut Client,
        name: impl Into<String>,
        content: impl Into<Arc<[u8]>>,
    ) -> Result<(), AttachError> {
        client.state.draft_mut(self.selected()).attach(name.into(), content.into())
    }
}
