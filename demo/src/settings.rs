//! What the demo remembers across all servers and projects.

use std::{io, ops::RangeInclusive};

use egui::{Context, ThemePreference};
use egui_agent::Store;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    launch::{Server, Target},
    platform,
};

const TEXT_SIZES: RangeInclusive<f32> = 0.5..=3.0;

#[derive(Clone, PartialEq)]
pub struct Settings {
    /// None follows the system.
    pub language: Option<String>,
    pub theme: Theme,
    /// The factor for all sizes.
    pub text_size: f32,
    pub notifies: bool,
    pub connection: LastConnection,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    System,
    Light,
    Dark,
}

/// What was last chosen in the Connect form. It has no place for a password.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LastConnection {
    pub kind: Option<ConnectionKind>,
    /// The server and its folder. The form keeps them, also while something else is open.
    pub address: String,
    pub directory: String,
    /// The agent and its folder, which the form keeps in the same way.
    #[serde(default)]
    pub agent: String,
    #[serde(default)]
    pub agent_directory: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ConnectionKind {
    Playground,
    Server,
    Service,
    #[cfg(not(target_arch = "wasm32"))]
    Program,
}

impl LastConnection {
    pub fn set(&mut self, target: &Target) {
        self.kind = Some(match target {
            Target::Playground => ConnectionKind::Playground,
            #[cfg(not(target_arch = "wasm32"))]
            Target::Program(program) => {
                (self.agent, self.agent_directory) =
                    (program.agent.clone(), program.directory.clone());
                ConnectionKind::Program
            }
            Target::Server(server) => {
                self.directory.clone_from(&server.directory);
                if server.service.is_some() {
                    ConnectionKind::Service
                } else {
                    self.address.clone_from(&server.address);
                    ConnectionKind::Server
                }
            }
        });
    }

    pub fn of(target: &Target) -> Self {
        let mut described = Self::default();
        described.set(target);
        described
    }

    /// The project's folder; empty for the server's own.
    pub fn folder(&self) -> &str {
        match self.kind {
            Some(ConnectionKind::Server | ConnectionKind::Service) => &self.directory,
            _ => &self.agent_directory,
        }
    }

    /// The same server or agent in another folder.
    pub fn in_folder(&self, folder: &str) -> Self {
        Self { directory: folder.into(), agent_directory: folder.into(), ..self.clone() }
    }

    /// What to open when the launch names nothing.
    pub fn target(&self) -> Target {
        let server = match self.kind {
            None => platform::service(""),
            Some(ConnectionKind::Playground) => None,
            #[cfg(not(target_arch = "wasm32"))]
            Some(ConnectionKind::Program) => {
                return Target::Program(platform::program(&self.agent, &self.agent_directory));
            }
            Some(ConnectionKind::Server) => Some(Server::new(&self.address, &self.directory, "")),
            Some(ConnectionKind::Service) => platform::service(&self.directory),
        };
        server.map_or(Target::Playground, Target::Server)
    }
}

impl Default for Settings {
    fn default() -> Self {
        let connection = LastConnection::default();
        Self { language: None, theme: Theme::System, text_size: 1.0, notifies: true, connection }
    }
}

impl Settings {
    /// Saves each setting that differs from `stored`, and reads the others, which another window
    /// may have changed.
    pub fn sync(&mut self, stored: &mut Self, store: &mut impl Store) -> io::Result<()> {
        let Self { language, theme, text_size, notifies, connection } = Self::default();
        let outcomes = [
            sync_one(store, "language", &mut self.language, &mut stored.language, language),
            sync_one(store, "theme", &mut self.theme, &mut stored.theme, theme),
            sync_one(store, "text-size", &mut self.text_size, &mut stored.text_size, text_size),
            sync_one(store, "notifications", &mut self.notifies, &mut stored.notifies, notifies),
            sync_one(store, "connection", &mut self.connection, &mut stored.connection, connection),
        ];
        outcomes.into_iter().collect()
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

fn sync_one<T: Clone + PartialEq + Serialize + DeserializeOwned>(
    store: &mut impl Store,
    key: &str,
    own: &mut T,
    stored: &mut T,
    default: T,
) -> io::Result<()> {
    let name = format!("demo.{key}");
    if own != stored {
        store.write(&name, &serde_json::to_vec(own)?)?;
    } else {
        match store.read(&name)?.map_or(Ok(default), |bytes| serde_json::from_slice(&bytes)) {
            Ok(value) => *own = value,
            Err(error) => log::warn!("the setting {key} is ignored: {error}"),
        }
    }
    stored.clone_from(own);
    Ok(())
}
