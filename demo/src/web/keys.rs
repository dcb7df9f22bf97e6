//! Sharing the keyboard with the browser.

use egui::{Key, KeyboardShortcut, Modifiers};
use egui_agent::{Action, Client};
use web_sys::KeyboardEvent;

use super::{Shared, listen, window};

/// Firefox keeps Mod+Shift+P for its private window.
pub fn avoid_reserved(client: &mut Client) {
    if window().navigator().user_agent().is_ok_and(|agent| agent.contains("Firefox/")) {
        let keys = KeyboardShortcut::new(Modifiers::COMMAND, Key::P);
        client.set_shortcut(Action::CommandPalette, Some(keys));
    }
}

/// Keeps our shortcuts from the browser, where Ctrl+K would move the focus to the address bar.
pub fn keep_shortcuts(Shared(demo): Shared) {
    listen("keydown", move |event: KeyboardEvent| {
        let client = &demo.borrow().connection.client;
        let bound = Action::ALL.iter().filter_map(|action| client.shortcut(*action));
        let mut shortcuts = bound.chain([crate::help::KEY, crate::projects::KEY]);
        if shortcuts.any(|shortcut| matches(shortcut, &event)) {
            event.prevent_default();
        }
    });
}

fn matches(shortcut: KeyboardShortcut, event: &KeyboardEvent) -> bool {
    let KeyboardShortcut { modifiers, logical_key } = shortcut;
    // As in eframe, a key of a non-Latin layout counts by its place.
    let key = Key::from_name(&event.key()).or_else(|| Key::from_name(&event.code()));
    let command = event.ctrl_key() || event.meta_key();
    let is_function_key = matches!(event.key().as_bytes(), [b'F', _, ..]);
    key == Some(logical_key)
        && (command || event.alt_key() || is_function_key)
        && command == (modifiers.command || modifiers.ctrl || modifiers.mac_cmd)
        && (event.alt_key(), event.shift_key()) == (modifiers.alt, modifiers.shift)
}
