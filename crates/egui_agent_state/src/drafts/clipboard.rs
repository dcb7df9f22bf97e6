//! Copying from a draft and pasting into one. A token never travels without what it stands for.

use std::{ops::Range, sync::Arc};

use super::{Chip, Content, Draft, Drafts};
use crate::model::SessionId;

/// The largest paste that is taken.
pub const MAX_PASTE_BYTES: usize = 20 << 20;
/// The largest paste that can be expanded into the text field.
pub const MAX_EXPANDED_BYTES: usize = 100 << 10;
const MAX_INLINE_CHARACTERS: usize = 150;
const MAX_INLINE_LINES: usize = 3;

/// Text for a draft was larger than 20 MiB.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PasteTooLarge;

impl std::fmt::Display for PasteTooLarge {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("the text is larger than 20 MiB")
    }
}

impl std::error::Error for PasteTooLarge {}

/// Whether pasting `text` makes a chip.
pub fn is_long_paste(text: &str) -> bool {
    text.chars().nth(MAX_INLINE_CHARACTERS).is_some() || text.lines().count() > MAX_INLINE_LINES
}

impl Drafts {
    /// The text for the clipboard, if `range` of a draft has tokens. Pasting that text into any
    /// draft brings their chips along.
    pub fn copy(&mut self, session: Option<&SessionId>, range: Range<usize>) -> Option<String> {
        let content = self.get(session).content();
        let text = content.text.get(content.with_whole_tokens(range))?.to_owned();
        let is_inside = |chip: &&Chip| chip.token().is_some() && chip.stands_in(&text);
        let chips: Vec<_> = content.chips.iter().filter(is_inside).cloned().collect();
        self.copied = (!chips.is_empty()).then_some(Content { text, chips, shell: false });
        self.copied.as_ref().map(Content::expanded_text)
    }

    /// Pastes over `range` of a draft. Long text becomes a chip, whose token `label` makes from
    /// its number.
    ///
    /// # Errors
    /// If the text is larger than 20 MiB. The draft is then left as it was.
    pub fn paste(
        &mut self,
        session: Option<&SessionId>,
        range: Range<usize>,
        text: &str,
        label: impl Fn(usize) -> String,
    ) -> Result<(), PasteTooLarge> {
        self.saved_revision += 1;
        // Clipboards change line endings.
        let is_pasted = |copied: &Content| copied.expanded_text().lines().eq(text.lines());
        let Some(copied) = self.copied.clone().filter(is_pasted) else {
            return self.get_mut(session).paste(range, text, label);
        };
        let draft = self.get_mut(session);
        let text = copied.text_with_pastes(|pasted| draft.token_for(pasted, &label));
        let named = copied.chips.into_iter().filter(|chip| !matches!(chip, Chip::Paste { .. }));
        named.for_each(|chip| draft.await_token(chip));
        draft.replace(range, &text, None);
        Ok(())
    }
}

impl Draft {
    pub(super) fn paste(
        &mut self,
        range: Range<usize>,
        text: &str,
        label: impl Fn(usize) -> String,
    ) -> Result<(), PasteTooLarge> {
        if text.len() > MAX_PASTE_BYTES {
            return Err(PasteTooLarge);
        }
        let token = is_long_paste(text).then(|| self.token_for(&Arc::from(text), &label));
        self.replace(range, token.as_deref().unwrap_or(text), None);
        Ok(())
    }

    /// Something in the text that looks like a paste's token and stands for nothing.
    pub fn empty_token(&self, label: impl Fn(usize) -> String) -> Option<String> {
        let bracketed = self.text().split('[').skip(1).filter_map(|rest| rest.split_once(']'));
        let labels = bracketed.map(|(inner, _)| inner).filter(|inner| {
            let digits: String = inner.chars().filter(char::is_ascii_digit).collect();
            digits.parse().is_ok_and(|number| label(number) == *inner)
        });
        let mut tokens = labels.map(|label| format!("[{label}]"));
        tokens.find(|token| self.chips().iter().filter_map(Chip::token).all(|it| it != *token))
    }

    /// Makes the chip for a paste, which joins the draft once its token does.
    fn token_for(&mut self, text: &Arc<str>, label: &impl Fn(usize) -> String) -> String {
        let mut number = 1;
        let token = loop {
            // A translation may leave the number out, and tokens must still differ.
            let token = match number > 1 && label(number) == label(1) {
                true => format!("[{} {number}]", label(number)),
                false => format!("[{}]", label(number)),
            };
            if !self.text().contains(&token) && !self.knows_token(&token) {
                break token;
            }
            number += 1;
        };
        let lines = text.lines().count();
        self.await_token(Chip::Paste { token: token.clone(), text: text.clone(), lines });
        token
    }
}
