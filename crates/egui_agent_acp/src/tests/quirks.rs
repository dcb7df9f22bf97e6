//! What real agents do that the recordings lack: they start as recorded, and go on as written here.

use std::time::Duration;

use egui_agent_state::{
    Link,
    backend::{ErrorKind, Remedy},
    model::{Attachment, Decision, Delivery, Outcome, Prompt, ToolStatus},
};
use serde_json::json;

use super::{
    Rig,
    recording::{ALL, Agent::*, Playback},
};

#[test]
fn a_sign_in_waits_for_the_user_and_offers_what_the_agent_has() {
    let refused = |agent, code: i64| {
        let mut it = Playback::new(agent, Rig::new());
        it.answers.push(("session/new", json!({ "error": { "code": code, "message": "No key" } })));
        it.play();
        it
    };
    assert_eq!(refused(Vibe, -32000).offline_error().kind, ErrorKind::SignedOut);
    let remedy = refused(OpenCode, -32603).offline_error().remedy.clone();
    assert_eq!(remedy, Some(Remedy::Run("agent --login".into())));

    let it = &mut refused(Gemini, -32000);
    it.wait(Duration::from_secs(600));
    let ended = it.offline_error().ended.clone().unwrap();
    let methods: Vec<_> = ended.sign_in.iter().map(|it| &*it.id).collect();
    assert_eq!(
        (methods, &*ended.output),
        (vec!["oauth-personal", "gemini-api-key", "vertex-ai"], "last words")
    );
    assert_eq!(it.written(), None);
    it.answers.pop();
    it.state.sign_in("vertex-ai".into());
    it.play();
    assert_eq!(it.requests("authenticate")[0]["params"]["methodId"], "vertex-ai");
    assert_eq!(*it.state.link(), Link::Online);
}

#[test]
fn commands_may_have_spaces_and_signs_in_their_names() {
    let it = &mut Playback::start(Gemini);
    it.say("#think:2");
    let names = ["memory show", "$review", "skill:deploy"];
    let commands = names.map(|name| json!({ "name": name, "description": "" }));
    it.update(
        json!({ "sessionUpdate": "available_commands_update", "availableCommands": commands }),
    );
    let session = &it.session();
    assert!(
        it.state
            .picks()
            .catalog(Some(session))
            .unwrap()
            .commands
            .iter()
            .map(|it| &it.name)
            .eq(names)
    );
    for typed in names.map(|name| format!("/{name} now")) {
        it.state.draft_mut(Some(session)).type_over(0..0, &typed);
        it.state.composer_mut().submit(Some(session), false);
        it.play();
        let sent = &it.requests("session/prompt").last().unwrap()["params"]["prompt"];
        assert_eq!(*sent, json!([{ "type": "text", "text": typed }]));
        it.end_turn("end_turn");
    }
}

#[test]
fn a_command_that_would_run_unseen_is_refused_and_stays_in_the_draft() {
    let it = &mut Playback::start(OpenCode);
    it.say("#think:2");
    let session = &it.session();
    it.state.draft_mut(Some(session)).type_over(0..0, "/init now");
    it.state.composer_mut().submit(Some(session), false);
    it.play();
    assert_eq!(
        (it.requests("session/prompt").len(), it.state.draft(Some(session)).text()),
        (1, "/init now")
    );
}

#[test]
fn a_title_may_come_after_the_turn_and_yields_to_the_users() {
    let it = &mut Playback::start(Vibe);
    it.say("#think:2");
    let title_after = |it: &mut Playback, title: &str| {
        it.update(json!({ "sessionUpdate": "session_info_update", "title": title }));
        it.state.sessions().get(&it.session()).unwrap().title.clone()
    };
    assert_eq!(title_after(it, "Late"), "Late");
    let session = it.session();
    it.state.rename(&session, "Mine");
    it.play();
    assert_eq!(title_after(it, "Later"), "Mine");
}

