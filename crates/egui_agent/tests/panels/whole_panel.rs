//! What `AgentPanel` adds to its parts.

use egui::{Key, Role};
use egui_agent::{
    AgentPanel,
    backend::{Backend, Error, ErrorKind, Incoming, Request, RequestId},
    model::Timestamp,
};
use egui_agent_playground::Playground;
use egui_kittest::kittest::{NodeT, Queryable};

use crate::support::*;

#[derive(Default)]
struct Locked(Option<RequestId>);

impl Backend for Locked {
    fn start(&mut self, id: RequestId, _: Request) {
        self.0 = Some(id);
    }

    fn poll(&mut self, _: Timestamp) -> Option<Incoming> {
        Some(Incoming::Reply(self.0.take()?, Err(Error::new(ErrorKind::Unauthorized, "401"))))
    }
}

#[test]
fn a_refused_connection_shows_its_cause_and_a_prompt_is_not_lost() {
    let mut rig = panel(Locked::default());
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
fn a_reply_and_a_permission_are_announced_once_each() {
    let mut rig = panel(Playground::empty());
    let mut announced = Vec::new();
    for prompt in ["#slow:10", "#permission"] {
        rig.get_by_role(Role::MultilineTextInput).focus();
        rig.run_steps(2);
        send(&mut rig, prompt);
        for _ in 0..80 {
            rig.step();
            let live = rig.query_all_by_role(Role::Status).map(|node| node.accesskit_node());
            announced.extend(live.map(|node| (node.id(), node.label().unwrap_or_default())));
        }
    }
    announced.dedup();
    let texts: Vec<_> = announced.into_iter().map(|(_, text)| text).collect();
    assert_eq!(texts, ["The agent has finished.", "The agent needs your input."]);
}
