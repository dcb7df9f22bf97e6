use std::{cell::RefCell, rc::Rc};

use egui::{DroppedFileHandle, Id};
use egui_agent_state::drafts::AttachError;
use wasm_bindgen::{JsCast, JsValue, closure::Closure};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{ClipboardEvent, File};

use super::{Reader, Target};

pub fn choose_files(target: Target) {
    let chosen = rfd::AsyncFileDialog::new().pick_files();
    spawn_local(async move {
        let files = chosen.await.unwrap_or_default();
        read_all(target, files.iter().map(|file| file.inner().clone()).collect());
    });
}

pub fn read_dropped(target: Target, files: Vec<DroppedFileHandle>) {
    read_all(target, files.iter().filter_map(|file| file.web_file().cloned()).collect());
}

fn read_all(target: Target, files: Vec<File>) {
    let mut reader = target.begin();
    spawn_local(async move {
        for file in files {
            let data = read(&reader, &file).await;
            reader.deliver(file.name(), data);
        }
    });
}

async fn read(reader: &Reader, file: &File) -> Result<Vec<u8>, AttachError> {
    reader.check(file.size() as u64)?;
    let buffer = JsFuture::from(file.array_buffer()).await.map_err(|error: JsValue| {
        let message = js_sys::Reflect::get(&error, &JsValue::from_str("message")).ok();
        AttachError::Unreadable(message.and_then(|text| text.as_string()).unwrap_or_default())
    })?;
    Ok(js_sys::Uint8Array::new(&buffer).to_vec())
}

/// Takes files out of the page's paste events, of which eframe passes on only the text.
pub struct PasteListener {
    wanted: Rc<RefCell<Option<(Id, Target)>>>,
    listener: Closure<dyn FnMut(ClipboardEvent)>,
}

impl PasteListener {
    /// Sends files that are pasted while the widget with this id has the focus to the target.
    pub fn set(&self, wanted: Option<(Id, Target)>) {
        *self.wanted.borrow_mut() = wanted;
    }
}

impl Default for PasteListener {
    fn default() -> Self {
        let wanted = Rc::new(RefCell::new(None::<(Id, Target)>));
        let shared = Rc::clone(&wanted);
        let listener = Closure::<dyn FnMut(ClipboardEvent)>::new(move |event: ClipboardEvent| {
            let Some((id, target)) = shared.borrow().clone() else { return };
            let has_focus = target.ctx.input(|input| input.focused)
                && target.ctx.memory(|memory| memory.has_focus(id));
            let files = pasted_files(&event).unwrap_or_default();
            if has_focus && !files.is_empty() {
                event.prevent_default();
                event.stop_propagation();
                read_all(target, files);
            }
        });
        if let Some(window) = web_sys::window() {
            let callback = listener.as_ref().unchecked_ref();
            window.add_event_listener_with_callback_and_bool("paste", callback, true).ok();
        }
        Self { wanted, listener }
    }
}

impl Drop for PasteListener {
    fn drop(&mut self) {
        if let Some(window) = web_sys::window() {
            let callback = self.listener.as_ref().unchecked_ref();
            window.remove_event_listener_with_callback_and_bool("paste", callback, true).ok();
        }
    }
}

fn pasted_files(event: &ClipboardEvent) -> Option<Vec<File>> {
    let data = event.clipboard_data()?;
    // Office programs put a picture of copied text beside the text.
    let has = |format| data.get_data(format).is_ok_and(|text| !text.is_empty());
    let files = data.files().filter(|_| !(has("text/plain") && has("text/html")))?;
    Some((0..files.length()).filter_map(|index| files.get(index)).collect())
}
