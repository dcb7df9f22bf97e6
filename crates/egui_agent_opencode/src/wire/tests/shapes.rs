//! Records that the schema describes and the traces lack.

use std::collections::HashMap;

use egui_agent_state::model::{AskKind, Attachment, Delivery, FieldKind, Prompt};
use serde_json::json;

use crate::wire::{self, encode};

#[test]
fn forms_have_every_kind_of_field() {
    let fields = json!([
        { "key": "name", "type": "string", "required": true, "minLength": 2, "default": "Ada" },
        { "key": "tags", "type": "multiselect", "maxItems": 3, "options": [{ "value": "a" }] },
        { "key": "ratio", "type": "number", "minimum": "-Infinity", "maximum": 0.5 },
        { "key": "count", "type": "integer", "when": [{ "key": "on", "op": "neq", "value": false }] },
        { "key": "on", "type": "boolean" },
        { "key": "login", "type": "external", "url": "https://example.com" },
        { "key": "internal", "type": "string", "hidden": true },
        { "key": "colour", "type": "novel" },
    ]);
    let ask = wire::form(&json!({ "id": "f", "sessionID": "s", "fields": fields })).unwrap();
    let AskKind::Form(form) = ask.kind else { panic!() };
    let shapes: Vec<_> =
        form.fields.iter().map(|f| (f.kind.clone(), f.minimum, f.maximum)).collect();
    assert_eq!(
        shapes,
        [
            (FieldKind::Text, Some(2.0), None),
            (FieldKind::MultiSelect, None, Some(3.0)),
            (FieldKind::Number, None, Some(0.5)),
            (FieldKind::Integer, None, None),
            (FieldKind::Boolean, None, None),
            (FieldKind::External("https://example.com".into()), None, None),
            (FieldKind::Text, None, None),
        ]
    );
    assert!(form.fields[0].required && form.fields[0].default == Some(json!("Ada")));
    assert_eq!(form.fields[1].options[0].label, "a");
    assert!(form.fields[3].when[0].negated);
}

#[test]
fn a_model_has_its_base_price_and_none_of_its_secrets() {
    let mut json = json!({
        "id": "m", "providerID": "p", "settings": { "apiKey": "sk-secret" },
        "cost": [{ "tier": { "size": 200_000 }, "input": 6 }, { "input": 3, "output": 15 }],
    });
    let providers = HashMap::from([("p".to_owned(), "Provider".to_owned())]);
    let model = wire::model(&json, &providers).unwrap();
    assert_eq!((model.input_price, &*model.provider_name), (Some(3.0), "Provider"));
    assert!(!format!("{model:?}").contains("secret"));
    json["enabled"] = false.into();
    assert_eq!(wire::model(&json, &providers), None);
}

#[test]
fn a_windows_path_is_encoded_once_and_a_device_file_names_no_path() {
    let mut mentioned = Attachment::new("c#1.md");
    mentioned.path = Some(r"D:\a%20b\c#1.md".into());
    mentioned.mention = Some("@c#1.md".into());
    let mut device = Attachment::new("/etc/hosts");
    device.data = Some(b"hi".as_slice().into());
    let mut prompt = Prompt::new("🦀 @c#1.md");
    prompt.files = vec![mentioned, device];
    assert_eq!(
        encode::prompt(("id", "msg_1"), &prompt, Delivery::Queue).unwrap()["files"],
        json!([
            {
                "uri": "file:///D:/a%2520b/c%231.md",
                "name": "c#1.md",
                "mention": { "start": 3, "end": 10, "text": "@c#1.md" },
            },
            { "uri": "data:application/octet-stream;base64,aGk=", "name": "/etc/hosts" },
        ])
    );
}
