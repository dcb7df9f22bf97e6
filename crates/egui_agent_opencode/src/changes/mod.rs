//! Finds changed files: a session's from its history, and a checkout's from git.

mod checkout;
mod session;

use egui_agent_state::{
    backend::{Compared, Error, ErrorKind},
    model::FileDiff,
};

use self::checkout::Base;
pub(crate) use self::checkout::branches;
use crate::connect::Server;

pub(crate) async fn read(
    server: &Server,
    of: &Compared,
    whole_files: bool,
) -> Result<Vec<FileDiff>, Error> {
    let context = (!whole_files).then_some("3");
    match of {
        Compared::Turn(id, message) => session::turn(server, id, message, context).await,
        Compared::Session(id, last) => session::whole(server, id, last, context).await,
        Compared::WorkingCopy(folder) => checkout::read(server, folder, Base::Head, context).await,
        Compared::Branch(folder) => checkout::read(server, folder, Base::Usual, context).await,
        Compared::Since(folder, branch) => {
            checkout::read(server, folder, Base::Chosen(branch), context).await
        }
        _ => Err(Error::new(ErrorKind::Unsupported, "unknown comparison")),
    }
}
