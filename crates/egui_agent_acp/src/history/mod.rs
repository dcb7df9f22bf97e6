//! Turns a journal's entries into a session's messages, live and after a restart alike.

mod calls;
mod card;
mod claude;
mod diff;
mod replay;
mod signs;
mod steps;

use std::collections::HashMap;

use agent_client_protocol_schema::v1::{
    CompactionStatus, CompactionUpdate, ContentBlock, ContentChunk, SessionUpdate,
};
use egui_agent_state::{
    backend::{Conversation, SessionEvent, StepEnd, TextKind},
    model::{
        Body, Compaction, InboxContent, InboxItem, Message, MessageId, ModelRef, Outcome, RunEnd,
        RunError, Timestamp, Todo, Tokens,
    },
};

use self::steps::OpenStep;
pub(crate) use self::{
    card::{Card, HOST_SERVER},
    diff::locate,
    replay::{Merged, Replay},
    signs::{Sign, sign, time},
};
use crate::{
    content,
    journal::{Ending, Entry, TimedEntry, TurnEnd},
};

#[derive(Default)]
pub(crate) struct History {
    pub conversation: Conversation,
    /// The events that the state has not been told yet.
    pub events: Vec<SessionEvent>,
    /// The steers that were sent into the running turn, and are neither delivered nor returned.
    pub steering: Vec<MessageId>,
    pub is_running: bool,
    /// The agent's id for the session, as the journal has it.
    pub agent_id: String,
    now: Timestamp,
    /// Messages are named after the last prompt, so that they get the same ids every time.
    last_prompt: String,
    ids_made: u64,
    turn: u64,
    mode: String,
    model: Option<ModelRef>,
    step: Option<OpenStep>,
    /// The tool calls, by the agent's id.
    cards: HashMap<String, Card>,
    plan: Vec<Todo>,
    /// The summary so far of a compaction that is running.
    compaction: Option<String>,
    last_compaction: String,
    /// Why the turn has failed, if the agent is going to report it as a success.
    pub failure: Option<String>,
}

impl History {
    /// The history of a session in which the agent has nothing under way.
    pub fn at_rest(lines: Vec<TimedEntry>) -> Self {
        let mut history = Self::default();
        for line in lines {
            history.apply(line);
            history.events.clear();
        }
        history.lose_agent();
        history.events.clear();
        history
    }

    fn emit(&mut self, event: SessionEvent) {
        self.conversation.apply(self.now, &event);
        self.events.push(event);
    }

    fn new_id(&mut self) -> MessageId {
        self.ids_made += 1;
        format!("{}.{}", self.last_prompt, self.ids_made).into()
    }

    pub fn has(&self, id: &MessageId) -> bool {
        self.waiting(id).is_some() || self.conversation.transcript().position(id).is_some()
    }

    pub fn waiting(&self, id: &MessageId) -> Option<&InboxItem> {
        self.conversation.inbox().iter().find(|item| item.id == *id)
    }

    /// Whether the agent is saying something although no prompt asked for it.
    pub fn speaks_unasked(&self) -> bool {
        !self.is_running && self.step.is_some()
    }

    pub fn apply(&mut self, (at, entry): TimedEntry) {
        self.now = at;
        match entry {
            Entry::Enqueued { id, .. } if self.has(&id) => {}
            Entry::Enqueued { id, prompt, delivery } => {
                let mut item = InboxItem::new(id, InboxContent::User(prompt), delivery);
                item.created = at;
                self.emit(SessionEvent::Enqueued(item));
            }
            Entry::Moved { id, delivery } => self.emit(SessionEvent::DeliveryChanged(id, delivery)),
            Entry::Cancelled(id) => self.emit(SessionEvent::Cancelled(id)),
            Entry::Steering(id) => self.steering.push(id),
            Entry::Returned(id) => self.steering.retain(|other| *other != id),
            Entry::Delivered { id, mode, model } => {
                self.end_step(StepEnd::default());
                self.steering.retain(|other| *other != id);
                self.turn += u64::from(!std::mem::replace(&mut self.is_running, true));
                (self.last_prompt, self.ids_made) = (id.to_string(), 0);
                (self.mode, self.model) = (mode, model);
                self.emit(SessionEvent::Delivered(id));
            }
            Entry::Unasked => {
                self.end_step(StepEnd::default());
                self.turn += u64::from(!std::mem::replace(&mut self.is_running, true));
            }
            Entry::Named { agent_id, .. } => self.agent_id = agent_id,
            Entry::Spliced(..) | Entry::Lost => {}
            Entry::Waited(call) => self.restart_clocks(call.as_deref()),
            Entry::Update(update) => self.update(*update),
            Entry::Retrying(cause) => self.retry(&cause, at, true),
            Entry::Denied(call) => self.deny_call(&call),
            Entry::HostCalled { id, name, arguments } => self.host_called(id, name, arguments),
            Entry::HostAnswered { id, answer } => self.host_answered(&id, answer),
            Entry::Stopping => self.stop_calls(),
            Entry::Ended(end) => self.end_turn(end),
            Entry::Quiet => self.end_step(StepEnd::default()),
        }
    }

