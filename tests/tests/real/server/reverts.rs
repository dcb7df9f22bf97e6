//! What a revert announces, against what it does to the files.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use egui_agent_sandbox::Sandbox;
use egui_agent_state::{
    Payload, Revert,
    model::{Body, Delivery, MessageId, OtherEdits, Prompt, SessionId},
};
use serde_json::json;

use super::{
    client::{Client, text},
    own_project, sandbox,
};

struct Project {
    client: Client,
    folder: PathBuf,
    _sandbox: Arc<Sandbox>,
}

/// A file's name, whether it is deleted, and its other edits.
type Announced = Vec<(String, bool, OtherEdits)>;

fn write(file: &str, content: &str) -> String {
    format!("#tool write {}", json!({ "path": file, "content": content }))
}

fn one(file: &str, is_deleted: bool, others: OtherEdits) -> Announced {
    vec![(file.to_owned(), is_deleted, others)]
}

impl Project {
    fn new(name: &str) -> Self {
        let sandbox = sandbox();
        let folder = own_project(&sandbox, name);
        let client = Client::connect_to(&sandbox, sandbox.url(), &folder);
        Self { client, folder: folder.into(), _sandbox: sandbox }
    }

    fn files(&self) -> BTreeMap<String, String> {
        let read = |path: &Path| {
            Some((path.file_name()?.to_str()?.to_owned(), fs::read_to_string(path).ok()?))
        };
        fs::read_dir(&self.folder)
            .unwrap()
            .filter_map(|entry| read(&entry.unwrap().path()))
            .collect()
    }

    fn edit_by_hand(&self, file: &str, content: &str) {
        fs::write(self.folder.join(file), content).unwrap();
    }

    fn prompt(&self, session: &SessionId, number: usize) -> MessageId {
        let mut prompts = self.client.messages(session);
        prompts.retain(|message| matches!(message.body, Body::User(_)));
        prompts.remove(number).id
    }

    fn revert_to(&mut self, session: &SessionId, prompt: usize) -> Revert {
        let from = self.prompt(session, prompt);
        Revert::ask(&mut self.client, session, from)
    }

    /// What the user is asked about; `None` if it went ahead unasked.
    fn question(&mut self, revert: &mut Revert) -> Option<Announced> {
        let is_sent = self.client.wait_for(|it| match revert.update(it) {
            true => Some(true),
            false => revert.effect().map(|_| false),
        });
        assert!(revert.is_effect_certain());
        let files = revert.effect().filter(|_| !is_sent)?.files.iter();
        Some(files.map(|it| (it.file.clone(), it.is_deleted, it.other_edits)).collect())
    }

    /// Agrees, and checks that exactly the announced files change, in the announced way.
    fn agree(&mut self, mut revert: Revert) -> Announced {
        let announced = self.question(&mut revert).expect("the user is asked");
        let (before, session) = (self.files(), revert.session().clone());
        let boundary = |it: &Client| it.sessions().get(&session).unwrap().revert.clone();
        let staged = boundary(&self.client);
        revert.confirm(&mut self.client);
        self.client.until(|it| revert.update(it));
        self.client
            .until(|it| boundary(it) != staged && boundary(it).as_ref() == revert.boundary());
        if revert.boundary().is_none() {
            let is_idle = |it: &mut Client| {
                !it.is_busy(&session)
                    && it
                        .messages(&session)
                        .iter()
                        .rev()
                        .take(2)
                        .all(|it| matches!(it.body, Body::Idle(_)))
            };
            self.client.until(is_idle);
        }

        let after = self.files();
        let names =
            before.keys().chain(after.keys()).filter(|it| before.get(*it) != after.get(*it));
        let changed: BTreeMap<_, _> =
            names.map(|it| (it.clone(), !after.contains_key(it))).collect();
        let expected = announced.iter().filter(|_| !revert.keeps_files);
        assert_eq!(
            changed,
            expected.map(|(file, is_deleted, _)| (file.clone(), *is_deleted)).collect()
        );
        announced
    }
}

#[test]
fn undo_and_redo_ask_first_and_name_files_with_hand_edits() {
    let mut project = Project::new("undo-hand-edits");
    let session = project.client.converse(&write("README.md", "agent\n"));
    let undo = Revert::undo(&mut project.client, &session).unwrap();
    assert_eq!(project.agree(undo), one("README.md", false, OtherEdits::Absent));
    project.edit_by_hand("README.md", "mine\n");
    let redo = Revert::redo(&mut project.client, &session);
    assert_eq!(project.agree(redo), one("README.md", false, OtherEdits::Present));

    let mut undo = Revert::undo(&mut project.client, &session).unwrap();
    assert_eq!(project.question(&mut undo), Some(one("README.md", false, OtherEdits::Absent)));
    project.edit_by_hand("README.md", "agent\nwhile the dialog is open\n");
    undo.confirm(&mut project.client);
    project.client.until(|it| !undo.update(it) && undo.is_outdated());
    assert_eq!(undo.effect().unwrap().files[0].other_edits, OtherEdits::Present);
    assert_eq!(project.files()["README.md"], "agent\nwhile the dialog is open\n");
}

