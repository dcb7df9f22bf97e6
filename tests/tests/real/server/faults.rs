//! No fault on the way to the server loses input, repeats it, or leaves a session busy for ever.

use std::{sync::Arc, time::Duration};

use egui_agent_playground::scripts::numbered;
use egui_agent_sandbox::Sandbox;
use egui_agent_state::{
    Link, Load, Outgoing, Payload, SendId, SendStatus,
    backend::ErrorKind,
    model::{Delivery, Part, Prompt},
    notices::{Operation, Problem},
};
use serde_json::json;

use super::{
    client::{Client, text},
    proxy::{Fault, Proxy},
    sandbox, stored, stored_prompts,
};

fn behind_proxy() -> (Arc<Sandbox>, Proxy, Client) {
    let sandbox = sandbox();
    let proxy = Proxy::to(&sandbox);
    let client = Client::connect_to(&sandbox, proxy.url(), sandbox.directory());
    (sandbox, proxy, client)
}

/// Whether a send that did not get through may have arrived all the same, and its error.
#[track_caller]
fn trouble(client: &mut Client, send: SendId) -> (bool, ErrorKind) {
    client.wait_for(|it| match it.sending(send).expect("it was not confirmed").status() {
        SendStatus::Failed(error) => Some((false, error.kind)),
        SendStatus::Unconfirmed(error) => Some((true, error.kind)),
        _ => None,
    })
}

#[test]
fn a_prompt_or_shell_command_whose_reply_and_events_are_lost_is_confirmed_by_reading() {
    let (sandbox, proxy, mut client) = behind_proxy();
    let session = client.converse("one");
    proxy.silence_streams();
    for (path, payload) in [("/prompt", text("two")), ("/shell", Payload::Shell("echo hi".into()))]
    {
        let before = proxy.count("POST", path);
        proxy.once("POST", path, Fault::LoseReply);
        let send = client.post(&session, payload, Delivery::Steer);
        client.until(|it| it.sending(send).is_none());
        assert_eq!(proxy.count("POST", path), before + 1);
    }
    proxy.cut_streams();
    client.finish(&session, 2);
    assert_eq!(stored_prompts(&sandbox, &session), ["one", "two"]);
    assert_eq!(stored(&sandbox, &session, "shell").len(), 1);
}

#[test]
fn a_command_whose_reply_is_lost_stays_unconfirmed_and_is_not_repeated() {
    let (sandbox, proxy, mut client) = behind_proxy();
    let session = client.converse("one");
    proxy.once("POST", "/command", Fault::LoseReply);
    let command = Payload::command("greet", "Ada");
    let send = client.post(&session, command.clone(), Delivery::Steer);
    assert_eq!(trouble(&mut client, send), (true, ErrorKind::Lost));
    proxy.cut_streams();
    client.offline_error();
    client.finish(&session, 2);
    assert_eq!(stored_prompts(&sandbox, &session), ["one", "Say hello to Ada."]);
    assert_eq!(client.composer_mut().take_send(send), Some(command));
}

#[test]
fn a_first_prompt_survives_a_lost_reply_to_creating_its_session() {
    let (sandbox, proxy, mut client) = behind_proxy();
    proxy.once("POST", "/api/session ", Fault::LoseReply);
    let (session, send) = client.send(None, Outgoing::new(text("first"), Delivery::Steer));
    assert_eq!(trouble(&mut client, send), (false, ErrorKind::Lost));
    client.composer_mut().retry_send(send);
    client.show(&session);
    client.finish(&session, 1);
    assert_eq!(stored_prompts(&sandbox, &session), ["first"]);
}

#[test]
fn a_queue_edit_survives_a_lost_reply_at_either_step() {
    let (sandbox, proxy, mut client) = behind_proxy();
    let session = client.begin(text("#question"));
    client.next_ask(&session);
    let id = client.enqueue(&session, Prompt::new("old"));
    proxy.once("DELETE", "/inbox/", Fault::LoseReply);
    let edit = Outgoing::new(text("new"), Delivery::Queue).replacing(id);
    let (_, send) = client.send(Some(&session), edit);
    assert_eq!(trouble(&mut client, send), (false, ErrorKind::Lost));
    client.until(|it| it.queued(&session).is_empty() && !it.queue().is_locked(&session));

    proxy.once("POST", "/prompt", Fault::LoseReply);
    client.composer_mut().retry_send(send);
    client.until(|it| it.sending(send).is_none() && it.queued(&session) == ["new"]);
    let inbox = sandbox.get(&format!("/api/session/{session}/inbox")).unwrap();
    assert_eq!(inbox["data"].as_array().unwrap().len(), 1);
    client.stop(&session);
    client.finish(&session, 1);
}

#[test]
fn a_fork_whose_reply_is_lost_is_reported_and_listed_once() {
    let (_sandbox, proxy, mut client) = behind_proxy();
    let session = client.converse("forked blindly");
    client.until(|it| it.sessions().get(&session).unwrap().title == "forked blindly");
    proxy.silence_streams();
    proxy.once("POST", "/fork", Fault::LoseReply);
    let last = client.messages(&session).pop().unwrap().id;
    client.fork_after(&session, &last);
    let problem = client.wait_for(|it| Some(it.notices().first()?.problem.clone()));
    assert!(
        matches!(problem, Problem::Failed(Operation::Fork, error) if error.kind.is_uncertain())
    );
    client.until(|it| {
        it.sessions().iter().filter(|it| it.title.starts_with("forked blindly")).count() == 2
    });
    assert_eq!(proxy.count("POST", "/fork"), 1);
}

