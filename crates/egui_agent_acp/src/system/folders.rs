//! Lists folders and reads the project's files, which are on this machine.

use std::{fs, io, path::Path, sync::Arc};

use egui_agent_state::backend::{Error, ErrorKind, MAX_READ_BYTES};

pub(crate) fn list(folder: &str) -> Result<Vec<String>, Error> {
    let name = |entry: fs::DirEntry| {
        Some(entry.file_name().into_string().ok()? + if entry.path().is_dir() { "/" } else { "" })
    };
    Ok(fs::read_dir(folder).map_err(explain)?.flatten().filter_map(name).collect())
}

pub(crate) fn read(project: &Path, path: &str) -> Result<Arc<[u8]>, Error> {
    let file = project.join(path).canonicalize().map_err(explain)?;
    let facts = file.metadata().map_err(explain)?;
    // Reading a pipe would never end.
    if !file.starts_with(project.canonicalize().map_err(explain)?) || !facts.is_file() {
        Err(Error::new(ErrorKind::NotFound, format!("{path} is no file of the project")))
    } else if facts.len() > MAX_READ_BYTES as u64 {
        Err(Error::new(ErrorKind::TooLarge, path))
    } else {
        Ok(fs::read(file).map_err(explain)?.into())
    }
}

fn explain(error: io::Error) -> Error {
    if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
        return Error::new(ErrorKind::NotFound, error.to_string());
    }
    let mut refusal = Error::new(ErrorKind::Refused, error.to_string());
    refusal.reason = Some(error.to_string());
    refusal
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn only_the_projects_own_files_are_read() {
        let root = tempfile::tempdir().unwrap();
        let project = root.path().join("project");
        fs::create_dir_all(project.join("src")).unwrap();
        fs::write(project.join("a.txt"), "own").unwrap();
        fs::write(root.path().join("b.txt"), "other").unwrap();
        fs::File::create(project.join("large"))
            .unwrap()
            .set_len(MAX_READ_BYTES as u64 + 1)
            .unwrap();
        std::os::unix::fs::symlink("../b.txt", project.join("link.txt")).unwrap();
        assert_eq!(&*read(&project, "a.txt").unwrap(), b"own");
        for path in
            ["../b.txt", "link.txt", "src", "missing", root.path().join("b.txt").to_str().unwrap()]
        {
            assert_eq!(read(&project, path).unwrap_err().kind, ErrorKind::NotFound, "{path}");
        }
        assert_eq!(read(&project, "large").unwrap_err().kind, ErrorKind::TooLarge);
        let mut names = list(project.to_str().unwrap()).unwrap();
        names.sort();
        assert_eq!(names, ["a.txt", "large", "link.txt", "src/"]);
    }
}
