//! Where a list stands, as a row and an offset, and which rows that puts in view.

use std::{collections::VecDeque, ops::Range};

/// Rows that are only ever visited one by one, starting from a known one.
pub trait List {
    /// Ids sort as the rows appear.
    type Id: Copy + Ord;

    /// The last row, or the first.
    fn end(&mut self, forward: bool) -> Option<Self::Id>;
    /// The next row, or the previous one.
    fn beside(&mut self, id: Self::Id, forward: bool) -> Option<Self::Id>;
    /// This row or, if it has gone, the one that now follows its place.
    fn at_or_after(&mut self, id: Self::Id) -> Option<Self::Id>;
    /// Whether the row stands in for something else, and so cannot hold the position.
    fn is_placeholder(&self, _: Self::Id) -> bool {
        false
    }
}

/// A row in view; `top` counts from the top of the viewport.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placed<Id> {
    pub id: Id,
    pub top: f32,
    pub height: f32,
}

impl<Id> Placed<Id> {
    pub fn bottom(&self) -> f32 {
        self.top + self.height
    }
}

#[derive(Clone, Debug)]
pub struct Scroll<Id> {
    /// Rows with their tops, of which the first that still exists stays put. Empty while following.
    anchors: Vec<(Id, f32)>,
    pending: f32,
    /// The anchor that [`Self::prefer`] has chosen. It stays first until the user scrolls.
    held: Option<Id>,
    /// Whether the first row starts inside the viewport.
    at_start: bool,
}

impl<Id> Default for Scroll<Id> {
    fn default() -> Self {
        Self { anchors: Vec::new(), pending: 0.0, held: None, at_start: true }
    }
}

impl<Id: Copy + Ord> Scroll<Id> {
    pub fn is_following(&self) -> bool {
        self.anchors.is_empty()
    }

    pub fn is_at_start(&self) -> bool {
        self.at_start
    }

    pub fn follow(&mut self) {
        self.anchors.clear();
        (self.pending, self.held) = (0.0, None);
    }

    /// Puts the top of a row this far below the top of the viewport.
    pub fn jump(&mut self, id: Id, top: f32) {
        self.anchors = vec![(id, top)];
        (self.pending, self.held) = (0.0, None);
    }

    /// Positive moves towards the end.
    pub fn scroll_by(&mut self, distance: f32) {
        if distance.is_finite() && distance != 0.0 {
            self.held = None;
            self.pending += distance;
        }
    }

    /// Scrolls as little as it takes to show `part` of a row, in a viewport of this `height`.
    pub fn keep_in_view(&mut self, placed: &[Placed<Id>], height: f32, id: Id, part: Range<f32>) {
        match placed.iter().find(|row| row.id == id).map(|row| row.top) {
            Some(top) if top + part.start < 0.0 => self.scroll_by(top + part.start),
            Some(top) => self.scroll_by((top + part.end - height).max(0.0)),
            None if placed.first().is_some_and(|row| id < row.id) => self.jump(id, -part.start),
            None => self.jump(id, height - part.end),
        }
    }

    pub fn anchor(&self) -> Option<Id> {
        self.anchors.first().map(|(id, _)| *id)
    }

    pub fn anchors(&self) -> impl Iterator<Item = Id> {
        self.anchors.iter().map(|(id, _)| *id)
    }

    /// Holds the position by these rows rather than by the others.
    pub fn prefer(&mut self, is_steady: impl Fn(Id) -> bool) {
        self.anchors.sort_by_key(|(id, _)| (self.held != Some(*id), !is_steady(*id)));
        self.held = self.anchor();
    }

    /// Renames the anchors, dropping those that have no new name.
    pub fn rename(&mut self, mut rename: impl FnMut(Id) -> Option<Id>) {
        self.anchors.retain_mut(|(id, _)| rename(*id).map(|new| *id = new).is_some());
    }

