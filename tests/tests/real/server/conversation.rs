//! The main job: connect, send, watch, answer, steer, stop.

use std::path::Path;

use egui_agent_opencode::OpenCode;
use egui_agent_playground::scripts::{LOGO, MARKDOWN, numbered};
use egui_agent_state::{
    Status,
    backend::ErrorKind,
    model::{AskKind, Body, Decision, Delivery, Outcome, Part, Prompt, ToolStatus},
};
use serde_json::json;

use super::{
    client::{Client, text},
    model_saw, own_project, sandbox, stored_prompts,
};

#[test]
fn a_reply_streams_in_and_a_second_client_sees_the_same() {
    let sandbox = sandbox();
    let (mut client, mut other) = (Client::connect(&sandbox), Client::connect(&sandbox));
    assert_eq!(client.agent(None).as_deref(), Some("build"));
    assert_eq!(client.picks().model(None).unwrap().id, "basic");

    let session = client.begin(text("#slow:30"));
    let partial = client.wait_for(|it| Some(it.answers(&session)).filter(|text| !text.is_empty()));
    assert!(numbered("word", 30).starts_with(&partial));
    other.show(&session);
    client.finish(&session, 1);
    other.finish(&session, 1);
    assert_eq!(other.answers(&session), numbered("word", 30));

    assert_eq!(client.status(&session), Status::Finished);
    client.sessions_mut().mark_viewed(&session);
    client.flush();
    other.until(|it| it.status(&session) == Status::Idle);
    client.turn(&session, text("#markdown"));
    assert!(client.answers(&session).ends_with(MARKDOWN));

    client.rename(&session, "Größe & mehr");
    client.flush();
    other.until(|it| it.sessions().get(&session).unwrap().title == "Größe & mehr");
    client.delete(&session);
    client.flush();
    other.until(|it| it.sessions().get(&session).is_none());
}

#[test]
fn connecting_names_what_is_wrong() {
    let sandbox = sandbox();
    let missing = format!("{}/missing", sandbox.directory());
    let file = format!("{}/README.md", sandbox.directory());
    for (directory, password, kind) in [
        ("", "wrong", ErrorKind::Unauthorized),
        ("", "", ErrorKind::Unauthorized),
        (&*missing, sandbox.password(), ErrorKind::MissingDirectory),
        (&*file, sandbox.password(), ErrorKind::MissingDirectory),
    ] {
        let mut client = Client::new(OpenCode::new(sandbox.url(), directory).password(password));
        assert_eq!(client.offline_error().kind, kind, "{directory}");
    }
    let typed = format!(" {}/ ", sandbox.url().trim_start_matches("http://"));
    for directory in [String::new(), format!(" {}/ ", sandbox.directory())] {
        let client = Client::connect_to(&sandbox, &typed, &directory);
        assert_eq!(client.connection().server().unwrap().directory, sandbox.directory());
    }
}

#[test]
fn tools_bring_their_images_and_live_output() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.converse("#image");
    let Part::Tool(read) = &client.parts(&session)[0] else { panic!() };
    assert_eq!(read.files[0].data.as_deref(), Some(LOGO.1));

    client.post(&session, text("#shell:600"), Delivery::Steer);
    let shell = client.wait_for(|it| match it.parts(&session).pop()? {
        Part::Tool(call) => call.details.shell,
        _ => None,
    });
    let is_live = |it: &mut Client| {
        it.history()
            .live_output(&session, &shell)
            .is_some_and(|text| text.starts_with("tick 1\ntick 2\n"))
    };
    client.until(is_live);
    let mut latecomer = Client::connect(&sandbox);
    latecomer.show(&session);
    latecomer.until(is_live);
    client.stop(&session);
    client.until(|it| !it.sessions().is_busy(&session));
    let Some(Part::Tool(stopped)) = client.parts(&session).pop() else { panic!() };
    assert_eq!(stopped.status, ToolStatus::Failed);
}

#[test]
fn a_permission_is_denied_with_feedback_denied_without_and_allowed() {
    let sandbox = sandbox();
    let project = own_project(&sandbox, "Größe + a&b #1 100%");
    let approved = Path::new(&project).join("approved.txt");
    let mut client = Client::connect_to(&sandbox, sandbox.url(), &project);
    let session = client.begin(text("#permission"));
    let ask = client.next_ask(&session);
    let AskKind::Permission(permission) = &ask.kind else { panic!("{ask:?}") };
    assert_eq!(permission.resources, ["touch approved.txt"]);
    assert_eq!(client.status(&session), Status::NeedsInput);
    client.decide(&ask.id, Decision::Deny(Some("feedback-for-the-model".into())));
    client.finish(&session, 1);
    assert!(!model_saw(&sandbox, "feedback-for-the-model").is_empty());

    client.post(&session, text("#permission"), Delivery::Steer);
    let ask = client.next_ask(&session);
    client.decide(&ask.id, Decision::Deny(None));
    client.until(|it| !it.sessions().is_busy(&session));
    client.assert_mirrors(&session);
    assert!(!approved.exists());

    // A client that connects later finds the request, and its answer takes it from the first.
    client.post(&session, text("#permission"), Delivery::Steer);
    let ask = client.next_ask(&session);
    let mut other = Client::connect_to(&sandbox, sandbox.url(), &project);
    assert_eq!(other.next_ask(&session), ask);
    other.decide(&ask.id, Decision::Always);
    other.until(|it| !it.sessions().is_busy(&session));
    client.decide(&ask.id, Decision::Once);
    client.until(|it| !it.asks().is_answering(&ask.id));
    client.finish(&session, 2);
    assert!(approved.exists() && client.notices().is_empty());
    client.turn(&session, text("#permission is now saved"));
}

