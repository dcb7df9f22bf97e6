//! One question of a form.

use egui::{Key, Label, Modifiers, OpenUrl, Response, TextEdit, Ui};
use egui_agent_state::{
    FieldAnswer,
    model::{Field, FieldKind},
};

use super::entries::{return_to_text, takes_text, toggle, typed};
use crate::{
    Texts,
    base::{
        Theme,
        controls::{button, checkbox, radio, text_field},
        list::take_key,
    },
    content::{parse::link::Target, show_markdown, unmarked},
};

/// Returns whether Enter was pressed to go on: in its text field, or on an option once it has an answer.
pub(crate) fn show(
    ui: &mut Ui,
    texts: &Texts,
    field: &Field,
    entry: &mut FieldAnswer,
    mut take_focus: bool,
) -> bool {
    let theme = Theme::of(ui);
    let mut names = [&field.description, &field.title, &field.key].into_iter();
    let question = names.find(|name| !name.trim().is_empty()).unwrap_or(&field.key);
    let mut notes = Vec::new();
    notes.extend(Some(field.title.clone()).filter(|title| title != question && !title.is_empty()));
    notes.extend(field.required.then(|| texts.get("requests-required")));
    notes.extend((field.kind == FieldKind::MultiSelect).then(|| texts.get("requests-several")));
    if !notes.is_empty() {
        ui.add(Label::new(theme.muted_text(notes.join(" · "))).wrap());
    }
    show_markdown(ui, texts, ui.make_persistent_id("question"), question);

    // A control takes the key that presses it.
    let (is_enter, mut goes_on) = (ui.input(|input| input.key_pressed(Key::Enter)), false);
    let mut is_picked = |control: Response, has_answer: bool| {
        goes_on |= control.clicked() && is_enter && has_answer;
        control.clicked() && !(is_enter && has_answer)
    };
    let mut added = |response: Response| {
        if std::mem::take(&mut take_focus) {
            response.request_focus();
            response.scroll_to_me(None);
        }
        response
    };
    match &field.kind {
        FieldKind::Boolean => {
            for (flag, id) in [(true, "requests-yes"), (false, "requests-no")] {
                let chosen = entry.flag == Some(flag);
                if is_picked(added(radio(ui, chosen, &texts.get(id), "")), chosen) {
                    entry.flag = Some(flag);
                }
            }
        }
        FieldKind::External(url) => {
            ui.add(Label::new(theme.code_text(url)).wrap());
            if let Target::Web(url) = Target::of(url)
                && added(button(ui, &texts.get("requests-open-link"))).clicked()
            {
                ui.ctx().open_url(OpenUrl::new_tab(url));
            }
            let done = entry.flag == Some(true);
            if is_picked(added(checkbox(ui, done, &texts.get("requests-done"), "")), done) {
                entry.flag = Some(!done);
            }
        }
        kind => {
            let control = if *kind == FieldKind::MultiSelect { checkbox } else { radio };
            for option in &field.options {
                let label = if option.label.is_empty() { &option.value } else { &option.label };
                let chosen = entry.chosen.contains(&option.value);
                let control = control(ui, chosen, &unmarked(label), &unmarked(&option.description));
                let has_answer =
                    chosen || *kind == FieldKind::MultiSelect && !entry.chosen.is_empty();
                if is_picked(added(control), has_answer) {
                    toggle(entry, field, &option.value);
                }
            }
        }
    }
    if !takes_text(field) {
        return goes_on;
    }
    let hint = texts.get(match field.kind {
        _ if !field.options.is_empty() => "requests-own-answer",
        FieldKind::Number | FieldKind::Integer => "requests-number",
        _ => "requests-answer",
    });
    let name = format!("{hint}: {}", unmarked(question));
    let hint = if field.placeholder.is_empty() { &hint } else { &field.placeholder };
    let edit =
        TextEdit::singleline(&mut entry.text).hint_text(theme.muted_text(hint)).return_key(None);
    let response = added(text_field(ui, ui.make_persistent_id("text"), edit, &name));
    if response.changed() {
        typed(entry, field);
    } else if response.clicked() {
        return_to_text(entry);
    }
    goes_on || response.has_focus() && take_key(ui.ctx(), Modifiers::NONE, Key::Enter)
}
