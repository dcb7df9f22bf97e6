//! Makes a journal consistent again after damage or a crash. A prompt that may have run is never
//! queued again. Lost replies come back later, from the agent's replay.

use std::collections::{HashMap, HashSet};

use agent_client_protocol_schema::v1::SessionUpdate;
use egui_agent_state::model::{Delivery, MessageId, Prompt, Timestamp};

use super::{Ending, Entry, Summary, TimedEntry};

/// Stands for a prompt whose text is lost.
pub(crate) const LOST_PROMPT: &str = "…";

#[derive(Default)]
pub(crate) struct Repaired {
    pub lines: Vec<TimedEntry>,
    /// Lines were missing, and not just the end of a turn that a crash cut off.
    pub was_damaged: bool,
    pub has_changed: bool,
    /// The steers that were on their way at a crash.
    pub assumed_sent: Vec<TimedEntry>,
    waiting: Vec<(MessageId, Delivery)>,
    steering: Vec<MessageId>,
    delivered: HashSet<MessageId>,
    /// When the running turn got its last prompt.
    running_since: Option<Timestamp>,
}

pub(crate) fn repair(lines: Vec<TimedEntry>, summary: &Summary, has_new_gaps: bool) -> Repaired {
    let mut it = Repaired::default();
    let last_mention: HashMap<_, _> = (lines.iter().enumerate())
        .filter_map(|(place, (_, entry))| Some((entry.prompt()?.clone(), place)))
        .collect();
    // For each line, whether what follows shows that it is within a turn.
    let mut is_in_turn = vec![false; lines.len() + 1];
    for (place, (_, entry)) in lines.iter().enumerate().rev() {
        is_in_turn[place] = match entry {
            Entry::Ended(end) => !matches!(end.how, Ending::Failed(_)),
            Entry::Steering(_) | Entry::Stopping => true,
            Entry::Delivered { .. } | Entry::Unasked | Entry::Quiet => false,
            _ => is_in_turn[place + 1],
        };
    }
    let mut follows_loss = false;
    for (place, (at, entry)) in lines.into_iter().enumerate() {
        let is_free = |id: &MessageId| last_mention.get(id).is_none_or(|last| *last < place);
        let was_sent =
            |id: &MessageId| summary.left_queue.iter().any(|(left, sent)| left == id && *sent);
        let may_have_started = follows_loss
            && (summary.left_queue.is_empty()
                || it.waiting.iter().any(|(id, _)| is_free(id) && was_sent(id)));
        let lacks_start = match &entry {
            _ if it.running_since.is_some() => false,
            // A turn can fail before its prompt leaves.
            Entry::Ended(end) => may_have_started || !matches!(end.how, Ending::Failed(_)),
            Entry::Steering(_) | Entry::Stopping => true,
            Entry::Update(update) => is_work(update) && (may_have_started || is_in_turn[place]),
            _ => false,
        };
        // Steers are delivered in order and before their turn's end. Only the last can be on its way.
        let steers = it.steering.clone();
        let taken = match &entry {
            Entry::Delivered { id, .. } => steers.iter().position(|it| it == id).unwrap_or(0),
            Entry::Ended(end) => {
                let last_sent = summary.left_queue.iter().rfind(|(_, sent)| *sent).map(|it| &it.0);
                let is_last_turn = summary.turn_end == Some((at, end.how.clone()));
                let was_taken = |id| was_sent(id) && (last_sent != Some(id) || is_last_turn);
                steers.len() - usize::from(steers.last().is_some_and(|id| !was_taken(id)))
            }
            _ => 0,
        };
        steers[..taken].iter().filter(|id| is_free(id)).for_each(|id| it.deliver(at, id.clone()));
        if lacks_start {
            let id = it.next_prompt(summary, is_free);
            it.deliver(at, id.unwrap_or_else(|| format!("lost_{}_{place}", at.as_millis()).into()));
        }
        follows_loss = match entry {
            Entry::Lost => has_new_gaps,
            Entry::Ended(_) | Entry::Quiet => false,
            _ => follows_loss,
        };
        it.push(at, entry);
    }

    let last = it.lines.iter().rev().find(|(_, entry)| entry.prompt().is_none());
    let at = last.map_or(summary.updated, |(at, _)| *at);
    for (id, was_delivered) in &summary.left_queue {
        match it.waiting.iter().any(|(waiting, _)| waiting == id) {
            true if *was_delivered => it.deliver(at, id.clone()),
            true => {
                it.was_damaged = true;
                it.push(at, Entry::Cancelled(id.clone()));
            }
            false => {}
        }
    }
    // A summary of an earlier release lists no prompts, and has only the end of the last turn.
    let known = if summary.left_queue.is_empty() { &summary.ended } else { &summary.turn_end };
    if let Some((at, how)) = known.clone()
        && it.running_since.is_some_and(|since| at > since)
    {
        it.end_turn(at, how);
    }
    // Nobody knows whether the agent took these.
    for id in it.steering.clone() {
        it.push(at, delivered(id.clone()));
        it.assumed_sent.push((at, delivered(id)));
    }
    if let Some(since) = it.running_since {
        it.end_turn(at.max(since), Ending::Interrupted);
    }
    it.has_changed |= it.was_damaged;
    it
}

