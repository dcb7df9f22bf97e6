//! Realistic coding sessions of any length, for tests and benchmarks.

mod phrases;
mod writer;

use std::{ops::RangeInclusive, time::Duration};

use egui_agent_state::model::{
    Body, Message, Outcome, Part, Prompt, RunEnd, RunError, Session, SessionId, Step, TextPart,
    Timestamp, Tokens, ToolCall, ToolStatus,
};
use serde_json::json;

use crate::project;
use phrases::{LANGUAGES, PROMPTS, SENTENCES, THOUGHTS};
use writer::Writer;

/// The first prompt begins with this.
pub const FIRST_MARKER: &str = "HISTORY-START";
/// The last answer ends with this.
pub const LAST_MARKER: &str = "HISTORY-END";

/// 2026-09-01 08:00 UTC.
const START: Timestamp = Timestamp::from_millis(1_788_249_600_000);
/// The fewest messages of a turn: a prompt, an answer and the idle message.
const SHORTEST_TURN: usize = 3;

/// Exactly `count` messages, in whole turns if that is three or more. A seed always gives the same.
pub fn generate(seed: u64, count: usize) -> Vec<Message> {
    generate_from(START, seed, count)
}

/// An idle, viewed session in the playground's project that fits these messages.
pub fn session(id: impl Into<SessionId>, title: &str, messages: &[Message]) -> Session {
    let mut session = Session::new(id, project::MAIN);
    session.title = title.into();
    session.created = messages.first().map_or(START, |message| message.created);
    session.updated = messages.last().map_or(START, |message| message.created);
    (session.idle, session.viewed) = (Some(session.updated), Some(session.updated));
    session.outcome = Some(Outcome::Succeeded);
    let cost = |it: &Message| if let Body::Assistant(step) = &it.body { step.cost } else { 0.0 };
    session.cost = messages.iter().map(cost).sum();
    session
}

pub(crate) fn generate_from(start: Timestamp, seed: u64, count: usize) -> Vec<Message> {
    let mut author = Author { writer: Writer::new(seed), now: start };
    let mut messages = Vec::with_capacity(count);
    while messages.len() < count {
        let left = count - messages.len();
        let mut tool_steps = *author.writer.pick(&[0, 1, 2, 2, 3, 4, 6, 9]);
        let is_last = left < tool_steps + 2 * SHORTEST_TURN;
        if is_last {
            tool_steps = left.saturating_sub(SHORTEST_TURN);
        }
        messages.push(author.prompt(messages.is_empty()));
        messages.extend((0..tool_steps).map(|_| author.step(None)));
        let answer = author.writer.answer();
        let answer = if is_last { format!("{answer}\n\n{LAST_MARKER}") } else { answer };
        messages.push(author.step(Some(answer)));
        messages.push(author.message(author.now, Body::Idle(RunEnd::new(Outcome::Succeeded))));
    }
    messages.truncate(count);
    messages
}

struct Author {
    writer: Writer,
    now: Timestamp,
}

impl Author {
    fn tick(&mut self, millis: RangeInclusive<u64>) -> Timestamp {
        self.now = self.now + Duration::from_millis(self.writer.rng.u64(millis));
        self.now
    }

    fn id(&mut self, prefix: &str) -> String {
        let tail: String = (0..14).map(|_| self.writer.rng.alphanumeric()).collect();
        format!("{prefix}_{:012x}{tail}", self.tick(1..=1).as_millis())
    }

    fn message(&mut self, created: Timestamp, body: Body) -> Message {
        Message::new(self.id("msg"), created, body)
    }

    fn prompt(&mut self, is_first: bool) -> Message {
        let (created, text) = (self.tick(5_000..=40_000), self.writer.prose(PROMPTS, 1..=1));
        let text = if is_first { format!("{FIRST_MARKER} {text}") } else { text };
        self.message(created, Body::User(Prompt::new(text)))
    }

