//! The rules for which sections a message has.

use std::collections::{HashMap, HashSet};

use egui_agent_state::{
    Position, Transcript,
    model::{
        Attachment, Body, FileDiff, Message, MessageId, Outcome, Part, RunError, Step, ToolCall,
    },
};

use super::{
    ContentKind, ContentSettings, ErrorSource, Key, Kind, Slot, ToolKind, Visibility, Voice,
    is_running,
    pieces::{is_blank, needs_block, tool_body},
    span,
};

/// Fewer calls than this are quicker to read than to unfold.
const SHORTEST_RUN: usize = 3;
/// Runs end at multiples of this position, which bounds the work of finding one.
const LONGEST_RUN: i64 = 256;

/// What the user has opened, closed and hidden in one session.
#[derive(Debug, Default)]
pub(super) struct Folds {
    pub chosen: HashMap<MessageId, HashMap<Key, bool>>,
    /// Steps whose tools and reasoning are hidden.
    pub hidden: HashSet<MessageId>,
    /// Tool calls whose bodies the host draws.
    pub hosted: HashSet<(MessageId, usize)>,
    /// The part that holds the current search hit; it shows whatever would hide it.
    pub revealed: Option<(MessageId, Key)>,
}

impl Folds {
    pub fn get(&self, message: &MessageId, key: Key) -> Option<bool> {
        self.chosen.get(message)?.get(&key).copied()
    }

    pub fn set(&mut self, message: &MessageId, key: Key, open: bool) {
        self.chosen.entry(message.clone()).or_default().insert(key, open);
    }

    pub fn revealed_key(&self, message: &MessageId, part: usize) -> Option<Key> {
        let (id, key) = self.revealed.as_ref()?;
        (id == message && key.part == part).then_some(*key)
    }
}

/// How a part relates to a run of tool calls around it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Unseen,
    Call,
    Thought,
    Break,
}

pub(super) struct Planner<'a> {
    pub transcript: &'a Transcript,
    pub settings: &'a ContentSettings,
    pub folds: &'a Folds,
}

type Plan = Vec<(Key, Kind)>;

impl<'a> Planner<'a> {
    /// The sections of a message, in order.
    pub fn plan(&self, position: Position, message: &'a Message) -> Plan {
        let mut plan = Plan::new();
        let key = |slot| Key::new(0, slot);
        if let Some(gap) = self.transcript.gaps().find(|gap| gap.before == position) {
            plan.push((key(Slot::Gap), Kind::Gap(gap)));
        }
        let system = self.settings.get(ContentKind::System);
        match &message.body {
            Body::User(prompt) => {
                if !is_blank(&prompt.text) {
                    plan.push((key(Slot::Text), Kind::Text(Voice::User)));
                }
                let labelled = !prompt.agents.is_empty() || !prompt.skills.is_empty();
                files(&mut plan, 0, &prompt.files, labelled || !prompt.files.is_empty());
                plan.push((key(Slot::Footer), Kind::Footer));
            }
            Body::Assistant(step) => self.step(&mut plan, position, message, step),
            Body::Idle(end) => {
                let last = span::run_before(self.transcript, position).next();
                let step_error = last.and_then(|step| step.error.as_ref());
                if end.outcome == Outcome::Failed {
                    let ran_tools = span::run_before(self.transcript, position)
                        .any(|step| step.parts.iter().any(|part| matches!(part, Part::Tool(_))));
                    let error = end.error.as_ref().or(step_error).cloned();
                    let error = error.unwrap_or_else(|| RunError::new("", ""));
                    let source = ErrorSource::Session { ran_tools };
                    plan.push((key(Slot::Error), Kind::Error(source, error)));
                } else if end.outcome == Outcome::Interrupted
                    && !step_error.is_some_and(RunError::is_stop)
                {
                    plan.push((key(Slot::Error), Kind::Stopped));
                }
            }
            Body::Shell(run) => {
                if self.header(&mut plan, message, 0, Visibility::Expanded) {
                    if needs_block(&run.command) {
                        plan.push((key(Slot::Command), Kind::Text(Voice::Aside)));
                    }
                    plan.push((key(Slot::Output), Kind::Text(Voice::Aside)));
                }
            }
            Body::System(_) => self.aside(&mut plan, message, 0, system),
            Body::Compaction(compaction) => {
                self.aside(&mut plan, message, 0, at_least_collapsed(system));
                if let Some(error) = &compaction.error {
                    plan.push((key(Slot::Error), Kind::Error(ErrorSource::Tool, error.clone())));
                }
            }
            Body::Unknown(_) => self.aside(&mut plan, message, 0, at_least_collapsed(system)),
            Body::AgentSwitched(_) | Body::ModelSwitched(_) | Body::Moved(_) => {
                if system != Visibility::Hidden {
                    plan.push((key(Slot::Header), Kind::Switch));
                }
            }
            _ => {}
        }
        plan
    }

