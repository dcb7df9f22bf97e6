//! What outlasts the client.

use std::{fs, io::Write as _, path::PathBuf};

use egui_agent_state::{
    Load,
    backend::ErrorKind,
    model::{Delivery, Outcome, Prompt},
};
use serde_json::json;

use super::{
    PROJECT, Rig,
    recording::{Agent::Gemini, Playback},
};
use crate::{Acp, journal::Folder};

fn path(rig: &Rig, ending: &str) -> PathBuf {
    Folder::new(rig.root.path(), "agent", PROJECT).path(rig.session().as_str(), ending)
}

/// A client whose agent replays nothing, so that all comes from the journal.
fn reopen(rig: Rig) -> Playback {
    let mut it = Playback::new(Gemini, rig);
    it.answers.push(("session/load", json!({ "result": {} })));
    it.play();
    it
}

#[test]
fn a_journal_of_the_first_format_opens_whole() {
    let rig = Rig { shown: Some("saved".into()), ..Rig::new() };
    let folder = rig.root.path().join("f6199abf29a9eb0a91d4613a8f4b2f19d821064b");
    fs::create_dir(&folder).unwrap();
    let name = folder.join("c75c31dffb082ca7bb0e1f2fc12f0461cbd1fc9c");
    fs::write(name.with_extension("json"), include_str!("saved/summary-v1.json")).unwrap();
    fs::write(name.with_extension("jsonl"), include_str!("saved/journal-v1.jsonl")).unwrap();
    let it = reopen(rig);
    assert_eq!(it.state.sessions().get(&it.session()).unwrap().title, "Grüße");
    assert_eq!((it.prompts(), it.queued()), (vec!["One", "Steered", "Two"], vec!["Waiting"]));
    assert_eq!((&*it.answers(), &*it.calls()[0].output), ("Again", "Added"));
    assert!(it.calls()[1].error.as_ref().unwrap().is_denial());
    assert_eq!(it.last_end().outcome, Outcome::Interrupted);
    assert!(it.state.queue_paused(&it.session()));
}

#[test]
fn a_write_that_was_cut_short_spoils_no_other() {
    let mut it = Playback::start(Gemini);
    it.say("#think:2");
    let mut file = fs::File::options().append(true).open(path(&it, "jsonl")).unwrap();
    file.write_all(b"\n[1,{\"enqueued\":{\"id\":\"\xc3").unwrap();
    it.say("Hello");
    it.post(Prompt::new("Waiting"), Delivery::Queue);
    it.play();
    let next = it.another();
    drop(it);
    let it = reopen(next);
    assert_eq!((it.prompts(), it.queued()), (vec!["#think:2", "Hello"], vec!["Waiting"]));
}

#[test]
fn a_session_belongs_to_one_client_and_to_no_older_release() {
    let mut first = Playback::start(Gemini);
    first.say("#think:2");
    let failure = |it: Playback| match it.state.transcript(&it.session()).unwrap().load() {
        Load::Failed(error) => error.kind,
        other => panic!("{other:?}"),
    };
    assert_eq!(failure(reopen(first.another())), ErrorKind::InUse);

    let (next, summary, _root) = (first.another(), path(&first, "json"), first.root.clone());
    drop(first);
    let newer = fs::read_to_string(&summary).unwrap().replace(r#""version":1"#, r#""version":2"#);
    fs::write(&summary, &newer).unwrap();
    assert_eq!(failure(reopen(next)), ErrorKind::Storage);
    assert_eq!(fs::read_to_string(summary).unwrap(), newer);
}

#[test]
fn a_prompt_that_cannot_be_saved_does_not_leave() {
    let mut it = Playback::start(Gemini);
    it.say("#think:2");
    let (session, summary) = (it.session(), path(&it, "json"));
    fs::remove_file(&summary).and_then(|()| fs::create_dir(&summary)).unwrap();
    it.state.draft_mut(Some(&session)).type_over(0..0, "Hello");
    it.state.submit(Some(&session), false);
    it.play();
    assert_eq!(
        (it.requests("session/prompt").len(), it.state.draft(Some(&session)).text()),
        (1, "Hello")
    );
}

#[test]
fn removing_the_journals_leaves_open_sessions_and_other_files() {
    let mut it = Playback::start(Gemini);
    it.say("#think:2");
    let (journal, root) = (path(&it, "jsonl"), it.root.clone());
    let other = root.path().join("notes.json");
    fs::write(&other, "{}").unwrap();
    assert_eq!((Acp::remove_journals(root.path()).unwrap(), journal.exists()), (1, true));
    drop(it);
    assert_eq!(Acp::remove_journals(root.path()).unwrap(), 0);
    let left: Vec<_> = fs::read_dir(root.path()).unwrap().map(|it| it.unwrap().path()).collect();
    assert_eq!(left, [other]);
    assert_eq!(Acp::remove_journals(root.path().join("missing")).unwrap(), 0);
}
