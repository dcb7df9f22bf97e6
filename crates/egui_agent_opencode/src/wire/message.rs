//! Messages and their parts.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash as _, Hasher as _},
};

use egui_agent_state::model::{
    Attachment, Body, Compaction, Message, Part, Retry, RunEnd, ShellRun, Step, TextPart, Tokens,
    ToolCall, ToolDetails, ToolStatus, Unknown,
};
use serde_json::{Value, value::RawValue};

use super::{
    Fields as _, file_diff, model_ref, parse,
    prompt::{prompt, tool_file},
    session::{outcome, run_error},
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
    Some(Message::new(
        json["id"].as_str()?,
        json["time"]["created"].time().unwrap_or_default(),
        body,
    ))
}

/// For a record that is nested too deeply to parse, or has no id.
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
        "synthetic" | "system" | "skill" => Body::System(json["text"].owned()?),
        "compaction" => {
            let mut compaction = Compaction::default();
            compaction.summary = json["summary"].text();
            compaction.running = json["status"] == "running";
            compaction.error = run_error(&json["error"]);
            Body::Compaction(compaction)
        }
        "agent-switched" => Body::AgentSwitched(json["agent"].owned()?),
        "model-switched" => Body::ModelSwitched(model_ref(&json["model"])?),
        "location-switched" => Body::Moved(json["location"]["directory"].owned()?),
        _ => return None,
    })
}

pub(super) fn run_end(result: &str, json: &Value) -> Option<RunEnd> {
    let mut end = RunEnd::new(outcome(result)?);
    end.error = run_error(&json["error"]);
    Some(end)
}

pub(super) fn shell_run(id: &Value, json: &Value, output: &Value) -> Option<ShellRun> {
    let mut run = ShellRun::new(id.as_str()?, json["command"].as_str()?);
    run.running = json["status"] == "running";
    run.exit = json["exit"].as_i64();
    run.output = output["output"].text();
    Some(run)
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
    step.error = run_error(&json["error"]);
    step.retry = retry(&json["retry"]);
    step.cost = json["cost"].as_f64().unwrap_or_default();
    step.tokens = tokens(&json["tokens"]);
    step.changed_files = json["snapshot"]["files"].each(Value::owned);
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
    let mut call = ToolCall::new(json["id"].text(), json["type"].as_str().unwrap_or("unknown"));
    call.status = ToolStatus::Completed;
    call.output = shortened(&format!("{json:#}"));
    Part::Tool(Box::new(call))
}

fn tool_call(json: &Value) -> Option<ToolCall> {
    let state = &json["state"];
    let mut call = ToolCall::new(json["id"].as_str()?, json["name"].as_str()?);
    call.started = json["time"]["created"].time();
    call.completed = json["time"]["completed"].time();
    call.status = match state["status"].as_str()? {
        "streaming" => return Some(call),
        "error" => ToolStatus::Failed,
        "completed" => ToolStatus::Completed,
        _ if call.completed.is_some() => ToolStatus::Completed,
        _ => ToolStatus::Running,
    };
    call.input = state["input"].clone();
    (call.output, call.files) = tool_content(state);
    call.error = run_error(&state["error"]);
    call.details = tool_details(&state["metadata"]);
    Some(call)
}

pub(super) fn tool_content(result: &Value) -> (String, Vec<Attachment>) {
    let entries = result["content"].as_array().map_or(&[][..], Vec::as_slice);
    let texts = entries.iter().filter_map(|entry| entry["text"].as_str());
    let texts: Vec<_> =
        texts.map(|text| unwrapped(text, &result["metadata"]).unwrap_or(text)).collect();
    (texts.join("\n"), entries.iter().filter_map(tool_file).collect())
}

/// A subagent's answer or a skill's text, without the tags and directions meant for the model.
/// The metadata must agree, since any other tool may print the same tags.
fn unwrapped<'a>(text: &'a str, metadata: &Value) -> Option<&'a str> {
    // A subagent in the background has no answer yet, only directions.
    if metadata["sessionID"].is_string() && metadata["status"] == "running" {
        return Some("");
    }
    let within = |tag: &str, key: &str| {
        let opening = format!("<{tag} {key}=\"{}\"", metadata[key].as_str()?);
        let (_, rest) = text.strip_prefix(&opening)?.split_once(">\n")?;
        rest.strip_suffix(&format!("\n</{tag}>"))
    };
    within("subagent", "sessionID").or_else(|| {
        let skill = within("skill_content", "name")?;
        Some(skill.rsplit_once("\n\nBase directory for this skill: ")?.0)
    })
}

pub(super) fn tool_details(json: &Value) -> ToolDetails {
    let mut details = ToolDetails::default();
    details.diffs = json["files"].each(file_diff);
    details.exit = json["exit"].as_i64();
    details.shell = json["shellID"].id();
    details.session = json["sessionID"].id();
    details.matches = json["matches"].count().or(json["count"].count());
    details.answers = json["answers"].each(|answer| Some(answer.each(Value::owned)));
    details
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
