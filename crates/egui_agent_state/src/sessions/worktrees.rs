//! The project's checkouts, and moving a session between them.

use crate::{
    Sending, Sessions, State,
    backend::{Capability, Request},
    notices::Operation,
    sessions::{SessionId, Worktree},
};

impl Sessions {
    /// The innermost worktree that holds a folder. The server's paths may be of any system.
    pub fn worktree_of(&self, directory: &str) -> Option<&Worktree> {
        const SEPARATORS: [char; 2] = ['/', '\\'];
        let holds = |worktree: &&Worktree| {
            directory
                .strip_prefix(worktree.directory.trim_end_matches(SEPARATORS))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(SEPARATORS))
        };
        self.worktrees.iter().filter(holds).max_by_key(|worktree| worktree.directory.len())
    }
}

impl State {
    /// The project's checkouts, once they have been read.
    pub fn worktrees(&self) -> &[Worktree] {
        &self.sessions.worktrees
    }

    /// Whether a session is at rest: moving it would otherwise take a task or paused prompts along.
    /// The prompts of one that has [lost its folder](crate::parts::FilesRef::has_lost_folder) are waiting for that.
    pub fn can_move(&self, id: &SessionId) -> bool {
        self.supports(Capability::Worktrees)
            && self.connection.is_online()
            && self.sessions.get(id).is_some()
            && !self.sessions.is_busy(id)
            && !self.is_held_up(id)
            && (self.queue().waiting(id).next().is_none() || self.files().has_lost_folder(Some(id)))
            && !self.outbox.sends(id).any(Sending::is_moving)
    }

    /// Has a session work in another folder, if it [can](Self::can_move). A prompt that is sent
    /// meanwhile waits for that, and comes back unsent if it fails.
    pub fn move_session(&mut self, id: &SessionId, directory: String) {
        if self.can_move(id) && self.directory_of(Some(id)) != Some(&directory) {
            let request = Request::move_session(id.clone(), directory.clone());
            self.sessions_mut().write(Operation::Move(directory), id, request);
        }
    }
}
