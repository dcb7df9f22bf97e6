//! Tells a formula from the same signs around prices, a shell's variables and patterns.

use super::formula_body;

/// Words that a formula may have without a backslash.
const FUNCTIONS: [&str; 10] = ["log", "ln", "sin", "cos", "tan", "exp", "min", "max", "mod", "dx"];

/// `before` and `after` are the rest of its line, back to the formula before it.
pub(super) fn is_formula(before: &str, formula: &str, after: &str) -> bool {
    let Some((body, _)) = formula_body(formula) else { return false };
    let stands_alone = before.trim().is_empty() && after.is_empty();
    match formula.as_bytes() {
        _ if body.chars().all(|c| c.is_whitespace() || ",/-–".contains(c)) => false,
        [b'\\', b'b', ..] => true,
        [b'\\', ..] => !is_prose(body) && !is_pattern(before, body, after),
        [b'$', b'$', ..] if stands_alone && !body.contains('\n') => {
            !is_prose(body) && !["or", "to", "and"].contains(&body.trim())
        }
        _ if is_prose(body) || is_fragment(body) || is_joined(before, body, after) => false,
        [b'$', b'$', ..] => is_tight(body) || !is_words(body),
        _ if is_price(body) => false,
        _ => is_tight(body) || is_spaced_formula(before, body, after),
    }
}

/// Pandoc's rule, which tells `$x$` from `$5 and $10` and from `$HOME/$USER`.
pub(super) fn is_pair(formula: &str, after: &str) -> bool {
    formula_body(formula).is_some_and(|(body, _)| is_tight(body) && !body.ends_with(['(', '[']))
        && !after.starts_with(|c: char| c.is_ascii_alphanumeric())
}

/// Whether its ends lie in different code spans, bold texts or cells, as in `**$5** or **9$**`.
pub(super) fn spans_markup(formula: &str, is_table_row: bool) -> bool {
    let is_amount = formula[1..].starts_with(|c: char| c.is_ascii_digit());
    let spaces = |at: usize, length: usize| {
        [formula[..at].ends_with(' '), formula[at + length..].starts_with(' ')]
    };
    let ends_bold =
        |(at, _)| matches!(spaces(at, 2), [left, right] if left != right || is_amount && !left);
    let mut depth = 0;
    let bars = formula.match_indices(['(', '[', '{', ')', ']', '}', '|']).filter(|(_, sign)| {
        depth += i32::from("([{".contains(sign)) - i32::from(")]}".contains(sign));
        *sign == "|" && depth <= 0
    });
    let divides = |bars: Vec<(usize, &str)>| {
        is_amount && bars.len() % 2 == 1 || bars.iter().any(|(at, _)| spaces(*at, 1) == [true; 2])
    };
    formula.contains('`')
        || !has_command(formula)
            && (formula.starts_with('$') && formula.match_indices("**").any(ends_bold)
                || is_table_row && divides(bars.collect()))
}

/// As in `\frac`, and unlike `\n`.
pub(super) fn has_command(text: &str) -> bool {
    let is_name = |rest: &str| rest.bytes().take_while(u8::is_ascii_alphabetic).count() > 1;
    text.split('\\').skip(1).any(is_name)
}

fn is_tight(body: &str) -> bool {
    body.trim().len() == body.len()
}

fn is_word(text: &str) -> bool {
    let word = text.trim_end_matches([',', '.', ':', ';']);
    word.chars().nth(1).is_some()
        && word.chars().all(char::is_alphabetic)
        && !FUNCTIONS.contains(&word)
}

fn has_operator(body: &str) -> bool {
    body.contains(['=', '^', '_', '<', '>', '+', '*', '\\'])
        || body.contains(" / ")
        || body.contains(" - ")
}

/// As between the signs of `$$ or $$` and `$$ (cheap), $$`.
fn is_words(body: &str) -> bool {
    let is_bracketed_word = |it: &str| is_word(it.trim_matches(['(', ')', ',']));
    !has_operator(body) && (body.split_whitespace().any(is_bracketed_word) || !body.is_ascii())
}

/// Words may be a formula's names, as in `area = width * height`, but not many in a row.
fn is_prose(body: &str) -> bool {
    let words: Vec<_> = body.split_whitespace().collect();
    let long = words.iter().filter(|it| it.len() > 2 && is_word(it)).count();
    let in_a_row = words.split(|it| !is_word(it)).map(<[_]>::len).max().unwrap_or(0);
    !body.contains('\\') && long > 1 && (!has_operator(body) || in_a_row > 2 && !body.contains('='))
}

