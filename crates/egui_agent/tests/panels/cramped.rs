//! No rectangle, size or scale that a host gives a panel makes it panic.

use std::{cell::Cell, rc::Rc};

use egui::{CollapsingHeader, Panel, Rect, TextStyle, Ui, UiBuilder, Window, pos2, vec2};
use egui_agent::{state::preferences::Preset, *};
use egui_agent_playground::Playground;
use egui_kittest::kittest::Queryable;

use crate::support::{App, Rig, allow_missing_glyphs, perform, showing, shows, type_text};

type Draw = fn(&mut Ui, &mut App);

const WHOLE: Draw = |ui, app| _ = AgentPanel::new(&mut app.client, &mut app.view).show(ui);
const TIMELINE: Draw = |ui, app| _ = Timeline::new(&mut app.client, &mut app.view).show(ui);
const CHANGES: Draw = |ui, app| _ = Changes::new(&mut app.client, &mut app.view).show(ui);
const COMPOSER: Draw = |ui, app| _ = Composer::new(&mut app.client, &mut app.view).show(ui);
const REQUESTS: Draw = |ui, app| _ = RequestDock::new(&mut app.client, &mut app.view).show(ui);
const QUEUE: Draw = |ui, app| _ = QueuePanel::new(&mut app.client, &mut app.view).show(ui);
const TREE: Draw = |ui, app| _ = SessionTree::new(&mut app.client, &mut app.view).show(ui);
const SETTINGS: Draw = |ui, app| _ = Settings::new(&mut app.client, &mut app.view).show(ui);
const PICKERS: Draw = |ui, app| {
    AgentPicker::new(&mut app.client, &mut app.view).show(ui);
    ModelPicker::new(&mut app.client, &mut app.view).show(ui);
    ThinkingPicker::new(&mut app.client, &mut app.view).show(ui);
};

/// Widths and heights, from inside out to just usable.
const LENGTHS: [f32; 7] = [-20.0, 0.0, 1.0, 12.0, 45.0, 110.0, 500.0];

fn rig_on(session: &str, draw: impl FnMut(&mut Ui, &mut App) + 'static) -> Rig {
    let mut rig = showing(Playground::new(), [700.0, 500.0], draw);
    allow_missing_glyphs(&rig);
    let app = rig.state_mut();
    app.view.select(Some(format!("ses_{session}").into()));
    app.client.state_mut().preferences_mut().content.set_preset(Preset::Everything);
    rig.hover_at(pos2(60.0, 90.0));
    rig.run_steps(4);
    rig
}

/// Draws a panel in each rectangle, with the pointer down in it, and returns it at its usual size.
fn squeeze(session: &str, draw: Draw, enter: impl FnOnce(&mut Rig)) -> Rig {
    let usual = vec2(600.0, 450.0);
    let size = Rc::new(Cell::new(usual));
    let given = size.clone();
    let mut rig = rig_on(session, move |ui, app| {
        let rect = Rect::from_min_size(pos2(30.0, 30.0), given.get());
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(rect));
        ui.shrink_clip_rect(rect);
        draw(ui, app);
    });
    enter(&mut rig);
    rig.drag_at(pos2(200.0, 200.0));
    for width in LENGTHS {
        for height in LENGTHS {
            size.set(vec2(width, height));
            rig.step();
        }
    }
    size.set(usual);
    rig.run_steps(3);
    rig
}

#[test]
fn the_timeline_fits_any_rectangle() {
    let search = |rig: &mut Rig| perform(rig, Action::SearchMessages);
    assert!(shows(&squeeze("overflow", TIMELINE, search), "Close search"));
    assert!(shows(&squeeze("failure", TIMELINE, |_| {}), "Copy details"));
    assert!(shows(&squeeze("logo", TIMELINE, |_| {}), "Message actions"));
}

#[test]
fn the_changes_fit_any_rectangle() {
    assert!(shows(&squeeze("overflow", CHANGES, |_| {}), "as viewed"));
    assert!(shows(
        &squeeze("overflow", WHOLE, |rig| perform(rig, Action::ToggleChanges)),
        "as viewed"
    ));
}

#[test]
fn the_composer_fits_any_rectangle() {
    let rig = squeeze("permission", COMPOSER, |rig| {
        let app = rig.state_mut();
        app.view.attach_to_draft(&mut app.client, "notes.txt", &b"content"[..]).unwrap();
        perform(rig, Action::SideQuestion);
    });
    assert!(shows(&rig, "notes.txt"));
}

#[test]
fn requests_and_the_queue_fit_any_rectangle() {
    assert!(shows(&squeeze("permission", REQUESTS, |_| {}), "Allow"));
    assert!(squeeze("question", REQUESTS, |_| {}).query_all_by_label_contains("?").count() > 0);
    assert!(shows(&squeeze("permission", QUEUE, |_| {}), "Steer now"));
}

#[test]
fn the_session_tree_fits_any_rectangle() {
    assert!(shows(&squeeze("family", TREE, |_| {}), "New session"));
}

#[test]
fn settings_and_pickers_fit_any_rectangle() {
    assert!(shows(&squeeze("family", SETTINGS, |_| {}), "Queue sent prompts"));
    assert!(shows(&squeeze("family", PICKERS, |_| {}), "Build"));
}

