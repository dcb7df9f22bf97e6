//! A revert or a redo changes the files that the user was told of, and no others.

use std::collections::BTreeSet;

use egui_agent_playground::Playground;
use egui_agent_state::{
    backend::{Reply, Request},
    model::{OtherEdits, RevertedFile, SessionId},
};

use crate::{checks::require, witness::Witness};

/// Those that the scripted agent changes, sorted.
const PATHS: [&str; 2] = ["notes.txt", "src/main.rs"];
const BY_HAND: &str = "by hand";

/// All that a revert's effect depends on.
#[derive(Clone, PartialEq)]
pub struct Moment {
    texts: [Option<String>; 2],
    events: usize,
}

impl Moment {
    pub fn now(witness: &Witness, session: &SessionId) -> Self {
        let directory = match witness.server.call(Request::session(session.clone())) {
            Ok(Reply::Session(it)) => it.directory,
            _ => String::new(),
        };
        Self {
            texts: PATHS.map(|path| witness.server.file(&directory, path)),
            events: witness.events.get(session).copied().unwrap_or_default(),
        }
    }

    /// The lines by hand that have come back. The agent had overwritten them, as a redo does again.
    pub fn revived_since(&self, before: &Self) -> Vec<String> {
        let lines = self.texts.iter().flatten().flat_map(|text| text.lines());
        let is_new = |line: &&str| !before.texts.iter().flatten().any(|text| text.contains(line));
        lines.filter(is_new).map(String::from).collect()
    }
}

/// What the user last agreed to.
#[derive(Clone)]
pub enum Consent {
    KeepFiles,
    Change(Vec<RevertedFile>),
    /// The dialog said that it does not know.
    Anything,
}

pub fn edit_by_hand(server: &Playground, rng: &mut fastrand::Rng) {
    let path = rng.choice(PATHS).unwrap();
    let text = server.file(Playground::DIRECTORY, path).unwrap_or_default();
    server.add_file(Playground::DIRECTORY, path, &format!("{text}{BY_HAND} {}\n", rng.u32(..)));
}

pub fn changed_as_agreed(
    consent: &Consent,
    read_at: Option<&Moment>,
    before: &Moment,
    after: &Moment,
    revived: &BTreeSet<String>,
) -> Result<(), String> {
    let announced = match consent {
        Consent::KeepFiles => &[][..],
        // No client can know what happens between its last look and the revert.
        Consent::Change(files) if read_at.is_none_or(|it| it == before) => files,
        _ => return Ok(()),
    };
    for (path, (old, new)) in PATHS.iter().zip(before.texts.iter().zip(&after.texts)) {
        let named = announced.iter().find(|it| it.file == *path);
        require!(named.is_some() == (old != new), "{path}: {old:?} to {new:?}, told {named:?}");
        let Some(named) = named else { continue };
        require!(named.is_deleted == new.is_none(), "{path} became {new:?}, told {named:?}");
        let is_kept =
            |line: &str| revived.contains(line) || new.iter().any(|new| new.contains(line));
        let mut by_hand = old.iter().flat_map(|it| it.lines()).filter(|it| it.starts_with(BY_HAND));
        let is_warned = named.other_edits != OtherEdits::Absent;
        require!(
            is_warned || by_hand.all(is_kept),
            "{path} lost an edit by hand without a warning"
        );
    }
    Ok(())
}
