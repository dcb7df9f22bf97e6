//! Keeps the agent supplied with the host's tools, in each folder where this client works.

use crate::{
    Origin, State,
    backend::{Capability, Error, ErrorKind, Request},
    connection::back_off,
    model::{SessionId, Timestamp},
};

/// After this many failures in a row, only the next send tries again.
const MOST_FAILURES: u32 = 5;

#[derive(Default)]
pub(super) struct Offer {
    /// The revision of the tools that the agent has.
    accepted: Option<u64>,
    is_under_way: bool,
    /// The tools were lost while it was under way, so its success says nothing.
    is_overtaken: bool,
    error: Option<Error>,
    failures: u32,
    not_before: Timestamp,
}

impl State {
    /// Why the host's tools have not reached the agent of a session, if they have not.
    pub fn tools_error(&self, session: Option<&SessionId>) -> Option<Error> {
        if self.tools.by_name.is_empty() || !self.is_online() {
            None
        } else if self.supports(Capability::HostTools) {
            self.tools.offers.get(self.directory_of(session)?)?.error.clone()
        } else {
            Some(Error::new(ErrorKind::Unsupported, "the backend cannot call a host's tools"))
        }
    }

    fn has_tools_to_offer(&self) -> bool {
        self.tools.revision > 0 && self.is_online() && self.supports(Capability::HostTools)
    }

    /// Starts to offer the tools for a send, and returns the revision that it is to wait for.
    pub(crate) fn want_tools(&mut self, directory: &str) -> u64 {
        if self.has_tools_to_offer() {
            let offer = self.tools.offers.entry(directory.to_owned()).or_default();
            (offer.error, offer.failures, offer.not_before) = Default::default();
        }
        self.tools.revision
    }

    /// Whether the agent has this revision of the tools, or is known not to get it.
    pub(crate) fn are_tools_settled(&mut self, directory: &str, revision: u64) -> bool {
        if revision == 0 || !self.has_tools_to_offer() {
            return true;
        }
        let offer = self.tools.offers.entry(directory.to_owned()).or_default();
        offer.accepted >= Some(revision) || offer.error.is_some()
    }

    pub(crate) fn offer_tools(&mut self) {
        if !self.has_tools_to_offer() {
            return;
        }
        let delegated = self.sessions.busy().filter(|id| self.origin(id) == Origin::Subagent);
        let in_use = self.outbox.prompted.iter().chain(delegated);
        let folders = in_use.filter_map(|id| Some(&self.sessions.get(id)?.directory));
        let new: Vec<_> =
            folders.filter(|it| !self.tools.offers.contains_key(*it)).cloned().collect();
        self.tools.offers.extend(new.into_iter().map(|folder| (folder, Offer::default())));

        let is_owed = |offer: &Offer| {
            offer.accepted != Some(self.tools.revision)
                && !offer.is_under_way
                && offer.failures < MOST_FAILURES
        };
        let owed = self.tools.offers.iter().filter(|(_, offer)| is_owed(offer));
        for (folder, due) in
            owed.map(|(it, offer)| (it.clone(), offer.not_before)).collect::<Vec<_>>()
        {
            if due <= self.now { self.offer_in(folder) } else { self.wake_at(due) }
        }
    }

    fn offer_in(&mut self, directory: String) {
        let offer = self.tools.offers.entry(directory.clone()).or_default();
        (offer.is_under_way, offer.is_overtaken) = (true, false);
        let tools = self.tools.by_name.values().map(|tool| tool.spec.clone()).collect();
        let revision = self.tools.revision;
        self.call(
            Request::OfferTools { directory: directory.clone(), tools },
            move |state, outcome| {
                let Some(offer) = state.tools.offers.get_mut(&directory) else { return };
                (offer.is_under_way, offer.error) = (false, outcome.err());
                if let Some(error) = &offer.error {
                    log::warn!("the host's tools did not reach the agent: {:?}", error.kind);
                    offer.failures += 1;
                    offer.not_before = state.now + back_off(offer.failures);
                } else if !offer.is_overtaken {
                    (offer.accepted, offer.failures) = (Some(revision), 0);
                }
            },
        );
    }

    pub(crate) fn on_tools_lost(&mut self, directory: &str) {
        if let Some(offer) = self.tools.offers.get_mut(directory) {
            (offer.accepted, offer.is_overtaken) = (None, true);
            offer.not_before = self.now + back_off(1);
        }
    }
}
