//! A whole piece of work with keys and nothing else.

use egui::{Key, Modifiers};
use egui_agent::{
    backend::Request,
    model::{Body, Decision},
};
use egui_agent_playground::Playground;

use super::{MOD_SHIFT, assert_focus_shows, focused_name, tab_to};
use crate::support::{Rig, panel, shows, type_text, until, until_shown};

const FORWARD: Modifiers = Modifiers::NONE;
const BACK: Modifiers = Modifiers::SHIFT;

#[track_caller]
fn chord(rig: &mut Rig, modifiers: Modifiers, key: Key) {
    super::chord(rig, modifiers, key);
    assert_focus_shows(rig);
}

#[track_caller]
fn press(rig: &mut Rig, key: Key) {
    chord(rig, Modifiers::NONE, key);
}

/// Sending leaves the focus in the timeline, from where typing goes to the composer.
#[track_caller]
fn send(rig: &mut Rig, text: &str, modifiers: Modifiers) {
    type_text(rig, text);
    assert_eq!(focused_name(rig), "Prompt");
    super::chord(rig, modifiers, Key::Enter);
    assert_eq!(focused_name(rig), "Messages");
}

fn waiting(rig: &Rig) -> Vec<String> {
    let queue = rig.state().client.state().queue().on_server(rig.state().view.selected().unwrap());
    queue.map(|(_, prompt)| prompt.text.clone()).collect()
}

fn until_idle(rig: &mut Rig) {
    until(rig, "the run ends", |rig| !shows(rig, "Stop session"));
    rig.run_steps(4);
}

#[test]
fn the_main_job_needs_no_pointer() {
    let server = Playground::new();
    let mut rig = panel(server.second_client());
    rig.state_mut().view.select(Some("ses_welcome".into()));
    let rig = &mut rig;

    chord(rig, MOD_SHIFT, Key::O);
    assert_eq!(rig.state().view.selected(), None);
    chord(rig, MOD_SHIFT, Key::A);
    press(rig, Key::ArrowDown);
    assert_eq!(focused_name(rig), "Plan");
    press(rig, Key::Enter);
    chord(rig, MOD_SHIFT, Key::M);
    type_text(rig, "thinker");
    press(rig, Key::Enter);

    send(rig, "#permission", Modifiers::NONE);
    until_shown(rig, "Allow once");
    chord(rig, MOD_SHIFT, Key::E);
    assert_eq!(focused_name(rig), "Allow once");
    press(rig, Key::Enter);
    until_idle(rig);
    let allowed = |it: &Request| matches!(it, Request::Decide { decision: Decision::Once, .. });
    assert!(server.requests().iter().any(allowed));
    let session = rig.state().view.selected().cloned().unwrap();
    let Some(Body::Assistant(step)) = server
        .messages(&session)
        .into_iter()
        .map(|message| message.body)
        .find(|body| matches!(body, Body::Assistant(_)))
    else {
        panic!("no reply");
    };
    assert_eq!((&*step.agent, &*step.model.unwrap().id), ("plan", "thinker"));

    send(rig, "#question", Modifiers::NONE);
    until_shown(rig, "Which colour");
    chord(rig, MOD_SHIFT, Key::E);
    for choice in ["Red", "Web", "Submit"] {
        tab_to(rig, FORWARD, choice);
        press(rig, Key::Space);
    }
    until_idle(rig);
    let answers = server.requests().into_iter().find_map(|request| match request {
        Request::AnswerForm { answers, .. } => Some(answers.into_values().collect::<Vec<_>>()),
        _ => None,
    });
    assert_eq!(serde_json::json!(answers), serde_json::json!(["Red", ["Web"]]));

    send(rig, "#slow:5000", Modifiers::NONE);
    send(rig, "first", Modifiers::ALT);
    send(rig, "second", Modifiers::ALT);
    chord(rig, Modifiers::COMMAND, Key::I);
    tab_to(rig, BACK, "Edit prompt");
    press(rig, Key::Enter);
    send(rig, " thoughts", Modifiers::NONE);
    assert_eq!(waiting(rig), ["first", "second thoughts"]);
    chord(rig, Modifiers::COMMAND, Key::I);
    tab_to(rig, BACK, "Remove prompt");
    press(rig, Key::Enter);
    assert_eq!(waiting(rig), ["first"]);

    press(rig, Key::Escape);
    press(rig, Key::Escape);
    until_shown(rig, "Paused: 1 prompt waiting");

    chord(rig, MOD_SHIFT, Key::F);
    type_text(rig, "command line");
    press(rig, Key::Enter);
    assert_eq!(focused_name(rig), "Add a command line");
    assert_eq!(rig.state().view.selected(), Some(&"ses_question".into()));

    tab_to(rig, FORWARD, "Messages");
    press(rig, Key::Home);
    tab_to(rig, FORWARD, "Read src/main.rs");
    assert!(!shows(rig, "mod util;"));
    press(rig, Key::Enter);
    assert!(shows(rig, "mod util;"));

    chord(rig, Modifiers::ALT, Key::ArrowLeft);
    assert_eq!(rig.state().view.selected(), Some(&session));
    tab_to(rig, FORWARD, "Message actions");
    press(rig, Key::Enter);
    press(rig, Key::ArrowDown);
    assert!(shows(rig, "Fork after this message"));
    press(rig, Key::Escape);
    assert!(!shows(rig, "Fork after this message"));
    assert_eq!(focused_name(rig), "Message actions");
    press(rig, Key::Enter);
    tab_to(rig, FORWARD, "Fork after this message");
    press(rig, Key::Enter);
    assert!(server.requests().iter().any(|request| matches!(request, Request::Fork { .. })));
}
