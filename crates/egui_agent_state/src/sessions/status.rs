use crate::{
    Sessions, State,
    backend::{SessionEvent, StepEvent},
    connection::{DatedEvent, Need},
    model::{Outcome, Retry, SessionId},
};

/// What a session is doing, the most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// It waits for a permission or an answer.
    NeedsInput,
    /// It is running.
    Working,
    /// It waits to ask the provider again.
    Retrying,
    /// Its last run ended in an error.
    Failed,
    /// Its last run has ended and nobody has looked at it yet.
    Finished,
    /// None of these.
    Idle,
}

impl Sessions {
    /// Whether a run is under way. While offline nothing counts as busy, since nobody knows.
    pub fn is_busy(&self, id: &SessionId) -> bool {
        self.is_online && self.busy.contains(id)
    }

    /// The sessions that are [busy](Self::is_busy).
    pub fn busy(&self) -> impl Iterator<Item = &SessionId> {
        self.busy.iter().filter(|id| self.is_online && self.get(id).is_some())
    }

    /// The provider request that a busy session waits to try again.
    pub fn retry(&self, id: &SessionId) -> Option<&Retry> {
        self.retries.get(id).filter(|_| self.is_busy(id))
    }

    pub(crate) fn set_retry(&mut self, id: &SessionId, retry: Option<Retry>) {
        let before = match retry.clone() {
            Some(retry) => self.retries.insert(id.clone(), retry),
            None => self.retries.remove(id),
        };
        if before != retry {
            self.touch();
        }
    }

    pub(crate) fn apply_to_run(&mut self, DatedEvent { session, event, .. }: &DatedEvent) {
        match event {
            SessionEvent::RunStarted => {
                self.busy.insert(session.clone());
                self.touch();
            }
            SessionEvent::RunEnded(..) | SessionEvent::Deleted => {
                self.busy.remove(session);
                self.touch();
                self.set_retry(session, None);
            }
            SessionEvent::Step(_, StepEvent::Started(..)) => self.set_retry(session, None),
            SessionEvent::Step(_, StepEvent::Retrying(retry)) => {
                self.set_retry(session, Some(retry.clone()));
            }
            _ => {}
        }
    }
}

impl State {
    /// The sessions that wait for the user: those with an open request, and this client's own whose
    /// last run has finished or failed unseen.
    pub fn needing_attention(&self) -> impl Iterator<Item = &SessionId> {
        let is_unseen = |id: &&SessionId| {
            matches!(self.status(id), Status::Finished | Status::Failed)
                && self.sessions.get(id).is_some_and(|it| {
                    it.idle > it.viewed && it.outcome != Some(Outcome::Interrupted)
                })
        };
        let waiting = self.asks.sessions().chain(self.sessions.prompted.iter().filter(is_unseen));
        waiting.collect::<std::collections::BTreeSet<_>>().into_iter()
    }

    /// What a session is doing.
    pub fn status(&self, id: &SessionId) -> Status {
        match self.sessions.get(id) {
            _ if self.asks.sessions().any(|asking| asking == id) => Status::NeedsInput,
            _ if self.sessions.retry(id).is_some() => Status::Retrying,
            _ if self.sessions.is_busy(id) => Status::Working,
            Some(session) if session.outcome == Some(Outcome::Failed) => Status::Failed,
            Some(session) if session.idle > session.viewed => Status::Finished,
            _ => Status::Idle,
        }
    }

    pub(crate) fn absorb_active(&mut self, mut busy: Vec<SessionId>, missed: &[DatedEvent]) {
        busy.retain(|id| !self.sessions.is_foreign(id) && !self.sessions.is_deleted(id));
        self.sessions.busy = busy.iter().cloned().collect();
        self.sessions.retries.retain(|id, _| busy.contains(id) && self.transcripts.is_open(id));
        self.sessions.touch();
        for dated in missed {
            if !self.sessions.is_foreign(&dated.session) {
                self.sessions.apply_to_run(dated);
            }
        }
        // Only a run asks for anything.
        busy.extend(self.asks.sessions().cloned());
        for id in busy {
            self.connection.need(Need::Asks(id));
        }
    }
}
