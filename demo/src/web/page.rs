//! The messages between this worker and the page. `web/page/messages.d.ts` is their other side.

use std::collections::HashMap;

use js_sys::JSON;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use web_sys::DedicatedWorkerGlobalScope;

use super::input::Input;

pub fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

/// What the page knows when it starts.
#[derive(Deserialize)]
pub struct Start {
    pub query: String,
    pub fragment: String,
    /// Our entries in the local storage, or why it cannot be read.
    pub entries: Result<HashMap<String, String>, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum FromPage {
    Input(Input),
    Screen(Screen),
    /// The input before it may change what is saved. Asks for [`ToPage::Saved`].
    Edited {},
    Leaving {},
    Voice {
        available: bool,
        speaking: bool,
    },
    /// Another tab may have changed the local storage.
    Entries(Result<HashMap<String, String>, String>),
    Written {
        name: String,
        error: Option<String>,
    },
    NotKeptAside {
        name: String,
        detail: String,
    },
    NotCleared {
        detail: String,
    },
    /// Asks for [`ToPage::Shows`].
    Shows(String),
}

#[derive(Clone, Copy, Default, Deserialize)]
pub struct Screen {
    pub pixels: [u32; 2],
    pub scale: f32,
    pub dark: bool,
    pub hidden: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ToPage<'a> {
    /// The first frame is painted.
    Started {},
    Wishes(&'a Wishes),
    EndComposition {},
    Copy(&'a str),
    Open(&'a str),
    ChooseFiles {},
    Download {
        name: &'a str,
        text: &'a str,
    },
    /// No text stops the voice.
    Speak {
        text: &'a str,
        language: &'a str,
    },
    Write {
        name: &'a str,
        text: &'a str,
    },
    /// The writes so far hold this many more edits.
    Saved(u32),
    KeepAside {
        name: &'a str,
        place: &'a str,
    },
    Clear {},
    Probe(&'a str),
    Shows(bool),
}

/// What the page has to know before an event comes, since it cannot wait for an answer then.
#[derive(Default, PartialEq, Serialize)]
pub struct Wishes {
    pub cursor: &'static str,
    /// In CSS pixels, while a text field has the focus.
    pub caret: Option<[f32; 2]>,
    pub secret: bool,
    /// The browser must not act on these too: Ctrl+K would move the focus to its address bar.
    pub shortcuts: Vec<Shortcut>,
}

#[derive(PartialEq, Serialize)]
pub struct Shortcut {
    pub names: [&'static str; 2],
    pub command: bool,
    pub alt: bool,
    pub shift: bool,
}

pub fn send(message: &ToPage) {
    // Plain data to one's own page has no way to fail.
    let json = serde_json::to_string(message).unwrap_or_default();
    _ = JSON::parse(&json).and_then(|message| scope().post_message(&message));
}
