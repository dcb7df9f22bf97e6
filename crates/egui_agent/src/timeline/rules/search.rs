//! Finds text in stored history, loaded or not.

use std::sync::Arc;

use egui_agent_state::{
    State, Ticket,
    backend::{Error, ErrorKind, PageStart},
    model::{Message, MessageId, SessionId},
};

use super::{
    Key, Parsed, one_line,
    pieces::pieces,
    walk::{Walk, fetch_page, take_page},
};

/// The search stops here; nobody steps through more.
const MOST_HITS: usize = 10_000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Query {
    pub text: String,
    /// Also look in tools and reasoning.
    pub details: bool,
    pub whole_project: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub session: SessionId,
    pub message: MessageId,
    pub key: Key,
    /// How many matches come before it in the same text.
    pub(super) nth: usize,
    /// No route loads around a message, so this is the way back to it.
    page: Arc<PageStart>,
}

/// A running or finished search. Hits are listed newest first. Dropping it cancels.
pub struct Search {
    query: Query,
    needle: String,
    walk: Option<Walk>,
    waiting: Vec<SessionId>,
    hits: Vec<Hit>,
    current: usize,
    /// Whether the current hit has yet to be shown.
    moved: bool,
    loading: Option<Ticket>,
    messages_read: usize,
    complete: bool,
    error: Option<Error>,
}

impl Search {
    pub fn new(state: &mut State, session: &SessionId, query: Query) -> Self {
        let needle = fold_case(query.text.trim());
        let mut others: Vec<_> = (state.sessions().iter())
            .filter(|other| query.whole_project && other.id != *session)
            .map(|other| (other.updated, other.id.clone()))
            .collect();
        others.sort();
        Self {
            walk: (!needle.is_empty()).then(|| Walk::new(state, session.clone())),
            waiting: others.into_iter().map(|(_, id)| id).collect(),
            query,
            needle,
            hits: Vec::new(),
            current: 0,
            moved: true,
            loading: None,
            messages_read: 0,
            complete: false,
            error: None,
        }
    }

    pub fn query(&self) -> &Query {
        &self.query
    }

    pub fn is_running(&self) -> bool {
        self.walk.is_some()
    }

    /// Whether everything was read: it was not cancelled, cut off or failed.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    pub fn messages_read(&self) -> usize {
        self.messages_read
    }

    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }

    pub fn current(&self) -> Option<(usize, &Hit)> {
        Some((self.current, self.hits.get(self.current)?))
    }

    /// Stops reading and keeps what was found.
    pub fn cancel(&mut self) {
        self.walk = None;
    }

    /// Moves to the next older or newer hit, wrapping around.
    pub fn step(&mut self, older: bool) {
        let count = self.hits.len().max(1);
        self.current = (self.current + if older { 1 } else { count - 1 }) % count;
        (self.moved, self.loading) = (true, None);
    }

    /// Takes in what has arrived. Returns the current hit once, as soon as its message is loaded.
    pub fn poll(&mut self, state: &mut State) -> Option<Hit> {
        self.read(state);
        let hit = self.hits.get(self.current).filter(|_| self.moved)?.clone();
        state.open(&hit.session);
        let is_loaded = |state: &State| {
            state
                .transcript(&hit.session)
                .and_then(|loaded| loaded.position(&hit.message))
                .is_some()
        };
        if !is_loaded(state) {
            // A page can only be placed beside the newest one.
            if state.transcript(&hit.session).is_none_or(|loaded| loaded.is_empty()) {
                return None;
            }
            let start = || PageStart::clone(&hit.page);
            let ticket =
                self.loading.get_or_insert_with(|| fetch_page(state, &hit.session, start()));
            match take_page(ticket)? {
                Ok(page) => state.insert_page(&hit.session, page),
                Err(error) => self.error = Some(error),
            }
        }
        (self.moved, self.loading) = (false, None);
        if !is_loaded(state) {
            self.error.get_or_insert_with(|| Error::new(ErrorKind::NotFound, hit.message.as_str()));
            return None;
        }
        Some(hit)
    }

    fn read(&mut self, state: &mut State) {
        let Some(walk) = &mut self.walk else { return };
        let session = walk.session.clone();
        let result = walk.poll(state, |message, page| {
            self.messages_read += 1;
            let texts = matches(message, &self.needle, self.query.details);
            for (key, count) in texts.into_iter().rev() {
                let page = Arc::new(page.clone());
                let room = MOST_HITS - self.hits.len();
                self.hits.extend((0..count).rev().take(room).map(|nth| Hit {
                    session: session.clone(),
                    message: message.id.clone(),
                    key,
                    nth,
                    page: page.clone(),
                }));
            }
        });
        // A session that was deleted meanwhile has nothing to find.
        self.error = result.err().filter(|error| error.kind != ErrorKind::NotFound);
        if self.error.is_some() || self.hits.len() >= MOST_HITS {
            self.walk = None;
        } else if walk.is_done() {
            self.walk = self.waiting.pop().map(|session| Walk::new(state, session));
            self.complete = self.walk.is_none();
        }
    }
}

/// How often each text of a message shows `needle`.
fn matches(message: &Message, needle: &str, details: bool) -> Vec<(Key, usize)> {
    let word = needle.split(|letter: char| !letter.is_alphanumeric()).max_by_key(|word| word.len());
    // Parsing is the slow part, and a text that lacks the longest word cannot match.
    let may_match = |text: &str| {
        let mut text = fold_case(text);
        text.retain(|letter| !matches!(letter, '*' | '~' | '`' | '[' | ']'));
        text.contains(word.unwrap_or_default()) || text.contains('\x1b')
    };
    pieces(message, details)
        .filter(|piece| may_match(&piece.text))
        .map(|piece| (piece.key, Parsed::new(&piece).match_counts(needle).sum()))
        .collect()
}

/// Lower case that does not depend on a letter's place in its word.
pub(super) fn fold_case(text: &str) -> String {
    if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.to_lowercase().replace('ς', "σ")
    }
}

/// A line that tells a message from its neighbours.
pub fn preview(message: &Message) -> String {
    let first = |details| pieces(message, details).next().map(|piece| one_line(&piece.text, 160));
    first(false).or_else(|| first(true)).unwrap_or_default()
}
