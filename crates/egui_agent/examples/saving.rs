//! Keeps drafts and preferences between runs with `App::save`, which needs eframe's `persistence`
//! feature. A program that may run twice at once uses `Client::sync` instead.
//!
//! `cargo run -p egui_agent --example saving --features eframe/persistence`

use egui_agent::{AgentPanel, Client, View};
use egui_agent_playground::Playground;

const KEY: &str = "egui_agent";

struct App {
    client: Client,
    view: View,
    /// What was saved and could not be read, as from a newer version. It must not be overwritten.
    restore_error: Option<String>,
}

impl App {
    fn new(storage: Option<&dyn eframe::Storage>) -> Self {
        let (mut client, mut view) = (Client::new(Playground::new()), View::default());
        let saved = storage.and_then(|storage| storage.get_string(KEY));
        let restore_error = saved.and_then(|text| client.restore(&text, &mut view).err());
        Self { client, view, restore_error: restore_error.map(|error| error.to_string()) }
    }
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.client.update(ctx);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::CentralPanel::default().show(ui, |ui| {
            if let Some(error) = &self.restore_error {
                ui.label(format!("Nothing is saved in this run: {error}"));
            }
            AgentPanel::new(&mut self.client, &mut self.view).owns_window().show(ui);
        });
    }

    fn save(&mut self, storage: &mut dyn eframe::Storage) {
        if self.restore_error.is_none() {
            storage.set_string(KEY, self.client.save(&self.view));
        }
    }

    fn auto_save_interval(&self) -> std::time::Duration {
        std::time::Duration::from_secs(2)
    }
}

fn main() -> eframe::Result {
    eframe::run_native(
        "egui_agent saving example",
        Default::default(),
        Box::new(|creation| Ok(Box::new(App::new(creation.storage)))),
    )
}
