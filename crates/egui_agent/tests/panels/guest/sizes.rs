//! The size that the panels take, and what stays in view.

use egui::{Rect, Window};
use egui_agent::{AgentPanel, Composer, Timeline, model::*};
use egui_agent_playground::Playground;
use egui_kittest::kittest::Queryable;

use crate::support::*;

#[test]
fn a_window_gets_a_natural_size_that_stays() {
    for (is_auto_sized, is_whole) in [(false, false), (true, false), (true, true)] {
        let id = egui::Id::unique("window");
        let mut rig = showing(Playground::new(), [1400.0, 1000.0], move |ui, app| {
            let window = Window::new("Agent").id(id);
            (if is_auto_sized { window.auto_sized() } else { window }).show(ui.ctx(), |ui| {
                if is_whole {
                    AgentPanel::new(&mut app.client, &mut app.view).show(ui);
                    return;
                }
                Timeline::new(&mut app.client, &mut app.view).show(ui);
                Composer::new(&mut app.client, &mut app.view).show(ui);
            });
        });
        let window = |rig: &Rig| rig.ctx.memory(|memory| memory.area_rect(id)).unwrap();
        let first = window(&rig);
        type_text(&mut rig, "one\ntwo\nthree\nfour");
        rig.run_steps(30);
        assert!(first.width() < 500.0 && (300.0..620.0).contains(&first.height()), "{first:?}");
        assert!(
            (window(&rig).size() - first.size()).length() < 1.0,
            "{:?} from {first:?}",
            window(&rig)
        );
        assert!(first.contains_rect(rig.get_by_label("Send").rect()));
    }
}

#[test]
fn the_buttons_stay_in_view_in_any_usable_size() {
    let server = Playground::new();
    let mut catalog = Catalog::default();
    let mut model = Model::new(
        ModelRef::new("scripted", "basic"),
        "A model with a name that goes on and on (preview)",
    );
    model.variants = vec!["exhaustive".into()];
    catalog.models.push(model);
    let mut rig = panel(server.second_client());
    // Only now, since the sample's run needs the usual agents.
    server.set_catalog(catalog);
    rig.state_mut().view.select(Some("ses_permission".into()));
    rig.state_mut().client.texts_mut().set_language("de");
    rig.run_steps(4);
    type_text(&mut rig, &"eine Zeile\n".repeat(20));
    for size in [200.0, 320.0, 390.0, 900.0]
        .into_iter()
        .flat_map(|width| [236.0, 300.0, 480.0].map(|height| egui::vec2(width, height)))
    {
        rig.set_size(size).run_steps(4);
        for name in ["Senden", "Sitzung stoppen", "Einmal erlauben", "Ablehnen"] {
            let rect = rig.get_by_label(name).rect();
            assert!(
                Rect::from_min_size(egui::Pos2::ZERO, size).shrink(8.0).contains_rect(rect),
                "{name} at {rect:?} in {size:?}"
            );
        }
    }
}
