//! The few HTML tags that have a look. Any other, and one without its partner, stays text.

use std::ops::Range;

use super::{Fold, MAX_NESTING, Style, split::Splitter};

const DETAILS: [&str; 2] = ["<details>", "<details open>"];
/// How far a closing tag is looked for, within the line.
const REACH: usize = 2048;
const BETWEEN_TAGS: [char; 5] = [' ', '\t', '\r', '\n', '>'];

impl Style {
    fn flag_of(&mut self, tag: &str) -> Option<&mut bool> {
        Some(match tag {
            "b" => &mut self.strong,
            "i" => &mut self.emphasis,
            "kbd" => &mut self.key,
            "sub" => &mut self.lowered,
            "sup" => &mut self.raised,
            _ => return None,
        })
    }
}

impl Splitter<'_> {
    pub fn html(&mut self, mut text: &str, range: Range<usize>) {
        while !text.is_empty() {
            let length = match text.find('<') {
                Some(0) => text[1..]
                    .find(['<', '>'])
                    .map_or(text.len(), |at| at + 1 + usize::from(text[at + 1..].starts_with('>'))),
                next => next.unwrap_or(text.len()),
            };
            let start = range.end.saturating_sub(text.len()).max(range.start);
            let (piece, rest) = text.split_at(length);
            let place = start..(start + length).min(range.end);
            text = rest;
            if self.fold_tag(piece, &place) {
                text = text.trim_start();
            } else if !self.style_tag(piece, &place) {
                let is_break = matches!(piece, "<br>" | "<br/>" | "<br />");
                self.prose
                    .write(&if is_break { "\n".into() } else { piece.replace('\r', "") }, place);
            }
        }
    }

    fn fold_tag(&mut self, tag: &str, place: &Range<usize>) -> bool {
        if !tag.starts_with('<') || self.table.is_some() || self.heading.is_some() {
            return false;
        }
        let before =
            || self.text.get(..place.start).unwrap_or_default().trim_end_matches(BETWEEN_TAGS);
        let after =
            || self.text.get(place.end..).unwrap_or_default().trim_start_matches(BETWEEN_TAGS);
        let has_room = self.folds.len() < MAX_NESTING;
        let opener = || DETAILS.iter().position(|it| before().ends_with(it.trim_end_matches('>')));
        let summary = match tag {
            "<summary>" if has_room && let Some(kind) = opener() => {
                Some(Fold { start: place.start, starts_open: kind == 1 })
            }
            "</summary>" if self.summary.is_some() => None,
            "</details>" if !self.folds.is_empty() => None,
            _ if has_room && DETAILS.contains(&tag) && after().starts_with("<summary>") => None,
            _ => return false,
        };
        self.prose.drop_if_blank();
        self.flush();
        self.summary = summary;
        if tag == "</details>" {
            self.folds.pop();
        }
        true
    }

    fn style_tag(&mut self, tag: &str, place: &Range<usize>) -> bool {
        let Some(name) = tag.strip_prefix('<').and_then(|it| it.strip_suffix('>')) else {
            return false;
        };
        let (name, opens) = name.strip_prefix('/').map_or((name, true), |name| (name, false));
        let Some(flag) = self.prose.tagged.flag_of(name) else { return false };
        let is_closed = || {
            let rest = self.text.get(place.end..self.text.floor_char_boundary(place.end + REACH));
            rest.and_then(|it| it.lines().next())
                .is_some_and(|it| it.contains(&format!("</{name}>")))
        };
        let counts = *flag != opens && (!opens || is_closed());
        *flag ^= counts;
        counts
    }
}
