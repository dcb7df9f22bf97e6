//! The page's voice, file dialog and downloads.

use std::cell::Cell;

use super::page::{ToPage, send};

thread_local! {
    static HAS_VOICE: Cell<bool> = const { Cell::new(false) };
    static IS_SPEAKING: Cell<bool> = const { Cell::new(false) };
}

pub fn note_voice(available: bool, speaking: bool) {
    HAS_VOICE.set(available);
    IS_SPEAKING.set(speaking);
}

#[derive(Default)]
pub struct Host {}

impl egui_agent::Host for Host {
    fn can_speak(&self) -> bool {
        HAS_VOICE.get()
    }

    fn speak(&mut self, text: &str, language: &str) {
        IS_SPEAKING.set(!text.is_empty());
        send(&ToPage::Speak { text, language });
    }

    fn stop_speaking(&mut self) {
        if IS_SPEAKING.get() {
            self.speak("", "");
        }
    }

    fn is_speaking(&mut self) -> bool {
        IS_SPEAKING.get()
    }

    fn choose_files(&mut self) -> bool {
        send(&ToPage::ChooseFiles {});
        true
    }

    fn can_save_file(&self) -> bool {
        true
    }

    fn save_file(&mut self, name: &str, text: &str) {
        send(&ToPage::Download { name, text });
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        egui_agent::Host::stop_speaking(self);
    }
}
