//! The prompts that wait to run.

use egui::{Align, Label, Layout, Margin, Response, ScrollArea, Ui, UiBuilder, vec2};
use egui_agent_state::{
    Waiting,
    model::{Delivery, MessageId, SessionId},
};

use crate::{
    Client, View, composer,
    look::{Icon, Tokens, controls},
};

const VISIBLE_ROWS: f32 = 4.5;

/// The selected session's waiting prompts, in the order in which they will run, to steer, edit or remove.
///
/// It takes no space while none is waiting. Editing happens in the [`Composer`](crate::Composer).
///
/// ```no_run
/// # fn ui(ui: &mut egui::Ui, client: &mut egui_agent::Client, view: &mut egui_agent::View) {
/// egui_agent::QueuePanel::new(client, view).show(ui);
/// # }
/// ```
#[must_use = "call `show`"]
pub struct QueuePanel<'a> {
    client: &'a mut Client,
    view: &'a mut View,
    max_list_height: f32,
}

enum Choice {
    Resume,
    Deliver(MessageId, Delivery),
    Edit(MessageId),
    Remove(MessageId),
}

impl<'a> QueuePanel<'a> {
    /// A panel for the session that `view` has selected.
    pub fn new(client: &'a mut Client, view: &'a mut View) -> Self {
        Self { client, view, max_list_height: f32::INFINITY }
    }

    /// Makes the entries scroll sooner, down to one and a half in view.
    pub(crate) fn max_list_height(self, height: f32) -> Self {
        Self { max_list_height: height, ..self }
    }

    /// Draws it.
    pub fn show(self, ui: &mut Ui) -> Response {
        controls::bound(ui);
        let id = self.view.id.with("queue");
        let session = self.view.selected().cloned().filter(|session| {
            self.client.state.open(session);
            // The timeline shows a prompt that starts a run; a card for it would only flash.
            let starting = usize::from(self.client.state.queue_starts_run(session));
            self.client.state.waiting(session).count() > starting
        });
        let Some(session) = session else {
            let nothing = egui::Rect::from_min_size(ui.next_widget_position(), egui::Vec2::ZERO);
            return ui.interact(nothing, id, egui::Sense::hover());
        };
        let builder = UiBuilder::new().scope_id(id).layout(Layout::top_down(Align::Min));
        let shown = ui.scope_builder(builder, |ui| self.show_card(ui, &session));
        let state = &mut self.client.state;
        match shown.inner {
            Some(Choice::Resume) => state.resume_queue(&session),
            Some(Choice::Deliver(item, delivery)) => state.set_delivery(&session, &item, delivery),
            Some(Choice::Remove(item)) => state.remove_queued(&session, &item),
            Some(Choice::Edit(item)) => state.edit_queued(&session, &item),
            None => return shown.response,
        }
        composer::focus(self.view);
        ui.ctx().request_repaint();
        shown.response
    }

