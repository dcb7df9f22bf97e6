//! The part of the connection dialog that starts an agent on this machine.

use std::sync::{Arc, OnceLock};
use std::thread;

use egui::{Key, Response, TextEdit, Ui};
use egui_agent::Texts;
use egui_agent::acp::KnownAgent;

use super::program;
use crate::connect_form::{field, main_button};
use crate::connection::Connection;
use crate::launch::Target;
use crate::settings::LastConnection;

pub struct AgentChoice {
    is_shown: bool,
    agent: String,
    directory: String,
    /// The installed agents. A thread looks for them once this part is shown.
    installed: Option<Arc<OnceLock<Vec<&'static KnownAgent>>>>,
}

impl AgentChoice {
    pub fn new(open: &Connection, last: &LastConnection) -> Self {
        let (is_shown, shown) = match &open.target {
            Target::Program(current) => (true, current.clone()),
            _ => {
                (false, program(&last.agent, open.local_folder().unwrap_or(&last.agent_directory)))
            }
        };
        Self { is_shown, agent: shown.agent, directory: shown.directory, installed: None }
    }

    /// Lets the user choose between a server and an agent, and returns whether it is an agent.
    pub fn show_kinds(&mut self, ui: &mut Ui, texts: &Texts) -> bool {
        ui.horizontal_wrapped(|ui| {
            ui.selectable_value(&mut self.is_shown, false, texts.get("demo-connect-kind-server"));
            ui.selectable_value(&mut self.is_shown, true, texts.get("demo-connect-kind-agent"));
        });
        ui.add_space(4.0);
        self.is_shown
    }

    /// Returns what to start, if Enter was pressed in a field.
    pub fn show(&mut self, ui: &mut Ui, texts: &Texts) -> Option<Target> {
        let installed = self.installed.get_or_insert_with(|| {
            let found = Arc::new(OnceLock::new());
            let (slot, ctx) = (Arc::clone(&found), ui.ctx().clone());
            thread::spawn(move || {
                _ = slot.set(KnownAgent::installed());
                ctx.request_repaint();
            });
            found
        });
        ui.weak(texts.get(match installed.get() {
            Some(agents) if agents.is_empty() => "demo-connect-no-agents",
            _ => "demo-connect-agent-help",
        }));
        ui.horizontal_wrapped(|ui| {
            for known in installed.get().into_iter().flatten() {
                let is_chosen = KnownAgent::named(&self.agent) == Some(known);
                if ui.add(egui::Button::new(known.title).selected(is_chosen)).clicked() {
                    self.agent = known.name.into();
                }
            }
        });
        let command = TextEdit::singleline(&mut self.agent).hint_text("gemini");
        let fields = [
            field(ui, texts.get("demo-connect-agent"), command),
            field(
                ui,
                texts.get("demo-connect-agent-directory"),
                TextEdit::singleline(&mut self.directory),
            ),
        ];
        ui.add_space(10.0);
        let is_entered = fields.iter().any(Response::lost_focus)
            && ui.input(|input| input.key_pressed(Key::Enter));
        self.target().filter(|_| is_entered)
    }

    pub fn show_start(&self, ui: &mut Ui, texts: &Texts) -> Option<Target> {
        let target = self.target();
        let is_clicked =
            main_button(ui, texts.get("demo-connect-start"), target.is_some()).clicked();
        target.filter(|_| is_clicked)
    }

    fn target(&self) -> Option<Target> {
        (!self.agent.trim().is_empty())
            .then(|| Target::Program(program(&self.agent, &self.directory)))
    }
}
