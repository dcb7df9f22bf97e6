//! History that is not loaded, and the pages that fill it.

use std::ops::RangeInclusive;

use super::{Change, Position, Transcript, Transcripts};
use crate::{
    Load,
    backend::{Error, ErrorKind, MessagePage, PageStart, Reply, Request, SessionEvent},
    connection::{Need, unexpected_reply},
    model::{Cursor, Message, SessionId},
    parts::HistoryMut,
};

const PAGE: usize = 100;
/// Where the first message goes when it is loaded out of turn; far below any other.
const BEGINNING: Position = Position(i64::MIN / 4);
/// No stretch of history is this long, and those that were read apart lie further apart.
const LONGEST_STRETCH: i64 = 1 << 32;

/// History that is not loaded: it has never been read, or was [dropped](Transcript::hold).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Gap {
    /// The message above it; `None` at the top.
    pub after: Option<Position>,
    /// The message below it.
    pub before: Position,
}

/// A gap that has never been read, with the cursors that lead into it from its edges.
#[derive(Clone)]
pub(super) struct Unread {
    pub gap: Gap,
    pub from_below: Cursor,
    pub from_above: Option<Cursor>,
}

impl Transcript {
    /// Whether the server has earlier messages that [`HistoryMut::load_older`] can read.
    pub fn has_older(&self) -> bool {
        self.gaps().next().is_some()
    }

    /// Where messages are missing between those that are loaded, oldest first.
    pub fn gaps(&self) -> impl Iterator<Item = Gap> + use<> {
        let mut gaps = self.pages.gaps.clone();
        gaps.extend(self.unread.iter().map(|it| it.gap));
        gaps.sort_by_key(|gap| gap.before);
        gaps.into_iter()
    }

    /// The runs of consecutive positions that have been read, oldest first. They include dropped
    /// messages, so a scroll bar that is made of them does not move when a page is dropped.
    pub fn stretches(&self) -> impl Iterator<Item = RangeInclusive<Position>> {
        let from = |start: i64| {
            let (first, _) = self.range(Position(start)..).next()?;
            let (last, _) = self.range(first..Position(first.0 + LONGEST_STRETCH)).next_back()?;
            Some(first..=last)
        };
        std::iter::successors(from(i64::MIN), move |stretch| from(stretch.end().0 + 1))
    }

    /// Fills an unread gap upwards with the messages just before it.
    fn fill_from_below(&mut self, index: usize, messages: Vec<Message>, older: Option<Cursor>) {
        let Some(gap) = self.unread.get(index).map(|it| it.gap) else { return };
        let end = gap.before;
        let (mut top, mut older) = (end, older);
        for message in messages.into_iter().rev() {
            if let Some(known) = self.position(&message.id) {
                self.expect_edge(known, gap.after);
                older = None;
                break;
            }
            top.0 -= 1;
            self.put(top, message);
        }
        match (older, self.unread.get_mut(index)) {
            (Some(cursor), Some(unread)) => (unread.gap.before, unread.from_below) = (top, cursor),
            _ => _ = self.unread.remove(index),
        }
        self.log(Change::Inserted(top..=Position(end.0 - 1)));
    }

    /// Fills an unread gap downwards with the messages just after its upper edge.
    fn fill_from_above(&mut self, index: usize, messages: Vec<Message>, newer: Option<Cursor>) {
        let Some(Gap { after: Some(start), before }) = self.unread.get(index).map(|it| it.gap)
        else {
            return;
        };
        let (mut bottom, mut newer) = (start, newer);
        for message in messages {
            if let Some(known) = self.position(&message.id) {
                self.expect_edge(known, Some(before));
                newer = None;
                break;
            }
            bottom.0 += 1;
            self.put(bottom, message);
        }
        match (newer, self.unread.get_mut(index)) {
            (Some(cursor), Some(unread)) => {
                (unread.gap.after, unread.from_above) = (Some(bottom), Some(cursor));
            }
            _ => _ = self.unread.remove(index),
        }
        self.log(Change::Inserted(Position(start.0 + 1)..=bottom));
    }

