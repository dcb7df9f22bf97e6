//! One response of the scripted model, streamed word by word.

use std::{collections::VecDeque, time::Duration};

use egui_agent_state::{
    backend::{SessionEvent, StepEnd, StepEvent, TextKind},
    model::{Body, Message, MessageId, Part, Retry, RunError, SessionId, Step, TextPart, Tokens},
};

use super::{
    Server,
    run::{BEAT, Stage},
    tools::OpenCall,
};
use crate::scripts::{self, Failure};

const FIRST_BACKOFF: Duration = Duration::from_secs(2);
const MOST_ATTEMPTS: u32 = 5;
const CONTINUE: &str = "The previous response was interrupted. \
    Continue from where you left off without repeating completed content.";

pub(super) struct OpenStep {
    pub id: MessageId,
    pub calls: Vec<OpenCall>,
    pub changed_files: Vec<String>,
    script: scripts::Step,
    words: VecDeque<(TextKind, String)>,
    /// What has been streamed of the open text. Lists do not have it.
    text: Option<(TextKind, String)>,
}

impl Server {
    pub(super) fn open_step(&mut self, session: &SessionId) -> Option<&mut OpenStep> {
        self.runs.get_mut(session)?.step.as_mut()
    }

    /// Applies a change to the stored form of the open step, and announces it.
    pub(super) fn change_step(
        &mut self,
        session: &SessionId,
        event: StepEvent,
        change: impl FnOnce(&mut Step),
    ) {
        let Some(id) = self.open_step(session).map(|step| step.id.clone()) else { return };
        let mut messages =
            self.records.get_mut(session).into_iter().flat_map(|it| &mut it.messages);
        if let Some(Body::Assistant(step)) = messages.rfind(|it| it.id == id).map(|it| &mut it.body)
        {
            change(step);
        }
        self.emit(session, SessionEvent::Step(id, event));
    }

    /// Starts a step, or starts the open one again under the same id.
    pub(super) fn ask_model(&mut self, session: &SessionId) {
        let picks = self.agent(session).and_then(|agent| Ok((self.model(session, &agent)?, agent)));
        let (model, agent) = match picks {
            Ok(picks) => picks,
            Err(error) => return self.fail_run(session, error),
        };
        let (fresh_id, now): (MessageId, _) = (self.new_id("msg"), self.now());
        let (Some(run), Some(record)) = (self.runs.get_mut(session), self.records.get_mut(session))
        else {
            return;
        };
        let Some(task) = &run.task else { return };
        // A revert may have deleted the step that was to be retried.
        let retried = run.step.take().map(|step| step.id).filter(|id| record.index(id).is_ok());
        let id = retried.unwrap_or_else(|| {
            record.unfinished_step().into_iter().for_each(|step| step.completed = Some(now));
            let body = Body::Assistant(Box::default());
            record.messages.push(Message::new(fresh_id.clone(), now, body));
            fresh_id
        });
        // After a retry it dates from the new attempt.
        if let Some(message) = record.messages.iter_mut().rfind(|message| message.id == id) {
            message.created = now;
        }
        let script = task.plan.step(task.steps_done);
        let failure = task.plan.failure.clone().filter(|it| u64::from(task.failures) < it.times);
        let texts = [(TextKind::Reasoning, &script.reasoning), (TextKind::Text, &script.text)];
        let words = (texts.into_iter())
            .flat_map(|(kind, text)| scripts::words(text).map(move |word| (kind, word.into())))
            .take(script.cut_after.unwrap_or(usize::MAX))
            .collect();
        let (calls, changed_files) = (Vec::new(), Vec::new());
        run.step = Some(OpenStep { id, calls, changed_files, script, words, text: None });

        let started = StepEvent::Started(agent.clone(), Some(model.clone()));
        self.change_step(session, started, |step| {
            (step.agent, step.model, step.retry) = (agent, Some(model), None);
        });
        match failure {
            Some(failure) => self.provider_failed(session, &failure),
            None => self.schedule(session, Stage::Streaming, BEAT),
        }
    }

    pub(super) fn stream(&mut self, session: &SessionId) {
        let now = self.now();
        let Some(step) = self.open_step(session) else { return };
        let Some((kind, word)) = step.words.pop_front() else { return self.end_stream(session) };
        let pause = step.script.pause;
        if step.text.as_ref().is_none_or(|(open, _)| *open != kind) {
            self.end_text(session);
            let mut part = TextPart::new("");
            part.streaming = true;
            self.change_step(session, StepEvent::TextStarted(kind, 0), |step| {
                step.parts.push(if kind == TextKind::Reasoning {
                    part.started = Some(now);
                    Part::Reasoning(part)
                } else {
                    Part::Text(part)
                });
            });
        }
        if let Some(step) = self.open_step(session) {
            step.text.get_or_insert((kind, String::new())).1.push_str(&word);
        }
        self.change_step(session, StepEvent::TextDelta(kind, 0, word), |_| ());
        self.schedule(session, Stage::Streaming, pause);
    }

