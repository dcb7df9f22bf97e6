//! Copying without HTTPS or loopback, where a page has no clipboard API and eframe does nothing.

use std::cell::Cell;

use egui::{Context, FullOutput, OutputCommand, Plugin, Ui};
use egui_agent::Texts;
use wasm_bindgen::prelude::*;
use web_sys::{ClipboardEvent, HtmlDocument};

use super::{context, listen, window};
use crate::bars::bar;

thread_local! {
    /// The text for the copy event that we have just caused.
    static TO_COPY: Cell<Option<String>> = const { Cell::new(None) };
    static WAS_REFUSED: Cell<bool> = const { Cell::new(false) };
}

pub struct PlainCopy;

impl Plugin for PlainCopy {
    fn debug_name(&self) -> &'static str {
        "plain copy"
    }

    fn output_hook(&mut self, _: &Context, output: &mut FullOutput) {
        output.platform_output.commands.retain_mut(|command| match command {
            OutputCommand::CopyText(text) if !window().is_secure_context() => {
                // This frame may run inside the user's own copy event, which must end first.
                let text = std::mem::take(text);
                let later = Closure::once_into_js(move || copy(text));
                _ = window().set_timeout_with_callback(later.unchecked_ref());
                false
            }
            _ => true,
        });
    }
}

fn copy(text: String) {
    TO_COPY.set(Some(text));
    if let Some(document) = window().document() {
        _ = document.unchecked_into::<HtmlDocument>().exec_command("copy");
    }
    WAS_REFUSED.set(TO_COPY.take().is_some());
    context().request_repaint();
}

pub fn answer_copy_events() {
    listen("copy", |event: ClipboardEvent| {
        let Some(text) = TO_COPY.take() else { return };
        event.stop_propagation();
        event.prevent_default();
        if event.clipboard_data().is_none_or(|data| data.set_data("text/plain", &text).is_err()) {
            TO_COPY.set(Some(text));
        }
    });
}

pub fn show_refusal(ui: &mut Ui, texts: &Texts) {
    if WAS_REFUSED.get()
        && bar(ui, "clipboard", texts.get("demo-copy-refused").into(), texts.get("demo-dismiss"))
    {
        WAS_REFUSED.set(false);
    }
}