fn is_work(update: &SessionUpdate) -> bool {
    use SessionUpdate::{AgentMessageChunk, AgentThoughtChunk, ToolCall};
    matches!(update, AgentMessageChunk(_) | AgentThoughtChunk(_) | ToolCall(_))
}

fn delivered(id: MessageId) -> Entry {
    Entry::Delivered { id, mode: String::new(), model: None }
}

impl Repaired {
    /// The prompt that must have started a turn: one that the summary lists as delivered, or else
    /// the one that was next in the queue.
    fn next_prompt(
        &self,
        summary: &Summary,
        is_free: impl Fn(&MessageId) -> bool,
    ) -> Option<MessageId> {
        let rank = |(id, delivery): &(MessageId, Delivery)| match summary
            .left_queue
            .iter()
            .position(|(left, _)| left == id)
        {
            Some(place) => summary.left_queue[place].1.then_some((0, place)),
            None => Some((1, usize::from(*delivery != Delivery::Steer))),
        };
        let free = self.waiting.iter().filter(|(id, _)| is_free(id));
        let ranked = free.filter_map(|it| Some((rank(it)?, &it.0)));
        ranked.min_by_key(|(rank, _)| *rank).map(|(_, id)| id.clone())
    }

    fn end_turn(&mut self, at: Timestamp, how: Ending) {
        self.push(at, Entry::Lost);
        self.push(at, Entry::Ended(how.into()));
        self.has_changed = true;
    }

    fn deliver(&mut self, at: Timestamp, id: MessageId) {
        self.push(at, delivered(id));
        self.push(at, Entry::Lost);
        self.was_damaged = true;
    }

    fn push(&mut self, at: Timestamp, entry: Entry) {
        let place = entry.prompt().and_then(|id| self.waiting.iter().position(|it| it.0 == *id));
        match (&entry, place) {
            (Entry::Enqueued { id, delivery, .. }, None) if !self.delivered.contains(id) => {
                self.waiting.push((id.clone(), *delivery));
            }
            (Entry::Moved { delivery, .. }, Some(place)) => self.waiting[place].1 = *delivery,
            (Entry::Steering(id), Some(_)) => self.steering.push(id.clone()),
            (Entry::Steering(_), None) => return self.was_damaged = true,
            (Entry::Returned(id), _) => self.steering.retain(|other| other != id),
            (Entry::Cancelled(id), Some(place)) => {
                self.waiting.remove(place);
                self.steering.retain(|other| other != id);
            }
            (Entry::Delivered { id, .. }, _) => {
                let is_first = self.delivered.insert(id.clone());
                if let Some(place) = place {
                    self.waiting.remove(place);
                } else if is_first {
                    let (id, prompt) = (id.clone(), Prompt::new(LOST_PROMPT));
                    self.lines
                        .push((at, Entry::Enqueued { id, prompt, delivery: Delivery::Steer }));
                    self.lines.push((at, Entry::Lost));
                    self.was_damaged = true;
                }
                self.steering.retain(|other| other != id);
                self.running_since = Some(at);
            }
            (Entry::Unasked, _) => self.running_since = Some(at),
            (Entry::Ended(_), _) => self.running_since = None,
            _ => {}
        }
        self.lines.push((at, entry));
    }
}
