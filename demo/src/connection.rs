//! One client with its view.

use egui_agent::{
    Client, View,
    backend::{ErrorKind, Read, ServerInfo},
    model::SessionId,
    state::{Link, Ticket},
};
use egui_agent_playground::Playground;

use crate::{
    actions::DemoAction,
    launch::Target,
    platform::{self, Storage},
    projects::Switcher,
    saved::Saver,
};

pub struct Connection {
    pub target: Target,
    pub client: Client,
    pub view: View,
    /// Entries in the old format that the client has taken over.
    pub old_entries: Vec<String>,
    /// The session to show in place of the saved one.
    pub first_session: Option<SessionId>,
    pub listing: Listing,
    /// The saved drafts are still being read.
    pub is_restoring: bool,
    /// The client's revision when it last had nothing to lose.
    safe_revision: Option<u64>,
    folder_check: Option<Ticket>,
    was_folder_missing: bool,
    /// The client still needs the terminal's variables, which only the user's own service gets.
    #[cfg(not(target_arch = "wasm32"))]
    awaits_variables: bool,
}

/// Whether a connection is in the list of projects.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    /// It is added once it has worked.
    Due,
    Done,
    /// It only serves to choose a project, and is never listed.
    #[cfg(not(target_arch = "wasm32"))]
    Never,
}

impl Connection {
    #[cfg_attr(
        target_arch = "wasm32",
        expect(unused_variables, reason = "a page starts no program")
    )]
    pub fn new(target: Target, storage: &Storage) -> Self {
        let client = match &target {
            Target::Playground => Client::new(Playground::new()),
            Target::Server(server) => platform::client(server),
            #[cfg(not(target_arch = "wasm32"))]
            Target::Program(program) => platform::run_program(program, storage),
        };
        Self {
            #[cfg(not(target_arch = "wasm32"))]
            awaits_variables: matches!(&target, Target::Server(it) if it.service.is_some()),
            folder_check: None,
            was_folder_missing: false,
            target,
            safe_revision: Some(client.saved_revision()),
            client,
            view: View::default(),
            old_entries: Vec::new(),
            first_session: None,
            listing: Listing::Due,
            is_restoring: true,
        }
    }

    /// Gives a new connection the demo's additions and its unsaved work.
    pub fn equip(&mut self, switcher: &Switcher, saver: &mut Saver) {
        platform::equip(self, switcher.clone());
        DemoAction::add_all(&mut self.client);
        saver.prepare(self);
    }

    /// What the server or the agent has said about itself, once it has been reached.
    pub fn reached(&self) -> Option<&ServerInfo> {
        self.client.state().connection().server()
    }

    /// Takes in the results of the checks that ran in the background.
    pub fn follow(&mut self) {
        if let Some(listing) = self.folder_check.as_ref().and_then(Ticket::take) {
            self.was_folder_missing = listing.is_err_and(|it| {
                matches!(it.kind, ErrorKind::NotFound | ErrorKind::MissingDirectory)
            });
        }
        // Going offline clears this, since the next connect checks the folder itself.
        self.was_folder_missing &= *self.client.state().link() == Link::Online;
        #[cfg(not(target_arch = "wasm32"))]
        if let Some(terminal) = platform::Terminal::known()
            && std::mem::take(&mut self.awaits_variables)
        {
            self.client.set_base_environment(terminal.variables.clone().into_iter().collect());
        }
    }

    /// Asks whether the project's folder still exists, since no event reports its removal.
    pub fn check_folder(&mut self) {
        let is_online = *self.client.state().link() == Link::Online;
        if let Some(server) = self.reached().filter(|_| is_online && self.is_project()) {
            let read = Read::list_folder(server.directory.clone());
            self.folder_check = Some(self.client.state_mut().fetch(read));
        }
    }

    /// The project's folder, if that has been reached and is gone now.
    pub fn lost_folder(&self) -> Option<&str> {
        let is_gone = self.was_folder_missing || self.fails_with(ErrorKind::MissingDirectory);
        Some(&self.reached().filter(|_| is_gone)?.directory)
    }

    /// The project's folder, if this machine has it too.
    pub fn local_folder(&self) -> Option<&str> {
        let named = match &self.target {
            Target::Playground => return None,
            Target::Server(server) => &server.directory,
            #[cfg(not(target_arch = "wasm32"))]
            Target::Program(program) => &program.directory,
        };
        let folder = self.reached().map_or(named, |server| &server.directory);
        std::path::Path::new(folder).is_dir().then_some(folder)
    }

    pub fn lacks_password(&self) -> bool {
        self.fails_with(ErrorKind::Unauthorized)
    }

    fn fails_with(&self, kind: ErrorKind) -> bool {
        matches!(self.client.state().link(), Link::Offline { error, .. } if error.kind == kind)
    }

    /// Whether dropping it would end a task. A server goes on by itself.
    pub fn has_working_agent(&self) -> bool {
        !matches!(self.target, Target::Playground | Target::Server(_))
            && self.client.state().sessions().busy().next().is_some()
    }

    /// Whether it stays connected while another project is shown.
    pub fn is_project(&self) -> bool {
        let has_worked = !matches!(self.target, Target::Playground) && self.reached().is_some();
        has_worked && matches!(self.listing, Listing::Due | Listing::Done)
    }

    pub fn needs_sync(&self) -> bool {
        self.client.needs_sync(&self.view) || self.listing == Listing::Due && self.is_project()
    }

    pub fn has_unsaved(&self) -> bool {
        self.safe_revision
            .is_none_or(|safe| !self.is_restoring && safe != self.client.saved_revision())
    }

    /// Takes over the work of an earlier connection to this project that could not be saved.
    pub fn take_over(&mut self, earlier: &Self) {
        _ = self.client.restore(&earlier.client.save(&earlier.view), &mut self.view);
        self.safe_revision = None;
    }

    pub fn note_sync(&mut self, has_succeeded: bool, is_pending: bool) {
        if has_succeeded {
            self.safe_revision = Some(self.client.saved_revision());
        }
        if is_pending || !std::mem::take(&mut self.is_restoring) {
            return;
        }
        // The playground forgets its sessions when it closes.
        if self.first_session.is_some() || matches!(self.target, Target::Playground) {
            self.view = View::default();
            self.view.select(self.first_session.take());
        }
    }
}
