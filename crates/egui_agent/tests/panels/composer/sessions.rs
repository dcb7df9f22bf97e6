//! Input goes to the session that the user means.

use egui_agent::{Action, model::Catalog};

use super::*;

fn selected(desk: &Desk) -> Option<SessionId> {
    desk.rig.state().view.selected().cloned()
}

fn idle_after(prompt: &str) -> Desk {
    let mut desk = Desk::new(Some("a"));
    desk.send(prompt);
    support::until(&mut desk.rig, "the end", |rig| {
        !rig.state().client.state().is_busy(&"a".into())
    });
    desk.settle();
    desk
}

#[test]
fn a_fork_opens_and_gets_the_next_prompt() {
    let mut desk = idle_after("first");
    desk.rig.get_all_by_label("first").last().unwrap().hover();
    desk.settle();
    desk.click("Message actions");
    desk.rig.get_by_label_contains("Fork after this message").click();
    desk.settle();
    let fork = selected(&desk).unwrap();
    desk.send("second");
    assert!(fork != "a".into() && desk.prompts().pop().unwrap().0 == fork);
}

#[test]
fn a_session_that_is_deleted_elsewhere_gives_a_notice_and_offers_its_draft() {
    let mut desk = Desk::new(Some("b"));
    desk.select(Some("a"));
    desk.write("half a thought");
    desk.server.call(Request::delete("a".into())).unwrap();
    desk.until_shown("The session was deleted elsewhere");
    assert_eq!(selected(&desk), None);
    desk.click("Put in prompt");
    assert_eq!(desk.draft(), "half a thought");
}

#[test]
fn an_unknown_session_gives_a_notice() {
    let mut desk = Desk::new(Some("ses_unknown"));
    desk.until_shown("or does not exist");
    assert_eq!(selected(&desk), None);
}

#[test]
fn a_new_session_starts_in_the_worktree_of_the_filter_and_is_listed() {
    let mut desk = Desk::new(None);
    desk.click("Filter and sort");
    desk.rig.get_by_label("feature").click();
    desk.settle();
    desk.key(Key::Escape);
    desk.click("New session");
    desk.send("in the worktree");
    let state = desk.rig.state().client.state();
    assert_eq!(state.directory_of(selected(&desk).as_ref()), Some(Playground::WORKTREE));
    assert_eq!(desk.rig.query_all_by_role(Role::TreeItem).count(), 2);
}

#[test]
fn without_a_provider_the_draft_stays_and_the_next_step_is_named() {
    let mut desk = Desk::new(None);
    let mut catalog = Catalog::default();
    catalog.lacks_provider = true;
    desk.server.set_catalog(catalog);
    desk.settle();
    desk.send("hello");
    desk.until_shown("opencode auth login");
    assert_eq!((desk.draft(), selected(&desk)), ("hello".into(), None));
    assert!(desk.server.requests().iter().all(|request| !request.is_write()));
}

#[test]
fn a_rename_that_failed_names_its_session_and_keeps_the_name() {
    let mut desk = Desk::new(Some("a"));
    desk.plant(Fault::Refuse, |request| matches!(request, Request::Rename { .. }));
    for typed in ["Wanted", ""] {
        support::perform(&mut desk.rig, Action::RenameSession);
        desk.settle();
        desk.write(typed);
        desk.key(Key::Enter);
        let is_first = !typed.is_empty();
        assert_eq!(desk.shows("Session “Untitled session”: Nothing was changed."), is_first);
        desk.heal();
    }
    assert_eq!(
        desk.rig.state().client.state().sessions().get(&"a".into()).unwrap().title,
        "Wanted"
    );
}

#[test]
fn a_prompt_for_another_agent_shows_in_the_queue_and_can_be_edited_there() {
    let mut desk = Desk::busy();
    desk.rig.state_mut().client.state_mut().pick_agent(Some(&"a".into()), "plan".into());
    desk.enqueue("later");
    desk.until_shown("Waits on this device");
    desk.click("Edit prompt");
    desk.send(" still");
    assert!(desk.shows("later still") && desk.shows("1 prompt waiting"));
    assert_eq!(desk.sent(), ["#slow:5000"]);
    desk.click("Stop session");
    desk.until_shown("Paused: 1 prompt waiting");
    desk.click("Resume");
    desk.settle();
    assert_eq!(desk.sent(), ["#slow:5000", "later still"]);
}

#[test]
fn undo_asks_before_it_takes_a_hand_edit_and_says_what_is_deleted() {
    let mut desk = idle_after("#write");
    desk.server.add_file(Playground::DIRECTORY, "notes.txt", "mine");
    support::perform(&mut desk.rig, Action::UndoLastMessage);
    desk.until_shown("This file is deleted");
    assert!(
        desk.shows("notes.txt") && desk.shows("has other edits") && desk.shows("Keep the files")
    );
    desk.click("Cancel");
    assert!(desk.server.requests().iter().all(|it| !matches!(it, Request::StageRevert { .. })));
}

#[test]
fn a_failed_side_question_gives_its_cause() {
    let mut desk = idle_after("hi");
    desk.plant(Fault::Hold, |request| matches!(request, Request::SideQuestion { .. }));
    desk.send("/btw why");
    let mut error = Error::new(ErrorKind::Refused, "POST generate: 503");
    error.reason = Some("The key has expired.".into());
    let (request, _) = desk.heal().remove(0);
    desk.answer(Incoming::Reply(request, Err(error)));
    assert!(desk.shows("The key has expired."));
}
