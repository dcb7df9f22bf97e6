use egui::{Frame, Key, Label, Margin, Modifiers, TextEdit, Ui};
use egui_agent_state::model::{AskId, Decision, Permission};

use super::{Draft, Scroller, clicked_once};
use crate::{
    Client, Texts, content,
    look::{
        Tokens,
        controls::{button, primary_button, text_field},
        list::take_key,
    },
};

pub(super) fn title(texts: &Texts, permission: &Permission) -> String {
    let id = match permission.action.as_str() {
        "shell" => "requests-allow-shell",
        "edit" => "requests-allow-edit",
        "read" => "requests-allow-read",
        "webfetch" => "requests-allow-fetch",
        "external_directory" => "requests-allow-outside",
        _ => "requests-allow-other",
    };
    texts.with(id, &[("action", permission.action.as_str().into())])
}

/// Returns whether the user has answered.
pub(super) fn show(
    ui: &mut Ui,
    client: &mut Client,
    ask: &AskId,
    permission: &Permission,
    draft: &mut Draft,
    take_focus: bool,
    scroller: &mut Scroller,
) -> bool {
    let texts = &client.texts;
    scroller.show(ui, |ui| details(ui, texts, permission));
    if !permission.save.is_empty() {
        let saved =
            texts.with("requests-saves", &[("patterns", permission.save.join(", ").into())]);
        ui.add(Label::new(Tokens::of(ui).muted_text(saved)).wrap());
    }

    let (id, hint) = (ui.make_persistent_id("feedback"), texts.get("requests-feedback"));
    let edit = TextEdit::singleline(&mut draft.feedback)
        .hint_text(Tokens::of(ui).muted_text(&hint))
        .return_key(None);
    let field = text_field(ui, id, edit, &hint);
    let feedback = Some(draft.feedback.trim().to_owned()).filter(|text| !text.is_empty());
    let entered =
        field.has_focus() && take_key(ui.ctx(), Modifiers::NONE, Key::Enter) && feedback.is_some();

    let mut decision = None;
    ui.horizontal_wrapped(|ui| {
        let once = primary_button(ui, &texts.get("requests-allow-once"));
        if take_focus {
            once.request_focus();
        }
        if clicked_once(&once) {
            decision = Some(Decision::Once);
        }
        if !permission.save.is_empty() && clicked_once(&button(ui, &texts.get("requests-always"))) {
            decision = Some(Decision::Always);
        }
        if clicked_once(&button(ui, &texts.get("requests-deny"))) || entered {
            decision = Some(Decision::Deny(feedback));
        }
    });
    decision.map(|decision| client.state.decide(ask, decision)).is_some()
}

fn details(ui: &mut Ui, texts: &Texts, permission: &Permission) {
    let tokens = Tokens::of(ui);
    let has_diff = |resource: &str| permission.diffs.iter().any(|diff| diff.file == resource);
    let resources = permission.resources.iter().map(String::as_str);
    let resources: Vec<&str> = resources.filter(|resource| !has_diff(resource)).collect();
    if !resources.is_empty() {
        let frame = Frame::new().fill(tokens.subtle).stroke(tokens.hairline());
        frame.corner_radius(tokens.radius).inner_margin(Margin::symmetric(10, 8)).show(ui, |ui| {
            ui.set_width(ui.available_width());
            ui.add(Label::new(tokens.code_text(resources.join("\n"))).wrap());
        });
    }
    for (index, diff) in permission.diffs.iter().enumerate() {
        content::show_diff(ui, texts, ui.make_persistent_id(index), diff);
    }
}
