//! The demo's own entries in the command palette.

use egui_agent::{Client, HostAction};

use crate::settings::Theme;

#[derive(Clone, Copy)]
pub enum DemoAction {
    Theme(Theme),
    Language(Option<&'static str>),
    Connect,
    Projects,
    Help,
}

/// Each action with the Fluent id of its label, which is also its own id.
const ALL: [(&str, DemoAction); 9] = [
    ("demo-action-theme-system", DemoAction::Theme(Theme::System)),
    ("demo-action-theme-light", DemoAction::Theme(Theme::Light)),
    ("demo-action-theme-dark", DemoAction::Theme(Theme::Dark)),
    ("demo-action-language-system", DemoAction::Language(None)),
    ("demo-action-language-english", DemoAction::Language(Some("en-US"))),
    ("demo-action-language-german", DemoAction::Language(Some("de"))),
    ("demo-action-connect", DemoAction::Connect),
    ("demo-action-projects", DemoAction::Projects),
    ("demo-help", DemoAction::Help),
];

impl DemoAction {
    pub fn add_all(client: &mut Client) {
        ALL.iter().for_each(|(id, _)| client.add_action(HostAction::palette(*id, *id)));
    }

    pub fn named(id: &str) -> Option<Self> {
        ALL.iter().find(|(name, _)| *name == id).map(|(_, action)| *action)
    }
}