    /// Ends what outlasted its turn, now that the agent has gone.
    pub fn lose_agent(&mut self) {
        self.end_calls(Some(&RunError::interruption()));
        self.end_step(StepEnd::default());
    }

    fn update(&mut self, update: SessionUpdate) {
        match sign(&update, self.now) {
            Some(Sign::Retry { cause, at, repeats }) if self.is_running => {
                return self.retry(cause, at, repeats);
            }
            Some(Sign::Failure) if self.is_running => return self.failure = Some(String::new()),
            Some(_) => return,
            None => {}
        }
        match update {
            SessionUpdate::AgentMessageChunk(chunk) => self.chunk(TextKind::Text, chunk),
            SessionUpdate::AgentThoughtChunk(chunk) => self.chunk(TextKind::Reasoning, chunk),
            SessionUpdate::ToolCall(call) => self.begin_call(call),
            SessionUpdate::ToolCallUpdate(update) => self.patch_call(update),
            SessionUpdate::Plan(plan) => self.set_plan(&plan.entries, plan.meta.as_ref()),
            SessionUpdate::Notice(notice) => self.note(notice.title, notice.description),
            SessionUpdate::CompactionUpdate(update) => self.compact(update),
            SessionUpdate::CompactionSummaryChunk(chunk) => {
                if let Some((summary, text)) =
                    self.compaction.as_mut().zip(content::text(&chunk.content))
                {
                    summary.push_str(text);
                    self.emit(SessionEvent::CompactionDelta(text.into()));
                }
            }
            _ => {}
        }
    }

    fn chunk(&mut self, kind: TextKind, chunk: ContentChunk) {
        let message = chunk.message_id.as_ref().map(|id| &*id.0);
        match (content::text(&chunk.content), &mut self.failure, &chunk.content) {
            (Some(""), ..) => {}
            (Some(text), Some(failure), _) if message.is_none() => {
                failure.push_str(text.trim_end())
            }
            (Some(text), ..) => self.add_text(kind, message, text),
            (.., ContentBlock::ResourceLink(link)) => {
                self.add_text(kind, message, &format!(" <{}> ", link.uri))
            }
            (.., block) => {
                let Some(file) = content::attachment(block) else { return };
                self.add_own_card(&file.mime, Some(block.clone()), Vec::new());
            }
        }
    }

    /// Adds a line for the user.
    pub fn note(&mut self, title: String, more: Option<String>) {
        self.end_step(StepEnd::default());
        let mut message =
            Message::new(self.new_id(), self.now, Body::System(more.unwrap_or(title.clone())));
        message.summary = Some(title);
        self.emit(SessionEvent::Appended(message));
    }

    fn compact(&mut self, update: CompactionUpdate) {
        let id = update.compaction_id.to_string();
        if self.last_compaction != id {
            self.end_compaction(None);
            self.end_step(StepEnd::default());
            let mut running = Compaction::default();
            running.running = true;
            let message = Message::new(self.new_id(), self.now, Body::Compaction(running));
            self.emit(SessionEvent::Appended(message));
            (self.compaction, self.last_compaction) = (Some(String::new()), id);
        }
        if let Some((summary, whole)) = self.compaction.as_mut().zip(update.summary.value()) {
            *summary = whole.iter().filter_map(content::text).collect();
        }
        match update.status {
            CompactionStatus::Completed => self.end_compaction(None),
            CompactionStatus::Cancelled => self.end_compaction(Some(RunError::stop())),
            CompactionStatus::Failed => {
                self.end_compaction(Some(RunError::new(
                    "",
                    update.error.take().unwrap_or_default(),
                )));
            }
            _ => {}
        }
    }

    fn end_compaction(&mut self, error: Option<RunError>) {
        if let Some(summary) = self.compaction.take() {
            let mut ended = Compaction::default();
            (ended.summary, ended.error) = (summary, error);
            self.emit(SessionEvent::CompactionEnded(ended));
        }
    }

    fn end_turn(&mut self, TurnEnd { how, tokens, cost }: TurnEnd) {
        let run = run_end(&how);
        let error = run.error.clone().or((how == Ending::Stopped).then(RunError::stop));
        self.end_calls(error.as_ref());
        self.end_compaction(error.clone());
        let mut end = StepEnd::default();
        (end.error, end.ran_out, end.cost) = (error, how == Ending::RanOut, cost);
        end.tokens = tokens.map(|counts| {
            let mut it = Tokens::default();
            [it.input, it.output, it.reasoning, it.cache_read, it.cache_write] = counts;
            it
        });
        self.end_step(end);
        (self.is_running, self.failure) = (false, None);
        let id = self.new_id();
        self.emit(SessionEvent::RunEnded(run, Some(id)));
    }
}

pub(crate) fn run_end(how: &Ending) -> RunEnd {
    let (outcome, error) = match how {
        Ending::Done | Ending::RanOut => (Outcome::Succeeded, None),
        Ending::Stopped => (Outcome::Interrupted, None),
        Ending::Interrupted => (Outcome::Interrupted, Some(RunError::interruption())),
        Ending::Failed(message) => (Outcome::Failed, Some(RunError::new("", message))),
    };
    let mut end = RunEnd::new(outcome);
    end.error = error;
    end
}
