//! What the panels ask of a syntax highlighter, and what it answers. It is here, apart from egui,
//! so that a highlighter can be a small program of its own, such as a web worker.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

/// How many earlier chunks are read first after a jump into the middle of a fence.
const RUN_UP: usize = 2;

/// What a character of code is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Anything that has no colour.
    Plain,
    /// A line or block comment, with its markers.
    Comment,
    /// A keyword or an operator word.
    Keyword,
    /// A string literal.
    Text,
    /// A number or a named constant.
    Constant,
    /// A function's name.
    Function,
    /// A type's name.
    Type,
    /// A markup tag or a key.
    Tag,
}

impl Role {
    /// The reverse of `role as u8`.
    pub fn from_byte(byte: u8) -> Self {
        use Role::*;
        let all = [Plain, Comment, Keyword, Text, Constant, Function, Type, Tag];
        all.get(usize::from(byte)).copied().unwrap_or(Plain)
    }
}

/// One chunk of a fence or of a diff.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Snippet {
    /// Names this chunk in the answer. Equal chunks have equal keys.
    pub key: u64,
    /// The key of the chunk above.
    pub follows: Option<u64>,
    /// A fence's info string or a path.
    pub language: String,
    /// The text above, for a highlighter that has not read the chunk above.
    pub run_up: String,
    /// The code to colour.
    pub text: String,
}

impl Snippet {
    /// `before` gives the chunks above, nearest first. There is none for code without a language.
    pub fn new<'a>(
        language: &str,
        before: impl Iterator<Item = &'a str>,
        text: &str,
    ) -> Option<Self> {
        if language.is_empty() || text.is_empty() {
            return None;
        }
        let before: Vec<&str> = before.take(RUN_UP).collect();
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let key = |above: Option<&&str>, text: &str| hasher.hash_one((language, above, text));
        Some(Self {
            key: key(before.first(), text),
            follows: before.first().map(|above| key(before.get(1), above)),
            language: language.to_owned(),
            run_up: before.iter().rev().copied().collect(),
            text: text.to_owned(),
        })
    }
}
