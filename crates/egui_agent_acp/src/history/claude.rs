//! Claude's adapter passes results on as they were worded for the model, or for a Markdown view.

/// The text of a block that is one fenced piece of code.
pub(super) fn unfenced(text: &str) -> &str {
    let inside = || {
        let (opening, rest) = text.split_once('\n')?;
        let fence = &opening[..opening.len() - opening.trim_start_matches('`').len()];
        let inside = rest.trim_end_matches('\n').strip_suffix(fence)?.strip_suffix('\n')?;
        (fence.len() >= 3 && !inside.contains(fence)).then_some(inside)
    };
    inside().unwrap_or(text)
}

/// A command's own output.
pub(super) fn printed(output: &str, exit: Option<i64>, was_refused: bool) -> &str {
    let heading = exit.filter(|code| *code != 0).map(|code| format!("Exit code {code}"));
    let rest = heading.and_then(|heading| output.strip_prefix(&heading));
    let output = rest.map_or(output, |rest| rest.strip_prefix('\n').unwrap_or(rest));
    let refusal = output.rfind("The user doesn't want to proceed").filter(|_| was_refused);
    let output = &output[..refusal.unwrap_or(output.len())];
    if output == "(Bash completed with no output)" { "" } else { output }
}

/// The lines of a file without their numbers, and the first and the last of those.
pub(super) fn unnumbered(output: &str) -> Option<(String, (u64, u64))> {
    fn split(line: &str) -> Option<(u64, &str)> {
        let (number, text) = line.split_once('\t')?;
        Some((number.trim_start().parse().ok()?, text))
    }
    let lines: Vec<_> = output.split('\n').map_while(split).collect();
    let range = (lines.first()?.0, lines.last()?.0);
    Some((lines.iter().map(|(_, text)| *text).collect::<Vec<_>>().join("\n"), range))
}
