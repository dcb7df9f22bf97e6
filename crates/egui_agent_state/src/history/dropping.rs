//! Drops the pages of history that are far from every view, and puts them back when they are read
//! again. A dropped page keeps its positions, so rows, selections and the scroll bar stay valid.

use std::{
    collections::{BTreeMap, HashMap},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    ops::{Range, RangeBounds, RangeInclusive},
    sync::Arc,
};

use super::{Change, Gap, Landmark, Position, Transcript};
use crate::{
    backend::{MessagePage, PageStart},
    model::{Message, MessageId},
};

/// This many of the newest messages always stay. The task list and undoing look at them.
const RECENT: usize = 256;
/// How many pages stay on each side of the one that was read last.
const NEAR: usize = 2;

/// Keeps a part of a [`Transcript`] loaded until it is dropped. See [`Transcript::hold`].
#[derive(Debug, Default)]
pub struct Hold(Vec<Arc<()>>);

/// Consecutive messages that came in one reply.
struct Page {
    /// The start and the limit of a request that gives them again.
    request: (PageStart, usize),
    first: MessageId,
    /// A hash of each message's id, which is a fraction of the id's size.
    ids: Box<[u64]>,
    /// Only a dropped page has these, one for each message.
    landmarks: Option<Box<[Option<Landmark>]>>,
    /// Each [`Hold`] of the page has a clone.
    holders: Arc<()>,
}

impl Page {
    fn positions(&self, first: Position) -> Range<Position> {
        first..Position(first.0 + self.ids.len() as i64)
    }
}

/// The pages that can be read again, by their first position.
#[derive(Default)]
pub(super) struct Pages {
    all: BTreeMap<Position, Page>,
    /// One for each run of dropped pages.
    pub gaps: Vec<Gap>,
    /// Every [`Hold`] has a clone.
    holders: Arc<()>,
    /// The host is reading the history itself, and expects it to add up.
    pub keeps_all: bool,
}

impl Pages {
    fn at(&self, position: Position) -> Option<&Page> {
        let (first, page) = self.all.range(..=position).next_back()?;
        page.positions(*first).contains(&position).then_some(page)
    }

    /// The pages that touch a range, and `extra` more on each side.
    fn around(
        &self,
        range: RangeInclusive<Position>,
        extra: usize,
    ) -> impl Iterator<Item = (&Position, &Page)> {
        let (start, end) = range.into_inner();
        let later = move || self.all.range(start..).filter(move |(first, _)| **first > start);
        (self.all.range(..=start).rev().take(1 + extra))
            .chain(later().take_while(move |(first, _)| **first <= end))
            .chain(later().skip_while(move |(first, _)| **first <= end).take(extra))
    }

    fn dropped(&self) -> impl Iterator<Item = (Position, &Page)> {
        self.all.iter().filter(|(_, page)| page.landmarks.is_some()).map(|(at, page)| (*at, page))
    }

    fn find_gaps(&mut self) {
        let mut gaps: Vec<Gap> = Vec::new();
        for Range { start, end } in self.dropped().map(|(first, page)| page.positions(first)) {
            match gaps.last_mut() {
                Some(gap) if gap.before == start => gap.before = end,
                _ => gaps.push(Gap { after: Some(Position(start.0 - 1)), before: end }),
            }
        }
        self.gaps = gaps;
    }

    /// The request that reads the dropped page with this position again.
    pub fn request_for(&self, position: Position) -> Option<&(PageStart, usize)> {
        self.at(position).filter(|page| page.landmarks.is_some()).map(|page| &page.request)
    }

    /// The message at a position, if a dropped page begins there.
    pub fn dropped_id(&self, position: Position) -> Option<&MessageId> {
        self.all.get(&position).filter(|page| page.landmarks.is_some()).map(|page| &page.first)
    }

    /// Forgets the pages that have lost a message, or the one after them that their cursor names.
    pub fn forget(&mut self, removed: impl RangeBounds<Position>, last_loaded: Option<Position>) {
        self.all.retain(|first, page| {
            Some(*first) <= last_loaded
                && !removed.contains(first)
                && !removed.contains(&page.positions(*first).end)
        });
        self.find_gaps();
    }
}

impl Transcript {
    /// Keeps the messages within these ranges loaded, and a page more on each side. It loads nothing.
    ///
    /// A panel holds what it shows. While anything is held, reading a page drops the pages that are
    /// far from it and not held. They become [gaps](Self::gaps), and come back at the same positions.
    /// The newest messages, those that arrived as events and those that still run are never dropped.
    pub fn hold(&self, ranges: impl IntoIterator<Item = RangeInclusive<Position>>) -> Hold {
        let mut hold = Hold(vec![self.pages.holders.clone()]);
        let pages = ranges.into_iter().flat_map(|range| self.pages.around(range, 1));
        hold.0.extend(pages.map(|(_, page)| page.holders.clone()));
        hold
    }

    /// Whether the message at a position was loaded and has been dropped since.
    pub fn is_dropped(&self, position: Position) -> bool {
        self.pages.request_for(position).is_some()
    }

