//! The files that differ, for each thing that can be compared.

use std::{fs, process::Command};

use egui_agent_sandbox::Sandbox;
use egui_agent_state::{
    Payload,
    backend::{Compared, ErrorKind, Reply, Request},
    model::{Delivery, FileDiff, PatchKind, SessionId},
};
use serde_json::json;

use super::{
    client::{Client, text, tool},
    commit, git, own_folder, sandbox,
};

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
    let first = client.history().last_prompt(&session).unwrap().0.clone();
    client.turn(
        &session,
        text(&tool("shell", json!({ "command": "seq 40 > made.txt; rm src/util.rs" }))),
    );
    let second = client.history().last_prompt(&session).unwrap().0.clone();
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
    let running =
        Compared::Turn(session.clone(), client.history().last_prompt(&session).unwrap().0.clone());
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

fn project(sandbox: &Sandbox, name: &str, files: &[(&str, &str)]) -> String {
    let folder = own_folder(sandbox, name, files);
    git(&folder, &["init", "-b", "develop"]);
    commit(&folder);
    folder
}

fn write(file: &str, content: &str) -> String {
    tool("write", json!({ "path": file, "content": content }))
}

fn edit(file: &str, old: &str, new: &str) -> String {
    tool("edit", json!({ "path": file, "oldString": old, "newString": new }))
}

fn shell(command: &str) -> String {
    tool("shell", json!({ "command": command }))
}

/// Runs a prompt, and gives its turn.
fn turn(client: &mut Client, session: &SessionId, prompt: &str) -> Compared {
    client.turn(session, text(prompt));
    Compared::Turn(session.clone(), client.history().last_prompt(session).unwrap().0.clone())
}

fn whole(client: &Client, session: &SessionId) -> Compared {
    Compared::Session(session.clone(), client.history().last_prompt(session).unwrap().0.clone())
}

/// Each file with its changed lines.
fn lines(client: &mut Client, of: Compared) -> String {
    let is_change = |line: &&str| {
        line.starts_with(['+', '-']) && !line.starts_with("--- ") && !line.starts_with("+++ ")
    };
    let describe = |diff: &FileDiff| {
        let lines = diff
            .patch
            .lines()
            .filter(is_change)
            .chain((diff.kind == PatchKind::Incomplete).then_some("?"));
        format!("{} {}", diff.file, lines.collect::<String>())
    };
    let mut files: Vec<_> = read(client, of, false).iter().map(describe).collect();
    files.sort();
    files.join(", ")
}

#[test]
fn what_the_snapshots_miss_is_listed_by_paths_that_the_agent_can_open() {
    let sandbox = sandbox();
    let root =
        project(&sandbox, "changes-unseen", &[(".gitignore", ".env\n"), ("pkg/src/a.txt", "a\n")]);
    let folder = format!("{root}/pkg");
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &folder);
    let session = client.converse("hi");
    for (prompt, expected) in [
        (write("src/a.txt", "a\n"), ""),
        (write(".env", "1\n"), ".env +1"),
        (format!("#subagent {}", edit(".env", "1", "2")), ".env -1+2"),
        (shell("echo b >> src/a.txt; echo more >> ../README.md"), "../README.md ?, src/a.txt +b"),
        (shell("echo c >> src/a.txt; git init -q site"), "src/a.txt ?"),
        (edit("src/a.txt", "c", "d"), "src/a.txt -c+d"),
    ] {
        let turn = turn(client, &session, &prompt);
        assert_eq!(lines(client, turn), expected, "{prompt}");
    }
    let all = whole(client, &session);
    assert!(lines(client, all).starts_with("../README.md ?, .env +1-1+2, src/a.txt +b-c+d"));
    assert_eq!(
        names(client, Compared::WorkingCopy(folder)),
        "Added site/, Modified ../README.md, Modified src/a.txt"
    );

    let plain = own_folder(&sandbox, "changes-no-git", &[]);
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &plain);
    let session = client.converse(&write("new.txt", "1\n"));
    let all = whole(client, &session);
    assert_eq!(lines(client, all), "new.txt +1");
}

