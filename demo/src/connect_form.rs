//! The dialog for choosing a server.

use egui::{Button, Context, Key, Margin, Response, RichText, ScrollArea, TextEdit, Ui};
use egui_agent::Texts;

use crate::launch::{Server, Target};
use crate::settings::Settings;
use crate::{platform, style};

pub struct ConnectForm {
    address: String,
    directory: String,
    password: String,
    current: Option<Server>,
    service: Option<Server>,
    is_new: bool,
}

pub enum Outcome {
    Open,
    Cancelled,
    Connect(Target),
}

impl ConnectForm {
    pub fn new(target: &Target, settings: &Settings) -> Self {
        let current = match target {
            Target::Playground => None,
            Target::Server(server) => Some(server.clone()),
        };
        let (address, directory) = match &current {
            Some(server) => (server.address.clone(), server.directory.clone()),
            None => (settings.address.clone(), settings.directory.clone()),
        };
        Self {
            address,
            directory,
            password: String::new(),
            current,
            service: platform::service(""),
            is_new: true,
        }
    }

    pub fn show(&mut self, ctx: &Context, texts: &Texts) -> Outcome {
        let (outcome, close) =
            style::dialog(ctx, "connect", texts.get("demo-connect-title"), 420.0, |ui| {
                ScrollArea::vertical().show(ui, |ui| self.contents(ui, texts)).inner
            });
        if close { Outcome::Cancelled } else { outcome }
    }

    fn contents(&mut self, ui: &mut Ui, texts: &Texts) -> Outcome {
        ui.weak(texts.get("demo-connect-help"));
        let password_hint = texts.get(match self.known_server() {
            Some(known) if !known.password.is_empty() || known.service.is_some() => {
                "demo-connect-password-kept"
            }
            _ => "demo-connect-password-hint",
        });
        let fields = [
            field(
                ui,
                texts.get("demo-connect-address"),
                TextEdit::singleline(&mut self.address).hint_text("localhost:4096"),
            ),
            field(
                ui,
                texts.get("demo-connect-directory"),
                TextEdit::singleline(&mut self.directory)
                    .hint_text(texts.get("demo-connect-directory-hint")),
            ),
            field(
                ui,
                texts.get("demo-connect-password"),
                TextEdit::singleline(&mut self.password).password(true).hint_text(password_hint),
            ),
        ];
        if !ui.is_sizing_pass() && std::mem::take(&mut self.is_new) {
            fields[0].request_focus();
        }
        let entered = fields.iter().any(Response::lost_focus)
            && ui.input(|input| input.key_pressed(Key::Enter));

        ui.add_space(10.0);
        let mut outcome = Outcome::Open;
        ui.horizontal_wrapped(|ui| {
            let is_complete = !self.address.trim().is_empty();
            let label = RichText::new(texts.get("demo-connect")).color(ui.visuals().window_fill);
            let connect =
                ui.add_enabled(is_complete, Button::new(label).fill(ui.visuals().text_color()));
            if connect.clicked() || entered && is_complete {
                outcome = Outcome::Connect(Target::Server(self.server()));
            }
            if self.service.is_some() && ui.button(texts.get("demo-connect-service")).clicked() {
                self.service = platform::service(&self.directory);
                outcome = self
                    .service
                    .clone()
                    .map_or(Outcome::Open, |service| Outcome::Connect(Target::Server(service)));
            }
            if self.current.is_some() && ui.button(texts.get("demo-connect-playground")).clicked() {
                outcome = Outcome::Connect(Target::Playground);
            }
            if ui.button(texts.get("common-cancel")).clicked() {
                outcome = Outcome::Cancelled;
            }
        });
        outcome
    }

    /// The present server, if the form still names it. No other may get its password.
    fn known_server(&self) -> Option<&Server> {
        let address = Server::new(&self.address, "", "").canonical_address();
        self.current.as_ref().filter(|current| current.canonical_address() == address)
    }

    fn server(&self) -> Server {
        let mut server = Server::new(&self.address, &self.directory, &self.password);
        server.directory = platform::resolve_directory(&server.directory);
        if let Some(known) = self.known_server().filter(|_| server.password.is_empty()) {
            server.password.clone_from(&known.password);
            server.service.clone_from(&known.service);
        }
        server
    }
}

fn field(ui: &mut Ui, label: String, edit: TextEdit<'_>) -> Response {
    ui.add_space(4.0);
    let label = ui.label(label);
    ui.add(edit.margin(Margin::symmetric(8, 6)).desired_width(f32::INFINITY)).labelled_by(label.id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_password_stays_with_its_server() {
        let current = Server::new("http://localhost:4096", "/project", "secret");
        let mut form = ConnectForm::new(&Target::Server(current), &Settings::default());
        form.address = " localhost:4096/".into();
        assert_eq!(form.server().password, "secret");
        form.address = "localhost:4097".into();
        assert_eq!(form.server().password, "");
    }
}
