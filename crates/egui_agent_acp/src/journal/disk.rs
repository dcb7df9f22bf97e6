//! The few ways in which files are written.

use std::{
    fs::{File, OpenOptions},
    io::{self, Write as _},
    path::Path,
};

use egui_agent_state::backend::{Error, ErrorKind};

#[cfg(test)]
thread_local! {
    /// How many more bytes fit on this test's disk.
    pub(crate) static ROOM: std::cell::Cell<usize> = const { std::cell::Cell::new(usize::MAX) };
}

/// Options for a file that only its owner can read, since it holds conversations.
pub(super) fn private() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true);
    options
}

/// Takes what it writes out of `bytes`, so that a later call can go on where this one failed.
pub(super) fn drain(bytes: &mut Vec<u8>, mut file: &File) -> io::Result<()> {
    while !bytes.is_empty() {
        let length = bytes.len();
        #[cfg(test)]
        let length = length.min(ROOM.replace(ROOM.get().saturating_sub(length)));
        match file.write(&bytes[..length])? {
            0 => return Err(io::ErrorKind::StorageFull.into()),
            written => _ = bytes.drain(..written),
        }
    }
    Ok(())
}

/// Waits for the disk. Tests skip that, since the simulation would spend its time here.
pub(super) fn sync(file: &File) -> io::Result<()> {
    if cfg!(test) { Ok(()) } else { file.sync_data() }
}

/// Puts a whole new file in the place of the old one. A journal is locked before it gets there.
pub(super) fn replace(path: &Path, mut bytes: Vec<u8>) -> io::Result<File> {
    let draft = path.with_extension("new");
    let file = private().truncate(true).open(&draft)?;
    let outcome = drain(&mut bytes, &file).and_then(|()| {
        sync(&file)?;
        if path.extension().is_some_and(|it| it == "jsonl") {
            file.try_lock()?;
        }
        std::fs::rename(&draft, path)
    });
    outcome.inspect_err(|_| _ = std::fs::remove_file(&draft)).map(|()| file)
}

pub(super) fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(ErrorKind::Storage, format!("{}: {error}", path.display()))
}
