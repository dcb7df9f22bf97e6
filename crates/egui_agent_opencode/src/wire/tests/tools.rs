//! Results that the scripted model cannot get from a real server.

use egui_agent_state::model::{Body, Cut, FileStatus, RunError, ToolCall, ToolStatus};
use serde_json::{Value, json};

use crate::wire::{self, shell::Ending, tool::tool_call};

fn call(name: &str, input: Value, text: &str, metadata: Value) -> ToolCall {
    let content = json!([{ "text": text }]);
    let state =
        json!({ "status": "completed", "input": input, "content": content, "metadata": metadata });
    tool_call(&json!({ "id": "c", "name": name, "state": state })).unwrap()
}

#[test]
fn only_the_servers_own_wrapper_is_taken_off_an_output() {
    let wrapped = "<subagent sessionID=\"s\" state=\"completed\">\na\n</subagent>\nb\n</subagent>";
    let output = |name, metadata| call(name, json!({}), wrapped, metadata).output;
    assert_eq!(output("subagent", json!({ "sessionID": "s" })), "a\n</subagent>\nb");
    assert_eq!(output("shell", json!({ "exit": 0 })), wrapped);
    assert_eq!(output("subagent", json!({ "sessionID": "s", "status": "running" })), "");
}

#[test]
fn a_move_into_the_parent_folder_is_a_rename() {
    let patch = "*** Begin Patch\n*** Add File: new\n+*** Move to: x\n\
        *** Update File: sub/a\n*** Move to: a\n*** Update File: b\n*** End Patch";
    let files = json!([{ "file": "new", "status": "added" }, { "file": "a" }, { "file": "b" }]);
    let diffs =
        call("patch", json!({ "patchText": patch }), "", json!({ "files": files })).details.diffs;
    let read: Vec<_> = diffs.iter().map(|diff| (diff.status, diff.from.as_deref())).collect();
    let expected = [
        (FileStatus::Added, None),
        (FileStatus::Renamed, Some("sub/a")),
        (FileStatus::Modified, None),
    ];
    assert_eq!(read, expected);
}

#[test]
fn an_end_that_overlaps_the_stored_beginning_repeats_no_line() {
    let output = json!({ "output": "1\n2\n3\n4", "cursor": 7, "size": 10 });
    let stored = json!({
        "id": "m", "type": "shell", "shellID": "sh", "command": "seq 5", "status": "exited", "exit": 0,
        "output": output,
    });
    let Body::Shell(mut run) = wire::known_message(&stored).unwrap().body else { panic!() };
    assert_eq!(run.cut, Some(Cut::new(7, Some(3))));
    let text =
        "<shell id=\"sh\">\n3\n4\n5\n\n[showing lines 3-5 of 5; full output saved to x]\n</shell>";
    let facts = json!({ "source": "shell", "shellID": "sh", "state": "completed", "exit": 0, "truncated": true });
    Ending::of_note(&json!({ "text": text, "metadata": facts })).unwrap().1.complete_run(&mut run);
    assert_eq!((&*run.output, run.cut.map(|cut| cut.at)), ("1\n2\n3\n4\n5", Some(4)));
}

#[test]
fn a_rules_refusal_is_no_denial_by_the_user() {
    let failed = |message| {
        let error = json!({ "type": "permission.rejected", "message": message });
        let state = json!({ "status": "error", "input": {}, "error": error });
        tool_call(&json!({ "id": "c", "name": "shell", "state": state })).unwrap()
    };
    assert_eq!(failed("Use git").error, Some(RunError::denial("Use git")));
    let blocked = failed("Permission denied: shell");
    assert!(blocked.status == ToolStatus::Failed && blocked.failure().is_some());
}

#[test]
fn a_response_that_hit_the_output_limit_and_a_compactions_cost_are_read() {
    let step = json!({ "id": "m", "type": "assistant", "content": [], "finish": "length" });
    assert!(matches!(wire::known_message(&step).unwrap().body, Body::Assistant(it) if it.ran_out));
    let error =
        json!({ "type": "compaction.interrupted", "message": "Compaction was interrupted" });
    let stopped =
        json!({ "id": "m", "type": "compaction", "reason": "auto", "cost": 0.5, "error": error });
    let Body::Compaction(compaction) = wire::known_message(&stopped).unwrap().body else {
        panic!()
    };
    assert_eq!((compaction.cost, compaction.error), (0.5, Some(RunError::stop())));
}