    /// Where a page starts that brings a dropped message back. It looks at every dropped message.
    pub fn dropped_page_with(&self, id: &MessageId) -> Option<&PageStart> {
        let id = hash(id);
        let (_, page) = self.pages.dropped().find(|(_, page)| page.ids.contains(&id))?;
        Some(&page.request.0)
    }

    /// The landmarks within a range, of loaded and of dropped messages, in no particular order.
    pub fn landmarks(&self, range: Range<Position>) -> impl Iterator<Item = (Position, Landmark)> {
        let loaded = self.range(range.clone()).map(|(at, message)| (at, Landmark::of(message)));
        let pages = self.pages.around(range.start..=range.end, 0);
        let dropped = pages.flat_map(move |(first, page)| {
            let landmarks = page.landmarks.as_deref().unwrap_or_default();
            (range.start.0.max(first.0)..range.end.0)
                .map_while(|at| Some((Position(at), *landmarks.get((at - first.0) as usize)?)))
        });
        loaded.chain(dropped).filter_map(|(at, landmark)| Some((at, landmark?)))
    }

    /// Takes in a page that was read from `start`. `place` adds the messages that are new, and
    /// `reverted` is the boundary of a staged revert.
    pub(super) fn take_page(
        &mut self,
        (start, page): (PageStart, MessagePage),
        reverted: Option<&MessageId>,
        place: impl FnOnce(&mut Self, MessagePage),
    ) {
        self.restore(&page.messages);
        let request = (start, page.messages.len());
        let ids = page.messages.iter().map(|it| (it.id.clone(), self.position(&it.id).is_none()));
        let ids: Vec<_> = ids.collect();
        place(self, page);
        // The newest page is another one as soon as a message is added.
        let new = ids.iter().filter(|(_, is_new)| *is_new && request.0 != PageStart::Newest);
        let placed: Vec<_> = new.filter_map(|(id, _)| Some((self.position(id)?, id))).collect();
        for run in placed.chunk_by(|(a, _), (b, _)| a.0 + 1 == b.0) {
            let (position, first) = (run[0].0, run[0].1.clone());
            let (request, ids) = (request.clone(), run.iter().map(|(_, id)| hash(id)).collect());
            let page = Page { request, first, ids, landmarks: None, holders: Arc::default() };
            self.pages.all.insert(position, page);
        }
        // Only here, so that an idle window does no work and dropping cannot cause itself again.
        let read = || ids.iter().filter_map(|(id, _)| self.position(id));
        if let Some((first, last)) = read().min().zip(read().max()) {
            self.drop_pages_far_from(first..=last, reverted);
        }
        self.pages.find_gaps();
    }

    /// Puts back the dropped pages that these messages hold whole.
    fn restore(&mut self, messages: &[Message]) {
        let ids: Vec<_> = messages.iter().map(|message| hash(&message.id)).collect();
        let indices: HashMap<_, _> = ids.iter().zip(0..).collect();
        let found = self.pages.dropped().filter_map(|(first, page)| {
            let index = *indices.get(page.ids.first()?)?;
            ids[index..].starts_with(&page.ids).then(|| (page.positions(first), index))
        });
        for (Range { start, end }, index) in found.collect::<Vec<_>>() {
            for (position, message) in (start.0..end.0).zip(&messages[index..]) {
                self.put(Position(position), message.clone());
            }
            self.pages.all.entry(start).and_modify(|page| page.landmarks = None);
            self.log(Change::Inserted(start..=Position(end.0 - 1)));
        }
    }

    fn drop_pages_far_from(
        &mut self,
        read: RangeInclusive<Position>,
        reverted: Option<&MessageId>,
    ) -> Option<()> {
        if self.pages.keeps_all || Arc::strong_count(&self.pages.holders) == 1 {
            return None;
        }
        // What a staged revert hides stays, and so does all that is read in search of its boundary.
        let shown_until = reverted.map_or(Some(Position(i64::MAX)), |id| self.position(id))?;
        let (recent, _) = self.range(..shown_until).nth_back(RECENT)?;
        let near: Vec<_> = self.pages.around(read, NEAR).map(|(first, _)| *first).collect();
        let unfinished: Vec<_> = self.unfinished().map(|(position, _)| position).collect();
        // A page at the edge of unread history stays, so that a new page can tell that it has met it.
        let is_known = |at| self.get(at).is_some() || self.is_dropped(at);
        let far = (self.pages.all.range(..recent))
            .filter(|(_, page)| page.landmarks.is_none() && Arc::strong_count(&page.holders) == 1)
            .map(|(first, page)| page.positions(*first))
            .filter(|it| it.end <= recent && !near.contains(&it.start))
            .filter(|it| is_known(Position(it.start.0 - 1)) && is_known(it.end))
            .filter(|it| !unfinished.iter().any(|position| it.contains(position)));
        for Range { start, end } in far.collect::<Vec<_>>() {
            let landmarks = self.take(start..end).iter().map(Landmark::of).collect();
            self.pages.all.entry(start).and_modify(|page| page.landmarks = Some(landmarks));
            self.log(Change::Dropped(start..=Position(end.0 - 1)));
        }
        Some(())
    }
}

fn hash(id: &MessageId) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(id)
}
