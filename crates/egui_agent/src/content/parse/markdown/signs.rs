//! Tells markup from the same signs in paths, globs, identifiers and sums.
//!
//! Signs whose neighbours show them to be no markup are hidden before parsing, so they cannot pair
//! with real markup. Of the pairs that the parser then finds, [`is_emphasis`] rejects some more.

use std::ops::Range;

use super::mask::MaskedLine;

/// Names that are written between double underscores. Nothing else tells them from `__bold__`.
const SPECIAL_NAMES: &str = "abs add aenter aexit aiter all and anext annotations args asm \
    attribute author await base bases bool buffer builtins bytes cached call cause ceil class \
    closure code complex contains context copy debug deepcopy defaults del delattr delete delitem \
    dict dir div divmod doc enter eq exit extension file fixtures float floor floordiv format \
    fspath func function future ge generated get getattr getattribute getitem getnewargs getstate \
    global globals gt hash host iadd import imul index init inline instancecheck int invert ior \
    isub iter kwdefaults le len linux loader lshift lt main matmul members metaclass missing mocks \
    mod module mro mul name ne neg new next or origin package path pos pow prepare proto pycache \
    qualname radd reduce repr restrict reversed rmul root round rshift rsub self set setattr \
    setitem setstate signature sizeof slots snapshots spec str sub subclasscheck subclasses \
    subclasshook table tablename test tests traceback truediv trunc type version volatile weakref \
    wrapped xor";

/// Whether it is of a script that is written without spaces around markup.
pub(super) fn is_cjk(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1100}'..='\u{11ff}' | '\u{2e80}'..='\u{a4cf}'
        | '\u{ac00}'..='\u{d7ff}' | '\u{f900}'..='\u{faff}' | '\u{fe30}'..='\u{fe4f}'
        | '\u{ff00}'..='\u{ffef}' | '\u{20000}'..='\u{3ffff}')
}

/// Whether it can be a part of a name or a number.
fn is_operand(c: char) -> bool {
    c.is_alphanumeric() && !is_cjk(c)
}

fn is_word(text: &str) -> bool {
    text.chars().nth(1).is_some() && text.chars().all(char::is_alphabetic)
}

/// Whether it begins like `.rs`, `.*` or `.{c,h}`.
fn is_extension(text: &str) -> bool {
    let rest = text.strip_prefix('.').unwrap_or_default();
    rest.starts_with(|c: char| c.is_ascii_alphanumeric() || "{[".contains(c))
        || rest.starts_with('*') && !rest.starts_with("**")
}

/// A run of one sign, and the text on each side of it.
#[derive(Clone, Copy)]
struct SignRun<'a> {
    before: &'a str,
    length: usize,
    after: &'a str,
}

impl<'a> SignRun<'a> {
    /// A sign's meaning lies near it, and this bounds the work on a huge word.
    const REACH: usize = 80;

    fn new(text: &'a str, Range { start, end }: Range<usize>) -> Self {
        let before = &text[text.ceil_char_boundary(start.saturating_sub(Self::REACH))..start];
        let after = &text[end..text.floor_char_boundary(end + Self::REACH)];
        Self { before, length: end - start, after }
    }

    fn previous(self) -> char {
        self.before.chars().next_back().unwrap_or(' ')
    }

    fn next(self) -> char {
        self.after.chars().next().unwrap_or(' ')
    }

    /// What stands between it and the nearest space on each side.
    fn words(self) -> (&'a str, &'a str) {
        let left = self.before.split(char::is_whitespace).next_back();
        let right = self.after.split(char::is_whitespace).next();
        (left.unwrap_or_default(), right.unwrap_or_default())
    }

    /// As in `COUNT(*)`, `"*"` and `Ok(_)`.
    fn stands_alone(self) -> bool {
        let (previous, next) = (self.previous(), self.next());
        let quoted = previous == next && "\"'|".contains(next);
        self.length == 1 && (quoted || "([{<,".contains(previous) && ")]}>,;".contains(next))
    }

    fn is_glob(self) -> bool {
        let in_path = "/\\".contains(self.previous());
        if self.length > 1 {
            let before_star = self.after.starts_with("/*") && !self.after.starts_with("/**");
            return in_path && (self.next() == '/' || is_extension(self.after))
                || before_star && !self.previous().is_alphanumeric();
        }
        // As in `*this*/*that*`.
        let closed = self.before.strip_suffix("*/").is_some_and(|it| it.ends_with(is_operand));
        in_path && !closed
            || is_extension(self.after) && !self.after.starts_with(".*")
            || self.next() == '/' && !self.previous().is_alphanumeric()
    }