    /// Applies pending movement and returns the rows in view. Only those, and the ones scrolled
    /// past, are measured. `margin` stays free above the first row and below the last.
    pub fn place<L: List<Id = Id>>(
        &mut self,
        list: &mut L,
        measure: &mut impl FnMut(&L, Id) -> f32,
        height: f32,
        margin: f32,
    ) -> Vec<Placed<Id>> {
        let distance = std::mem::take(&mut self.pending);
        let floor = height - margin;
        let surviving = self.anchors.iter().find(|(id, _)| list.at_or_after(*id) == Some(*id));
        let start = surviving.copied().or_else(|| {
            let (id, top) = *self.anchors.first()?;
            Some((list.at_or_after(id)?, top.max(0.0)))
        });
        let start = start.or_else(|| list.end(true).map(|id| (id, floor - measure(list, id))));
        let Some((id, top)) = start else {
            *self = Self::default();
            return Vec::new();
        };

        let mut rows =
            VecDeque::from([Placed { id, top: top - distance, height: measure(list, id) }]);
        let mut ends = fill_down(list, measure, &mut rows, height);
        let last_bottom = |rows: &VecDeque<Placed<Id>>| rows.back().map_or(0.0, Placed::bottom);
        if ends {
            let slack = floor - last_bottom(&rows);
            shift(&mut rows, slack.max(0.0));
        }
        self.at_start = fill_up(list, measure, &mut rows);
        let first_top = rows.front().map_or(0.0, |row| row.top);
        if self.at_start && first_top > margin {
            shift(&mut rows, margin - first_top);
            ends = fill_down(list, measure, &mut rows, height);
        }
        self.at_start &= first_top >= 0.0;

        // Rounding must not end following, and the smallest step upwards must.
        let tolerance = if distance < 0.0 { 0.0 } else { 0.01 };
        let following = ends && last_bottom(&rows) <= floor + tolerance;
        rows.retain(|row| row.bottom() > 0.0 && row.top < height);
        self.anchors.clear();
        if !following {
            let real = rows.iter().filter(|row| !list.is_placeholder(row.id));
            self.anchors.extend(real.map(|row| (row.id, row.top)));
            // A row that is cut off above may change its height; the first whole one is being read.
            if self.anchors.get(1).is_some_and(|(_, top)| *top < height / 2.0)
                && self.anchors.first().is_some_and(|(_, top)| *top < 0.0)
            {
                self.anchors.swap(0, 1);
            }
            if self.anchors.is_empty() {
                self.anchors.extend(rows.front().map(|row| (row.id, row.top)));
            }
        }
        rows.into()
    }
}

fn shift<Id>(rows: &mut VecDeque<Placed<Id>>, distance: f32) {
    rows.iter_mut().for_each(|row| row.top += distance);
}

/// Adds rows until the viewport is covered; true if the list ended first.
fn fill_down<L: List>(
    list: &mut L,
    measure: &mut impl FnMut(&L, L::Id) -> f32,
    rows: &mut VecDeque<Placed<L::Id>>,
    height: f32,
) -> bool {
    while let Some(last) = rows.back().copied().filter(|last| last.bottom() <= height) {
        let Some(id) = list.beside(last.id, true) else { return true };
        rows.push_back(Placed { id, top: last.bottom(), height: measure(list, id) });
    }
    false
}

fn fill_up<L: List>(
    list: &mut L,
    measure: &mut impl FnMut(&L, L::Id) -> f32,
    rows: &mut VecDeque<Placed<L::Id>>,
) -> bool {
    while let Some(first) = rows.front().copied().filter(|first| first.top >= 0.0) {
        let Some(id) = list.beside(first.id, false) else { return true };
        let height = measure(list, id);
        rows.push_front(Placed { id, top: first.top - height, height });
    }
    false
}

#[cfg(test)]
mod tests {
    use std::{cell::Cell, collections::BTreeMap};

    use super::*;

    struct Heights {
        rows: BTreeMap<i32, f32>,
        measured: Cell<usize>,
    }