    fn step(&self, plan: &mut Plan, position: Position, message: &'a Message, step: &Step) {
        let last_text = span::last_text(step);
        let mut folded = None;
        for (index, part) in step.parts.iter().enumerate() {
            let key = |slot| Key::new(index, slot);
            match self.role(message, index, part) {
                Role::Unseen => continue,
                Role::Break => folded = None,
                Role::Call | Role::Thought => {
                    if *folded.get_or_insert_with(|| self.fold_run(plan, position, message, index))
                    {
                        continue;
                    }
                }
            }
            let visibility = self.visibility(message, index, part);
            match part {
                Part::Text(_) => plan.push((key(Slot::Text), Kind::Text(Voice::Agent))),
                Part::Reasoning(_) => self.aside(plan, message, index, visibility),
                Part::Tool(call) => self.tool(plan, message, index, call, visibility),
                _ => {}
            }
            if last_text == Some(index) {
                plan.push((key(Slot::Footer), Kind::Footer));
                let tokens = self.settings.get(ContentKind::Tokens);
                if tokens != Visibility::Hidden && step.tokens.is_some() {
                    let chosen = self.folds.get(&message.id, key(Slot::Tokens));
                    let open = chosen.unwrap_or(tokens == Visibility::Expanded);
                    let usage = span::usage(self.transcript, position);
                    plan.push((key(Slot::Tokens), Kind::Tokens { usage, open }));
                }
            }
        }
        let key = Key::new(usize::MAX, Slot::Error);
        match &step.error {
            Some(error) if error.is_stop() => plan.push((key, Kind::Stopped)),
            Some(error) if !self.ends_run_with(position, error) => {
                plan.push((key, Kind::Error(ErrorSource::Response, error.clone())));
            }
            _ => {}
        }
    }

    /// Whether the session's error, right below, already says the same.
    fn ends_run_with(&self, position: Position, error: &RunError) -> bool {
        span::after(self.transcript, position).next().is_some_and(|(_, next)| {
            matches!(&next.body, Body::Idle(end) if end.outcome == Outcome::Failed
                && end.error.as_ref().is_none_or(|last| last == error))
        })
    }

    fn tool(
        &self,
        plan: &mut Plan,
        message: &Message,
        part: usize,
        call: &ToolCall,
        visibility: Visibility,
    ) {
        if !self.header(plan, message, part, visibility) {
            return;
        }
        let key = |slot| Key::new(part, slot);
        let inputs = self.settings.get(ContentKind::ToolInputs);
        // Collapsed inputs come with a tool that is opened by hand. An unknown tool has little else to show.
        let by_hand = self.folds.get(&message.id, key(Slot::Header)) == Some(true);
        let on_request = inputs == Visibility::Collapsed || ToolKind::of(call) == ToolKind::Other;
        if !call.input.is_null() && (inputs == Visibility::Expanded || by_hand && on_request) {
            plan.push((key(Slot::Input), Kind::Text(Voice::Aside)));
        }
        if self.folds.hosted.contains(&(message.id.clone(), part)) {
            plan.push((key(Slot::Text), Kind::HostBody));
        } else {
            for slot in tool_body(call) {
                if let Slot::Diff(index, _) = slot
                    && let Some(&FileDiff { additions, deletions, .. }) =
                        call.details.diffs.get(index)
                {
                    plan.push((
                        key(Slot::Diff(index, false)),
                        Kind::DiffTitle { additions, deletions },
                    ));
                }
                plan.push((key(slot), Kind::Text(Voice::Aside)));
            }
            files(plan, part, &call.files, !call.files.iter().all(is_image));
        }
        if let Some(error) = call.failure() {
            plan.push((key(Slot::Error), Kind::Error(ErrorSource::Tool, error.clone())));
        }
    }

    fn aside(&self, plan: &mut Plan, message: &Message, part: usize, visibility: Visibility) {
        if self.header(plan, message, part, visibility) {
            plan.push((Key::new(part, Slot::Text), Kind::Text(Voice::Aside)));
        }
    }

    /// Adds a header unless it is hidden; true if its body shows.
    fn header(&self, plan: &mut Plan, message: &Message, part: usize, setting: Visibility) -> bool {
        let key = Key::new(part, Slot::Header);
        let revealed = self.folds.revealed_key(&message.id, part).is_some();
        if setting == Visibility::Hidden && !revealed {
            return false;
        }
        let open =
            revealed || self.folds.get(&message.id, key).unwrap_or(setting == Visibility::Expanded);
        plan.push((key, Kind::Header { open }));
        open
    }

