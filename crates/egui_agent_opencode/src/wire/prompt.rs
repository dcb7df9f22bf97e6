//! Prompts, their files, and the inbox.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use egui_agent_state::model::{Attachment, Delivery, InboxContent, InboxItem, Prompt, Timestamp};
use serde_json::Value;

use super::{Fields as _, encode::CONTEXT_MARK, message::summary, shell::note_text};
use crate::file_uri;

pub(super) fn prompt(json: &Value) -> Option<Prompt> {
    let mut prompt = Prompt::new(json["text"].as_str()?);
    prompt.files = json["files"].each(|file| Some(prompt_file(file)));
    prompt.agents = json["agents"].each(|agent| agent["name"].owned());
    prompt.skills = json["skills"].each(|skill| skill["id"].owned());
    super::comments::adopt(&mut prompt, json);
    Some(prompt)
}

fn prompt_file(json: &Value) -> Attachment {
    let mut file = attachment(json, json["source"]["uri"].as_str());
    file.data = json["data"].as_str().and_then(decode);
    file.mention = json["mention"]["text"].owned();
    let description = json["description"].as_str();
    file.context = description.and_then(|it| it.strip_prefix(CONTEXT_MARK)).map(String::from);
    file
}

/// A file in a tool's result. One at a web address is named and never fetched.
pub(super) fn tool_file(json: &Value) -> Option<Attachment> {
    let uri = json["uri"].as_str()?;
    let mut file = attachment(json, Some(uri));
    match uri.strip_prefix("data:") {
        Some(rest) => file.data = rest.split_once(";base64,").and_then(|(_, data)| decode(data)),
        None if file.name.is_empty() => uri.clone_into(&mut file.name),
        None => {}
    }
    Some(file)
}

fn attachment(json: &Value, uri: Option<&str>) -> Attachment {
    let path = uri.and_then(file_uri::to_path);
    let file_name = path.as_deref().and_then(|path| path.rsplit(['/', '\\']).next());
    let mut file = Attachment::new(json["name"].as_str().or(file_name).unwrap_or_default());
    file.mime = json["mime"].text();
    file.path = path;
    file
}

fn decode(base64: &str) -> Option<Arc<[u8]>> {
    BASE64_STANDARD.decode(base64).ok().map(Arc::from)
}

pub(super) fn delivery(json: &Value) -> Delivery {
    if json == "queue" { Delivery::Queue } else { Delivery::Steer }
}

pub(crate) fn listed_inbox_item(json: &Value) -> Option<InboxItem> {
    inbox_item(json["id"].as_str()?, json["time"]["created"].time().unwrap_or_default(), json)
}

pub(super) fn inbox_item(id: &str, created: Timestamp, json: &Value) -> Option<InboxItem> {
    let content = match json["type"].as_str()? {
        "user" => InboxContent::User(prompt(&json["payload"])?),
        "synthetic" => {
            InboxContent::Synthetic(note_text(&json["payload"]).unwrap_or_default().to_owned())
        }
        _ => InboxContent::Other,
    };
    let mut item = InboxItem::new(id, content, delivery(&json["delivery"]));
    item.created = created;
    item.summary = summary(&json["payload"]);
    Some(item)
}
