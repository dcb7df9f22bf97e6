//! Tool results as the user is to see them, alike from events and from a listing.

use egui_agent_state::{
    Payload, SendStatus,
    backend::{ErrorKind, Request},
    model::{
        Body, Cut, Decision, Delivery, FileStatus, ModelRef, RunError, Todo, TodoStatus, ToolCall,
        ToolStatus,
    },
};
use serde_json::{Value, json};

use super::{
    client::{Client, text, tool},
    own_folder, sandbox,
};

#[track_caller]
fn call(client: &mut Client, name: &str, input: Value) -> ToolCall {
    let session = client.converse(&tool(name, input));
    client.last_call(&session).unwrap()
}

fn cause(call: &ToolCall) -> &str {
    assert_eq!(call.status, ToolStatus::Failed);
    &call.failure().unwrap().message
}

#[test]
fn a_script_that_throws_and_a_command_that_does_not_exit_have_failed() {
    let sandbox = sandbox();
    let client = &mut Client::connect(&sandbox);
    let code = "console.log('before');\nthrow new Error('boom')";
    let thrown = call(client, "execute", json!({ "code": code }));
    assert_eq!((cause(&thrown), &*thrown.output), ("Error: boom", "before"));
    assert_eq!(thrown.details.script.as_deref(), Some(code));

    let late =
        call(client, "shell", json!({ "command": "echo so far; sleep 600", "timeout": 3000 }));
    assert_eq!((cause(&late), &*late.output), ("Command exceeded timeout of 3000 ms.", "so far\n"));
    let killed = call(client, "shell", json!({ "command": "kill -9 $$" }));
    assert_eq!((cause(&killed), &*killed.output), ("Killed by SIGKILL", ""));
    let exited = call(client, "shell", json!({ "command": "echo no; exit 3" }));
    assert_eq!((exited.status, exited.details.exit), (ToolStatus::Completed, Some(3)));
    assert_eq!(exited.output, "no\n");
}

#[test]
fn results_lose_their_words_for_the_model_and_say_what_they_leave_out() {
    let sandbox = sandbox();
    let skill = format!("---\nname: long\ndescription: Long\n---\n{}", "A rule.\n".repeat(2500));
    let files = [
        ("four.txt", "a: 1\nb: 2\nc: 3\nd: 4\n"),
        (".opencode/skills/long/SKILL.md", &skill),
        ("opencode.json", r#"{ "experimental": { "todo": true } }"#),
    ];
    let folder = own_folder(&sandbox, "results", &files);
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &folder);

    let read = call(client, "read", json!({ "path": "four.txt", "offset": 2, "limit": 2 }));
    assert_eq!((&*read.output, read.details.lines), ("b: 2\nc: 3", Some((2, 3))));
    let listed = call(client, "read", json!({ "path": ".opencode/skills" }));
    assert_eq!((&*listed.output, listed.details.lines), ("long/", None));

    for (name, pattern) in [("grep", ": "), ("glob", "*")] {
        let found = call(client, name, json!({ "pattern": pattern, "limit": 2 }));
        assert_eq!((found.details.matches, found.details.capped), (Some(2), true));
        assert!(!found.output.contains("Consider"), "{}", found.output);
    }
    assert!(!call(client, "grep", json!({ "pattern": "b: 2" })).details.capped);

    let long = call(client, "shell", json!({ "command": "seq 5000" }));
    assert!(long.output.starts_with("3001\n") && long.output.ends_with("\n5000"));
    assert_eq!(long.details.cut, Some(Cut::new(0, None)));
    let skill = call(client, "skill", json!({ "id": "long" }));
    assert!(skill.output.starts_with("# Skill: long") && skill.output.ends_with("A rule."));
    assert_eq!(skill.details.cut, Some(Cut::new(skill.output.len(), None)));

    let todos = json!([{ "content": "Test", "status": "in_progress" }, { "content": "Ship", "status": "pending" }]);
    assert_eq!(
        call(client, "todowrite", json!({ "todos": todos })).details.todos,
        [Todo::new("Test", TodoStatus::InProgress), Todo::new("Ship", TodoStatus::Pending)]
    );
}

