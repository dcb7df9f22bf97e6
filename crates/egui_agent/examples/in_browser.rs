//! The panel in an eframe page. Build it for `wasm32-unknown-unknown`, run `wasm-bindgen --target
//! web` on it, and open `in_browser.html?url=URL&directory=DIRECTORY#PASSWORD` beside the result.

#[cfg(target_arch = "wasm32")]
mod page {
    use egui::{Key, KeyboardShortcut, Modifiers};
    use egui_agent::{Action, AgentPanel, Client, View, opencode::OpenCode};
    use wasm_bindgen::prelude::*;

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

    #[wasm_bindgen]
    pub async fn show(
        canvas: web_sys::HtmlCanvasElement,
        url: String,
        directory: String,
        password: String,
    ) -> Result<(), JsValue> {
        let mut client = Client::new(OpenCode::new(url, directory).password(password));
        client.set_shortcut(
            Action::AttachFile,
            Some(KeyboardShortcut::new(Modifiers::NONE, Key::F4)),
        );
        let app = App { client, view: View::default() };
        let runner = eframe::WebRunner::new();
        runner.start(canvas, Default::default(), Box::new(|_| Ok(Box::new(app)))).await
    }
}

fn main() {}
