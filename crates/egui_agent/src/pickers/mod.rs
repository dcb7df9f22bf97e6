//! The agent, model and thinking pickers.

mod model_list;
mod models;
mod options;
mod popup;

use egui::{Context, Id, Popup, Response, Ui};

use crate::{
    Action,
    base::{PanelContext, Situation, list::ChoiceList},
};

#[derive(Debug, Default)]
pub(crate) struct PickersView {
    /// The picker whose popup was open on the last pass.
    open: Option<Action>,
    /// The button that it belongs to. A host may draw a picker beside the composer's.
    button: Option<Id>,
    search: String,
    list: ChoiceList,
    models: models::Listed,
}

/// Each picker is named by the action that opens it.
pub(crate) const ACTIONS: &[Action] = &[Action::PickAgent, Action::PickModel, Action::PickThinking];

pub(crate) fn can(now: Situation<'_>, action: Action) -> bool {
    action != Action::PickThinking
        || models::current(now).is_some_and(|model| !model.variants.is_empty())
}

impl PickersView {
    pub fn open(&mut self, ctx: &Context, cx: &PanelContext<'_>, picker: Action) {
        self.button = None;
        Popup::open_id(ctx, popup::id(cx, picker));
    }

    /// Draws a picker's button, and its list while that is open.
    pub fn show(&mut self, ui: &mut Ui, cx: &mut PanelContext<'_>, picker: Action) -> Response {
        match picker {
            Action::PickAgent => options::show_agents(ui, cx, self),
            Action::PickModel => models::show(ui, cx, self),
            _ => options::show_variants(ui, cx, self),
        }
    }
}
