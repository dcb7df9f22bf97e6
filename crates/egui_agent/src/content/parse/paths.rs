//! Finds what may be the path of a file in running text.

use std::ops::Range;

const LONGEST: usize = 512;

/// The bytes of each, with any `:12`, `:12:5`, `:12-14` or `#L12` after it.
pub fn candidates(text: &str) -> Vec<Range<usize>> {
    let is_part = |c: char| c.is_alphanumeric() || "_-./\\:@+~#".contains(c);
    let (mut found, mut end) = (Vec::new(), 0);
    // Most words have no such sign, and are never looked at.
    while let Some(sign) = text.as_bytes()[end..].iter().position(|byte| b"./\\".contains(byte)) {
        let start = end + text[end..end + sign].trim_end_matches(is_part).len();
        end = text.len() - text[end + sign..].trim_start_matches(is_part).len();
        let word = text[start..end].trim_start_matches(['@', ':', '#']);
        found
            .extend(length_of_path(word).map(|length| end - word.len()..end - word.len() + length));
    }
    found
}

fn length_of_path(word: &str) -> Option<usize> {
    let drive = if matches!(word.as_bytes(), [_, b':', b'/' | b'\\', ..]) { 2 } else { 0 };
    let (path, rest) =
        word.split_at(word[drive..].find([':', '#']).map_or(word.len(), |at| drive + at));
    let path = if rest.is_empty() { path.trim_end_matches(['.', '-']) } else { path };
    let is_path = path.contains(['.', '/', '\\']) && path.contains(char::is_alphabetic);
    let numbers = rest.strip_prefix("#L").or(rest.strip_prefix(':')).unwrap_or_default();
    let mut used = 0;
    for number in numbers.split([':', '-']).take(2).map(|it| it.trim_end_matches('.')) {
        if number.parse::<u32>().is_err() {
            break;
        }
        used += usize::from(used > 0) + number.len();
    }
    let place = if used > 0 { rest.len() - numbers.len() + used } else { 0 };
    (is_path && path.len() <= LONGEST).then_some(path.len() + place)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_found_with_their_lines_and_without_punctuation() {
        for (text, wanted) in [
            ("See src/util.rs:2, then README.md.", "src/util.rs:2 README.md"),
            ("(./a.rs:3:14) and @docs/größe.md#L7.", "./a.rs:3:14 docs/größe.md#L7"),
            ("/p/a.rs:12:let x", "/p/a.rs:12"),
            ("C:\\p\\a.rs:1-4: fails; b.rs: too", "C:\\p\\a.rs:1-4 b.rs"),
            ("Done. It took 1.5 s... https://example.org/a.rs", ""),
        ] {
            let found: Vec<_> = candidates(text).into_iter().map(|range| &text[range]).collect();
            assert_eq!(found.join(" "), wanted, "{text}");
        }
    }
}
