//! Writes other than sends, and telling the user when one went wrong.

use crate::{
    State,
    backend::{Error, Reply, Request},
    link::Need,
    model::SessionId,
};

const NOTICE_LIMIT: usize = 8;

/// What the user had asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Stop,
    Rename,
    Delete,
    Compact,
    Fork,
    Revert,
    Redo,
    ChangeQueue,
    Answer,
    KillShell,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Problem {
    /// If the error is uncertain, the operation may have happened all the same.
    Failed(Operation, Error),
    /// The prompt had reached the agent before it could be removed.
    TooLate,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Notice {
    pub id: u64,
    pub session: SessionId,
    pub problem: Problem,
}

#[derive(Default)]
pub(crate) struct Notices {
    count: u64,
    list: Vec<Notice>,
}

impl State {
    /// The notices of all sessions, oldest first: the tree acts on sessions that are not shown.
    #[doc(hidden)]
    pub fn notices(&self) -> &[Notice] {
        &self.notices.list
    }

    #[doc(hidden)]
    pub fn dismiss_notice(&mut self, id: u64) {
        self.notices.list.retain(|notice| notice.id != id);
    }

    pub(crate) fn notify(&mut self, session: &SessionId, problem: Problem) {
        let notices = &mut self.notices;
        notices.list.retain(|it| it.session != *session || it.problem != problem);
        if notices.list.len() == NOTICE_LIMIT {
            notices.list.remove(0);
        }
        notices.count += 1;
        notices.list.push(Notice { id: notices.count, session: session.clone(), problem });
    }

    /// Sends a write once. If it fails the user is told, and the session is read again.
    pub(crate) fn write(
        &mut self,
        operation: Operation,
        session: &SessionId,
        request: Request,
        then: impl FnOnce(&mut Self, Reply) + Send + 'static,
    ) {
        let session = session.clone();
        self.call(request, move |state, outcome| match outcome {
            Ok(reply) => then(state, reply),
            Err(error) => {
                if operation == Operation::Fork {
                    state.need(Need::Sessions);
                }
                state.notify(&session, Problem::Failed(operation, error));
                state.reload(&session);
            }
        });
    }
}
