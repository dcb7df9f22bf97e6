use std::collections::BTreeSet;

use egui_agent_state::{
    backend::Event,
    model::{Body, Message, Part, SessionId},
};

use super::{Replay, traces};
use crate::wire::{self, Fields as _};

#[test]
fn events_fold_to_the_messages_that_the_server_lists() {
    let mut differences = Vec::new();
    let mut compared = 0;
    for (name, lines) in traces() {
        let mut replay = Replay::new();
        for line in lines {
            let Some(session) = line["session"].id::<SessionId>() else {
                replay.feed(&line.to_string());
                continue;
            };
            let listed = line["listed"].each(|json| Some(wire::message(&json.to_string())));
            let transcript = replay.state.transcript(&session).expect(&name);
            let folded: Vec<_> = transcript.range(..).map(|(_, message)| message.clone()).collect();
            let ids = |list: &[Message]| list.iter().map(|m| m.id.clone()).collect::<Vec<_>>();
            assert_eq!(ids(&folded), ids(&listed), "{name}");
            for (folded, listed) in folded.into_iter().zip(listed) {
                assert!(!matches!(listed.body, Body::Unknown(_)), "{name}: {listed:?}");
                let (folded, listed) = (as_stored(folded), as_stored(listed));
                if folded != listed {
                    differences.push(format!("{name}\n folded {folded:?}\n listed {listed:?}"));
                }
                compared += 1;
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(compared > 100, "only {compared} messages were compared");
}

/// Leaves out what only events tell: the times of a text, and a finished tool's process.
fn as_stored(mut message: Message) -> Message {
    if let Body::Assistant(step) = &mut message.body {
        for part in &mut step.parts {
            match part {
                Part::Text(text) => (text.started, text.completed) = (None, None),
                Part::Tool(call) => call.details.shell = None,
                _ => {}
            }
        }
    }
    message
}

#[test]
fn every_recorded_event_is_read_and_only_those_without_news_are_passed_over() {
    let mut passed_over = BTreeSet::new();
    let mut kinds = BTreeSet::new();
    for line in traces().into_iter().flat_map(|(_, lines)| lines) {
        let Some(kind) = line["type"].owned() else { continue };
        let events = super::events(&line.to_string());
        assert!(!events.contains(&Event::Unreadable), "{line}");
        if events == [Event::Heartbeat] && kind.starts_with("session.") {
            passed_over.insert(kind.clone());
        }
        kinds.insert(kind);
    }
    let expected =
        ["session.instructions.updated", "session.step.streamed", "session.tool.input.ended"];
    assert_eq!(Vec::from_iter(passed_over), expected);
    assert_eq!(kinds.len(), 64, "the traces hold every kind that was seen: {kinds:?}");
}
