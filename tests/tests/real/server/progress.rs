//! Goals, background commands, the order of the queue and the archive.

use egui_agent::{
    model::{GoalStatus, Prompt},
    state::{Load, Payload},
};
use serde_json::json;

use super::{
    client::{Client, text, tool},
    stored_prompts,
};

#[test]
fn a_goal_is_followed_paused_found_again_and_cleared() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.begin(Payload::command("goal", "finish #slow:300"));
    let status = |client: &Client| client.sessions().goal(&session).map(|goal| goal.status);
    client.until(|it| status(it) == Some(GoalStatus::Active));
    client.sessions_mut().set_goal(&session, Some(GoalStatus::Paused));
    client.until(|it| status(it) == Some(GoalStatus::Paused));
    let mut later = Client::fresh(&sandbox, &session);
    assert_eq!(
        later.wait_for(|it| it.sessions().goal(&session).cloned()).objective,
        "finish #slow:300"
    );
    later.sessions_mut().set_goal(&session, Some(GoalStatus::Active));
    later.until(|it| status(it) == Some(GoalStatus::Active));
    later.sessions_mut().set_goal(&session, None);
    later.stop(&session);
    later.until(|it| status(it).is_none() && !it.sessions().is_busy(&session));
    assert_eq!(later.notices(), []);
}

#[test]
fn a_command_goes_on_in_the_background_and_the_agent_without_it() {
    let (_sandbox, mut client) = Client::on_new_server();
    let session = client.begin(text(&tool("shell", json!({ "command": "sleep 600" }))));
    let shell = client.wait_for(|it| it.last_call(&session)?.details.shell);
    client.sessions_mut().send_to_background(&session);
    client.wait_for_runs(&session, 1);
    let running = |it: &Client| {
        it.transcript(&session).unwrap().running_calls().filter(|it| it.details.background).count()
    };
    assert_eq!(running(&client), 1);
    client.sessions_mut().kill_shell(&session, &shell);
    client.until(|it| running(it) == 0);
}

#[test]
fn a_reordered_queue_stays_paused_and_then_runs_once_in_that_order() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.begin(text("#slow:3000"));
    let [_, _, c] = ["a", "b", "c"].map(|it| client.enqueue(&session, Prompt::new(it)));
    client.queue_mut().reorder(&session, &c, 0);
    client.until(|it| it.queue().can_reorder(&session) && it.queued(&session) == ["c", "a", "b"]);
    client.stop(&session);
    client.until(|it| it.queue().is_paused(&session));
    client.queue_mut().reorder(&session, &c, 1);
    client.until(|it| it.queue().can_reorder(&session) && it.queued(&session) == ["a", "c", "b"]);
    assert!(client.queue().is_paused(&session));
    client.queue_mut().resume(&session);
    client.until(|it| {
        it.answers(&session).contains("You said: b") && !it.sessions().is_busy(&session)
    });
    assert_eq!(stored_prompts(&sandbox, &session), ["#slow:3000", "a", "c", "b"]);
}

#[test]
fn an_archived_session_is_listed_apart_and_comes_back() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.converse("put away");
    let is_listed = |it: &Client| it.sessions().iter().any(|it| it.id == session);
    client.sessions_mut().archive(&session, true);
    client.until(|it| !is_listed(it));
    let mut later = Client::connect(&sandbox);
    later.sessions_mut().load_archived();
    later.until(|it| *it.sessions().archived_load() == Load::Ready);
    assert!(later.sessions().archived().any(|it| it.id == session) && !is_listed(&later));
    later.sessions_mut().archive(&session, false);
    later.until(|it| is_listed(it));
}