#[test]
fn a_prompt_that_never_arrives_is_kept_and_its_retry_runs_once() {
    let (sandbox, proxy, mut client) = behind_proxy();
    let session = client.converse("0");
    let faults = [
        (Fault::Answer(401, ""), (false, ErrorKind::Unauthorized)),
        (Fault::Answer(500, ""), (true, ErrorKind::Server)),
        (Fault::Answer(200, "<!doctype html>"), (true, ErrorKind::Malformed)),
        (Fault::LoseRequest, (true, ErrorKind::Lost)),
        (Fault::Hang, (true, ErrorKind::Lost)),
    ];
    for (number, (fault, expected)) in (1..).zip(faults) {
        proxy.once("POST", "/prompt", fault);
        let send = client.post(&session, text(&number.to_string()), Delivery::Steer);
        client.until(|_| proxy.count("POST", "/prompt") == 2 * number);
        if matches!(fault, Fault::Hang) {
            client.skip(Duration::from_secs(61));
        }
        assert_eq!(trouble(&mut client, send), expected, "{fault:?}");
        client.assert_mirrors(&session);
        assert_eq!(stored_prompts(&sandbox, &session).len(), number);
        client.composer_mut().retry_send(send);
        client.finish(&session, number + 1);
    }
    assert_eq!(stored_prompts(&sandbox, &session), ["0", "1", "2", "3", "4", "5"]);
}

#[test]
fn a_stream_cut_in_mid_text_ends_in_the_whole_text_without_a_write() {
    let (_sandbox, proxy, mut client) = behind_proxy();
    let session = client.begin(text("#slow:60"));
    client.until(|it| it.answers(&session).contains("word3"));
    let writes = proxy.writes();
    proxy.cut_streams();
    assert_eq!(client.offline_error().kind, ErrorKind::Lost);
    client.until(|it| {
        assert!(it.answers(&session).starts_with("word1 word2 word3"));
        it.answers(&session) == numbered("word", 60)
    });
    client.finish(&session, 1);
    assert_eq!(proxy.writes(), writes);
}

#[test]
fn a_silent_stream_is_noticed_and_what_it_hid_shows_once() {
    let (sandbox, proxy, mut client) = behind_proxy();
    let session = client.converse("one");
    proxy.silence_streams();
    let path = format!("/api/session/{session}");
    sandbox.post(&format!("{path}/prompt"), &json!({ "text": "#question" })).unwrap();
    client.until(|_| sandbox.get(&format!("{path}/form")).unwrap()["data"][0].is_object());
    assert_eq!(client.asks_within(&session).count(), 0);

    client.skip(Duration::from_secs(36));
    assert_eq!(client.offline_error().kind, ErrorKind::Lost);
    client.next_ask(&session);
    client.assert_mirrors(&session);
    assert_eq!(client.asks_within(&session).count(), 1);
    client.stop(&session);
    client.finish(&session, 2);
}

#[test]
fn each_bad_answer_is_named_and_the_client_recovers_by_itself() {
    let (sandbox, proxy, mut client) = behind_proxy();
    let session = client.converse("one");
    let writes = proxy.writes();
    for (path, fault, kind) in [
        ("/", Fault::Answer(401, ""), ErrorKind::Unauthorized),
        ("/", Fault::Answer(500, ""), ErrorKind::Server),
        ("/", Fault::Answer(200, "<!doctype html>"), ErrorKind::Malformed),
        ("/api/event", Fault::Answer(200, "<!doctype html>"), ErrorKind::Malformed),
    ] {
        proxy.always("GET", path, fault);
        client.reconnect();
        assert_eq!(client.offline_error().kind, kind);
        assert_eq!(client.answers(&session), "You said: one");
        proxy.heal();
        client.until(|it| *it.link() == Link::Online);
    }

    let other = Client::connect(&sandbox).converse("two");
    proxy.always("GET", "/message?", Fault::Answer(500, ""));
    client.until(|it| {
        it.open(&other);
        matches!(it.transcript(&other).map(|it| it.load()), Some(Load::Failed(_)))
    });
    proxy.heal();
    client.show(&other);
    assert_eq!(client.answers(&other), "You said: two");
    assert_eq!(proxy.writes(), writes);
}

#[test]
fn a_server_that_is_killed_in_mid_run_shows_as_offline_and_is_mirrored_after_its_restart() {
    let mut sandbox = Sandbox::start().unwrap();
    let mut client = Client::connect(&sandbox);
    let session = client.begin(text("#slow:2000"));
    client.until(|it| it.answers(&session).contains("word3"));
    client.enqueue(&session, Prompt::new("waiting"));
    sandbox.kill();
    client.offline_error();
    assert!(
        !client.sessions().is_busy(&session)
            && client.answers(&session).starts_with("word1 word2 word3")
    );
    let send = client.post(&session, text("while it was down"), Delivery::Steer);
    assert!(!trouble(&mut client, send).0, "nothing was sent");

    sandbox.restart().unwrap();
    client.until(|it| *it.link() == Link::Online && !it.sessions().is_busy(&session));
    client.until(|it| it.queue().is_paused(&session));
    assert_eq!(stored_prompts(&sandbox, &session), ["#slow:2000"]);
    client.composer_mut().retry_send(send);
    client.wait_for_runs(&session, 1);
    assert_eq!(stored_prompts(&sandbox, &session), ["#slow:2000", "while it was down", "waiting"]);

    // The server has lost the text that was cut off; the client keeps it, also through a reload.
    let Part::Text(cut_off) = client.parts(&session).remove(0) else { panic!() };
    assert!(!cut_off.streaming);
    client.sessions_mut().reload(&session);
    client.post(&session, text("after the reload"), Delivery::Steer);
    client.wait_for_runs(&session, 2);
    assert_eq!(client.parts(&session)[0], Part::Text(cut_off));
}
