//! The window: the library's panel, under a bar for what the demo itself has to say.

use std::rc::Rc;

use egui::{
    Align, CentralPanel, Context, Frame, Label, Layout, Margin, Panel, RichText, Ui, Visuals,
};
use egui_agent::state::Link;
use egui_agent::state::backend::ErrorKind;
use egui_agent::{AgentPanel, Texts};

use crate::connect_form::{ConnectForm, Outcome};
use crate::connection::Connection;
use crate::launch::{Launch, Target};
use crate::saved::{Problem, Slot, Store};
use crate::settings::Settings;
use crate::settings_window::{Choice, SettingsWindow};
use crate::style;

pub struct Demo {
    pub connection: Connection,
    store: Rc<dyn Store>,
    settings: Settings,
    noted_settings: Settings,
    settings_slot: Slot,
    /// From the flag or the page's address. It holds for this run, until the user picks another.
    launch_language: Option<String>,
    dialog: Option<Dialog>,
}

enum Dialog {
    Connect(Box<ConnectForm>),
    Settings(SettingsWindow),
}

impl Demo {
    pub fn new(ctx: &Context, launch: Launch, store: Rc<dyn Store>) -> Self {
        let mut settings = Settings::default();
        let settings_slot = Slot::open(Rc::clone(&store), "settings".into(), |text| {
            Settings::parse(text).map(|parsed| settings = parsed).is_some()
        });
        style::install(ctx);
        settings.apply_look(ctx);
        let mut connection = Connection::open(launch.target, Rc::clone(&store), &settings);
        if let Some(session) = launch.session {
            connection.view.select(Some(session.as_str().into()));
        }
        let mut demo = Self {
            connection,
            store,
            noted_settings: settings.clone(),
            settings,
            settings_slot,
            launch_language: launch.language,
            dialog: None,
        };
        demo.apply_language();
        demo
    }

    pub fn update(&mut self, ctx: &Context) {
        self.connection.client.update(ctx);
        // The demo has no editor to open files in, and the panels show the rest.
        while self.connection.client.poll_event().is_some() {}
        self.save_when_due(ctx);
    }

    pub fn show(&mut self, ui: &mut Ui) {
        // Follows egui's own zoom keys.
        self.settings.text_size = ui.zoom_factor();
        style::rest_caret(ui);
        self.show_bars(ui);

        let Connection { client, view, .. } = &mut self.connection;
        let mut open_settings = false;
        CentralPanel::no_frame().show(ui, |ui| {
            AgentPanel::new(client, view).own_settings(&mut open_settings).show(ui);
        });
        if open_settings {
            self.dialog = Some(Dialog::Settings(SettingsWindow::default()));
        }
        self.show_dialog(ui.ctx());
        self.save_when_due(ui.ctx());
    }

    fn apply_language(&mut self) {
        let texts = self.connection.client.texts_mut();
        match self.launch_language.as_ref().or(self.settings.language.as_ref()) {
            Some(tag) => texts.set_language(tag),
            None => texts.follow_system(),
        }
    }

    fn connect(&mut self, target: Target) {
        self.save_now();
        let mut connection = Connection::open(target, Rc::clone(&self.store), &self.settings);
        // Correcting a password must not cost a draft that the store would not take.
        if connection.slot.name() == self.connection.slot.name() {
            let unsaved = self.connection.client.save(&self.connection.view);
            let _ = connection.client.restore(&unsaved, &mut connection.view);
        }
        self.connection = connection;
        self.apply_language();
    }

    fn clear_saved_state(&mut self, ctx: &Context) {
        if let Err(detail) = self.store.clear() {
            return self.report(Problem::NotCleared { detail });
        }
        self.settings = Settings::default();
        self.noted_settings = Settings::default();
        self.settings_slot.set_changed(false);
        self.settings.apply_look(ctx);
        self.connection = Connection::open(
            self.connection.target.clone(),
            Rc::clone(&self.store),
            &self.settings,
        );
        self.apply_language();
    }

    fn note_changes(&mut self) {
        if self.connection.note_changes(&mut self.settings) {
            self.settings_slot.retry();
        }
        if self.settings != self.noted_settings {
            self.noted_settings = self.settings.clone();
            self.settings_slot.set_changed(true);
            self.connection.slot.retry();
        }
    }

    fn save_when_due(&mut self, ctx: &Context) {
        self.note_changes();
        self.settings_slot.save_when_due(ctx, || self.settings.to_json());
        self.connection
            .slot
            .save_when_due(ctx, || self.connection.client.save(&self.connection.view));
    }

    pub fn save_now(&mut self) {
        self.note_changes();
        self.settings_slot.save(|| self.settings.to_json());
        self.connection.slot.save(|| self.connection.client.save(&self.connection.view));
    }

