//! Reads a session's stored history page by page without keeping it.

use egui_agent_state::{
    State, Ticket,
    backend::{Error, ErrorKind, MessagePage, PageStart, Reply, Request},
    model::{Message, MessageId, SessionId},
};

const PAGE: usize = 200;

pub(super) fn fetch_page(state: &mut State, session: &SessionId, start: PageStart) -> Ticket {
    state.fetch(Request::messages(session.clone(), start, PAGE))
}

pub(super) fn take_page(ticket: &mut Ticket) -> Option<Result<MessagePage, Error>> {
    Some(ticket.take()?.and_then(|reply| match reply {
        Reply::Messages(page) => Ok(page),
        _ => Err(Error::new(ErrorKind::Malformed, "expected a page of messages")),
    }))
}

/// Goes from the newest message to the oldest. Dropping it cancels.
pub(super) struct Walk {
    pub session: SessionId,
    pending: Option<(PageStart, Ticket)>,
    /// The boundary of a staged revert, until it has been passed.
    hidden_from: Option<MessageId>,
}

impl Walk {
    pub fn new(state: &mut State, session: SessionId) -> Self {
        let hidden_from = state.sessions().get(&session).and_then(|session| session.revert.clone());
        let ticket = fetch_page(state, &session, PageStart::Newest);
        Self { session, pending: Some((PageStart::Newest, ticket)), hidden_from }
    }

    pub fn is_done(&self) -> bool {
        self.pending.is_none()
    }

    /// Visits the messages of a page that has arrived, newest first, and asks for the next one.
    pub fn poll(
        &mut self,
        state: &mut State,
        mut visit: impl FnMut(&Message, &PageStart),
    ) -> Result<(), Error> {
        let Some(page) = self.pending.as_mut().and_then(|(_, ticket)| take_page(ticket)) else {
            return Ok(());
        };
        let Some((start, _)) = self.pending.take() else { return Ok(()) };
        let page = page?;
        if let Some(cursor) = page.older.filter(|_| !page.messages.is_empty()) {
            let start = PageStart::Before(cursor);
            self.pending = Some((start.clone(), fetch_page(state, &self.session, start)));
        }
        let transcript = state.transcript(&self.session);
        for message in page.messages.iter().rev() {
            if self.hidden_from.is_some() {
                self.hidden_from.take_if(|boundary| *boundary == message.id);
                continue;
            }
            // A page lacks text that is still streaming.
            let loaded = transcript.and_then(|loaded| loaded.get(loaded.position(&message.id)?));
            visit(loaded.unwrap_or(message), &start);
        }
        Ok(())
    }
}
