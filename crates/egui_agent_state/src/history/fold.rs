//! Applies events to messages. An event may arrive again after a snapshot that already holds it,
//! so nothing here undoes progress.

use super::{Change, Position, Transcript};
use crate::{
    backend::{SessionEvent, StepEvent, TextKind, ToolEvent},
    model::{
        Body, Message, MessageId, Part, Retry, Step, TextPart, Timestamp, ToolCall, ToolStatus,
    },
};

/// How many of the newest messages may be the response that is open.
const OPEN_STEP_REACH: usize = 200;

impl Transcript {
    /// Returns `false` if the event is about a message that is not here.
    pub(super) fn fold(&mut self, at: Timestamp, event: &SessionEvent) -> bool {
        let was_in_order = !self.drop_overtaken(event);
        self.fold_in_order(at, event) && was_in_order
    }

    /// A page can be so far ahead of the stream that events still append messages which precede
    /// it. That shows when the stream reaches the page's first message; says whether it did.
    fn drop_overtaken(&mut self, event: &SessionEvent) -> bool {
        let (SessionEvent::Appended(Message { id, .. })
        | SessionEvent::Delivered(id)
        | SessionEvent::RunEnded(_, Some(id))
        | SessionEvent::Step(id, StepEvent::Started(..))) = event
        else {
            return false;
        };
        let reached = self.page_ahead.take_if(|(first, _)| first == id);
        let Some(last) = reached.and_then(|(_, last)| self.position(&last)) else { return false };
        let before = self.len();
        self.remove(Position(last.0 + 1)..);
        let dropped_any = self.len() < before;
        if dropped_any {
            self.doubt_what_follows();
        }
        dropped_any
    }

    fn fold_in_order(&mut self, at: Timestamp, event: &SessionEvent) -> bool {
        match event {
            SessionEvent::Appended(message) => self.push(message.clone()),
            SessionEvent::RunEnded(end, Some(id)) => {
                self.edit_open_step(at, |step, _| step.retry = None);
                self.push(Message::new(id.clone(), at, Body::Idle(end.clone())));
            }
            SessionEvent::Step(id, event) => return self.fold_step(id, at, event),
            SessionEvent::ShellEnded(ended) => {
                let is_it =
                    |body: &Body| matches!(body, Body::Shell(it) if it.shell == ended.shell);
                // A snapshot may know more about the end than this event does.
                return self.edit_last(at, is_it, |body| {
                    if matches!(body, Body::Shell(it) if it.running) {
                        *body = Body::Shell(ended.clone());
                    }
                });
            }
            SessionEvent::CompactionDelta(delta) => {
                self.edit_last(at, is_running_compaction, |body| {
                    if let Body::Compaction(compaction) = body {
                        compaction.summary.push_str(delta);
                    }
                });
            }
            SessionEvent::CompactionEnded(ended) => {
                let finish = |body: &mut Body| *body = Body::Compaction(ended.clone());
                return self.edit_last(at, is_running_compaction, finish);
            }
            // A delivery whose content is known arrives here as `Appended`.
            SessionEvent::Delivered(id) if self.position(id).is_none() => self.doubt_what_follows(),
            SessionEvent::RevertCommitted(from) => {
                let (boundary, gaps) = (self.position(from), self.gaps().count());
                boundary.into_iter().for_each(|position| self.remove(position..));
                // A gap goes with the message below it, though its history may still be there.
                if boundary.is_none() || self.gaps().count() < gaps {
                    self.doubt_everything();
                }
                // The boundary may lie in a gap, and a replayed event may have outlived it.
                return false;
            }
            _ => {}
        }
        true
    }

