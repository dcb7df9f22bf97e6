//! Notices a paste for which the clipboard gave nothing.

use egui::{Event, Key};

/// egui swallows the press of Mod+V and reports only what it could read. So the key's release,
/// with neither a press nor a paste before it, is the one sign of a paste that failed.
#[derive(Default)]
pub struct PasteWatch {
    had_command: bool,
    had_effect: bool,
}

impl PasteWatch {
    /// Takes a frame's events, and says whether a paste has failed.
    pub fn has_failed(&mut self, events: &[Event]) -> bool {
        let mut has_failed = false;
        for event in events {
            match event {
                Event::ModifiersChanged(modifiers) => self.had_command |= modifiers.command,
                // An input method swallows presses too.
                Event::Text(_) | Event::Ime(_) => self.had_command = false,
                Event::Paste(_)
                | Event::PasteImage(_)
                | Event::Key { key: Key::V, pressed: true, .. } => self.had_effect = true,
                Event::Key { key: Key::V, modifiers, .. } => {
                    has_failed |= self.had_command && !self.had_effect;
                    *self = Self { had_command: modifiers.command, had_effect: false };
                }
                _ => {}
            }
        }
        has_failed
    }
}

#[cfg(test)]
mod tests {
    use egui::{ImeEvent, Modifiers};

    use super::*;

    #[test]
    fn only_a_release_that_nothing_explains_is_a_failed_paste() {
        let v = |pressed, modifiers| Event::Key {
            key: Key::V,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers,
        };
        let (command, none) = (Modifiers::COMMAND, Modifiers::NONE);
        let (hold, let_go) = (Event::ModifiersChanged(command), Event::ModifiersChanged(none));
        let paste = Event::Paste("text".into());
        let compose = Event::Ime(ImeEvent::Preedit { text: "v".into(), active_range_chars: None });
        let cases: [(&[&Event], usize); 6] = [
            (&[&hold, &v(false, command)], 1),
            (&[&hold, &let_go, &v(false, none)], 1),
            (&[&hold, &paste, &v(false, command), &v(false, command)], 1),
            (&[&hold, &paste, &hold, &let_go, &v(false, none)], 0),
            (&[&hold, &v(true, command), &v(false, command)], 0),
            (&[&hold, &let_go, &compose, &v(false, none)], 0),
        ];
        for (events, failures) in cases {
            let mut watch = PasteWatch::default();
            let failed =
                events.iter().filter(|&&event| watch.has_failed(std::slice::from_ref(event)));
            assert_eq!(failed.count(), failures, "{events:?}");
        }
    }
}
