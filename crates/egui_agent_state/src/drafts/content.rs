use std::{ops::Range, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{
    MAX_EXPANDED_BYTES,
    chip::{Chip, occurrences},
    context,
};
use crate::{
    model::{Attachment, Prompt},
    saved::Bulk,
};

/// Stands for the text of a returned prompt that is too long for the field.
const LONG_TEXT_TOKEN: &str = "[…]";

/// What a user has put in the composer.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Content {
    /// The text, with a token for each paste and mention.
    pub text: String,
    /// What goes with the text, in the order in which it was added.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub chips: Vec<Chip>,
    /// Whether the text is a shell command.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shell: bool,
}

impl Content {
    /// Whether there is nothing to send or to lose.
    pub fn is_blank(&self) -> bool {
        self.chips.is_empty() && self.text.trim_start().is_empty()
    }

    /// The text with every paste in the place of its token. Pasted text is not searched for tokens.
    pub fn expanded_text(&self) -> String {
        self.text_with_pastes(Arc::clone)
    }

    /// The text with what `shown` makes of each paste in the place of its token.
    pub(super) fn text_with_pastes<T: AsRef<str>>(
        &self,
        mut shown: impl FnMut(&Arc<str>) -> T,
    ) -> String {
        let mut pastes = Vec::new();
        for chip in &self.chips {
            if let Chip::Paste { token, text, .. } = chip {
                pastes.extend(occurrences(&self.text, token).map(|at| (at, token.len(), text)));
            }
        }
        pastes.sort_by_key(|(at, ..)| *at);
        let mut expanded = String::new();
        let mut done = 0;
        for (at, length, text) in pastes {
            if let Some(between) = self.text.get(done..at) {
                expanded.push_str(between);
                expanded.push_str(shown(text).as_ref());
                done = at + length;
            }
        }
        expanded + &self.text[done..]
    }

    /// Widens `range` over the tokens that it cuts. A caret inside one moves to its end.
    pub(super) fn with_whole_tokens(&self, mut range: Range<usize>) -> Range<usize> {
        let is_caret = range.is_empty();
        for token in self.chips.iter().filter_map(Chip::token) {
            for start in occurrences(&self.text, &token) {
                let inside = start + 1..start + token.len();
                if inside.contains(&range.start) {
                    range.start = if is_caret { inside.end } else { start };
                }
                if inside.contains(&range.end) {
                    range.end = inside.end;
                }
            }
        }
        range
    }

    /// What stays in the draft when the text leaves by a route that takes no attachments, or
    /// only mentions and contexts.
    pub(super) fn left_behind(&self, takes_mentions: bool) -> Self {
        let stays = |chip: &&Chip| match chip.is_mention() || chip.context().is_some() {
            true => !takes_mentions,
            false => chip.token().is_none(),
        };
        let chips: Vec<_> = self.chips.iter().filter(stays).cloned().collect();
        let text = chips.iter().filter_map(Chip::token).map(|token| token + " ").collect();
        Self { text, chips, shell: false }
    }

    pub(crate) fn bulk(&mut self) -> Vec<Bulk<'_>> {
        let places = self.chips.iter_mut().filter_map(|chip| match chip {
            Chip::File { data, .. } => Some(Bulk::File(data)),
            Chip::Paste { text, .. } | Chip::Context { text, .. } => Some(Bulk::Paste(text)),
            _ => None,
        });
        places.collect()
    }

    /// Removes the chips whose content could not be restored.
    pub(crate) fn drop_empty_chips(&mut self) {
        self.chips.retain(|chip| match chip {
            Chip::File { data, path, .. } => data.is_some() || path.is_some(),
            Chip::Paste { text, .. } | Chip::Context { text, .. } => !text.is_empty(),
            _ => true,
        });
    }

    /// The prompt for a session that works in `directory`.
    pub fn to_prompt(&self, directory: &str) -> Prompt {
        let mut prompt = Prompt::new(self.expanded_text());
        for chip in &self.chips {
            match chip.clone() {
                Chip::File { name, mime, data, path, token } => {
                    let file = Attachment::new(name);
                    prompt.files.push(Attachment { mime, data, path, mention: token, ..file });
                }
                Chip::Mention { path } => prompt.files.push(Attachment {
                    path: Some(server_path(directory, &path)),
                    mention: Some(format!("@{path}")),
                    ..Attachment::new(path)
                }),
                Chip::Agent { id } => prompt.agents.push(id),
                Chip::Skill { id, .. } => prompt.skills.push(id),
                Chip::Context { id, label, text } => {
                    prompt.files.push(context::attachment(&id, &label, &text));
                }
                Chip::Paste { .. } => {}
            }
        }
        prompt
    }
}

impl From<Prompt> for Content {
    fn from(prompt: Prompt) -> Self {
        let (mut text, mut paste) = (prompt.text, None);
        if text.len() > MAX_EXPANDED_BYTES {
            let whole = std::mem::replace(&mut text, LONG_TEXT_TOKEN.to_owned());
            let lines = whole.lines().count();
            paste = Some(Chip::Paste { token: text.clone(), text: whole.into(), lines });
        }
        let files = prompt.files.into_iter().map(|file| match (file.context, file.data) {
            (Some(id), Some(data)) => {
                Chip::Context { id, label: file.name, text: String::from_utf8_lossy(&data).into() }
            }
            (_, data) => Chip::File {
                name: file.name,
                mime: file.mime,
                data,
                path: file.path,
                token: file.mention.filter(|token| occurrences(&text, token).next().is_some()),
            },
        });
        let agents = prompt.agents.into_iter().map(|id| Chip::Agent { id });
        let skills = prompt.skills.into_iter().map(|id| Chip::Skill { name: id.clone(), id });
        let chips = files.chain(agents).chain(skills).chain(paste).collect();
        Self { text, chips, shell: false }
    }
}

/// Joins by the server's rules, which its folder shows; those of this device do not matter.
fn server_path(directory: &str, relative: &str) -> String {
    if !directory.starts_with('/') && directory.contains('\\') {
        format!("{}\\{}", directory.trim_end_matches('\\'), relative.replace('/', "\\"))
    } else {
        format!("{}/{relative}", directory.trim_end_matches('/'))
    }
}
