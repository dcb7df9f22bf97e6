//! Each prompt runs with what it was sent with, in the order that the queue shows.

use std::{fs, path::Path};

use egui_agent_opencode::OpenCode;
use egui_agent_state::{
    Outgoing, Payload, Revert, SendStatus, State,
    backend::{ErrorKind, Reply, Request},
    drafts::{SideAnswer, SideQuestion},
    model::{Body, Delivery, ModelRef, Prompt, SessionId},
};

use super::{
    client::{Client, text},
    model_saw, own_project, sandbox, stored_prompts,
};

fn shown(client: &Client, session: &SessionId) -> Vec<String> {
    client.queue().waiting(session).map(|entry| entry.prompt().text.clone()).collect()
}

/// Each prompt, with the agent of the step that answered it.
fn agents(client: &Client, session: &SessionId) -> Vec<String> {
    let (mut prompt, mut answered) = (None, Vec::new());
    for message in client.messages(session) {
        match message.body {
            Body::User(sent) => prompt = Some(sent.text),
            Body::Assistant(step) => {
                answered.extend(prompt.take().map(|it| format!("{it}: {}", step.agent)))
            }
            _ => {}
        }
    }
    answered
}

/// A session whose run waits for an answer, and so stays busy for as long as the test needs.
fn planning(client: &mut Client) -> SessionId {
    client.pick_agent(None, "plan".into());
    let session = client.begin(text("#question"));
    client.next_ask(&session);
    session
}

fn answer(client: &mut Client, session: &SessionId) {
    let ask = client.next_ask(session);
    client.answer_form(&ask.id, Default::default());
}

#[test]
fn a_queued_prompt_with_another_agent_waits_for_its_turn() {
    let (_sandbox, mut client) = Client::on_new_server();
    let session = planning(&mut client);
    client.enqueue(&session, Prompt::new("one"));
    for (agent, prompt) in [("build", "two"), ("plan", "three")] {
        client.pick_agent(Some(&session), agent.into());
        client.post(&session, text(prompt), Delivery::Queue);
    }
    client.post(&session, Payload::Shell("true".into()), Delivery::Queue);
    client.until(|it| shown(it, &session) == ["one", "two", "three"]);
    answer(&mut client, &session);
    client.until(|it| agents(it, &session).len() == 4);
    assert_eq!(
        agents(&client, &session),
        ["#question: plan", "one: plan", "two: build", "three: plan"]
    );
}

#[test]
fn a_steer_with_another_agent_leaves_queued_prompts_their_own() {
    let (_sandbox, mut client) = Client::on_new_server();
    let session = planning(&mut client);
    client.enqueue(&session, Prompt::new("one"));
    client.enqueue(&session, Prompt::new("two"));
    client.pick_agent(Some(&session), "build".into());
    let steer = client.post(&session, text("steer"), Delivery::Steer);
    client
        .until(|it| it.sending(steer).is_none() && shown(it, &session) == ["steer", "one", "two"]);
    answer(&mut client, &session);
    client.until(|it| agents(it, &session).len() == 4);
    assert_eq!(
        agents(&client, &session),
        ["#question: plan", "steer: build", "one: plan", "two: plan"]
    );
    assert_eq!(client.agent(Some(&session)).as_deref(), Some("build"));
}

#[test]
fn a_held_prompt_comes_back_paused_after_a_restart() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = planning(&mut client);
    client.pick_agent(Some(&session), "build".into());
    client.post(&session, text("held"), Delivery::Queue);
    client.until(|it| shown(it, &session) == ["held"]);
    let saved = client.save(None);
    client = Client::connect(&sandbox);
    client.restore(&saved).unwrap();
    client.show(&session);
    answer(&mut client, &session);
    client.until(|it| it.queue().is_paused(&session));
    assert_eq!(stored_prompts(&sandbox, &session), ["#question"]);
    client.queue_mut().resume(&session);
    client.until(|it| agents(it, &session) == ["#question: plan", "held: build"]);
}

#[test]
fn the_queue_is_listed_in_the_order_in_which_it_runs() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = planning(&mut client);
    let ids = ["A", "B", "C"].map(|prompt| client.enqueue(&session, Prompt::new(prompt)));
    let steer = client.post(&session, text("D"), Delivery::Steer);
    client.until(|it| it.sending(steer).is_none());
    client.queue_mut().set_delivery(&session, &ids[1], Delivery::Steer);
    client.until(|it| shown(it, &session) == ["B", "D", "A", "C"]);
    answer(&mut client, &session);
    client.finish(&session, 1);
    assert_eq!(stored_prompts(&sandbox, &session), ["#question", "B", "D", "A", "C"]);
}

#[test]
fn editing_an_entry_leaves_a_stopped_queue_paused() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = planning(&mut client);
    let ids = ["A", "B", "C"].map(|prompt| client.enqueue(&session, Prompt::new(prompt)));
    client.stop(&session);
    client.until(|it| it.queue().is_paused(&session));
    client.composer_mut().edit_queued(&session, &ids[1]);
    client.draft_mut(Some(&session)).type_over(1..1, "2");
    client.composer_mut().submit(Some(&session), false);
    client.until(|it| shown(it, &session) == ["A", "C", "B2"]);
    assert!(client.queue().is_paused(&session));
    client.assert_mirrors(&session);
    assert_eq!(stored_prompts(&sandbox, &session), ["#question"]);
}

