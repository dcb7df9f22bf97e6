//! Where windows save, and where one can be killed between two changes.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
};

use egui_agent_state::Store;

use crate::{PlantedBug, marks};

#[derive(Default)]
pub struct Disk {
    pub records: BTreeMap<String, Vec<u8>>,
    /// After this many, the process that writes is dead.
    pub changes_left: Option<usize>,
    /// The marks that have ever been stored as part of a send.
    pub sends: BTreeSet<String>,
    pub bug: Option<PlantedBug>,
}

impl Disk {
    fn spend(&mut self) -> io::Result<()> {
        let Some(left) = &mut self.changes_left else { return Ok(()) };
        *left = left.checked_sub(1).ok_or(io::ErrorKind::Interrupted)?;
        Ok(())
    }
}

impl Store for Disk {
    fn names(&mut self) -> io::Result<Vec<String>> {
        self.records.names()
    }

    fn read(&mut self, name: &str) -> io::Result<Option<Vec<u8>>> {
        self.records.read(name)
    }

    fn write(&mut self, name: &str, value: &[u8]) -> io::Result<()> {
        self.spend()?;
        let is_send = name.starts_with("send.");
        match self.bug {
            Some(PlantedBug::SkipsSavingSends) if is_send => return Ok(()),
            Some(PlantedBug::OverwritesOtherDrafts) if name.starts_with("draft.") => {
                self.records.retain(|name, _| !name.starts_with("draft."));
            }
            _ => {}
        }
        if is_send {
            self.sends.extend(marks::all(&String::from_utf8_lossy(value)).map(String::from));
        }
        self.records.write(name, value)
    }

    fn remove(&mut self, name: &str) -> io::Result<()> {
        self.spend()?;
        Store::remove(&mut self.records, name)
    }
}
