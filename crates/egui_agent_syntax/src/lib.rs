//! The grammars with which `egui_agent` highlights code. They are a crate of their own so that a
//! web page can run them in a worker. Nothing here is part of the promised API.

#![warn(missing_docs)]

mod grammars;

use std::collections::VecDeque;

use egui_agent_state::code::{Role, Snippet};
use grammars::{Grammars, Reader};

/// Of how many snippets the end is remembered, so that the chunk below can carry on from it.
const ENDS: usize = 256;

/// Loaded grammars. Keep it on one thread: every pattern has a cache for each thread that used it.
#[doc(hidden)]
#[derive(Default)]
pub struct Highlighter {
    grammars: Grammars,
    ends: VecDeque<(u64, Reader)>,
    paused: Option<Job>,
}

struct Job {
    key: u64,
    reader: Reader,
    /// The run-up, if it is needed, and then the text.
    input: String,
    read: usize,
    roles: Vec<Role>,
}

impl Highlighter {
    /// A role for each character; none if the language is unknown.
    pub fn roles(&mut self, snippet: &Snippet) -> Vec<Role> {
        self.roles_unless(snippet, || false).unwrap_or_default()
    }

    /// The same, unless `pause` says so after a line. The next call for `snippet` goes on there.
    pub fn roles_unless(
        &mut self,
        snippet: &Snippet,
        mut pause: impl FnMut() -> bool,
    ) -> Option<Vec<Role>> {
        let paused = self.paused.take().filter(|job| job.key == snippet.key);
        let Some(mut job) = paused.or_else(|| self.begin(snippet)) else { return Some(Vec::new()) };
        while let Some(line) = job.input[job.read..].split_inclusive('\n').next() {
            self.grammars.read(&mut job.reader, line, &mut job.roles);
            job.read += line.len();
            if pause() {
                self.paused = Some(job);
                return None;
            }
        }
        self.ends.truncate(ENDS - 1);
        self.ends.push_front((job.key, job.reader));
        job.roles.drain(..job.roles.len().saturating_sub(snippet.text.chars().count()));
        Some(job.roles)
    }

    fn begin(&self, snippet: &Snippet) -> Option<Job> {
        let (reader, run_up) = match self.ends.iter().find(|end| Some(end.0) == snippet.follows) {
            Some((_, reader)) => (reader.clone(), ""),
            None => (self.grammars.reader(&snippet.language)?, snippet.run_up.as_str()),
        };
        let input = [run_up, &snippet.text].concat();
        Some(Job { key: snippet.key, reader, input, read: 0, roles: Vec::new() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn snippet(language: &str, before: &[&str], text: &str) -> Snippet {
        Snippet::new(language, before.iter().rev().copied(), text).unwrap()
    }

    #[test]
    fn a_comment_carries_on_over_the_chunks_of_a_fence() {
        let chunks = ["/* a\n", "b\n", "c\n", "d\n", "int\n*/ int\n"];
        for sliced in [false, true] {
            let mut highlighter = Highlighter::default();
            let roles = |at: usize| {
                let snippet = snippet("c", &chunks[..at], chunks[at]);
                (0..9).find_map(|_| highlighter.roles_unless(&snippet, || sliced)).unwrap()
            };
            let all: Vec<_> = (0..5).map(roles).collect();
            assert_eq!((all[4][0], all[4][7]), (Role::Comment, Role::Keyword));
        }
    }

    #[test]
    fn a_jump_into_a_fence_reads_the_chunks_just_above() {
        let found = Highlighter::default().roles(&snippet("c", &["/* ä\n", "b\n"], "int\n"));
        assert_eq!(found, [Role::Comment; 4]);
    }

    #[test]
    fn each_character_gets_one_role_that_survives_as_a_byte() {
        let line = "size = \"ä\" # 日本\n";
        let roles = Highlighter::default().roles(&snippet("toml", &[], line));
        assert_eq!(roles.len(), line.chars().count());
        assert_eq!(roles[roles.len() - 2], Role::Comment);
        assert!((0..8).all(|byte| Role::from_byte(byte) as u8 == byte));
    }

    #[test]
    fn the_licences_of_the_bundled_grammars_are_up_to_date() {
        let notices = include_str!("../GRAMMAR-LICENSES.md");
        for licence in two_face::acknowledgement::listing().for_syntaxes() {
            let mut notice = String::new();
            licence.write_md(&mut notice);
            let listed = notices.contains(notice.replace('\r', "").trim());
            assert!(listed || !licence.needs_acknowledgement(), "missing:\n{notice}");
        }
    }
}