#[test]
fn a_side_question_goes_to_the_picked_model_unless_that_would_change_a_run() {
    let (sandbox, mut client) = Client::on_new_server();
    let (idle, busy) = (client.converse("hi"), planning(&mut client));
    for (session, marker, model) in
        [(idle, "aside-picked", "thinker"), (busy, "aside-busy", "basic")]
    {
        client.composer_mut().pick_model(Some(&session), ModelRef::new("scripted", "thinker"));
        let mut aside = SideQuestion::open(&mut client, session, marker.into(), Vec::new());
        if model == "basic" {
            assert!(matches!(aside.answer(), SideAnswer::OtherModel(it) if it.id == model));
            aside.ask(&mut client);
        }
        client.until(|it| {
            aside.update(it);
            matches!(aside.answer(), SideAnswer::Text(_))
        });
        assert!(model_saw(&sandbox, marker)[0].contains(&format!(r#""model":"{model}""#)));
    }
}

#[test]
fn a_new_session_starts_in_the_picked_worktree() {
    let (sandbox, mut client) = Client::on_new_server();
    client.composer_mut().pick_directory(Some(sandbox.worktree().into()));
    let session = client.converse("hi");
    assert_eq!(client.sessions().get(&session).unwrap().directory, sandbox.worktree());
}

fn printed(client: &mut Client, session: &SessionId) -> String {
    let known = client.messages(session).len();
    client.post(
        session,
        Payload::Shell(r#"echo "$ADDED|$HOME|$XDG_DATA_HOME""#.into()),
        Delivery::Steer,
    );
    client.wait_for(|it| {
        it.messages(session).into_iter().skip(known).find_map(|message| match message.body {
            Body::Shell(run) if !run.running => Some(run.output),
            _ => None,
        })
    })
}

#[test]
fn a_variable_is_added_to_the_servers_own_and_removed_again_after_a_restart() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.converse("hi");
    let plain = printed(&mut client, &session);
    assert!(plain.starts_with("|/"), "{plain}");
    client.preferences_mut().environment = vec![("ADDED".into(), "yes".into())];
    assert_eq!(printed(&mut client, &session), format!("yes{plain}"));

    let saved = client.save(None);
    client = Client::connect(&sandbox);
    client.restore(&saved).unwrap();
    client.show(&session);
    client.preferences_mut().environment.clear();
    assert_eq!(printed(&mut client, &session), plain);
}

#[test]
fn without_a_provider_no_session_is_made() {
    let sandbox = sandbox();
    let folder = own_project(&sandbox, "no-provider");
    let config = r#"{"providers":{"scripted":{"models":{"basic":{"disabled":true},"thinker":{"disabled":true}}}}}"#;
    fs::write(Path::new(&folder).join("opencode.json"), config).unwrap();
    let mut client =
        Client::new(OpenCode::new(sandbox.url(), &folder).password(sandbox.password()));
    let (_, send) = State::send(&mut client, None, Outgoing::new(text("hi"), Delivery::Steer));
    let kind = client.wait_for(|it| match it.sending(send).expect("it stays").status() {
        SendStatus::Failed(error) => Some(error.kind),
        _ => None,
    });
    assert_eq!(kind, ErrorKind::NoModel);
    let listed = sandbox.get(&format!("/api/session?directory={folder}")).unwrap();
    assert_eq!(listed["data"], serde_json::json!([]));
}

#[test]
fn a_queued_command_with_its_own_agent_changes_nothing_around_it() {
    let (_sandbox, mut client) = Client::on_new_server();
    let session = client.begin(text("#question"));
    client.next_ask(&session);
    client.enqueue(&session, Prompt::new("one"));
    client.post(&session, Payload::command("outline", "it"), Delivery::Queue);
    client.post(&session, text("two"), Delivery::Queue);
    client.until(|it| shown(it, &session) == ["one", "/outline it", "two"]);
    answer(&mut client, &session);
    client.until(|it| agents(it, &session).len() == 4);
    assert_eq!(
        agents(&client, &session),
        ["#question: build", "one: build", "Outline it: plan", "two: build"]
    );
}

#[test]
fn an_undone_prompt_is_sent_again_with_one_context_for_each_id() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.converse("hi");
    client.host_mut().set_context("row", "Groceries", "context-groceries");
    client.draft_mut(Some(&session)).type_over(0..0, "lower it");
    client.composer_mut().submit(Some(&session), false);
    client.finish(&session, 2);

    let mut client = Client::fresh(&sandbox, &session);
    client.host_mut().set_context("row", "Rent", "context-rent");
    let prompt = client.history().last_prompt(&session).unwrap().0.clone();
    let mut undo = Revert::ask(&mut client, &session, prompt);
    undo.keeps_files = true;
    client.until(|it| undo.update(it) || undo.can_confirm(it));
    undo.confirm(&mut client);
    client.until(|it| undo.update(it));
    client.draft_mut(Some(&session)).type_over(0..0, "context-again ");
    client.composer_mut().submit(Some(&session), false);
    let seen = client.wait_for(|_| model_saw(&sandbox, "context-again").pop());
    assert_eq!(seen.matches("context-groceries").count(), 1);
    assert!(!seen.contains("context-rent"));
}

#[test]
fn a_prompt_for_a_worktree_that_is_gone_waits_for_a_move() {
    let sandbox = sandbox();
    let project = own_project(&sandbox, "lost-worktree");
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &project);
    let Ok(Reply::Worktrees(made)) = client.request(Request::create_worktree(String::new())) else {
        panic!("no worktree")
    };
    let folder = Path::new(&made[0].directory);
    client.composer_mut().pick_directory(Some(made[0].directory.clone()));
    let session = client.converse("hi");
    fs::remove_dir_all(folder).unwrap();
    client.say(&session, "#write");
    client.until(|it| shown(it, &session) == ["#write"] && it.can_move(&session));
    client.move_session(&session, project.clone());
    client.until(|it| {
        Path::new(&project).join("notes.txt").exists() && !it.sessions().is_busy(&session)
    });
    assert!(!folder.exists());
}
