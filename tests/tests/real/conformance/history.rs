//! Paging, forking and reverting.

use egui_agent_conformance::{Probe, reply};
use egui_agent_state::{backend::*, model::*};

use super::script::Scripted;

super::cases![
    pages_join_up_in_both_directions,
    a_fork_is_a_root_with_new_ids,
    a_revert_takes_files_back_until_it_is_cleared,
    a_prompt_commits_a_revert_and_drops_later_input,
    repeating_a_prompt_that_a_revert_hides_leaves_it_hidden,
];

fn stage(probe: &mut Probe, from: &MessageId, files: bool) {
    probe.write(Request::stage_revert(probe.id(), from.clone(), files));
    probe.wait_for(SessionEvent::RevertStaged(from.clone()));
}

fn pages_join_up_in_both_directions(probe: &mut Probe) {
    probe.turn("one");
    probe.turn("two");
    let all = probe.messages();
    let newest = probe.page(PageStart::Newest, 3);
    assert_eq!((&newest.messages[..], &newest.newer), (&all[3..], &None));
    let before = probe.page(PageStart::Before(newest.older.unwrap()), 3);
    assert_eq!(before.messages, all[..3]);
    // A full page cannot tell that it is the last.
    let beyond = probe.page(PageStart::Before(before.older.unwrap()), 3);
    assert_eq!(beyond, MessagePage::new(Vec::new()));
    assert_eq!(probe.page(PageStart::After(before.newer.unwrap()), 2).messages, all[3..5]);

    let oldest = probe.page(PageStart::Oldest, 4);
    assert_eq!((&oldest.messages[..], &oldest.older), (&all[..4], &None));
    let after = probe.page(PageStart::After(oldest.newer.unwrap()), 4);
    assert_eq!((&after.messages[..], &after.newer), (&all[4..], &None));
    assert_eq!(probe.page(PageStart::Before(after.older.unwrap()), 2).messages, all[2..4]);
}

fn a_fork_is_a_root_with_new_ids(probe: &mut Probe) {
    let original = probe.id();
    let fork = |before| Request::fork(original.clone(), before);
    assert_eq!(probe.refused(fork(None)), ErrorKind::Refused);
    let (first, second) = (probe.turn("one"), probe.turn("two"));
    probe.hold();

    let part = reply!(probe, fork(Some(second)), Reply::Session(it) => it);
    assert_eq!((part.parent, part.directory), (None, probe.server.directory.clone()));
    probe.session = part.id;
    probe.wait_for(SessionEvent::Changed);
    assert_eq!(probe.outline(), ["> one", "You said: one", "Succeeded"]);
    assert_ne!(probe.messages()[0].id, first);

    probe.session = reply!(probe, fork(None), Reply::Session(it) => it.id);
    assert_eq!(probe.outline()[6..], ["> #permission"]);
    probe.session = original;
    probe.stop();
}

fn a_revert_takes_files_back_until_it_is_cleared(probe: &mut Probe) {
    let from = probe.turn(r#"#tool write {"path": "reverted.txt", "content": "text\n"}"#);
    let (session, written) = (probe.id(), probe.outline());
    let diff = Request::changes(Compared::Turn(session.clone(), from.clone()), false);
    let diffs = reply!(probe, diff, Reply::Diffs(it) => it);
    assert!(matches!(&diffs[..], [it] if it.file == "reverted.txt" && it.additions == 1));
    let has_file = |probe: &mut Probe| {
        probe.create_session();
        probe.turn(r#"#tool read {"path": "reverted.txt"}"#);
        let status = probe.last_call().status;
        probe.session = session.clone();
        status == ToolStatus::Completed
    };

    stage(probe, &from, false);
    assert!(has_file(probe));
    stage(probe, &from, true);
    assert!(!has_file(probe));
    assert_eq!((probe.info().revert, probe.outline()), (Some(from), written.clone()));

    probe.write(Request::clear_revert(probe.id()));
    probe.wait_for(SessionEvent::RevertCleared);
    probe.run_end();
    assert!(has_file(probe));
    assert_eq!(probe.outline(), [written, vec!["Succeeded".into()]].concat());
}

fn a_prompt_commits_a_revert_and_drops_later_input(probe: &mut Probe) {
    probe.turn("kept");
    let from = probe.turn("dropped");
    let into_dropped = probe.page(PageStart::Newest, 1).older.unwrap();
    probe.hold();
    probe.send("parked", Delivery::Queue);
    let while_busy = Request::stage_revert(probe.id(), from.clone(), false);
    assert_eq!(probe.refused(while_busy), ErrorKind::Conflict);
    assert_eq!(probe.refused(Request::clear_revert(probe.id())), ErrorKind::Conflict);
    probe.stop();

    stage(probe, &from, false);
    probe.send("instead", Delivery::Steer);
    probe.wait_for(SessionEvent::RevertCommitted(from));
    probe.run_end();
    assert_eq!(probe.prompts(), ["kept", "instead"]);
    assert_eq!((probe.info().revert, probe.inbox()), (None, Vec::new()));
    assert!(!probe.events().any(|event| matches!(event, SessionEvent::Cancelled(_))));
    assert_eq!(probe.page(PageStart::Before(into_dropped), 9).messages, []);
}

fn repeating_a_prompt_that_a_revert_hides_leaves_it_hidden(probe: &mut Probe) {
    let id = probe.turn("first");
    stage(probe, &id, false);
    probe.write(probe.prompt(&id, "again", Delivery::Steer));
    probe.run_end();
    assert_eq!((probe.prompts(), probe.info().revert), (vec!["first".into()], Some(id)));
}
