//! Messages and their parts.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash as _, Hasher as _},
};

use egui_agent_state::model::{
    Body, Compaction, Message, Part, Retry, RunEnd, RunError, Step, TextPart, Tokens, ToolCall,
    ToolStatus, Unknown,
};
use serde_json::{Value, value::RawValue};

use super::{
    Fields as _, host_calls, model_ref, parse,
    prompt::prompt,
    session::{outcome, run_error},
    shell::{note_text, shell_run},
    tool::tool_call,
};

/// How much of an unreadable record is shown.
const SHOWN_CHARACTERS: usize = 20_000;

/// One entry of a page. Whatever it holds, it becomes a message.
pub(crate) fn message(text: &str) -> Message {
    parse(text).as_ref().and_then(known_message).unwrap_or_else(|| salvage(text))
}

/// A message that has at least an id.
pub(crate) fn known_message(json: &Value) -> Option<Message> {
    let kind = json["type"].as_str().unwrap_or_default();
    let body = body(kind, json).unwrap_or_else(|| {
        let text = json["text"].owned().unwrap_or_else(|| shortened(&format!("{json:#}")));
        Body::Unknown(Unknown::new(kind, text))
    });
    let created = json["time"]["created"].time().unwrap_or_default();
    let mut message = Message::new(json["id"].as_str()?, created, body);
    match &message.body {
        Body::System(_) => message.summary = summary(json),
        Body::Assistant(step) if json["finish"].is_null() && was_cut_off(step) => {
            message.interrupt()
        }
        _ => {}
    }
    Some(message)
}

/// What a note to the agent is about, or the name of a skill that was put into the context.
pub(super) fn summary(note: &Value) -> Option<String> {
    // A note that its tools or instructions have changed concerns only the model.
    if note["metadata"]["notice"] == "instructions" {
        return None;
    }
    note["description"].owned().or(note["name"].owned()).filter(|text| !text.is_empty())
}

/// Whether a crash left the response open. The next run closes it without marking that.
fn was_cut_off(step: &Step) -> bool {
    let is_cut_off = |part: &Part| match part {
        Part::Text(text) | Part::Reasoning(text) => {
            text.text.is_empty() && text.completed.is_none()
        }
        Part::Tool(call) => call.error.as_ref().is_some_and(RunError::is_interruption),
        _ => false,
    };
    step.completed.is_some() && step.error.is_none() && step.parts.iter().any(is_cut_off)
}

/// Keeps what it can of a record that is nested too deeply to parse, or has no id.
fn salvage(text: &str) -> Message {
    let fields: HashMap<String, &RawValue> = serde_json::from_str(text).unwrap_or_default();
    let field = |name| fields.get(name).and_then(|raw| parse(raw.get())).unwrap_or_default();
    let id = field("id").owned().unwrap_or_else(|| {
        let mut hasher = DefaultHasher::new();
        text.hash(&mut hasher);
        format!("unreadable_{:x}", hasher.finish())
    });
    let body = Body::Unknown(Unknown::new(field("type").text(), shortened(text)));
    Message::new(id, field("time")["created"].time().unwrap_or_default(), body)
}

fn shortened(text: &str) -> String {
    let mut characters = text.chars();
    let mut shown: String = characters.by_ref().take(SHOWN_CHARACTERS).collect();
    shown.extend(characters.next().map(|_| '…'));
    shown
}

/// The events that append a message have the same fields as the message.
pub(super) fn body(kind: &str, json: &Value) -> Option<Body> {
    Some(match kind {
        "user" => Body::User(prompt(json)?),
        "assistant" => Body::Assistant(Box::new(step(json)?)),
        "idle" => Body::Idle(run_end(json["outcome"].as_str()?, json)?),
        "shell" => Body::Shell(Box::new(shell_run(&json["shellID"], json, &json["output"])?)),
        "synthetic" | "system" | "skill" => Body::System(note_text(json)?.to_owned()),
        "compaction" => Body::Compaction(compaction(json, &json["summary"])),
        "agent-switched" => Body::AgentSwitched(json["agent"].owned()?),
        "model-switched" => Body::ModelSwitched(model_ref(&json["model"])?),
        "location-switched" => Body::Moved(json["location"]["directory"].owned()?),
        _ => return None,
    })
}

