//! What outlasts the client.

use std::{fs, io::Write as _, time::Duration};

use egui_agent_state::{
    Load,
    backend::ErrorKind,
    model::{Delivery, Outcome, Prompt},
    notices::Problem,
};
use serde_json::json;

use super::{
    Rig,
    recording::{Agent::Gemini, Playback},
};
use crate::{Acp, journal::ROOM};

/// A client whose agent replays nothing, so that all comes from the journal.
fn reopen(rig: Rig) -> Playback {
    let mut it = Playback::new(Gemini, rig);
    it.answers.push(("session/load", json!({ "result": {} })));
    it.play();
    it
}

/// A client that finds these files, of which the first release saved the whole.
fn with_files(summary: &str, journal: &str) -> Playback {
    let rig = Rig { shown: Some("saved".into()), ..Rig::new() };
    let folder = rig.root.path().join("f6199abf29a9eb0a91d4613a8f4b2f19d821064b");
    fs::create_dir(&folder).unwrap();
    let name = folder.join("c75c31dffb082ca7bb0e1f2fc12f0461cbd1fc9c");
    fs::write(name.with_extension("json"), summary).unwrap();
    fs::write(name.with_extension("jsonl"), journal).unwrap();
    reopen(rig)
}

const SUMMARY: &str = include_str!("saved/summary-v1.json");
const JOURNAL: &str = include_str!("saved/journal-v1.jsonl");

#[test]
fn a_journal_of_the_first_format_opens_whole() {
    let it = with_files(SUMMARY, JOURNAL);
    assert!(it.problems().is_empty());
    assert_eq!(it.state.sessions().get(&it.session()).unwrap().title, "Grüße");
    assert_eq!((it.prompts(), it.queued()), (vec!["One", "Steered", "Two"], vec!["Waiting"]));
    assert_eq!((&*it.answers(), &*it.calls()[0].output), ("Again", "Added"));
    assert!(it.calls()[1].error.as_ref().unwrap().is_denial());
    assert_eq!(it.last_end().outcome, Outcome::Interrupted);
    assert!(it.state.queue().is_paused(&it.session()));
}

#[test]
fn a_write_that_was_cut_short_spoils_no_other() {
    let mut it = Playback::start(Gemini);
    it.say("#think:2");
    let mut file = fs::File::options().append(true).open(it.path("jsonl")).unwrap();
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

    let (next, summary, _root) = (first.another(), first.path("json"), first.root.clone());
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
    let (session, summary) = (it.session(), it.path("json"));
    fs::remove_file(&summary).and_then(|()| fs::create_dir(&summary)).unwrap();
    it.state.draft_mut(Some(&session)).type_over(0..0, "Hello");
    it.state.composer_mut().submit(Some(&session), false);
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
    let (journal, root) = (it.path("jsonl"), it.root.clone());
    let other = root.path().join("notes.json");
    fs::write(&other, "{}").unwrap();
    assert_eq!((Acp::remove_journals(root.path()).unwrap(), journal.exists()), (1, true));
    drop(it);
    assert_eq!(Acp::remove_journals(root.path()).unwrap(), 0);
    let left: Vec<_> = fs::read_dir(root.path()).unwrap().map(|it| it.unwrap().path()).collect();
    assert_eq!(left, [other]);
    assert_eq!(Acp::remove_journals(root.path().join("missing")).unwrap(), 0);
}

