//! The fields of a form, and the answers that they turn into.

pub(crate) mod entries;
pub(crate) mod field;

use egui::{Label, Ui};
use egui_agent_state::model::{Field, FieldKind};

use self::entries::Problem;
use crate::base::{Texts, Theme};

/// Says below a field what is wrong with its answer.
pub(crate) fn show_problem(ui: &mut Ui, texts: &Texts, field: &Field, problem: Problem) {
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
    let text = texts.with(id, &[("limit", texts.decimal(limit, digits).into()), count]);
    let theme = Theme::of(ui);
    ui.add(Label::new(theme.muted_text(text).color(theme.danger)).wrap());
}
