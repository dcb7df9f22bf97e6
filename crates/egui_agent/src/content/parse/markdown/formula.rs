//! Finds TeX formulas, so that none of their signs is taken for markup.

use std::ops::Range;

use super::mask::Line;

/// A formula that goes on in the next line.
#[derive(Clone, Copy)]
pub(super) struct Open {
    closer: &'static str,
    /// Whether its lines begin with the `>` of a quote.
    quoted: bool,
    /// Whether its opener had a line to itself. Otherwise it may be none, as in `Price: $$`.
    is_certain: bool,
    /// The column at which the content of its first line begins.
    column: usize,
    start: usize,
}

impl Open {
    /// False if the line lies beyond a formula that is never closed.
    pub fn may_reach(self, line: &Line<'_>) -> bool {
        let indent = line.text.len() - line.text.trim_start_matches([' ', '\t', '>']).len();
        let is_next_item = indent < self.column && line.content_start() > indent;
        !is_next_item && (self.is_certain || indent < line.text.len())
    }
}

/// Hides the formulas of a line. `open` and the result are those that cross its start and its end.
pub(super) fn hide(
    line: &mut Line<'_>,
    open: Option<Open>,
    closed: &mut Vec<Range<usize>>,
) -> Option<Open> {
    let text = line.text;
    let mut at = 0;
    if let Some(open) = open {
        let margin = |c: char| c == ' ' || c == '\t' || c == '>' && open.quoted;
        let start = text.len() - text.trim_start_matches(margin).len();
        let Some(end) = text.find(open.closer) else {
            line.hide(start..text.len());
            return Some(open);
        };
        at = end + open.closer.len();
        if open.closer.ends_with('{') {
            at += text[at..].find('}').map_or(0, |end| end + 1);
        }
        line.hide(start..at);
        closed.push(open.start..line.start + at);
    }
    let content = line.content_start();
    while let Some(start) = text[at..].find(['$', '\\']).map(|found| at + found) {
        let rest = &text[start..];
        let introduced = start == content || text[..start].trim_end().ends_with([':', '：']);
        if let Some(closer) = introduced.then(|| unclosed_block(rest)).flatten() {
            line.hide(start..text.len());
            let (quoted, is_certain) =
                (text[..content].contains('>'), matches!(&text[content..], "$$" | "\\["));
            return Some(Open {
                closer,
                quoted,
                is_certain,
                column: content,
                start: line.start + start,
            });
        }
        let is_whole_line = |length| start == content && length == rest.len();
        let found = inline_length(rest).filter(|length| {
            let formula = &rest[..*length];
            let splits_cells = line.is_table_row() && formula.matches('|').count() % 2 == 1;
            let is_citation = is_escaped_brackets(formula) && !is_whole_line(*length);
            !(formula.contains('`') || formula.contains("**") || splits_cells || is_citation)
        });
        if let Some(length) = found {
            line.hide(start..start + length);
            if !is_other_use(&text[..start], &rest[..length], &rest[length..]) {
                closed.push(line.start + start..line.start + start + length);
            }
        }
        let escapes = rest.starts_with("\\$") || rest.starts_with("\\\\");
        at = start + found.unwrap_or(1 + usize::from(escapes));
    }
    None
}

/// The TeX within the signs, and whether it is to be set apart.
pub fn formula_body(text: &str) -> Option<(&str, bool)> {
    let pairs =
        [("$$", "$$", true), ("\\[", "\\]", true), ("\\(", "\\)", false), ("$", "$", false)];
    let (opener, closer, is_apart) = match pairs.into_iter().find(|it| text.starts_with(it.0)) {
        Some(pair) => pair,
        None => {
            return (text.starts_with("\\begin{") && text.contains("\\end{"))
                .then_some((text, true));
        }
    };
    Some((text[opener.len()..].strip_suffix(closer)?, is_apart))
}

/// Whether the signs are a shell's, a price's or a pattern's, as in `$a=$(b)` and `5$/day, 9$/week`.
fn is_other_use(before: &str, formula: &str, after: &str) -> bool {
    let Some((body, _)) = formula_body(formula) else { return true };
    let is_word = |it: &&str| it.len() > 2 && it.chars().all(char::is_alphabetic);
    let is_prose = !body.contains('\\') && body.split(' ').filter(is_word).count() > 1;
    let is_joined =
        before.ends_with(|c: char| c.is_ascii_alphanumeric()) || after.starts_with(['(', '{', '_']);
    let is_loose =
        body.starts_with(['/', '.']) || body.ends_with(['/', '=', ':']) || body.contains('"');
    is_prose || formula.starts_with('$') && (is_joined || is_loose)
}

/// What will close the display formula that `text` opens and leaves open.
fn unclosed_block(text: &str) -> Option<&'static str> {
    let pairs = [("$$", "$$"), ("\\[", "\\]"), ("\\begin{", "\\end{")];
    let (opener, closer) = pairs.into_iter().find(|(opener, _)| text.starts_with(opener))?;
    (!text[opener.len()..].contains(closer)).then_some(closer)
}

/// The length of the formula that `text` begins with.
fn inline_length(text: &str) -> Option<usize> {
    for (opener, closer) in [("$$", "$$"), ("\\(", "\\)"), ("\\[", "\\]")] {
        if let Some(rest) = text.strip_prefix(opener) {
            // Looking no further than the next opener keeps a line of openers linear.
            let reach = rest.find(opener).map_or(rest.len(), |next| next + opener.len());
            return rest[..reach].find(closer).map(|end| opener.len() + end + closer.len());
        }
    }
    // Pandoc's rule, which tells `$x$` from `$5 and $10` and from `$HOME/$USER`.
    let (body, after) = text.strip_prefix('$')?.split_once('$')?;
    let is_tight = !body.is_empty() && body.trim().len() == body.len();
    (is_tight && !after.starts_with(|c: char| c.is_ascii_alphanumeric())).then_some(body.len() + 2)
}

/// Whether it is like `\[1\]` or `\[see above\]`.
fn is_escaped_brackets(text: &str) -> bool {
    let body = text.strip_prefix("\\[").and_then(|rest| rest.strip_suffix("\\]"));
    body.is_some_and(|body| {
        !body.starts_with(' ') && body.chars().all(|c| c.is_alphanumeric() || " ,.:".contains(c))
    })
}
