use super::*;

#[test]
fn a_failed_send_restores_the_draft_with_its_chips() {
    let mut desk = Desk::new(Some("a"));
    desk.plant(Fault::Refuse, is_prompt);
    desk.attach("notes.txt");
    desk.frame([Event::Paste("a\nb\nc\nd".into())]);
    desk.key(Key::Enter);
    assert!(desk.shows("Send failed") && desk.shows("notes.txt") && desk.shows("Pasted #1"));
    desk.heal();
    desk.send("e");
    assert_eq!(desk.sent(), ["a\nb\nc\nde"]);
    assert!(!desk.shows("Send failed"));
}

#[test]
fn a_failed_send_does_not_overwrite_newer_input() {
    let mut desk = Desk::new(Some("a"));
    desk.plant(Fault::Hold, is_prompt);
    desk.send("older");
    desk.write("newer");
    let (id, _) = desk.heal().remove(0);
    desk.answer(Incoming::Reply(id, Err(Error::new(ErrorKind::Refused, ""))));
    assert!(desk.shows("Send failed") && desk.draft() == "newer");
    desk.click("Put in prompt");
    assert!(desk.draft() == "older" && desk.shows("newer"));
}

#[test]
fn a_first_prompt_whose_session_was_not_made_is_back_in_the_new_session() {
    let mut desk = Desk::new(None);
    desk.plant(Fault::Refuse, |request| matches!(request, Request::CreateSession { .. }));
    desk.send("hello");
    assert_eq!(desk.rig.state().view.selected(), None);
    assert!(desk.shows("Send failed") && desk.draft() == "hello");
    desk.heal();
    desk.key(Key::Enter);
    assert_eq!(desk.sent(), ["hello"]);
}

#[test]
fn a_first_prompt_that_a_restart_interrupted_can_be_reached() {
    let mut desk = Desk::new(None);
    desk.plant(Fault::Hold, |request| matches!(request, Request::CreateSession { .. }));
    desk.send("hello");
    desk.write("follow-up");
    let saved = desk.rig.state().client.save(&desk.rig.state().view);
    let mut desk = Desk::new(None);
    let app = desk.rig.state_mut();
    app.client.restore(&saved, &mut app.view).unwrap();
    desk.select(None);
    assert!(desk.shows("Could not confirm") && desk.shows("hello"));
    desk.click("Discard");
    desk.click("Put in prompt");
    assert_eq!(desk.draft(), "follow-up");
}

#[test]
fn an_unconfirmed_prompt_is_retried_only_when_asked_and_with_its_id() {
    let mut desk = Desk::new(Some("a"));
    desk.plant(Fault::Lose, is_prompt);
    desk.send("hello");
    let (_, lost) = desk.heal().remove(0);
    desk.rig.run_steps(100);
    assert!(desk.shows("Could not confirm") && desk.sent().is_empty() && desk.draft().is_empty());
    desk.click("Retry");
    assert!(desk.server.requests().contains(&lost) && !desk.shows("Could not confirm"));
}

#[test]
fn the_notice_goes_when_the_prompt_turns_up() {
    let mut desk = Desk::new(Some("a"));
    desk.plant(Fault::Lose, is_prompt);
    desk.send("hello");
    assert!(desk.shows("Could not confirm"));
    let (_, late) = desk.heal().remove(0);
    desk.server.call(late).unwrap();
    desk.settle();
    assert!(!desk.shows("Could not confirm"));
}

#[test]
fn retrying_a_command_warns_that_it_may_run_twice() {
    for typed in ["!make", "/greet you"] {
        let mut desk = Desk::new(Some("a"));
        desk.plant(Fault::Lose, Request::is_write);
        desk.send(typed);
        assert!(desk.shows("may run twice"));
        desk.click("Discard");
        assert!(!desk.shows("Could not confirm"));
    }
}

#[test]
fn the_draft_of_a_session_that_is_deleted_elsewhere_stays_on_offer() {
    let mut desk = Desk::new(Some("a"));
    desk.write("precious");
    desk.server.call(Request::delete("a".into())).unwrap();
    desk.select(None);
    desk.click("Put in prompt");
    assert_eq!(desk.draft(), "precious");
}
