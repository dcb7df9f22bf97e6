//! The memory that a long session takes.

use egui_agent_playground::history;
use egui_agent_state::model::{Body, Message, Part, Timestamp};
use serde_json::{Value, json};

use crate::{
    ALLOCATOR,
    report::Report,
    rig::{Panel, Rig, SEED, SIZE, serve},
};

pub fn after_scrolling(report: &mut Report) {
    let messages = history::generate(SEED, 100_000);
    let json: usize = messages.iter().map(|message| wire(message).to_string().len()).sum();
    let server = serve(messages);
    let before = live_bytes();
    let mut rig = Rig::new(Panel::Whole, server);
    let page = SIZE.y - 200.0;
    let reached =
        (0..200_000).any(|_| rig.scroll(page).screen.find(history::FIRST_MARKER).is_some());
    assert!(reached && rig.loaded() == 100_000, "scrolling did not reach the first message");
    let megabytes = [live_bytes() - before, json as f64].map(|bytes| bytes / 1e6);
    report.ratio(
        "Heap after scrolling through 100,000 messages against their JSON",
        megabytes,
        "MB",
        2.0,
    );
}

fn live_bytes() -> f64 {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}

/// A message as OpenCode lists it.
fn wire(message: &Message) -> Value {
    let millis = |time: Option<Timestamp>| time.map(Timestamp::as_millis);
    let (id, created) = (message.id.as_str(), message.created.as_millis());
    let part = |part: &Part| match part {
        Part::Text(part) => json!({"type": "text", "text": part.text}),
        Part::Reasoning(part) => json!({
            "type": "reasoning", "text": part.text,
            "time": {"created": millis(part.started), "completed": millis(part.completed)},
        }),
        Part::Tool(call) => {
            let files = call.details.diffs.iter().map(|diff| {
                json!({"file": diff.file, "patch": diff.patch, "additions": diff.additions, "deletions": diff.deletions})
            });
            json!({
                "type": "tool", "id": call.id, "name": call.name,
                "state": {
                    "status": "completed", "input": call.input,
                    "content": [{"type": "text", "text": call.output}],
                    "metadata": {"files": files.collect::<Value>()},
                },
                "time": {"created": millis(call.started), "completed": millis(call.completed)},
            })
        }
        _ => Value::Null,
    };
    match &message.body {
        Body::User(prompt) => {
            json!({"id": id, "type": "user", "time": {"created": created}, "text": prompt.text})
        }
        Body::Assistant(step) => json!({
            "id": id, "type": "assistant", "agent": step.agent, "cost": step.cost,
            "time": {"created": created, "completed": millis(step.completed)},
            "model": step.model.as_ref().map(|model| json!({"id": model.id, "providerID": model.provider})),
            "content": step.parts.iter().map(part).collect::<Value>(),
            "tokens": step.tokens.map(|tokens| json!({
                "input": tokens.input, "output": tokens.output, "reasoning": tokens.reasoning,
                "cache": {"read": tokens.cache_read, "write": tokens.cache_write},
            })),
        }),
        _ => {
            json!({"id": id, "type": "idle", "time": {"created": created}, "outcome": "succeeded"})
        }
    }
}
