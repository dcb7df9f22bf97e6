//! Joins what an agent replays with the journal. A turn that the journal has is taken from there,
//! so the replay adds only those that ran in another program, and what the journal has lost.

use std::{
    collections::HashSet,
    time::{Duration, Instant},
};

use agent_client_protocol_schema::v1::{ContentBlock, SessionUpdate, ToolCallStatus};
use egui_agent_state::model::{Delivery, MessageId, Prompt, Timestamp};
use similar::{Algorithm, capture_diff_slices_deadline};

use super::signs::{is_bookkeeping, is_stop};
use crate::{
    content::{self, without_additions},
    journal::{Ending, Entry, LOST_PROMPT, TimedEntry},
};

#[derive(Default)]
pub(crate) struct Replay(Vec<ReplayedTurn>);

#[derive(Default)]
struct ReplayedTurn {
    /// The prompt, with the agent's id for it. `None` for what precedes the first prompt.
    prompt: Option<(Prompt, Option<String>)>,
    updates: Vec<SessionUpdate>,
    was_stopped: bool,
}

pub(crate) struct Merged {
    pub lines: Vec<TimedEntry>,
    /// How many turns the journal lacked.
    pub added: usize,
    /// It had marks of lost lines, which are now gone.
    pub had_gaps: bool,
}

/// A prompt that was delivered, and the journal's lines up to the next one.
struct Recorded {
    text: String,
    lines: Vec<TimedEntry>,
}

impl Replay {
    pub fn push(&mut self, update: SessionUpdate) {
        let chunk = match &update {
            SessionUpdate::UserMessageChunk(chunk) | SessionUpdate::AgentMessageChunk(chunk)
                if content::text(&chunk.content).is_some_and(is_bookkeeping) =>
            {
                return;
            }
            SessionUpdate::UserMessageChunk(chunk)
                if content::text(&chunk.content).is_some_and(is_stop) =>
            {
                return self.0.last_mut().into_iter().for_each(|turn| turn.was_stopped = true);
            }
            SessionUpdate::UserMessageChunk(chunk) => chunk,
            _ => {
                let mut turn = self.0.pop().unwrap_or_default();
                turn.updates.push(update);
                return self.0.push(turn);
            }
        };
        let id = chunk.message_id.as_ref().map(ToString::to_string);
        let is_addition = !matches!(&chunk.content, ContentBlock::Text(it) if !without_additions(&it.text).is_empty());
        let goes_on = |turn: &mut ReplayedTurn| {
            let is_same = |(_, last): &(_, _)| *last == id && (id.is_some() || is_addition);
            turn.updates.is_empty() && turn.prompt.as_ref().is_some_and(is_same)
        };
        let mut turn = self.0.pop_if(goes_on).unwrap_or_default();
        content::add_to(&mut turn.prompt.get_or_insert((Prompt::new(""), id)).0, &chunk.content);
        self.0.push(turn);
    }

    /// The journal with the turns that it lacks. Those have no time of their own, and get that of
    /// the turn before them or else `earliest`.
    pub fn merge(self, journal: Vec<TimedEntry>, earliest: Timestamp) -> Merged {
        let had_gaps = journal.iter().any(is_gap);
        let mut doubtful = waiting_before_gap(&journal);
        let taken: HashSet<_> = journal.iter().filter_map(|(_, it)| it.prompt().cloned()).collect();
        let (mut merged, mut recorded) = split(journal);
        let mut replayed = self.0;
        if !recorded.is_empty() {
            replayed.retain(|turn| turn.prompt.is_some());
        }
        let ours: Vec<_> = recorded.iter().map(|turn| without_additions(&turn.text)).collect();
        let text = |turn: &'_ ReplayedTurn| {
            turn.prompt
                .as_ref()
                .map_or(String::new(), |(it, _)| without_additions(&it.text).to_owned())
        };
        let texts: Vec<_> = replayed.iter().map(text).collect();
        let theirs: Vec<_> = texts.iter().map(String::as_str).collect();
        let deadline = Some(Instant::now() + Duration::from_secs(5));
        let operations = capture_diff_slices_deadline(Algorithm::Myers, &ours, &theirs, deadline);

        // A repair may have put a prompt in the wrong place.
        let unmatched =
            operations.iter().filter(|it| had_gaps && it.tag() != similar::DiffTag::Equal);
        let mut misplaced: Vec<_> =
            unmatched.flat_map(|it| &ours[it.old_range()]).map(|text| (*text).to_owned()).collect();
        let mut added = 0;
        for operation in operations {
            let (tag, ours, mut theirs) = operation.as_tag_tuple();
            // An agent replays a command as the prompt that it stands for.
            let commands = recorded[ours.clone()].iter().filter(|turn| turn.text.starts_with('/'));
            let mut answers: Vec<_> =
                commands.map(|turn| answer(turn.lines.iter().filter_map(update))).collect();
            for turn in &mut recorded[ours] {
                let is_known = tag == similar::DiffTag::Equal;
                if let Some(number) =
                    (is_known || turn.text == LOST_PROMPT).then(|| theirs.next()).flatten()
                {
                    let ReplayedTurn { prompt, updates, .. } =
                        std::mem::take(&mut replayed[number]);
                    if !is_known && let Some((prompt, _)) = prompt {
                        turn.name(prompt, &mut merged);
                    }
                    turn.fill_gaps(updates);
                }
                merged.append(&mut turn.lines);
            }
            for number in theirs {
                let turn = std::mem::take(&mut replayed[number]);
                let said =
                    if answers.is_empty() { String::new() } else { answer(turn.updates.iter()) };
                if answers.extract_if(.., |it| *it == said).next().is_some()
                    || misplaced.extract_if(.., |it| *it == texts[number]).next().is_some()
                {
                    continue;
                }
                // If the journal lost the line that delivered a prompt, the replay shows that it ran.
                let is_it = |(id, text): &mut (MessageId, String)| {
                    *text == texts[number] && merged.iter().any(|(_, it)| it.prompt() == Some(id))
                };
                let waiting = doubtful.extract_if(.., is_it).next().map(|(id, _)| id);
                let mut id = format!("replayed_{number}");
                while taken.contains(&id.as_str().into()) {
                    id.push('_');
                }
                let at = merged.last().map_or(earliest, |(at, _)| *at);
                merged.extend(turn.entries(waiting.unwrap_or(id.into())).map(|entry| (at, entry)));
                added += 1;
            }
        }
        merged.retain(|line| !is_gap(line));
        Merged { lines: merged, added, had_gaps }
    }
}

