//! The files that differ, for each thing that can be compared.

use std::{fs, process::Command};

use egui_agent_sandbox::Sandbox;
use egui_agent_state::{
    backend::{Compared, ErrorKind, Reply, Request},
    model::FileDiff,
};
use serde_json::json;

use super::client::{Client, text, tool};

fn read(client: &mut Client, of: Compared, whole_files: bool) -> Vec<FileDiff> {
    match client.request(Request::changes(of, whole_files)) {
        Ok(Reply::Diffs(files)) => files,
        other => panic!("{other:?}"),
    }
}

fn names(client: &mut Client, of: Compared) -> String {
    let mut names: Vec<_> =
        read(client, of, false).iter().map(|it| format!("{:?} {}", it.status, it.file)).collect();
    names.sort();
    names.join(", ")
}

#[test]
fn a_turn_and_a_session_include_what_commands_changed() {
    let sandbox = Sandbox::start().unwrap();
    let client = &mut Client::connect(&sandbox);
    let session = client.converse("#edit");
    let first = client.last_prompt(&session).unwrap().0.clone();
    client.turn(
        &session,
        text(&tool("shell", json!({ "command": "seq 40 > made.txt; rm src/util.rs" }))),
    );
    let second = client.last_prompt(&session).unwrap().0.clone();
    assert_eq!(
        names(client, Compared::Turn(session.clone(), first.clone())),
        "Modified src/main.rs"
    );
    assert_eq!(names(client, Compared::Session(session.clone(), first)), "Modified src/main.rs");
    assert_eq!(
        names(client, Compared::Turn(session.clone(), second.clone())),
        "Added made.txt, Deleted src/util.rs"
    );
    let all = "Added made.txt, Deleted src/util.rs, Modified src/main.rs";
    assert_eq!(names(client, Compared::Session(session.clone(), second)), all);
    assert_eq!(names(client, Compared::WorkingCopy(sandbox.directory().into())), all);

    // A turn that still runs has what its finished steps did.
    let command = "echo 41 >> made.txt";
    client.say(&session, &tool("shell", json!({ "command": format!("{command}; sleep 2") })));
    client.until(|it| {
        it.last_call(&session).is_some_and(|call| call.purpose.subject.starts_with(command))
    });
    client.say(&session, "#slow:3000");
    client.until(|it| it.answers(&session).contains("word2"));
    let running = Compared::Turn(session.clone(), client.last_prompt(&session).unwrap().0.clone());
    let lines = [false, true]
        .map(|whole| read(client, running.clone(), whole)[0].patch.matches("\n ").count());
    assert_eq!(lines, [3, 40]);
}

#[test]
fn a_branch_includes_its_commits_and_a_folder_without_git_says_so() {
    let sandbox = Sandbox::start().unwrap();
    let (client, worktree) = (&mut Client::connect(&sandbox), sandbox.worktree());
    fs::write(format!("{worktree}/committed.txt"), "a\n").unwrap();
    for arguments in ["add .", "-c user.name=Test -c user.email=test@localhost commit -qm Add"] {
        let mut git = Command::new("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").current_dir(worktree).args(arguments.split(' '));
        assert!(git.status().unwrap().success());
    }
    fs::write(format!("{worktree}/loose.bin"), [0, 1]).unwrap();
    assert_eq!(names(client, Compared::WorkingCopy(worktree.into())), "Added loose.bin");
    assert_eq!(
        names(client, Compared::Branch(worktree.into())),
        "Added committed.txt, Added loose.bin"
    );
    assert_eq!(names(client, Compared::WorkingCopy(sandbox.directory().into())), "");

    let folder = tempfile::tempdir().unwrap();
    let plain = Request::changes(Compared::WorkingCopy(folder.path().display().to_string()), false);
    assert_eq!(client.request(plain).unwrap_err().kind, ErrorKind::Unsupported);
}
