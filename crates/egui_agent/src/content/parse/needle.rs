//! Finds text as a reader would: whatever its case, accents, kind of quote or line breaks.

use std::ops::Range;

use unicode_normalization::char::decompose_compatible;

use super::markdown::{Alert, title_of};
use crate::Texts;

/// What is searched for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Needle {
    folded: String,
    /// The translated titles of alerts. They show on screen, but are not in the text's source.
    titles: Vec<(Alert, String)>,
}

impl Needle {
    pub fn new(query: &str) -> Self {
        let mut folded = String::new();
        fold(query, |_, letter| folded.push(letter));
        Self { folded: folded.trim().to_owned(), titles: Vec::new() }
    }

    /// Lets it find the titles of alerts, as they show in this language.
    pub fn set_language(&mut self, texts: &Texts) {
        let alerts = [Alert::Note, Alert::Tip, Alert::Important, Alert::Warning, Alert::Caution];
        self.titles = alerts.map(|alert| (alert, texts.get(title_of(alert)))).into();
    }

    pub fn title(&self, alert: Alert) -> &str {
        self.titles.iter().find(|it| it.0 == alert).map_or("", |it| &it.1)
    }

    pub fn is_empty(&self) -> bool {
        self.folded.is_empty()
    }

    /// How many bytes of a text a match may take, with room for indentation within it.
    pub fn reach(&self) -> usize {
        4 * self.folded.len() + 64
    }

    /// The characters of each match.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        if self.is_empty() {
            return Vec::new();
        }
        let (mut folded, mut origins) = (String::new(), Vec::new());
        fold(text, |index, letter| {
            folded.push(letter);
            origins.resize(folded.len(), index);
        });
        let chars = |(at, found): (usize, &str)| origins[at]..origins[at + found.len() - 1] + 1;
        let mut matches: Vec<_> = folded.match_indices(&self.folded).map(chars).collect();
        // `s` is twice in `ß`.
        matches.dedup();
        matches
    }

    /// False if no rendering of `source` can match, which is quicker to tell than to parse it.
    pub fn may_be_in(&self, source: &str) -> bool {
        let word = self.folded.split(|c: char| !c.is_alphanumeric()).max_by_key(|word| word.len());
        let mut letters = String::with_capacity(source.len());
        fold(source, |_, c| letters.extend(c.is_alphanumeric().then_some(c)));
        letters.contains(word.unwrap_or_default())
            || source.contains(['\x1b', '&'])
            || source.contains("[!")
    }
}

/// Passes on the letters that count, each with the index of the character that it comes from.
fn fold(text: &str, mut take: impl FnMut(usize, char)) {
    let mut after_space = false;
    for (index, c) in text.chars().enumerate() {
        let is_space = c.is_whitespace();
        if std::mem::replace(&mut after_space, is_space) && is_space {
            continue;
        }
        let mut plain = |c: char| match c {
            '\u{300}'..='\u{36f}' | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{fe0f}' => {}
            '‘' | '’' | '‚' | 'ʼ' => take(index, '\''),
            '“' | '”' | '„' | '«' | '»' => take(index, '"'),
            '‐'..='―' | '−' => take(index, '-'),
            'ß' | 'ẞ' => "ss".chars().for_each(|c| take(index, c)),
            'ı' => take(index, 'i'),
            'ς' => take(index, 'σ'),
            c => c.to_lowercase().for_each(|c| take(index, c)),
        };
        match c {
            _ if is_space => take(index, ' '),
            _ if c.is_ascii() => take(index, c.to_ascii_lowercase()),
            // In other scripts, the parts of a character do not stand for it.
            '\u{c0}'..='\u{4ff}'
            | '\u{1e00}'..='\u{2026}'
            | '\u{fb00}'..='\u{fb06}'
            | '！'..='～' => {
                decompose_compatible(c, plain);
            }
            _ => plain(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Needle;

    #[test]
    fn a_match_is_what_a_reader_takes_for_the_same() {
        for (query, text, expected) in [
            ("quick brown", "the quick\n  brown fox", &["quick\n  brown"][..]),
            ("it's \"a\" - b...", "It’s “a” – b…", &["It’s “a” – b…"]),
            ("it’s", "it's", &["it's"]),
            ("istanbul", "in İstanbul, ISTANBUL", &["İstanbul", "ISTANBUL"]),
            ("İSTANBUL", "istanbul", &["istanbul"]),
            ("GRÖSSE", "Größe und Gro\u{308}sse", &["Größe", "Gro\u{308}sse"]),
            ("s", "ß", &["ß"]),
            ("οδος", "ΟΔΟΣ", &["ΟΔΟΣ"]),
            ("하", "한 하", &["하"]),
            (" ", "a b", &[]),
        ] {
            let needle = Needle::new(query);
            let chars = |range: std::ops::Range<usize>| -> String {
                text.chars().take(range.end).skip(range.start).collect()
            };
            assert_eq!(needle.find(text).into_iter().map(chars).collect::<Vec<_>>(), expected);
            assert!(needle.may_be_in(text), "{query}");
        }
    }
}