#[test]
fn the_whole_panel_fits_any_rectangle() {
    assert!(shows(&squeeze("permission", WHOLE, |_| {}), "Allow"));
    let drawer = |rig: &mut Rig| perform(rig, Action::ToggleSidebar);
    assert!(shows(&squeeze("overflow", WHOLE, drawer), "Session menu"));
}

#[test]
fn panels_fit_containers_that_have_no_size_of_their_own() {
    let containers: [fn(&mut Ui, &mut App, Draw); 5] = [
        |ui, app, draw| _ = egui::ScrollArea::both().show(ui, |ui| draw(ui, app)),
        |ui, app, draw| _ = ui.horizontal_wrapped(|ui| draw(ui, app)),
        |ui, app, draw| _ = egui::Grid::new("grid").show(ui, |ui| draw(ui, app)),
        |ui, app, draw| _ = Window::new("Agent").auto_sized().show(ui.ctx(), |ui| draw(ui, app)),
        |ui, app, draw| _ = ui.allocate_ui(egui::Vec2::INFINITY, |ui| draw(ui, app)),
    ];
    for container in containers {
        let shown = Rc::new(Cell::new(WHOLE));
        let draw = shown.clone();
        let mut rig = rig_on("permission", move |ui, app| container(ui, app, draw.get()));
        for panel in [TIMELINE, CHANGES, COMPOSER, REQUESTS, QUEUE, TREE, SETTINGS, PICKERS] {
            shown.set(panel);
            rig.step();
        }
        assert!(shows(&rig, "Build"));
    }
}

/// Shrinks the window to nothing, and back.
fn shrink_window(rig: &mut Rig) {
    for size in [(150.0, 90.0), (40.0, 500.0), (700.0, 20.0), (1.0, 1.0), (700.0, 500.0)] {
        rig.set_size(size.into()).run_steps(2);
    }
}

#[test]
fn dialogs_and_pickers_fit_any_window() {
    use Action::*;
    for action in [CommandPalette, OpenSettings, PickModel, PickAgent, RenameSession, DeleteSession]
    {
        let mut rig = rig_on("overflow", WHOLE);
        perform(&mut rig, action);
        rig.run_steps(2);
        shrink_window(&mut rig);
        assert!(shows(&rig, "Session menu"));
    }
}

#[test]
fn menus_and_completions_fit_any_window() {
    for button in ["Session menu", "More actions", "Message actions"] {
        let mut rig = rig_on("failure", WHOLE);
        rig.get_all_by_label(button).next().unwrap().click_accesskit();
        rig.run_steps(2);
        shrink_window(&mut rig);
        assert!(shows(&rig, button));
    }
    let mut rig = rig_on("failure", WHOLE);
    type_text(&mut rig, "/");
    shrink_window(&mut rig);
    assert!(shows(&rig, "/greet"));
}

#[test]
fn any_zoom_and_font_size_can_be_drawn() {
    for session in ["overflow", "permission"] {
        let mut rig = rig_on(session, WHOLE);
        for (zoom, size) in [(0.2, 13.0), (5.0, 13.0), (1.0, 0.25), (1.0, 90.0), (1.0, 13.0)] {
            rig.ctx.set_zoom_factor(zoom);
            rig.ctx.all_styles_mut(|style| {
                style.text_styles.insert(TextStyle::Body, egui::FontId::proportional(size));
            });
            rig.run_steps(2);
        }
        assert!(shows(&rig, "Session menu"));
    }
}

/// Clicks `Fold` twice, and draws each frame of the container's animation.
fn fold_and_unfold(container: fn(&mut Ui, &mut App, Draw, &mut bool)) {
    let panels = [
        ("overflow", TIMELINE, "Message actions"),
        ("permission", WHOLE, "Session menu"),
        ("permission", REQUESTS, "Allow"),
        ("permission", QUEUE, "Steer now"),
        ("permission", COMPOSER, "More actions"),
        ("family", TREE, "New session"),
        ("family", SETTINGS, "Queue sent prompts"),
    ];
    for (session, draw, proof) in panels {
        let mut open = true;
        let mut rig = rig_on(session, move |ui, app| container(ui, app, draw, &mut open));
        rig.ctx.all_styles_mut(|style| style.animation_time = 0.4);
        for expected in [false, true] {
            rig.get_all_by_label("Fold").last().unwrap().click_accesskit();
            rig.run_steps(12);
            assert_eq!(shows(&rig, proof), expected, "{proof}");
        }
    }
}

#[test]
fn a_side_panel_folds() {
    fold_and_unfold(|ui, app, draw, open| {
        Panel::top("bar").show(ui, |ui| ui.toggle_value(open, "Fold"));
        Panel::right("agent").default_size(400.0).show_collapsible(ui, open, |ui| draw(ui, app));
    });
}

#[test]
fn a_window_folds() {
    fold_and_unfold(|ui, app, draw, open| {
        *open ^= ui.button("Fold").clicked();
        let id = egui::Id::unique("agent");
        let state = egui::collapsing_header::CollapsingState::load_with_default_open;
        let mut state = state(ui.ctx(), id.with("collapsing"), true);
        state.set_open(*open);
        state.store(ui.ctx());
        Window::new("Agent").id(id).default_pos([10.0, 40.0]).show(ui.ctx(), |ui| draw(ui, app));
    });
}

#[test]
fn a_collapsing_header_folds() {
    fold_and_unfold(|ui, app, draw, _| {
        CollapsingHeader::new("Fold").default_open(true).show(ui, |ui| draw(ui, app));
    });
}
