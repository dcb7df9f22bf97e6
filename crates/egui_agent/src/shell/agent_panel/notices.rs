//! A lost connection and failed operations, above the composer.

use egui::{Label, Ui};
use egui_agent_state::{
    Link,
    backend::Error,
    notices::{Operation, Problem},
};

use crate::{
    Client, Texts,
    base::{
        Icon, Theme, controls,
        wording::{explain_error, title_or_untitled},
    },
};

pub(super) fn show(ui: &mut Ui, client: &mut Client) {
    let Client { state, texts, .. } = client;
    if let Link::Offline { error, .. } = state.link() {
        let [heading, button] = match error.ended {
            Some(_) => ["panel-agent-ended", "panel-restart-agent"],
            None => ["panel-offline", "action-reconnect"],
        }
        .map(|id| texts.get(id));
        let mut method = None;
        let more = |ui: &mut Ui| {
            for way in error.ended.iter().flat_map(|ended| &ended.sign_in) {
                if controls::button(ui, &way.name).clicked() {
                    method = Some(way.id.clone());
                }
            }
        };
        if card(ui, texts, (Icon::Offline, &heading), "", Some(error), &button, more) {
            state.reconnect();
        } else if let Some(method) = method {
            state.sign_in(method);
        }
    }

    let mut dismissed = None;
    for notice in state.notices() {
        let title = state.sessions().get(&notice.session).map_or("", |session| &session.title);
        let mut lines = vec![
            texts.with("panel-in-session", &[("title", title_or_untitled(texts, title).into())]),
        ];
        let (heading, error) = match &notice.problem {
            Problem::Failed(operation, error) => {
                let (id, outcome) = match error.kind.is_uncertain() {
                    true => ("panel-unconfirmed", "panel-unconfirmed-why"),
                    false => ("panel-failed", "panel-nothing-changed"),
                };
                lines.push(texts.get(outcome));
                if let Operation::Rename(title) = operation {
                    lines.push(texts.with("panel-title-kept", &[("title", title.as_str().into())]));
                }
                let name = texts.get(operation_id(operation));
                (texts.with(id, &[("operation", name.into())]), Some(error))
            }
            _ => {
                lines.push(texts.get("panel-too-late-why"));
                (texts.get("panel-too-late"), None)
            }
        };
        let (text, close) = (lines.join(" "), texts.get("common-close"));
        let show =
            |ui: &mut Ui| card(ui, texts, (Icon::Alert, &heading), &text, error, &close, |_| {});
        if ui.push_id(notice.id, show).inner {
            dismissed = Some(notice.id);
        }
    }
    if let Some(id) = dismissed {
        state.dismiss_notice(id);
    }
}

/// Returns whether `button` was clicked.
fn card(
    ui: &mut Ui,
    texts: &Texts,
    (icon, heading): (Icon, &str),
    text: &str,
    error: Option<&Error>,
    button: &str,
    more_buttons: impl FnOnce(&mut Ui),
) -> bool {
    let theme = Theme::of(ui);
    let shown = controls::card(ui, |ui| {
        ui.horizontal(|ui| {
            icon.show(ui, theme.warning);
            ui.add(Label::new(theme.strong_text(heading)).wrap());
        });
        if !text.is_empty() {
            ui.add(Label::new(theme.label_text(text)).wrap());
        }
        if let Some(error) = error {
            explain_error(ui, texts, error);
        }
        let buttons = ui.horizontal_wrapped(|ui| {
            let clicked = controls::button(ui, button).clicked();
            more_buttons(ui);
            if let Some(error) = error
                && controls::quiet_button(ui, &texts.get("panel-copy-details")).clicked()
            {
                ui.ctx().copy_text(error.to_string());
            }
            clicked
        });
        let ended = error.and_then(|error| error.ended.as_ref());
        if let Some(ended) = ended.filter(|ended| !ended.output.is_empty()) {
            let output = controls::scroller(ui, 6.0 * theme.row_height).stick_to_bottom(true);
            output.show(ui, |ui| controls::code_box(ui, &ended.output));
        }
        buttons.inner
    });
    shown.inner
}

fn operation_id(operation: &Operation) -> &'static str {
    match operation {
        Operation::Stop => "action-stop-session",
        Operation::Rename(_) => "action-rename-session",
        Operation::Delete => "action-delete-session",
        Operation::Compact => "action-compact-session",
        Operation::Redo => "action-redo-last-message",
        Operation::Fork => "action-fork-session",
        Operation::Revert(_) => "panel-operation-revert",
        Operation::ChangeQueue => "panel-operation-queue",
        Operation::Answer(_) => "panel-operation-answer",
        _ => "panel-operation-kill",
    }
}