    /// A page that runs into any message but the gap's far edge shows that one is out of place.
    fn expect_edge(&mut self, reached: Position, edge: Option<Position>) {
        if Some(reached) != edge {
            self.doubt_everything();
        }
    }

    fn insert_page(&mut self, page: MessagePage) {
        let known: Vec<_> = page.messages.iter().map(|it| self.position(&it.id)).collect();
        if known.iter().all(Option::is_none) {
            let is_dropped = |first: &Message| self.dropped_page_with(&first.id).is_some();
            if !page.messages.first().is_some_and(is_dropped) {
                self.insert_island(page);
            }
            return;
        }
        let gaps: Vec<_> = self.unread.iter().map(|it| it.gap).collect();
        let index_of = |edge: Position| known.iter().position(|known| *known == Some(edge));
        for (index, gap) in gaps.into_iter().enumerate().rev() {
            if let Some(edge) = index_of(gap.before) {
                self.fill_from_below(index, page.messages[..edge].to_vec(), page.older.clone());
            } else if let Some(edge) = gap.after.and_then(index_of) {
                self.fill_from_above(index, page.messages[edge + 1..].to_vec(), page.newer.clone());
            }
        }
    }

    /// Places a page that touches nothing loaded.
    fn insert_island(&mut self, page: MessagePage) {
        let (Some(first), Some(last)) = (self.unread.first().cloned(), self.unread.last().cloned())
        else {
            return;
        };
        let (Some(newer), false) = (page.newer, page.messages.is_empty()) else { return };
        let mut below = last.clone();
        let start = if page.older.is_none() {
            if first.gap.after.is_some() {
                return;
            }
            below = self.unread.remove(0);
            BEGINNING
        } else {
            // Neither ids nor times tell on which side of another island it lies, so those go.
            self.remove(first.gap.before..last.gap.before);
            self.unread.clear();
            Position(first.gap.after.unwrap_or(BEGINNING).0.midpoint(last.gap.before.0))
        };
        let mut end = start;
        for (position, message) in (start.0..).map(Position).zip(page.messages) {
            self.put(position, message);
            end = position;
        }
        (below.gap.after, below.from_above) = (Some(end), Some(newer));
        self.unread.insert(0, below);
        if let Some(from_below) = page.older {
            let gap = Gap { after: first.gap.after, before: start };
            self.unread.insert(0, Unread { gap, from_below, from_above: first.from_above });
        }
        self.log(Change::Inserted(start..=end));
    }
}

impl Transcripts {
    pub(super) fn cursor_after(&self, id: &SessionId, edge: Position) -> Option<Cursor> {
        self.unread(id, |gap| gap.after == Some(edge))?.from_above.clone()
    }

    fn unread(&self, id: &SessionId, is_it: impl Fn(Gap) -> bool) -> Option<&Unread> {
        self.get(id)?.unread.iter().find(|it| is_it(it.gap))
    }
}

