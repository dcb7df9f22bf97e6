//! Finds web addresses in running text.

use std::ops::Range;

use super::signs::is_cjk;

/// The first address, without the punctuation, markup and words around it.
pub(super) fn bare_address(text: &str) -> Option<Range<usize>> {
    let (start, scheme) = text.match_indices("://").find_map(|(at, _)| {
        let scheme = ["https", "http"].into_iter().find(|scheme| text[..at].ends_with(scheme))?;
        Some((at - scheme.len(), scheme.len() + "://".len()))
    })?;
    let rest = &text[start + scheme..];
    let (mut open_brackets, mut previous) = (0_usize, '/');
    let mut in_path = false;
    let end = rest.char_indices().find(|&(at, c)| {
        let before = std::mem::replace(&mut previous, c);
        in_path |= c == '/';
        match c {
            '(' | '[' | '{' => open_brackets += 1,
            ')' | ']' | '}' if open_brackets > 0 => open_brackets -= 1,
            ')' | ']' | '}' | '<' | '>' | '"' | '`' | '|' => return true,
            ',' | ';' => return rest[at + 1..].starts_with("http"),
            '*' | '~' => return rest[at + 1..].starts_with(c),
            _ if c.is_ascii() => return !c.is_ascii_graphic(),
            // These scripts put no space after an address. They are a part of it where they begin
            // a segment, as in `/wiki/東京`.
            _ if is_cjk(c) && c.is_alphanumeric() => {
                return !(is_cjk(before) || in_path && "/=#:_-+(".contains(before));
            }
            _ => return !c.is_alphanumeric(),
        }
        false
    });
    let in_underscores = text[..start].ends_with('_');
    let trails = |c: char| ".,;:!?'*([{".contains(c) || c == '_' && in_underscores;
    let address = rest[..end.map_or(rest.len(), |(at, _)| at)].trim_end_matches(trails);
    Some(start..start + scheme + address.len())
}
