use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::saved::Store;

const SUFFIX: &str = ".egui_agent.json";

/// One file for each entry.
pub struct Folder(pub PathBuf);

impl Folder {
    fn path(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}{SUFFIX}"))
    }
}

impl Store for Folder {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        let path = self.path(name);
        match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            result => result.map(Some).map_err(|error| describe(&path, &error)),
        }
    }

    fn write(&self, name: &str, text: &str) -> Result<(), String> {
        write_whole(&self.path(name), text).map_err(|error| describe(&self.0, &error))
    }

    fn keep_aside(&self, name: &str) -> Result<String, String> {
        let path = self.path(name);
        let mut places = (1..).map(|number| path.with_extension(format!("kept-{number}.json")));
        let place = places.find(|place| !place.exists()).unwrap_or_default();
        fs::rename(&path, &place).map_err(|error| describe(&path, &error))?;
        Ok(place.display().to_string())
    }

    fn clear(&self) -> Result<(), String> {
        // The folder may be one with the user's other files in it.
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|path| path.to_string_lossy().ends_with(SUFFIX))
            .try_for_each(|path| fs::remove_file(&path).map_err(|error| describe(&path, &error)))
    }
}

/// Replaces the file in one step, readable by its owner alone.
pub fn write_whole(path: &Path, text: &str) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(text.as_bytes())?;
    file.persist(&path)?;
    Ok(())
}

fn describe(path: &Path, error: &io::Error) -> String {
    format!("{}: {error}", path.display())
}
