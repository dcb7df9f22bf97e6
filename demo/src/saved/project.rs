//! One project's part of the storage.

use std::io;

use egui_agent::Store;

use crate::launch::Target;
use crate::platform::Storage;

/// The library's preferences, which all projects share.
const SHARED: &str = "setting.";

/// Puts the project's name before that of each record that is not shared.
pub struct Project<'a> {
    storage: &'a mut Storage,
    prefix: String,
}

impl<'a> Project<'a> {
    pub fn new(storage: &'a mut Storage, target: &Target) -> Self {
        Self { storage, prefix: format!("{}.", target.state_name()) }
    }

    pub fn full_name(&self, name: &str) -> String {
        if name.starts_with(SHARED) { name.into() } else { format!("{}{name}", self.prefix) }
    }
}

/// Whether the record with this full name holds a file's bytes, and not JSON.
pub fn is_file(full_name: &str) -> bool {
    full_name.contains(".file.")
}

impl Store for Project<'_> {
    fn names(&mut self) -> io::Result<Vec<String>> {
        let short = |name: String| match name.strip_prefix(&self.prefix) {
            Some(short) => Some(short.into()),
            None => name.starts_with(SHARED).then_some(name),
        };
        Ok(self.storage.names()?.into_iter().filter_map(short).collect())
    }

    fn read(&mut self, name: &str) -> io::Result<Option<Vec<u8>>> {
        self.storage.read(&self.full_name(name))
    }

    fn write(&mut self, name: &str, value: &[u8]) -> io::Result<()> {
        self.storage.write(&self.full_name(name), value)
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        self.storage.remove(&self.full_name(name))
    }
}
