//! The server's side of the Model Context Protocol, as far as a host's tools need it, on any
//! transport. It is shared by the backends, and has no API for hosts.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use egui_agent_state::model::{ToolResult, ToolSpec};
use serde_json::{Value, json};

const METHOD_NOT_FOUND: i64 = -32601;

/// What a message from the agent asks for.
pub enum Asked<'a> {
    /// Only this answer.
    Answer(Value),
    /// The list of tools, which is this answer.
    List(Value),
    /// A call, to be ended with [`result`]. OpenCode names the calling session.
    Call { id: &'a Value, name: &'a str, arguments: Value, session: Option<&'a str> },
    /// The end of the call with this id.
    Cancel(&'a Value),
    /// Nothing: it is another notification, or an answer.
    Nothing,
}

/// Reads a message to the server `name`, which tells of changes to its tools if it `can_notify`.
pub fn read<'a>(message: &'a Value, name: &str, tools: &[ToolSpec], can_notify: bool) -> Asked<'a> {
    let (id, parameters) = (&message["id"], &message["params"]);
    let reply = |result| json!({ "jsonrpc": "2.0", "id": id, "result": result });
    match message["method"].as_str() {
        Some("initialize") => Asked::Answer(reply(json!({
            "protocolVersion": parameters["protocolVersion"],
            "capabilities": { "tools": { "listChanged": can_notify } },
            "serverInfo": { "name": name, "version": env!("CARGO_PKG_VERSION") },
        }))),
        Some("ping") => Asked::Answer(reply(json!({}))),
        Some("tools/list") => {
            Asked::List(reply(json!({ "tools": tools.iter().map(describe).collect::<Vec<_>>() })))
        }
        Some("tools/call") => Asked::Call {
            id,
            name: parameters["name"].as_str().unwrap_or_default(),
            arguments: arguments(&parameters["arguments"]),
            session: parameters["_meta"]["ai.opencode/sessionID"].as_str(),
        },
        Some("notifications/cancelled") => Asked::Cancel(&parameters["requestId"]),
        Some(method) if !id.is_null() => {
            log::debug!("the MCP request {method} is refused");
            let error = json!({ "code": METHOD_NOT_FOUND, "message": method });
            Asked::Answer(json!({ "jsonrpc": "2.0", "id": id, "error": error }))
        }
        _ => Asked::Nothing,
    }
}

/// A call without arguments has none at all, where a tool expects an object.
pub fn arguments(given: &Value) -> Value {
    if given.is_null() { json!({}) } else { given.clone() }
}

/// The answer to the call with this id.
pub fn result(id: &Value, result: &ToolResult) -> Value {
    let images = result.images.iter().filter_map(|image| {
        let data = BASE64_STANDARD.encode(image.data.as_ref()?);
        Some(json!({ "type": "image", "mimeType": image.mime, "data": data }))
    });
    let text = (!result.text.is_empty()).then(|| json!({ "type": "text", "text": result.text }));
    let content: Vec<_> = text.into_iter().chain(images).collect();
    let result = json!({ "content": content, "isError": result.error.is_some() });
    json!({ "jsonrpc": "2.0", "id": id, "result": result })
}

fn describe(tool: &ToolSpec) -> Value {
    json!({
        "name": tool.name,
        "description": tool.description,
        "inputSchema": tool.schema,
        "annotations": { "readOnlyHint": tool.is_read_only },
    })
}
