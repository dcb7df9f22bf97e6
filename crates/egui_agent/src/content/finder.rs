//! The bar that searches a list of lines.

use std::ops::Range;

use egui::{Id, Key, Label, Modifiers, Ui};

use super::{Sheet, parse::needle::Needle};
use crate::{
    Texts,
    base::{
        Icon, Theme, controls,
        keyboard::{grant_focus, select_all},
        list::take_key,
    },
};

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
    /// The rows have changed.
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
        let mut forward = None;
        if ui.memory(|memory| memory.has_focus(id) || memory.had_focus_last_frame(id)) {
            let mut keys = [(Modifiers::NONE, true), (Modifiers::SHIFT, false)].into_iter();
            forward = keys.find(|(held, _)| take_key(ui.ctx(), *held, Key::Enter)).map(|it| it.1);
            self.is_closed |= take_key(ui.ctx(), Modifiers::NONE, Key::Escape);
        }
        ui.spacing_mut().item_spacing = egui::vec2(0.0, 4.0);
        let field = |ui: &mut Ui| {
            if grant_focus(ui, &mut self.wants_focus, id) {
                select_all(ui.ctx(), id, &self.text);
            }
            let field = controls::search_field(ui, id, &mut self.text, &texts.get("find-text"));
            // The list below takes the focus after any click within it.
            self.wants_focus |= field.clicked();
        };
        controls::button_row(ui, 3.0, field, |ui| {
            let mut button =
                |icon, name| controls::icon_button(ui, icon, &texts.get(name)).clicked();
            forward = button(Icon::ChevronUp, "find-previous").then_some(false).or(forward);
            forward = button(Icon::ChevronDown, "find-next").then_some(true).or(forward);
            self.is_closed |= button(Icon::Close, "timeline-search-close");
        });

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
        ui.add(Label::new(Theme::of(ui).muted_text(status)).wrap());
        self.current.filter(|_| is_new || forward.is_some() || self.current != before)
    }

    /// The characters of each match in a row, and which of them is the current one.
    pub fn marks(&self, row: K, sheet: &Sheet) -> (Vec<Range<usize>>, Option<usize>) {
        let current = self.current.filter(|(it, _)| *it == row).map(|(_, nth)| nth);
        (self.needle.find(sheet.text()), current)
    }
}
