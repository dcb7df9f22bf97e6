//! Finds what may be the path of a file in running text.

use std::ops::Range;

const LONGEST: usize = 512;
/// How many spaces a path may have outside of a code span.
const MOST_SPACES: usize = 3;

/// The bytes of each possible path, with any `:12`, `:12:5`, `:12-14` or `#L12` after it.
///
/// Only the project can tell whether a bracket or a space belongs to a path. So they may overlap,
/// and then the longer one comes first.
pub fn candidates(text: &str) -> Vec<Range<usize>> {
    let is_in_word = |c: char| is_plain(c) || "()[]{}$%&=!,'".contains(c);
    let (mut found, mut end) = (Vec::new(), 0);
    // Most words have no such sign, and are never looked at.
    while let Some(sign) = next_sign(text.as_bytes(), end) {
        let start = end + text[end..sign].trim_end_matches(is_in_word).len();
        end = text.len() - text[sign..].trim_start_matches(is_in_word).len();
        let word = start..end;
        let mut own: Vec<_> = pieces(text, word.clone(), |c| !is_plain(c)).collect();
        if word.len() <= LONGEST && text[word.clone()].contains(|c| !is_plain(c)) {
            own.extend(with_brackets(text, word));
        }
        let mut own: Vec<_> = own.into_iter().filter_map(|piece| path_in(text, piece)).collect();
        // The sign is a mention's, or the first of a folder's name.
        let scoped = own
            .iter()
            .filter(|it| text[..it.start].ends_with('@') && text[(*it).clone()].contains('/'));
        own.extend(scoped.map(|it| it.start - 1..it.end).collect::<Vec<_>>());
        if let Some(path) =
            own.iter().find(|it| it.start == start && text[(*it).clone()].contains('.')).cloned()
        {
            own.extend(earlier_words(text, start).map(|start| start..path.end));
        }
        own.iter_mut()
            .for_each(|path| path.end += typeset_range(&text[..path.end], &text[path.end..]));
        own.sort_by_key(|path| (path.start, usize::MAX - path.end));
        own.dedup();
        found.append(&mut own);
    }
    found
}

fn is_plain(c: char) -> bool {
    c.is_alphanumeric() || "_-./\\:@+~#".contains(c)
}

/// A dot within a word, a slash, the colon of `LICENSE:1`, or the end of `Makefile`.
fn next_sign(text: &[u8], from: usize) -> Option<usize> {
    (from..text.len()).find(|&at| match text[at] {
        b'/' | b'\\' => true,
        b'.' => text.get(at + 1).is_some_and(|next| !next.is_ascii_whitespace()),
        b':' => text.get(at + 1).is_some_and(u8::is_ascii_digit),
        b'f' => {
            text[at..].starts_with(b"file") && text[..at].last().is_some_and(u8::is_ascii_lowercase)
        }
        _ => false,
    })
}

fn pieces(
    text: &str,
    word: Range<usize>,
    ends: impl Fn(char) -> bool,
) -> impl Iterator<Item = Range<usize>> {
    // Each sign that ends a path is a single byte.
    text[word.clone()].split(ends).scan(word.start, |start, piece| {
        let range = *start..*start + piece.len();
        *start = range.end + 1;
        Some(range)
    })
}

/// Cuts a word at the brackets that cannot be part of a name, as in `Read(app/[id]/a.tsx)`.
fn with_brackets(text: &str, word: Range<usize>) -> Vec<Range<usize>> {
    let (mut open, mut cuts) = (Vec::new(), Vec::new());
    for (at, sign) in text[word.clone()].match_indices(['(', '[', '{', ')', ']', '}', '/', '\\']) {
        match sign {
            "(" | "[" | "{" => open.push(word.start + at),
            "/" | "\\" => cuts.append(&mut open),
            _ => cuts.extend(open.pop().is_none().then_some(word.start + at)),
        }
    }
    cuts.extend(open.into_iter().chain([word.end]));
    cuts.sort_unstable();
    let piece = |start: &mut usize, end: usize| {
        let piece = &text[std::mem::replace(start, end + 1)..end];
        let inner = piece.trim_start_matches('\'');
        let start = end - inner.len();
        let inner = inner.trim_end_matches(['.', ',', '!', '\'']);
        let is_enclosed = inner.len() > 2 && inner.starts_with('(') && inner.ends_with(')');
        Some(start + usize::from(is_enclosed)..start + inner.len() - usize::from(is_enclosed))
    };
    cuts.into_iter().scan(word.start, piece).collect()
}

