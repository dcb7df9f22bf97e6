//! What the user agrees to is in view, and so is the button with which they do.

use egui::{Key, Modifiers, Rect, accesskit::Role};
use egui_agent::{
    AgentPanel,
    backend::Request,
    model::{AskKind, Decision, Field, FieldKind, FieldOption, Form, Permission, PermissionOption},
};
use egui_agent_playground::Playground;
use egui_kittest::kittest::Queryable;
use serde_json::{Value, json};

use crate::{
    sessions::{click, family, press},
    support::{Rig, showing, shows, type_text, until, until_shown},
};

const COMMAND: &str = r#"cd docs && for f in *.md; do touch "$f.bak"; done"#;

fn permission() -> Permission {
    let mut permission = crate::support::shell_permission();
    permission.resources.push(r#"touch "$f.bak""#.into());
    permission.command = Some(COMMAND.into());
    permission.directory = Some("/project/docs".into());
    permission.save = (0..60).map(|number| format!("program-{number} *")).collect();
    permission
}

fn asked(size: [f32; 2], in_window: bool, session: &str, kind: AskKind) -> (Rig, Playground) {
    let server = family();
    let mut rig = showing(server.second_client(), size, move |ui, app| {
        let mut panel =
            |ui: &mut egui::Ui| _ = AgentPanel::new(&mut app.client, &mut app.view).show(ui);
        if in_window {
            egui::Window::new("Agent").show(ui.ctx(), panel);
        } else {
            panel(ui);
        }
    });
    rig.state_mut().view.select(Some("Root".into()));
    server.ask(&session.into(), kind);
    rig.run_steps(20);
    (rig, server)
}

#[test]
fn the_whole_command_and_the_buttons_are_in_view_in_any_room() {
    let rooms = [
        ([1000.0, 700.0], false),
        ([640.0, 330.0], false),
        ([390.0, 300.0], false),
        ([1000.0, 700.0], true),
    ];
    for ((size, in_window), session) in
        rooms.into_iter().flat_map(|it| [(it, "Root"), (it, "Child")])
    {
        let (mut rig, server) = asked(size, in_window, session, AskKind::Permission(permission()));
        let screen = Rect::from_min_size(egui::Pos2::ZERO, size.into());
        let (command, allow) =
            (rig.get_by_label(COMMAND).rect(), rig.get_by_label("Allow once").rect());
        let case = format!("{size:?} {in_window} {session}: {command:?} {allow:?}");
        assert!(screen.contains_rect(command) && command.bottom() <= allow.top(), "{case}");
        let (deny, field) = (rig.get_by_label("Deny").rect(), rig.get_by_label("Prompt").rect());
        assert!(screen.contains_rect(deny) && deny.bottom() <= field.top(), "{case}");
        assert!(shows(&rig, "In /project/docs") && shows(&rig, "program-59"), "{case}");
        click(&mut rig, "Deny");
        assert!(server.requests().iter().any(|it| matches!(it, Request::Decide { .. })), "{case}");
    }
}

#[test]
fn a_tool_of_a_plugin_shows_its_message_and_its_arguments() {
    let mut permission = Permission::new("demo_echo");
    permission.message = Some("It reaches production.".into());
    permission.arguments = Some(json!({ "text": "drop everything" }));
    let (rig, _) = asked([1000.0, 700.0], false, "Root", AskKind::Permission(permission));
    assert!(shows(&rig, r#""text": "drop everything""#) && shows(&rig, "It reaches production."));
}

fn four_questions() -> AskKind {
    let question = |number| {
        let mut field = Field::new(format!("q{number}"), FieldKind::Text);
        field.options =
            ["a", "b", "c"].map(|it| FieldOption::new(it, format!("{it}{number}"))).into();
        field.custom = true;
        field
    };
    AskKind::Form(Form::new("Four", (1..=4).map(question).collect()))
}

fn answers(server: &Playground) -> Vec<Value> {
    let answered = server.requests().into_iter().filter_map(|request| match request {
        Request::AnswerForm { answers, .. } => Some(answers.into()),
        _ => None,
    });
    answered.collect()
}

#[test]
fn enter_leads_to_the_next_question_and_none_is_sent_unseen() {
    let (mut rig, server) = asked([1200.0, 800.0], false, "Root", four_questions());
    assert!(shows(&rig, "more question") && !shows(&rig, "Submit"));
    click(&mut rig, "Your own answer: q1");
    type_text(&mut rig, "mine");
    press(&mut rig, Modifiers::NONE, Key::Enter);
    assert!(rig.get_by_label("a2").is_focused() && answers(&server).is_empty());
    while let Some(more) = rig.query_by_label_contains("more question") {
        more.click();
        rig.run_steps(14);
    }
    until_shown(&mut rig, "Submit");
    click(&mut rig, "c4");
    click(&mut rig, "Submit");
    assert_eq!(answers(&server), [json!({ "q1": "mine", "q4": "c" })]);
}

#[test]
fn a_double_click_on_the_way_to_the_last_question_does_not_submit() {
    let (mut rig, server) = asked([1200.0, 800.0], false, "Root", four_questions());
    while let Some(more) = rig.query_by_label_contains("more question") {
        let at = more.rect().left_center() + egui::vec2(12.0, 0.0);
        (0..2).for_each(|_| crate::support::click_at(&mut rig, at));
        rig.run_steps(14);
    }
    assert!(shows(&rig, "Submit") && answers(&server).is_empty());
}

#[test]
fn enter_after_space_keeps_the_option_and_leads_on() {
    let (mut rig, server) = asked([1200.0, 800.0], false, "Root", four_questions());
    rig.get_by_label("a1").focus();
    rig.run_steps(2);
    for next in ["a2", "a3", "a4"] {
        press(&mut rig, Modifiers::NONE, Key::Space);
        press(&mut rig, Modifiers::NONE, Key::Enter);
        assert!(rig.get_by_label(next).is_focused());
    }
    (0..2).for_each(|_| press(&mut rig, Modifiers::NONE, Key::Enter));
    assert_eq!(answers(&server), [json!({ "q1": "a", "q2": "a", "q3": "a", "q4": "a" })]);
}

#[test]
fn a_field_stays_in_view_and_keeps_the_keyboard_when_the_window_is_lowered() {
    let (mut rig, _) = asked([390.0, 800.0], false, "Root", four_questions());
    click(&mut rig, "Your own answer: q1");
    type_text(&mut rig, "mine");
    for height in [600.0, 420.0, 330.0] {
        rig.set_size(egui::vec2(390.0, height));
        for _ in 0..8 {
            rig.step();
            assert!(rig.output().platform_output.ime.is_some());
        }
        let is_in_view = |clipped: &egui::epaint::ClippedShape| {
            matches!(&clipped.shape, egui::Shape::Text(text) if text.galley.text() == "mine"
                && clipped.clip_rect.contains(text.pos + text.galley.size() / 2.0))
        };
        assert!(rig.output().shapes.iter().any(is_in_view), "{height}");
    }
}

#[test]
fn only_one_answer_looks_chosen_and_it_comes_back_after_a_restart() {
    let (mut rig, server) = asked([1200.0, 800.0], false, "Root", four_questions());
    let typed =
        |rig: &Rig| rig.get_by_role_and_label(Role::TextInput, "Your own answer: q1").value();
    click(&mut rig, "Your own answer: q1");
    type_text(&mut rig, "mine");
    click(&mut rig, "b1");
    assert_eq!(typed(&rig).as_deref(), Some(""));
    click(&mut rig, "Your own answer: q1");
    assert_eq!(typed(&rig).as_deref(), Some("mine"));

    let saved = rig.state().client.save(&rig.state().view);
    let mut rig = crate::support::panel(server.second_client());
    let app = rig.state_mut();
    app.client.restore(&saved, &mut app.view).unwrap();
    until_shown(&mut rig, "Four");
    assert_eq!(typed(&rig).as_deref(), Some("mine"));
}

#[test]
fn an_agents_own_options_take_the_place_of_the_usual_answers() {
    let mut permission = Permission::new("deploy");
    permission.options = vec![
        PermissionOption::new("no", "Not today", false),
        PermissionOption::new("yes", "Ship it", true),
    ];
    let (mut rig, server) = asked([1000.0, 700.0], false, "Root", AskKind::Permission(permission));
    assert!(!shows(&rig, "Allow once"));
    rig.get_by_label("Ship it").click();
    until(&mut rig, "the request goes", |rig| !shows(rig, "Ship it"));
    let is_choice = |request: &Request| matches!(request, Request::Decide { decision: Decision::Option(id), .. } if id == "yes");
    assert!(server.requests().iter().any(is_choice));
}
