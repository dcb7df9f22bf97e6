use egui_agent_state::{RestoreError, SendStatus, State, backend::*};

use crate::{sending::prompt, wire::*};

#[test]
fn a_send_that_was_underway_comes_back_unconfirmed_and_is_only_looked_for() {
    let mut before = Rig::new();
    let (_, id) = before.state.send(Some(&a()), prompt("hi"));
    let mut state = State::new(2);
    assert_eq!(state.restore(&before.state.save(Some(&a()))), Ok(Some(a())));
    assert!(matches!(state.sending(id).unwrap().status(), SendStatus::Unconfirmed(_)));

    let message = state.sending(id).unwrap().message().clone();
    let mut after = Rig::with(state);
    after.connect();
    after.answer("Inbox", Ok(Reply::Inbox(Vec::new())));
    after.answer("Message", Ok(Reply::Message(user(message.as_str()))));
    assert!(after.state.sending(id).is_none());
    assert_eq!(after.writes(), [""; 0]);
}

#[test]
fn damaged_and_newer_state_are_told_apart_and_change_nothing() {
    let mut state = State::new(1);
    state.preferences.queue_prompts = true;
    let saved = state.save(None);
    for damaged in ["", "[]", "{}", &saved[..saved.len() / 2]] {
        assert!(matches!(state.restore(damaged), Err(RestoreError::Damaged(_))), "{damaged}");
    }
    assert_eq!(state.restore(r#"{"version":2,"drafts":7}"#), Err(RestoreError::Newer(2)));
    assert_eq!(state.save(None), saved);
}

#[test]
fn with_restoring_off_only_preferences_are_saved() {
    let mut rig = Rig::new();
    rig.state.preferences.restore = false;
    rig.state.send(Some(&a()), prompt("private"));
    let saved = rig.state.save(Some(&a()));
    assert!(!saved.contains("private"));
    let mut state = State::new(2);
    assert_eq!(state.restore(&saved), Ok(None));
    assert!(!state.preferences.restore);
}
