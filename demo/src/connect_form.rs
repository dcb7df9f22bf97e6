//! The dialog for choosing a server.

use egui::{Button, Context, Key, Margin, Response, RichText, ScrollArea, TextEdit, Ui};
use egui_agent::Texts;
use egui_agent::state::Link;
use egui_agent::state::backend::ErrorKind;

use crate::connection::Connection;
use crate::launch::{Server, Target};
use crate::settings::LastConnection;
use crate::{bars, platform, style};

pub struct ConnectForm {
    address: String,
    directory: String,
    password: String,
    current: Option<Server>,
    service: Option<Server>,
    wants_focus: Option<Field>,
    /// It takes the place of the present connection only once it works.
    attempt: Option<Box<Connection>>,
    failure: Option<String>,
}

#[derive(Clone, Copy)]
enum Field {
    Address,
    Directory,
    Password,
}

pub enum Outcome {
    Open,
    Cancelled,
    Connected(Box<Connection>),
}

impl ConnectForm {
    pub fn new(target: &Target, last: &LastConnection) -> Self {
        let current = match target {
            Target::Playground => None,
            Target::Server(server) => Some(server.clone()),
        };
        let (address, directory) = match &current {
            Some(server) => (server.address.clone(), server.directory.clone()),
            None => (last.address.clone(), last.directory.clone()),
        };
        Self {
            address,
            directory,
            password: String::new(),
            current,
            service: platform::service(""),
            wants_focus: Some(Field::Address),
            attempt: None,
            failure: None,
        }
    }

    pub fn at_password(self) -> Self {
        Self { wants_focus: Some(Field::Password), ..self }
    }

    pub fn show(&mut self, ctx: &Context, texts: &Texts) -> Outcome {
        let (is_cancelled, close) =
            style::dialog(ctx, "connect", texts.get("demo-connect-title"), 420.0, |ui| {
                ScrollArea::vertical().show(ui, |ui| self.contents(ui, texts)).inner
            });
        if close || is_cancelled { Outcome::Cancelled } else { self.follow_attempt(ctx, texts) }
    }

    fn try_to_open(&mut self, ui: &Ui, target: Target) {
        self.attempt = Some(Box::new(Connection::new(target)));
        self.failure = None;
        ui.request_repaint();
    }

    fn follow_attempt(&mut self, ctx: &Context, texts: &Texts) -> Outcome {
        let Some(mut attempt) = self.attempt.take() else { return Outcome::Open };
        let Target::Server(server) = &attempt.target else { return Outcome::Connected(attempt) };
        attempt.client.update(ctx);
        match attempt.client.state().link() {
            Link::Online => return Outcome::Connected(attempt),
            Link::Offline { error, .. } => {
                let what = bars::failure(texts, server, error);
                let (message, culprit) = match error.kind {
                    ErrorKind::MissingDirectory => (what, Field::Directory),
                    ErrorKind::Unauthorized => (texts.error(error), Field::Password),
                    _ => (format!("{what} {}", texts.error(error)), Field::Address),
                };
                (self.failure, self.wants_focus) = (Some(message), Some(culprit));
                ctx.request_repaint();
            }
            _ => self.attempt = Some(attempt),
        }
        Outcome::Open
    }

    /// Returns whether the user cancelled.
    fn contents(&mut self, ui: &mut Ui, texts: &Texts) -> bool {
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
        if let Some(field) = self.wants_focus.take_if(|_| !ui.is_sizing_pass()) {
            fields[field as usize].request_focus();
        }
        let entered = fields.iter().any(Response::lost_focus)
            && ui.input(|input| input.key_pressed(Key::Enter));

        if let Some(failure) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, failure);
        } else if self.attempt.is_some() {
            ui.weak(texts.get("demo-connecting"));
        }
        ui.add_space(10.0);
        let buttons = ui.horizontal_wrapped(|ui| {
            let is_complete = !self.address.trim().is_empty();
            let label = RichText::new(texts.get("demo-connect")).color(ui.visuals().window_fill);
            let connect =
                ui.add_enabled(is_complete, Button::new(label).fill(ui.visuals().text_color()));
            if connect.clicked() || entered && is_complete {
                self.try_to_open(ui, Target::Server(self.server()));
            }
            if self.service.is_some() && ui.button(texts.get("demo-connect-service")).clicked() {
                self.service = platform::service(&self.directory);
                if let Some(service) = self.service.clone() {
                    self.try_to_open(ui, Target::Server(service));
                }
            }
            if self.current.is_some() && ui.button(texts.get("demo-connect-playground")).clicked() {
                self.try_to_open(ui, Target::Playground);
            }
            ui.button(texts.get("common-cancel")).clicked()
        });
        buttons.inner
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
        let mut form = ConnectForm::new(&Target::Server(current), &LastConnection::default());
        form.address = " localhost:4096/".into();
        assert_eq!(form.server().password, "secret");
        form.address = "localhost:4097".into();
        assert_eq!(form.server().password, "");
    }
}