#[test]
fn a_patch_names_what_happened_to_each_file() {
    let sandbox = sandbox();
    // Only a model with such a name is given this tool.
    let config =
        json!({ "providers": { "scripted": { "models": { "gpt-5": { "name": "Patcher" } } } } });
    let files =
        [("old.txt", "same\n"), ("gone.txt", "x\n"), ("opencode.json", &config.to_string())];
    let folder = own_folder(&sandbox, "patched", &files);
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &folder);
    client.composer_mut().pick_model(None, ModelRef::new("scripted", "gpt-5"));
    let patch = "*** Begin Patch\n*** Add File: added.txt\n+new\n*** Delete File: gone.txt\n\
        *** Update File: old.txt\n*** Move to: moved.txt\n@@\n same\n*** End Patch";
    let patched = call(client, "patch", json!({ "patchText": patch }));
    let diffs = patched.details.diffs.iter();
    assert_eq!(
        diffs.map(|it| (&*it.file, it.status, it.from.as_deref())).collect::<Vec<_>>(),
        [
            ("added.txt", FileStatus::Added, None),
            ("gone.txt", FileStatus::Deleted, None),
            ("moved.txt", FileStatus::Renamed, Some("old.txt")),
        ],
        "{patched:?}"
    );
}

#[test]
fn a_denial_has_the_users_feedback_and_nothing_else() {
    let (_sandbox, mut client) = Client::on_new_server();
    for feedback in [None, Some("Not there".to_owned())] {
        let session = client.begin(text("#permission"));
        let ask = client.next_ask(&session);
        client.decide(&ask.id, Decision::Deny(feedback.clone()));
        client.until(|it| !it.sessions().is_busy(&session));
        client.assert_mirrors(&session);
        let denial = RunError::denial(feedback.unwrap_or_default());
        assert_eq!(client.last_call(&session).unwrap().error, Some(denial));
    }
}

#[test]
fn a_stopped_compaction_is_stopped_and_has_not_failed() {
    let (_sandbox, mut client) = Client::on_new_server();
    let session = client.converse("#silent-summary");
    client.sessions_mut().compact(&session);
    let compaction = |client: &mut Client| {
        client.messages(&session).into_iter().find_map(|message| match message.body {
            Body::Compaction(compaction) => Some(compaction),
            _ => None,
        })
    };
    assert!(client.wait_for(compaction).running);
    client.stop(&session);
    client.finish(&session, 2);
    assert!(compaction(&mut client).unwrap().error.unwrap().is_stop());
}

#[test]
fn a_goal_and_a_background_subagent_leave_a_line_and_no_tags() {
    let (_sandbox, mut client) = Client::on_new_server();
    let input = json!({ "agent": "general", "description": "Look \"around\"", "prompt": "hi", "background": true });
    let session = client.begin(text(&tool("subagent", input)));
    let summed_up = |client: &mut Client, start: &str| {
        let mut messages = client.messages(&session).into_iter();
        messages.find(|it| it.summary.as_ref().is_some_and(|line| line.starts_with(start)))
    };
    let note = client.wait_for(|it| summed_up(it, "Look \"around\""));
    assert!(matches!(note.body, Body::System(answer) if answer.starts_with("You said: ")));
    client.finish(&session, 1);

    client.post(&session, Payload::command("goal", "#slow:2000"), Delivery::Steer);
    client.wait_for(|it| summed_up(it, "Goal: #slow:2000"));
    client.stop(&session);
    client.until(|it| !it.sessions().is_busy(&session));
    client.assert_mirrors(&session);
}

#[test]
fn what_the_server_says_it_did_not_do_is_a_refusal_in_its_words() {
    let (_sandbox, mut client) = Client::on_new_server();
    let session = client.converse("hi");
    let send = client.post(&session, Payload::command("goal", "pause"), Delivery::Steer);
    client.until(|it| *it.sending(send).unwrap().status() != SendStatus::Underway);
    let SendStatus::Failed(error) = client.sending(send).unwrap().status() else { panic!() };
    assert_eq!(error.reason.as_deref(), Some("No active goal to pause."));

    let error = client.request(Request::side_question(session, "#fatal".into())).unwrap_err();
    assert_eq!(error.kind, ErrorKind::Refused);
    assert!(error.reason.unwrap().contains("The scripted model refuses"));
}