    fn visibility(&self, message: &Message, index: usize, part: &Part) -> Visibility {
        let kind = match part {
            Part::Text(part) if is_blank(&part.text) => return Visibility::Hidden,
            Part::Text(_) => return Visibility::Expanded,
            Part::Reasoning(part) if is_blank(&part.text) && !part.streaming => {
                return Visibility::Hidden;
            }
            Part::Reasoning(_) => ContentKind::Reasoning,
            Part::Tool(call) => ContentKind::Tool(ToolKind::of(call)),
            _ => return Visibility::Hidden,
        };
        if self.folds.revealed_key(&message.id, index).is_some() {
            Visibility::Expanded
        } else if self.folds.hidden.contains(&message.id) {
            Visibility::Hidden
        } else {
            self.settings.get(kind)
        }
    }

    fn role(&self, message: &Message, index: usize, part: &Part) -> Role {
        match (self.visibility(message, index, part), part) {
            (Visibility::Hidden, _) => Role::Unseen,
            (Visibility::Collapsed, Part::Tool(call))
                if !is_running(call) && call.error.is_none() =>
            {
                Role::Call
            }
            (Visibility::Collapsed, Part::Reasoning(part)) if !part.streaming => Role::Thought,
            _ => Role::Break,
        }
    }

    fn roles(&self, message: &'a Message) -> impl DoubleEndedIterator<Item = Member<'a>> {
        let step = span::step_of(message);
        let parts = step.map_or(&[][..], |step| &step.parts).iter().enumerate();
        let parts =
            parts.map(move |(index, part)| (message, index, self.role(message, index, part)));
        let breaks = step.is_none_or(|step| step.error.is_some());
        parts.chain(breaks.then_some((message, usize::MAX, Role::Break)))
    }

    /// The members of the run around a part, in order. A run reaches across steps.
    fn run(&self, position: Position, message: &'a Message, part: usize) -> Vec<Member<'a>> {
        let stretch = |at: Position| at.0 / LONGEST_RUN;
        let near = |(at, _): &(Position, &Message)| stretch(*at) == stretch(position);
        let unbroken = |member: &Member<'_>| member.2 != Role::Break;
        let earlier = span::before(self.transcript, position).take_while(near);
        let mut run: Vec<_> = (self.roles(message).rev().filter(|member| member.1 < part))
            .chain(earlier.flat_map(|(_, message)| self.roles(message).rev()))
            .take_while(unbroken)
            .collect();
        run.reverse();
        let later = span::after(self.transcript, position).take_while(near);
        run.extend(
            (self.roles(message).filter(|member| member.1 >= part))
                .chain(later.flat_map(|(_, message)| self.roles(message)))
                .take_while(unbroken),
        );
        run.retain(|member| member.2 != Role::Unseen);
        run
    }

    /// The parts that the run starting at this one holds.
    pub fn run_parts(&self, position: Position, part: usize) -> Vec<(&'a Message, usize)> {
        let run = self.transcript.get(position).map(|message| self.run(position, message, part));
        run.into_iter().flatten().map(|(message, part, _)| (message, part)).collect()
    }

    /// Adds the run's line if it starts here; true if its members are folded away.
    fn fold_run(&self, plan: &mut Plan, at: Position, message: &'a Message, part: usize) -> bool {
        let run = self.run(at, message, part);
        let calls = run.iter().filter(|member| member.2 == Role::Call).count();
        if calls < SHORTEST_RUN {
            return false;
        }
        // Any member can hold the choice, as older pages may move the run's start. A call that
        // the user opened before it became part of a run stays in view.
        let chosen = |slot| {
            run.iter()
                .find_map(|(message, part, _)| self.folds.get(&message.id, Key::new(*part, slot)))
        };
        let open = chosen(Slot::Run).unwrap_or_else(|| chosen(Slot::Header).is_some());
        if run.first().is_some_and(|first| first.0.id == message.id && first.1 == part) {
            plan.push((Key::new(part, Slot::Run), Kind::Run { calls, open }));
        }
        !open
    }
}

type Member<'a> = (&'a Message, usize, Role);

fn at_least_collapsed(visibility: Visibility) -> Visibility {
    if visibility == Visibility::Hidden { Visibility::Collapsed } else { visibility }
}

fn is_image(file: &Attachment) -> bool {
    let kinds = ["image/png", "image/jpeg", "image/gif", "image/webp"];
    file.data.is_some() && kinds.contains(&file.mime.as_str())
}

fn files(plan: &mut Plan, part: usize, files: &[Attachment], labels: bool) {
    let images = files.iter().enumerate().filter(|(_, file)| is_image(file));
    plan.extend(images.map(|(index, _)| (Key::new(part, Slot::File(index)), Kind::Image(index))));
    if labels {
        plan.push((Key::new(part, Slot::Labels), Kind::Labels));
    }
}
