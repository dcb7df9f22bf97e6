//! An agent may send a command's whole output again with each new line of it. The journal keeps
//! such an update as pieces of the one before it.

use serde::{Deserialize, Serialize};

/// A stretch is copied from the old text only if it begins with this many equal bytes.
const ANCHOR: usize = 24;

/// The length of the old text, and the new one as pieces: some text of its own, then the start
/// and the length of a stretch of the old.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Splice(usize, Vec<(String, usize, usize)>);

impl Splice {
    pub fn between(old: &str, mut new: &str) -> Self {
        let (mut pieces, mut at, mut skip) = (Vec::new(), 0, ANCHOR);
        while at < old.len() {
            let Some(found) = new.find(&old[at..old.ceil_char_boundary(at + ANCHOR)]) else {
                (at, skip) = (old.ceil_char_boundary(at + skip), 2 * skip);
                continue;
            };
            let same = old[at..].bytes().zip(new[found..].bytes()).take_while(|(a, b)| a == b);
            let length = old.floor_char_boundary(at + same.count()) - at;
            pieces.push((new[..found].to_owned(), at, length));
            (at, new) = (at + length, &new[found + length..]);
        }
        pieces.extend((!new.is_empty()).then(|| (new.to_owned(), 0, 0)));
        Self(old.len(), pieces)
    }

    /// Rebuilds the new text. `None` if `old` is not the text that this was made from.
    pub fn apply(&self, old: &str) -> Option<String> {
        let mut new = (old.len() == self.0).then(String::new)?;
        for (text, start, length) in &self.1 {
            new.extend([text, old.get(*start..start.checked_add(*length)?)?]);
        }
        Some(new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_is_put_together_again() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut text = || {
            let words = ["ü", "ö", "🦀", "\"", "a line that is longer than an anchor\n"];
            (0..random.usize(..30)).map(|_| words[random.usize(..5)]).collect::<String>()
        };
        for _ in 0..500 {
            let (old, new) = (text(), text());
            let splice = Splice::between(&old, &new);
            assert_eq!((splice.apply(&old), splice.apply(&(old + "x"))), (Some(new), None));
        }
    }
}
