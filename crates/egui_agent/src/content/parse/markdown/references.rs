//! Link definitions and footnotes.
//!
//! The parser would drop every line that looks like a definition, such as `[ERROR]: timeout`. It
//! is shown none. They are read here, and a line is left out only if a link uses it.

use std::{collections::BTreeMap, sync::Arc};

use super::mask::MaskedLine;

const LONGEST_LABEL: usize = 256;

/// What a text defines and uses, by folded label, each with the offset at which it first does.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct References {
    /// With its destination, which a footnote does not have.
    defined: BTreeMap<String, (usize, Arc<str>)>,
    used: BTreeMap<String, usize>,
}

impl References {
    pub fn before(&self, offset: usize) -> Self {
        let mut earlier = self.clone();
        earlier.defined.retain(|_, (at, _)| *at < offset);
        earlier.used.retain(|_, at| *at < offset);
        earlier
    }

    pub fn define(&mut self, label: &str, at: usize, destination: &str) {
        self.defined.entry(fold(label)).or_insert((at, destination.into()));
    }

    pub fn note_use(&mut self, label: &str, at: usize) {
        self.used.entry(fold(label)).or_insert(at);
    }

    pub fn destination(&self, label: &str) -> Option<&Arc<str>> {
        self.defined.get(&fold(label)).map(|(_, destination)| destination)
    }

    /// Whether a link uses the definition at this offset.
    pub fn is_used(&self, label: &str, at: usize) -> bool {
        let label = fold(label);
        self.used.contains_key(&label) && self.defined.get(&label).is_some_and(|it| it.0 == at)
    }
}

fn fold(label: &str) -> String {
    label.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase().to_uppercase()
}

/// The label in the brackets that `text` begins with, and what follows them.
fn label(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('[')?;
    let end = inside[..inside.floor_char_boundary(LONGEST_LABEL)].find(['[', ']'])?;
    Some((&inside[..end], inside[end..].strip_prefix(']')?)).filter(|_| end > 0)
}

/// The label, with its `^`, of the footnote mark that `text` begins with.
pub(super) fn footnote(text: &str) -> Option<&str> {
    let (label, _) = label(text)?;
    let name = label.strip_prefix('^').filter(|name| !name.is_empty())?;
    name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)).then_some(label)
}

/// The label and the destination, if the line is a definition with something like an address.
pub(super) fn definition(line: &str) -> Option<(&str, &str)> {
    let (label, rest) = label(line).filter(|(label, _)| !label.starts_with('^'))?;
    let rest = rest.strip_prefix(':')?.trim();
    let (destination, title) = match rest.strip_prefix('<') {
        Some(bracketed) => bracketed.split_once('>')?,
        None => rest.split_once([' ', '\t']).unwrap_or((rest, "")),
    };
    let is_title = matches!(
        title.trim().as_bytes(),
        [] | [b'"', .., b'"'] | [b'\'', .., b'\''] | [b'(', .., b')']
    );
    let is_address = destination.trim_end_matches(['.', ':']).contains(['/', '.', ':', '#']);
    (is_title && is_address && !rest.starts_with('"')).then_some((label, destination))
}

/// The label of a link `[label]`, `[label][]` or `[text][label]`.
pub(super) fn label_of_link(source: &str) -> &str {
    let source = source.strip_suffix("[]").unwrap_or(source);
    source.rsplit('[').next().unwrap_or_default().trim_end_matches(']')
}

pub(super) fn hide(line: &mut MaskedLine<'_>) {
    let (text, start) = (line.text, line.content_start());
    if definition(&text[start..]).is_some() {
        line.hide(start..text.len());
    } else if let Some((_, rest)) = label(&text[start..]).filter(|(_, rest)| rest.starts_with(':'))
    {
        line.hide(start..start + 1);
        line.hide(text.len() - rest.len() - 1..text.len() - rest.len() + 1);
    }
    for (at, _) in text.match_indices("]:") {
        line.make_punctuation(at + 1..at + 2);
    }
    for (at, _) in text.match_indices("[^") {
        let is_link = |label: &&str| text[at + label.len() + 2..].starts_with('(');
        if let Some(label) = footnote(&text[at..]).filter(|label| !is_link(label)) {
            // The brackets stay punctuation, since emphasis may end right before them.
            line.hide(at..at + label.len() + 2);
            line.make_punctuation(at..at + 1);
            line.make_punctuation(at + label.len() + 1..at + label.len() + 2);
        }
    }
}
