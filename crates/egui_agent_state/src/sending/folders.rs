//! A worktree can be removed under its sessions. An agent would make the folder again, outside
//! version control, so nothing is sent before the folder has been seen.

use super::{Outbox, Payload, SendId, Sending};
use crate::{
    Sessions, State,
    backend::{Capability, Error, ErrorKind, Request},
    connection::Need,
    model::Delivery,
};

impl Outbox {
    /// Lets the sends go on whose session has been moved out of a folder that is gone.
    pub(super) fn follow_moves(&mut self, sessions: &Sessions) {
        for send in &mut self.sends {
            let Some(folder) = sessions.get(&send.session).map(|it| &it.directory) else {
                continue;
            };
            let Some(lost) = send.lost_folder.take_if(|lost| lost != folder) else { continue };
            send.progress.is_due = !send.progress.is_paused;
            let (_, files) = send.payload.text_and_files();
            for path in files.iter_mut().filter_map(|file| file.path.as_mut()) {
                if path.strip_prefix(&lost).is_some_and(|rest| rest.starts_with(['/', '\\'])) {
                    path.replace_range(..lost.len(), folder);
                }
            }
            self.saved_revision += 1;
        }
    }
}

impl State {
    pub(super) fn doubts_folder(&self, send: &Sending) -> bool {
        let folder = self.directory_of(Some(&send.session)).unwrap_or_default();
        // The project may itself have been opened in a worktree.
        let is_main = self.sessions.worktree_of(folder).map(|it| it.is_main);
        let is_lasting =
            self.is_project_folder(folder) && is_main.unwrap_or(self.worktrees().is_empty());
        !send.progress.has_folder && !is_lasting && self.connection.backend_has(Capability::Files)
    }

    fn is_project_folder(&self, folder: &str) -> bool {
        self.connection.server().is_some_and(|server| server.directory == folder)
    }

    pub(super) fn look_for_folder(&mut self, send: &Sending) {
        let id = send.id;
        let folder = self.directory_of(Some(&send.session)).unwrap_or_default().to_owned();
        self.step(id, Request::ListFolder { path: folder.clone() }, move |state, listed| {
            match listed.map_err(|error| (error.kind, error)) {
                Err((ErrorKind::NotFound | ErrorKind::MissingDirectory, _)) => {
                    state.on_lost_folder(id, folder);
                }
                // It is there, though it cannot be listed.
                Ok(_) | Err((ErrorKind::TooLarge | ErrorKind::Refused, _)) => {
                    state.outbox.edit(id, |send| send.progress.has_folder = true);
                }
                Err((_, error)) => state.fail_send(id, error),
            }
        });
    }

    fn on_lost_folder(&mut self, id: SendId, folder: String) {
        self.connection.need(Need::Folder(folder.clone()));
        let Some(send) = self.outbox.get(id) else { return };
        let can_wait = !matches!(send.payload, Payload::Shell(_))
            && !send.progress.may_have_arrived
            && !self.outbox.is_uncreated(&send.session)
            && !self.is_project_folder(&folder)
            && [Capability::Queue, Capability::Worktrees].into_iter().all(|it| self.supports(it));
        if !can_wait {
            return self.fail_send(id, Error::new(ErrorKind::MissingDirectory, folder));
        }
        self.hold(id);
        self.outbox.edit(id, |send| {
            (send.delivery, send.lost_folder) = (Delivery::Queue, Some(folder));
        });
    }
}
