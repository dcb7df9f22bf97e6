//! Files by name, in IndexedDB.

use std::io;

use idb::{
    Database, DatabaseEvent as _, Error, Factory, ObjectStore, Transaction, TransactionMode,
};
use js_sys::Uint8Array;
use wasm_bindgen::JsValue;

const DATABASE: &str = "egui_agent";
const FILES: &str = "files";

pub async fn get(name: String) -> io::Result<Option<Vec<u8>>> {
    let read = async {
        let (_, files) = begin(TransactionMode::ReadOnly).await?;
        files.get(JsValue::from(name))?.await
    };
    Ok(read.await.map_err(describe)?.map(|bytes| Uint8Array::new(&bytes).to_vec()))
}

pub async fn put(name: &str, bytes: Uint8Array) -> io::Result<()> {
    change(|files| files.put(&bytes, Some(&name.into())).map(drop)).await
}

pub async fn delete(name: String) -> io::Result<()> {
    change(|files| files.delete(JsValue::from(name)).map(drop)).await
}

pub async fn clear() -> io::Result<()> {
    change(|files| files.clear().map(drop)).await
}

/// Waits for the commit, since only that finds out whether there is room.
async fn change(request: impl FnOnce(&ObjectStore) -> Result<(), Error>) -> io::Result<()> {
    let (transaction, files) = begin(TransactionMode::ReadWrite).await.map_err(describe)?;
    request(&files).map_err(describe)?;
    let outcome = transaction.await;
    match (files.transaction().error(), outcome.map_err(describe)) {
        (Some(error), _) => Err(io::Error::other(error.name())),
        (None, Ok(outcome)) if outcome.is_aborted() => Err(io::Error::other("AbortError")),
        (None, outcome) => outcome.map(drop),
    }
}

/// Begins a transaction on a new connection, since clearing site data closes the old ones.
async fn begin(mode: TransactionMode) -> Result<(Transaction, ObjectStore), Error> {
    let mut opening = Factory::new()?.open(DATABASE, Some(1))?;
    opening.on_upgrade_needed(|event| {
        // If this fails, so does the transaction.
        _ = event.database().and_then(|new| new.create_object_store(FILES, Default::default()));
    });
    let database: Database = opening.await?;
    let transaction = database.transaction(&[FILES], mode)?;
    // Closing takes effect only once the transaction has ended.
    database.close();
    let files = transaction.object_store(FILES)?;
    Ok((transaction, files))
}

fn describe(error: Error) -> io::Error {
    io::Error::other(error.to_string())
}
