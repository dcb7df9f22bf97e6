//! Which window is woken when something arrives.

use egui::{Context, RawInput, ViewportId};
use egui_agent::{Client, backend::Event, model::Timestamp};
use egui_agent_playground::Playground;

/// Runs the root viewport's logic until it no longer asks to be run.
fn settle(ctx: &Context, client: &mut Client) {
    for seconds in 1..10 {
        let now = Timestamp::from_millis(seconds * 1000);
        _ = ctx.run_logic(&RawInput::default(), |ctx| client.update_at(ctx, now));
    }
    assert!(!ctx.has_requested_repaint_for(&ViewportId::ROOT));
}

#[test]
fn an_event_wakes_the_updating_viewport_while_another_is_drawn() {
    let (ctx, server) = (Context::default(), Playground::empty());
    let mut client = Client::new(server.second_client());
    settle(&ctx, &mut client);

    let viewport_id = ViewportId::from_hash_of("another window");
    let mut input = RawInput { viewport_id, ..RawInput::default() };
    input.viewports.entry(viewport_id).or_default().parent = Some(ViewportId::ROOT);
    ctx.run_ui(input, |_| server.broadcast(Event::CatalogChanged)).drop_without_applying_deltas();
    assert!(ctx.has_requested_repaint_for(&ViewportId::ROOT));
}

#[test]
fn a_client_that_moves_to_a_new_context_wakes_that_one() {
    let (old, new, server) = (Context::default(), Context::default(), Playground::empty());
    let mut client = Client::new(server.second_client());
    settle(&old, &mut client);
    settle(&new, &mut client);
    server.broadcast(Event::CatalogChanged);
    assert!(new.has_requested_repaint_for(&ViewportId::ROOT));
    assert!(!old.has_requested_repaint_for(&ViewportId::ROOT));
}
