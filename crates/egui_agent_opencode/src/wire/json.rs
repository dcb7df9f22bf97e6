//! Lenient reading of JSON.

use egui_agent_state::{backend::Error, model::Timestamp};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use crate::http::malformed;

pub(crate) fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(text).or_else(|_| serde_json::from_str(&mend_surrogates(text))).ok()
}

/// JavaScript cuts strings in the middle of an emoji and writes the half as an escape, which no
/// Rust string can hold. Such halves become U+FFFD.
fn mend_surrogates(text: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let mut mended = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(start) = rest.find('\\') {
        let (plain, escape) = rest.split_at(start);
        mended.push_str(plain);
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => (12, None),
            (Some(0xD800..0xE000), _) => (6, Some("\u{FFFD}")),
            _ if escape.starts_with(r"\\") => (2, None),
            _ => (1, None),
        };
        let (escape, after) = escape.split_at(length);
        mended.push_str(replacement.unwrap_or(escape));
        rest = after;
    }
    mended + rest
}

/// A listing whose entries are parsed one by one, so that a bad one costs only itself.
#[derive(Deserialize)]
pub(crate) struct List<'a> {
    #[serde(borrow)]
    data: Vec<&'a RawValue>,
    #[serde(default)]
    cursor: Value,
}

impl<'a> List<'a> {
    pub(crate) fn parse(text: &'a str) -> Result<Self, Error> {
        serde_json::from_str(text).map_err(|_| malformed("the answer is not a JSON listing"))
    }

    pub(crate) fn entries(&self) -> impl ExactSizeIterator<Item = &'a str> {
        self.data.iter().map(|entry| entry.get())
    }

    pub(crate) fn cursor(&self, name: &str) -> Option<&str> {
        self.cursor[name].as_str()
    }
}

/// Readers for a field that may be missing or of another type. Indexing a `Value` by a key never
/// panics: it gives `Null`.
pub(crate) trait Fields {
    fn owned(&self) -> Option<String>;
    /// The string, or an empty one.
    fn text(&self) -> String;
    fn id<T: for<'a> From<&'a str>>(&self) -> Option<T>;
    fn count(&self) -> Option<u64>;
    fn time(&self) -> Option<Timestamp>;
    /// The readable entries of an array.
    fn each<T>(&self, read: impl Fn(&Value) -> Option<T>) -> Vec<T>;
}

impl Fields for Value {
    fn owned(&self) -> Option<String> {
        self.as_str().map(str::to_owned)
    }

    fn text(&self) -> String {
        self.owned().unwrap_or_default()
    }

    fn id<T: for<'a> From<&'a str>>(&self) -> Option<T> {
        self.as_str().map(T::from)
    }

    fn count(&self) -> Option<u64> {
        // JavaScript has only floats. The cast saturates.
        self.as_f64().map(|number| number as u64)
    }

    fn time(&self) -> Option<Timestamp> {
        self.count().map(Timestamp::from_millis)
    }

    fn each<T>(&self, read: impl Fn(&Value) -> Option<T>) -> Vec<T> {
        let entries = self.as_array().map_or(&[][..], Vec::as_slice);
        // Allocate exactly, since most lists have one entry and a history holds many lists.
        let mut list = Vec::with_capacity(entries.len());
        list.extend(entries.iter().filter_map(read));
        list
    }
}
