//! The panels apart in an `egui_tiles` dock: two sessions side by side on one connection.

use egui_agent::{Client, Composer, QueuePanel, RequestDock, SessionTree, Timeline, View};
use egui_agent_playground::Playground;
use egui_tiles::{Behavior, TileId, Tiles, Tree, UiResponse};

/// A pane and the number of the view that it shows.
enum Pane {
    Sessions(usize),
    Conversation(usize),
}

struct Agent {
    client: Client,
    views: [View; 2],
}

impl Behavior<Pane> for Agent {
    fn tab_title_for_pane(&mut self, pane: &Pane) -> egui::WidgetText {
        match pane {
            Pane::Sessions(number) => format!("Sessions {}", number + 1).into(),
            Pane::Conversation(number) => format!("Conversation {}", number + 1).into(),
        }
    }

    fn pane_ui(&mut self, ui: &mut egui::Ui, _: TileId, pane: &mut Pane) -> UiResponse {
        let (Pane::Sessions(number) | Pane::Conversation(number)) = *pane;
        let (client, view) = (&mut self.client, &mut self.views[number]);
        if let Pane::Sessions(_) = pane {
            SessionTree::new(client, view).show(ui);
        } else {
            egui::Panel::bottom(egui::Id::unique(("input", number))).show(ui, |ui| {
                RequestDock::new(client, view).show(ui);
                QueuePanel::new(client, view).show(ui);
                Composer::new(client, view).show(ui);
            });
            Timeline::new(client, view).show(ui);
        }
        UiResponse::None
    }
}

struct App {
    agent: Agent,
    dock: Tree<Pane>,
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.agent.client.update(ctx);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::CentralPanel::default().show(ui, |ui| self.dock.ui(&mut self.agent, ui));
    }
}

fn main() -> eframe::Result {
    let mut tiles = Tiles::default();
    let trees = [0, 1].map(|number| tiles.insert_pane(Pane::Sessions(number)));
    let [left, right] = [0, 1].map(|number| tiles.insert_pane(Pane::Conversation(number)));
    let trees = tiles.insert_vertical_tile(trees.into());
    let root = tiles.insert_horizontal_tile(vec![trees, left, right]);
    let agent = Agent { client: Client::new(Playground::new()), views: Default::default() };
    let app = App { agent, dock: Tree::new(egui::Id::unique("dock"), root, tiles) };
    eframe::run_native("Dock", Default::default(), Box::new(|_| Ok(Box::new(app))))
}