pub(super) fn compaction(json: &Value, summary: &Value) -> Compaction {
    let mut compaction = Compaction::default();
    compaction.summary = summary.text();
    compaction.running = json["status"] == "running";
    compaction.error = run_error(&json["error"]).map(|error| match &*error.kind {
        // A stopped manual compaction has another error. An automatic one has this in both cases.
        "compaction.interrupted" if json["reason"] == "manual" => RunError::interruption(),
        "compaction.interrupted" => RunError::stop(),
        _ => error,
    });
    compaction.cost = json["cost"].as_f64().unwrap_or_default();
    compaction.tokens = tokens(&json["tokens"]);
    compaction
}

pub(super) fn run_end(result: &str, json: &Value) -> Option<RunEnd> {
    let mut end = RunEnd::new(outcome(result)?);
    end.error = run_error(&json["error"]);
    Some(end)
}

fn step(json: &Value) -> Option<Step> {
    json["content"].as_array()?;
    let mut step = Step::default();
    step.agent = json["agent"].text();
    step.model = model_ref(&json["model"]);
    step.completed = json["time"]["completed"].time();
    let open = step.completed.is_none();
    step.parts =
        json["content"].each(|entry| Some(part(entry, open).unwrap_or_else(|| odd(entry))));
    // The host's calls go after all other parts, which is where the stream puts them too.
    let entries = json["content"].as_array()?.iter().zip(&step.parts);
    let inner = entries.flat_map(|(entry, part)| match part {
        Part::Tool(call) => host_calls::within(call, &entry["state"]["metadata"]["toolCalls"]),
        _ => Vec::new(),
    });
    let inner: Vec<_> = inner.map(|call| Part::Tool(Box::new(call))).collect();
    step.parts.extend(inner);
    step.error = run_error(&json["error"]);
    step.ran_out = json["finish"] == "length";
    step.retry = retry(&json["retry"]);
    step.cost = json["cost"].as_f64().unwrap_or_default();
    step.tokens = tokens(&json["tokens"]);
    step.changed_files = json["snapshot"]["files"].each(Value::owned);
    let has_ended = json["finish"].is_string() || json["error"].is_object();
    step.is_uncompared = has_ended && !json["snapshot"]["files"].is_array();
    Some(step)
}

fn part(json: &Value, step_is_open: bool) -> Option<Part> {
    let text = || {
        let mut part = TextPart::new(json["text"].as_str()?);
        part.started = json["time"]["created"].time();
        part.completed = json["time"]["completed"].time();
        // The server stores a text only when it ends.
        part.streaming = step_is_open && part.text.is_empty() && part.completed.is_none();
        Some(part)
    };
    match json["type"].as_str()? {
        "text" => text().map(Part::Text),
        "reasoning" => text().map(Part::Reasoning),
        "tool" => tool_call(json).map(|call| Part::Tool(Box::new(call))),
        _ => None,
    }
}

/// A part of an unknown kind is shown as an unknown tool is.
fn odd(json: &Value) -> Part {
    log::debug!("a part of type {} is shown as it came", json["type"]);
    let mut call = ToolCall::new(json["id"].text(), json["type"].as_str().unwrap_or("unknown"));
    call.status = ToolStatus::Completed;
    call.output = shortened(&format!("{json:#}"));
    Part::Tool(Box::new(call))
}

pub(super) fn tokens(json: &Value) -> Option<Tokens> {
    json.as_object()?;
    let mut tokens = Tokens::default();
    tokens.input = json["input"].count().unwrap_or_default();
    tokens.output = json["output"].count().unwrap_or_default();
    tokens.reasoning = json["reasoning"].count().unwrap_or_default();
    tokens.cache_read = json["cache"]["read"].count().unwrap_or_default();
    tokens.cache_write = json["cache"]["write"].count().unwrap_or_default();
    Some(tokens)
}

pub(super) fn retry(json: &Value) -> Option<Retry> {
    let attempt = json["attempt"].count()?.try_into().ok()?;
    Some(Retry::new(attempt, json["at"].time()?, run_error(&json["error"])?))
}