impl ReplayedTurn {
    /// The turn as entries of a journal. Its prompt is not queued again if one with this id waits.
    fn entries(self, id: MessageId) -> impl Iterator<Item = Entry> {
        let how = if self.was_stopped { Ending::Stopped } else { Ending::Done };
        let end = if self.prompt.is_some() { Entry::Ended(how.into()) } else { Entry::Quiet };
        let start = self.prompt.map(|(mut prompt, _)| {
            prompt.text.truncate(prompt.text.trim_end().len());
            let enqueued = Entry::Enqueued { id: id.clone(), prompt, delivery: Delivery::Steer };
            [enqueued, Entry::Delivered { id, mode: String::new(), model: None }]
        });
        let updates = self.updates.into_iter().map(|update| Entry::Update(Box::new(update)));
        start.into_iter().flatten().chain(updates).chain([end])
    }
}

impl Recorded {
    /// Restores the lost text of the turn's prompt, which is among the `earlier` lines.
    fn name(&self, mut found: Prompt, earlier: &mut [TimedEntry]) {
        let own = self.lines.first().and_then(|(_, delivered)| delivered.prompt());
        found.text.truncate(found.text.trim_end().len());
        let line = earlier.iter_mut().rfind(|(_, it)| it.prompt() == own);
        if let Some((_, Entry::Enqueued { prompt, .. })) = line {
            *prompt = found;
        }
    }

    /// Takes the agent's version of the turn, if that has what the journal lost.
    fn fill_gaps(&mut self, theirs: Vec<SessionUpdate>) {
        if !self.lines.iter().any(is_gap) {
            return;
        }
        let [own, their] = [extent(self.lines.iter().filter_map(update)), extent(theirs.iter())];
        if own == their || own.0 > their.0 || own.1 > their.1 {
            return;
        }
        let lines = std::mem::take(&mut self.lines);
        let end = lines.iter().rfind(|(_, it)| matches!(it, Entry::Ended(_))).cloned();
        let is_kept = |entry: &Entry| {
            entry.prompt().is_some() || matches!(entry, Entry::Denied(_) | Entry::Named { .. })
        };
        self.lines = lines.into_iter().filter(|(_, entry)| is_kept(entry)).chain(end).collect();
        let at = self.lines[0].0;
        self.lines.splice(1..1, theirs.into_iter().map(|it| (at, Entry::Update(Box::new(it)))));
    }
}

fn is_gap((_, entry): &TimedEntry) -> bool {
    matches!(entry, Entry::Lost)
}

/// How much was said, and how many calls came to their end.
fn extent<'a>(updates: impl Iterator<Item = &'a SessionUpdate> + Clone) -> (usize, usize) {
    let (mut begun, mut ended) = (HashSet::new(), HashSet::new());
    for update in updates.clone() {
        let (call, status) = match update {
            SessionUpdate::ToolCall(call) => {
                begun.insert(&call.tool_call_id);
                (&call.tool_call_id, Some(call.status))
            }
            SessionUpdate::ToolCallUpdate(update) => (&update.tool_call_id, update.fields.status),
            _ => continue,
        };
        if matches!(status, Some(ToolCallStatus::Completed | ToolCallStatus::Failed)) {
            ended.insert(call);
        }
    }
    (answer(updates).len(), begun.intersection(&ended).count())
}

/// The prompts that still wait and were queued before lost lines, so that they may have run.
fn waiting_before_gap(journal: &[TimedEntry]) -> Vec<(MessageId, String)> {
    let (mut waiting, last_gap) = (Vec::new(), journal.iter().rposition(is_gap));
    for (place, (_, entry)) in journal.iter().enumerate() {
        match entry {
            Entry::Enqueued { id, prompt, .. } if Some(place) < last_gap => {
                waiting.push((id.clone(), without_additions(&prompt.text).to_owned()));
            }
            Entry::Delivered { id, .. } | Entry::Cancelled(id) => waiting.retain(|it| it.0 != *id),
            _ => {}
        }
    }
    waiting
}

/// The lines before the first delivery, and the turns.
fn split(journal: Vec<TimedEntry>) -> (Vec<TimedEntry>, Vec<Recorded>) {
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

fn update((_, entry): &TimedEntry) -> Option<&SessionUpdate> {
    if let Entry::Update(update) = entry { Some(update) } else { None }
}

fn answer<'a>(updates: impl Iterator<Item = &'a SessionUpdate>) -> String {
    let texts = updates.filter_map(|update| match update {
        SessionUpdate::AgentMessageChunk(chunk) => content::text(&chunk.content),
        _ => None,
    });
    texts.flat_map(str::chars).filter(|letter| !letter.is_whitespace()).collect()
}
