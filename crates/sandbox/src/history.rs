//! The playground's long histories in OpenCode's own shape.

use anyhow::Result;
use egui_agent_state::model::{Body, Message, Part, Step, Timestamp, ToolCall};
use serde_json::{Value, json};

use crate::Sandbox;

impl Sandbox {
    /// Imports a session with these messages, as [`listed_message`] writes them, into `directory`.
    pub fn import(&self, directory: &str, id: &str, messages: Vec<Value>) -> Result<()> {
        let location = json!({ "directory": directory });
        let info = json!({
            "id": id, "projectID": "global", "title": "Imported history", "cost": 0,
            "location": location, "time": { "created": 1, "updated": 1 },
            "tokens": { "input": 0, "output": 0, "reasoning": 0, "cache": { "read": 0, "write": 0 } },
        });
        let export = json!({ "location": location, "info": info, "messages": messages });
        self.post("/api/experimental/session/import", &export).map(drop)
    }
}

/// A message of `egui_agent_playground::history` as OpenCode lists it.
pub fn listed_message(message: &Message) -> Value {
    let (id, created) = (message.id.as_str(), message.created.as_millis());
    match &message.body {
        Body::User(prompt) => {
            json!({ "id": id, "type": "user", "time": { "created": created }, "text": prompt.text })
        }
        Body::Assistant(step) => json!({
            "id": id, "type": "assistant", "agent": step.agent, "cost": step.cost,
            "time": span(Some(message.created), step.completed),
            "model": step.model.as_ref().map(|model| json!({ "id": model.id, "providerID": model.provider })),
            "content": step.parts.iter().map(part).collect::<Value>(),
            "finish": finish(step),
            "tokens": step.tokens.map(|tokens| json!({
                "input": tokens.input, "output": tokens.output, "reasoning": tokens.reasoning,
                "cache": { "read": tokens.cache_read, "write": tokens.cache_write },
            })),
        }),
        _ => {
            json!({ "id": id, "type": "idle", "time": { "created": created }, "outcome": "succeeded" })
        }
    }
}

fn finish(step: &Step) -> &'static str {
    if matches!(step.parts.last(), Some(Part::Tool(_))) { "tool-calls" } else { "stop" }
}

fn span(created: Option<Timestamp>, completed: Option<Timestamp>) -> Value {
    json!({ "created": created.map(Timestamp::as_millis), "completed": completed.map(Timestamp::as_millis) })
}

fn part(part: &Part) -> Value {
    match part {
        Part::Text(part) => json!({ "type": "text", "text": part.text }),
        Part::Reasoning(part) => {
            json!({ "type": "reasoning", "text": part.text, "time": span(part.started, part.completed) })
        }
        Part::Tool(call) => json!({
            "type": "tool", "id": call.id, "name": call.name, "state": tool_state(call),
            "time": span(call.started, call.completed),
        }),
        _ => Value::Null,
    }
}

fn tool_state(call: &ToolCall) -> Value {
    if let Some(error) = &call.error {
        let error = json!({ "type": error.kind, "message": error.message });
        return json!({ "status": "error", "input": call.input, "error": error });
    }
    let files = call.details.diffs.iter().map(|diff| {
        json!({
            "file": diff.file, "patch": diff.patch, "status": "modified",
            "additions": diff.additions, "deletions": diff.deletions,
        })
    });
    let metadata = match call.details.exit {
        Some(exit) => json!({ "exit": exit }),
        None => json!({ "files": files.collect::<Value>() }),
    };
    json!({
        "status": "completed", "input": call.input, "metadata": metadata,
        "content": [{ "type": "text", "text": call.output }],
    })
}
