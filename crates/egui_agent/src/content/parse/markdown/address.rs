//! Finds web addresses in running text.

use std::ops::Range;

use linkify::{LinkFinder, LinkKind};

use super::signs::is_cjk;

/// The first address, without the punctuation, markup and words around it.
pub(super) fn bare_address(text: &str) -> Option<Range<usize>> {
    let mut starts = text.match_indices("http").map(|(at, _)| at);
    starts.find_map(|start| {
        let rest = Some(&text[start..]);
        let rest = rest.filter(|it| it.starts_with("http://") || it.starts_with("https://"))?;
        let candidate = &rest[..end_of_word(rest)];
        let candidate = match text[..start].ends_with('_') {
            true => candidate.trim_end_matches(['_', '.', ',']),
            false => candidate,
        };
        let link = LinkFinder::new().kinds(&[LinkKind::Url]).links(candidate).next()?;
        (link.start() == 0).then(|| start..start + link.end())
    })
}

/// Where markup, the next address or the words of a script without spaces begin. `linkify` would
/// take all of these in.
fn end_of_word(text: &str) -> usize {
    let mut previous = '/';
    let end = text.char_indices().find(|&(at, c)| {
        let before = std::mem::replace(&mut previous, c);
        match c {
            ',' | ';' => text[at + 1..].starts_with("http"),
            '*' | '~' => text[at + 1..].starts_with(c),
            _ if c.is_ascii() => !c.is_ascii_graphic(),
            // They are a part of the address where they begin a segment, as in `/wiki/東京`.
            _ if is_cjk(c) && c.is_alphanumeric() => {
                !is_cjk(before)
                    && (!"/=#:_-+(".contains(before) || text[..at].matches('/').count() < 3)
            }
            _ => !c.is_alphanumeric(),
        }
    });
    end.map_or(text.len(), |(at, _)| at)
}