#[test]
fn whichever_line_of_an_old_journal_is_cut_no_prompt_that_ran_waits_again() {
    for line in JOURNAL.lines() {
        let it = with_files(SUMMARY, &JOURNAL.replacen(line, &line[..line.len() - 3], 1));
        assert!(matches!(it.problems()[..], [Problem::Damaged(_)]), "{line}");
        let has_run = |text: &&str| ["One", "Steered", "Two"].contains(text);
        // Nothing follows the last delivery, as if a crash had cut it before the prompt left.
        let is_unknown = line.contains(r#"delivered":{"id":"c""#);
        assert!(is_unknown || !it.queued().iter().any(has_run), "{line}: {:?}", it.queued());
        let next = it.another();
        drop(it);
        assert!(reopen(next).problems().is_empty(), "{line}");
    }
}

#[test]
fn a_summary_that_is_cut_anywhere_is_made_again() {
    for length in (0..SUMMARY.trim().len()).step_by(37) {
        let it = with_files(&SUMMARY[..SUMMARY.floor_char_boundary(length)], JOURNAL);
        assert!(matches!(it.problems()[..], [Problem::Damaged(_)]), "{length}");
        assert_eq!((it.prompts().len(), it.queued()), (3, vec!["Waiting"]));
        assert!(
            ["Grüße", "One"].contains(&&*it.state.sessions().get(&it.session()).unwrap().title)
        );
    }
}

#[test]
fn a_session_that_has_lost_its_summary_is_still_listed() {
    let mut it = Playback::start(Gemini);
    it.say("#think:2");
    fs::remove_file(it.path("json")).unwrap();
    it.shown = None;
    let it = it.restart();
    assert!(it.state.sessions().iter().map(|it| &it.title).eq(["#think:2"]));
}

/// The agent's replay of this prompt has the answer "The `read` tool has finished."
fn reply_on_a_full_disk() -> Playback {
    let mut it = Playback::start(Gemini);
    it.say("#read");
    it.write("message", "The ");
    ROOM.set(20);
    it.wait(Duration::from_secs(1));
    it.write("message", "`read` tool has finished.");
    it.end_turn("end_turn");
    assert!(matches!(it.problems()[..], [Problem::Unsaved(_)]));
    it
}

#[test]
fn a_reply_on_a_full_disk_is_written_once_there_is_room() {
    let mut it = reply_on_a_full_disk();
    ROOM.set(usize::MAX);
    it.wait(Duration::from_secs(2));
    assert!(it.problems().is_empty());
    let next = it.another();
    drop(it);
    let it = reopen(next);
    assert_eq!((&*it.answers(), it.problems()), ("The `read` tool has finished.", vec![]));
}

#[test]
fn a_reply_that_was_never_written_comes_back_from_the_replay() {
    let it = reply_on_a_full_disk().restart();
    assert_eq!((it.prompts(), &*it.answers()), (vec!["#read"], "The `read` tool has finished."));
    assert_eq!(it.last_end().outcome, Outcome::Succeeded);
    assert!(matches!(it.problems()[..], [Problem::Unsaved(_), Problem::Damaged(_)]));
}

#[test]
fn output_that_is_sent_whole_again_and_again_is_kept_once() {
    let mut it = Playback::start(Gemini);
    it.say("Hello");
    let mut outputs = [String::new(), String::new()];
    for number in 0..200 {
        let (call, output) = (number % 2, &mut outputs[number % 2]);
        *output += &format!("Zeile {number} ist grün.\n").repeat(20);
        let content = json!([{ "type": "content", "content": { "type": "text", "text": output } }]);
        let status = if number < 198 { "in_progress" } else { "completed" };
        it.update(json!({
            "sessionUpdate": "tool_call_update", "toolCallId": format!("call {call}"), "title": "make",
            "status": status, "content": content, "rawOutput": { "lines": number },
        }));
    }
    it.end_turn("end_turn");
    let facts = fs::metadata(it.path("jsonl")).unwrap();
    assert!(facts.len() < 2 * outputs.concat().len() as u64, "{}", facts.len());
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&facts) & 0o777, 0o600);
    let next = it.another();
    drop(it);
    assert!(reopen(next).calls().iter().map(|call| &call.output).eq(&outputs));
}

#[test]
fn a_session_that_a_crash_cut_off_keeps_its_age() {
    let mut it = Playback::start(Gemini);
    it.say("Hello");
    let then = it.backend.now;
    let mut next = it.another();
    drop(it);
    next.backend.now = then + Duration::from_secs(9999);
    let it = reopen(next);
    assert_eq!(it.last_end().outcome, Outcome::Interrupted);
    assert_eq!(it.state.sessions().get(&it.session()).unwrap().updated, then);
}
