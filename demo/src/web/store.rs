use wasm_bindgen::JsValue;
use web_sys::Storage;

use crate::saved::Store;

const PREFIX: &str = "egui_agent/";

/// The browser's local storage for this origin.
pub struct LocalStorage;

fn with_storage<T>(work: impl FnOnce(Storage) -> Result<T, JsValue>) -> Result<T, String> {
    let storage =
        || web_sys::window().map(|window| window.local_storage()).transpose().map(Option::flatten);
    storage().and_then(|storage| work(storage.ok_or("localStorage")?)).map_err(|error| {
        error.as_string().unwrap_or_else(|| js_sys::Error::from(error).name().into())
    })
}

impl Store for LocalStorage {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        with_storage(|storage| {
            Ok(storage.get_item(&format!("{PREFIX}{name}"))?.map(String::into_bytes))
        })
    }

    fn write(&self, name: &str, text: &str) -> Result<(), String> {
        with_storage(|storage| storage.set_item(&format!("{PREFIX}{name}"), text))
    }

    fn keep_aside(&self, name: &str) -> Result<String, String> {
        with_storage(|storage| {
            let key = format!("{PREFIX}{name}");
            let place = format!("egui_agent-kept/{name}-{}", js_sys::Date::now());
            storage.set_item(&place, &storage.get_item(&key)?.unwrap_or_default())?;
            storage.remove_item(&key)?;
            Ok(format!("localStorage[\"{place}\"]"))
        })
    }

    fn clear(&self) -> Result<(), String> {
        with_storage(|storage| {
            let keys = js_sys::Object::keys(&storage);
            let mut ours =
                keys.iter().filter_map(|key| key.as_string()).filter(|key| key.starts_with(PREFIX));
            ours.try_for_each(|key| storage.remove_item(&key))
        })
    }
}