    #[cfg(target_arch = "wasm32")]
    pub fn has_unsaved(&self) -> bool {
        matches!(self.connection.slot.problem, Some(Problem::NotSaved { .. }))
    }

    /// Goes on in another context. What the view has laid out belongs to the old one's textures.
    #[cfg(target_arch = "wasm32")]
    pub fn move_to(&mut self, ctx: &Context) {
        style::install(ctx);
        self.settings.apply_look(ctx);
        let old = std::mem::take(&mut self.connection.view);
        self.connection.view.select(old.selected().cloned());
    }

    pub fn report(&mut self, problem: Problem) {
        self.settings_slot.problem = Some(problem);
    }

    fn open_connect_form(&mut self) {
        self.dialog = Some(Dialog::Connect(Box::new(ConnectForm::new(
            &self.connection.target,
            &self.settings,
        ))));
    }

    fn show_bars(&mut self, ui: &mut Ui) {
        let texts = self.connection.client.texts();
        // A store that fails does so for both.
        let problems = [&mut self.connection.slot.problem, &mut self.settings_slot.problem];
        if let Some(problem) = problems.into_iter().find(|problem| problem.is_some()) {
            let message =
                problem.as_ref().map(|problem| problem.message(texts)).unwrap_or_default();
            if bar(
                ui,
                "problem",
                RichText::new(message).color(ui.visuals().warn_fg_color),
                texts.get("demo-dismiss"),
            ) {
                *problem = None;
            }
        }
        if self
            .connection_hint(texts)
            .is_some_and(|hint| bar(ui, "connection", hint.into(), texts.get("demo-connect-open")))
        {
            self.open_connect_form();
        }
    }

    /// What to say beside the Connect button, while that is likely to be the next step.
    fn connection_hint(&self, texts: &Texts) -> Option<String> {
        let state = self.connection.client.state();
        match (&self.connection.target, state.link()) {
            (Target::Playground, _) => Some(texts.get("demo-playground-label")),
            (Target::Server(server), Link::Offline { error, .. })
                if state.server().is_none() || error.kind == ErrorKind::Unauthorized =>
            {
                Some(
                    texts
                        .with("demo-not-connected", &[("address", server.address.as_str().into())]),
                )
            }
            _ => None,
        }
    }

    fn show_dialog(&mut self, ctx: &Context) {
        match self.dialog.take() {
            None => {}
            Some(Dialog::Connect(mut form)) => match form.show(ctx, self.connection.client.texts())
            {
                Outcome::Open => self.dialog = Some(Dialog::Connect(form)),
                Outcome::Cancelled => {}
                Outcome::Connect(target) => {
                    if let Target::Server(server) = &target {
                        self.settings.directory.clone_from(&server.directory);
                        if server.service.is_none() {
                            self.settings.address.clone_from(&server.address);
                        }
                    }
                    self.connect(target);
                }
            },
            Some(Dialog::Settings(mut window)) => {
                let choice = window.show(
                    ctx,
                    &mut self.connection,
                    &mut self.settings,
                    self.launch_language.is_some(),
                );
                self.dialog = Some(Dialog::Settings(window));
                match choice {
                    None => {}
                    Some(Choice::Close) => self.dialog = None,
                    Some(Choice::Connect) => self.open_connect_form(),
                    Some(Choice::ClearSavedState) => self.clear_saved_state(ctx),
                    Some(Choice::Language(language)) => {
                        self.launch_language = None;
                        self.settings.language = language;
                        self.apply_language();
                    }
                }
            }
        }
    }
}

impl eframe::App for Demo {
    fn logic(&mut self, ctx: &Context, _frame: &mut eframe::Frame) {
        self.update(ctx);
    }

    fn ui(&mut self, ui: &mut Ui, _frame: &mut eframe::Frame) {
        self.show(ui);
    }

    /// Without a graphics card, a background drawn as a shape would shade every pixel.
    fn clear_color(&self, visuals: &Visuals) -> [f32; 4] {
        visuals.panel_fill.to_normalized_gamma_f32()
    }

    fn on_exit(&mut self, _gl: Option<&eframe::glow::Context>) {
        self.save_now();
    }
}

/// A line across the top of the window. Returns whether its button was clicked.
fn bar(ui: &mut Ui, id: &str, message: RichText, button: String) -> bool {
    let frame =
        Frame::new().fill(ui.visuals().faint_bg_color).inner_margin(Margin::symmetric(12, 6));
    let contents = |ui: &mut Ui| {
        let size = [ui.available_width(), 26.0].into();
        let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let clicked = ui.button(button).clicked();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(message).wrap())
            });
            clicked
        });
        row.inner
    };
    Panel::top(id).frame(frame).show(ui, contents).inner
}
