//! Keeps the settings and each connection's work in a storage that other windows use too.

mod listed;
mod migration;
mod problem;
mod project;

use std::{io, mem, time::Duration};

use egui_agent::{RestoreError, SyncError};
use web_time::Instant;

use self::problem::Problem;
pub use self::project::{Project, is_file};
use crate::{connection::Connection, platform::Storage, settings::Settings};

const RETRY_PAUSE: Duration = Duration::from_secs(2);

pub struct Saver {
    storage: Storage,
    /// The settings as the storage last had them.
    stored_settings: Settings,
    /// Connections that the user has left, until their work is saved.
    left: Vec<Connection>,
    pauses_until: Instant,
    /// Why the last sync failed, and whether the user has dismissed that.
    failure: Option<(Problem, bool)>,
    notice: Option<Problem>,
}

impl Saver {
    /// Starts saving to `storage`, and returns the settings that it holds.
    pub fn open(storage: Storage) -> (Self, Settings) {
        let mut saver = Self {
            storage,
            stored_settings: Settings::default(),
            left: Vec::new(),
            pauses_until: Instant::now(),
            failure: None,
            notice: None,
        };
        let mut settings = saver.old_settings().unwrap_or_default();
        // The first sync meets the same failure, and reports it.
        _ = settings.sync(&mut saver.stored_settings, &mut saver.storage);
        (saver, settings)
    }

    pub fn storage(&self) -> &Storage {
        &self.storage
    }

    /// Gives a new connection the work that is not yet among its project's records.
    pub fn prepare(&mut self, connection: &mut Connection) {
        self.restore_old_state(connection);
        let name = connection.target.state_name();
        for left in self.left.extract_if(.., |left| left.target.state_name() == name) {
            connection.take_over(&left);
        }
    }

    /// Goes on trying to save a connection that is no longer shown.
    pub fn leave(&mut self, connection: Connection) {
        self.left.extend(Some(connection).filter(Connection::has_unsaved));
    }

    pub fn has_left_work(&self) -> bool {
        !self.left.is_empty()
    }

    /// Whether another window has saved, or the storage has finished something in the background.
    pub fn take_news(&mut self) -> bool {
        self.storage.take_news()
    }

    /// How long until it is time to save; `None` if there is nothing to save. That is at once after
    /// a quiet time, and otherwise when the pause is over.
    pub fn due_in(&self, settings: &Settings, needs_sync: bool) -> Option<Duration> {
        let has_work = needs_sync || self.failure.is_some() || self.has_left_work();
        (has_work || *settings != self.stored_settings)
            .then(|| self.pauses_until.saturating_duration_since(Instant::now()))
    }

    /// Saves what has changed, and takes in what other windows have saved.
    pub fn sync(
        &mut self,
        settings: &mut Settings,
        connection: &mut Connection,
        others: &mut [Connection],
    ) {
        let mut outcomes = vec![settings.sync(&mut self.stored_settings, &mut self.storage)];
        for mut left in mem::take(&mut self.left) {
            outcomes.push(self.sync_connection(&mut left));
            self.leave(left);
        }
        outcomes.extend(
            others.iter_mut().filter(|it| it.needs_sync()).map(|it| self.sync_connection(it)),
        );
        outcomes.push(self.sync_connection(connection));
        if outcomes.iter().all(Result::is_ok) {
            outcomes.push(self.remove_old_state(connection));
        }

        let mut errors = outcomes.into_iter().filter_map(Result::err).peekable();
        if errors.peek().is_none() {
            self.failure = None;
        } else if let Some(error) = errors.find(|error| !is_pending(error)) {
            log::warn!("saving failed: {error}");
            let is_dismissed = self.failure.as_ref().is_some_and(|(_, dismissed)| *dismissed);
            self.failure = Some((Problem::NotSaved(error.to_string()), is_dismissed));
        }
        let pause = if self.failure.is_some() { RETRY_PAUSE } else { Storage::PAUSE };
        self.pauses_until = Instant::now() + pause;
    }

    fn sync_connection(&mut self, connection: &mut Connection) -> io::Result<()> {
        let mut project = Project::new(&mut self.storage, &connection.target);
        let outcome = match connection.client.sync(&mut project, &mut connection.view) {
            Ok(()) => Ok(()),
            Err(SyncError::Store(error)) => Err(error),
            Err(SyncError::Unreadable(name, error)) => {
                let name = project.full_name(&name);
                match error {
                    // A newer version may be running beside this one.
                    RestoreError::Newer(_) => self.notice = Some(Problem::Newer),
                    _ => self.keep_aside(&name),
                }
                // A sync reports one damaged record at a time, so look for the next.
                return self.sync_connection(connection);
            }
            Err(error) => Err(io::Error::other(error)),
        };
        connection.note_sync(outcome.is_ok(), outcome.as_ref().is_err_and(is_pending));
        outcome.and_then(|()| self.list(connection))
    }

    fn keep_aside(&mut self, name: &str) {
        self.notice = Some(match self.storage.keep_aside(name) {
            Ok(place) => Problem::KeptAside(place),
            Err(error) => Problem::Unreadable(error.to_string()),
        });
    }

    /// Removes the work and the settings of all projects, and says whether it could.
    pub fn clear(&mut self) -> bool {
        let outcome = self.storage.clear();
        if outcome.is_ok() {
            self.left.clear();
            self.stored_settings = Settings::default();
        }
        self.notice = outcome.err().map(|error| Problem::NotCleared(error.to_string()));
        self.notice.is_none()
    }

    pub fn remove_journals(&mut self) {
        self.notice = match self.storage.remove_journals() {
            Ok(0) => None,
            Ok(count) => Some(Problem::JournalsInUse(count)),
            Err(error) => Some(Problem::NotCleared(error.to_string())),
        };
    }

    pub fn problem(&self) -> Option<&Problem> {
        match &self.failure {
            Some((failure, false)) => Some(failure),
            _ => self.notice.as_ref(),
        }
    }

    pub fn dismiss_problem(&mut self) {
        match &mut self.failure {
            Some((_, is_dismissed @ false)) => *is_dismissed = true,
            _ => self.notice = None,
        }
    }
}

/// Whether the storage is still working in the background. It reports news when it is done.
fn is_pending(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::WouldBlock
}
