//! Keeping state between runs without ever overwriting what could not be read.

use std::rc::Rc;
use std::time::Duration;

use egui::Context;
use egui_agent::Texts;
use web_time::Instant;

/// The most typing that a crash can lose.
pub const SAVE_INTERVAL: Duration = Duration::from_secs(2);

/// Named entries: files natively, local storage in a browser. Errors are details to show.
pub trait Store {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, String>;
    /// Replaces the entry whole or not at all.
    fn write(&self, name: &str, text: &str) -> Result<(), String>;
    /// Moves the entry to an unused name, and says where it is now.
    fn keep_aside(&self, name: &str) -> Result<String, String>;
    /// Removes all entries but those kept aside.
    fn clear(&self) -> Result<(), String>;
}

#[derive(Clone, Debug, PartialEq)]
pub enum Problem {
    KeptAside { place: String },
    Unreadable { detail: String },
    NotSaved { detail: String },
    NotCleared { detail: String },
}

impl Problem {
    pub fn message(&self, texts: &Texts) -> String {
        match self {
            Self::KeptAside { place } => {
                texts.with("demo-state-kept-aside", &[("place", place.as_str().into())])
            }
            Self::Unreadable { detail } => {
                texts.with("demo-state-unreadable", &[("detail", detail.as_str().into())])
            }
            Self::NotSaved { detail } => {
                texts.with("demo-state-not-saved", &[("detail", detail.as_str().into())])
            }
            Self::NotCleared { detail } => {
                texts.with("demo-state-not-cleared", &[("detail", detail.as_str().into())])
            }
        }
    }
}

/// One entry of a store, written soon after its source changes.
pub struct Slot {
    store: Rc<dyn Store>,
    name: String,
    /// The entry holds something that could be neither read nor moved.
    locked: bool,
    changed: bool,
    pauses_until: Option<Instant>,
    pub problem: Option<Problem>,
}

impl Slot {
    /// Hands the entry, if there is one, to `accept`, and keeps it aside if that says no.
    pub fn open(store: Rc<dyn Store>, name: String, accept: impl FnOnce(&str) -> bool) -> Self {
        let problem = store
            .read(&name)
            .and_then(|bytes| match bytes {
                Some(bytes) if !str::from_utf8(&bytes).is_ok_and(accept) => {
                    store.keep_aside(&name).map(|place| Some(Problem::KeptAside { place }))
                }
                _ => Ok(None),
            })
            .unwrap_or_else(|detail| Some(Problem::Unreadable { detail }));
        let locked = matches!(problem, Some(Problem::Unreadable { .. }));
        Self { store, name, locked, changed: false, pauses_until: None, problem }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn set_changed(&mut self, changed: bool) {
        self.changed = changed;
    }

    /// Has a write that failed made again.
    pub fn retry(&mut self) {
        self.changed |= matches!(self.problem, Some(Problem::NotSaved { .. }));
    }

    /// Writes a change at once after a quiet spell, and else when the pause is over.
    pub fn save_when_due(&mut self, ctx: &Context, text: impl FnOnce() -> String) {
        if !self.changed {
            return;
        }
        if let Some(wait) =
            self.pauses_until.and_then(|end| end.checked_duration_since(Instant::now()))
        {
            return ctx.request_repaint_after(wait);
        }
        self.save(text);
        if self.problem.is_some() {
            ctx.request_repaint();
        }
    }

    pub fn save(&mut self, text: impl FnOnce() -> String) {
        if !std::mem::take(&mut self.changed) || self.locked {
            return;
        }
        let text = text();
        self.pauses_until = Some(Instant::now() + SAVE_INTERVAL);
        self.note_write(self.store.write(&self.name, &text));
    }

    pub fn note_write(&mut self, outcome: Result<(), String>) {
        match outcome {
            Ok(()) => {
                _ = self.problem.take_if(|problem| matches!(problem, Problem::NotSaved { .. }))
            }
            Err(detail) => self.problem = Some(Problem::NotSaved { detail }),
        }
    }
}
