//! Removes all that is kept under a state folder, and nothing else that may be in there.

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io,
    path::{Path, PathBuf},
    thread,
    time::{Duration, Instant},
};

/// How long to wait for a backend that was just dropped to close its journals.
const PATIENCE: Duration = Duration::from_millis(300);

/// Returns how many sessions stay because a client has them open.
pub(crate) fn remove_all(root: &Path) -> io::Result<usize> {
    let (until, mut in_use) = (Instant::now() + PATIENCE, 0);
    for folder in hashed_entries(root)?.into_iter().filter(|it| it.is_dir()) {
        let mut sessions = BTreeMap::<_, Vec<_>>::new();
        for file in hashed_entries(&folder)? {
            sessions.entry(file.with_extension("jsonl")).or_default().push(file);
        }
        for (journal, files) in sessions {
            let held = files.contains(&journal).then(|| File::open(&journal)).transpose()?;
            if held.as_ref().map_or(Ok(true), |file| lock(file, until))? {
                files.iter().try_for_each(fs::remove_file)?;
            } else {
                in_use += 1;
            }
        }
        // Removing a folder fails unless it is empty, so other files are safe.
        _ = fs::remove_dir(folder);
    }
    _ = fs::remove_dir(root);
    Ok(in_use)
}

fn lock(file: &File, until: Instant) -> io::Result<bool> {
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(true),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) if Instant::now() >= until => return Ok(false),
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(10)),
        }
    }
}

fn hashed_entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let is_hash = |path: &PathBuf| {
        let name = path.file_stem().unwrap_or_default().as_encoded_bytes();
        name.len() == 40 && name.iter().all(u8::is_ascii_hexdigit)
    };
    match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => Ok(entries?.flatten().map(|entry| entry.path()).filter(is_hash).collect()),
    }
}