    /// As in `*_test.go`.
    fn begins_pattern(self) -> bool {
        let name = self.words().1.strip_prefix('_').unwrap_or_default();
        self.length == 1 && name.starts_with(is_operand) && !name.contains('*')
    }

    /// As in `test_*`.
    fn ends_pattern(self) -> bool {
        let left = self.words().0;
        self.length == 1
            && self.previous() == '_'
            && left.contains(is_operand)
            && !left.contains('*')
    }

    fn is_operator(self) -> bool {
        let (previous, next) = (self.previous(), self.next());
        if !is_operand(previous) && !")]".contains(previous) {
            return false;
        }
        let rest_before = self.before.trim_end_matches(is_operand);
        let rest_after = self.after.trim_start_matches(is_operand);
        let left = &self.before[rest_before.len()..];
        let right = &self.after[..self.after.len() - rest_after.len()];
        // As in `*un*likely` and `un*likely*`.
        let outside = |c: char| !is_operand(c) && !"*(".contains(c);
        let opened =
            rest_before.ends_with('*') && !rest_before.trim_end_matches('*').ends_with(is_operand);
        let closed = rest_after.strip_prefix('*').is_some_and(|it| it.chars().take(1).all(outside));
        let is_syllable = (opened || closed) && is_word(left) && is_word(right);
        match self.length {
            1 => (is_operand(next) || next == '(') && !is_syllable,
            2 => {
                let is_letter = |text: &str| text.chars().count() == 1;
                next.is_ascii_digit() || is_letter(left) && is_letter(right) && !opened
            }
            _ => false,
        }
    }

    /// As in `pkg/_private`, `self._x` and `name_.py`.
    fn is_in_name(self) -> bool {
        let is_qualified = "/\\.$@".contains(self.previous()) || self.before.ends_with("::");
        let goes_on = "/\\(".contains(self.next()) || is_extension(self.after);
        is_qualified && is_operand(self.next()) || is_operand(self.previous()) && goes_on
    }

    /// The length of the identifier that it begins, as in `__init__` and `_MY_HEADER_`.
    fn identifier(self) -> Option<usize> {
        let end = self.after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let whole = &self.after[..end.unwrap_or(self.after.len())];
        let name = whole.trim_end_matches('_');
        let is_constant = !name.contains(char::is_lowercase);
        let is_special = || SPECIAL_NAMES.split(' ').any(|special| special == name);
        let is_name = match (self.length, whole.len() - name.len()) {
            (1, 1) => is_constant && name.contains('_'),
            (2, 2) => is_constant || name.contains('_') || is_special(),
            _ => false,
        };
        (is_name && !name.is_empty()).then_some(self.length + whole.len())
    }

    /// Whether this backslash is there to keep Markdown from reading the next sign.
    fn is_escape(self) -> bool {
        let (left, right) = self.words();
        let separates = |text: &str| {
            text.split('\\').skip(1).any(|name| name.is_empty() || name.starts_with(is_operand))
        };
        let is_root = left.ends_with(['.', '~', '%']) && !left.contains(is_operand)
            || left.starts_with('%') && left.ends_with('%');
        let rest = right.get(1..).unwrap_or_default();
        let needs_it = match self.next() {
            '*' => !(is_operand(self.previous()) && is_extension(rest)),
            '_' | '`' | '[' | ']' | '<' | '>' | '#' | '~' | '$' | '&' | '!' => true,
            '.' | ')' => rest.is_empty() && left.ends_with(is_operand) && !left.contains('\\'),
            '-' | '+' => left.is_empty(),
            _ => false,
        };
        let is_pattern = left.trim_start_matches(['"', '\'', '(', '/']).starts_with('^')
            || ["\\(", "\\{", "\\/", ".*", ".+", "]+"]
                .iter()
                .any(|it| left.contains(it) || right.contains(it));
        self.length == 1
            && needs_it
            && !is_root
            && !is_pattern
            && !separates(left)
            && !separates(right)
    }

