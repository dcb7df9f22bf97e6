//! What is kept on this machine for each session: a summary for the list, and a journal.
//!
//! An agent holds no queue, may not list its sessions, and replays them without ids, times or
//! failed turns. The journal has all that, one entry to a line.

mod disk;
mod file;
mod folder;
mod lines;
mod removal;
mod repair;
mod splice;

use std::collections::BTreeMap;

use agent_client_protocol_schema::v1::SessionUpdate;
use egui_agent_state::model::{
    Attachment, Delivery, MessageId, ModelRef, Prompt, SessionId, Timestamp,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[cfg(test)]
pub(crate) use self::disk::ROOM;
pub(crate) use self::{
    file::Journal,
    folder::Folder,
    removal::remove_all,
    repair::{LOST_PROMPT, Repaired, repair},
};

const TITLE_CHARACTERS: usize = 60;
/// The summary names this many prompts that have left the queue.
const WITNESSED: usize = 32;
const VERSION: u32 = 1;

/// An entry and its time.
pub(crate) type TimedEntry = (Timestamp, Entry);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    /// Names the journal's session, in case its summary is lost.
    Named {
        id: String,
        agent_id: String,
        is_blank: bool,
    },
    Enqueued {
        id: MessageId,
        prompt: Prompt,
        delivery: Delivery,
    },
    Moved {
        id: MessageId,
        delivery: Delivery,
    },
    Cancelled(MessageId),
    /// Written before the prompt leaves, so that no crash can make it leave twice.
    Delivered {
        id: MessageId,
        mode: String,
        model: Option<ModelRef>,
    },
    /// The prompt was sent into the running turn. Unless it is returned, it counts as delivered.
    Steering(MessageId),
    Returned(MessageId),
    /// The agent has begun a turn by itself.
    Unasked,
    Update(Box<SessionUpdate>),
    /// An update to the call with this id, stored as its difference to the update before.
    Spliced(String, splice::Splice),
    /// The agent asks its model again, for this reason.
    Retrying(String),
    /// The user has answered the request for the call with this id, or with `None` a form.
    Waited(Option<String>),
    /// The user refused the call with this id.
    Denied(String),
    HostCalled {
        id: String,
        name: String,
        arguments: Value,
    },
    HostAnswered {
        id: String,
        answer: HostAnswer,
    },
    Stopping,
    Ended(TurnEnd),
    /// What the agent said outside a turn is complete.
    Quiet,
    /// Lines may be missing here, until the agent's replay has been compared.
    Lost,
}

impl Entry {
    /// The prompt that it is about.
    pub fn prompt(&self) -> Option<&MessageId> {
        match self {
            Self::Enqueued { id, .. } | Self::Moved { id, .. } | Self::Delivered { id, .. } => {
                Some(id)
            }
            Self::Cancelled(id) | Self::Steering(id) | Self::Returned(id) => Some(id),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum HostAnswer {
    Done(String, Vec<Attachment>),
    Failed(String),
    Denied(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TurnEnd {
    pub how: Ending,
    /// Fresh input, output, reasoning, and input read from and written to the cache.
    pub tokens: Option<[u64; 5]>,
    pub cost: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    #[default]
    Done,
    RanOut,
    Stopped,
    /// The agent or the client ended first.
    Interrupted,
    Failed(String),
}

impl From<Ending> for TurnEnd {
    fn from(how: Ending) -> Self {
        Self { how, ..Self::default() }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Summary {
    pub version: u32,
    pub id: String,
    /// It differs from `id` if the agent lost the session before it had anything in it.
    pub agent_id: String,
    /// The id that the client proposed, by which a repeat of its request is known.
    pub proposed_id: Option<SessionId>,
    pub title: String,
    /// The user chose the title, so the agent's does not replace it.
    pub is_renamed: bool,
    pub is_archived: bool,
    pub created: Timestamp,
    pub updated: Timestamp,
    pub ended: Option<(Timestamp, Ending)>,
    pub viewed: Option<Timestamp>,
    /// It was made here, and no turn has come to its end since.
    pub is_blank: bool,
    pub cost: f64,
    pub context: Option<(u64, u64)>,
    /// The last usage of an agent that counts through the whole session.
    pub tokens: [u64; 5],
    /// The mode, the model and the other settings, by their ids.
    pub settings: BTreeMap<String, String>,
    /// The journal's size in bytes. A smaller one has lost something.
    pub length: u64,
    /// The last prompts that left the queue, and whether each was delivered. This keeps them from
    /// running again if the journal loses those lines.
    pub left_queue: Vec<(MessageId, bool)>,
    /// How the turn of the last delivered prompt ended.
    pub turn_end: Option<(Timestamp, Ending)>,
    /// When the agent's copy was last known to hold no more than the journal and `other_turns`.
    pub compared: Option<Timestamp>,
    /// How many turns ran in other programs, which only the agent has.
    pub other_turns: usize,
    /// It was rebuilt from a damaged file or from the journal.
    #[serde(skip)]
    pub is_damaged: bool,
}

impl Summary {
    pub fn new(id: &str, now: Timestamp) -> Self {
        let (id, agent_id) = (id.to_owned(), id.to_owned());
        Self { version: VERSION, id, agent_id, created: now, updated: now, ..Self::default() }
    }

    /// Records an entry that delivers or cancels a prompt, or ends its turn. Returns whether one
    /// left the queue.
    pub fn witness(&mut self, (at, entry): &TimedEntry, is_in_turn: bool) -> bool {
        match entry {
            Entry::Delivered { .. } => self.turn_end = None,
            Entry::Ended(end) if is_in_turn => {
                _ = self.turn_end.get_or_insert((*at, end.how.clone()))
            }
            _ => {}
        }
        let (Entry::Delivered { id, .. } | Entry::Cancelled(id)) = entry else { return false };
        self.left_queue.drain(..self.left_queue.len().saturating_sub(WITNESSED - 1));
        self.left_queue.push((id.clone(), matches!(entry, Entry::Delivered { .. })));
        true
    }

    /// Takes over from the journal whatever this summary lacks.
    pub fn catch_up(&mut self, lines: &[TimedEntry]) {
        for (at, entry) in lines {
            match entry {
                Entry::Enqueued { prompt, .. } if self.title.is_empty() => {
                    self.title = title_of(prompt)
                }
                Entry::Ended(end) if self.ended.as_ref().is_none_or(|(known, _)| known <= at) => {
                    self.ended = Some((*at, end.how.clone()));
                }
                _ => {}
            }
            if self.created == Timestamp::default() {
                self.created = *at;
            }
            self.updated = self.updated.max(*at);
        }
    }
}

/// A session's title until the agent gives it one.
pub(crate) fn title_of(prompt: &Prompt) -> String {
    prompt.text.trim().lines().next().unwrap_or_default().chars().take(TITLE_CHARACTERS).collect()
}
