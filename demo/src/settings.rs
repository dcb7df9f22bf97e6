//! What the demo remembers across all servers and projects.

use std::ops::RangeInclusive;

use egui::{Context, ThemePreference};
use egui_agent::state::Preferences;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
pub const TEXT_SIZES: RangeInclusive<f32> = 0.5..=3.0;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    version: u32,
    /// None follows the system.
    pub language: Option<String>,
    pub theme: Theme,
    /// The factor for all sizes.
    pub text_size: f32,
    /// What the Connect form was last sent with.
    pub address: String,
    pub directory: String,
    /// The library's preferences, less the environment variables: those stay with their project.
    pub preferences: Option<Preferences>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    System,
    Light,
    Dark,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            version: VERSION,
            language: None,
            theme: Theme::System,
            text_size: 1.0,
            address: String::new(),
            directory: String::new(),
            preferences: None,
        }
    }
}

impl Settings {
    /// None if the text is damaged or from a newer version.
    pub fn parse(text: &str) -> Option<Self> {
        serde_json::from_str(text).ok().filter(|settings: &Self| settings.version <= VERSION)
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    pub fn apply_look(&self, ctx: &Context) {
        ctx.set_theme(match self.theme {
            Theme::System => ThemePreference::System,
            Theme::Light => ThemePreference::Light,
            Theme::Dark => ThemePreference::Dark,
        });
        ctx.set_zoom_factor(self.text_size.clamp(*TEXT_SIZES.start(), *TEXT_SIZES.end()));
    }
}
