//! Permissions and forms.

use egui_agent_conformance::Probe;
use egui_agent_state::{backend::*, model::*};
use serde_json::{Value, json};

use super::script::Scripted;

super::cases![
    a_permission_is_listed_until_it_is_answered,
    denying_with_feedback_lets_the_run_go_on,
    denying_without_feedback_ends_the_run_without_a_trace,
    the_queue_goes_on_after_a_denial,
    stopping_drops_a_permission_without_an_event,
    a_form_takes_one_valid_answer,
    dismissing_a_form_ends_the_run,
    // Last, as the saved pattern holds for the whole project.
    always_saves_the_pattern,
];

fn decide(probe: &Probe, id: &AskId, decision: Decision) -> Request {
    Request::decide(probe.id(), id.clone(), decision)
}

fn a_permission_is_listed_until_it_is_answered(probe: &mut Probe) {
    probe.send("#permission", Delivery::Steer);
    let ask = probe.next_ask();
    let mut expected = Permission::new("shell");
    (expected.resources, expected.save) =
        (vec!["touch approved.txt".into()], vec!["touch *".into()]);
    expected.kind = PermissionKind::Shell;
    expected.command = Some("touch approved.txt".into());
    expected.directory = Some(probe.server.directory.clone());
    assert_eq!(ask.kind, AskKind::Permission(expected));
    assert_eq!((probe.asks(), probe.is_busy()), (vec![ask.clone()], true));
    probe.release(ask.id.clone());
    probe.wait_for(SessionEvent::Settled(ask.id.clone()));
    assert_eq!(probe.refused(decide(probe, &ask.id, Decision::Once)), ErrorKind::NotFound);
    probe.run_end();
    assert_eq!((probe.asks(), probe.last_call().status), (Vec::new(), ToolStatus::Completed));
}

fn denying_with_feedback_lets_the_run_go_on(probe: &mut Probe) {
    let id = probe.hold();
    probe.write(decide(probe, &id, Decision::Deny(Some("Not there".into()))));
    assert_eq!(probe.run_end().0, Outcome::Succeeded);
    assert_eq!(probe.last_call().error, Some(RunError::denial("Not there")));
}

fn denying_without_feedback_ends_the_run_without_a_trace(probe: &mut Probe) {
    let id = probe.hold();
    probe.write(decide(probe, &id, Decision::Deny(None)));
    assert_eq!(probe.run_end(), (Outcome::Interrupted, None));
    assert_eq!(probe.outline(), ["> #permission", "shell:Failed | !aborted"]);
    assert_eq!(probe.last_call().error, Some(RunError::denial("")));
    let info = probe.info();
    assert_eq!((info.idle, info.outcome), (None, None));
}

fn the_queue_goes_on_after_a_denial(probe: &mut Probe) {
    let id = probe.hold();
    probe.send("next", Delivery::Queue);
    probe.write(decide(probe, &id, Decision::Deny(None)));
    assert_eq!([probe.run_end().0, probe.run_end().0], [Outcome::Interrupted, Outcome::Succeeded]);
    assert_eq!(probe.outline()[2..], ["> next", "You said: next", "Succeeded"]);
}

fn stopping_drops_a_permission_without_an_event(probe: &mut Probe) {
    probe.hold();
    probe.stop();
    assert_eq!(probe.asks(), []);
    assert!(!probe.events().any(|event| matches!(event, SessionEvent::Settled(_))));
}

fn a_form_takes_one_valid_answer(probe: &mut Probe) {
    probe.send("#question", Delivery::Steer);
    let ask = probe.next_ask();
    let AskKind::Form(form) = &ask.kind else { panic!("{ask:?}") };
    assert_eq!(form.title, "");
    let fields: Vec<_> = form.fields.iter().map(|it| (&*it.key, &it.kind, it.custom)).collect();
    assert_eq!(fields, [("q0", &FieldKind::Text, true), ("q1", &FieldKind::MultiSelect, true)]);
    let answer = |answers: Value| {
        Request::answer_form(
            ask.session.clone(),
            ask.id.clone(),
            answers.as_object().unwrap().clone(),
        )
    };
    assert_eq!(probe.refused(answer(json!({"q0": ["Blue"]}))), ErrorKind::Refused);
    probe.write(answer(json!({"q0": "Green", "q1": ["Desktop", "Web"]})));
    assert_eq!(probe.refused(answer(json!({}))), ErrorKind::Conflict);
    probe.run_end();
    assert_eq!(probe.last_call().details.answers, [vec!["Green"], vec!["Desktop", "Web"]]);
}

fn dismissing_a_form_ends_the_run(probe: &mut Probe) {
    probe.send("#question", Delivery::Steer);
    let id = probe.next_ask().id;
    probe.write(Request::dismiss_form(probe.id(), id.clone()));
    probe.wait_for(SessionEvent::Settled(id));
    assert_eq!(probe.run_end(), (Outcome::Interrupted, None));
    assert_eq!(probe.last_call().error, Some(RunError::denial("")));
}

fn always_saves_the_pattern(probe: &mut Probe) {
    let id = probe.hold();
    probe.write(decide(probe, &id, Decision::Always));
    probe.run_end();
    probe.create_session();
    probe.turn("#permission");
    assert_eq!(probe.last_call().status, ToolStatus::Completed);
}