#[test]
fn an_option_that_comes_with_a_model_is_offered_with_it() {
    let it = &mut Playback::start(OpenCode);
    it.say("#think:2");
    let select = |id: &str, category: &str, values: [&str; 2]| {
        let options = values.map(|it| json!({ "value": it, "name": it }));
        json!({ "id": id, "name": id, "category": category, "type": "select", "currentValue": values[0], "options": options })
    };
    let model = select("model", "model", ["scripted/thinker", "scripted/basic"]);
    // Vibe has its own name for the category.
    for (category, level) in [("thought_level", "high"), ("thinking", "max")] {
        let options = [model.clone(), select("effort", category, ["low", level])];
        it.update(json!({ "sessionUpdate": "config_option_update", "configOptions": options }));
        let catalog = it.state.picks().catalog(None).unwrap();
        let variants: Vec<_> = catalog.models.iter().map(|it| it.variants.join(",")).collect();
        assert_eq!((variants, catalog.options.len()), (vec![String::new(), level.into()], 0));
    }
}

#[test]
fn stop_answers_an_open_permission_and_the_turn_is_no_failure() {
    for agent in ALL {
        let it = &mut Playback::start(agent);
        it.say("#permission");
        it.leave_script();
        it.stop();
        assert_eq!(it.heard.last().unwrap()["result"]["outcome"]["outcome"], "cancelled");
        assert_eq!((it.ask(), it.requests("session/cancel").len()), (None, 1));
        let call = it.calls()[0].id.clone();
        let end_call = |it: &mut Playback, status: &str| {
            it.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": call, "status": status }));
        };
        if agent == Vibe {
            it.answer(json!({ "error": { "code": -32603, "message": "Internal error" } }));
            end_call(it, "failed");
        } else {
            it.hear(json!({ "method": "$/cancel_request", "params": { "requestId": 0 } }));
            end_call(it, if agent == Gemini { "completed" } else { "failed" });
            it.end_turn("cancelled");
        }
        assert_eq!(it.last_end().outcome, Outcome::Interrupted);
        let call = it.calls()[0];
        assert_eq!((call.status, call.failure()), (ToolStatus::Failed, None), "{agent:?}");
    }
}

#[test]
fn a_request_that_the_agent_withdraws_goes_away() {
    let it = &mut Playback::start(OpenCode);
    it.say("#permission");
    it.hear(json!({ "method": "$/cancel_request", "params": { "requestId": 0 } }));
    assert_eq!(it.ask(), None);
}

#[test]
fn a_stopped_command_that_runs_on_reports_to_its_own_card() {
    let it = &mut Playback::start(Codex);
    it.say("#permission");
    it.leave_script();
    let (ask, call) = (it.ask().unwrap(), it.calls()[0].id.clone());
    it.state.decide(&ask.id, Decision::Once);
    it.stop();
    it.end_turn("cancelled");
    it.say("#think:2");
    it.say("Go on");
    let meta =
        json!({ "terminal_output_delta": { "data": "late" }, "terminal_exit": { "exit_code": 3 } });
    it.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": call, "status": "failed", "_meta": meta }));
    let [call] = it.calls()[..] else { panic!("{:?}", it.calls()) };
    assert_eq!((&*call.output, call.details.exit), ("late", Some(3)));
}

#[test]
fn an_agent_that_never_ends_a_stopped_turn_is_ended() {
    let it = &mut Playback::start(Gemini);
    it.say("Hello");
    it.stop();
    it.wait(Duration::from_secs(20));
    assert_eq!((it.offline_error().kind, it.pipe.borrow().life), (ErrorKind::Unresponsive, None));
}

