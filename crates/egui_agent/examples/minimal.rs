//! The smallest embedding: `OPENCODE_PASSWORD=… cargo run --example minimal -- URL DIRECTORY`

use egui_agent::{AgentPanel, Client, View, opencode::OpenCode};

struct App {
    client: Client,
    view: View,
}

impl eframe::App for App {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.client.update(ctx);
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::CentralPanel::default().show(ui, |ui| {
            AgentPanel::new(&mut self.client, &mut self.view).show(ui);
        });
    }
}

fn main() -> eframe::Result {
    let mut arguments = std::env::args().skip(1);
    let url = arguments.next().unwrap_or("localhost:4096".into());
    let directory = arguments.next().unwrap_or_default();
    let password = std::env::var("OPENCODE_PASSWORD").unwrap_or_default();
    let client = Client::new(OpenCode::new(url, directory).password(password));
    let app = App { client, view: View::default() };
    eframe::run_native("Minimal", Default::default(), Box::new(|_| Ok(Box::new(app))))
}