/// Where each of the words begins that single spaces join to the one at `start`.
fn earlier_words(text: &str, start: usize) -> impl Iterator<Item = usize> {
    let earlier = |start: &usize| {
        let before = text[..*start].strip_suffix(' ')?;
        let rest = before.trim_end_matches(is_plain);
        (rest.len() < before.len()
            && before.len() - rest.len() < LONGEST
            && !before.ends_with(['.', ':']))
        .then_some(rest.len())
    };
    std::iter::successors(earlier(&start), earlier).take(MOST_SPACES)
}

/// The length of the `–20` after `a.rs:10`.
fn typeset_range(path: &str, after: &str) -> usize {
    let is_digit = |c: char| c.is_ascii_digit();
    let last = after
        .strip_prefix('–')
        .filter(|it| it.starts_with(is_digit) && path.trim_end_matches(is_digit).ends_with(':'));
    last.map_or(0, |last| after.len() - last.trim_start_matches(is_digit).len())
}

fn path_in(text: &str, piece: Range<usize>) -> Option<Range<usize>> {
    let word = text[piece.clone()].trim_start_matches(['@', ':', '#']);
    let start = piece.end - word.len();
    Some(start..start + length_of_path(word)?)
}

fn length_of_path(word: &str) -> Option<usize> {
    let drive = if matches!(word.as_bytes(), [_, b':', b'/' | b'\\', ..]) { 2 } else { 0 };
    let ends =
        |&(at, sign): &(usize, &str)| at >= drive && (sign == ":" || !word[at..].contains('/'));
    let (path, rest) =
        word.split_at(word.match_indices([':', '#']).find(ends).map_or(word.len(), |it| it.0));
    let path = if rest.is_empty() { path.trim_end_matches(['.', '-']) } else { path };
    let numbers = rest.strip_prefix("#L").or(rest.strip_prefix(':')).unwrap_or_default();
    let mut used = 0;
    for number in numbers.split([':', '-']).take(2).map(|it| it.trim_end_matches('.')) {
        if number.strip_prefix('L').unwrap_or(number).parse::<u32>().is_err() {
            break;
        }
        used += usize::from(used > 0) + number.len();
    }
    let place = if used > 0 { rest.len() - numbers.len() + used } else { 0 };
    let is_known_name = path.starts_with(char::is_uppercase) && path.ends_with("file");
    let is_path = path.contains(['.', '/', '\\']) || place > 0 || is_known_name;
    (is_path && path.contains(char::is_alphabetic) && path.len() <= LONGEST)
        .then_some(path.len() + place)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(text: &str) -> Vec<&str> {
        candidates(text).into_iter().map(|range| &text[range]).collect()
    }

    #[test]
    fn paths_are_found_with_their_lines_and_without_punctuation() {
        for (text, wanted) in [
            ("See: src/util.rs:2, README.md.", "src/util.rs:2 README.md"),
            (
                "(./a.rs:3:14), @docs/größe.md#L7-L9.",
                "./a.rs:3:14 @docs/größe.md#L7-L9 docs/größe.md#L7-L9",
            ),
            ("/p/a.rs:12:let x", "/p/a.rs:12"),
            ("C:\\p\\a.rs:1-4: fails; b.rs: too", "C:\\p\\a.rs:1-4 b.rs"),
            ("Done. It took 1.5 s at 12:30... https://example.org/a.rs, a profile", ""),
        ] {
            assert_eq!(found(text).join(" "), wanted, "{text}");
        }
    }

    #[test]
    fn a_path_may_hold_brackets_signs_and_spaces() {
        #[rustfmt::skip]
        let paths = [
            "app/[id]/page.tsx:9", "app/(shop)/cart.tsx", "app/$slug.tsx", "[[...all]].tsx", "(a)/b.ts",
            "app/(.)photo/+page@x.svelte:10-20", "{{name}}/a.py", "year=2020/a,b&c's!.csv", "C#/a.cs",
            "Makefile:1", "LICENSE:2–3", "Dockerfile", "docs/Grüße und mehr.md:3", "my notes/b.md",
        ];
        for path in paths {
            for frame in ["@", "See @.", "\"@\",", "see @, and"] {
                let text = frame.replace('@', path);
                assert!(found(&text).contains(&path), "{text}: {:?}", found(&text));
            }
            for frame in ["(@).", "'@'"].into_iter().filter(|_| !path.contains(' ')) {
                let text = frame.replace('@', path);
                assert!(found(&text).contains(&path), "{text}: {:?}", found(&text));
            }
        }
        assert!(found("Read(app/[id]/a.tsx)").contains(&"app/[id]/a.tsx"));
    }
}
