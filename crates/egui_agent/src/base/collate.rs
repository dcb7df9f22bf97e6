//! Comparing and searching names as people read them.

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

/// Lower case without accents, so that `Größe` equals `grosse`.
fn fold(text: &str) -> String {
    let plain = text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase);
    plain.collect::<String>().replace('ß', "ss")
}

/// Orders names as a dictionary does, and the numbers in them by value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey(Vec<Piece>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    Punctuation(char),
    Number(u128),
    Letter(char),
}

impl SortKey {
    pub fn new(name: &str) -> Self {
        let mut pieces = Vec::new();
        for c in fold(name.trim()).chars() {
            match (c.to_digit(10), pieces.last_mut()) {
                (Some(digit), Some(Piece::Number(number))) => {
                    *number = number.saturating_mul(10).saturating_add(digit.into());
                }
                (Some(digit), _) => pieces.push(Piece::Number(digit.into())),
                _ if c.is_alphanumeric() => pieces.push(Piece::Letter(c)),
                _ => pieces.push(Piece::Punctuation(c)),
            }
        }
        Self(pieces)
    }
}

/// What was typed into a search field: words that must all occur, in any order.
pub struct Query(Vec<String>);

impl Query {
    pub fn new(text: &str) -> Self {
        Self(fold(text).split_whitespace().map(str::to_owned).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Ignores case, accents and punctuation that was left out: `gpt4` finds `GPT-4`.
    pub fn matches(&self, text: &str) -> bool {
        if self.is_empty() {
            return true;
        }
        let text = fold(text);
        let joined = text.replace(|c: char| c.is_ascii_punctuation(), "");
        self.0.iter().all(|word| text.contains(word) || joined.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_as_in_a_dictionary() {
        let sorted = ["2", "10", "Apfel", "Ärger", "Arm", "birne", "Teil 9", "teil 010", "Zoo"];
        let mut names = sorted;
        names.reverse();
        names.sort_by_key(|name| SortKey::new(name));
        assert_eq!(names, sorted);
    }

    #[test]
    fn queries_ignore_case_accents_and_order() {
        for typed in ["größe", " GRÖSSE ", "gro\u{308}ße", "andern grosse", "gpt4", "gpt-4", ""]
        {
            assert!(Query::new(typed).matches("Größe ändern mit GPT-4"), "{typed}");
        }
        assert!(!Query::new("größe farbe").matches("Größe ändern"));
        assert!(!Query::new("%").matches("Größe ändern"));
    }
}
