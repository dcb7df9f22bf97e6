//! Code as a Markdown block.

/// What to highlight a file as: its extension, or its name if it has none.
pub(super) fn language_of(path: &str) -> &str {
    let language = path.rsplit(['/', '\\', '.']).next().unwrap_or_default();
    if language.chars().all(char::is_alphanumeric) { language } else { "" }
}

/// `code` as a Markdown block that nothing inside it can close.
pub(super) fn fenced(language: &str, code: &str) -> String {
    let longest = code.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", code.trim_end_matches(['\r', '\n']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_cannot_close_its_own_fence() {
        assert_eq!(fenced("md", "````\n"), "`````md\n````\n`````");
    }
}
