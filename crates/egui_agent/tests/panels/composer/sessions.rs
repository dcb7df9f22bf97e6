//! Input goes to the session that the user means.

use egui_agent::{Action, model::Catalog};

use super::*;

fn selected(user: &User) -> Option<SessionId> {
    user.rig.state().view.selected().cloned()
}

fn idle_after(prompt: &str) -> User {
    let mut user = User::new(Some("a"));
    user.send(prompt);
    support::until(&mut user.rig, "the end", |rig| {
        !rig.state().client.state().sessions().is_busy(&"a".into())
    });
    user.settle();
    user
}

#[test]
fn a_fork_opens_and_gets_the_next_prompt() {
    let mut user = idle_after("first");
    user.rig.get_all_by_label("first").last().unwrap().hover();
    user.settle();
    user.click("Message actions");
    user.rig.get_by_label_contains("Fork after this message").click();
    user.settle();
    let fork = selected(&user).unwrap();
    user.send("second");
    assert!(fork != "a".into() && user.prompts().pop().unwrap().0 == fork);
}

#[test]
fn a_session_that_is_deleted_elsewhere_gives_a_notice_and_offers_its_draft() {
    let mut user = User::new(Some("b"));
    user.select(Some("a"));
    user.write("half a thought");
    user.server.call(Request::delete("a".into())).unwrap();
    user.until_shown("The session was deleted elsewhere");
    assert_eq!(selected(&user), None);
    user.click("Put in prompt");
    assert_eq!(user.draft(), "half a thought");
}

#[test]
fn an_unknown_session_gives_a_notice() {
    let mut user = User::new(Some("ses_unknown"));
    user.until_shown("or does not exist");
    assert_eq!(selected(&user), None);
}

#[test]
fn a_new_session_starts_in_the_worktree_of_the_filter_and_is_listed() {
    let mut user = User::new(None);
    user.click("Filter and sort");
    user.rig.get_by_label("feature").click();
    user.settle();
    user.key(Key::Escape);
    user.click("New session");
    user.send("in the worktree");
    let state = user.rig.state().client.state();
    assert_eq!(state.directory_of(selected(&user).as_ref()), Some(Playground::WORKTREE));
    assert_eq!(user.rig.query_all_by_role(Role::TreeItem).count(), 2);
}

#[test]
fn without_a_provider_the_draft_stays_and_the_next_step_is_named() {
    let mut user = User::new(None);
    let mut catalog = Catalog::default();
    catalog.lacks_provider = true;
    catalog.remedy = Some(egui_agent::backend::Remedy::SignIn("opencode auth login".into()));
    user.server.set_catalog(catalog);
    user.settle();
    user.send("hello");
    user.until_shown("opencode auth login");
    assert_eq!((user.draft(), selected(&user)), ("hello".into(), None));
    assert!(user.server.requests().iter().all(|request| !request.is_write()));
}

#[test]
fn a_rename_that_failed_names_its_session_and_keeps_the_name() {
    let mut user = User::new(Some("a"));
    user.plant(Fault::Fail(ErrorKind::Refused), |request| {
        matches!(request, Request::Rename { .. })
    });
    for typed in ["Wanted", ""] {
        support::perform(&mut user.rig, Action::RenameSession);
        user.settle();
        user.write(typed);
        user.key(Key::Enter);
        let is_first = !typed.is_empty();
        assert_eq!(user.shows("Session “Untitled session”: Nothing was changed."), is_first);
        user.heal();
    }
    assert_eq!(
        user.rig.state().client.state().sessions().get(&"a".into()).unwrap().title,
        "Wanted"
    );
}

#[test]
fn a_prompt_for_another_agent_shows_in_the_queue_and_can_be_edited_there() {
    let mut user = User::busy();
    user.rig.state_mut().client.state_mut().pick_agent(Some(&"a".into()), "plan".into());
    user.enqueue("later");
    user.until_shown("Waits on this device");
    user.click("Edit prompt");
    user.send(" still");
    assert!(user.shows("later still") && user.shows("1 prompt waiting"));
    assert_eq!(user.sent(), ["#slow:5000"]);
    user.click("Stop session");
    user.until_shown("Paused: 1 prompt waiting");
    user.click("Resume");
    user.settle();
    assert_eq!(user.sent(), ["#slow:5000", "later still"]);
}

#[test]
fn undo_asks_before_it_takes_a_hand_edit_and_says_what_is_deleted() {
    let mut user = idle_after("#write");
    user.server.add_file(Playground::DIRECTORY, "notes.txt", "mine");
    support::perform(&mut user.rig, Action::UndoLastMessage);
    user.until_shown("This file is deleted");
    assert!(
        user.shows("notes.txt") && user.shows("has other edits") && user.shows("Keep the files")
    );
    user.click("Cancel");
    assert!(user.server.requests().iter().all(|it| !matches!(it, Request::StageRevert { .. })));
}

#[test]
fn a_failed_side_question_gives_its_cause() {
    let mut user = idle_after("hi");
    user.plant(Fault::Hold, |request| matches!(request, Request::SideQuestion { .. }));
    user.send("/btw why");
    let mut error = Error::new(ErrorKind::Refused, "POST generate: 503");
    error.reason = Some("The key has expired.".into());
    let (request, _) = user.heal().remove(0);
    user.answer(Incoming::Reply(request, Err(error)));
    assert!(user.shows("The key has expired."));
}
