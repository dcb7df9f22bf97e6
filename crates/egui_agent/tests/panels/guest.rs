//! The panels inside somebody else's program.

mod input;
#[cfg(feature = "opencode")]
mod runtimes;
#[cfg(feature = "opencode")]
mod server;
mod sizes;
mod waking;

use std::{cell::RefCell, rc::Rc};

use egui::{Key, Modifiers, Role, TextEdit};
use egui_agent::{
    AgentPanel, HostEvent, View,
    model::{Delivery, Prompt},
    state::{Outgoing, Payload},
};
use egui_agent_playground::Playground;
use egui_kittest::kittest::Queryable;

use crate::support::*;

#[test]
fn the_hosts_style_and_fonts_stay_as_they_were() {
    let look = |ctx: &egui::Context| {
        let families = ctx.fonts(|fonts| fonts.definitions().families.clone());
        (format!("{:?}", ctx.global_style()), families)
    };
    let untouched = showing(Playground::empty(), [1100.0, 800.0], |_, _| {});
    let mut rig = showing(Playground::new(), [1100.0, 800.0], |ui, app| {
        let before = ui.style().clone();
        AgentPanel::new(&mut app.client, &mut app.view).show(ui);
        assert!(std::sync::Arc::ptr_eq(&before, ui.style()));
    });
    allow_missing_glyphs(&rig);
    send(&mut rig, "#markdown");
    until_shown(&mut rig, "new line");
    assert_eq!(look(&rig.ctx), look(&untouched.ctx));
}

#[test]
fn a_hosts_text_field_keeps_its_keys_and_shortcuts() {
    let seen = Rc::new(RefCell::new((String::new(), 0)));
    let host = Rc::clone(&seen);
    let playground = Playground::empty();
    let mut rig = showing(playground.second_client(), [1100.0, 800.0], move |ui, app| {
        let (text, finds) = &mut *host.borrow_mut();
        let label = ui.label("Host notes");
        let (field, _) = ui.allocate_exact_size([300.0, 60.0].into(), egui::Sense::hover());
        // The panel goes first, so that it has every chance to take a key.
        AgentPanel::new(&mut app.client, &mut app.view).show(ui);
        ui.put(field, TextEdit::multiline(text)).labelled_by(label.id);
        *finds += usize::from(ui.input_mut(|it| it.consume_key(Modifiers::COMMAND, Key::F)));
    });
    rig.get_by_role_and_label(Role::MultilineTextInput, "Host notes").click();
    rig.run_steps(3);
    send(&mut rig, "mine");
    rig.key_press_modifiers(Modifiers::COMMAND, Key::F);
    rig.run_steps(3);
    assert_eq!(*seen.borrow(), ("mine\n".to_owned(), 1));
    assert_eq!(rig.state().view.draft_text(&rig.state().client), "");
    assert!(playground.requests().iter().all(|request| !request.is_write()));
}

#[test]
fn two_views_of_one_session_share_no_ids_and_send_once() {
    let playground = Playground::empty();
    let mut second = View::default();
    let mut rig = showing(playground.second_client(), [1700.0, 800.0], move |ui, app| {
        if second.selected() != app.view.selected() {
            second.select(app.view.selected().cloned());
        }
        ui.ctx().options_mut(|options| options.warn_on_id_clash = true);
        ui.columns_const(|[left, right]| {
            AgentPanel::new(&mut app.client, &mut app.view).show(left);
            AgentPanel::new(&mut app.client, &mut second).show(right);
        });
    });
    crate::support::perform(&mut rig, egui_agent::Action::FocusComposer);
    rig.run_steps(2);
    send(&mut rig, "hello");
    until(&mut rig, "both replies", |rig| {
        rig.query_all_by_label_contains("You said: hello").count() == 2
    });
    let warnings = rig.output().shapes.iter().filter(|shape| {
        matches!(&shape.shape, egui::Shape::Text(text) if text.galley.text().contains(" use of "))
    });
    assert_eq!(warnings.count(), 0);
    let is_prompt = |request: &_| matches!(request, egui_agent::backend::Request::Prompt { .. });
    assert_eq!(playground.requests().into_iter().filter(is_prompt).count(), 1);
}

#[test]
fn events_flow_while_no_panel_is_drawn() {
    let mut rig = showing(Playground::empty(), [400.0, 300.0], |_, _| {});
    let prompt = Outgoing::new(Payload::Prompt(Prompt::new("hello")), Delivery::Steer);
    let (sent_to, _) = rig.state_mut().client.state_mut().send(None, prompt);
    rig.run_steps(100);
    let event = rig.state_mut().client.poll_event();
    assert!(matches!(event, Some(HostEvent::Finished { session, .. }) if session == sent_to));
}
