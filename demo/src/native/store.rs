//! The folder with the saved state.

use std::fs::{self, DirEntry};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use egui_agent::{Store, acp::Acp};

use crate::saved::is_file;

/// The folder may be one with the user's other files in it, so ours have these endings.
const JSON: &str = ".egui_agent.json";
const BYTES: &str = ".egui_agent.bin";
const UNFINISHED: &str = ".egui_agent.tmp";
/// No write takes this long, so an older unfinished file is that of a program that was killed.
const LONGEST_WRITE: Duration = Duration::from_secs(600);

/// One file for each record.
pub struct Storage(pub PathBuf);

impl Storage {
    /// The time between two saves, and so the most typing that a crash can lose.
    pub const PAUSE: Duration = Duration::from_secs(1);

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}{}", if is_file(name) { BYTES } else { JSON }))
    }

    /// Always false, since a folder reports no changes. A window syncs when it gets the focus instead.
    pub fn take_news(&mut self) -> bool {
        false
    }

    /// Moves the record to a name that nothing reads or clears, and says where it is now.
    pub fn keep_aside(&mut self, name: &str) -> io::Result<String> {
        let path = self.path(name);
        let mut places = (1..).map(|number| path.with_extension(format!("kept-{number}.json")));
        let place = places.find(|place| !place.exists()).unwrap_or_default();
        fs::rename(&path, &place).map_err(at(&path))?;
        Ok(place.display().to_string())
    }

    pub fn clear(&mut self) -> io::Result<()> {
        let is_ours = |entry: &&DirEntry| {
            let name = entry.file_name();
            [JSON, BYTES, UNFINISHED].iter().any(|end| name.to_string_lossy().ends_with(end))
        };
        self.entries()?.iter().filter(is_ours).try_for_each(|entry| remove(&entry.path()))
    }

    /// Where the sessions of agents on this machine are kept.
    pub fn journals(&self) -> PathBuf {
        self.0.join("agents")
    }

    pub fn has_journals(&self) -> bool {
        self.journals().exists()
    }

    /// Returns how many stay, since another window has them open.
    pub fn remove_journals(&self) -> io::Result<usize> {
        Acp::remove_journals(self.journals()).map_err(at(&self.journals()))
    }

    fn entries(&self) -> io::Result<Vec<DirEntry>> {
        let entries = fs::read_dir(&self.0).and_then(Iterator::collect);
        Ok(unless_missing(entries).map_err(at(&self.0))?.unwrap_or_default())
    }

    fn write_durably(&self, path: &Path, value: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        // Readable by its owner alone.
        let mut file = tempfile::Builder::new().suffix(UNFINISHED).tempfile_in(&self.0)?;
        file.write_all(value)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        // The new name must be on the disk before the record that it replaces is removed.
        #[cfg(unix)]
        fs::File::open(&self.0)?.sync_all()?;
        Ok(())
    }
}

impl Store for Storage {
    fn names(&mut self) -> io::Result<Vec<String>> {
        let mut names = Vec::new();
        for entry in self.entries()? {
            let name = entry.file_name();
            let name = name.to_string_lossy();
            names.extend(
                [JSON, BYTES].iter().find_map(|end| name.strip_suffix(end)).map(Into::into),
            );
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            if name.ends_with(UNFINISHED) && age().is_some_and(|age| age > LONGEST_WRITE) {
                _ = remove(&entry.path());
            }
        }
        Ok(names)
    }

    fn read(&mut self, name: &str) -> io::Result<Option<Vec<u8>>> {
        let path = self.path(name);
        unless_missing(fs::read(&path)).map_err(at(&path))
    }

    fn write(&mut self, name: &str, value: &[u8]) -> io::Result<()> {
        self.write_durably(&self.path(name), value).map_err(at(&self.0))
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        remove(&self.path(name))
    }
}

fn remove(path: &Path) -> io::Result<()> {
    unless_missing(fs::remove_file(path)).map(drop).map_err(at(path))
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |error| io::Error::new(error.kind(), format!("{}: {error}", path.display()))
}