    impl List for Heights {
        type Id = i32;

        fn end(&mut self, forward: bool) -> Option<i32> {
            if forward { self.rows.keys().next_back().copied() } else { self.at_or_after(i32::MIN) }
        }
        fn beside(&mut self, id: i32, forward: bool) -> Option<i32> {
            let previous = self.rows.range(..id).next_back().map(|(id, _)| *id);
            if forward { self.at_or_after(id + 1) } else { previous }
        }
        fn at_or_after(&mut self, id: i32) -> Option<i32> {
            self.rows.range(id..).next().map(|(id, _)| *id)
        }
    }

    fn measure(list: &Heights, id: i32) -> f32 {
        list.measured.set(list.measured.get() + 1);
        list.rows[&id]
    }

    fn list(count: i32) -> Heights {
        Heights { rows: (0..count).map(|id| (id, 50.0)).collect(), measured: Cell::new(0) }
    }

    #[test]
    fn follows_until_the_smallest_step_up_and_again_at_the_bottom() {
        let (mut list, mut scroll) = (list(100), Scroll::default());
        assert_eq!(
            scroll.place(&mut list, &mut measure, 400.0, 10.0).last().unwrap().bottom(),
            390.0
        );
        scroll.scroll_by(-0.25);
        let before = scroll.place(&mut list, &mut measure, 400.0, 10.0);
        list.rows.insert(99, 500.0);
        assert_eq!(scroll.place(&mut list, &mut measure, 400.0, 10.0)[0], before[0]);
        assert!(!scroll.is_following());
        scroll.scroll_by(5000.0);
        assert_eq!(
            scroll.place(&mut list, &mut measure, 400.0, 10.0).last().unwrap().bottom(),
            390.0
        );
        assert!(scroll.is_following());
    }

    #[test]
    fn the_row_being_read_stays_whatever_happens_above_it() {
        let (mut list, mut scroll) = (list(100), Scroll::default());
        scroll.jump(50, 20.0);
        scroll.place(&mut list, &mut measure, 400.0, 10.0);
        list.rows.extend((-200..0).map(|id| (id, 33.0)));
        list.rows.insert(49, 300.0);
        list.rows.remove(&48);
        let rows = scroll.place(&mut list, &mut measure, 250.0, 10.0);
        assert_eq!(rows.iter().find(|row| row.id == 50).unwrap().top, 20.0);
    }

    #[test]
    fn a_short_list_starts_at_the_top_and_keeps_following() {
        let (mut list, mut scroll) = (list(3), Scroll::default());
        scroll.scroll_by(-80.0);
        assert_eq!(scroll.place(&mut list, &mut measure, 400.0, 10.0)[0].top, 10.0);
        assert!(scroll.is_following());
    }

    #[test]
    fn only_rows_in_view_are_measured() {
        let (mut list, mut scroll) = (list(100_000), Scroll::default());
        scroll.jump(50_000, 0.0);
        scroll.place(&mut list, &mut measure, 400.0, 10.0);
        assert!(list.measured.get() <= 11, "{:?}", list.measured);
    }

    #[test]
    fn the_viewport_is_always_covered() {
        let mut random = fastrand::Rng::with_seed(7);
        let (mut list, mut scroll) = (list(200), Scroll::default());
        for _ in 0..2000 {
            match random.u8(..4) {
                0 => drop(list.rows.insert(random.i32(-50..250), random.f32() * 600.0 + 1.0)),
                1 => drop(list.rows.remove(&random.i32(-50..250))),
                2 => scroll.jump(random.i32(-60..260), random.f32() * 300.0),
                _ => scroll.scroll_by(random.f32() * 4000.0 - 2000.0),
            }
            let rows = scroll.place(&mut list, &mut measure, 400.0, 10.0);
            assert!(rows[0].top <= 10.01 && rows.last().unwrap().bottom() >= 389.99, "{rows:?}");
        }
    }
}
