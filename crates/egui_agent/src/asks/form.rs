use egui::{Align, Ui};
use egui_agent_state::{FieldAnswer, model::Form};

use super::{Answer, Scroller};
use crate::{
    Texts,
    base::controls::{Button, Kind, button_pair},
    content::{
        self,
        form::{entries::review, field, show_problem},
    },
};

/// How far the user has come through one form.
#[derive(Clone, Default)]
struct FormState {
    /// Problems are pointed out only after an attempt to submit.
    is_attempted: bool,
    /// The fields that the user has seen to their end. Submit appears once all are here.
    seen: Vec<usize>,
    /// The field to scroll to.
    go_to: Option<usize>,
}

pub(super) fn show(
    ui: &mut Ui,
    texts: &Texts,
    form: &Form,
    entries: &mut [FieldAnswer],
    mut take_focus: bool,
    scroller: &mut Scroller,
) -> Option<Answer> {
    let mark = texts.decimal_mark();
    let id = ui.make_persistent_id("progress");
    let mut progress: FormState = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    let (go_to, mut is_entered) = (progress.go_to.take(), false);
    scroller.show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 14.0;
        if let Some(message) = &form.message {
            ui.vertical(|ui| content::show_markdown(ui, texts, id.with("message"), message));
        }
        for (index, problem) in review(entries, form, mark).asked {
            let field = &form.fields[index];
            // Enter leads to the next question, and submits only after the last.
            let take_focus = std::mem::take(&mut take_focus) || is_entered;
            let shown = ui.push_id(index, |ui| {
                ui.spacing_mut().item_spacing.y = 4.0;
                is_entered = field::show(ui, texts, field, &mut entries[index], take_focus);
                if let Some(problem) = problem.filter(|_| progress.is_attempted) {
                    show_problem(ui, texts, field, problem);
                }
            });
            let rect = shown.response.rect;
            if go_to == Some(index) || take_focus {
                ui.scroll_to_rect(rect, Some(Align::Min));
            }
            if ui.clip_rect().y_range().expand(1.0).contains(rect.bottom())
                && !progress.seen.contains(&index)
            {
                progress.seen.push(index);
            }
        }
    });

    let review = review(entries, form, mark);
    let is_unseen = |index: &usize| {
        !progress.seen.contains(index) && !review.answers.contains_key(&form.fields[*index].key)
    };
    let unseen: Vec<_> = review.asked.iter().map(|(index, _)| *index).filter(is_unseen).collect();
    let mut answer = None;
    let label = match unseen.len() {
        0 => texts.get("requests-submit"),
        count => texts.count("requests-more-questions", count),
    };
    let dismiss = texts.get("requests-dismiss");
    let [submit, dismiss] = button_pair(ui, Button::new(Kind::Primary, &label), &dismiss);
    if submit.clicked() || is_entered {
        let faulty = review.asked.iter().find(|(_, problem)| problem.is_some());
        progress.is_attempted |= unseen.is_empty();
        progress.go_to = unseen.first().copied().or(faulty.map(|(index, _)| *index));
        progress.seen.extend(progress.go_to);
        answer = progress.go_to.is_none().then_some(Answer::Submit(review.answers));
        ui.ctx().request_repaint();
    }
    if dismiss.clicked() {
        answer = Some(Answer::Dismiss);
    }
    ui.data_mut(|data| data.insert_temp(id, progress));
    answer
}
