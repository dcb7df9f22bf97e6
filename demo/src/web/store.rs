//! The browser's storage for this origin.
//!
//! Records are in local storage, which takes a write even while the page closes. It is too small
//! for files, so their bytes are in IndexedDB, and an empty entry here says that they have arrived.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::io;
use std::rc::Rc;
use std::time::Duration;

use egui_agent::Store;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::StorageEvent;

use super::{context, database, listen, window};
use crate::saved::is_file;

const PREFIX: &str = "egui_agent/";

type TaskResult = io::Result<Option<Vec<u8>>>;

pub struct Storage(Rc<Shared>);

#[derive(Default)]
struct Shared {
    /// The reads and writes of files by name, with the outcome of those that have ended.
    reads: Tasks,
    writes: Tasks,
    has_news: Cell<bool>,
    has_asked_to_persist: Cell<bool>,
}

type Tasks = Rc<RefCell<HashMap<String, Option<TaskResult>>>>;

impl Shared {
    fn announce(&self) {
        self.has_news.set(true);
        context().request_repaint();
    }
}

impl Storage {
    /// The time between two saves. Leaving the page saves at once.
    pub const PAUSE: Duration = Duration::from_millis(250);

    pub fn open() -> Self {
        let shared = Rc::new(Shared::default());
        let listener = Rc::clone(&shared);
        listen("storage", move |event: StorageEvent| {
            if event.key().is_none_or(|key| key.starts_with(PREFIX)) {
                listener.announce();
            }
        });
        Self(shared)
    }

    /// Whether another tab has written, or a file's read or write has ended, since the last call.
    pub fn take_news(&mut self) -> bool {
        self.0.has_news.take()
    }

    /// Moves the record to a name that nothing reads or clears, and says where it is now.
    pub fn keep_aside(&mut self, name: &str) -> io::Result<String> {
        let place = format!("egui_agent-kept/{name}-{}", js_sys::Date::now());
        local(|local| {
            local.set_item(&place, &local.get_item(&key(name))?.unwrap_or_default())?;
            local.remove_item(&key(name))
        })?;
        Ok(format!("localStorage[\"{place}\"]"))
    }

    pub fn clear(&mut self) -> io::Result<()> {
        self.names()?.iter().try_for_each(|name| local(|local| local.remove_item(&key(name))))?;
        in_background(database::clear());
        Ok(())
    }

    /// Always false, since a page cannot start an agent.
    pub fn has_journals(&self) -> bool {
        false
    }

    pub fn remove_journals(&self) -> io::Result<usize> {
        Ok(0)
    }

    /// The outcome of the task for this name. The first call starts it, and until it has ended
    /// the answer is `WouldBlock`.
    fn poll<F: Future<Output = TaskResult> + 'static>(
        &self,
        tasks: &Tasks,
        name: &str,
        start: impl FnOnce(String) -> F,
    ) -> TaskResult {
        let known = tasks.borrow_mut().remove(name);
        if let Some(Some(outcome)) = known {
            return outcome;
        }
        tasks.borrow_mut().insert(name.into(), None);
        if known.is_none() {
            let (shared, tasks, name) = (Rc::clone(&self.0), Rc::clone(tasks), name.to_owned());
            let task = start(name.clone());
            spawn_local(async move {
                let outcome = task.await;
                tasks.borrow_mut().insert(name, Some(outcome));
                shared.announce();
            });
        }
        Err(io::ErrorKind::WouldBlock.into())
    }
}

impl Store for Storage {
    fn names(&mut self) -> io::Result<Vec<String>> {
        // These files are listed from now on, so nobody will ask how their write went.
        self.0.writes.borrow_mut().retain(|_, outcome| !matches!(outcome, Some(Ok(_))));
        let keys = local(|local| Ok(js_sys::Object::keys(local)))?;
        Ok(keys
            .iter()
            .filter_map(|key| Some(key.as_string()?.strip_prefix(PREFIX)?.into()))
            .collect())
    }

    fn read(&mut self, name: &str) -> TaskResult {
        match local(|local| local.get_item(&key(name)))? {
            Some(_) if is_file(name) => self.poll(&self.0.reads, name, database::get),
            text => Ok(text.map(String::into_bytes)),
        }
    }

    fn write(&mut self, name: &str, value: &[u8]) -> io::Result<()> {
        if name.contains(".draft.") && !self.0.has_asked_to_persist.replace(true) {
            ask_to_persist();
        }
        if !is_file(name) {
            return local(|local| local.set_item(&key(name), &String::from_utf8_lossy(value)));
        }
        let start = |name: String| {
            let bytes = js_sys::Uint8Array::from(value);
            async move {
                database::put(&name, bytes).await?;
                local(|local| local.set_item(&key(&name), "")).map(|()| None)
            }
        };
        self.poll(&self.0.writes, name, start).map(drop)
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        local(|local| local.remove_item(&key(name)))?;
        if is_file(name) {
            in_background(database::delete(name.into()));
        }
        Ok(())
    }
}

/// Asks the browser to keep our storage when it lacks room. Some browsers ask their user.
fn ask_to_persist() {
    // Without HTTPS or loopback there is nobody to ask.
    let manager = window().navigator().storage();
    if !manager.is_undefined()
        && let Ok(answer) = manager.persist()
    {
        spawn_local(async {
            let answer = JsFuture::from(answer).await;
            log::debug!("persistent storage: {answer:?}");
        });
    }
}

fn key(name: &str) -> String {
    format!("{PREFIX}{name}")
}

fn local<T>(work: impl FnOnce(&web_sys::Storage) -> Result<T, JsValue>) -> io::Result<T> {
    let outcome = window().local_storage().and_then(|local| work(&local.ok_or("localStorage")?));
    outcome.map_err(|error| {
        io::Error::other(
            error.as_string().unwrap_or_else(|| js_sys::Error::from(error).name().into()),
        )
    })
}

fn in_background(removal: impl Future<Output = io::Result<()>> + 'static) {
    spawn_local(async {
        if let Err(error) = removal.await {
            log::warn!("a saved file could not be removed: {error}");
        }
    });
}
