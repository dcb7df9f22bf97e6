//! The files that differ, by OpenCode's snapshots of a session or by git.

use egui_agent_state::{
    backend::{Compared, Error, ErrorKind},
    model::FileDiff,
};

use crate::{
    http::{Http, LOCATION, Query},
    wire::{self, Fields as _},
};

pub(crate) async fn read(
    http: &Http,
    of: &Compared,
    whole_files: bool,
) -> Result<Vec<FileDiff>, Error> {
    let mut query = Vec::from_iter((!whole_files).then_some(("context", "3")));
    let answer = match of {
        Compared::Turn(session, prompt) => {
            query.push(("from", prompt.as_str()));
            http.get(&["session", session.as_str(), "diff"], &query).await?
        }
        Compared::Session(session, last) => {
            let oldest = [("type", "user"), ("limit", "1"), ("order", "asc")];
            let oldest = http.get(&["session", session.as_str(), "message"], &oldest).await?;
            let first = oldest.list(|message| message["id"].owned())?.pop();
            query.extend([
                ("from", first.as_deref().unwrap_or(last.as_str())),
                ("to", last.as_str()),
            ]);
            http.get(&["session", session.as_str(), "diff"], &query).await?
        }
        Compared::WorkingCopy(directory) | Compared::Branch(directory) => {
            let mode = if matches!(of, Compared::Branch(_)) { "branch" } else { "working" };
            query.extend([(LOCATION, &**directory), ("mode", mode)]);
            return read_folder(http, directory, &query).await;
        }
        _ => return Err(Error::new(ErrorKind::Unsupported, "unknown comparison")),
    };
    answer.list(wire::file_diff)
}

/// OpenCode finds no changes in a folder without git, nor in one whose plugins are still starting.
async fn read_folder(
    http: &Http,
    directory: &str,
    query: Query<'_>,
) -> Result<Vec<FileDiff>, Error> {
    let folder = [(LOCATION, directory)];
    let has_system = async || {
        let answer = http.get(&["vcs"], &folder).await?.json()?;
        Ok::<_, Error>(!answer["data"]["provider"].is_null())
    };
    if !has_system().await? {
        // This answers once the plugins have started.
        http.get(&["agent"], &folder).await?;
        if !has_system().await? {
            return Err(Error::new(ErrorKind::Unsupported, "no version control"));
        }
    }
    http.get(&["vcs", "diff"], query).await?.list(wire::file_diff)
}
