//! Agents, models, commands and skills.

use std::collections::HashMap;

use egui_agent_state::model::{Agent, Command, Model, ModelRef, Skill};
use serde_json::Value;

use super::Fields as _;

pub(crate) fn model_ref(json: &Value) -> Option<ModelRef> {
    let mut model = ModelRef::new(json["providerID"].as_str()?, json["id"].as_str()?);
    // The server may report a missing variant as "default".
    model.variant = json["variant"].owned().filter(|variant| variant != "default");
    Some(model)
}

pub(crate) fn agent(json: &Value) -> Option<Agent> {
    let mut agent = Agent::new(json["id"].as_str()?);
    agent.name = json["name"].text();
    agent.description = json["description"].text();
    agent.selectable = json["mode"] != "subagent";
    agent.mentionable = json["mode"] != "primary";
    agent.model = model_ref(&json["model"]);
    (json["hidden"] != true).then_some(agent)
}

/// `providers` maps ids to names. Models that cannot hold a conversation are left out.
pub(crate) fn model(json: &Value, providers: &HashMap<String, String>) -> Option<Model> {
    if json["enabled"] == false || matches!(json["type"].as_str(), Some("image" | "decision")) {
        return None;
    }
    let reference = model_ref(json)?;
    let name = json["name"].owned().unwrap_or_else(|| reference.id.clone());
    let mut model = Model::new(reference, name);
    model.provider_name = providers.get(&model.reference.provider).cloned().unwrap_or_default();
    model.variants =
        json["variants"].each(|entry| entry["id"].owned().filter(|id| id != "default"));
    model.context = json["limit"]["context"].count().filter(|size| *size > 0);
    let prices = json["cost"].as_array().into_iter().flatten();
    if let Some(price) = prices.min_by_key(|price| price["tier"]["size"].count()) {
        model.input_price = price["input"].as_f64();
        model.output_price = price["output"].as_f64();
    }
    model.inputs = json["capabilities"]["input"].each(Value::owned);
    Some(model)
}

pub(crate) fn command(json: &Value) -> Option<Command> {
    let mut command = Command::new(json["name"].as_str()?);
    command.description = json["description"].text();
    // The list does not say which commands name an agent or a model. The server's own for goals
    // names none, and has to reach a running task.
    command.may_switch = command.name != "goal";
    Some(command)
}

pub(crate) fn skill(json: &Value) -> Option<Skill> {
    let id = json["id"].as_str()?;
    let mut skill = Skill::new(id, json["name"].as_str().unwrap_or(id));
    skill.description = json["description"].text();
    Some(skill)
}
