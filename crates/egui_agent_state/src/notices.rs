//! Writes other than sends, and telling the user when one went wrong.

use std::mem::discriminant;

use crate::{
    State,
    backend::{Error, Reply, Request},
    connection::Need,
    model::{AskId, MessageId, SessionId},
};

const NOTICE_LIMIT: usize = 8;

/// What the user had asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// To stop the run.
    Stop,
    /// To give the session this title.
    Rename(String),
    /// To delete the session.
    Delete,
    /// To compact its context.
    Compact,
    /// To fork it.
    Fork,
    /// To revert to this message.
    Revert(MessageId),
    /// To take a revert back.
    Redo,
    /// To steer, move or remove a waiting prompt.
    ChangeQueue,
    /// To answer this request.
    Answer(AskId),
    /// To stop a command.
    KillShell,
    /// To archive the session, or with `false` to restore it.
    Archive(bool),
    /// To move it to this folder.
    Move(String),
    /// To send a command to the background.
    Background,
    /// To pause, resume or drop the goal.
    ChangeGoal,
}

/// What a notice reports.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Problem {
    /// If the error is uncertain, the operation may have happened all the same.
    Failed(Operation, Error),
    /// The prompt had reached the agent before it could be removed.
    TooLate,
    /// The session cannot be saved on this machine. This goes once it has been.
    Unsaved(Error),
    /// The session's file, of which this is the path, was damaged.
    Damaged(String),
}

/// Something that the user asked for and that did not happen or is not known to have, or trouble
/// with keeping a session. It goes by itself once it is outdated.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// Names it for [`State::dismiss_notice`].
    pub id: u64,
    /// The session that it is about.
    pub session: SessionId,
    /// What went wrong.
    pub problem: Problem,
}

#[derive(Default)]
pub(crate) struct Notices {
    count: u64,
    list: Vec<Notice>,
}

impl State {
    /// The notices of all sessions, oldest first: the tree acts on sessions that are not shown.
    pub fn notices(&self) -> &[Notice] {
        &self.notices.list
    }

    /// Removes a notice.
    pub fn dismiss_notice(&mut self, id: u64) {
        self.notices.list.retain(|notice| notice.id != id);
    }

    /// The title that the user gave a session and that did not arrive.
    pub fn unsent_title(&self, session: &SessionId) -> Option<&str> {
        self.notices().iter().rev().find_map(|notice| match &notice.problem {
            Problem::Failed(Operation::Rename(title), _) if notice.session == *session => {
                Some(&**title)
            }
            _ => None,
        })
    }

    /// A new attempt takes the place of the last one's notice.
    pub(crate) fn begin_attempt(&mut self, session: &SessionId, operation: &Operation) {
        self.notices.list.retain(|notice| {
            let is_same = match &notice.problem {
                Problem::Failed(failed, _) => discriminant(failed) == discriminant(operation),
                Problem::TooLate => *operation == Operation::ChangeQueue,
                Problem::Unsaved(_) | Problem::Damaged(_) => false,
            };
            notice.session != *session || !is_same
        });
    }

    pub(crate) fn on_saved(&mut self, session: &SessionId) {
        let list = &mut self.notices.list;
        list.retain(|it| it.session != *session || !matches!(it.problem, Problem::Unsaved(_)));
    }

    pub(crate) fn drop_outdated_notices(&mut self) {
        let mut list = std::mem::take(&mut self.notices.list);
        list.retain(|notice| !self.is_outdated(notice));
        self.notices.list = list;
    }

    /// Whether what the user wanted has come about after all, or can no longer be had.
    fn is_outdated(&self, Notice { session: id, problem, .. }: &Notice) -> bool {
        let Some(session) = self.sessions.get(id) else { return self.sessions.is_deleted(id) };
        let Problem::Failed(operation, _) = problem else { return false };
        match operation {
            Operation::Rename(title) => session.title == *title,
            Operation::Revert(from) => session.revert.as_ref() == Some(from),
            Operation::Redo => session.revert.is_none(),
            Operation::Archive(is_archived) => session.archived == *is_archived,
            Operation::Move(directory) => session.directory == *directory,
            Operation::Answer(ask) => self.ask(ask).is_none(),
            Operation::Stop => self.is_online() && !self.is_busy(id),
            Operation::ChangeQueue => self.waiting(id).next().is_none(),
            _ => false,
        }
    }

    pub(crate) fn notify(&mut self, session: &SessionId, problem: Problem) {
        if let Problem::Failed(_, error) = &problem {
            log::warn!("a change to {session} failed: {:?}", error.kind);
        }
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
        self.begin_attempt(session, &operation);
        let session = session.clone();
        let holds_up_sends =
            matches!(operation, Operation::Revert(_) | Operation::Redo | Operation::Move(_));
        self.reverts.in_flight.extend(holds_up_sends.then(|| session.clone()));
        self.call(request, move |state, outcome| {
            let in_flight = &mut state.reverts.in_flight;
            if let Some(at) = in_flight.iter().position(|it| holds_up_sends && *it == session) {
                in_flight.remove(at);
            }
            match outcome {
                Ok(reply) => then(state, reply),
                Err(error) => {
                    if holds_up_sends {
                        state.fail_waiting_sends(&session, &error);
                    } else if operation == Operation::Fork {
                        state.need(Need::Sessions);
                    }
                    state.notify(&session, Problem::Failed(operation, error));
                    state.reload(&session);
                }
            }
        });
    }
}
