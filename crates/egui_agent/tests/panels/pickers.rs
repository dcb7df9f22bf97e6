use egui::{Key, KeyboardShortcut, Modifiers, accesskit::Role};
use egui_agent::{
    Action, AgentPicker, ModelPicker, ThinkingPicker,
    model::{Agent, Catalog, Model, ModelRef},
};
use egui_agent_playground::Playground;
use egui_kittest::kittest::{NodeT, Queryable};

use crate::{
    sessions::{click, press},
    support::{Rig, panel, send, showing, shows, type_text, until_shown},
};

const MOD_SHIFT: Modifiers = Modifiers::COMMAND.plus(Modifiers::SHIFT);

/// Two providers, each with the models "Model 0" and up.
fn pickers(models_each: usize) -> Rig {
    let mut catalog = Catalog::default();
    catalog.agents = ["build", "plan", "explore"].map(Agent::new).into();
    catalog.agents[2].selectable = false;
    for provider in ["north", "south"] {
        for number in 0..models_each {
            let reference = ModelRef::new(provider, format!("m{number}"));
            let mut model = Model::new(reference, format!("Model {number}"));
            (model.context, model.input_price, model.output_price) =
                (Some(200_000), Some(2.5), Some(15.0));
            model.variants.extend((number == 1).then(|| "high".to_owned()));
            catalog.models.push(model);
        }
    }
    catalog.default_model = catalog.models.first().map(|model| model.reference.clone());
    catalog.lacks_provider = models_each == 0;
    let server = Playground::empty();
    server.set_catalog(catalog);
    let mut rig = showing(server, [390.0, 700.0], |ui, app| {
        ui.horizontal(|ui| {
            AgentPicker::new(&mut app.client, &mut app.view).show(ui);
            ModelPicker::new(&mut app.client, &mut app.view).show(ui);
            ThinkingPicker::new(&mut app.client, &mut app.view).show(ui);
        });
    });
    // Until the user turns to them, the keys are the host's.
    rig.key_press(egui::Key::Tab);
    rig.run_steps(3);
    rig
}

fn model(rig: &Rig) -> ModelRef {
    rig.state().client.state().picks().model(None).unwrap()
}

#[test]
fn one_of_six_hundred_models_is_picked_by_keyboard() {
    let mut rig = pickers(300);
    press(&mut rig, MOD_SHIFT, Key::M);
    assert!(rig.query_all_by_role(Role::Button).count() < 25, "only visible rows are drawn");
    type_text(&mut rig, "model 299");
    let row = rig.get_by_label("Model 299 (south)");
    assert_eq!(row.accesskit_node().description().unwrap(), "200K · $2.50 / $15");
    assert!(row.rect().right() <= 390.0);
    press(&mut rig, Modifiers::NONE, Key::ArrowDown);
    press(&mut rig, Modifiers::NONE, Key::Enter);
    assert_eq!(model(&rig), ModelRef::new("south", "m299"));
    assert!(shows(&rig, "Model: Model 299 · south") && !shows(&rig, "Search models"));

    press(&mut rig, MOD_SHIFT, Key::M);
    assert!(shows(&rig, "Model 298 (south)"), "it opens unfiltered, at the current model");
    press(&mut rig, Modifiers::NONE, Key::Escape);
    assert!(!shows(&rig, "Search models"));
}

#[test]
fn thinking_appears_with_variants_and_default_sends_none() {
    let mut rig = pickers(2);
    assert!(!shows(&rig, "Thinking"));
    click(&mut rig, "Model: Model 0 · north");
    click(&mut rig, "Model 1 (north)");
    click(&mut rig, "Thinking: Default");
    click(&mut rig, "high");
    assert_eq!(model(&rig).variant.as_deref(), Some("high"));
    click(&mut rig, "Thinking: high");
    click(&mut rig, "Default");
    assert_eq!(model(&rig), ModelRef::new("north", "m1"));
}

#[test]
fn only_agents_that_can_run_a_session_are_offered() {
    let mut rig = pickers(1);
    press(&mut rig, MOD_SHIFT, Key::A);
    assert!(!shows(&rig, "explore"));
    press(&mut rig, Modifiers::NONE, Key::ArrowDown);
    press(&mut rig, Modifiers::NONE, Key::Enter);
    assert_eq!(rig.state().client.state().agent(None).as_deref(), Some("plan"));
}

#[test]
fn favourites_and_hidden_models_are_remembered() {
    let mut rig = pickers(2);
    press(&mut rig, MOD_SHIFT, Key::M);
    press(&mut rig, Modifiers::NONE, Key::ArrowDown);
    click(&mut rig, "Hide Model 1 (north)");
    press(&mut rig, Modifiers::NONE, Key::Tab);
    press(&mut rig, Modifiers::NONE, Key::Enter);
    assert_eq!(model(&rig), ModelRef::new("north", "m0"));
    let saved = rig.state().client.save(&rig.state().view);

    let mut rig = pickers(2);
    let app = rig.state_mut();
    app.client.restore(&saved, &mut app.view).unwrap();
    press(&mut rig, MOD_SHIFT, Key::M);
    assert!(shows(&rig, "Favourites") && !shows(&rig, "Model 1 (north)"));
    click(&mut rig, "Show the hidden model");
    assert!(shows(&rig, "Model 1 (north)"));
}

#[test]
fn without_models_it_says_how_to_connect_a_provider() {
    let mut rig = pickers(0);
    click(&mut rig, "Model: No model");
    assert!(shows(&rig, "No provider is connected."));
}

#[test]
fn the_tooltip_shows_the_keys_that_are_bound_now() {
    let mut rig = pickers(1);
    let keys = KeyboardShortcut::new(Modifiers::ALT, Key::G);
    rig.state_mut().client.set_shortcut(Action::PickAgent, Some(keys));
    rig.get_by_label("Agent: build").hover();
    until_shown(&mut rig, "Choose agent (Alt+G)");
}

#[test]
fn a_busy_session_is_told_when_the_pick_applies() {
    let mut rig = panel(Playground::empty());
    send(&mut rig, "#slow");
    until_shown(&mut rig, "Stop session");
    press(&mut rig, MOD_SHIFT, Key::M);
    assert!(shows(&rig, "If you steer, the running task goes on with your pick"));
    press(&mut rig, Modifiers::NONE, Key::Escape);
    press(&mut rig, Modifiers::NONE, Key::Escape);
    assert!(shows(&rig, "Stop session"), "the Escape that closed the list does not count");
}
