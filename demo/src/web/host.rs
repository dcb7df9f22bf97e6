//! The browser's voice and its downloads.

use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, HtmlAnchorElement, SpeechSynthesis, SpeechSynthesisUtterance, Url};

pub struct Host {
    speech: Option<SpeechSynthesis>,
    switcher: crate::projects::Switcher,
}

impl Host {
    pub fn new(switcher: crate::projects::Switcher) -> Self {
        let speech = web_sys::window().and_then(|window| window.speech_synthesis().ok());
        Self { speech: speech.filter(|speech| !speech.is_undefined()), switcher }
    }
}

impl egui_agent::Host for Host {
    /// Asked each time, as browsers load their voices late.
    fn can_speak(&self) -> bool {
        self.speech.as_ref().is_some_and(|speech| speech.get_voices().length() > 0)
    }

    fn speak(&mut self, text: &str, language: &str) {
        self.stop_speaking();
        let Some(speech) = &self.speech else { return };
        // Some voices give up in the middle of a long utterance.
        let lines = text.lines().filter(|line| !line.trim().is_empty());
        for utterance in lines.flat_map(SpeechSynthesisUtterance::new_with_text) {
            utterance.set_lang(language);
            speech.speak(&utterance);
        }
    }

    fn stop_speaking(&mut self) {
        if let Some(speech) = &self.speech {
            speech.cancel();
        }
    }

    fn is_speaking(&mut self) -> bool {
        self.speech.as_ref().is_some_and(|speech| speech.speaking() || speech.pending())
    }

    fn header(&mut self, ui: &mut egui::Ui) {
        self.switcher.show(ui);
    }

    fn can_save_file(&self) -> bool {
        true
    }

    fn save_file(&mut self, name: &str, text: &str) {
        // The browser reports a download that fails.
        let _ = download(name, text);
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        egui_agent::Host::stop_speaking(self);
    }
}

fn download(name: &str, text: &str) -> Result<(), JsValue> {
    let document = web_sys::window().and_then(|window| window.document()).ok_or("no document")?;
    let url = Url::create_object_url_with_blob(&Blob::new_with_str_sequence(
        &js_sys::Array::of1(&text.into()),
    )?)?;
    let link: HtmlAnchorElement = document.create_element("a")?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    Url::revoke_object_url(&url)
}
