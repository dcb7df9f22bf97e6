//! Applies events to messages. An event may arrive again after a snapshot that already holds it,
//! so nothing here undoes progress.

use super::{Change, Position, Transcript};
use crate::{
    backend::{SessionEvent, StepEvent, TextKind, ToolEvent},
    model::{Body, Message, MessageId, Part, Step, TextPart, Timestamp, ToolCall, ToolStatus},
};

impl Transcript {
    /// Returns `false` if the event is about a message that is not here.
    pub(super) fn fold(&mut self, at: Timestamp, event: &SessionEvent) -> bool {
        match event {
            SessionEvent::Appended(message) => self.push(message.clone()),
            SessionEvent::RunEnded(end, Some(id)) => {
                if self.position(id).is_none() {
                    self.edit_open_step(|step| step.retry = None);
                }
                self.push(Message::new(id.clone(), at, Body::Idle(end.clone())));
            }
            SessionEvent::Step(id, event) => return self.fold_step(id, at, event),
            SessionEvent::ShellEnded(ended) => {
                let is_it =
                    |body: &Body| matches!(body, Body::Shell(it) if it.shell == ended.shell);
                return self.edit_last(is_it, |body| *body = Body::Shell(ended.clone()));
            }
            SessionEvent::CompactionDelta(delta) => {
                self.edit_last(is_running_compaction, |body| {
                    if let Body::Compaction(compaction) = body {
                        compaction.summary.push_str(delta);
                    }
                });
            }
            SessionEvent::CompactionEnded(ended) => {
                let finish = |body: &mut Body| *body = Body::Compaction(ended.clone());
                return self.edit_last(is_running_compaction, finish);
            }
            SessionEvent::RevertCommitted(from) => {
                if let Some(position) = self.position(from) {
                    self.remove(position..);
                }
                // The boundary may lie in a gap, and a replayed event may have outlived it.
                return false;
            }
            _ => {}
        }
        true
    }

    fn edit_last(&mut self, is_it: impl Fn(&Body) -> bool, edit: impl FnOnce(&mut Body)) -> bool {
        let found = self.messages.iter_mut().rev().find(|(_, message)| is_it(&message.body));
        let Some((&position, message)) = found else { return false };
        edit(&mut message.body);
        self.log(Change::Updated(position));
        true
    }

    pub(super) fn step_mut(&mut self, position: Position) -> Option<&mut Step> {
        match &mut self.messages.get_mut(&position)?.body {
            Body::Assistant(step) => Some(step),
            _ => None,
        }
    }

    /// Edits the newest response if it has not ended.
    fn edit_open_step(&mut self, edit: impl FnOnce(&mut Step)) {
        let newest = self.messages.iter_mut().rev().find_map(|(position, message)| {
            let Body::Assistant(step) = &mut message.body else { return None };
            Some((*position, step))
        });
        if let Some((position, step)) = newest.filter(|(_, step)| step.completed.is_none()) {
            edit(step);
            self.log(Change::Updated(position));
        }
    }

    fn start_step(&mut self, id: &MessageId, at: Timestamp) {
        match self.position(id).and_then(|position| self.messages.get_mut(&position)) {
            // After a retry it dates from the new attempt.
            Some(message) => message.created = message.created.max(at),
            None => {
                // A crash or a stopped retry leaves a response without an event for its end.
                self.edit_open_step(|step| {
                    step.retry = None;
                    complete(step, at);
                });
                self.push(Message::new(id.clone(), at, Body::Assistant(Box::default())));
            }
        }
    }

    fn fold_step(&mut self, id: &MessageId, at: Timestamp, event: &StepEvent) -> bool {
        if matches!(event, StepEvent::Started(..)) {
            self.start_step(id, at);
        }
        let Some(position) = self.position(id) else { return false };
        let Some(step) = self.step_mut(position) else { return true };
        let mut change = Change::Updated(position);
        match event {
            StepEvent::Started(agent, model) => {
                step.agent.clone_from(agent);
                step.model.clone_from(model);
                step.retry = None;
            }
            StepEvent::TextStarted(kind, ordinal) => _ = text_part(step, *kind, *ordinal, at),
            StepEvent::TextDelta(kind, ordinal, delta) => {
                let known_parts = step.parts.len();
                let Some((index, part)) = text_part(step, *kind, *ordinal, at) else {
                    return false;
                };
                if !part.streaming {
                    return true;
                }
                part.text.push_str(delta);
                if index < known_parts {
                    change = Change::TextGrew(position, index);
                }
            }
            StepEvent::TextEnded(kind, ordinal, text) => {
                let Some((_, part)) = text_part(step, *kind, *ordinal, at) else { return false };
                part.text = text.clone();
                part.streaming = false;
                if *kind == TextKind::Reasoning {
                    part.completed.get_or_insert(at);
                }
            }
            StepEvent::Tool(call, event) => {
                if !fold_tool(step, call, at, event) {
                    return false;
                }
            }
            StepEvent::Retrying(retry) => step.retry = Some(retry.clone()),
            StepEvent::Ended(end) => {
                complete(step, at);
                step.error.clone_from(&end.error);
                step.cost = end.cost;
                step.tokens = end.tokens;
                step.changed_files.clone_from(&end.changed_files);
            }
        }
        self.log(change);
        true
    }
}