    /// The turn's answer, or tool calls when there is none.
    fn step(&mut self, answer: Option<String>) -> Message {
        let created = self.now;
        let (mut step, mut tokens) = (Step::default(), Tokens::default());
        self.tick(200..=1500);
        if self.writer.chance(0.5) {
            let mut thought = TextPart::new(self.writer.prose(THOUGHTS, 1..=5));
            (thought.started, thought.completed) = (Some(self.now), Some(self.tick(400..=7000)));
            tokens.reasoning = thought.text.len() as u64 / 4;
            step.parts.push(Part::Reasoning(thought));
        }
        if let Some(answer) = answer {
            tokens.output = answer.len() as u64 / 4;
            step.parts.push(Part::Text(TextPart::new(answer)));
            self.tick(1000..=9000);
        } else {
            if self.writer.chance(0.35) {
                step.parts.push(Part::Text(TextPart::new(self.writer.prose(SENTENCES, 1..=2))));
            }
            for _ in 0..*self.writer.pick(&[1, 1, 1, 2, 3]) {
                step.parts.push(Part::Tool(Box::new(self.tool_call())));
            }
        }
        let rng = &mut self.writer.rng;
        (tokens.input, tokens.cache_read) = (rng.u64(200..=3000), rng.u64(8_000..=60_000));
        tokens.output += rng.u64(40..=200);
        (step.agent, step.model) = ("build".into(), Some(project::default_model()));
        (step.cost, step.tokens) = (project::cost(&tokens), Some(tokens));
        step.completed = Some(self.tick(5..=40));
        step.parts.shrink_to_fit();
        self.message(created, Body::Assistant(Box::new(step)))
    }

    fn tool_call(&mut self) -> ToolCall {
        let mut call = ToolCall::new(self.id("call"), "");
        (call.status, call.started) = (ToolStatus::Completed, Some(self.now));
        match self.writer.rng.u8(..11) {
            ..5 => self.read(&mut call),
            5..8 => self.shell(&mut call),
            _ => self.edit(&mut call),
        }
        call.purpose = crate::scripts::purpose(&call.name, &call.input);
        call.output.shrink_to_fit();
        call.completed = Some(self.tick(55..=1020));
        call
    }

    fn read(&mut self, call: &mut ToolCall) {
        let language = self.writer.pick(LANGUAGES);
        let path = self.writer.fill(language.path);
        (call.name, call.input) = ("read".into(), json!({"path": path}));
        if self.writer.chance(0.03) {
            call.status = ToolStatus::Failed;
            call.error = Some(RunError::new("tool.execution", format!("File not found: {path}")));
        } else {
            let read = project::listing(&self.writer.source(language, 2..=12));
            (call.output, call.details) = (read.text, read.details);
        }
    }

    fn shell(&mut self, call: &mut ToolCall) {
        let writer = &mut self.writer;
        let language = writer.pick(LANGUAGES);
        call.name = "shell".into();
        call.input = json!({"command": writer.fill(language.test_command)});
        let passed = if writer.chance(0.04) { 150..=400 } else { 3..=25 };
        let (passed, failed) = (writer.rng.usize(passed), u8::from(writer.chance(0.15)));
        call.output.extend((0..passed).map(|_| writer.fill("test {a}::{v}_{b} ... ok\n")));
        call.output.extend((0..failed).map(|_| writer.fill("test {a}::{v}_{b} ... FAILED\n")));
        call.output += &format!("\n{passed} passed; {failed} failed\n");
        call.details.exit = Some(failed.into());
        self.tick(300..=9000);
    }

    fn edit(&mut self, call: &mut ToolCall) {
        let language = self.writer.pick(LANGUAGES);
        let path = self.writer.fill(language.path);
        let [head, old, tail, new] =
            [1, 1, 1, 2].map(|most| self.writer.source(language, 1..=most));
        let [before, after] = [&old, &new].map(|middle| format!("{head}\n{middle}\n{tail}"));
        call.name = "edit".into();
        call.input = json!({"path": path, "oldString": old, "newString": new});
        call.output = format!("Edited {path} (1 replacement)");
        call.details.diffs = vec![project::diff(&path, &before, &after)];
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn every_length_is_exact_with_both_markers_and_distinct_ids() {
        for count in (3..30).chain([400]) {
            let messages = generate(count as u64, count);
            assert_eq!(messages.iter().map(|it| &it.id).collect::<HashSet<_>>().len(), count);
            let all = format!("{messages:?}");
            assert_eq!(
                (all.matches(FIRST_MARKER).count(), all.matches(LAST_MARKER).count()),
                (1, 1)
            );
            assert!(format!("{:?}", messages[0]).contains(FIRST_MARKER));
            assert!(format!("{:?}", messages[count - 2]).contains(LAST_MARKER));
            assert!(!all.contains("{a}"));
        }
    }

    #[test]
    fn the_seed_decides_the_history() {
        assert_eq!(generate(1, 50), generate(1, 50));
        assert_ne!(generate(1, 50), generate(2, 50));
    }
}
