//! The browser's local storage, which only the page can reach: this reads a copy and has the page
//! write. Failures therefore come later, as messages.

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use super::page::{ToPage, send};
use crate::saved::{SAVE_INTERVAL, Store};

type Entries = Result<HashMap<String, String>, String>;

pub struct LocalStorage {
    entries: RefCell<Entries>,
    /// Why the last write of an entry failed.
    errors: RefCell<HashMap<String, String>>,
}

impl LocalStorage {
    pub fn new(entries: Entries) -> Self {
        Self { entries: entries.into(), errors: RefCell::default() }
    }

    pub fn replace(&self, entries: Entries) {
        *self.entries.borrow_mut() = entries;
    }

    pub fn note_outcome(&self, name: &str, error: Option<String>) {
        let mut errors = self.errors.borrow_mut();
        errors.remove(name);
        errors.extend(error.map(|error| (name.into(), error)));
    }

    fn with<T>(&self, work: impl FnOnce(&mut HashMap<String, String>) -> T) -> Result<T, String> {
        self.entries.borrow_mut().as_mut().map(work).map_err(|error| error.clone())
    }
}

impl Store for LocalStorage {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        self.with(|entries| entries.get(name).cloned().map(String::into_bytes))
    }

    /// Answers with the outcome of the write before.
    fn write(&self, name: &str, text: &str) -> Result<(), String> {
        self.with(|entries| entries.insert(name.into(), text.into()))?;
        send(&ToPage::Write { name, text });
        self.errors.borrow().get(name).cloned().map_or(Ok(()), Err)
    }

    fn keep_aside(&self, name: &str) -> Result<String, String> {
        self.with(|entries| entries.remove(name))?;
        let place = format!("egui_agent-kept/{name}-{}", js_sys::Date::now());
        send(&ToPage::KeepAside { name, place: &place });
        Ok(format!("localStorage[\"{place}\"]"))
    }

    fn clear(&self) -> Result<(), String> {
        self.with(HashMap::clear)?;
        send(&ToPage::Clear {});
        Ok(())
    }

    /// A closing page does not wait for its worker, so a draft of usual size is saved at each key.
    fn pause_after(&self, bytes: usize) -> Duration {
        Duration::from_micros(bytes as u64).min(SAVE_INTERVAL)
    }
}
