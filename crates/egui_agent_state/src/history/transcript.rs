use std::{
    collections::{BTreeMap, BTreeSet, HashMap, VecDeque},
    ops::{Bound, RangeBounds, RangeInclusive},
};

use super::{dropping::Pages, paging::Unread};
use crate::{
    Load,
    backend::Error,
    model::{Body, Message, MessageId},
};

/// Whoever follows the changes and is further behind than this has to start over.
const CHANGE_LOG_LIMIT: usize = 2048;
/// Bounds the work for a backend that never ends its responses.
const MOST_UNFINISHED: usize = 64;

/// A message's place in a transcript: ordered, not dense, and stable while pages are added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Position(pub i64);

/// How a transcript changed, for whoever keeps something derived from it. It is exhaustive,
/// since code that skipped a kind would go wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The message is new or has changed in any way.
    Updated(Position),
    /// Text was appended to the part with this index, and nothing else changed.
    TextGrew(Position, usize),
    /// A page filled these positions. An empty range means that only the gaps changed.
    Inserted(RangeInclusive<Position>),
    /// These messages were [dropped](Transcript::hold) from memory. The server still has them.
    Dropped(RangeInclusive<Position>),
}

/// The loaded messages of one session, in the server's order.
#[derive(Default)]
pub struct Transcript {
    pub(super) messages: BTreeMap<Position, Message>,
    positions: HashMap<MessageId, Position>,
    /// The messages that are still being written, or whose commands still run.
    unfinished: BTreeSet<Position>,
    /// The gaps that have never been read, oldest first.
    pub(super) unread: Vec<Unread>,
    pub(super) pages: Pages,
    pub(super) load: Load,
    pub(super) is_paging: bool,
    pub(super) page_error: Option<Error>,
    /// The first and the last message of the newest page, while the stream may be behind it.
    pub(super) page_ahead: Option<(MessageId, MessageId)>,
    /// From here on messages may be missing or gone, so a newest page that begins here or later
    /// cannot be joined to what is before it.
    pub(super) doubtful_from: Option<Position>,
    changes: VecDeque<Change>,
    revision: u64,
}

impl Transcript {
    /// The loaded messages, oldest first. Older ones may be missing, also in between.
    pub fn messages(&self) -> impl DoubleEndedIterator<Item = &Message> {
        self.range(..).map(|(_, message)| message)
    }

    /// Whether the newest messages have been read.
    pub fn load(&self) -> &Load {
        &self.load
    }

    /// Changes whenever a message does.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// How many messages are loaded.
    pub fn len(&self) -> usize {
        self.messages.len()
    }

    /// Whether no message is loaded.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The message at a position, if it is loaded.
    pub fn get(&self, position: Position) -> Option<&Message> {
        self.messages.get(&position)
    }

    /// The messages within the bounds; none if the bounds are the wrong way round.
    pub fn range(
        &self,
        bounds: impl RangeBounds<Position>,
    ) -> impl DoubleEndedIterator<Item = (Position, &Message)> {
        use Bound::{Excluded, Included};
        let is_valid = match (bounds.start_bound(), bounds.end_bound()) {
            (Included(start), Included(end)) => start <= end,
            (Included(start) | Excluded(start), Included(end) | Excluded(end)) => start < end,
            _ => true,
        };
        let messages = if is_valid { self.messages.range(bounds) } else { Default::default() };
        messages.map(|(position, message)| (*position, message))
    }

    /// Where a message is, if it is loaded.
    pub fn position(&self, id: &MessageId) -> Option<Position> {
        self.positions.get(id).copied()
    }

    pub(crate) fn message(&self, id: &MessageId) -> Option<&Message> {
        self.get(self.position(id)?)
    }

    /// Whether a page of history is being read.
    pub fn is_loading(&self) -> bool {
        self.is_paging || self.load == Load::Loading
    }

