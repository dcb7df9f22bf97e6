//! A run: from the first delivery to the idle message.

use std::time::Duration;

use egui_agent_state::{
    backend::SessionEvent,
    model::{
        Body, Compaction, Delivery, InboxContent, Message, MessageId, ModelRef, Outcome, RunEnd,
        RunError, SessionId,
    },
};

use super::{Server, Tick, step::OpenStep, tools::SUBAGENT_PREAMBLE};
use crate::scripts::{self, Plan};

/// How long the server takes for anything that is not instant, so that clients see each stage.
pub(super) const BEAT: Duration = Duration::from_millis(10);
const COMPACTION_TIME: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(super) struct ScriptedRun {
    /// When it goes on by itself; `None` while it waits for tools.
    pub due: Option<Tick>,
    pub stage: Stage,
    /// What the model still has to do; `None` if it would stop.
    pub task: Option<Task>,
    pub step: Option<OpenStep>,
    /// It was interrupted, and ends when it is next due.
    pub stopping: bool,
    /// Input came while it was stopping.
    woken_again: bool,
}

#[derive(Default, PartialEq)]
pub(super) enum Stage {
    #[default]
    BetweenSteps,
    Streaming,
    RunningTools,
    /// The provider is asked again for the open step.
    Retrying,
    Compacting(MessageId),
}

pub(super) struct Task {
    pub plan: Plan,
    pub steps_done: usize,
    pub failures: u32,
}

impl Server {
    pub fn wake(&mut self, session: &SessionId) {
        if let Some(run) = self.runs.get_mut(session) {
            run.woken_again |= run.stopping;
            return;
        }
        let run = ScriptedRun { due: Some(self.clock.after(BEAT)), ..ScriptedRun::default() };
        self.runs.insert(session.clone(), run);
        self.emit(session, SessionEvent::RunStarted);
    }

    pub(super) fn interrupt(&mut self, session: &SessionId) {
        if let Some(run) = self.runs.get_mut(session) {
            (run.stopping, run.woken_again) = (true, false);
            run.due = Some(self.clock.after(BEAT));
        }
    }

    pub(super) fn schedule(&mut self, session: &SessionId, stage: Stage, wait: Duration) {
        if let Some(run) = self.runs.get_mut(session).filter(|run| !run.stopping) {
            (run.stage, run.due) = (stage, Some(self.clock.after(wait)));
        }
    }

    pub(super) fn continue_run(&mut self, session: &SessionId) {
        let Some(run) = self.runs.get_mut(session) else { return };
        run.due = None;
        if run.stopping {
            let woken_again = run.woken_again;
            self.stop_now(session);
            if woken_again {
                self.wake(session);
            }
            return;
        }
        match &run.stage {
            Stage::BetweenSteps => self.take_input(session),
            Stage::Streaming => self.stream(session),
            Stage::RunningTools => self.end_step_if_done(session),
            Stage::Retrying => self.ask_model(session),
            Stage::Compacting(_) => {
                self.end_compaction(session, None);
                self.schedule(session, Stage::BetweenSteps, BEAT);
            }
        }
    }

    /// Takes every steer, or one queued item if the model would otherwise stop.
    fn take_input(&mut self, session: &SessionId) {
        if let Err(error) = self.agent(session) {
            return self.end_run(session, Outcome::Failed, Some(error));
        }
        loop {
            let would_stop = self.runs.get(session).is_some_and(|run| run.task.is_none());
            let item = match self.deliver(session, Delivery::Steer) {
                None if would_stop => self.deliver(session, Delivery::Queue),
                item => item,
            };
            match item.map(|item| (item.id, item.content)) {
                Some((_, InboxContent::User(prompt))) => self.set_task(session, &prompt.text),
                Some((_, InboxContent::Synthetic(text))) => self.set_task(session, &text),
                Some((id, _)) => return self.start_compaction(session, id),
                None if would_stop => return self.end_run(session, Outcome::Succeeded, None),
                None => return self.ask_model(session),
            }
        }
    }

    pub(super) fn set_task(&mut self, session: &SessionId, prompt: &str) {
        let rehearsed = self.rehearsed.get(prompt.trim_start_matches(SUBAGENT_PREAMBLE));
        let written = self.author.as_mut().and_then(|author| author(prompt)).map(Plan::from);
        let plan = written.or(rehearsed.cloned()).unwrap_or_else(|| Plan::for_prompt(prompt));
        if let Some(run) = self.runs.get_mut(session) {
            run.task = Some(Task { plan, steps_done: 0, failures: 0 });
        }
    }

