//! Reading a file of the project.

use egui_agent_state::backend::{Error, ErrorKind};

use crate::http::{Http, LOCATION, SIZE_LIMIT, describe, too_large};

/// `None` if `directory` holds no such file.
pub(crate) async fn read(
    http: &Http,
    directory: &str,
    path: &str,
) -> Result<Option<Vec<u8>>, Error> {
    let (route, query) = (["fs", "read", path], [(LOCATION, directory)]);
    let response = match http.open(reqwest::Method::GET, &route, &query, None).await {
        Err(error) if error.kind == ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    if response.content_length().is_some_and(|length| length > SIZE_LIMIT as u64) {
        return Err(too_large());
    }
    let bytes =
        response.bytes().await.map_err(|error| Error::new(ErrorKind::Lost, describe(&error)))?;
    Ok(Some(bytes.into()))
}

/// The failure of a read that prepares a write: whatever went wrong, the write has not left.
pub(crate) fn unsent(error: Error) -> Error {
    match error.kind {
        ErrorKind::Lost => Error::new(ErrorKind::Unreachable, error.detail),
        kind if kind.is_uncertain() => Error::new(ErrorKind::Refused, error.detail),
        _ => error,
    }
}