    /// Why the last page could not be read. Asking for a page again clears it.
    pub fn page_error(&self) -> Option<&Error> {
        self.page_error.as_ref()
    }

    /// What changed since a revision, or `None` if anything may have, positions included.
    pub fn changes_since(&self, revision: u64) -> Option<impl Iterator<Item = &Change>> {
        let count = usize::try_from(self.revision.checked_sub(revision)?).ok()?;
        Some(self.changes.range(self.changes.len().checked_sub(count)?..))
    }

    /// An empty transcript whose revisions cannot be taken for those of an earlier one.
    pub(super) fn starting_at(revision: u64) -> Self {
        Self { revision, ..Self::default() }
    }

    /// The messages that are still being written or still run, newest first.
    pub(super) fn unfinished(&self) -> impl Iterator<Item = (Position, &Message)> {
        let newest = self.unfinished.iter().rev().take(MOST_UNFINISHED);
        newest.filter_map(|position| Some((*position, self.get(*position)?)))
    }

    fn track(&mut self, position: Position) {
        if self.get(position).is_some_and(Message::is_unfinished) {
            self.unfinished.insert(position);
        } else {
            self.unfinished.remove(&position);
        }
    }

    pub(super) fn log(&mut self, change: Change) {
        if let Change::Updated(position) = change {
            self.track(position);
        }
        if self.changes.len() == CHANGE_LOG_LIMIT {
            self.changes.pop_front();
        }
        self.changes.push_back(change);
        self.revision += 1;
    }

    pub(super) fn make_readers_start_over(&mut self) {
        self.changes.clear();
        self.revision += 1;
    }

    pub(super) fn put(&mut self, position: Position, message: Message) {
        self.positions.insert(message.id.clone(), position);
        self.messages.insert(position, message);
        self.track(position);
    }

    fn end(&self) -> Position {
        Position(self.messages.keys().next_back().map_or(0, |at| at.0 + 1))
    }

    /// Notes that the server may have appended messages that did not arrive.
    pub(super) fn doubt_what_follows(&mut self) {
        // The end of an open response may arrive without the news of its tools.
        let is_open = |body: &Body| matches!(body, Body::Assistant(it) if it.completed.is_none());
        let open = self.unfinished().find(|(_, message)| is_open(&message.body));
        let from = open.map_or(self.end(), |(at, _)| Position(at.0 + 1));
        self.doubtful_from = Some(self.doubtful_from.map_or(from, |it| it.min(from)));
    }

    pub(super) fn doubt_everything(&mut self) {
        self.doubtful_from = Some(Position(i64::MIN));
    }

    /// Appends a message unless it is there already.
    pub(super) fn push(&mut self, message: Message) {
        if self.position(&message.id).is_none() {
            let position = self.end();
            self.put(position, message);
            self.log(Change::Updated(position));
        }
    }

    pub(super) fn replace(&mut self, position: Position, message: Message) {
        if self.get(position) != Some(&message) {
            self.put(position, message);
            self.log(Change::Updated(position));
        }
    }

    /// Takes messages out of memory and tells nobody.
    pub(super) fn take(&mut self, bounds: impl RangeBounds<Position>) -> Vec<Message> {
        let positions: Vec<_> = self.range(bounds).map(|(position, _)| position).collect();
        let take = |position| {
            self.unfinished.remove(&position);
            self.messages.remove(&position).inspect(|it| _ = self.positions.remove(&it.id))
        };
        positions.into_iter().filter_map(take).collect()
    }

    /// Removes messages together with the gaps above them.
    pub(super) fn remove(&mut self, bounds: impl RangeBounds<Position> + Clone) {
        let removed = self.take(bounds.clone());
        self.unread.retain(|it| self.messages.contains_key(&it.gap.before));
        if !removed.is_empty() {
            self.pages.forget(bounds, self.messages.keys().next_back().copied());
            self.make_readers_start_over();
        }
    }
}
