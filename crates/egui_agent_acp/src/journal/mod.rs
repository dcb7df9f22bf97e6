//! What is kept on this machine for each session: a summary for the list, and a journal.
//!
//! An agent holds no queue, may not list its sessions, and replays them without ids, times or
//! failed turns. The journal has all that, one entry to a line.

mod removal;

use std::{
    collections::BTreeMap,
    fs::{self, File, TryLockError},
    io::{self, BufRead as _, BufReader, Seek as _, Write as _},
    path::{Path, PathBuf},
};

use agent_client_protocol_schema::v1::SessionUpdate;
use egui_agent_state::{
    backend::{Error, ErrorKind},
    model::{Attachment, Delivery, MessageId, ModelRef, Prompt, SessionId, Timestamp},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub(crate) use self::removal::remove_all;

const VERSION: u32 = 1;

/// An entry and its time.
pub(crate) type Line = (Timestamp, Entry);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Entry {
    Enqueued {
        id: MessageId,
        prompt: Prompt,
        delivery: Delivery,
    },
    Moved {
        id: MessageId,
        delivery: Delivery,
    },
    Cancelled(MessageId),
    /// Written before the prompt leaves, so that no crash can make it leave twice.
    Delivered {
        id: MessageId,
        mode: String,
        model: Option<ModelRef>,
    },
    /// The prompt is offered to the running turn. Unless it is returned, it counts as delivered.
    Steering(MessageId),
    Returned(MessageId),
    Update(Box<SessionUpdate>),
    /// The agent asks its model again, for this reason.
    Retrying(String),
    /// The user refused the call with this id.
    Denied(String),
    HostCalled {
        id: String,
        name: String,
        arguments: Value,
    },
    HostAnswered {
        id: String,
        answer: HostAnswer,
    },
    Stopping,
    Ended(TurnEnd),
    /// What the agent said outside a turn is complete.
    Quiet,
}

impl Entry {
    /// Whether a prompt could be lost or repeated without it.
    pub fn is_vital(&self) -> bool {
        matches!(
            self,
            Self::Enqueued { .. } | Self::Cancelled(_) | Self::Delivered { .. } | Self::Steering(_)
        )
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum HostAnswer {
    Done(String, Vec<Attachment>),
    Failed(String),
    Denied(String),
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TurnEnd {
    pub how: Ending,
    /// Fresh input, output, reasoning, and input read from and written to the cache.
    pub tokens: Option<[u64; 5]>,
    pub cost: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Ending {
    #[default]
    Done,
    RanOut,
    Stopped,
    /// The agent or the client ended first.
    Interrupted,
    Failed(String),
}

impl From<Ending> for TurnEnd {
    fn from(how: Ending) -> Self {
        Self { how, ..Self::default() }
    }
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Summary {
    pub version: u32,
    pub id: String,
    /// It differs from `id` if the agent lost the session before it had anything in it.
    pub agent_id: String,
    /// The id that the client proposed, by which a repeat of its request is known.
    pub proposed_id: Option<SessionId>,
    pub title: String,
    /// The user chose the title, so the agent's does not replace it.
    pub is_renamed: bool,
    pub is_archived: bool,
    pub created: Timestamp,
    pub updated: Timestamp,
    pub ended: Option<(Timestamp, Ending)>,
    pub viewed: Option<Timestamp>,
    /// It was made here, and no turn has come to its end since.
    pub is_blank: bool,
    pub cost: f64,
    pub context: Option<(u64, u64)>,
    /// The last usage of an agent that counts through the whole session.
    pub tokens: [u64; 5],
    /// The mode, the model and the other settings, by their ids.
    pub settings: BTreeMap<String, String>,
}

impl Summary {
    pub fn new(id: &str, now: Timestamp) -> Self {
        let (id, agent_id) = (id.to_owned(), id.to_owned());
        Self { version: VERSION, id, agent_id, created: now, updated: now, ..Self::default() }
    }
}

/// The folder of one agent in one project.
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub fn new(root: &Path, agent: &str, directory: &str) -> Self {
        Self(root.join(file_name(&format!("{agent}\n{directory}"))))
    }

    pub fn path(&self, session: &str, ending: &str) -> PathBuf {
        self.0.join(file_name(session)).with_extension(ending)
    }

    /// Conversations are for their owner alone.
    fn create(&self) -> io::Result<()> {
        let mut builder = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&self.0)
    }

    pub fn summaries(&self) -> Result<Vec<Summary>, Error> {
        let entries = self.create().and_then(|()| fs::read_dir(&self.0)).map_err(at(&self.0))?;
        let paths = entries.flatten().map(|entry| entry.path());
        let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "json"));
        Ok(paths.filter_map(|path| read_summary(&path)).collect())
    }

    pub fn summary(&self, session: &SessionId) -> Option<Summary> {
        Some(self.path(session.as_str(), "json"))
            .filter(|it| it.exists())
            .and_then(|it| read_summary(&it))
    }

    pub fn save(&self, summary: &Summary) -> Result<(), Error> {
        let path = self.path(&summary.id, "json");
        let write = || {
            self.create()?;
            let mut file = tempfile::NamedTempFile::new_in(&self.0)?;
            file.write_all(&serde_json::to_vec(summary)?)?;
            file.as_file().sync_data()?;
            Ok(file.persist(&path).map(drop)?)
        };
        write().map_err(at(&path))
    }

    /// Only one client at a time gets a journal, so only one can send its waiting prompts.
    pub fn open(&self, session: &SessionId) -> Result<Journal, Error> {
        let path = self.path(session.as_str(), "jsonl");
        let open = |()| File::options().read(true).append(true).create(true).open(&path);
        let file = self.create().and_then(open).map_err(at(&path))?;
        let summary = fs::read(self.path(session.as_str(), "json")).unwrap_or_default();
        let version =
            serde_json::from_slice::<Value>(&summary).unwrap_or_default()["version"].as_u64();
        match file.try_lock() {
            Ok(()) if version > Some(VERSION.into()) => {
                Err(at(&path)(io::Error::other("saved by a newer release")))
            }
            Ok(()) => Ok(Journal { file, path }),
            Err(TryLockError::WouldBlock) => Err(Error::new(ErrorKind::InUse, session.as_str())),
            Err(TryLockError::Error(error)) => Err(at(&path)(error)),
        }
    }

    pub fn remove(&self, session: &SessionId) -> Result<(), Error> {
        ["json", "jsonl"].iter().try_for_each(|ending| {
            let path = self.path(session.as_str(), ending);
            if path.exists() { fs::remove_file(&path).map_err(at(&path)) } else { Ok(()) }
        })
    }
}

pub(crate) struct Journal {
    file: File,
    path: PathBuf,
}

impl Journal {
    pub fn read(&mut self) -> Result<Vec<Line>, Error> {
        self.file.rewind().map_err(at(&self.path))?;
        let mut lines = Vec::new();
        for line in BufReader::new(&self.file).split(b'\n') {
            let line = line.map_err(at(&self.path))?;
            match serde_json::from_slice(&line) {
                Ok(line) => lines.push(line),
                Err(_) if line.is_empty() => {}
                Err(_) => log::warn!("a damaged line of {} is skipped", self.path.display()),
            }
        }
        Ok(lines)
    }

    pub fn append(&mut self, line: &Line) -> Result<(), Error> {
        let mut write = || {
            // The line break comes first, so that a write that was cut short spoils no other.
            let mut bytes = vec![b'\n'];
            serde_json::to_writer(&mut bytes, line)?;
            self.file.write_all(&bytes)?;
            if line.1.is_vital() { self.file.sync_data() } else { Ok(()) }
        };
        write().map_err(at(&self.path))
    }
}

fn read_summary(path: &Path) -> Option<Summary> {
    let summary =
        fs::read(path).ok().and_then(|bytes| serde_json::from_slice::<Summary>(&bytes).ok());
    if summary.is_none() {
        log::warn!("{} cannot be read, and is left alone", path.display());
    }
    summary
}

/// Ids and command lines may hold anything.
fn file_name(text: &str) -> String {
    sha1_smol::Sha1::from(text).digest().to_string()
}

fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| Error::new(ErrorKind::Storage, format!("{}: {error}", path.display()))
}