#[test]
fn a_form_is_answered_and_dismissed() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.begin(text("#question"));
    let ask = client.next_ask(&session);
    assert_eq!(Client::connect(&sandbox).next_ask(&session), ask);
    let answers = json!({ "q0": "Flaschengrün", "q1": ["Desktop", "Web"] });
    client.answer_form(&ask.id, answers.as_object().unwrap().clone());
    client.finish(&session, 1);
    assert!(!model_saw(&sandbox, "Flaschengrün").is_empty());

    client.post(&session, text("#question"), Delivery::Steer);
    let ask = client.next_ask(&session);
    client.dismiss_form(&ask.id);
    client.until(|it| !it.sessions().is_busy(&session) && it.asks().get(&ask.id).is_none());
    client.assert_mirrors(&session);
}

#[test]
fn a_steer_joins_the_running_task_and_queued_prompts_wait_for_its_end() {
    let (sandbox, mut client) = Client::on_new_server();
    // The question holds the run open for as long as the test needs.
    let session = client.begin(text("#question"));
    let ask = client.next_ask(&session);
    let ids = ["eins", "zwei", "drei", "vier"].map(|it| client.enqueue(&session, Prompt::new(it)));
    client.post(&session, text("steered"), Delivery::Steer);
    client.until(|it| it.queued(&session) == ["steered", "eins", "zwei", "drei", "vier"]);
    client.queue_mut().remove(&session, &ids[1]);
    client.until(|it| !it.queue().is_locked(&session));
    client.queue_mut().set_delivery(&session, &ids[3], Delivery::Steer);
    client.until(|it| !it.queue().is_locked(&session));

    client
        .answer_form(&ask.id, json!({ "q0": "Blue", "q1": ["Web"] }).as_object().unwrap().clone());
    client.finish(&session, 1);
    assert_eq!(
        stored_prompts(&sandbox, &session),
        ["#question", "vier", "steered", "eins", "drei"]
    );
    assert!(client.queued(&session).is_empty() && client.notices().is_empty());
}

#[test]
fn stopping_keeps_the_text_and_pauses_the_queue() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.begin(text("#slow:2000"));
    client.until(|it| it.answers(&session).contains("word2"));
    client.enqueue(&session, Prompt::new("eins"));
    client.enqueue(&session, Prompt::new("zwei"));
    client.stop(&session);
    client.finish(&session, 1);
    assert!(client.answers(&session).starts_with("word1 word2"));
    assert_eq!(client.sessions().get(&session).unwrap().outcome, Some(Outcome::Interrupted));
    client.until(|it| it.queue().is_paused(&session));
    assert_eq!(client.queued(&session), ["eins", "zwei"]);

    client.queue_mut().resume(&session);
    client.finish(&session, 2);
    assert_eq!(stored_prompts(&sandbox, &session), ["#slow:2000", "eins", "zwei"]);
}

#[test]
fn a_provider_retry_counts_down_and_a_refusal_fails_the_run() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.converse("#429:1");
    assert_eq!(client.answers(&session), "Recovered from the rate limit.");
    client.turn(&session, text("#cut"));
    client.turn(&session, text("#fatal"));
    assert_eq!(client.status(&session), Status::Failed);
    let Body::Idle(end) = client.messages(&session).pop().unwrap().body else { panic!() };
    assert!(end.error.unwrap().message.contains("refuses"));

    let session = client.begin(text("#429:50"));
    let retry = client.wait_for(|it| it.sessions().retry(&session).cloned());
    assert_eq!((retry.attempt, retry.error.status), (2, Some(429)));
    assert!(retry.at > client.connection().server_now());
    let mut latecomer = Client::connect(&sandbox);
    latecomer.show(&session);
    latecomer.until(|it| it.status(&session) == Status::Retrying);
    client.stop(&session);
    client.finish(&session, 1);
    assert_eq!(client.sessions().retry(&session), None);
}

#[test]
fn a_subagents_request_shows_in_its_parent_and_stopping_ends_both() {
    let (sandbox, mut client) = Client::on_new_server();
    let parent = client.begin(text("#subagent #permission"));
    let child = client.next_ask(&parent).session;
    assert_eq!(client.sessions().get(&child).unwrap().parent.as_ref(), Some(&parent));
    client.until(|it| {
        matches!(&it.parts(&parent)[..], [Part::Tool(it)] if it.details.session == Some(child.clone()))
    });
    assert_eq!(Client::connect(&sandbox).next_ask(&parent).session, child);

    client.stop(&parent);
    client.until(|it| !it.sessions().is_busy(&parent) && !it.sessions().is_busy(&child));
    assert_eq!(client.asks_within(&parent).count(), 0);
    client.show(&child);
    client.assert_mirrors(&child);
    client.delete(&parent);
    client.until(|it| it.sessions().get(&child).is_none());
}
