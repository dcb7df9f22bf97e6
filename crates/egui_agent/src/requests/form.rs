use egui::{Label, Ui};
use egui_agent_state::{
    forms::{FormDraft, Problem},
    model::{AskId, Field, FieldKind, Form},
};

use super::{Draft, Scroller, clicked_once, field};
use crate::{
    Client, Texts,
    look::{
        Tokens,
        controls::{button, primary_button},
    },
};

/// Returns whether the user has answered or dismissed it.
pub(super) fn show(
    ui: &mut Ui,
    client: &mut Client,
    ask: &AskId,
    form: &Form,
    draft: &mut Draft,
    mut take_focus: bool,
    scroller: &mut Scroller,
) -> bool {
    let (tokens, texts) = (Tokens::of(ui), &client.texts);
    let mark = texts.decimal_mark();
    let entries = draft.form.get_or_insert_with(|| FormDraft::new(form, mark));
    let asked = entries.review(form, mark).asked;
    let reveal_id = ui.make_persistent_id("reveal-problem");
    let mut reveal = ui.data_mut(|data| data.remove_temp(reveal_id)).unwrap_or(false);
    let mut submit = false;
    scroller.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 14.0;
        for (index, problem) in asked {
            let field = &form.fields[index];
            let shown = ui.push_id(index, |ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                let take_focus = std::mem::take(&mut take_focus);
                submit |= field::show(ui, texts, field, &mut entries.entries[index], take_focus);
                if let Some(problem) = problem.filter(|_| draft.attempted) {
                    let text = tokens.muted_text(describe(texts, field, problem));
                    ui.add(Label::new(text.color(tokens.danger)).wrap());
                }
            });
            if problem.is_some() && std::mem::take(&mut reveal) {
                shown.response.scroll_to_me(None);
            }
        }
    });

    let mut dismiss = false;
    ui.horizontal_wrapped(|ui| {
        submit |= clicked_once(&primary_button(ui, &texts.get("requests-submit")));
        dismiss = clicked_once(&button(ui, &texts.get("requests-dismiss")));
    });
    if dismiss {
        client.state.dismiss_form(ask);
    } else if submit {
        let review = entries.review(form, mark);
        if review.is_complete() {
            client.state.answer_form(ask, review.answers);
            return true;
        }
        draft.attempted = true;
        ui.data_mut(|data| data.insert_temp(reveal_id, true));
        ui.ctx().request_repaint();
    }
    dismiss
}

fn describe(texts: &Texts, field: &Field, problem: Problem) -> String {
    let (id, limit) = match (problem, &field.kind) {
        (Problem::Missing, _) => ("requests-missing", 0.0),
        (Problem::NotANumber, _) => ("requests-not-a-number", 0.0),
        (Problem::NotWhole, _) => ("requests-not-whole", 0.0),
        (Problem::Below(least), FieldKind::Text) => ("requests-too-short", least),
        (Problem::Above(most), FieldKind::Text) => ("requests-too-long", most),
        (Problem::Below(least), FieldKind::MultiSelect) => ("requests-too-few", least),
        (Problem::Above(most), FieldKind::MultiSelect) => ("requests-too-many", most),
        (Problem::Below(least), _) => ("requests-too-small", least),
        (Problem::Above(most), _) => ("requests-too-large", most),
    };
    let digits = limit.to_string().split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let count = ("count", (limit as u64).into());
    texts.with(id, &[("limit", texts.decimal(limit, digits).into()), count])
}
