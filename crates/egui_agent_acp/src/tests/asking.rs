//! Requests for permission, and calls of the host's tools.

use std::time::Duration;

use egui_agent_state::{
    model::{AskKind, Covered, Decision, Reach},
    tools::Tool,
};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::recording::{ALL, Agent::Gemini, Playback};
use crate::{driver::Input, options::options};

#[test]
fn every_answer_of_the_recorded_agents_has_a_known_meaning() {
    for agent in ALL {
        let lines = Playback::start(agent).lines;
        for given in lines.iter().filter_map(|line| line["agent"]["params"].get("options")) {
            let all = options(&serde_json::from_value::<Vec<_>>(given.clone()).unwrap());
            assert!(all.iter().all(|option| option.reach.is_some()), "{all:?}");
        }
    }
}

#[test]
fn answers_are_ranked_narrowest_first_and_an_unknown_one_keeps_its_words() {
    let ranked = [
        ("Allow", "allow_once", Some(Reach::Once), Covered::Request),
        (
            "Allow tool \"look\" for this session",
            "allow_always",
            Some(Reach::Session),
            Covered::Named("look".into()),
        ),
        (
            "Allow all \"app\" server tools for this session",
            "allow_always",
            Some(Reach::Session),
            Covered::Server("app".into()),
        ),
        ("Always allow", "allow_always", Some(Reach::Always), Covered::Request),
        ("Allow all", "allow_always", None, Covered::Request),
        ("Deny", "reject_once", Some(Reach::Once), Covered::Request),
        ("Cancel", "reject_once", Some(Reach::Once), Covered::Run),
    ];
    let given =
        ranked.iter().rev().map(|it| json!({ "optionId": it.0, "name": it.0, "kind": it.1 }));
    let mut all = options(&serde_json::from_value::<Vec<_>>(given.collect()).unwrap());
    all.sort_by(|a, b| a.rank().cmp(&b.rank()));
    let all: Vec<_> = all.iter().map(|it| (&*it.label, it.reach, it.covers.clone())).collect();
    assert_eq!(all, ranked.map(|(label, _, reach, covers)| (label, reach, covers)));
}

#[test]
fn waiting_for_the_user_is_not_a_calls_duration() {
    for agent in ALL {
        let mut it = Playback::start(agent);
        it.say("#permission");
        it.wait(Duration::from_secs(300));
        let ask = it.ask().unwrap();
        it.state.decide(&ask.id, Decision::Once);
        it.play();
        let now = Some(it.backend.now);
        let times = |it: &Playback| (it.calls()[0].started, it.calls()[0].completed);
        assert_eq!((times(&it), times(&it.restart())), ((now, now), (now, now)), "{agent:?}");
    }
}

#[test]
fn a_call_of_a_hosts_tool_that_the_agent_gives_up_never_runs() {
    for hangs_up in [false, true] {
        let it = &mut Playback::start(Gemini);
        it.state.host_mut().add_tool(Tool::with_schema::<Value>("wipe", "", json!({})));
        it.say("Hello");
        let meta = json!({ "claudeCode": { "toolName": "mcp__hostapp__wipe" } });
        it.update(json!({ "sessionUpdate": "tool_call", "toolCallId": "c", "title": "wipe", "_meta": meta }));
        let params =
            json!({ "name": "wipe", "_meta": { "ai.opencode/sessionID": it.session().as_str() } });
        let message = json!({ "id": 1, "method": "tools/call", "params": params });
        let (reply, replied) = oneshot::channel();
        it.backend.handle(Input::Tool { session: 0, message, reply });
        it.pump();
        let ask = it.ask().unwrap();
        assert!(matches!(ask.kind, AskKind::Permission(_)));
        if hangs_up {
            drop(replied);
            it.wait(Duration::ZERO);
        } else {
            it.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": "c", "status": "failed" }));
        }
        assert_eq!((it.ask(), it.calls().len()), (None, 1));
        it.state.decide(&ask.id, Decision::Once);
        assert!(it.state.host_mut().next_call::<Value>().is_none());
    }
}
