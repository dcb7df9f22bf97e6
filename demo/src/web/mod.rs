//! The demo in a browser. It runs in a worker, to which the scripts in `web/page` pass the input,
//! so the page's own thread stays free however long a frame takes.

mod glyphs;
mod highlighter;
mod host;
mod input;
mod output;
mod pace;
mod page;
mod painter;
mod probe;
mod runner;
mod store;

use std::cell::RefCell;

use egui::{Key, KeyboardShortcut, Modifiers};
use egui_agent::opencode::OpenCode;
use egui_agent::{Action, Client};
use runner::Runner;
use wasm_bindgen::prelude::*;
use web_sys::{File, OffscreenCanvas};

use crate::launch::Server;

thread_local! {
    static RUNNER: RefCell<Option<Runner>> = const { RefCell::new(None) };
}

fn with_runner(work: impl FnOnce(&mut Runner)) {
    RUNNER.with_borrow_mut(|runner| runner.as_mut().map(work));
}

/// Runs the demo on the canvas. `start` is the JSON of a [`page::Start`].
#[wasm_bindgen]
pub fn start(canvas: OffscreenCanvas, start: &str) -> Result<(), JsValue> {
    pace::start(|| with_runner(Runner::frame));
    let start = serde_json::from_str(start).map_err(JsError::from)?;
    RUNNER.set(Some(Runner::new(canvas, start)?));
    Ok(())
}

/// Takes the JSON of a [`page::FromPage`].
#[wasm_bindgen]
pub fn receive(message: &str) -> Result<(), JsError> {
    let message = serde_json::from_str(message)?;
    with_runner(|runner| runner.receive(message));
    Ok(())
}

#[wasm_bindgen]
pub fn receive_files(files: Vec<File>) {
    with_runner(|runner| runner.receive_files(files.into_iter()));
}

/// A page cannot look for a service on the user's machine.
#[derive(Clone)]
pub enum Service {}

pub fn service(_directory: &str) -> Option<Server> {
    None
}

pub fn resolve_directory(directory: &str) -> String {
    directory.into()
}

pub fn equip(client: &mut Client) {
    client.set_host(host::Host::default());
    // Firefox keeps Mod+Shift+P for its private window.
    if page::scope().navigator().user_agent().is_ok_and(|agent| agent.contains("Firefox/")) {
        let keys = KeyboardShortcut::new(Modifiers::COMMAND, Key::P);
        client.set_shortcut(Action::CommandPalette, Some(keys));
    }
}

pub fn client(server: &Server) -> Client {
    Client::new(OpenCode::new(&server.address, &server.directory).password(&server.password))
}