#[test]
fn a_session_has_only_what_its_runs_changed_in_each_checkout() {
    let sandbox = sandbox();
    let files = [("a.txt", "a\n"), ("b.txt", "b\n")];
    let main = project(&sandbox, "changes-session", &files);
    let other = format!("{main}-other");
    git(&main, &["worktree", "add", &other]);
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &main);
    let session = client.converse(&edit("a.txt", "a", "1"));
    turn(client, &session, &edit("b.txt", "b", "1"));
    fs::write(format!("{main}/README.md"), "mine\n").unwrap();
    fs::write(format!("{main}/b.txt"), "1\nmine\n").unwrap();
    turn(client, &session, &edit("a.txt", "1", "2"));
    turn(client, &session, &edit("b.txt", "1", "2"));
    let all = whole(client, &session);
    assert_eq!(lines(client, all), "a.txt -a+2, b.txt -b+1-1+2");

    let runs = client.runs(&session);
    client.move_session(&session, other.clone());
    client.wait_for_runs(&session, runs + 1);
    client.say(&session, "#slow:10");
    for prompt in [edit("a.txt", "a", "3"), edit("a.txt", "3", "4"), write("late.txt", "5\n")] {
        client.post(&session, text(&prompt), Delivery::Queue);
    }
    client.until(|it| {
        fs::exists(format!("{other}/late.txt")).unwrap() && !it.sessions().is_busy(&session)
    });
    let earlier = format!("{main}/a.txt -a+2, {main}/b.txt -b+1-1+2");
    let all = whole(client, &session);
    assert_eq!(lines(client, all), format!("{earlier}, a.txt -a+4, late.txt +5"));

    for _ in 0..2 {
        let last = client.history().last_prompt(&session).unwrap().0.clone();
        client.request(Request::stage_revert(session.clone(), last.clone(), true)).unwrap();
        client.until(|it| it.sessions().get(&session).unwrap().revert.as_ref() == Some(&last));
    }
    let all = whole(client, &session);
    assert_eq!(lines(client, all), format!("{earlier}, a.txt -a+3"));
}

#[test]
fn a_run_that_no_prompt_started_is_part_of_the_session() {
    let sandbox = sandbox();
    let folder = project(&sandbox, "changes-goal", &[]);
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &folder);
    let session = client.converse("hi");
    client.post(&session, Payload::command("goal", "#write"), Delivery::Steer);
    client.until(|_| fs::exists(format!("{folder}/notes.txt")).unwrap());
    client.post(&session, Payload::command("goal", "clear"), Delivery::Steer);
    client.wait_for_runs(&session, 2);
    let all = whole(client, &session);
    assert_eq!(lines(client, all), "notes.txt +first line+second line");
}

#[test]
fn a_base_can_be_chosen_and_large_files_hide_no_lines_of_others() {
    let sandbox = sandbox();
    let folder = project(&sandbox, "changes-base", &[("z ü.txt", "z\n")]);
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &folder);
    assert_eq!(names(client, Compared::Branch(folder.clone())), "");
    let base = "it's-$(odd)";
    git(&folder, &["branch", base]);
    git(&folder, &["checkout", "-b", "topic"]);
    fs::write(format!("{folder}/z ü.txt"), "z\none\n").unwrap();
    commit(&folder);
    let unclear = client.request(Request::changes(Compared::Branch(folder.clone()), false));
    assert_eq!(unclear.unwrap_err().kind, ErrorKind::NotFound);
    let offer = client.request(Request::branches(folder.clone()));
    assert!(matches!(&offer, Ok(Reply::Branches(names, None)) if names.len() == 3), "{offer:?}");

    let large = format!("{}\n", "x".repeat(999)).repeat(7000);
    for (file, content) in
        [("a.log", &*large), ("b.log", &large), ("y.txt", "y\n"), ("z ü.txt", "z\none\ntwo\n")]
    {
        fs::write(format!("{folder}/{file}"), content).unwrap();
    }
    for (of, expected) in [
        (Compared::WorkingCopy(folder.clone()), ", y.txt +y, z ü.txt +two"),
        (Compared::Since(folder.clone(), base.into()), ", y.txt +y, z ü.txt +one+two"),
    ] {
        assert!(lines(client, of).ends_with(expected), "{expected}");
    }
}
