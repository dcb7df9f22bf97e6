//! Which keys and files are the host's.

use std::{cell::Cell, path::Path, rc::Rc, sync::Arc};

use egui::{Color32, Key, Modifiers, Shape, pos2};
use egui_agent::{Action, AgentPanel, Composer, HostEvent, Timeline, state::Origin};
use egui_agent_playground::Playground;
use egui_kittest::kittest::Queryable;

use crate::support::*;

const HOST: egui::Pos2 = pos2(100.0, 300.0);
const PANEL: egui::Pos2 = pos2(700.0, 300.0);

#[derive(Debug)]
struct InMemory;

impl egui::DroppedFile for InMemory {
    fn path(&self) -> &Path {
        Path::new("memory.txt")
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        Ok(b"text".to_vec())
    }
}

#[derive(Default)]
struct Host {
    keys: Cell<usize>,
    is_disabled: Cell<bool>,
    has_modal: Cell<bool>,
}

fn beside_a_host() -> (Rig, Rc<Host>) {
    let host = Rc::new(Host::default());
    let shared = host.clone();
    let mut rig = showing(Playground::empty(), [900.0, 600.0], move |ui, app| {
        egui::Panel::right("agent").exact_size(400.0).show(ui, |ui| {
            ui.add_enabled_ui(!shared.is_disabled.get(), |ui| {
                AgentPanel::new(&mut app.client, &mut app.view).show(ui)
            });
        });
        if shared.has_modal.get() {
            egui::Modal::new(egui::Id::unique("modal")).show(ui.ctx(), |ui| ui.label("Busy"));
        }
        let presses =
            ui.input(|input| [Key::K, Key::F, Key::Escape].map(|key| input.num_presses(key)));
        shared.keys.set(shared.keys.get() + presses.iter().sum::<usize>());
    });
    perform(&mut rig, Action::FocusComposer);
    rig.run_steps(3);
    (rig, host)
}

/// Drops a file, and says whether it was attached.
fn attaches(rig: &mut Rig, at: Option<egui::Pos2>) -> bool {
    rig.event(at.map_or(egui::Event::PointerGone, egui::Event::PointerMoved));
    rig.run_steps(3);
    rig.input_mut().dropped_files.push(Arc::new(InMemory));
    rig.run_steps(8);
    while shows(rig, "Reading") {
        rig.step();
    }
    rig.step();
    shows(rig, "memory.txt")
}

#[test]
fn after_a_click_in_the_host_the_keys_are_the_hosts() {
    let (mut rig, host) = beside_a_host();
    send(&mut rig, "hello");
    type_text(&mut rig, "a draft");
    for (place, keys, text) in [(HOST, 2, "a draft"), (PANEL, 2, "")] {
        click_at(&mut rig, place);
        rig.run_steps(3);
        rig.key_press_modifiers(Modifiers::COMMAND, Key::K);
        rig.key_press_modifiers(Modifiers::COMMAND, Key::F);
        rig.run_steps(3);
        assert_eq!((host.keys.get(), draft(&rig).as_str()), (keys, text));
        assert_eq!(shows(&rig, "Close search"), place == PANEL);
    }
}

#[test]
fn an_escape_that_has_no_use_is_left_alone() {
    let (mut rig, host) = beside_a_host();
    type_text(&mut rig, "!");
    for keys in [0, 1] {
        rig.key_press(Key::Escape);
        rig.run_steps(3);
        assert_eq!(host.keys.get(), keys);
    }
}

#[test]
fn only_a_drop_on_an_enabled_uncovered_panel_is_ours() {
    let (mut rig, host) = beside_a_host();
    assert!(!attaches(&mut rig, Some(HOST)));
    click_at(&mut rig, HOST);
    assert!(!attaches(&mut rig, None));
    for obstacle in [&host.is_disabled, &host.has_modal] {
        obstacle.set(true);
        assert!(!attaches(&mut rig, Some(PANEL)));
        obstacle.set(false);
    }
    assert!(attaches(&mut rig, Some(PANEL)));
    assert!(
        attaches(&mut beside_a_host().0, None),
        "where the place is unknown, the focus decides"
    );
}

#[test]
fn with_the_panels_apart_an_action_shows_or_cannot_be_done() {
    let mut rig = showing(Playground::new(), [700.0, 700.0], |ui, app| {
        Timeline::new(&mut app.client, &mut app.view).show(ui);
        Composer::new(&mut app.client, &mut app.view).show(ui);
    });
    rig.state_mut().view.select(Some("ses_failure".into()));
    for (action, proof) in [
        (Action::OpenSettings, "Queue sent prompts"),
        (Action::CommandPalette, "Search commands"),
        (Action::DeleteSession, "cannot be undone"),
    ] {
        perform(&mut rig, action);
        until_shown(&mut rig, proof);
        rig.key_press(Key::Escape);
        rig.run_steps(4);
    }
    let App { client, view, .. } = rig.state();
    assert!(!view.can(client, Action::ToggleSidebar) && !view.can(client, Action::SearchSessions));
}

