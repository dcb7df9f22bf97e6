//! The demo as a program with a window.

mod agent_choice;
mod editor;
mod host;
pub mod notifications;
mod starter;
mod store;
mod terminal;

use std::{
    env, fs,
    path::{self, Path, PathBuf},
    process::ExitCode,
};

pub use agent_choice::AgentChoice;
use clap::Parser;
use egui::ViewportBuilder;
pub use egui_agent::opencode::Service;
use egui_agent::{
    Client,
    acp::{Acp, KnownAgent},
    opencode::OpenCode,
};
pub use starter::Starter;
pub use store::Storage;
pub use terminal::Terminal;

use crate::{
    app::Demo,
    connection::Connection,
    launch::{Launch, Program, Server, Target, given},
    probe::Probe,
    projects::Switcher,
};

/// A client for OpenCode 2, and for any agent that speaks the Agent Client Protocol.
///
/// It connects to --url or starts --agent. Else it opens the project that it is started in, or the
/// last one, or a scripted playground. The password comes from
/// OPENCODE_PASSWORD or the Connect form.
#[derive(Parser)]
#[command(version, args_override_self = true)]
struct Flags {
    /// The server's address, such as localhost:4096
    #[arg(long)]
    url: Option<String>,
    /// The agent to start: claude, codex, gemini, opencode, vibe, or any "COMMAND ARGS"
    #[arg(long, value_name = "NAME", conflicts_with_all = ["url", "playground"])]
    agent: Option<String>,
    /// The project's folder on the server [default: the server's; for the service or an agent, this one]
    #[arg(long, value_name = "PATH")]
    directory: Option<String>,
    /// The session to open
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// The language, such as en or de [default: the one in the settings]
    #[arg(long, value_name = "TAG")]
    lang: Option<String>,
    /// Where drafts and settings are kept [default: egui_agent in your data folder]
    #[arg(long, value_name = "PATH")]
    state_dir: Option<PathBuf>,
    /// Open the scripted playground, even if a service runs
    #[arg(long, conflicts_with = "url")]
    playground: bool,
    /// Keep the text on screen in this file, for tests
    #[arg(long, hide = true)]
    probe: Option<PathBuf>,
}

impl Flags {
    fn folder(&self) -> Option<String> {
        let wants_service = self.url.is_none() && self.agent.is_none() && !self.playground;
        wants_service
            .then(|| resolve_directory(given(self.directory.as_ref()).as_deref().unwrap_or(".")))
    }

    fn target(&self) -> Option<Target> {
        let directory = given(self.directory.as_ref());
        if let Some(agent) = &self.agent {
            return Some(Target::Program(program(agent, &directory.unwrap_or_default())));
        }
        match &self.url {
            Some(url) => {
                let directory = resolve_directory(&directory.unwrap_or_default());
                let password = env::var("OPENCODE_PASSWORD").unwrap_or_default();
                Some(Target::Server(Server::new(url, &directory, &password)))
            }
            None if self.playground => Some(Target::Playground),
            None => Some(service(&directory?).map_or(Target::Playground, Target::Server)),
        }
    }
}

pub fn run() -> ExitCode {
    let flags = Flags::parse();
    env_logger::init();
    let launch = Launch {
        target: flags.target(),
        folder: flags.folder(),
        session: given(flags.session),
        language: given(flags.lang),
    };
    let state = flags
        .state_dir
        .unwrap_or_else(|| dirs::data_local_dir().unwrap_or_default().join("egui_agent"));
    let viewport = ViewportBuilder::default()
        .with_inner_size([1200.0, 800.0])
        .with_min_inner_size([390.0, 400.0]);
    let result = eframe::run_native(
        crate::attention::NAME,
        eframe::NativeOptions { viewport, dithering: false, ..Default::default() },
        Box::new(|creation| {
            Terminal::look_up(creation.egui_ctx.clone());
            if let Some(path) = flags.probe {
                Probe::install(&creation.egui_ctx, move |screen| {
                    // A reader must never find half of it.
                    let next = path.with_extension("next");
                    _ = fs::write(&next, screen).and_then(|()| fs::rename(&next, &path));
                });
            }
            Ok(Box::new(Demo::new(&creation.egui_ctx, launch, Storage(expand_home(&state)))))
        }),
    );
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("egui_agent_demo could not open its window: {error}");
            ExitCode::FAILURE
        }
    }
}

/// The user's running OpenCode service, for this project or else the current folder.
pub fn service(directory: &str) -> Option<Server> {
    let service = Service::discover()?;
    let directory = resolve_directory(given(Some(directory)).as_deref().unwrap_or("."));
    let server = Server::new(service.url(), &directory, "");
    Some(Server { service: Some(service), ..server })
}

/// An agent in this folder, or else the current one.
pub fn program(agent: &str, directory: &str) -> Program {
    let agent = KnownAgent::named(agent).map_or(agent.trim(), |known| known.name).into();
    let directory = expand_home(given(Some(directory)).as_deref().unwrap_or(".").as_ref());
    let directory = path::absolute(&directory).unwrap_or(directory);
    Program {
        agent,
        directory: directory.components().collect::<PathBuf>().to_string_lossy().into(),
    }
}

pub fn run_program(program: &Program, storage: &Storage) -> Client {
    let agent = Acp::new(&program.agent, &program.directory).env_remove("OPENCODE_PASSWORD");
    Client::new(agent.state_folder(storage.journals()))
}

/// Only a page has an address to keep up to date.
pub fn note_launch(_launch: &Launch) {}

pub fn equip(Connection { client, target, .. }: &mut Connection, switcher: Switcher) {
    let is_local = match target {
        Target::Server(server) => server.is_local(),
        other => matches!(other, Target::Program(_)),
    };
    client.set_host(host::Host::new(switcher, is_local));
}

/// Whether one starts a program in this folder in order to work on it.
pub fn is_project_folder(folder: &str) -> bool {
    let home = dirs::home_dir();
    Path::new(folder).ancestors().any(|it| Some(it) != home.as_deref() && it.join(".git").exists())
}

pub fn most_open_projects() -> usize {
    usize::MAX
}

pub fn client(server: &Server) -> Client {
    let Some(service) = &server.service else {
        return Client::new(
            OpenCode::new(&server.address, &server.directory).password(&server.password),
        );
    };
    Client::new(service.open(&server.directory))
}

/// Turns `.`, `~/project` and the like into what they mean here. A server could not know.
/// Any other path is the server's own and stays as it is.
pub fn resolve_directory(directory: &str) -> String {
    let path = expand_home(directory.as_ref());
    if Path::new(directory).has_root() || !path.is_dir() {
        return directory.into();
    }
    // On Windows the canonical form has a prefix that OpenCode does not use.
    let resolved = if cfg!(windows) { path::absolute(&path) } else { path.canonicalize() };
    resolved.unwrap_or(path).to_string_lossy().into()
}

/// The shell leaves a `~` alone after `=` and in quotes.
fn expand_home(path: &Path) -> PathBuf {
    let within = path.strip_prefix("~").ok().zip(dirs::home_dir());
    within.map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_relative_folders_that_exist_here_are_resolved() {
        assert_eq!(Path::new(&resolve_directory("src/..")), env::current_dir().unwrap());
        for path in ["", "/on/the/server/", r"D:\a%20b", "no such folder"] {
            assert_eq!(resolve_directory(path), path);
        }
    }
}