    pub(super) fn agent(&self, session: &SessionId) -> Result<String, RunError> {
        let picked = self.records.get(session).and_then(|record| record.info.agent.as_ref());
        let agent = self.catalog.agents.iter().find(|it| picked.is_none_or(|id| it.id == *id));
        agent.map(|agent| agent.id.clone()).ok_or_else(|| {
            let name = picked.map_or("", String::as_str);
            RunError::new("unknown", format!("Agent not found: \"{name}\""))
        })
    }

    pub(super) fn model(&self, session: &SessionId, agent: &str) -> Result<ModelRef, RunError> {
        let no_route = |message: String| RunError::new("provider.no-route", message);
        let picked = self.records.get(session).and_then(|record| record.info.model.as_ref());
        let agent = self.catalog.agents.iter().find(|it| it.id == agent);
        let model = (picked.or(agent.and_then(|agent| agent.model.as_ref())))
            .or(self.catalog.default_model.as_ref())
            .ok_or_else(|| no_route("No model is available".into()))?;
        let name = format!("{}/{}", model.provider, model.id);
        let offered = (self.catalog.models.iter())
            .find(|it| it.reference.provider == model.provider && it.reference.id == model.id)
            .ok_or_else(|| no_route(format!("Model unavailable: {name}")))?;
        match &model.variant {
            Some(variant) if !offered.variants.contains(variant) => {
                Err(no_route(format!("Variant unavailable for {name}: {variant}")))
            }
            _ => Ok(model.clone()),
        }
    }

    fn start_compaction(&mut self, session: &SessionId, id: MessageId) {
        let mut compaction = Compaction::default();
        compaction.running = true;
        self.append(session, id.clone(), Body::Compaction(compaction));
        for word in scripts::words(scripts::COMPACTION) {
            self.emit(session, SessionEvent::CompactionDelta(word.into()));
        }
        self.schedule(session, Stage::Compacting(id), COMPACTION_TIME);
    }

    fn end_compaction(&mut self, session: &SessionId, error: Option<RunError>) {
        let Some(ScriptedRun { stage: Stage::Compacting(id), .. }) = self.runs.get(session) else {
            return;
        };
        let mut compaction = Compaction::default();
        compaction.summary = if error.is_none() { scripts::COMPACTION } else { "" }.into();
        compaction.error = error;
        let mut messages =
            self.records.get_mut(session).into_iter().flat_map(|it| &mut it.messages);
        if let Some(message) = messages.rfind(|message| message.id == *id) {
            message.body = Body::Compaction(compaction.clone());
        }
        self.emit(session, SessionEvent::CompactionEnded(compaction));
    }

    /// Ends the run as interrupted and leaves the inbox parked.
    pub(super) fn stop_now(&mut self, session: &SessionId) {
        if self.runs.contains_key(session) {
            self.end_compaction(session, Some(super::aborted("Compaction interrupted")));
            self.abort_step(session);
            self.end_run(session, Outcome::Interrupted, None);
        }
    }

    /// After a refusal the run ends without an idle message, an outcome or a time.
    pub(super) fn abandon_run(&mut self, session: &SessionId) {
        self.abort_step(session);
        self.close_run(session, RunEnd::new(Outcome::Interrupted), None);
        self.carry_on(session);
    }

    pub(super) fn fail_run(&mut self, session: &SessionId, error: RunError) {
        self.end_run(session, Outcome::Failed, Some(error));
        self.carry_on(session);
    }

    /// Starts a run for what waits in the inbox. That follows every end but a stop.
    fn carry_on(&mut self, session: &SessionId) {
        if self.records.get(session).is_some_and(|record| !record.inbox.is_empty()) {
            self.wake(session);
        }
    }

    fn end_run(&mut self, session: &SessionId, outcome: Outcome, error: Option<RunError>) {
        let (id, now): (MessageId, _) = (self.new_id("msg"), self.now());
        let mut end = RunEnd::new(outcome);
        end.error = error;
        if let Some(record) = self.records.get_mut(session) {
            record.unfinished_step().into_iter().for_each(|step| step.retry = None);
            record.messages.push(Message::new(id.clone(), now, Body::Idle(end.clone())));
            (record.info.idle, record.info.outcome) = (Some(now), Some(outcome));
        }
        self.close_run(session, end, Some(id));
    }

    fn close_run(&mut self, session: &SessionId, end: RunEnd, message: Option<MessageId>) {
        self.runs.remove(session);
        if let Some(record) = self.records.get_mut(session) {
            record.asks.clear();
        }
        self.emit(session, SessionEvent::RunEnded(end.clone(), message));
        self.report_to_parent(session, &end);
    }
}
