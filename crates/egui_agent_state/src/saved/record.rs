//! One version of an item as a store holds it. Large parts are records of their own, so that a
//! keystroke never writes an attachment again.

use std::{collections::BTreeMap, mem, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{FORMAT_VERSION, RestoreError, item::Item, parse};
use crate::model::LineComment;

pub(super) const FILE_PREFIX: &str = "file.";
/// A shorter text stays in its record.
const LONG_TEXT_BYTES: usize = 16 << 10;
/// So does a shorter comment: it is typed text, and a browser stores files later than records.
const LONG_COMMENT_BYTES: usize = 256 << 10;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    version: u64,
    /// Higher than that of every record that its writer had seen.
    pub stamp: u64,
    /// Records that no longer count, even if the writer was stopped before it removed them.
    pub replaces: Vec<String>,
    /// For each of the item's [`Bulk`] places, the record that holds its content.
    pub files: Vec<Option<String>>,
    pub item: Item,
}

/// A place in an item that may hold megabytes.
pub(crate) enum Bulk<'a> {
    File(&'a mut Option<Arc<[u8]>>),
    Paste(&'a mut Arc<str>),
    Text(&'a mut String),
}

impl Bulk<'_> {
    fn take(self) -> Option<Arc<[u8]>> {
        match self {
            Self::File(data) => data.take_if(|data| {
                data.len() > LONG_COMMENT_BYTES || LineComment::read(data).is_none()
            }),
            Self::Paste(text) => (text.len() > LONG_TEXT_BYTES).then(|| mem::take(text).into()),
            Self::Text(text) => {
                (text.len() > LONG_TEXT_BYTES).then(|| mem::take(text).into_bytes().into())
            }
        }
    }

    fn put(self, bytes: &Arc<[u8]>) {
        match self {
            Self::File(data) => *data = Some(bytes.clone()),
            Self::Paste(text) => *text = String::from_utf8_lossy(bytes).into(),
            Self::Text(text) => *text = String::from_utf8_lossy(bytes).into_owned(),
        }
    }
}

impl Record {
    /// Takes the large parts out of `item`; `name_file` says under which name each is stored.
    pub fn new(
        mut item: Item,
        stamp: u64,
        replaces: Vec<String>,
        mut name_file: impl FnMut(Arc<[u8]>) -> String,
    ) -> Self {
        let files = item.bulk().into_iter().map(|bulk| bulk.take().map(&mut name_file)).collect();
        Self { version: FORMAT_VERSION, stamp, replaces, files, item }
    }

    pub fn decode(bytes: &[u8]) -> Result<Self, RestoreError> {
        parse(&String::from_utf8_lossy(bytes))
    }

    pub fn encode(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("saved state has only text keys")
    }

    pub fn file_names(&self) -> impl Iterator<Item = &String> {
        self.files.iter().flatten()
    }

    /// The item with those of its large parts that `files` has.
    pub fn whole_item(&self, files: &BTreeMap<String, Arc<[u8]>>) -> Item {
        let mut item = self.item.clone();
        for (bulk, name) in item.bulk().into_iter().zip(&self.files) {
            if let Some(bytes) = name.as_ref().and_then(|name| files.get(name)) {
                bulk.put(bytes);
            }
        }
        item
    }
}
