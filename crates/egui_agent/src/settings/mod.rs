//! The preferences of the panels, for a host's settings window.

mod environment;
mod shortcuts;

use egui::{Align, Label, Layout, Response, Ui, UiBuilder, vec2};

use crate::{
    Client, Texts, View,
    look::{Tokens, controls::checkbox},
    timeline,
};

/// The user's preferences: sending, message content, environment and shortcuts.
///
/// It is as tall as its content, so put it in a `ScrollArea`. Changes apply at once and are part
/// of [`Client::save`].
///
/// ```no_run
/// # fn show(ui: &mut egui::Ui, client: &mut egui_agent::Client, view: &mut egui_agent::View) {
/// egui::ScrollArea::vertical().show(ui, |ui| egui_agent::Settings::new(client, view).show(ui));
/// # }
/// ```
#[must_use = "call `show`"]
pub struct Settings<'a> {
    client: &'a mut Client,
    view: &'a mut View,
}

impl<'a> Settings<'a> {
    /// The settings of `client`, which all its views share.
    pub fn new(client: &'a mut Client, view: &'a mut View) -> Self {
        Self { client, view }
    }

    /// Draws them.
    pub fn show(self, ui: &mut Ui) -> Response {
        crate::look::controls::bound(ui);
        let Self { client, view } = self;
        let id = view.id.with("preferences");
        let scope = UiBuilder::new().scope_id(id).layout(Layout::top_down(Align::Min));
        let shown = ui.scope_builder(scope, |ui| {
            ui.spacing_mut().item_spacing = vec2(8.0, 4.0);
            heading(ui, &client.texts, "settings-prompts");
            switches(ui, client);
            ui.add_space(14.0);
            heading(ui, &client.texts, "settings-content");
            timeline::content_settings(ui, client);
            ui.add_space(14.0);
            heading(ui, &client.texts, "settings-environment");
            environment::show(ui, client, id.with("environment"));
            ui.add_space(14.0);
            heading(ui, &client.texts, "settings-shortcuts");
            shortcuts::show(ui, client, id.with("shortcuts"));
        });
        shown.response
    }
}

fn heading(ui: &mut Ui, texts: &Texts, id: &str) {
    ui.add(Label::new(Tokens::of(ui).strong_text(texts.get(id))).wrap());
}

fn switches(ui: &mut Ui, client: &mut Client) {
    let (texts, preferences) = (&client.texts, &mut client.state.preferences);
    let mut changed = false;
    for (value, label, description) in [
        (&mut preferences.queue_prompts, "settings-queue", "settings-queue-about"),
        (&mut preferences.enter_breaks_line, "settings-enter", "settings-enter-about"),
        (&mut preferences.restore, "settings-restore", "settings-restore-about"),
    ] {
        let clicked = checkbox(ui, *value, &texts.get(label), &texts.get(description)).clicked();
        *value ^= clicked;
        changed |= clicked;
    }
    if changed {
        client.state.touch_saved();
    }
}
