use egui::{Key, Modifiers};
use egui_agent::{
    backend::Request,
    model::{AskId, AskKind, Decision, Field, FieldKind, FieldOption, Form},
};
use egui_agent_playground::Playground;
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};

use crate::{
    sessions::{click, family, press},
    support::{Rig, panel, send, shows, type_text, until, until_shown},
};

fn open_root() -> (Playground, Rig) {
    let server = family();
    let mut rig = panel(server.second_client());
    rig.state_mut().view.select(Some("Root".into()));
    rig.run_steps(4);
    (server, rig)
}

fn ask_to_run(server: &Playground, session: &str, command: &str) -> AskId {
    let mut permission = crate::support::shell_permission();
    permission.resources.push(command.into());
    permission.save.push("touch *".into());
    server.ask(&session.into(), AskKind::Permission(permission))
}

fn wait_for(rig: &mut Rig, text: &str) {
    until_shown(rig, text);
    rig.run_steps(4);
}

fn decisions(server: &Playground) -> Vec<Decision> {
    let decided = server.requests().into_iter().filter_map(|request| match request {
        Request::Decide { decision, .. } => Some(decision),
        _ => None,
    });
    decided.collect()
}

#[test]
fn each_button_sends_its_decision_once() {
    let (server, mut rig) = open_root();
    for command in ["touch a", "touch b", "touch c"] {
        ask_to_run(&server, "Root", command);
    }
    wait_for(&mut rig, "1 of 3");
    assert!(shows(&rig, "touch a") && shows(&rig, "saves for this project: touch *"));
    click(&mut rig, "Allow once");
    click(&mut rig, "Always allow");
    click(&mut rig, "If you deny: what to do instead (optional)");
    type_text(&mut rig, " use mkdir ");
    click(&mut rig, "Deny");
    let denied = Decision::Deny(Some("use mkdir".into()));
    assert_eq!(decisions(&server), [Decision::Once, Decision::Always, denied]);
    assert!(!shows(&rig, "Allow once"));
}

#[test]
fn keys_answer_a_request_only_after_going_to_it_and_only_that_one() {
    let (server, mut rig) = open_root();
    ask_to_run(&server, "Root", "touch a");
    ask_to_run(&server, "Root", "touch b");
    wait_for(&mut rig, "1 of 2");
    press(&mut rig, Modifiers::NONE, Key::Space);
    send(&mut rig, "y");
    press(&mut rig, Modifiers::NONE, Key::Enter);
    assert_eq!(decisions(&server), []);

    until(&mut rig, "the end of the run to drop both", |rig| !shows(rig, "Allow once"));
    ask_to_run(&server, "Root", "touch c");
    ask_to_run(&server, "Root", "touch d");
    wait_for(&mut rig, "1 of 2");
    press(&mut rig, Modifiers::COMMAND | Modifiers::SHIFT, Key::E);
    press(&mut rig, Modifiers::NONE, Key::Enter);
    press(&mut rig, Modifiers::NONE, Key::Enter);
    assert_eq!(decisions(&server), [Decision::Once]);
}

#[test]
fn a_double_click_does_not_allow_the_next_request() {
    let (server, mut rig) = open_root();
    ask_to_run(&server, "Root", "touch a");
    ask_to_run(&server, "Root", "touch b");
    wait_for(&mut rig, "1 of 2");
    rig.get_by_label("Allow once").click();
    until_shown(&mut rig, "touch b");
    rig.get_by_label("Allow once").click();
    rig.run_steps(14);
    assert_eq!(decisions(&server), [Decision::Once]);
}

#[test]
fn a_subsession_is_named_and_an_answer_from_elsewhere_removes_its_card() {
    let (server, mut rig) = open_root();
    let id = ask_to_run(&server, "Grandchild", "touch a");
    wait_for(&mut rig, "From Grandchild in ");
    let decision = Decision::Once;
    server.call(Request::decide("Grandchild".into(), id, decision)).unwrap();
    until(&mut rig, "the card to go", |rig| !shows(rig, "Allow once"));
    assert!(rig.state().client.state().notices().is_empty());
}

#[test]
fn a_form_keeps_partial_answers_and_names_what_is_wrong() {
    let mut colours = Field::new("colours", FieldKind::MultiSelect);
    colours.options = vec![FieldOption::new("r", "Red"), FieldOption::new("g", "Green")];
    colours.custom = true;
    let mut count = Field::new("count", FieldKind::Integer);
    count.required = true;
    let (server, mut rig) = open_root();
    server.ask(&"Root".into(), AskKind::Form(Form::new("Paint", vec![colours, count])));
    wait_for(&mut rig, "Paint");
    click(&mut rig, "Green");
    click(&mut rig, "Your own answer: colours");
    type_text(&mut rig, "Türkis");
    click(&mut rig, "Submit");
    assert!(shows(&rig, "This needs an answer."));

    click(&mut rig, "Ärger");
    assert!(!shows(&rig, "Paint"));
    click(&mut rig, "Root");
    click(&mut rig, "A number: count");
    send(&mut rig, "1,00");
    let answers = server.requests().into_iter().filter_map(|request| match request {
        Request::AnswerForm { answers, .. } => Some(Value::from(answers)),
        _ => None,
    });
    assert_eq!(answers.collect::<Vec<_>>(), [json!({"colours": ["g", "Türkis"], "count": 1})]);
}

#[test]
fn an_external_step_offers_only_web_links() {
    for (url, opens) in [("https://example.org/login", true), ("javascript:alert(1)", false)] {
        let (server, mut rig) = open_root();
        let field = Field::new("login", FieldKind::External(url.into()));
        server.ask(&"Root".into(), AskKind::Form(Form::new("", vec![field])));
        wait_for(&mut rig, url);
        assert_eq!(shows(&rig, "Open link"), opens);
    }
}

#[test]
fn a_long_request_scrolls_and_keeps_its_buttons_above_the_composer() {
    let (server, mut rig) = open_root();
    rig.set_size([390.0, 640.0].into());
    rig.state_mut().client.texts_mut().set_language("de");
    ask_to_run(&server, "Child", &"touch a\n".repeat(200));
    wait_for(&mut rig, "Ablehnen");
    click(&mut rig, "Ablehnen");
    assert_eq!(decisions(&server), [Decision::Deny(None)]);
}
