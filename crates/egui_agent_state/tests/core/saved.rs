use egui_agent_state::{RestoreError, SendStatus, State, backend::*};
use serde_json::Value;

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
    state.preferences_mut().queue_prompts = true;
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
    rig.state.preferences_mut().restore = false;
    rig.state.send(Some(&a()), prompt("private"));
    let saved = rig.state.save(Some(&a()));
    assert!(!saved.contains("private"));
    let mut state = State::new(2);
    assert_eq!(state.restore(&saved), Ok(None));
    assert!(!state.preferences().restore);
}

/// Whether `whole` has every value of `part`. Later releases may add keys.
fn holds(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Object(whole), Value::Object(part)) => {
            part.iter().all(|(key, part)| whole.get(key).is_some_and(|whole| holds(whole, part)))
        }
        (Value::Array(whole), Value::Array(part)) => {
            whole.len() == part.len() && whole.iter().zip(part).all(|(a, b)| holds(a, b))
        }
        _ => whole == part,
    }
}

#[test]
fn format_1_opens_whole() {
    let fixture = include_str!("saved-v1.json");
    let mut state = State::new(1);
    let selected = state.restore(fixture).unwrap();
    let draft = state.draft(Some(&a())).content();
    assert_eq!(draft.expanded_text(), "Grüße @src/main.rs @general one\ntwo");
    let again = state.save(selected.as_ref());
    let parse = |text| serde_json::from_str::<Value>(text).unwrap();
    assert!(holds(&parse(&again), &parse(fixture)), "{again}");
}

#[test]
fn a_file_that_an_editor_saved_again_opens_the_same() {
    let fixture = include_str!("saved-v1.json");
    let (mut clean, mut resaved) = (State::new(1), State::new(1));
    clean.restore(fixture).unwrap();
    resaved.restore(&format!("\u{feff}{}\r\n", fixture.replace('\n', "\r\n"))).unwrap();
    assert_eq!(resaved.save(None), clean.save(None));
}
