//! Divides the preferences into values that windows can change independently.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::preferences::Preferences;

/// One value that differs from its default, or one entry of a list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Setting {
    /// The keys that lead to it in the preferences' JSON.
    pub path: Vec<String>,
    pub value: Value,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_entry: bool,
}

impl Preferences {
    /// Leaves out the environment: it may hold secrets, which are for one server only.
    pub(super) fn settings(&self) -> Vec<Setting> {
        let shared = Self { environment: Vec::new(), ..self.clone() };
        let mut settings = Vec::new();
        divide(&mut Vec::new(), shared.json(), Some(&Self::default().json()), &mut settings);
        settings
    }

    /// Sets a value, or with `is_set` false takes it back. One that does not fit changes nothing.
    pub(super) fn apply(&mut self, setting: &Setting, is_set: bool) {
        let Some((name, parents)) = setting.path.split_last() else { return };
        let (mut json, defaults) = (self.json(), Self::default().json());
        let parent = parents.iter().try_fold(&mut json, |json, key| json.get_mut(key));
        let Some(Value::Object(parent)) = parent else { return };
        let default = setting.path.iter().try_fold(&defaults, |json, key| json.get(key));
        match (parent.get_mut(name), is_set.then_some(&setting.value).or(default)) {
            (Some(Value::Array(entries)), _) if setting.is_entry => {
                entries.retain(|entry| *entry != setting.value);
                entries.extend(is_set.then(|| setting.value.clone()));
            }
            (_, Some(value)) => _ = parent.insert(name.clone(), value.clone()),
            (_, None) => _ = parent.remove(name),
        }
        if let Ok(changed) = serde_json::from_value(json) {
            *self = changed;
        }
    }

    fn json(&self) -> Value {
        serde_json::to_value(self).expect("preferences have only text keys")
    }
}

fn divide(path: &mut Vec<String>, json: Value, default: Option<&Value>, into: &mut Vec<Setting>) {
    match json {
        Value::Object(fields) => {
            for (key, field) in fields {
                let default = default.and_then(|default| default.get(&key));
                path.push(key);
                divide(path, field, default, into);
                path.pop();
            }
        }
        Value::Array(entries) => {
            let entry = |value| Setting { path: path.clone(), value, is_entry: true };
            into.extend(entries.into_iter().map(entry));
        }
        value if Some(&value) == default => {}
        value => into.push(Setting { path: path.clone(), value, is_entry: false }),
    }
}
