//! The demo as a web page.

mod highlighter;
mod host;
mod painter;
mod probe;
mod store;

use std::rc::Rc;

use eframe::WebRunner;
use eframe::egui::{Key, KeyboardShortcut};
use egui_agent::opencode::OpenCode;
use egui_agent::{Action, Client};
use wasm_bindgen::prelude::*;
use web_sys::{HtmlCanvasElement, KeyboardEvent, Worker};

use crate::app::Demo;
use crate::launch::{Launch, Server, parameter};

pub use host::Host;

/// Runs the demo with input from the canvas, as the page's `?query` and `#fragment` ask.
#[wasm_bindgen]
pub async fn start(
    canvas: HtmlCanvasElement,
    painter: Worker,
    query: String,
    fragment: String,
) -> Result<(), JsValue> {
    let runner = WebRunner::new();
    let create: eframe::AppCreator<'_> = Box::new(move |creation| {
        match parameter(&query, "probe").as_deref() {
            Some("text") => probe::answer_questions(&creation.egui_ctx),
            Some(_) => probe::report_changes(&creation.egui_ctx),
            None => {}
        }
        painter::install(&creation.egui_ctx, painter);
        highlighter::install(&creation.egui_ctx);
        let launch = Launch::from_page(&query, &fragment);
        Ok(Box::new(Demo::new(&creation.egui_ctx, launch, Rc::new(store::LocalStorage))))
    });
    runner.start(canvas, eframe::WebOptions::default(), create).await?;
    keep_shortcuts(runner)
}

/// eframe lets the browser act on most shortcuts too: Ctrl+K would move the focus to its address bar.
fn keep_shortcuts(runner: WebRunner) -> Result<(), JsValue> {
    let listener = Closure::<dyn Fn(KeyboardEvent)>::new(move |event: KeyboardEvent| {
        let is_ours = runner.app_mut::<Demo>().is_some_and(|demo| {
            let mut shortcuts =
                Action::ALL.iter().filter_map(|action| demo.connection.client.shortcut(*action));
            shortcuts.any(|shortcut| matches(shortcut, &event))
        });
        if is_ours {
            event.prevent_default();
        }
    });
    let window = web_sys::window().ok_or("no window")?;
    window.add_event_listener_with_callback_and_bool(
        "keydown",
        listener.into_js_value().unchecked_ref(),
        true,
    )
}

fn matches(shortcut: KeyboardShortcut, event: &KeyboardEvent) -> bool {
    let KeyboardShortcut { modifiers, logical_key } = shortcut;
    // As in eframe, a key of a non-Latin layout counts by its place.
    let key = Key::from_name(&event.key()).or_else(|| Key::from_name(&event.code()));
    let command = event.ctrl_key() || event.meta_key();
    key == Some(logical_key)
        && (command || event.alt_key())
        && command == (modifiers.command || modifiers.ctrl || modifiers.mac_cmd)
        && (event.alt_key(), event.shift_key()) == (modifiers.alt, modifiers.shift)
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

pub fn client(server: &Server) -> Client {
    Client::new(OpenCode::new(&server.address, &server.directory).password(&server.password))
}
