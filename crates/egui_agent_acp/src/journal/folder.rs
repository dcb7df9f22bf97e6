//! The folder of one agent in one project.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, BufReader, Write as _},
    path::{Path, PathBuf},
};

use egui_agent_state::{backend::Error, model::SessionId};
use serde_json::Value;

use super::{
    Ending, Entry, Journal, Summary, TimedEntry, VERSION,
    disk::{self, at},
    lines::decode,
};

pub(crate) struct Folder(PathBuf);

impl Folder {
    pub fn new(root: &Path, agent: &str, directory: &str) -> Self {
        Self(root.join(file_name(&format!("{agent}\n{directory}"))))
    }

    pub fn path(&self, session: &str, ending: &str) -> PathBuf {
        self.0.join(file_name(session)).with_extension(ending)
    }

    /// Makes the folder so that only its owner can read it, since it holds conversations.
    fn create(&self) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)
    }

    pub fn summaries(&self) -> Result<Vec<Summary>, Error> {
        let entries = self.create().and_then(|()| fs::read_dir(&self.0)).map_err(at(&self.0))?;
        let paths: BTreeSet<_> =
            entries.flatten().map(|it| it.path().with_extension("json")).collect();
        Ok(paths.iter().filter_map(|path| read_summary(path, None)).collect())
    }

    pub fn summary(&self, session: &SessionId) -> Option<Summary> {
        read_summary(&self.path(session.as_str(), "json"), Some(session.as_str()))
    }

    pub fn save(&self, summary: &Summary) -> Result<(), Error> {
        let path = self.path(&summary.id, "json");
        let write = || {
            self.create()?;
            let bytes = serde_json::to_vec(summary)?;
            match disk::replace(&path, bytes.clone()) {
                // A full disk still lets us overwrite the old summary, and nothing else records the
                // turn's end.
                Err(error) if is_full(&error) && path.exists() => {
                    let mut file = disk::private().open(&path)?;
                    file.write_all(&bytes).and_then(|()| file.set_len(bytes.len() as u64))
                }
                other => other.map(drop),
            }
        };
        write().map_err(at(&path))
    }

    pub fn open(&self, session: &SessionId) -> Result<Journal, Error> {
        let path = self.path(session.as_str(), "jsonl");
        self.create().map_err(at(&path))?;
        self.refuse_newer(session)?;
        Journal::take(path)
    }

    /// Reads a journal without locking it. Also says whether it is undamaged and has this `length`.
    pub fn peek(&self, session: &SessionId, length: u64) -> Result<(Vec<TimedEntry>, bool), Error> {
        self.refuse_newer(session)?;
        let path = self.path(session.as_str(), "jsonl");
        let (lines, is_damaged) = read_lines(&path).map_err(at(&path))?;
        Ok((lines, !is_damaged && self.length(session) >= length))
    }

    pub fn length(&self, session: &SessionId) -> u64 {
        fs::metadata(self.path(session.as_str(), "jsonl")).map_or(0, |facts| facts.len())
    }

    fn refuse_newer(&self, session: &SessionId) -> Result<(), Error> {
        let path = self.path(session.as_str(), "json");
        match fs::read(&path) {
            Ok(bytes) if is_newer(&bytes) => {
                Err(at(&path)(io::Error::other("saved by a newer release")))
            }
            _ => Ok(()),
        }
    }

    /// The summary goes last, since a journal without one would be taken for damaged.
    pub fn remove(&self, session: &SessionId) -> Result<(), Error> {
        ["damaged", "new", "jsonl", "json"].iter().try_for_each(|ending| {
            let path = self.path(session.as_str(), ending);
            if path.exists() { fs::remove_file(&path).map_err(at(&path)) } else { Ok(()) }
        })
    }
}

fn is_full(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

fn is_newer(summary: &[u8]) -> bool {
    let summary = serde_json::from_slice::<Value>(summary).unwrap_or_default();
    summary["version"].as_u64() > Some(VERSION.into())
}

fn read_lines(path: &Path) -> io::Result<(Vec<TimedEntry>, bool)> {
    match File::open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Default::default()),
        file => decode(BufReader::new(file?)),
    }
}

/// A summary that is damaged or missing is made from what is left of it and from the journal.
fn read_summary(path: &Path, id: Option<&str>) -> Option<Summary> {
    let is_named_after = |id: &str| path.file_stem().is_some_and(|name| *name == *file_name(id));
    let bytes = match fs::read(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            log::warn!("{} cannot be read, and is left alone: {error}", path.display());
            return None;
        }
        bytes => bytes.unwrap_or_default(),
    };
    let parse = |bytes: &[u8]| serde_json::from_slice::<Summary>(bytes).ok();
    let whole = parse(&bytes).filter(|it| is_named_after(&it.id));
    if whole.is_some() || is_newer(&bytes) {
        return whole;
    }
    let (lines, _) = read_lines(&path.with_extension("jsonl")).unwrap_or_default();
    if lines.is_empty() && !path.exists() {
        return None;
    }
    let mut ends =
        (0..=bytes.len()).rev().filter(|end| bytes.get(*end).is_none_or(|it| *it == b','));
    let mut summary =
        ends.find_map(|end| parse(&[&bytes[..end], b"}"].concat())).unwrap_or_default();
    let named = lines.iter().rev().find_map(|(_, entry)| match entry {
        Entry::Named { id, agent_id, .. } => Some((id.as_str(), agent_id)),
        _ => None,
    });
    let ids = [Some(summary.id.as_str()), named.map(|(id, _)| id), id];
    let Some(id) = ids.into_iter().flatten().find(|id| is_named_after(id)).map(str::to_owned)
    else {
        log::warn!("{} is damaged, and nothing says whose it is", path.display());
        return None;
    };
    if summary.agent_id.is_empty() {
        summary.agent_id = named.map_or(&id, |(_, agent_id)| agent_id).clone();
    }
    (summary.id, summary.version, summary.is_damaged) = (id, VERSION, true);
    summary.is_blank = lines.iter().fold(summary.is_blank, |was_blank, (_, entry)| match entry {
        Entry::Named { is_blank, .. } => *is_blank,
        Entry::Ended(end) => was_blank && !matches!(end.how, Ending::Done | Ending::RanOut),
        _ => was_blank,
    });
    summary.catch_up(&lines);
    Some(summary)
}

/// A safe file name for an id or a command line, which may hold any character.
fn file_name(text: &str) -> String {
    sha1_smol::Sha1::from(text).digest().to_string()
}