    /// Skips messages that began after `at`, which a page ahead of the stream may hold.
    fn edit_last(
        &mut self,
        at: Timestamp,
        is_it: impl Fn(&Body) -> bool,
        edit: impl FnOnce(&mut Body),
    ) -> bool {
        let found = self.messages.iter_mut().rfind(|(_, it)| it.created <= at && is_it(&it.body));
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

    /// Edits the last response that began before `at`, if it is known not to have ended.
    /// `edit` is told when it began.
    fn edit_open_step(&mut self, at: Timestamp, edit: impl FnOnce(&mut Step, Timestamp)) {
        if self.doubtful_from.is_some() {
            return;
        }
        let newest = (self.range(..).rev().take(OPEN_STEP_REACH))
            .find(|(_, it)| it.created < at && matches!(it.body, Body::Assistant(_)))
            .map(|(position, message)| (position, message.created));
        if let Some((position, began)) = newest
            && let Some(step) = self.step_mut(position).filter(|step| step.completed.is_none())
        {
            edit(step, began);
            self.log(Change::Updated(position));
        }
    }

    fn start_step(&mut self, id: &MessageId, at: Timestamp) {
        match self.position(id).and_then(|position| self.messages.get_mut(&position)) {
            // After a retry it dates from the new attempt.
            Some(message) => message.created = message.created.max(at),
            None => {
                // A crash or a stopped retry leaves a response without an event for its end.
                self.edit_open_step(at, |step, began| {
                    step.retry = None;
                    if step.parts.iter().any(was_cut_off) {
                        step.interrupt(began);
                    } else {
                        complete(step, at);
                    }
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
                if step.completed.is_none() {
                    step.agent.clone_from(agent);
                    step.model.clone_from(model);
                }
                step.retry.take_if(|retry| step.completed.is_none_or(|end| retry.at <= end));
            }
            StepEvent::TextStarted(kind, ordinal) => {
                if let Some((_, part)) = text_part(step, *kind, *ordinal, at) {
                    part.gaps.retain(|_| !part.text.is_empty());
                }
            }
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
                (part.streaming, part.gaps) = (false, Vec::new());
                if *kind == TextKind::Reasoning {
                    part.completed.get_or_insert(at);
                }
            }
            StepEvent::Tool(call, event) => {
                if !fold_tool(step, call, at, event) {
                    return false;
                }
            }
            StepEvent::Retrying(retry) if is_over(retry, step) => {}
            StepEvent::Retrying(retry) => step.retry = Some(retry.clone()),
            StepEvent::Ended(end) => {
                complete(step, at);
                step.error.clone_from(&end.error);
                step.ran_out = end.ran_out;
                step.cost = end.cost;
                step.tokens = end.tokens;
                step.changed_files.clone_from(&end.changed_files);
                step.is_uncompared = end.is_uncompared;
            }
        }
        self.log(change);
        true
    }
}

/// A step that has ended keeps only the retry that follows its own failure.
fn is_over(retry: &Retry, step: &Step) -> bool {
    step.completed.is_some_and(|end| step.error.is_none() || retry.at <= end)
}

fn complete(step: &mut Step, at: Timestamp) {
    step.completed.get_or_insert(at);
    step.streaming_texts().for_each(|text| text.streaming = false);
}

fn was_cut_off(part: &Part) -> bool {
    match part {
        Part::Text(text) | Part::Reasoning(text) => text.streaming,
        Part::Tool(call) => call.was_cut_off(),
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
        // Its beginning is missing, unless this event is the one that begins it.
        let text = TextPart { streaming: true, gaps: vec![0], ..TextPart::new("") };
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

fn fold_tool(step: &mut Step, id: &str, at: Timestamp, event: &ToolEvent) -> bool {
    let Some(call) = step.calls_mut().find(|call| call.id == id) else {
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
        // One that was replayed on a snapshot knows less than that does.
        ToolEvent::Described(purpose) if purpose.subject.is_empty() && !call.input.is_null() => {
            call.purpose.kind = purpose.kind;
        }
        ToolEvent::Described(purpose) => call.purpose.clone_from(purpose),
        ToolEvent::Called(input) => {
            call.input = input.clone();
            call.status = ToolStatus::Running;
        }
        ToolEvent::Progress(details) => call.details = details.clone(),
        ToolEvent::Output(output, files) => {
            call.output.clone_from(output);
            call.files.clone_from(files);
        }
        ToolEvent::Succeeded(output, files, details) => {
            (call.status, call.completed) = match details.shell {
                Some(_) if details.background => (ToolStatus::Running, None),
                _ => (ToolStatus::Completed, Some(at)),
            };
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
