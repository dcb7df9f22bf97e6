//! The events of tool calls. Only the first names the tool, and only the second has its input, so
//! both are remembered until the result.

use std::collections::HashMap;

use egui_agent_state::{
    backend::{SessionEvent, StepEvent, ToolEvent},
    model::{MessageId, ToolCall},
};
use serde_json::Value;

use super::{Fields as _, purpose::purpose, tool};

#[derive(Default)]
pub(super) struct OpenCalls(HashMap<(MessageId, String), ToolCall>);

impl OpenCalls {
    pub(super) fn get(&self, message: &Value, call: &Value) -> Option<&ToolCall> {
        self.0.get(&(message.id()?, call.owned()?)).filter(|call| !call.input.is_null())
    }

    pub(super) fn events(&mut self, name: &str, data: &Value) -> Option<Vec<SessionEvent>> {
        let name = name.strip_prefix("tool.")?;
        if !matches!(name, "input.started" | "called" | "progress" | "success" | "failed") {
            return Some(Vec::new());
        }
        let key: (MessageId, String) = (data["assistantMessageID"].id()?, data["id"].owned()?);
        let (message, id) = key.clone();
        let known = self.0.remove(&key);
        let (events, open) = match (name, known) {
            ("input.started", _) => {
                let tool = data["name"].owned()?;
                let described = ToolEvent::Described(purpose(&tool, &Value::Null));
                (vec![ToolEvent::Started(tool.clone()), described], Some(ToolCall::new(&id, tool)))
            }
            ("called", Some(mut call)) => {
                call.input = data["input"].clone();
                let details = tool::details(&call, &Value::Null);
                let script = details.script.is_some().then_some(ToolEvent::Progress(details));
                let called = ToolEvent::Called(call.input.clone());
                let described = ToolEvent::Described(purpose(&call.name, &call.input));
                ([described, called].into_iter().chain(script).collect(), Some(call))
            }
            ("progress", known) => {
                let unknown = ToolCall::new(&id, "");
                let details = tool::details(known.as_ref().unwrap_or(&unknown), &data["metadata"]);
                (vec![ToolEvent::Progress(details)], known)
            }
            (_, Some(call)) => (result(call, data), None),
            // The call began before this stream did.
            (_, None) => return Some(vec![SessionEvent::MessageChanged(message)]),
        };
        self.0.extend(open.map(|call| (key, call)));
        let in_step =
            |event| SessionEvent::Step(message.clone(), StepEvent::Tool(id.clone(), event));
        Some(events.into_iter().map(in_step).collect())
    }
}

fn result(mut call: ToolCall, data: &Value) -> Vec<ToolEvent> {
    tool::conclude(&mut call, data);
    let Some(error) = call.error else {
        return vec![ToolEvent::Succeeded(call.output, call.files, call.details)];
    };
    let output = data["content"].is_array().then_some(ToolEvent::Output(call.output, call.files));
    let details = data["metadata"].is_object().then_some(ToolEvent::Progress(call.details));
    output.into_iter().chain(details).chain([ToolEvent::Failed(error)]).collect()
}