    /// Whether this backslash begins a Windows path, as in `C:\` and `\\server`.
    fn begins_path(self) -> bool {
        let mut before = self.before.chars().rev();
        let has_drive = before.next() == Some(':')
            && before.next().is_some_and(|c| c.is_ascii_alphabetic())
            && !before.next().is_some_and(is_operand);
        has_drive || self.length == 2 && is_operand(self.next())
    }
}

pub(super) fn hide(line: &mut MaskedLine<'_>) {
    let text = line.text;
    let content = line.content_start();
    if text[..content].ends_with('>') && text[content..].starts_with('=') {
        line.hide(content - 1..content);
    }
    // A Windows path may hold spaces, so it counts to the end of the line.
    let mut in_path = false;
    let mut at = 0;
    while let Some(start) = text[at..].find(['*', '_', '~', '\\']).map(|found| at + found) {
        let sign = text.as_bytes()[start];
        at = start + text[start..].bytes().take_while(|byte| *byte == sign).count();
        let run = SignRun::new(text, start..at);
        if line.is_hidden(start) {
            continue;
        }
        match sign {
            // In a table this keeps a cell together, also within code.
            b'\\' if run.next() == '|' && run.length == 1 && line.is_table_row() => {}
            b'\\' => {
                in_path |= run.begins_path();
                if in_path || !run.is_escape() {
                    line.hide(start..at + usize::from(run.next() == '|' && run.length == 1));
                } else {
                    at += 1;
                }
            }
            b'*' if run.begins_pattern() => line.hide(start..at + 1),
            b'*' if run.ends_pattern() => line.hide(start - 1..at),
            b'*' if run.stands_alone() || run.is_glob() || run.is_operator() => {
                line.hide(start..at)
            }
            b'_' if run.stands_alone() => line.hide(start..at),
            b'_' if run.is_in_name() => {
                let is_in_name = |c: char| is_operand(c) || c == '_';
                let left = run.before.len() - run.before.trim_end_matches(is_in_name).len();
                let right = run.after.len() - run.after.trim_start_matches(is_in_name).len();
                line.hide(start - left..at + right);
            }
            b'_' => line.hide(start..start + run.identifier().unwrap_or(0)),
            b'~' if run.length == 1 => line.hide(start..at),
            _ => loosen(line, run, start..at),
        }
    }
}

/// CommonMark takes no marker between punctuation and a letter, as in `**注意：**这` and
/// `**Note:**text`. It does between two punctuation marks, so the letter is made one.
fn loosen(line: &mut MaskedLine<'_>, run: SignRun<'_>, Range { start, end }: Range<usize>) {
    let (previous, next) = (run.previous(), run.next());
    let is_mark = |c: char| !c.is_alphanumeric() && !c.is_whitespace();
    if is_cjk(previous) || is_cjk(next) || previous == ':' && run.length > 1 {
        if is_mark(previous) && next.is_alphanumeric() {
            line.make_punctuation(end..end + next.len_utf8());
        } else if previous.is_alphanumeric() && is_mark(next) {
            line.make_punctuation(start - previous.len_utf8()..start);
        }
    }
}

/// Whether the `marker` signs at each end of `range` are meant as emphasis.
pub(super) fn is_emphasis(text: &str, range: Range<usize>, marker: usize) -> bool {
    let Some(content) = text.get(range.start + marker..range.end - marker) else { return true };
    let pair = SignRun::new(text, range.clone());
    let (previous, next) = (pair.previous(), pair.next());
    if text[range].starts_with('_') {
        return true;
    }
    let begins_in_word = is_operand(previous) || ".)]}%^/\\=+`".contains(previous);
    if marker == 2 {
        let is_glob = content.starts_with('/') && (content.ends_with('/') || next == '/');
        let is_power = begins_in_word && (is_operand(next) || "(-".contains(next));
        return !(is_glob && content.matches('/').count() > 1 || is_power && !is_word(content));
    }
    // As in `*-dev and lib*`.
    let is_glob =
        content.contains(' ') && (content.starts_with('-') || content.ends_with(['-', '=']));
    let is_syllable = is_word(content) && !is_operand(next);
    !is_glob && (!begins_in_word || is_syllable || content.starts_with("**"))
}

/// Whether a link is rather a call like `handlers[0](event)`.
pub(super) fn is_call(before: &str, destination: &str) -> bool {
    before.ends_with(|c: char| is_operand(c) || "])".contains(c))
        && !destination.contains(['/', '#', ':'])
}
