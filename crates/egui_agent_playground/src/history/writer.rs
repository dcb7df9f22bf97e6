//! Random prose, code and Markdown.

use std::ops::RangeInclusive;

use super::phrases::{FOREIGN_SENTENCES, LANGUAGES, Language, NOUNS, SENTENCES, VERBS};

pub(super) struct Writer {
    pub rng: fastrand::Rng,
}

impl Writer {
    pub fn new(seed: u64) -> Self {
        Self { rng: fastrand::Rng::with_seed(seed) }
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.rng.usize(..choices.len())]
    }

    pub fn chance(&mut self, probability: f32) -> bool {
        self.rng.f32() < probability
    }

    pub fn fill(&mut self, template: &str) -> String {
        let first = self.rng.usize(..NOUNS.len());
        let second = (first + self.rng.usize(1..NOUNS.len())) % NOUNS.len();
        let (verb, number) = (*self.pick(VERBS), self.rng.u32(12..=4096).to_string());
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            text.extend(match piece.split_at_checked(2) {
                Some(("a}", rest)) => [NOUNS[first], rest],
                Some(("b}", rest)) => [NOUNS[second], rest],
                Some(("v}", rest)) => [verb, rest],
                Some(("n}", rest)) => [&number, rest],
                _ => ["{", piece],
            });
        }
        text
    }

    pub fn prose(&mut self, templates: &[&str], sentences: RangeInclusive<usize>) -> String {
        let mut chosen = templates.to_vec();
        self.rng.shuffle(&mut chosen);
        chosen.truncate(self.rng.usize(sentences));
        chosen.iter().map(|template| self.fill(template)).collect::<Vec<_>>().join(" ")
    }

    pub fn source(&mut self, language: &Language, functions: RangeInclusive<usize>) -> String {
        let count = self.rng.usize(functions);
        (0..count).map(|_| self.fill(language.function)).collect::<Vec<_>>().join("\n")
    }

    pub fn answer(&mut self) -> String {
        let mut blocks = vec![self.paragraph()];
        for _ in 0..self.rng.u8(1..=5) {
            blocks.push(match self.rng.u8(..18) {
                ..4 => self.paragraph(),
                4..8 => self.list(),
                8..13 => self.code_block(),
                13..15 => self.table(),
                15..17 => self.fill("## Changes to the {a}\n\n") + &self.paragraph(),
                _ => format!("> {}", self.prose(SENTENCES, 1..=2)),
            });
        }
        blocks.join("\n\n")
    }

    fn paragraph(&mut self) -> String {
        let text = self.prose(SENTENCES, 1..=4);
        if self.chance(0.08) { format!("{text} {}", self.pick(FOREIGN_SENTENCES)) } else { text }
    }

    fn list(&mut self) -> String {
        let is_numbered = self.chance(0.4);
        let mut lines = Vec::new();
        for number in 1..self.rng.u8(3..=6) {
            let marker = if is_numbered { format!("{number}.") } else { "-".into() };
            lines.push(format!("{marker} {}", self.prose(SENTENCES, 1..=1)));
            if self.chance(0.15) {
                lines.push(self.fill("   - see `{v}_{a}` in the {b}"));
            }
        }
        lines.join("\n")
    }

    fn table(&mut self) -> String {
        let mut table =
            "| Function | Before | After | Note |\n| --- | ---: | ---: | --- |".to_owned();
        for _ in 0..self.rng.u8(2..=6) {
            let after = self.rng.u8(1..=11);
            table += &self
                .fill(&format!("\n| `{{v}}_{{a}}` | {{n}} ms | {after} ms | reuses the {{b}} |"));
        }
        table
    }

    fn code_block(&mut self) -> String {
        let language = self.pick(LANGUAGES);
        format!("```{}\n{}```", language.fence, self.source(language, 1..=3))
    }
}
