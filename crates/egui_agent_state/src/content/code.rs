//! What is asked of a highlighter, and what it answers.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::{Deserialize, Serialize};

/// How many earlier chunks are read first after a jump into the middle of a fence.
const RUN_UP: usize = 2;

/// What a character of code is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Comment,
    Keyword,
    Text,
    Constant,
    Function,
    Type,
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
pub struct Snippet {
    pub key: u64,
    /// The key of the chunk above.
    pub follows: Option<u64>,
    /// A fence's info string or a path.
    pub language: String,
    /// The text above, for a highlighter that has not read the chunk above.
    pub run_up: String,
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
