//! The search field of a list, and the search through a list of lines.

use std::ops::Range;

use egui::{Id, Key, Modifiers, Ui};

use super::{Sheet, parse::needle::Needle};
use crate::{
    Texts,
    base::{
        Icon, controls,
        keyboard::{grant_focus, select_all},
        list::take_key,
        wording::footnote,
    },
};

/// What the user asks for in a [`search_row`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum SearchClick {
    Up,
    Down,
    Close,
}

/// A search field with the buttons that go up, go down and close. `names` are the Fluent ids of the
/// field and the first two. Enter goes up if `starts_at_end`, and with Shift the other way.
pub(crate) fn search_row(
    ui: &mut Ui,
    id: Id,
    texts: &Texts,
    (text, wants_focus): (&mut String, &mut bool),
    [hint, up, down]: [&str; 3],
    starts_at_end: bool,
) -> Option<SearchClick> {
    let mut click = None;
    if ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id)) {
        for (held, goes_up) in
            [(Modifiers::NONE, starts_at_end), (Modifiers::SHIFT, !starts_at_end)]
        {
            if take_key(ui.ctx(), held, Key::Enter) {
                click = Some(if goes_up { SearchClick::Up } else { SearchClick::Down });
            }
        }
    }
    ui.spacing_mut().item_spacing = egui::vec2(0.0, 4.0);
    let field = |ui: &mut Ui| {
        if grant_focus(ui, wants_focus, id) {
            select_all(ui.ctx(), id, text);
        }
        // The list below takes the focus after any click within it.
        *wants_focus |= controls::search_field(ui, id, text, &texts.get(hint)).clicked();
    };
    controls::button_row(ui, 3.0, field, |ui| {
        for (icon, name, meaning) in [
            (Icon::ChevronUp, up, SearchClick::Up),
            (Icon::ChevronDown, down, SearchClick::Down),
            (Icon::Close, "timeline-search-close", SearchClick::Close),
        ] {
            if controls::icon_button(ui, icon, &texts.get(name)).clicked() {
                click = Some(meaning);
            }
        }
    });
    click
}

/// A row, and how many matches come before this one in it.
pub(super) type Match<K> = (K, usize);

pub(super) struct Finder<K> {
    text: String,
    needle: Needle,
    /// `None` until the rows have been searched.
    matches: Option<Vec<Match<K>>>,
    current: Option<Match<K>>,
    pub wants_focus: bool,
    pub is_closed: bool,
}

impl<K> Default for Finder<K> {
    fn default() -> Self {
        let (text, needle, matches, current) = Default::default();
        Self { text, needle, matches, current, wants_focus: false, is_closed: false }
    }
}

impl<K: Copy + Ord> Finder<K> {
    /// Has the rows searched again, since they have changed.
    pub fn forget_matches(&mut self) {
        self.matches = None;
    }

    /// Returns a match to go to. A new search begins at the row `top`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        id: Id,
        texts: &Texts,
        top: Option<K>,
        search: impl FnOnce(&Needle) -> Vec<Match<K>>,
    ) -> Option<Match<K>> {
        self.is_closed |= ui.memory(|it| it.has_focus(id) || it.had_focus_last_frame(id))
            && take_key(ui.ctx(), Modifiers::NONE, Key::Escape);
        let names = ["find-text", "find-previous", "find-next"];
        let click =
            search_row(ui, id, texts, (&mut self.text, &mut self.wants_focus), names, false);
        self.is_closed |= click == Some(SearchClick::Close);
        let forward = click.filter(|_| !self.is_closed).map(|it| it == SearchClick::Down);

        let needle = Needle::new(&self.text);
        let is_new = needle != self.needle;
        if is_new {
            (self.needle, self.matches, self.current) = (needle, None, top.map(|row| (row, 0)));
        }
        if self.needle.is_empty() {
            return None;
        }
        let matches = self.matches.get_or_insert_with(|| search(&self.needle));
        let count = matches.len().max(1);
        let index = matches.partition_point(|it| Some(*it) < self.current)
            + forward.filter(|_| !is_new).map_or(0, |it| if it { 1 } else { count - 1 });
        let before = std::mem::replace(&mut self.current, matches.get(index % count).copied());
        let status = match self.current {
            Some(_) => texts.with(
                "timeline-search-hit",
                &[("index", (index % count + 1).into()), ("count", count.into())],
            ),
            None => texts.get("timeline-search-nothing"),
        };
        footnote(ui, &status);
        self.current.filter(|_| is_new || forward.is_some() || self.current != before)
    }

    /// The characters of each match in a row, and which of them is the current one.
    pub fn marks(&self, row: K, sheet: &Sheet) -> (Vec<Range<usize>>, Option<usize>) {
        let current = self.current.filter(|(it, _)| *it == row).map(|(_, nth)| nth);
        (self.needle.find(sheet.text()), current)
    }
}
