//! Making and removing worktrees, and moving a session between them.

use std::{fs, path::Path};

use egui_agent::{
    backend::{ErrorKind, Reply, Request},
    state::Revert,
};

use super::{
    client::{Client, text},
    own_project, sandbox,
};

#[test]
fn a_session_starts_in_a_new_worktree_and_outlives_it() {
    let sandbox = sandbox();
    let project = own_project(&sandbox, "worktrees");
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &project);
    let Ok(Reply::Worktrees(made)) = client.request(Request::create_worktree("größe-2".into()))
    else {
        panic!()
    };
    let folder = made[0].directory.clone();
    client.until(|it| it.worktrees().len() == 2);
    client.pick_directory(Some(folder.clone()));
    let session = client.converse("#write");
    assert!(
        Path::new(&folder).join("notes.txt").exists()
            && !Path::new(&project).join("notes.txt").exists()
    );
    assert!(client.sessions().iter().any(|it| it.id == session));

    let refusal = client.request(Request::remove_worktree(folder.clone(), false)).unwrap_err();
    assert_eq!(refusal.kind, ErrorKind::Conflict, "{refusal}");
    assert!(!client.has_lost_folder(Some(&session)));
    client.request(Request::remove_worktree(folder, true)).unwrap();
    client.until(|it| it.worktrees().len() == 1 && it.has_lost_folder(Some(&session)));

    // The prompt does not overtake the move.
    client.move_session(&session, project.clone());
    client.say(&session, "#write");
    client.until(|it| Path::new(&project).join("notes.txt").exists() && !it.is_busy(&session));
    client.assert_mirrors(&session);
    assert!(!client.has_lost_folder(Some(&session)) && client.notices().is_empty());
}

#[test]
fn editing_a_prompt_from_before_a_move_changes_no_file_unasked() {
    let sandbox = sandbox();
    let project = own_project(&sandbox, "moved");
    let client = &mut Client::connect_to(&sandbox, sandbox.url(), &project);
    let Ok(Reply::Worktrees(made)) = client.request(Request::create_worktree(String::new())) else {
        panic!()
    };
    let session = client.converse("#write");
    let prompt = client.last_prompt(&session).unwrap().0.clone();
    let own = format!("{}/notes.txt", made[0].directory);
    fs::write(&own, "by hand").unwrap();
    client.move_session(&session, made[0].directory.clone());
    client.until(|it| {
        it.directory_of(Some(&session)) == Some(&made[0].directory) && it.runs(&session) == 2
    });
    client.turn(&session, text("later"));

    let mut edit = Revert::edit(client, &session, prompt);
    client.until(|it| edit.update(it) || edit.needs_user());
    assert!(edit.needs_user() && !edit.effect().unwrap().files.is_empty(), "{:?}", edit.effect());
    assert_eq!(fs::read_to_string(own).unwrap(), "by hand");
}
