//! What `AgentPanel` adds to its parts.

use egui::Key;
use egui_agent::{AgentPanel, backend::ErrorKind, model::AskKind};
use egui_agent_playground::Playground;
use egui_kittest::kittest::Queryable;

use crate::{faults::*, support::*};

#[test]
fn a_refused_connection_shows_its_cause_and_a_prompt_is_not_lost() {
    let mut rig = panel(faulty(Fault::Fail(ErrorKind::Unauthorized), |_| true));
    until_shown(&mut rig, "The password is missing or wrong");
    assert!(shows(&rig, "Offline"));
    send(&mut rig, "keep me");
    until_shown(&mut rig, "Send failed");
    assert_eq!(rig.state().view.draft_text(&rig.state().client), "keep me");
    rig.state_mut().client.texts_mut().set_language("de");
    until_shown(&mut rig, "Nicht verbunden");
}

#[test]
fn in_a_narrow_panel_the_sessions_are_a_drawer() {
    let mut rig = showing(Playground::new(), [390.0, 700.0], |ui, app| {
        AgentPanel::new(&mut app.client, &mut app.view).show(ui);
    });
    assert!(!shows(&rig, "Search sessions"));
    rig.get_by_label("Show or hide sessions").click();
    until_shown(&mut rig, "Search sessions");
    rig.key_press(Key::Escape);
    until(&mut rig, "the drawer closes", |rig| !shows(rig, "Search sessions"));
}

#[test]
fn a_tall_request_leaves_the_queue_in_view() {
    for size in [[1100.0, 800.0], [390.0, 640.0]] {
        let server = Playground::new();
        let mut rig = panel(server.second_client());
        rig.set_size(size.into());
        rig.state_mut().view.select(Some("ses_permission".into()));
        let mut permission = crate::support::shell_permission();
        permission.resources.push("touch a\n".repeat(200));
        server.ask(&"ses_permission".into(), AskKind::Permission(permission));
        until_shown(&mut rig, "1 of 2");
        rig.run_steps(6);
        rig.get_by_label("Next request").click();
        until_shown(&mut rig, "touch a");
        rig.run_steps(6);
        rig.get_all_by_label("Remove prompt").next().unwrap().click();
        until_shown(&mut rig, "1 prompt waiting");
    }
}

#[test]
fn the_header_names_the_folder() {
    let mut rig = panel(Playground::new());
    until_shown(&mut rig, "Scripted Basic");
    assert!(rig.get_by_label("project").rect().top() < 44.0);
}
