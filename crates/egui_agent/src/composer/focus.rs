//! Brings what is typed anywhere in the view to the text field.

use egui::{Event, FocusDirection, ImeEvent, Key, Popup, Response, Ui};

use super::{Editor, keys::is_input};
use crate::base::keyboard::{ask_for_keyboard, grant_focus, is_reachable};

impl Editor<'_, '_> {
    /// Gives the field the focus if this pass's input calls for that, and says whether it has it.
    pub(super) fn takes_keys(&mut self, ui: &Ui) -> bool {
        let id = self.field_id();
        let focused = ui.memory(|memory| memory.focused());
        let is_loose = self.cx.gets_loose_keys(ui);
        if ui.input(|input| input.pointer.any_click()) {
            self.keep_typing_through_click(ui, focused == Some(id), is_loose);
        } else if focused != Some(id) && is_reachable(ui) {
            // egui drops the focus on Escape before any widget sees the key.
            let was_here = self.is_in_timeline(ui) || self.view.had_keys && focused.is_none();
            let wants_escape = !Popup::is_any_open(ui.ctx())
                && (was_here || is_loose && self.has_use_for_escape());
            let is_typed = |event: &Event| match event {
                // A space presses a button, and scrolls the timeline.
                Event::Text(text) => is_loose && (focused.is_none() || !text.trim().is_empty()),
                Event::Ime(ImeEvent::Commit(text) | ImeEvent::Preedit { text, .. }) => {
                    is_loose && !text.is_empty()
                }
                Event::Paste(_) | Event::PasteImage(_) => is_loose,
                Event::Key { key: Key::Escape, pressed: true, .. } => wants_escape,
                _ => false,
            };
            if ui.input(|input| input.events.clone()).iter().any(is_typed) {
                // `request_focus` would end a composition that has just begun.
                ui.memory_mut(|memory| {
                    memory.stop_text_input();
                    memory.move_focus(FocusDirection::Next);
                    memory.interested_in_focus(id, ui.layer_id());
                });
            }
        }
        grant_focus(ui, &mut self.view.wants_focus, id);
        ui.memory(|memory| memory.has_focus(id)) && ui.is_enabled()
    }

    /// Saves text that was typed in the same pass as a click, which takes the field's focus first.
    fn keep_typing_through_click(&mut self, ui: &Ui, has_focus: bool, is_loose: bool) {
        if !has_focus && !is_loose {
            return;
        }
        let (goes_on, mut is_after) = (self.cx.has_keys, false);
        let (mut before, mut after) = (String::new(), Vec::new());
        ui.input_mut(|input| {
            input.events.retain(|event| {
                match event {
                    Event::PointerButton { .. } => is_after = true,
                    Event::Text(text) if !is_after => {
                        before.push_str(text);
                        return false;
                    }
                    Event::Key { .. } if after.is_empty() => {}
                    _ if goes_on && is_input(event) => {
                        after.push(event.clone());
                        return false;
                    }
                    _ => {}
                }
                true
            });
        });
        if !before.is_empty() {
            let selection = self.selection();
            self.draft_mut().replace(selection, &before, None);
        }
        if !after.is_empty() {
            ui.ctx().request_repaint();
        }
        self.view.deferred.extend(after);
    }

    /// Keeps the input method on while typing would go to the composer, so that its first key is
    /// not lost. Not on a touch screen, where that would hold the keyboard open.
    pub(super) fn invite_composition(&self, ui: &Ui, field: &Response) {
        if self.cx.gets_loose_keys(ui) && !ui.input(|input| input.has_touch_screen()) {
            ask_for_keyboard(ui, field.interact_rect);
        }
    }
}
