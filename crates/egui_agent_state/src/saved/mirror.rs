//! What this client knows of its store: the records there, and the files that they name.

use std::{
    collections::{BTreeMap, BTreeSet},
    io,
    sync::Arc,
};

use super::{
    RestoreError, Store,
    item::{Item, ItemKey},
    record::{FILE_PREFIX, Record},
};

#[derive(Default)]
pub(super) struct StoreMirror {
    /// The names at the last listing, with what has been written and removed since.
    names: BTreeSet<String>,
    records: BTreeMap<String, (ItemKey, Record)>,
    files: BTreeMap<String, Arc<[u8]>>,
    unreadable: BTreeSet<String>,
    pub unreported: Vec<(String, RestoreError)>,
}

impl StoreMirror {
    /// Reads the records that are new, and their files.
    pub fn refresh(&mut self, store: &mut dyn Store, is_start: bool) -> io::Result<()> {
        self.names = store.names()?.into_iter().collect();
        self.records.retain(|name, _| self.names.contains(name));
        self.unreadable.retain(|name| self.names.contains(name));
        for name in self.names.iter().filter(|name| !name.starts_with(FILE_PREFIX)) {
            if self.records.contains_key(name) || self.unreadable.contains(name) {
                continue;
            }
            match store.read(name)?.map(|bytes| Record::decode(&bytes)) {
                Some(Ok(record)) => {
                    let key = record.whole_item(&self.files).key();
                    self.records.insert(name.clone(), (key, record));
                }
                Some(Err(error)) => {
                    log::warn!("the record {name} cannot be read, and is left alone");
                    self.unreadable.insert(name.clone());
                    self.unreported.push((name.clone(), error));
                }
                None => {}
            }
        }
        // All records, since a browser stores a file some time after the record that names it.
        for (key, record) in self.records.values_mut() {
            for file in record.file_names() {
                if self.files.contains_key(file) {
                    continue;
                }
                // Another window's file can wait, and must not keep this one from saving.
                let bytes =
                    load(store, file).or_else(|it| if is_start { Err(it) } else { Ok(None) })?;
                self.files.extend(bytes.map(|bytes| (file.clone(), bytes.into())));
                *key = record.whole_item(&self.files).key();
            }
        }
        Ok(())
    }

    /// For each item, the records that nothing replaces, the newest last.
    pub fn versions(&self) -> BTreeMap<ItemKey, Vec<String>> {
        let replaced = self.replaced();
        let mut live: Vec<_> =
            self.records.iter().filter(|(name, _)| !replaced.contains(*name)).collect();
        live.sort_by_key(|(_, (_, record))| record.stamp);
        let mut versions = BTreeMap::<_, Vec<_>>::new();
        for (name, (key, _)) in live {
            versions.entry(key.clone()).or_default().push(name.clone());
        }
        versions
    }

    /// The records that are still there although another replaces them.
    pub fn replaced(&self) -> BTreeSet<String> {
        let replaced = self.records.values().flat_map(|(_, record)| &record.replaces);
        replaced.filter(|name| self.records.contains_key(*name)).cloned().collect()
    }

    pub fn item(&self, name: &str) -> Option<Item> {
        Some(self.records.get(name)?.1.whole_item(&self.files))
    }

    /// Whether all of a record's files were there.
    pub fn is_whole(&self, name: &str) -> bool {
        let record = self.records.get(name);
        record.is_some_and(|(_, it)| it.file_names().all(|name| self.files.contains_key(name)))
    }

    /// Stores an item, and returns its record's name. If only a file cannot be stored, the text
    /// still is, and [`write_missing_files`](Self::write_missing_files) reports the failure.
    pub fn write(
        &mut self,
        store: &mut dyn Store,
        item: Item,
        replaces: Vec<String>,
        random: &mut fastrand::Rng,
    ) -> io::Result<String> {
        let key = item.key();
        let newest = self.records.values().map(|(_, record)| record.stamp).max();
        let stamp = newest.unwrap_or_default().saturating_add(1);
        let record = Record::new(item, stamp, replaces, |bytes| {
            if let Some((name, _)) = self.files.iter().find(|(_, known)| **known == bytes) {
                return name.clone();
            }
            let name = format!("{FILE_PREFIX}{:016x}", random.u64(..));
            if store.write(&name, &bytes).is_ok() {
                self.names.insert(name.clone());
            }
            self.files.insert(name.clone(), bytes);
            name
        });
        let name = format!("{}.{:016x}", key.kind(), random.u64(..));
        store.write(&name, &record.encode())?;
        self.records.insert(name.clone(), (key, record));
        Ok(name)
    }

    pub fn remove(&mut self, store: &mut dyn Store, name: &str) -> io::Result<()> {
        store.remove(name)?;
        self.records.remove(name);
        Ok(())
    }

    /// Removes the files that no record names any more. One that this client has never seen in
    /// use may be on its way into another window's record, so those go only at start-up.
    pub fn remove_unused_files(&mut self, store: &mut dyn Store, is_start: bool) -> io::Result<()> {
        let used: BTreeSet<_> = self.records.values().flat_map(|(_, it)| it.file_names()).collect();
        let sweeps = is_start && self.unreadable.is_empty();
        let files = self.names.iter().filter(|name| name.starts_with(FILE_PREFIX));
        for name in files.filter(|name| !used.contains(name)) {
            if sweeps || self.files.contains_key(name) {
                store.remove(name)?;
            }
        }
        self.files.retain(|name, _| used.contains(name));
        Ok(())
    }

    /// Stores the files that did not fit before, or that another window took for unused.
    pub fn write_missing_files(&mut self, store: &mut dyn Store) -> io::Result<()> {
        let mut missing = self.files.iter().filter(|(name, _)| !self.names.contains(*name));
        missing.try_for_each(|(name, bytes)| store.write(name, bytes))
    }
}

fn load(store: &mut dyn Store, name: &str) -> io::Result<Option<Vec<u8>>> {
    // The name comes from a record, and must not lead a store out of its folder.
    let is_ours =
        name.strip_prefix(FILE_PREFIX).is_some_and(|id| id.chars().all(char::is_alphanumeric));
    if is_ours { store.read(name) } else { Ok(None) }
}