#[test]
fn an_undo_that_changes_no_file_does_not_ask() {
    let mut project = Project::new("undo-no-files");
    let session = project.client.converse("hi");
    project.edit_by_hand("README.md", "mine\n");
    let mut undo = Revert::undo(&mut project.client, &session).unwrap();
    assert_eq!(project.question(&mut undo), None);
    project.client.until(|it| it.sessions().get(&session).unwrap().revert.is_some());
    assert_eq!(project.files()["README.md"], "mine\n");
}

#[test]
fn edits_between_turns_and_by_another_session_are_named_only_where_they_would_be_lost() {
    let mut project = Project::new("revert-other-edits");
    let session = project.client.converse(&write("twice.txt", "1\n"));
    project.edit_by_hand("twice.txt", "1\nby hand\n");
    project.edit_by_hand("README.md", "only by hand\n");
    project.client.turn(&session, text(&write("twice.txt", "1\nby hand\n2\n")));
    project.client.turn(&session, text(&write("shared.txt", "ours\n")));
    project.client.converse(&write("shared.txt", "theirs\n"));
    let revert = project.revert_to(&session, 0);
    let expected = ["shared.txt", "twice.txt"].map(|file| one(file, true, OtherEdits::Present));
    assert_eq!(project.agree(revert), expected.concat());
}

#[test]
fn a_run_that_no_prompt_started_is_listed() {
    let mut project = Project::new("revert-goal");
    let session = project.client.converse("hi");
    project.client.post(&session, Payload::command("goal", "#write"), Delivery::Steer);
    let notes = project.folder.join("notes.txt");
    let is_written =
        |body: &Body| matches!(body, Body::Assistant(it) if !it.changed_files.is_empty());
    project.client.until(|it| it.messages(&session).iter().any(|it| is_written(&it.body)));
    project.client.post(&session, Payload::command("goal", "clear"), Delivery::Steer);
    project.client.wait_for_runs(&session, 2);
    project.client.until(|it| it.sends(&session).next().is_none() && !it.is_busy(&session));
    assert!(notes.exists());
    let revert = project.revert_to(&session, 0);
    assert_eq!(project.agree(revert), one("notes.txt", true, OtherEdits::Absent));
}

#[test]
fn a_revert_to_a_queued_prompt_lists_only_its_own_files() {
    let mut project = Project::new("revert-queued");
    let session = project.client.begin(text("#slow:15"));
    for file in ["first.txt", "second.txt"] {
        project.client.post(
            &session,
            Payload::Prompt(Prompt::new(write(file, "x\n"))),
            Delivery::Queue,
        );
    }
    let second = project.folder.join("second.txt");
    project.client.until(|it| second.exists() && !it.is_busy(&session));
    let revert = project.revert_to(&session, 2);
    assert_eq!(project.agree(revert), one("second.txt", true, OtherEdits::Absent));
}

#[test]
fn kept_files_stay_as_they_are_in_either_order() {
    let mut project = Project::new("revert-keep");
    let session = project.client.converse("hi");
    project.client.turn(&session, text(&write("kept.txt", "x\n")));
    let mut keep = project.revert_to(&session, 1);
    keep.keeps_files = true;
    project.agree(keep);
    let undo = Revert::undo(&mut project.client, &session).unwrap();
    project.agree(undo);
    assert!(project.files().contains_key("kept.txt"));

    let session = project.client.converse("hi");
    project.client.turn(&session, text(&write("undone.txt", "x\n")));
    let undo = Revert::undo(&mut project.client, &session).unwrap();
    project.agree(undo);
    let mut keep = project.revert_to(&session, 0);
    project.question(&mut keep);
    assert!(keep.effect().unwrap().keeping_is_final);
    keep.keeps_files = true;
    project.agree(keep);
    assert!(!project.files().contains_key("undone.txt"));
}

#[test]
fn undo_and_redo_go_turn_by_turn_with_their_prompts_and_files() {
    let mut project = Project::new("turn-by-turn");
    let prompts = [write("one.txt", "1\n"), write("two.txt", "2\n")];
    let session = project.client.converse(&prompts[0]);
    project.client.turn(&session, text(&prompts[1]));
    for (is_undo, draft, files) in [
        (true, &*prompts[1], [true, false]),
        (true, &*prompts[0], [false, false]),
        (false, &*prompts[1], [true, false]),
        (false, "", [true, true]),
    ] {
        let revert = match is_undo {
            true => Revert::undo(&mut project.client, &session).unwrap(),
            false => Revert::redo(&mut project.client, &session),
        };
        project.agree(revert);
        assert_eq!(project.client.draft(Some(&session)).text(), draft);
        assert_eq!(["one.txt", "two.txt"].map(|it| project.files().contains_key(it)), files);
        assert_eq!(project.client.offers(Some(&session)).count(), 0);
    }
}

#[test]
fn a_redo_of_one_turn_names_a_file_that_a_later_turn_changed_too() {
    let mut project = Project::new("redo-same-file");
    let session = project.client.converse(&write("README.md", "first\n"));
    project.client.turn(&session, text(&write("README.md", "second\n")));
    let revert = project.revert_to(&session, 0);
    project.agree(revert);
    let redo = Revert::redo(&mut project.client, &session);
    assert_eq!(project.agree(redo), one("README.md", false, OtherEdits::Absent));
}
