//! A small editor as the host: it adds its selection to the draft, draws one tool its own way,
//! and reacts to the agent's events. Try the prompts `#grep`, `#permission` and `#work`.

use egui_agent::{AgentPanel, Client, Host, HostEvent, View, model::ToolCall};
use egui_agent_playground::Playground;

struct Matches;

impl Host for Matches {
    fn draws_tool(&self, call: &ToolCall) -> bool {
        call.name == "grep"
    }

    fn tool_body(&mut self, ui: &mut egui::Ui, call: &ToolCall) {
        for line in call.output.lines().take(20) {
            ui.colored_label(ui.visuals().hyperlink_color, line);
        }
    }
}

struct Editor {
    client: Client,
    view: View,
    text: String,
    selection: String,
    status: String,
}

impl Editor {
    fn show_text(&mut self, ui: &mut egui::Ui) {
        let add = egui::Button::new("Add selection to prompt");
        if ui.add_enabled(!self.selection.is_empty(), add).clicked()
            && let Err(error) = self.view.add_to_draft(&mut self.client, &self.selection)
        {
            self.status = error.to_string();
        }
        let edit = egui::TextEdit::multiline(&mut self.text).code_editor();
        if let Some(range) = edit.desired_width(f32::INFINITY).show(ui).cursor_range {
            self.selection = range.slice_str(&self.text).to_owned();
        }
    }
}

impl eframe::App for Editor {
    fn logic(&mut self, ctx: &egui::Context, _: &mut eframe::Frame) {
        self.client.update(ctx);
        while let Some(event) = self.client.poll_event() {
            match event {
                HostEvent::OpenFile { path, .. } => self.status = format!("Asked to open {path}"),
                HostEvent::Finished { outcome, .. } => self.status = format!("Run: {outcome:?}"),
                HostEvent::NeedsInput { .. } => {
                    self.status = "The agent needs you".into();
                    let attention = egui::UserAttentionType::Informational;
                    ctx.send_viewport_cmd(egui::ViewportCommand::RequestUserAttention(attention));
                }
                _ => {}
            }
        }
    }

    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::Panel::bottom("status").show(ui, |ui| ui.label(&self.status));
        egui::Panel::right("agent").default_size(420.0).show(ui, |ui| {
            AgentPanel::new(&mut self.client, &mut self.view).show(ui);
        });
        egui::CentralPanel::default().show(ui, |ui| self.show_text(ui));
    }
}

fn main() -> eframe::Result {
    let mut client = Client::new(Playground::empty());
    client.set_host(Matches);
    let editor = Editor {
        client,
        view: View::default(),
        text: "fn main() {\n    println!(\"Hello, world!\");\n}\n".into(),
        selection: String::new(),
        status: String::new(),
    };
    eframe::run_native("Editor", Default::default(), Box::new(|_| Ok(Box::new(editor))))
}