#[test]
fn links_and_the_focus_have_the_hosts_colours() {
    let (link, ring) = (Color32::from_rgb(200, 0, 120), Color32::from_rgb(0, 160, 90));
    let mut rig = panel(Playground::empty());
    rig.ctx.all_styles_mut(|style| {
        (style.visuals.hyperlink_color, style.visuals.selection.stroke.color) = (link, ring)
    });
    send(&mut rig, "https://example.org");
    until(&mut rig, "the link", |rig| rig.query_by_role(egui::Role::Link).is_some());
    rig.get_by_label("More actions").focus();
    rig.run_steps(3);
    let paints =
        |is_it: &dyn Fn(&Shape) -> bool| rig.output().shapes.iter().any(|it| is_it(&it.shape));
    assert!(paints(&|it| matches!(it, Shape::Rect(rect) if rect.stroke.color == ring)));
    assert!(paints(
        &|it| matches!(it, Shape::Text(text) if text.galley.job.sections.iter().any(|it| it.format.color == link))
    ));
}

#[test]
fn a_finished_run_says_whose_it_was() {
    let server = Playground::empty();
    let (mut rig, mut other) = (panel(server.second_client()), panel(server));
    send(&mut other, "theirs");
    other.run_steps(40);
    send(&mut rig, "#subagent");
    rig.run_steps(400);
    let events = std::iter::from_fn(|| rig.state_mut().client.poll_event());
    let origins: Vec<_> = events
        .filter_map(|event| match event {
            HostEvent::Finished { origin, .. } => Some(origin),
            _ => None,
        })
        .collect();
    assert_eq!(origins, [Origin::Other, Origin::Subagent, Origin::Own]);
}

#[test]
fn a_host_that_cannot_save_has_its_reason_shown() {
    struct NoDialog;
    impl egui_agent::Host for NoDialog {
        fn can_save_file(&self) -> bool {
            true
        }

        fn obstacle_to_saving(&self, _: &egui_agent::Texts) -> Option<String> {
            Some("No dialog here".into())
        }
    }
    let mut rig = panel(Playground::new());
    rig.state_mut().client.set_host(NoDialog);
    rig.state_mut().view.select(Some("ses_failure".into()));
    perform(&mut rig, Action::SaveSession);
    until_shown(&mut rig, "No dialog here");
    rig.run_steps(2);
    rig.get_by_label("Copy session as Markdown").click();
    assert!(copied(&mut rig).unwrap().contains("build log"));
}

#[test]
fn typing_leaves_a_button_of_a_host_whose_window_is_the_panels() {
    let mut rig = showing(Playground::empty(), [800.0, 600.0], |ui, app| {
        _ = ui.button("Connect");
        AgentPanel::new(&mut app.client, &mut app.view).owns_window().show(ui);
    });
    rig.get_by_label("Connect").focus();
    rig.run_steps(2);
    type_text(&mut rig, "hello");
    assert_eq!(draft(&rig), "hello");
}

#[test]
fn a_key_on_the_hosts_button_that_shows_the_panel_does_not_reach_the_draft() {
    let is_open = Rc::new(Cell::new(true));
    let shared = is_open.clone();
    let rig = &mut showing(Playground::empty(), [900.0, 600.0], move |ui, app| {
        if ui.button("Assistant").clicked() {
            shared.set(true);
            app.view.perform(&mut app.client, ui.ctx(), Action::FocusComposer);
        }
        if shared.get() {
            AgentPanel::new(&mut app.client, &mut app.view).show(ui);
        }
    });
    perform(rig, Action::FocusComposer);
    rig.run_steps(3);
    type_text(rig, "half a");
    for (key, text) in [(Key::Enter, None), (Key::Space, Some(" "))] {
        is_open.set(false);
        rig.run_steps(3);
        rig.get_by_label("Assistant").focus();
        rig.run_steps(3);
        rig.input_mut().events.extend(stroke(Modifiers::NONE, key));
        rig.input_mut().events.extend(text.map(|it| egui::Event::Text(it.into())));
        rig.run_steps(6);
    }
    type_text(rig, " thought");
    assert_eq!(rig.state().client.state().draft(None).text(), "half a thought");
}