    fn end_text(&mut self, session: &SessionId) {
        let now = self.now();
        let Some((kind, text)) = self.open_step(session).and_then(|step| step.text.take()) else {
            return;
        };
        self.change_step(session, StepEvent::TextEnded(kind, 0, text.clone()), |step| {
            if let Some(Part::Text(part) | Part::Reasoning(part)) = step.parts.last_mut() {
                (part.text, part.streaming) = (text, false);
                part.completed = part.started.map(|_| now);
            }
        });
    }

    fn end_stream(&mut self, session: &SessionId) {
        self.end_text(session);
        let Some(step) = self.open_step(session) else { return };
        if step.script.cut_after.is_some() {
            return self.connection_cut(session);
        }
        let calls = step.script.calls.clone();
        self.schedule(session, Stage::RunningTools, BEAT);
        for call in calls {
            self.call_tool(session, call);
        }
    }

    pub(super) fn end_step_if_done(&mut self, session: &SessionId) {
        let Some(step) = self.open_step(session).filter(|step| step.calls.is_empty()) else {
            return;
        };
        let (usage, goes_on) = (step.script.usage(), !step.script.calls.is_empty());
        let mut tokens = Tokens::default();
        (tokens.input, tokens.cache_read) = (usage.prompt - usage.cached, usage.cached);
        (tokens.output, tokens.reasoning) = (usage.completion - usage.reasoning, usage.reasoning);
        let cost = crate::project::cost(&tokens);
        let mut end = StepEnd::default();
        (end.cost, end.tokens) = (cost, Some(tokens));
        self.end_step(session, end);
        if let Some(run) = self.runs.get_mut(session) {
            run.step = None;
            run.task = run.task.take().filter(|_| goes_on);
            run.task.iter_mut().for_each(|task| task.steps_done += 1);
        }
        if let Some(record) = self.records.get_mut(session) {
            record.info.cost += cost;
            let total = record.info.cost;
            self.emit(session, SessionEvent::Cost(total));
        }
        self.schedule(session, Stage::BetweenSteps, BEAT);
    }

    /// Keeps the text so far. A step that waits for a retry is left unfinished until the next.
    pub(super) fn abort_step(&mut self, session: &SessionId) {
        if self.runs.get(session).is_some_and(|run| run.stage != Stage::Retrying) {
            self.end_text(session);
            self.abort_calls(session);
            self.fail_step(session, super::aborted("Step interrupted"));
        }
    }

    fn fail_step(&mut self, session: &SessionId, error: RunError) {
        let mut end = StepEnd::default();
        end.error = Some(error);
        self.end_step(session, end);
    }

    fn end_step(&mut self, session: &SessionId, mut end: StepEnd) {
        let now = self.now();
        let Some(step) = self.open_step(session) else { return };
        end.changed_files = std::mem::take(&mut step.changed_files);
        self.change_step(session, StepEvent::Ended(end.clone()), |step| {
            (step.completed, step.error) = (Some(now), end.error);
            (step.cost, step.tokens, step.changed_files) =
                (end.cost, end.tokens, end.changed_files);
        });
    }

    fn provider_failed(&mut self, session: &SessionId, failure: &Failure) {
        let Some(task) = self.runs.get_mut(session).and_then(|run| run.task.as_mut()) else {
            return;
        };
        task.failures += 1;
        let failures = task.failures;
        let (kind, is_passing) = match failure.status {
            429 => ("provider.rate-limit", true),
            500.. => ("provider.internal", true),
            _ => ("provider.invalid-request", false),
        };
        let mut error = RunError::new(kind, failure.message);
        error.status = Some(failure.status);
        if is_passing && failures < MOST_ATTEMPTS {
            let wait = failure.retry_after.unwrap_or(FIRST_BACKOFF * 2_u32.pow(failures - 1));
            self.announce_retry(session, failures + 1, wait, error);
            self.schedule(session, Stage::Retrying, wait);
        } else {
            self.fail_step(session, error.clone());
            self.fail_run(session, error);
        }
    }

    /// Handles a cut after output has begun: the step fails, and a new one is asked to continue.
    fn connection_cut(&mut self, session: &SessionId) {
        let error = RunError::new("provider.invalid-output", "The stream ended too early");
        self.fail_step(session, error.clone());
        self.announce_retry(session, 2, FIRST_BACKOFF, error);
        if let Some(run) = self.runs.get_mut(session) {
            run.step = None;
        }
        let id = self.new_id("msg");
        self.append(session, id, Body::System(CONTINUE.into()));
        self.set_task(session, CONTINUE);
        self.schedule(session, Stage::BetweenSteps, FIRST_BACKOFF);
    }

    fn announce_retry(&mut self, session: &SessionId, attempt: u32, wait: Duration, why: RunError) {
        let retry = Retry::new(attempt, self.clock.after(wait).stamp(), why);
        self.change_step(session, StepEvent::Retrying(retry.clone()), |it| it.retry = Some(retry));
    }
}
