//! Brings a tool's schema into the dialect that MCP names, JSON Schema 2020-12, in a form that
//! every agent takes. An agent drops a tool whose schema it refuses, and tells only the model.

use serde_json::{Map, Value, json};

pub(super) fn make_portable(schema: &mut Value) {
    if *schema == true {
        *schema = json!({});
    }
    let Some(schema) = schema.as_object_mut() else { return };
    schema.remove("$schema");
    if let Some(definitions) = schema.remove("definitions") {
        schema.entry("$defs").or_insert(definitions);
    }
    if let Some(Value::String(target)) = schema.get_mut("$ref") {
        *target = target.replace("#/definitions/", "#/$defs/");
    }
    for (bound, exclusive) in [("minimum", "exclusiveMinimum"), ("maximum", "exclusiveMaximum")] {
        if schema.get(exclusive).is_some_and(Value::is_boolean)
            && schema.remove(exclusive) == Some(true.into())
            && let Some(limit) = schema.remove(bound)
        {
            schema.insert(exclusive.into(), limit);
        }
    }
    describe_items(schema);
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("properties" | "patternProperties" | "$defs", Value::Object(named)) => {
                named.values_mut().for_each(make_portable);
            }
            ("prefixItems" | "anyOf" | "oneOf" | "allOf", Value::Array(all)) => {
                all.iter_mut().for_each(make_portable);
            }
            ("items" | "not" | "if" | "then" | "else" | "contains", one)
            | ("additionalProperties", one @ Value::Object(_)) => make_portable(one),
            _ => {}
        }
    }
}

/// A tuple has `prefixItems`. Some providers know only `items`, and refuse an array without it.
fn describe_items(schema: &mut Map<String, Value>) {
    if schema.get("items").is_some_and(Value::is_array) {
        let (places, rest) = (schema.remove("items"), schema.remove("additionalItems"));
        schema.extend(places.map(|places| ("prefixItems".to_owned(), places)));
        schema.extend(rest.map(|rest| ("items".to_owned(), rest)));
    }
    let mut kinds =
        schema.get("prefixItems").and_then(Value::as_array).cloned().unwrap_or_default();
    if schema.get("items").is_some_and(|rest| *rest == false) {
        schema.remove("items");
        schema.insert("maxItems".into(), kinds.len().into());
    }
    kinds.dedup();
    let items = match &kinds[..] {
        [] if schema.get("type").is_some_and(|kind| kind == "array") => json!({}),
        [] => return,
        [one] => one.clone(),
        _ => json!({ "anyOf": kinds }),
    };
    schema.entry("items").or_insert(items);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tools::Tool;

    #[derive(serde::Deserialize, schemars::JsonSchema)]
    #[expect(dead_code, reason = "only its schema is used")]
    struct Shape {
        at: (f32, f32),
        labels: Vec<(String, bool)>,
        extra: Value,
    }

    #[test]
    fn a_tuple_names_its_places_and_its_items() {
        let fields = &Tool::new::<Shape>("shape").spec.schema["properties"];
        assert_eq!(fields["at"]["prefixItems"].as_array().map(Vec::len), Some(2));
        assert_eq!(fields["at"]["items"]["type"], "number");
        let kinds = json!([{ "type": "string" }, { "type": "boolean" }]);
        assert_eq!(fields["labels"]["items"]["items"], json!({ "anyOf": kinds }));
        assert_eq!(fields["extra"], json!({}));
    }

    #[test]
    fn a_schema_in_an_older_dialect_is_brought_up_to_date() {
        let number = json!({ "$ref": "#/definitions/size" });
        let old = json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "properties": { "items": { "type": "array", "items": [number], "additionalItems": false } },
            "definitions": { "size": { "minimum": 0, "exclusiveMinimum": true } },
        });
        let number = json!({ "$ref": "#/$defs/size" });
        let tuple =
            json!({ "type": "array", "prefixItems": [number], "items": number, "maxItems": 1 });
        let new = json!({
            "type": "object",
            "properties": { "items": tuple },
            "$defs": { "size": { "exclusiveMinimum": 0 } },
        });
        assert_eq!(Tool::with_schema::<Value>("old", "", old).spec.schema, new);
    }
}
