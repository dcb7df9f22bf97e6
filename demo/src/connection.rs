//! One client with its view.

use egui_agent::{Client, View, model::SessionId};
use egui_agent_playground::Playground;

use crate::{
    launch::Target,
    platform::{self, Storage},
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
    is_restoring: bool,
    /// The client's revision when it last had nothing to lose.
    safe_revision: Option<u64>,
}

/// Whether a connection is in the list of projects.
#[derive(Clone, Copy, PartialEq)]
pub enum Listing {
    /// It is added once it has worked.
    Due,
    Done,
    /// It is no project, and only serves to choose one.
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

    /// Whether it goes on while another project is shown.
    pub fn is_project(&self) -> bool {
        let has_worked =
            !matches!(self.target, Target::Playground) && self.client.state().server().is_some();
        has_worked && matches!(self.listing, Listing::Due | Listing::Done)
    }

    pub fn needs_sync(&self) -> bool {
        self.client.needs_sync(&self.view) || self.listing == Listing::Due && self.is_project()
    }

    /// Whether the saved drafts are still being read.
    pub fn is_restoring(&self) -> bool {
        self.is_restoring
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
