//! The two short lists: agents and thinking variants.

use egui::{Response, Ui, UiBuilder};
use egui_agent_state::model::Agent;

use super::{
    PickersView, models,
    popup::{self, ListContext, Picker},
};
use crate::{
    Action, Texts,
    base::{
        PanelContext,
        collate::Query,
        controls::{Row, placeholder},
    },
};

struct Choice<'a, T> {
    value: T,
    label: &'a str,
    detail: &'a str,
}

fn agent_name(agent: &Agent) -> &str {
    if agent.name.is_empty() { &agent.id } else { &agent.name }
}

pub(super) fn show_agents(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    view: &mut PickersView,
) -> Response {
    let catalog = cx.state.catalog(cx.selected).cloned();
    let agents = catalog.as_ref().map_or(&[][..], |catalog| &catalog.agents);
    let current = cx.state.agent(cx.selected);
    let known = agents.iter().find(|agent| Some(&agent.id) == current.as_ref());
    let unknown = cx.texts.get("pickers-default");
    let value = known.map(agent_name).or(current.as_deref()).unwrap_or(&unknown);
    let (name, hint) = ("pickers-agent", "pickers-search-agents");
    let picker = Picker { action: Action::PickAgent, name, hint, value, width: 380.0 };
    popup::show(ui, cx, view, &picker, |ui, cx, view, context| {
        let choices = agents.iter().filter(|agent| agent.selectable).map(|agent| Choice {
            value: Some(&agent.id),
            label: agent_name(agent),
            detail: &agent.description,
        });
        let picked = list(ui, cx.texts, view, context, choices, current.as_ref());
        picked.flatten().map(|id| cx.state.pick_agent(cx.selected, id.clone())).is_some()
    })
}

pub(super) fn show_variants(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    view: &mut PickersView,
) -> Response {
    let variants = models::current(cx.situation()).map(|model| model.variants.clone());
    let variants = variants.filter(|variants| !variants.is_empty());
    let Some((variants, mut model)) = variants.zip(cx.state.model(cx.selected)) else {
        return ui.new_child(UiBuilder::new()).response();
    };
    let current = model.variant.take();
    let default = cx.texts.get("pickers-default");
    let value = current.as_deref().unwrap_or(&default);
    let (name, hint) = ("pickers-thinking", "pickers-search-thinking");
    let picker = Picker { action: Action::PickThinking, name, hint, value, width: 240.0 };
    popup::show(ui, cx, view, &picker, |ui, cx, view, context| {
        let choices = [None].into_iter().chain(variants.iter().map(Some));
        let choices =
            choices.map(|value| Choice { value, label: value.unwrap_or(&default), detail: "" });
        let picked = list(ui, cx.texts, view, context, choices, current.as_ref());
        let Some(variant) = picked else { return false };
        model.variant = variant.cloned();
        cx.state.pick_model(cx.selected, model);
        true
    })
}

/// Lists the choices that match the search, and returns the one that was picked.
fn list<'a, T: Copy + PartialEq>(
    ui: &mut Ui,
    texts: &Texts,
    pickers: &mut PickersView,
    context: ListContext,
    choices: impl Iterator<Item = Choice<'a, T>>,
    current: T,
) -> Option<T> {
    let query = Query::new(&pickers.search);
    let mut choices: Vec<_> = choices
        .filter(|choice| query.matches(choice.label) || query.matches(choice.detail))
        .collect();
    choices.sort_by_key(|choice| !query.matches(choice.label));
    if choices.is_empty() {
        placeholder(ui, &texts.get("pickers-no-match"));
        return None;
    }
    let list = &mut pickers.list;
    if context.just_opened {
        list.highlight(choices.iter().position(|choice| choice.value == current).unwrap_or(0));
    }
    let entered = context.has_keys.then(|| list.keys(ui.ctx(), choices.len(), |_| true)).flatten();
    let clicked = list.show(ui, context.id, choices.len(), context.max_height, |ui, index, lit| {
        let Choice { value, label, detail } = choices[index];
        let row = ui.add(Row::new(label).detail(detail).checked(value == current).highlighted(lit));
        if detail.is_empty() { row } else { row.on_hover_text(detail) }
    });
    entered.or(clicked).map(|index| choices[index].value)
}
