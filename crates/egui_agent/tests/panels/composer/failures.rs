use super::*;

#[test]
fn a_failed_send_restores_the_draft_with_its_chips() {
    let mut user = User::new(Some("a"));
    user.plant(Fault::Fail(ErrorKind::Refused), is_prompt);
    user.attach("notes.txt");
    user.frame([Event::Paste("a\nb\nc\nd".into())]);
    user.key(Key::Enter);
    assert!(user.shows("Send failed") && user.shows("notes.txt") && user.shows("Pasted #1"));
    user.heal();
    user.send("e");
    assert_eq!(user.sent(), ["a\nb\nc\nde"]);
    assert!(!user.shows("Send failed"));
}

#[test]
fn a_failed_send_does_not_overwrite_newer_input() {
    let mut user = User::new(Some("a"));
    user.plant(Fault::Hold, is_prompt);
    user.send("older");
    user.write("newer");
    let (id, _) = user.heal().remove(0);
    user.answer(Incoming::Reply(id, Err(Error::new(ErrorKind::Refused, ""))));
    assert!(user.shows("Send failed") && user.draft() == "newer");
    user.click("Put in prompt");
    assert!(user.draft() == "older" && user.shows("newer"));
}

#[test]
fn a_first_prompt_whose_session_was_not_made_is_back_in_the_new_session() {
    let mut user = User::new(None);
    user.plant(Fault::Fail(ErrorKind::Refused), |request| {
        matches!(request, Request::CreateSession { .. })
    });
    user.send("hello");
    assert_eq!(user.rig.state().view.selected(), None);
    assert!(user.shows("Send failed") && user.draft() == "hello");
    user.heal();
    user.key(Key::Enter);
    assert_eq!(user.sent(), ["hello"]);
}

#[test]
fn a_first_prompt_that_a_restart_interrupted_can_be_reached() {
    let mut user = User::new(None);
    user.plant(Fault::Hold, |request| matches!(request, Request::CreateSession { .. }));
    user.send("hello");
    user.write("follow-up");
    let saved = user.rig.state().client.save(&user.rig.state().view);
    let mut user = User::new(None);
    let app = user.rig.state_mut();
    app.client.restore(&saved, &mut app.view).unwrap();
    user.select(None);
    assert!(user.shows("Could not confirm") && user.shows("hello"));
    user.click("Discard");
    user.click("Put in prompt");
    assert_eq!(user.draft(), "follow-up");
}

#[test]
fn an_unconfirmed_prompt_is_retried_only_when_asked_and_with_its_id() {
    let mut user = User::new(Some("a"));
    user.plant(Fault::Fail(ErrorKind::Lost), is_prompt);
    user.send("hello");
    let (_, lost) = user.heal().remove(0);
    user.rig.run_steps(100);
    assert!(user.shows("Could not confirm") && user.sent().is_empty() && user.draft().is_empty());
    user.click("Retry");
    assert!(user.server.requests().contains(&lost) && !user.shows("Could not confirm"));
}

#[test]
fn the_notice_goes_when_the_prompt_turns_up() {
    let mut user = User::new(Some("a"));
    user.plant(Fault::Fail(ErrorKind::Lost), is_prompt);
    user.send("hello");
    assert!(user.shows("Could not confirm"));
    let (_, late) = user.heal().remove(0);
    user.server.call(late).unwrap();
    user.settle();
    assert!(!user.shows("Could not confirm"));
}

#[test]
fn retrying_a_command_warns_that_it_may_run_twice() {
    for typed in ["!make", "/greet you"] {
        let mut user = User::new(Some("a"));
        user.plant(Fault::Fail(ErrorKind::Lost), Request::is_write);
        user.send(typed);
        assert!(user.shows("may run twice"));
        user.click("Discard");
        assert!(!user.shows("Could not confirm"));
    }
}

#[test]
fn the_draft_of_a_session_that_is_deleted_elsewhere_stays_on_offer() {
    let mut user = User::new(Some("a"));
    user.write("precious");
    user.server.call(Request::delete("a".into())).unwrap();
    user.select(None);
    user.click("Put in prompt");
    assert_eq!(user.draft(), "precious");
}
