//! The bodies of requests.

use base64::prelude::{BASE64_STANDARD, Engine as _};
use egui_agent_state::{
    backend::{Error, ErrorKind},
    model::{Attachment, Delivery, ModelRef, Prompt},
};
use serde_json::{Value, json};

use crate::file_uri;

/// Begins the description of a file that is a host's live context, before its id.
pub(super) const CONTEXT_MARK: &str = "Context from the app: ";

pub(crate) fn delivery(delivery: Delivery) -> &'static str {
    if delivery == Delivery::Queue { "queue" } else { "steer" }
}

pub(crate) fn model(model: &ModelRef) -> Value {
    object([
        ("providerID", json!(model.provider)),
        ("id", json!(model.id)),
        ("variant", json!(model.variant)),
    ])
}

/// A prompt, named by its `id`, or a command's arguments, by its `name`.
pub(crate) fn prompt(name: (&str, &str), prompt: &Prompt, due: Delivery) -> Result<Value, Error> {
    let text = &prompt.text;
    let files = prompt.files.iter().map(|entry| file(entry, text));
    let agents = prompt.agents.iter().map(|name| {
        object([("name", json!(name)), ("mention", mention(text, &format!("@{name}")))])
    });
    let skills = prompt.skills.iter().map(|id| json!({ "id": id }));
    let list = |entries: Vec<Value>| if entries.is_empty() { Value::Null } else { entries.into() };
    Ok(object([
        (name.0, json!(name.1)),
        ("text", json!(text)),
        ("files", list(files.collect::<Result<_, _>>()?)),
        ("agents", list(agents.collect())),
        ("skills", list(skills.collect())),
        ("delivery", json!(delivery(due))),
    ]))
}

fn file(file: &Attachment, text: &str) -> Result<Value, Error> {
    let location = file.path.as_deref().map(file_uri::from_path);
    let (uri, source) = match (&file.data, location) {
        (Some(data), location) => {
            let mime = if file.mime.is_empty() { "application/octet-stream" } else { &file.mime };
            let mut uri = format!("data:{mime};base64,");
            BASE64_STANDARD.encode_string(data, &mut uri);
            (uri, location.map(|uri| json!({ "type": "uri", "uri": uri })))
        }
        (None, Some(location)) => (location, None),
        (None, None) => {
            let detail = format!("the attachment {} has neither content nor a path", file.name);
            return Err(Error::new(ErrorKind::Refused, detail));
        }
    };
    Ok(object([
        ("uri", uri.into()),
        ("source", source.into()),
        ("name", json!(Some(&file.name).filter(|name| !name.is_empty()))),
        ("description", json!(file.context.as_ref().map(|id| format!("{CONTEXT_MARK}{id}")))),
        ("mention", file.mention.as_ref().map(|token| mention(text, token)).into()),
    ]))
}

/// Offsets count UTF-16 units, as in OpenCode's web app.
fn mention(text: &str, token: &str) -> Value {
    let Some((before, _)) = text.split_once(token) else { return Value::Null };
    let start = before.encode_utf16().count();
    json!({ "start": start, "end": start + token.encode_utf16().count(), "text": token })
}

/// The server refuses `null` for an optional field, so those are left out.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
}
