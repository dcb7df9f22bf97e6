use std::{borrow::Cow, sync::Arc};

use serde::{Deserialize, Serialize};

use crate::model::{Attachment, LineComment};

/// Something that goes with a draft's text.
///
/// A chip with a token lives as long as that token stands in the text.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Chip {
    /// A file from the device, or from a prompt that the server handed back.
    File {
        /// What its chip says, and what the model is told that it is called.
        name: String,
        /// Its media type; empty if unknown.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        mime: String,
        /// Its bytes, unless the server reads them from `path`.
        #[serde(default, skip_serializing_if = "Option::is_none", with = "crate::base64_bytes")]
        data: Option<Arc<[u8]>>,
        /// Its absolute path, if it is on the server.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        path: Option<String>,
        /// What stands for it in the text, if the text names it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        token: Option<String>,
    },
    /// A project file, relative to the folder of the session that it is sent to.
    Mention {
        /// With `/` between its parts, and at the end of a folder.
        path: String,
    },
    /// An agent that the text names.
    Agent {
        /// What follows the `@`.
        id: String,
    },
    /// A skill whose instructions go with the prompt.
    Skill {
        /// What requests call it.
        id: String,
        /// What users call it.
        name: String,
    },
    /// Long pasted text, which takes the place of its token when sent.
    Paste {
        /// What stands for it in the text.
        token: String,
        /// What was pasted.
        text: Arc<str>,
        /// How many lines that has.
        lines: usize,
    },
    /// A [live context](super::LiveContext) as a prompt that came back was sent with it. It
    /// stands in for the present one.
    #[non_exhaustive]
    Context {
        /// What the host calls it.
        id: String,
        /// What its chip says.
        label: String,
        /// What the model gets.
        text: Arc<str>,
    },
}

impl Chip {
    /// What stands for it in the text.
    pub fn token(&self) -> Option<Cow<'_, str>> {
        match self {
            Self::File { token, .. } => token.as_deref().map(Cow::Borrowed),
            Self::Mention { path: name } | Self::Agent { id: name } => {
                Some(Cow::Owned(format!("@{name}")))
            }
            Self::Skill { .. } | Self::Context { .. } => None,
            Self::Paste { token, .. } => Some(Cow::Borrowed(token)),
        }
    }

    /// The size of a file that came from the device.
    pub fn device_bytes(&self) -> Option<u64> {
        match self {
            Self::File { data: Some(data), path: None, .. } if self.comment().is_none() => {
                Some(data.len() as u64)
            }
            _ => None,
        }
    }

    /// The comment that it holds, if it is one.
    pub fn comment(&self) -> Option<LineComment> {
        let Self::File { data: Some(data), path: None, .. } = self else { return None };
        LineComment::read(data)
    }

    /// Whether it is a file that the text names.
    pub(super) fn is_mention(&self) -> bool {
        matches!(self, Self::Mention { .. } | Self::File { token: Some(_), .. })
    }

    pub(super) fn context(&self) -> Option<&str> {
        let Self::Context { id, .. } = self else { return None };
        Some(id)
    }

    pub(super) fn stands_in(&self, text: &str) -> bool {
        self.token().is_none_or(|token| occurrences(text, &token).next().is_some())
    }
}

impl From<&LineComment> for Chip {
    fn from(comment: &LineComment) -> Self {
        let Attachment { name, mime, data, .. } = comment.to_attachment();
        Self::File { name, mime, data, path: None, token: None }
    }
}

/// Where `token` stands in `text`, other than as the start of a longer name.
pub(super) fn occurrences<'a>(text: &'a str, token: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_name = token.starts_with('@');
    text.match_indices(token).map(|(start, _)| start).filter(move |start| {
        let mut after = text[start + token.len()..].chars();
        let goes_on = match after.next() {
            Some('.' | '-' | '/') => after.next().is_some_and(|next| next.is_ascii_alphanumeric()),
            Some(next) => next.is_ascii_alphanumeric() || next == '_',
            None => false,
        };
        !(token.is_empty() || is_name && goes_on)
    })
}
