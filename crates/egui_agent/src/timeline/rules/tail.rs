//! The rows after the last message, which say what is going on now.

use egui_agent_state::{Payload, SendStatus, Status, model::Part};

use super::{Key, Kind, Section, Slot, Source, span};

/// The sections, each with its text. `shown` are those of the last frame.
pub(super) fn plan<'a>(source: Source<'a>, shown: &[Section]) -> Vec<(Key, Kind, Option<&'a str>)> {
    let Source { state, session, transcript } = source;
    let mut plan = Vec::new();
    if state.sessions().get(session).is_some_and(|session| session.revert.is_some()) {
        plan.push((Key::new(0, Slot::Header), Kind::Reverted, None));
    }

    // A prompt for a busy session belongs to the queue panel. One for an idle session stays here
    // all the way through the inbox, so that it does not blink.
    let busy = state.is_busy(session);
    let is_echoed = |id| shown.iter().any(|it| matches!(&it.kind, Kind::Echo(echo) if echo == id));
    let accepted = state.queue(session).map(|(item, prompt)| (&item.id, prompt));
    let newest = transcript.messages().next_back();
    let accepted = accepted.filter(|_| state.queue_starts_run(session));
    let underway = state.sends(session).filter_map(|send| match (send.status(), send.payload()) {
        (SendStatus::Underway, Payload::Prompt(prompt)) if !send.is_held() => {
            Some((send.message(), prompt))
        }
        _ => None,
    });
    let mut echoes = accepted.chain(underway.filter(|(id, _)| !busy || is_echoed(*id)));
    if let Some((id, prompt)) = echoes.find(|(id, _)| transcript.position(id).is_none()) {
        plan.push((Key::new(1, Slot::Text), Kind::Echo(id.clone()), Some(prompt.text.as_str())));
    }

    let last_part = newest.and_then(span::step_of).and_then(|step| step.parts.last());
    let status = Key::new(2, Slot::Header);
    if state.retry(session).is_some() {
        plan.push((status, Kind::Retrying, None));
    } else if state.status(session) == Status::Working
        && !matches!(last_part, Some(Part::Text(text)) if text.streaming)
    {
        plan.push((status, Kind::Working, None));
    }
    plan
}
