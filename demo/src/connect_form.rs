//! The dialog for choosing a server, or natively an agent to start.

use std::collections::HashMap;

use egui::{Button, Context, Key, Margin, Response, RichText, ScrollArea, TextEdit, Ui};
use egui_agent::Texts;
use egui_agent::backend::ErrorKind;
use egui_agent::state::Link;

use crate::connection::Connection;
use crate::launch::{Server, Target};
#[cfg(not(target_arch = "wasm32"))]
use crate::platform::AgentChoice;
use crate::platform::Storage;
use crate::settings::LastConnection;
use crate::{bars, dialog, platform};

pub struct ConnectForm {
    address: String,
    directory: String,
    password: String,
    shown: Target,
    /// The known passwords, by the canonical address of their server, so that no other server gets one.
    passwords: HashMap<String, String>,
    service: Option<Server>,
    #[cfg(not(target_arch = "wasm32"))]
    agent: AgentChoice,
    /// What the user has just asked for.
    wanted: Option<Target>,
    wants_focus: Option<Field>,
    /// The connection that is being tried. It replaces the present one only once it works.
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
    pub fn new(
        shown: &Connection,
        last: &LastConnection,
        passwords: HashMap<String, String>,
    ) -> Self {
        let (address, directory) = match &shown.target {
            Target::Server(server) => (server.address.clone(), server.directory.clone()),
            _ => {
                let is_here =
                    last.address.is_empty() || Server::new(&last.address, "", "").is_local();
                let folder = shown.local_folder().filter(|_| is_here).unwrap_or(&last.directory);
                (last.address.clone(), folder.into())
            }
        };
        Self {
            address,
            directory,
            password: String::new(),
            shown: shown.target.clone(),
            passwords,
            service: platform::service(""),
            #[cfg(not(target_arch = "wasm32"))]
            agent: AgentChoice::new(shown, last),
            wanted: None,
            wants_focus: Some(if shown.lacks_password() {
                Field::Password
            } else {
                Field::Address
            }),
            attempt: None,
            failure: None,
        }
    }

    pub fn show(&mut self, ctx: &Context, texts: &Texts, storage: &Storage) -> Outcome {
        let (is_cancelled, close) =
            dialog::show(ctx, "connect", texts.get("demo-connect-title"), 420.0, |ui| {
                ScrollArea::vertical().show(ui, |ui| self.contents(ui, texts)).inner
            });
        if let Some(target) = self.wanted.take() {
            (self.attempt, self.failure) = (Some(Box::new(Connection::new(target, storage))), None);
            ctx.request_repaint();
        }
        if close || is_cancelled { Outcome::Cancelled } else { self.follow_attempt(ctx, texts) }
    }

    fn follow_attempt(&mut self, ctx: &Context, texts: &Texts) -> Outcome {
        let Some(mut attempt) = self.attempt.take() else { return Outcome::Open };
        // The panel itself tells why an agent does not start, and offers to sign in.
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
        #[cfg(not(target_arch = "wasm32"))]
        if self.agent.show_kinds(ui, texts) {
            self.wanted = self.agent.show(ui, texts);
            return ui
                .horizontal_wrapped(|ui| {
                    self.wanted = self.agent.show_start(ui, texts).or(self.wanted.take());
                    self.show_ways_out(ui, texts)
                })
                .inner;
        }
        ui.weak(texts.get("demo-connect-help"));
        let known = self.known_server();
        let password_hint = texts.get(match known.password.is_empty() && known.service.is_none() {
            true => "demo-connect-password-hint",
            false => "demo-connect-password-kept",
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
            let connect = main_button(ui, texts.get("demo-connect"), is_complete);
            if connect.clicked() || entered && is_complete {
                self.wanted = Some(Target::Server(self.server()));
            }
            if self.service.is_some() && ui.button(texts.get("demo-connect-service")).clicked() {
                self.service = platform::service(&self.directory);
                if let Some(service) = self.service.clone() {
                    self.wanted = Some(Target::Server(service));
                }
            }
            self.show_ways_out(ui, texts)
        });
        buttons.inner
    }

    /// Returns whether the user cancelled.
    fn show_ways_out(&mut self, ui: &mut Ui, texts: &Texts) -> bool {
        let is_on_playground = matches!(self.shown, Target::Playground);
        if !is_on_playground && ui.button(texts.get("demo-connect-playground")).clicked() {
            self.wanted = Some(Target::Playground);
        }
        ui.button(texts.get("common-cancel")).clicked()
    }

    /// The server that the form names, with the password or the service that the demo knows for it.
    fn known_server(&self) -> Server {
        let mut server = Server::new(&self.address, "", "");
        let address = server.canonical_address();
        server.password = self.passwords.get(&address).cloned().unwrap_or_default();
        if let Target::Server(shown) = &self.shown
            && shown.canonical_address() == address
        {
            server.service.clone_from(&shown.service);
        }
        server
    }

    fn server(&self) -> Server {
        let mut server = Server::new(&self.address, &self.directory, &self.password);
        server.directory = platform::resolve_directory(&server.directory);
        if server.password.is_empty() {
            Server { password: server.password, service: server.service, .. } = self.known_server();
        }
        server
    }
}

pub fn main_button(ui: &mut Ui, label: String, is_enabled: bool) -> Response {
    let label = RichText::new(label).color(ui.visuals().window_fill);
    ui.add_enabled(is_enabled, Button::new(label).fill(ui.visuals().text_color()))
}

pub fn field(ui: &mut Ui, label: String, edit: TextEdit<'_>) -> Response {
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
        let passwords = [(current.canonical_address(), current.password.clone())].into();
        let shown = Connection::new(Target::Server(current), &Storage("unused".into()));
        let mut form = ConnectForm::new(&shown, &LastConnection::default(), passwords);
        form.address = " localhost:4096/".into();
        assert_eq!(form.server().password, "secret");
        form.address = "localhost:4097".into();
        assert_eq!(form.server().password, "");
    }
}