fn complete(step: &mut Step, at: Timestamp) {
    step.completed.get_or_insert(at);
    for part in &mut step.parts {
        if let Part::Text(text) | Part::Reasoning(text) = part {
            text.streaming = false;
        }
    }
}

fn is_running_compaction(body: &Body) -> bool {
    matches!(body, Body::Compaction(compaction) if compaction.running)
}

/// The text of this kind and number with its index, added if it is the next one.
fn text_part(
    step: &mut Step,
    kind: TextKind,
    ordinal: usize,
    at: Timestamp,
) -> Option<(usize, &mut TextPart)> {
    let is_of_kind = |part: &Part| {
        matches!(
            (part, kind),
            (Part::Text(_), TextKind::Text) | (Part::Reasoning(_), TextKind::Reasoning)
        )
    };
    if step.parts.iter().filter(|part| is_of_kind(part)).count() == ordinal {
        let text = TextPart { streaming: true, ..TextPart::new("") };
        step.parts.push(match kind {
            TextKind::Text => Part::Text(text),
            TextKind::Reasoning => Part::Reasoning(TextPart { started: Some(at), ..text }),
        });
    }
    match step.parts.iter_mut().enumerate().filter(|(_, part)| is_of_kind(part)).nth(ordinal)? {
        (index, Part::Text(text) | Part::Reasoning(text)) => Some((index, text)),
        (_, Part::Tool(_)) => None,
    }
}

fn tool_part<'a>(step: &'a mut Step, id: &str) -> Option<&'a mut ToolCall> {
    step.parts.iter_mut().find_map(|part| match part {
        Part::Tool(call) if call.id == id => Some(&mut **call),
        _ => None,
    })
}

fn fold_tool(step: &mut Step, id: &str, at: Timestamp, event: &ToolEvent) -> bool {
    let Some(call) = tool_part(step, id) else {
        let ToolEvent::Started(name) = event else { return false };
        let call = ToolCall { started: Some(at), ..ToolCall::new(id, name.as_str()) };
        step.parts.push(Part::Tool(Box::new(call)));
        return true;
    };
    if call.status >= ToolStatus::Completed {
        return true;
    }
    match event {
        ToolEvent::Started(_) => {}
        ToolEvent::Called(input) => {
            call.input = input.clone();
            call.status = ToolStatus::Running;
        }
        ToolEvent::Progress(details) => call.details = details.clone(),
        ToolEvent::Succeeded(output, files, details) => {
            call.status = ToolStatus::Completed;
            call.completed = Some(at);
            call.output.clone_from(output);
            call.files.clone_from(files);
            call.details = details.clone();
        }
        ToolEvent::Failed(error) => {
            call.status = ToolStatus::Failed;
            call.completed = Some(at);
            call.error = Some(error.clone());
            call.details.shell = None;
        }
    }
    true
}

/// A snapshot has neither deltas nor progress, so `fresh` takes them from what was here before.
/// Text that a crash cut off stays empty on the server for good.
pub(super) fn keep_streamed(fresh: &mut Message, local: &Message) {
    match (&mut fresh.body, &local.body) {
        (Body::Assistant(fresh), Body::Assistant(local)) => {
            for parts in fresh.parts.iter_mut().zip(&local.parts) {
                match parts {
                    (Part::Text(fresh), Part::Text(local))
                    | (Part::Reasoning(fresh), Part::Reasoning(local))
                        if (fresh.streaming || fresh.text.is_empty())
                            && fresh.text.len() < local.text.len() =>
                    {
                        fresh.text.clone_from(&local.text);
                    }
                    (Part::Tool(fresh), Part::Tool(local))
                        if fresh.status < ToolStatus::Completed
                            && fresh.id == local.id
                            && fresh.details == Default::default() =>
                    {
                        fresh.details = local.details.clone();
                    }
                    _ => {}
                }
            }
        }
        (Body::Compaction(fresh), Body::Compaction(local))
            if fresh.running && fresh.summary.len() < local.summary.len() =>
        {
            fresh.summary.clone_from(&local.summary);
        }
        _ => {}
    }
}
