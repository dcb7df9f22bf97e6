//! When requests waited for the user. The agent counts that time as its tools' own.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Range,
    time::Duration,
};

use serde::{Deserialize, Serialize};

use crate::{
    Sessions,
    model::{Ask, AskId, SessionId, Timestamp, ToolCall, ToolKind},
};

const MOST_KEPT: usize = 1_000;
/// No duration is shown more finely.
const SHORTEST: Duration = Duration::from_millis(500);

/// The times are by the server's clock.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Wait {
    from: Timestamp,
    to: Timestamp,
    session: SessionId,
    call: Option<String>,
}

/// The times during which requests waited for the user, as far as this device has seen.
#[derive(Default)]
pub struct Waits {
    open: BTreeMap<AskId, Wait>,
    /// In the order in which they began.
    past: VecDeque<Wait>,
}

impl Waits {
    pub(crate) fn past(&self) -> &VecDeque<Wait> {
        &self.past
    }

    pub(crate) fn begin(&mut self, ask: &Ask, now: Timestamp) {
        let wait =
            Wait { from: now, to: now, session: ask.session.clone(), call: ask.call.clone() };
        self.open.insert(ask.id.clone(), wait);
    }

    /// Ends the waits of all but the `open` requests. Returns whether there is news to save.
    pub(crate) fn end_others(&mut self, open: &[Ask], now: Timestamp) -> bool {
        let ended = self.open.extract_if(.., |id, _| open.iter().all(|ask| ask.id != *id));
        let ended = ended.map(|(_, wait)| Wait { to: now, ..wait });
        let long: VecDeque<_> = ended.filter(|it| it.to.since(it.from) >= SHORTEST).collect();
        let has_news = !long.is_empty();
        if has_news {
            self.add(long);
        }
        has_news
    }

    pub(crate) fn add(&mut self, waits: VecDeque<Wait>) {
        let mut all = Vec::from_iter(self.past.drain(..).chain(waits));
        all.sort();
        all.dedup();
        self.past = all.split_off(all.len().saturating_sub(MOST_KEPT)).into();
    }

    /// For how long a call waited for the user `during` its time.
    pub fn of_call(
        &self,
        sessions: &Sessions,
        session: &SessionId,
        call: &ToolCall,
        during: Range<Timestamp>,
    ) -> Duration {
        let is_below = |wait: &Wait| {
            call.details.session.as_ref().is_some_and(|it| sessions.is_within(&wait.session, it))
        };
        let calls_host = call.purpose.kind == ToolKind::Host || call.details.script.is_some();
        let (mut sum, mut counted) = (Duration::ZERO, during.start);
        for wait in &self.past {
            let from = match &wait.call {
                _ if wait.to <= counted || wait.from >= during.end => continue,
                _ if wait.session != *session => is_below(wait).then_some(wait.from),
                // It may have been asked long before this client saw it.
                Some(id) => (*id == call.id).then_some(during.start),
                None => calls_host.then_some(wait.from),
            };
            if let Some(from) = from {
                sum += wait.to.min(during.end).since(from.max(counted));
                counted = wait.to;
            }
        }
        sum
    }
}
