//! The settings dialog: the demo's own, then the library's.

use egui::{Context, FocusDirection, RichText, ScrollArea, Ui};
use egui_agent::Texts;

use crate::connection::Connection;
use crate::launch::Target;
use crate::settings::{Settings, Theme};
use crate::{dialog, style};

/// Each in its own language, so that it can be found from any other.
const LANGUAGES: [(&str, &str); 2] = [("en-US", "English"), ("de", "Deutsch")];

#[derive(Default)]
pub struct SettingsWindow {
    is_confirming_clear: bool,
    is_question_new: bool,
    has_focused: bool,
    /// Whether clearing takes the agents' journals along; `None` if there are none.
    with_journals: Option<bool>,
    pub has_working_agent: bool,
}

pub enum Choice {
    Close,
    Connect,
    ClearSavedState { with_journals: bool },
    Language(Option<String>),
}

impl SettingsWindow {
    pub fn new(has_journals: bool) -> Self {
        Self { with_journals: has_journals.then_some(false), ..Self::default() }
    }

    pub fn show(
        &mut self,
        ctx: &Context,
        connection: &mut Connection,
        settings: &mut Settings,
        has_launch_language: bool,
    ) -> Option<Choice> {
        let Connection { client, view, target, .. } = connection;
        let mut choice = None;
        let (is_done, is_dismissed) =
            dialog::show(ctx, "settings", client.texts().get("demo-settings"), 560.0, |ui| {
                // egui gives a dialog no focus; this hands it to the first control.
                if ui.memory(|memory| memory.focused().is_none())
                    && dialog::is_first_pass(ui, &mut self.has_focused)
                {
                    ui.memory_mut(|memory| memory.move_focus(FocusDirection::Next));
                }
                ScrollArea::vertical()
                    .max_height(ui.available_height() - 44.0)
                    .auto_shrink([false, true])
                    .show(ui, |ui| {
                        // Leaves room for the scroll bar.
                        ui.set_max_width(ui.available_width() - 12.0);
                        let texts = client.texts();
                        let follows_system = settings.language.is_none() && !has_launch_language;
                        language_row(ui, texts, follows_system, &mut choice);
                        look_rows(ui, texts, settings);
                        row(ui, texts.get("demo-notify"), |ui| {
                            checkbox(ui, &mut settings.notifies, texts.get("demo-notify-on"));
                            if settings.notifies {
                                crate::platform::notifications::show_permission(ui, texts);
                            }
                        });
                        connection_row(ui, texts, target, &mut choice);
                        self.saved_state_row(ui, texts, &mut choice);
                        ui.separator();
                        egui_agent::Settings::new(client, view).show(ui);
                    });
                dialog::footer(ui, client.texts())
            });
        if is_done || is_dismissed { Some(Choice::Close) } else { choice }
    }

    fn saved_state_row(&mut self, ui: &mut Ui, texts: &Texts, choice: &mut Option<Choice>) {
        row(ui, texts.get("demo-state"), |ui| {
            if !self.is_confirming_clear {
                self.is_confirming_clear = ui.button(texts.get("demo-state-clear")).clicked();
                self.is_question_new = true;
                return;
            }
            // Cancel takes the first button's place, and with it the focus.
            let cancelled = ui.button(texts.get("common-cancel")).clicked();
            ui.end_row();
            ui.weak(texts.get("demo-state-clear-warning"));
            if self.has_working_agent {
                ui.end_row();
                ui.colored_label(ui.visuals().warn_fg_color, texts.get("demo-state-clear-working"));
            }
            if let Some(with_journals) = &mut self.with_journals {
                ui.end_row();
                checkbox(ui, with_journals, texts.get("demo-state-clear-journals"));
                ui.end_row();
                ui.weak(texts.get("demo-state-clear-journals-about"));
            }
            // Confirm comes last, so that Tab leads past everything that would be lost.
            ui.end_row();
            let label = RichText::new(texts.get("demo-state-clear-confirm"));
            let confirm = ui.button(label.color(ui.visuals().error_fg_color));
            if std::mem::take(&mut self.is_question_new) {
                confirm.scroll_to_me(None);
            }
            let confirmed = confirm.clicked();
            self.is_confirming_clear = !cancelled && !confirmed;
            if confirmed {
                *choice = Some(Choice::ClearSavedState {
                    with_journals: self.with_journals == Some(true),
                });
            }
        });
    }
}

fn language_row(ui: &mut Ui, texts: &Texts, follows_system: bool, choice: &mut Option<Choice>) {
    row(ui, texts.get("demo-language"), |ui| {
        if ui.selectable_label(follows_system, texts.get("demo-language-system")).clicked() {
            *choice = Some(Choice::Language(None));
        }
        for (tag, name) in LANGUAGES {
            if ui.selectable_label(!follows_system && texts.language() == tag, name).clicked() {
                *choice = Some(Choice::Language(Some(tag.into())));
            }
        }
    });
}

fn look_rows(ui: &mut Ui, texts: &Texts, settings: &mut Settings) {
    let before = (settings.theme, settings.text_size);
    row(ui, texts.get("demo-theme"), |ui| {
        for (theme, id) in [
            (Theme::System, "demo-theme-system"),
            (Theme::Light, "demo-theme-light"),
            (Theme::Dark, "demo-theme-dark"),
        ] {
            ui.selectable_value(&mut settings.theme, theme, texts.get(id));
        }
    });
    row(ui, texts.get("demo-text-size"), |ui| {
        for percent in [90_u8, 100, 110, 125, 150] {
            let label = texts.with("demo-percent", &[("percent", usize::from(percent).into())]);
            ui.selectable_value(&mut settings.text_size, f32::from(percent) / 100.0, label);
        }
    });
    if before != (settings.theme, settings.text_size) {
        settings.apply_look(ui.ctx());
    }
}

fn connection_row(ui: &mut Ui, texts: &Texts, target: &Target, choice: &mut Option<Choice>) {
    row(ui, texts.get("demo-connection"), |ui| {
        if ui.button(texts.get("demo-connection-change")).clicked() {
            *choice = Some(Choice::Connect);
        }
        ui.weak(match target {
            Target::Playground => texts.get("demo-playground"),
            #[cfg(not(target_arch = "wasm32"))]
            Target::Program(program) => format!("{}  {}", program.agent, program.directory),
            Target::Server(server) => format!("{}  {}", server.address, server.directory),
        });
    });
}

/// A checkbox with a stronger outline, since an empty box would hardly show with a button's.
fn checkbox(ui: &mut Ui, is_checked: &mut bool, label: String) {
    let (usual, ink) = (ui.style().clone(), ui.visuals().weak_text_color());
    ui.visuals_mut().widgets.inactive.bg_stroke.color = ink;
    ui.checkbox(is_checked, label);
    ui.set_style(usual);
}

fn row(ui: &mut Ui, title: String, controls: impl FnOnce(&mut Ui)) {
    let title = ui.label(style::strong(title));
    let row = ui.horizontal_wrapped(controls).response.rect | title.rect;
    // egui does not scroll to the focus.
    let focused = ui.memory(|memory| memory.focused()).and_then(|id| ui.ctx().read_response(id));
    if focused.is_some_and(|control| control.gained_focus() && row.contains_rect(control.rect)) {
        ui.scroll_to_rect(row, None);
    }
    ui.add_space(8.0);
}
