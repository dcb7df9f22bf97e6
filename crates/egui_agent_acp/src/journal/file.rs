//! A journal that this client holds. What the disk does not take waits in memory.

use std::{
    fs::{self, File, TryLockError},
    io::{self, BufReader, Read as _, Seek as _, SeekFrom},
    path::PathBuf,
};

use egui_agent_state::backend::{Error, ErrorKind};

use super::{
    TimedEntry,
    disk::{self, at},
    lines::{Encoder, decode},
};

pub(crate) struct Journal {
    file: File,
    path: PathBuf,
    encoder: Encoder,
    unwritten: Vec<u8>,
    /// The unwritten lines replace the whole file, and are not appended to it.
    starts_over: bool,
}

impl Drop for Journal {
    fn drop(&mut self) {
        // Closing is not enough: a program that another thread is starting shares the lock for a moment.
        let _ = self.file.unlock();
    }
}

impl Journal {
    /// Locks a journal. Only one client at a time gets it, so only one can send its waiting prompts.
    pub(super) fn take(path: PathBuf) -> Result<Self, Error> {
        let file = disk::private().open(&path).map_err(at(&path))?;
        let stamp =
            |facts: io::Result<fs::Metadata>| facts.map(|it| (it.len(), it.modified().ok())).ok();
        match file.try_lock() {
            Err(TryLockError::Error(error)) => return Err(at(&path)(error)),
            // Its last holder may have replaced it since it was opened here.
            Ok(()) if stamp(file.metadata()) == stamp(fs::metadata(&path)) => {}
            _ => return Err(Error::new(ErrorKind::InUse, path.to_string_lossy())),
        }
        // Earlier releases left the mode to the user's mask.
        #[cfg(unix)]
        let _ = file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600));
        let (encoder, unwritten) = Default::default();
        Ok(Self { file, path, encoder, unwritten, starts_over: false })
    }

    /// How long the file is unless something is lost.
    pub fn length(&self) -> u64 {
        let facts = self.file.metadata().ok().filter(|_| !self.starts_over);
        facts.map_or(0, |facts| facts.len() + self.unwritten.len() as u64)
    }

    /// The lines, and whether any is damaged.
    pub fn read(&mut self) -> Result<(Vec<TimedEntry>, bool), Error> {
        self.file.rewind().map_err(at(&self.path))?;
        let written = (&self.file).take(if self.starts_over { 0 } else { u64::MAX });
        decode(BufReader::new(written.chain(&self.unwritten[..]))).map_err(at(&self.path))
    }

    /// Adds a line. If the disk does not take it, it waits in memory.
    pub fn append(&mut self, line: &TimedEntry) -> Result<(), Error> {
        let is_behind = self.starts_over || !self.unwritten.is_empty();
        self.encoder.write(line, &mut self.unwritten).map_err(at(&self.path))?;
        if is_behind { Ok(()) } else { self.flush() }
    }

    /// Adds a line and waits for the disk. If that fails, the line is dropped.
    pub fn commit(&mut self, line: &TimedEntry) -> Result<(), Error> {
        self.flush()?;
        let length = self.file.seek(SeekFrom::End(0)).map_err(at(&self.path))?;
        let mut bytes = Vec::new();
        let outcome = (self.encoder.write(line, &mut bytes))
            .and_then(|()| disk::drain(&mut bytes, &self.file))
            .and_then(|()| disk::sync(&self.file));
        outcome.inspect_err(|_| _ = self.file.set_len(length)).map_err(at(&self.path))
    }

    /// These lines take the place of all others with the next [`flush`](Self::flush).
    pub fn start_over(&mut self, lines: &[TimedEntry]) -> Result<(), Error> {
        let (mut encoder, mut bytes) = (Encoder::default(), Vec::new());
        let encoded = lines.iter().try_for_each(|line| encoder.write(line, &mut bytes));
        encoded.map_err(at(&self.path))?;
        (self.encoder, self.unwritten, self.starts_over) = (encoder, bytes, true);
        Ok(())
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        if self.starts_over {
            self.file =
                disk::replace(&self.path, self.unwritten.clone()).map_err(at(&self.path))?;
            (self.unwritten, self.starts_over) = (Vec::new(), false);
        }
        let outcome = self.file.seek(SeekFrom::End(0));
        outcome.and_then(|_| disk::drain(&mut self.unwritten, &self.file)).map_err(at(&self.path))
    }

    /// Keeps the damaged file under another name, since a person may be able to read more in it.
    pub fn set_aside(&self) -> PathBuf {
        let aside = self.path.with_extension("damaged");
        _ = fs::remove_file(&aside);
        fs::hard_link(&self.path, &aside).map_or_else(|_| self.path.clone(), |()| aside)
    }
}