/// As between the signs of `$a=$(b)`, `$dir/$*`, `5$/day, 9$` and `$5 ($x$)`.
fn is_fragment(body: &str) -> bool {
    let body = body.trim();
    body.len() > 1
        && (body.starts_with(['/', '.'])
            || body.ends_with(['/', '=', ':', '(', '['])
            || body.contains('"'))
        && !body.starts_with('\\')
}

/// As in `CO$_2$`, `$^{14}$C` and `5$\mu$m`.
fn belongs_to_a_word(body: &str) -> bool {
    match body.strip_prefix(['_', '^']) {
        Some(script) => {
            script.starts_with(['{', '\\']) || script.len() < 3 && !script.starts_with('.')
        }
        None => body.starts_with('\\') && has_command(body),
    }
}

/// As in `US$5`, `$a$b` and `${a}${b}`, and unlike `the $n$th`.
fn is_joined(before: &str, body: &str, after: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphanumeric();
    let suffix = after.split(|c| !is_letter(c)).next().unwrap_or_default();
    let is_name = body.len() > 2 && body.chars().all(|c| is_letter(c) || c == '_');
    let is_ending = ["th", "st", "nd", "rd", "s"].contains(&suffix)
        && !is_name
        && body.ends_with(|c| is_letter(c) || ")}".contains(c));
    let goes_on = !suffix.is_empty() && !is_ending || after.starts_with(['(', '{', '_']);
    (before.ends_with(is_letter) || goes_on) && !belongs_to_a_word(body)
}

/// As in `$5k–10k$` and `$20/month or 200$`.
fn is_price(body: &str) -> bool {
    let is_amount = |text: &str| {
        let text = text.trim();
        let unit = text.trim_start_matches(|c: char| c.is_ascii_digit() || ".,".contains(c));
        unit.len() < text.len() && ["", "k", "K", "m", "M", "B", "bn"].contains(&unit.trim())
    };
    let is_range = body
        .split_once(['-', '~'])
        .is_some_and(|(low, high)| is_amount(low) && is_amount(high) && !low.ends_with(' '));
    body.trim_start().starts_with(|c: char| c.is_ascii_digit())
        && !body.contains(['\\', '=', '^', '_'])
        && (is_range || body.contains(['–', '—']) || body.split([' ', '/']).any(is_word))
}

/// As in `$ O(n^2) $`, and unlike `5 $ + tax, or 6 $` and `$ ls $`.
fn is_spaced_formula(before: &str, body: &str, after: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let is_sign_of_amount = before.trim_end().ends_with(is_digit)
        && body.trim_end().ends_with(is_digit)
        || body.trim_start().starts_with(is_digit) && after.trim_start().starts_with(is_digit);
    let words = body.split_whitespace().filter(|it| is_word(it)).count();
    let is_command = words > 0 && !body.contains(" = ") || body.contains("./");
    body.starts_with(' ')
        && body.ends_with(' ')
        && !is_sign_of_amount
        && (has_command(body) && !body.contains(":\\")
            || !is_command && body.contains(|c: char| c.is_ascii_alphabetic() || "=^".contains(c)))
}

/// As in `\d+\(x\)`, `s/\(a\)/\1/` and `\[\w+\]`.
fn is_pattern(before: &str, body: &str, after: &str) -> bool {
    let left =
        before.rsplit(|c: char| c.is_whitespace() || !c.is_ascii()).next().unwrap_or_default();
    let left = left.trim_end_matches(['*', '_']);
    let follows_pattern = left.contains('\\')
        || left.ends_with('^')
        || ["s/", "/"].contains(&left.trim_start_matches(['\'', '"'])) && left.len() < before.len()
        || left.ends_with(|c: char| c.is_ascii_alphanumeric() || "]+".contains(c))
            && left.len() > 1
            && !belongs_to_a_word(body);
    let goes_on = after.starts_with(['{', '$'])
        || after
            .trim_start_matches(['/', '+', '*', '?', '.'])
            .strip_prefix('\\')
            .is_some_and(|it| !it.starts_with(['(', '[']));
    let has_class = body.split('\\').skip(1).any(|rest| {
        rest.starts_with(['d', 'w', 's', 'D', 'W', 'S']) && rest[1..].starts_with(['+', '*', '{'])
    });
    let is_repeated =
        [".*", ".+", "]*", "]+"].iter().any(|it| body.trim_end_matches(['?', ')']).ends_with(it));
    follows_pattern || goes_on || has_class || is_repeated || body.contains("[^")
}
