//! Reading a file of the project.

use egui_agent_state::backend::{Error, ErrorKind};

use crate::http::{Http, LOCATION};

/// `None` if `directory` holds no such file.
pub(crate) async fn read(
    http: &Http,
    directory: &str,
    path: &str,
) -> Result<Option<Vec<u8>>, Error> {
    let (route, query) = (["fs", "read", path], [(LOCATION, directory)]);
    match http.download(&route, &query).await {
        Err(error) if error.kind == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// The failure of a read that prepares a write: whatever went wrong, the write has not left.
pub(crate) fn unsent(error: Error) -> Error {
    match error.kind {
        ErrorKind::Lost => Error::new(ErrorKind::Unreachable, error.detail),
        kind if kind.is_uncertain() => Error::new(ErrorKind::Refused, error.detail),
        _ => error,
    }
}
