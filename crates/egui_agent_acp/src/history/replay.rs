//! Joins what an agent replays with the journal. A turn that the journal has is taken from there,
//! so the replay adds only those that ran in another program.

use std::time::{Duration, Instant};

use agent_client_protocol_schema::v1::{ContentBlock, SessionUpdate};
use egui_agent_state::model::{Delivery, MessageId, Prompt, Timestamp};
use similar::{Algorithm, capture_diff_slices_deadline};

use super::signs::is_bookkeeping;
use crate::{
    content::{self, without_additions},
    journal::{Ending, Entry, Line},
};

#[derive(Default)]
pub(crate) struct Replay(Vec<Turn>);

#[derive(Default)]
struct Turn {
    /// With the agent's id for it. What precedes the first prompt has none.
    prompt: Option<(Prompt, Option<String>)>,
    updates: Vec<SessionUpdate>,
}

/// A prompt that was delivered, and the journal's lines up to the next one.
struct Recorded {
    text: String,
    lines: Vec<Line>,
}

impl Replay {
    pub fn push(&mut self, update: SessionUpdate) {
        let chunk = match &update {
            SessionUpdate::UserMessageChunk(chunk) | SessionUpdate::AgentMessageChunk(chunk)
                if content::text(&chunk.content).is_some_and(is_bookkeeping) =>
            {
                return;
            }
            SessionUpdate::UserMessageChunk(chunk) => chunk,
            _ => {
                if self.0.is_empty() {
                    self.0.push(Turn::default());
                }
                return self
                    .0
                    .last_mut()
                    .into_iter()
                    .zip([update])
                    .for_each(|(turn, it)| turn.updates.push(it));
            }
        };
        let id = chunk.message_id.as_ref().map(ToString::to_string);
        let is_addition = !matches!(&chunk.content, ContentBlock::Text(it) if !without_additions(&it.text).is_empty());
        let goes_on = |turn: &Turn| {
            turn.updates.is_empty()
                && turn
                    .prompt
                    .as_ref()
                    .is_some_and(|(_, last)| *last == id && (id.is_some() || is_addition))
        };
        if !self.0.last().is_some_and(goes_on) {
            self.0.push(Turn { prompt: Some((Prompt::new(""), id)), updates: Vec::new() });
        }
        if let Some(Turn { prompt: Some((prompt, _)), .. }) = self.0.last_mut() {
            content::add_to(prompt, &chunk.content);
        }
    }

    /// The journal with the turns that it lacks, or `None` if it lacks none. Those have no time
    /// of their own, and get that of the turn before them or else `earliest`.
    pub fn merge(self, journal: Vec<Line>, earliest: Timestamp) -> Option<Vec<Line>> {
        let (mut merged, mut recorded) = split(journal);
        let mut replayed = self.0;
        if !recorded.is_empty() {
            replayed.retain(|turn| turn.prompt.is_some());
        }
        let ours: Vec<_> = recorded.iter().map(|turn| without_additions(&turn.text)).collect();
        let text = |turn: &'_ Turn| {
            turn.prompt
                .as_ref()
                .map_or(String::new(), |(it, _)| without_additions(&it.text).to_owned())
        };
        let theirs: Vec<_> = replayed.iter().map(text).collect();
        let theirs: Vec<_> = theirs.iter().map(String::as_str).collect();
        let deadline = Some(Instant::now() + Duration::from_secs(5));
        let operations = capture_diff_slices_deadline(Algorithm::Myers, &ours, &theirs, deadline);

        let mut has_added = false;
        for operation in operations {
            let (tag, ours, theirs) = operation.as_tag_tuple();
            // An agent replays a command as the prompt that it stands for.
            let commands = recorded[ours.clone()].iter().filter(|turn| turn.text.starts_with('/'));
            let mut answers: Vec<_> =
                commands.map(|turn| answer(turn.lines.iter().filter_map(update))).collect();
            recorded[ours].iter_mut().for_each(|turn| merged.append(&mut turn.lines));
            for number in theirs.filter(|_| tag != similar::DiffTag::Equal) {
                let turn = std::mem::take(&mut replayed[number]);
                let said =
                    if answers.is_empty() { String::new() } else { answer(turn.updates.iter()) };
                if answers.extract_if(.., |it| *it == said).next().is_none() {
                    let at = merged.last().map_or(earliest, |(at, _)| *at);
                    merged.extend(turn.entries(number).map(|entry| (at, entry)));
                    has_added = true;
                }
            }
        }
        has_added.then_some(merged)
    }
}

impl Turn {
    fn entries(self, number: usize) -> impl Iterator<Item = Entry> {
        let id = MessageId::from(format!("replayed_{number}"));
        let end =
            if self.prompt.is_some() { Entry::Ended(Ending::Done.into()) } else { Entry::Quiet };
        let start = self.prompt.map(|(mut prompt, _)| {
            prompt.text.truncate(prompt.text.trim_end().len());
            let enqueued = Entry::Enqueued { id: id.clone(), prompt, delivery: Delivery::Steer };
            [enqueued, Entry::Delivered { id, mode: String::new(), model: None }]
        });
        let updates = self.updates.into_iter().map(|update| Entry::Update(Box::new(update)));
        start.into_iter().flatten().chain(updates).chain([end])
    }
}

/// The lines before the first delivery, and the turns.
fn split(journal: Vec<Line>) -> (Vec<Line>, Vec<Recorded>) {
    let (mut before, mut turns) = (Vec::new(), Vec::new());
    let mut texts = std::collections::HashMap::new();
    for line in journal {
        match &line.1 {
            Entry::Enqueued { id, prompt, .. } => _ = texts.insert(id.clone(), prompt.text.clone()),
            Entry::Delivered { id, .. } => {
                turns.push(Recorded {
                    text: texts.remove(id).unwrap_or_default(),
                    lines: Vec::new(),
                });
            }
            _ => {}
        }
        turns.last_mut().map_or(&mut before, |turn| &mut turn.lines).push(line);
    }
    (before, turns)
}

fn update((_, entry): &Line) -> Option<&SessionUpdate> {
    if let Entry::Update(update) = entry { Some(update) } else { None }
}

fn answer<'a>(updates: impl Iterator<Item = &'a SessionUpdate>) -> String {
    let texts = updates.filter_map(|update| match update {
        SessionUpdate::AgentMessageChunk(chunk) => content::text(&chunk.content),
        _ => None,
    });
    texts.flat_map(str::chars).filter(|letter| !letter.is_whitespace()).collect()
}
