//! The card in which prompts are written.

mod chips;
mod commands;
mod completion;
mod field;
mod files;
mod footer;
mod host_input;
mod intake;
mod keys;
mod notices;
mod side_question;

use egui::{Event, Id, Margin, Response, Stroke, Ui, vec2};
use egui_agent_state::{
    SendStatus,
    composer::{Draft, Mentions, SideQuestion},
    model::SessionId,
};

pub(crate) use self::{
    chips::preview,
    commands::{IN_TYPING_ORDER, can, perform},
    notices::{explain_error, remark_on_vanished_session},
};
use self::{
    completion::Popup,
    field::{Field, Look},
    intake::Intake,
    notices::Remark,
};
use crate::{
    Client, View,
    look::{Tokens, controls},
};

/// Where the user writes prompts and commands to the selected session, and attaches files.
///
/// It takes the width that it is given, and the height that it needs.
///
/// ```no_run
/// # fn ui(ui: &mut egui::Ui, client: &mut egui_agent::Client, view: &mut egui_agent::View) {
/// egui_agent::Composer::new(client, view).show(ui);
/// # }
/// ```
#[must_use = "call `show`"]
pub struct Composer<'a> {
    client: &'a mut Client,
    view: &'a mut View,
    session: Option<SessionId>,
}

/// What one view's composer holds beside the draft, which all views share.
#[derive(Default)]
pub(crate) struct ComposerView {
    /// The session of the last frame; `None` before the first.
    shown: Option<Option<SessionId>>,
    field: Field,
    popup: Popup,
    mentions: Mentions,
    intake: Intake,
    #[cfg(target_arch = "wasm32")]
    paste_listener: intake::PasteListener,
    #[cfg(not(target_arch = "wasm32"))]
    paste_watch: intake::PasteWatch,
    remarks: Vec<(Option<SessionId>, Remark)>,
    side_question: Option<SideQuestion>,
    focus_side_question: bool,
    wants_focus: bool,
    /// Whether the field or the timeline had the focus in the last frame.
    had_keys: bool,
    is_composing: bool,
    /// Keys that wait for the next frame, so that all take effect in the order of typing.
    deferred: Vec<Event>,
    /// Until when a second Escape stops the session.
    stop_armed_until: Option<f64>,
    /// A send that waits for files being read or found, and whether it takes the other delivery.
    held_send: Option<bool>,
}

impl<'a> Composer<'a> {
    /// A composer for the session that `view` has selected.
    pub fn new(client: &'a mut Client, view: &'a mut View) -> Self {
        let session = view.selected().cloned();
        Self { client, view, session }
    }

    /// Draws it.
    pub fn show(mut self, ui: &mut Ui) -> Response {
        controls::bound(ui);
        let builder = egui::UiBuilder::new().scope_id(self.view.id.with("composer"));
        let layout = egui::Layout::top_down(egui::Align::Min);
        ui.scope_builder(builder.layout(layout), |ui| {
            ui.spacing_mut().item_spacing = vec2(6.0, 6.0);
            self.follow_selection(ui);
            self.find_mentions();
            self.take_in_files(ui);
            self.handle_keys(ui);
            self.follow_selection(ui);
            self.show_notices(ui);
            self.show_card(ui);
            self.show_side_question(ui);
        })
        .response
    }

    fn follow_selection(&mut self, ui: &Ui) {
        crate::sessions::follow(ui.ctx(), self.client, self.view);
        let state = &mut self.client.state;
        if let Some(session) = self.view.selected() {
            state.open(session);
            state.take_back_sends(session);
            // Its first prompt is back in the new session's draft.
            if state.is_abandoned(session) {
                self.view.select(None);
                focus(self.view);
            }
        }
        self.session = self.view.selected().cloned();
        let id = field_id(self.view);
        let composer = &mut self.view.composer;
        if composer.shown.as_ref() == Some(&self.session) {
            return;
        }
        if composer.shown.replace(self.session.clone()).is_none() {
            composer.wants_focus |= ui.memory(|memory| memory.focused().is_none());
        }
        composer.field.reset(ui, id, self.client.state.drafts.get(self.session.as_ref()));
        composer.popup = Popup::default();
        composer.mentions = Mentions::default();
        composer.side_question.take_if(|open| Some(open.session()) != self.session.as_ref());
        composer.stop_armed_until = None;
        composer.held_send = None;
    }

    fn show_card(&mut self, ui: &mut Ui) {
        let tokens = Tokens::of(ui);
        let is_drop_target = ui.input(|input| !input.raw.hovered_files.is_empty());
        let outline = if is_drop_target {
            tokens.accent
        } else if self.draft().is_shell() {
            tokens.warning
        } else if self.has_keys(ui) {
            tokens.border_strong
        } else {
            tokens.border
        };
        let frame = controls::card_frame(&tokens)
            .stroke(Stroke::new(1.0, outline))
            .inner_margin(Margin::same(8));
        let card = frame.show(ui, |ui| {
            ui.set_width(ui.available_width());
            self.show_mode(ui);
            self.show_chips(ui);
            egui::Frame::new().inner_margin(Margin::symmetric(6, 4)).show(ui, |ui| {
                self.show_field(ui, &tokens, is_drop_target);
            });
            self.show_footer(ui);
        });
        self.take_dropped(ui, card.response.contains_pointer());
        self.show_completions(ui, card.response.rect);
        self.view.composer.had_keys = self.has_keys(ui);
    }

    fn show_field(&mut self, ui: &mut Ui, tokens: &Tokens, is_drop_target: bool) {
        let Client { state, texts, .. } = &mut *self.client;
        let session = self.session.as_ref();
        let is_shell = state.drafts.get(session).is_shell();
        let is_sending = session.is_some_and(|session| {
            state.sends(session).any(|it| *it.status() == SendStatus::Underway && !it.is_held())
        });
        let hint = match (is_shell, session.is_some_and(|session| state.is_busy(session))) {
            _ if is_drop_target => "composer-hint-drop",
            (true, _) => "composer-hint-shell",
            _ if is_sending => "composer-hint-sending",
            (_, true) if state.preferences.queue_prompts => "composer-hint-queue",
            (_, true) => "composer-hint-steer",
            _ => "composer-hint",
        };
        let look = Look {
            id: field_id(self.view),
            name: texts.get(if is_shell { "composer-shell-command" } else { "composer-prompt" }),
            hint: texts.get(hint),
            font: if is_shell { tokens.code.clone() } else { tokens.body.clone() },
            takes_tab: self.view.composer.popup.is_open(),
        };
        ui.visuals_mut().override_text_color = Some(tokens.text);
        ui.visuals_mut().weak_text_color = Some(tokens.muted);
        let composer = &mut self.view.composer;
        if composer.field.show(ui, state.drafts.get_mut(session), look).changed() {
            composer.stop_armed_until = None;
            state.touch_saved();
        }
    }

    fn draft(&self) -> &Draft {
        self.client.state.drafts.get(self.session.as_ref())
    }

    fn draft_mut(&mut self) -> &mut Draft {
        self.client.state.draft_mut(self.session.as_ref())
    }

    /// Whether what is typed or pasted now is meant for the composer.
    fn has_keys(&self, ui: &Ui) -> bool {
        ui.memory(|memory| memory.has_focus(field_id(self.view)))
            || crate::timeline::has_focus(self.view, ui.ctx())
    }
}

pub(crate) fn field_id(view: &View) -> Id {
    view.id.with("composer-field")
}

/// Gives the text field the keyboard focus when it is next drawn.
pub(crate) fn focus(view: &mut View) {
    view.composer.wants_focus = true;
}