    fn show_card(&self, ui: &mut Ui, session: &SessionId) -> Option<Choice> {
        let (state, tokens) = (&self.client.state, Tokens::of(ui));
        let frame = controls::card_frame(&tokens).fill(tokens.subtle).inner_margin(Margin {
            left: 14,
            right: 6,
            top: 4,
            bottom: 4,
        });
        let mut choice = None;
        frame.show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.spacing_mut().item_spacing = vec2(8.0, 0.0);
            if state.queue_locked(session) {
                ui.disable();
            }
            let entries: Vec<_> = state.waiting(session).collect();
            if self.show_heading(ui, session, entries.len()) {
                choice = Some(Choice::Resume);
            }
            let rows = (self.max_list_height / tokens.control_height).clamp(1.5, VISIBLE_ROWS);
            let height = rows * tokens.control_height;
            let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
            area.show(ui, |ui| {
                for item in entries {
                    // A click must not land on the entry that has moved up in the meantime.
                    let scope = UiBuilder::new().scope_id(self.view.id.with(("queued", item.id)));
                    let shown = ui.scope_builder(scope, |ui| self.show_entry(ui, session, &item));
                    choice = choice.take().or(shown.inner);
                }
            });
        });
        choice
    }

    /// Returns whether the queue is to resume.
    fn show_heading(&self, ui: &mut Ui, session: &SessionId, count: usize) -> bool {
        let (texts, tokens) = (&self.client.texts, Tokens::of(ui));
        let is_paused = self.client.state.queue_paused(session);
        let id = if is_paused { "queue-paused" } else { "queue-waiting" };
        let title = tokens.muted_text(texts.with(id, &[("count", count.into())]));
        let size = vec2(ui.available_width(), tokens.control_height);
        let shown = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let resumes = is_paused && controls::button(ui, &texts.get("queue-resume")).clicked();
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                ui.add(Label::new(title).truncate());
            });
            resumes
        });
        shown.inner
    }

    fn show_entry(&self, ui: &mut Ui, session: &SessionId, item: &Waiting<'_>) -> Option<Choice> {
        let (texts, tokens) = (&self.client.texts, Tokens::of(ui));
        let edited = self.client.state.drafts.get(Some(session)).editing().map(|edit| &edit.entry);
        let is_edited = edited == Some(item.id);
        let (icon, due, other, other_icon, other_name) = match item.delivery {
            Delivery::Steer => {
                (Icon::Steer, "queue-due-next-step", Delivery::Queue, Icon::Queue, "queue-move")
            }
            _ => (
                Icon::Clock,
                if item.is_held { "queue-due-own-turn" } else { "queue-due-after-task" },
                Delivery::Steer,
                Icon::Steer,
                "queue-steer-now",
            ),
        };
        let prompt = item.prompt();
        let mut text = composer::preview(&prompt.text);
        let count = prompt.files.len() + prompt.skills.len();
        if count > 0 {
            let attached = texts.with("composer-attachments", &[("count", count.into())]);
            text = format!("{attached} · {text}");
        }
        let label = |ui: &mut Ui| {
            let due = texts.get(if is_edited { "queue-being-edited" } else { due });
            let (icon, colour) =
                if is_edited { (Icon::Edit, tokens.accent) } else { (icon, tokens.muted) };
            let mark = icon.show(ui, colour);
            mark.widget_info(|| {
                egui::WidgetInfo::labeled(egui::accesskit::Role::Image, true, &due)
            });
            mark.on_hover_text(&due);
            ui.add(Label::new(tokens.label_text(text)).truncate());
        };
        row(ui, label, |ui| {
            ui.spacing_mut().item_spacing.x = 0.0;
            let mut button = |is_enabled: bool, icon, name| {
                let name = texts.get(name);
                let button = |ui: &mut Ui| controls::icon_button(ui, icon, &name);
                ui.add_enabled(is_enabled, button).clicked().then(|| item.id.clone())
            };
            let deliver = button(true, other_icon, other_name).map(|id| Choice::Deliver(id, other));
            let edit = button(edited.is_none(), Icon::Edit, "queue-edit").map(Choice::Edit);
            let remove = button(!is_edited, Icon::Trash, "queue-remove").map(Choice::Remove);
            deliver.or(edit).or(remove)
        })
    }
}

/// One line: `label` takes what three square buttons leave.
fn row<R>(ui: &mut Ui, label: impl FnOnce(&mut Ui), buttons: impl FnOnce(&mut Ui) -> R) -> R {
    let size = vec2(ui.available_width(), Tokens::of(ui).control_height);
    let layout = Layout::left_to_right(Align::Center);
    let shown = ui.allocate_ui_with_layout(size, layout, |ui| {
        let width = size.x - 3.0 * size.y - ui.spacing().item_spacing.x;
        ui.allocate_ui_with_layout(vec2(width.max(0.0), size.y), layout, |ui| {
            ui.set_min_size(ui.available_size());
            label(ui);
        });
        buttons(ui)
    });
    shown.inner
}
