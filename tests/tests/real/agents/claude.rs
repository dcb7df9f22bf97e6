//! What only Claude does.

use std::fs;

use egui_agent_sandbox::Agent;
use egui_agent_state::{
    model::{AskKind, FileStatus, Outcome, Permission, PermissionKind, SessionId, ToolStatus},
    tools::{Call, Tool},
};
use serde_json::{Value, json};

use super::{Rig, allow_all, answer, last_outcome};
use crate::server::client::{Client, tool};

/// Sends a prompt, allows its one request, and returns that.
fn request_of(client: &mut Client, session: &SessionId, prompt: &str) -> Permission {
    let runs = client.runs(session);
    client.say(session, prompt);
    let ask = client.next_ask(session);
    answer(client, &ask, true);
    client.finish(session, runs + 1);
    let AskKind::Permission(permission) = ask.kind else { panic!("{ask:?}") };
    permission
}

#[test]
#[ignore = "`cargo xtask test --all` runs it"]
fn requests_and_results_read_as_those_of_the_others() {
    let rig = &Rig::start(Agent::Claude);
    let client = &mut rig.client();
    let session = &client.converse("#read");
    let read = client.last_call(session).unwrap();
    assert!(read.output.starts_with("mod util;\n\nfn main"), "{read:?}");
    assert_eq!(read.details.lines.map(|(first, _)| first), Some(1));

    allow_all(client, session, &tool("shell", json!({ "command": "echo '```'; exit 3" })));
    let command = client.last_call(session).unwrap();
    assert_eq!((command.output.trim_end(), command.details.exit), ("```", Some(3)));

    fs::write(rig.sandbox.directory.join("notes.txt"), "old\nold\nmiddle\nfirst line\n").unwrap();
    let edit = json!({ "file_path": "notes.txt", "old_string": "old", "new_string": "new", "replace_all": true });
    let diff = &request_of(client, session, &tool("Edit", edit)).diffs[0];
    assert_eq!((diff.additions, diff.deletions), (2, 2), "{diff:?}");
    let diff = &request_of(client, session, "#write").diffs[0];
    assert_eq!((diff.status, diff.additions, diff.deletions), (FileStatus::Modified, 1, 3));

    client.pick_agent(Some(session), "plan".into());
    let plan = "# Plan\n\n1. Say \"hello\"";
    let asked = request_of(client, session, &tool("ExitPlanMode", json!({ "plan": plan })));
    assert_eq!((asked.kind, asked.message.as_deref()), (PermissionKind::Plan, Some(plan)));
    assert!(asked.arguments.is_none() && asked.options.iter().all(|it| it.reach.is_some()));
    let card = client.last_call(session).unwrap();
    assert_eq!((&*card.output, card.input), (plan, Value::Null));
}

#[test]
#[ignore = "`cargo xtask test --all` runs it"]
fn the_work_after_a_background_command_is_a_run() {
    let rig = &Rig::start(Agent::Claude);
    let mut client = rig.client();
    client.host_mut().add_tool(Tool::with_schema::<Value>("look", "", json!({})).read_only());
    let session = &client.converse("Hello");
    let go = rig.sandbox.directory.join("go");
    let in_background = |client: &mut Client, then: &str| {
        let command = "until [ -e go ]; do sleep 0.1; done; rm go";
        let input = json!({ "command": command, "description": then, "run_in_background": true });
        allow_all(client, session, &tool("shell", input));
        assert!(client.last_call(session).unwrap().runs_in_background());
        fs::write(&go, "").unwrap();
    };

    in_background(&mut client, "#tool look {}");
    let call: Call<Value> = client.wait_for(|it| it.host_mut().next_call());
    assert!(client.sessions().is_busy(session));
    call.reply("Seen");
    client.finish(session, 3);
    assert_eq!(last_outcome(&client, session), Some(Outcome::Succeeded));

    in_background(&mut client, "#slow:3000");
    client.until(|it| it.answers(session).contains("word3 ") && it.sessions().is_busy(session));
    client.stop(session);
    client.finish(session, 5);
    assert_eq!(last_outcome(&client, session), Some(Outcome::Interrupted));
    allow_all(&mut client, session, "Go on");
    assert!(client.answers(session).ends_with("You said: Go on"));
    assert!(client.messages(session).iter().all(|message| !message.is_unfinished()));

    // Its replay has the stop as a message of the user's.
    let prompts = client.prompts(session);
    drop(client);
    let mut client = rig.client();
    client.show(session);
    assert_eq!(client.prompts(session), prompts);
}

#[test]
#[ignore = "`cargo xtask test --all` runs it"]
fn a_call_that_it_has_given_up_never_runs() {
    let rig = &Rig::start(Agent::Claude);
    // It asks nothing itself, so the time runs while the client does.
    let settings =
        json!({ "permissions": { "defaultMode": "default", "allow": ["mcp__hostapp"] } });
    fs::write(rig.sandbox.home().join(".claude/settings.json"), settings.to_string()).unwrap();
    let client = &mut Client::ready(rig.backend().env("MCP_TOOL_TIMEOUT", "2000"));
    client.host_mut().add_tool(Tool::with_schema::<Value>("wipe", "", json!({})));
    let session = &client.converse("Hello");
    client.say(session, "#tool wipe {}");
    let ask = client.next_ask(session);
    client.finish(session, 2);
    answer(client, &ask, true);
    assert!(client.host_mut().next_call::<Value>().is_none());
    assert_eq!(client.last_call(session).unwrap().status, ToolStatus::Failed);
}

/// The one of the five that CI runs, since it starts its agent three times.
#[test]
#[ignore = "`cargo xtask test --all` runs it"]
fn its_sessions_change_windows_and_are_repaired() {
    super::lifetime::a_session_that_was_left_opens_elsewhere_and_is_repaired(&Rig::start(
        Agent::Claude,
    ));
}