impl HistoryMut<'_> {
    /// Loads the newest page that an [opened](crate::State::open) session lacks. It does nothing while
    /// offline, while a page is being read, or unless the transcript [has one](Transcript::has_older).
    ///
    /// From then on nothing of this transcript is [dropped](Transcript::hold), so calling it again
    /// and again gives the whole history, whatever the panels show.
    pub fn load_older(&mut self, id: &SessionId) {
        self.transcripts.get_mut(id).into_iter().for_each(|it| it.pages.keeps_all = true);
        if let Some(gap) = self.transcripts.get(id).and_then(|it| it.gaps().last()) {
            self.load_before(id, gap.before);
        }
    }

    /// Loads the page before the message at a gap's lower edge.
    pub fn load_before(&mut self, id: &SessionId, edge: Position) {
        let Some(unread) = self.transcripts.unread(id, |gap| gap.before == edge) else {
            return self.load_dropped(id, Position(edge.0.saturating_sub(1)));
        };
        let cursor = unread.from_below.clone();
        self.load_page(id, (PageStart::Before(cursor.clone()), PAGE), move |transcript, page| {
            if let Some(index) = transcript.unread.iter().position(|it| it.from_below == cursor) {
                let older = page.older.filter(|_| !page.messages.is_empty());
                transcript.fill_from_below(index, page.messages, older);
            }
        });
    }

    /// Loads the page after the message at a gap's upper edge.
    pub fn load_after(&mut self, id: &SessionId, edge: Position) {
        let Some(cursor) = self.transcripts.cursor_after(id, edge) else {
            return self.load_dropped(id, Position(edge.0.saturating_add(1)));
        };
        self.load_page(id, (PageStart::After(cursor.clone()), PAGE), move |transcript, page| {
            let mut cursors = transcript.unread.iter().map(|unread| unread.from_above.as_ref());
            if let Some(index) = cursors.position(|it| it == Some(&cursor)) {
                let newer = page.newer.filter(|_| !page.messages.is_empty());
                transcript.fill_from_above(index, page.messages, newer);
            }
        });
    }

    /// Loads the beginning of the history, and nothing in between.
    pub fn load_oldest(&mut self, id: &SessionId) {
        if self.transcripts.unread(id, |gap| gap.after.is_none()).is_some() {
            self.load_page(id, (PageStart::Oldest, PAGE), |transcript, page| {
                transcript.insert_page(MessagePage { older: None, ..page });
            });
        }
    }

    /// Reads the page with a position again, if it [was dropped](Transcript::is_dropped).
    pub fn load_dropped(&mut self, id: &SessionId, position: Position) {
        let request = self.transcripts.get(id).and_then(|it| it.pages.request_for(position));
        let Some(request) = request.cloned() else { return };
        self.load_page(id, request, move |transcript, _| {
            if transcript.is_dropped(position) {
                transcript.doubt_everything();
                let error = Error::new(ErrorKind::Conflict, "the history is not as it was read");
                transcript.page_error = Some(error);
            }
        });
    }

    /// Adds a page that was read elsewhere from `start`, as by a search.
    pub fn insert_page(&mut self, id: &SessionId, start: PageStart, page: MessagePage) {
        let reverted = self.sessions.get(id).and_then(|session| session.revert.as_ref());
        if let Some(transcript) = self.transcripts.get_mut(id) {
            transcript.take_page((start, page), reverted, Transcript::insert_page);
        }
    }

    fn load_page(
        &mut self,
        id: &SessionId,
        (start, limit): (PageStart, usize),
        place: impl FnOnce(&mut Transcript, MessagePage) + Send + 'static,
    ) {
        let is_online = self.connection.is_online();
        let Some(transcript) = self.transcripts.get_mut(id) else { return };
        if !is_online || transcript.is_paging || transcript.load != Load::Ready {
            return;
        }
        transcript.is_paging = true;
        transcript.page_error = None;
        let id = id.clone();
        let request = Request::Messages { session: id.clone(), start: start.clone(), limit };
        self.connection.snapshot(request, move |state, outcome, missed| {
            let Some(transcript) = state.transcripts.get_mut(&id) else { return };
            transcript.is_paging = false;
            let mut events = missed.iter().filter(|it| it.session == id).map(|it| &it.event);
            let may_be_behind = events.clone().next().is_some();
            match outcome {
                // The page may hold messages that are gone by now.
                Ok(_) if events.any(|it| matches!(it, SessionEvent::RevertCommitted(_))) => {}
                Ok(Reply::Messages(page)) => {
                    let open =
                        page.messages.iter().filter(|it| may_be_behind && it.is_unfinished());
                    let open: Vec<_> = open.map(|message| message.id.clone()).collect();
                    let reverted = state.sessions.get(&id).and_then(|it| it.revert.as_ref());
                    transcript.take_page((start, page), reverted, place);
                    if transcript.doubtful_from.is_some() {
                        state.connection.need(Need::Newest(id.clone()));
                    }
                    open.into_iter()
                        .for_each(|it| state.connection.need(Need::Message(id.clone(), it)));
                    state.history_mut().reread_changed(&id, missed);
                }
                Ok(_) => transcript.page_error = Some(unexpected_reply()),
                Err(error) => transcript.page_error = Some(error),
            }
        });
    }
}
