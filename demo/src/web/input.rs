//! Turns the page's events into egui's.

use std::path::{Path, PathBuf};
use std::pin::Pin;
use std::sync::Arc;

use egui::{
    Context, DroppedFile, Event, HoveredFile, ImeEvent, Key, Modifiers, MouseWheelSource,
    MouseWheelUnit, PointerButton, Pos2, RawInput, TouchDeviceId, TouchId, TouchPhase, Vec2,
};
use send_wrapper::SendWrapper;
use serde::Deserialize;
use wasm_bindgen_futures::JsFuture;
use web_sys::File;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Input {
    /// Comes before the event in which they changed.
    Modifiers {
        alt: bool,
        ctrl: bool,
        shift: bool,
        meta: bool,
    },
    /// In CSS pixels. `button` and `mode` are numbered as in the DOM.
    Pointer {
        phase: Phase,
        at: [f32; 2],
        button: i8,
        touch: bool,
    },
    PointerGone {},
    Wheel {
        delta: [f32; 2],
        mode: u8,
    },
    Key {
        key: String,
        code: String,
        pressed: bool,
    },
    Text(String),
    /// Takes back this many characters, as a phone's keyboard does to correct a word.
    Erase(usize),
    Compose(String),
    Commit(String),
    Paste(String),
    Copy {},
    Cut {},
    Focus(bool),
    FilesHover(bool),
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    Down,
    Move,
    Up,
    Cancel,
}

/// The input for the next pass.
#[derive(Default)]
pub struct Inbox {
    pub raw: RawInput,
    modifiers: Modifiers,
    held: Vec<Key>,
}

impl Inbox {
    pub fn add(&mut self, ctx: &Context, input: Input) {
        let modifiers = self.modifiers;
        let event = match input {
            Input::Modifiers { alt, ctrl, shift, meta } => {
                // macOS sends no release for a key that was pressed with Command.
                if modifiers.mac_cmd && !meta {
                    for key in std::mem::take(&mut self.held) {
                        self.raw.events.push(key_event(key, None, false, modifiers));
                    }
                }
                self.modifiers =
                    Modifiers { alt, ctrl, shift, mac_cmd: meta, command: ctrl || meta };
                Event::ModifiersChanged(self.modifiers)
            }
            Input::Pointer { phase, at, button, touch } => {
                return self.add_pointer(phase, Pos2::from(at) / ctx.zoom_factor(), button, touch);
            }
            Input::PointerGone {} => Event::PointerGone,
            Input::Wheel { delta, mode } => Event::MouseWheel {
                unit: match mode {
                    1 => MouseWheelUnit::Line,
                    2 => MouseWheelUnit::Page,
                    _ => MouseWheelUnit::Point,
                },
                delta: -Vec2::from(delta),
                modifiers,
                phase: TouchPhase::Move,
                source: MouseWheelSource::Unknown,
            },
            Input::Key { key, code, pressed } => {
                // A key of a non-Latin layout counts by its place.
                let place = Key::from_name(&code);
                let Some(key) = Key::from_name(&key).or(place) else { return };
                self.held.retain(|held| *held != key);
                self.held.extend(pressed.then_some(key));
                key_event(key, place, pressed, modifiers)
            }
            Input::Text(text) => Event::Text(text),
            Input::Erase(before_chars) => {
                Event::Ime(ImeEvent::DeleteSurrounding { before_chars, after_chars: 0 })
            }
            Input::Compose(text) => {
                Event::Ime(ImeEvent::Preedit { text, active_range_chars: None })
            }
            Input::Commit(text) => Event::Ime(ImeEvent::Commit(text)),
            Input::Paste(text) => Event::Paste(text.replace("\r\n", "\n")),
            Input::Copy {} => Event::Copy,
            Input::Cut {} => Event::Cut,
            Input::Focus(focused) => {
                self.raw.focused = focused;
                Event::WindowFocused(focused)
            }
            Input::FilesHover(hover) => {
                self.raw.hovered_files = Vec::from_iter(hover.then(HoveredFile::default));
                return;
            }
        };
        self.raw.events.push(event);
    }

    fn add_pointer(&mut self, phase: Phase, pos: Pos2, button: i8, touch: bool) {
        let events = &mut self.raw.events;
        if touch {
            let phase = match phase {
                Phase::Down => TouchPhase::Start,
                Phase::Move => TouchPhase::Move,
                Phase::Up => TouchPhase::End,
                Phase::Cancel => TouchPhase::Cancel,
            };
            let (device_id, id) = (TouchDeviceId(0), TouchId(0));
            events.push(Event::Touch { device_id, id, phase, pos, force: None });
        }
        // Released far away, so that a cancelled press is no click.
        let pos = if phase == Phase::Cancel { Pos2::new(-1000.0, pos.y) } else { pos };
        events.push(Event::PointerMoved(pos));
        let button = match button {
            ..=0 => PointerButton::Primary,
            1 => PointerButton::Middle,
            2 => PointerButton::Secondary,
            _ => return,
        };
        if phase != Phase::Move {
            let (pressed, modifiers) = (phase == Phase::Down, self.modifiers);
            events.push(Event::PointerButton { pos, button, pressed, modifiers });
            events.extend((touch && !pressed).then_some(Event::PointerGone));
        }
    }

    /// Chosen and pasted files too reach the panels as dropped ones.
    pub fn add_file(&mut self, file: File) {
        let path = file.name().into();
        self.raw.dropped_files.push(Arc::new(PageFile { file: SendWrapper::new(file), path }));
    }
}

fn key_event(key: Key, physical_key: Option<Key>, pressed: bool, modifiers: Modifiers) -> Event {
    // egui finds out what repeats.
    Event::Key { key, physical_key, pressed, repeat: false, modifiers }
}

#[derive(Debug)]
struct PageFile {
    file: SendWrapper<File>,
    path: PathBuf,
}

impl DroppedFile for PageFile {
    fn path(&self) -> &Path {
        &self.path
    }

    fn bytes_async(&self) -> Pin<Box<dyn Future<Output = Result<Vec<u8>, String>> + '_>> {
        Box::pin(async {
            let buffer = JsFuture::from(self.file.array_buffer()).await;
            Ok(js_sys::Uint8Array::new(&buffer.map_err(|error| format!("{error:?}"))?).to_vec())
        })
    }

    fn web_file(&self) -> Option<&File> {
        Some(&self.file)
    }
}