#[test]
fn a_retry_is_shown_as_one_and_repeats_no_text() {
    for agent in ALL {
        let it = &mut Playback::start(agent);
        it.say("Hello");
        it.write("message", "One ");
        let in_meta = |meta| json!({ "sessionUpdate": "session_info_update", "_meta": meta });
        match agent {
            Codex => it.update(in_meta(
                json!({ "codex": { "error": { "willRetry": true, "message": "Cut" } } }),
            )),
            OpenCode => {
                it.update(in_meta(json!({ "opencode/retry": { "error": { "message": "Cut" } } })))
            }
            Gemini => it.write("thought", "[Retry 1/10] Cut. Retrying in 6s..."),
            Vibe => {
                let params = json!({ "sessionId": it.session().as_str(), "detail": "Cut" });
                it.hear(json!({ "method": "_session/retrying", "params": params }));
            }
        }
        assert_eq!(it.state.sessions().retry(&it.session()).unwrap().error.message, "Cut");
        it.write("message", if agent == OpenCode { "two" } else { "One two" });
        assert_eq!(it.state.sessions().retry(&it.session()), None);
        it.end_turn("end_turn");
        assert_eq!(it.answers(), "One two", "{agent:?}");
    }
}

#[test]
fn a_failure_that_ends_like_an_answer_is_a_failure_and_pauses_the_queue() {
    let it = &mut Playback::start(Codex);
    it.say("Hello");
    it.post(Prompt::new("Next"), Delivery::Queue);
    let meta = json!({ "codex": { "threadStatus": { "type": "systemError" } } });
    it.update(json!({ "sessionUpdate": "session_info_update", "_meta": meta }));
    it.write("message", "Refused\n");
    it.end_turn("end_turn");
    assert_eq!((&*it.last_end().error.as_ref().unwrap().message, &*it.answers()), ("Refused", ""));
    assert!(it.state.queue().is_paused(&it.session()) && it.queued() == ["Next"]);
}

#[test]
fn an_image_never_goes_beside_a_resource() {
    let it = &mut Playback::start(Gemini);
    let mut prompt = Prompt::new("Look");
    for (name, data) in [("a.png", &b"\x89PNG\r\n\x1a\n"[..]), ("b.txt", b"notes")] {
        let mut file = Attachment::new(name);
        file.data = Some(data.into());
        prompt.files.push(file);
    }
    it.post(prompt, Delivery::Steer);
    it.play();
    let blocks = it.requests("session/prompt")[0]["params"]["prompt"].as_array().unwrap();
    assert!(blocks.iter().map(|block| &block["type"]).eq(["text", "text", "image", "text"]));
}

#[test]
fn what_is_unknown_or_damaged_breaks_nothing() {
    let it = &mut Playback::start(Codex);
    it.say("Hello");
    it.write("message", "One ");
    it.update(json!({ "sessionUpdate": "of_a_later_version", "content": 7 }));
    it.update(json!({ "sessionUpdate": "agent_message_chunk" }));
    it.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": "never announced" }));
    let broken = json!({ "id": null, "error": { "code": -32700, "message": "Parse error" } });
    [json!([]), json!("text"), json!({}), json!({ "id": 4711 }), broken]
        .into_iter()
        .for_each(|line| it.hear(line));
    it.write("message", "two");
    it.end_turn("end_turn");
    assert_eq!((&*it.answers(), it.last_end().outcome), ("One two", Outcome::Succeeded));
}

#[test]
fn a_session_that_another_program_has_open_shows_what_is_known_and_says_why() {
    let mut first = Playback::start(Codex);
    first.say("#think:2");
    let it = &mut Playback::new(Codex, first.another());
    drop(first);
    it.answers.push((
        "session/load",
        json!({ "error": { "code": -32600, "message": "Open elsewhere" } }),
    ));
    it.play();
    assert_eq!(it.answers(), "It is 42.");
    assert_eq!(it.messages().next_back().unwrap().summary.as_deref(), Some("Open elsewhere"));

    it.say("Hello");
    assert_eq!((it.queued(), it.last_end().outcome), (vec!["Hello"], Outcome::Failed));
    assert!(it.requests("session/prompt").is_empty());
}
