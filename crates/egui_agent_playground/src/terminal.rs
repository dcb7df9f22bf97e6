//! A pretend shell that knows a handful of commands. Nothing runs on the host.

use std::time::Duration;

use crate::project::Project;

const KNOWN: &str = "cargo test, cat, echo, exit, git status, ls, printenv, pwd, sleep, touch";
const MOST_TICKS: u64 = 100_000;
const SECOND: Duration = Duration::from_secs(1);

/// All that a command line will do, known as it starts.
#[derive(Default)]
pub(crate) struct Recording {
    /// Each piece of output with its time since the start.
    pub output: Vec<(Duration, String)>,
    pub length: Duration,
    pub exit: i64,
}

impl Recording {
    fn print(&mut self, text: impl Into<String>) {
        self.output.push((self.length, text.into()));
    }

    fn fail(&mut self, exit: i64, text: String) {
        self.print(text);
        self.exit = exit;
    }

    fn sleep(&mut self, span: Duration) {
        self.length += span.min(SECOND * 86_400);
    }
}

pub(crate) fn run(
    line: &str,
    project: &mut Project,
    directory: &str,
    environment: &[(String, String)],
) -> Recording {
    let mut recording = Recording::default();
    if let Some(count) = ticks(line) {
        for tick in 1..=count.min(MOST_TICKS) {
            recording.print(format!("tick {tick}\n"));
            recording.sleep(SECOND);
        }
        return recording;
    }
    let variable = |name: &str| {
        environment.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value.as_str())
    };
    for chain in line.split([';', '\n']).filter(|chain| !chain.trim().is_empty()) {
        recording.exit = 0;
        for command in chain.split("&&") {
            let words: Vec<_> = (command.split_whitespace().filter(|word| *word != ">&2"))
                .map(|word| word.trim_matches(['"', '\'']))
                .map(|word| word.strip_prefix('$').map_or(word, variable))
                .collect();
            match words.as_slice() {
                ["exit", code @ ..] => {
                    recording.exit = code.first().and_then(|it| it.parse().ok()).unwrap_or(0);
                    return recording;
                }
                ["printenv", name] => recording.print(format!("{}\n", variable(name))),
                words => run_command(words, project, directory, &mut recording),
            }
            if recording.exit != 0 {
                break;
            }
        }
    }
    recording
}

fn run_command(words: &[&str], project: &mut Project, directory: &str, out: &mut Recording) {
    match words {
        [] | ["true"] => {}
        ["echo", words @ ..] => out.print(format!("{}\n", words.join(" "))),
        ["pwd"] => out.print(format!("{directory}\n")),
        ["ls", ..] => out.print(project.list(directory)),
        ["sleep", seconds] => match seconds.parse().map(Duration::try_from_secs_f64) {
            Ok(Ok(span)) => out.sleep(span),
            _ => out.fail(1, format!("sleep: invalid time interval '{seconds}'\n")),
        },
        ["touch", path] => {
            let text = project.read(directory, path).unwrap_or_default().to_owned();
            project.write(directory, path, Some(text));
        }
        ["cat", path @ ..] => match project.read(directory, &path.join(" ")) {
            Some(text) => out.print(text),
            None => out.fail(1, format!("cat: {}: No such file or directory\n", path.join(" "))),
        },
        ["git", "status", ..] => out.print(project.status(directory)),
        ["cargo", "test", ..] => cargo_test(project, directory, out),
        [name, ..] => {
            out.fail(127, format!("sh: {name}: not found\nThe playground has: {KNOWN}\n"))
        }
    }
}

/// The count in a [`crate::scripts::ticking_command`].
fn ticks(line: &str) -> Option<u64> {
    let count = line.split_once("$(seq ")?.1.split_once(')')?.0.parse().ok()?;
    (line == crate::scripts::ticking_command(count)).then_some(count)
}

/// Passes once `add` in `src/util.rs` guards against overflow.
fn cargo_test(project: &Project, directory: &str, out: &mut Recording) {
    let green = |text| format!("\x1b[32m{text}\x1b[0m");
    let passes =
        project.read(directory, "src/util.rs").is_some_and(|it| it.contains("checked_add"));
    let verdict = if passes { green("ok") } else { "\x1b[31mFAILED\x1b[0m".into() };
    out.print(format!("\x1b[1m{} demo v0.3.2 ({directory})\n", green("   Compiling")));
    out.sleep(SECOND * 2);
    out.print(format!("\x1b[1m{} `test` profile in 1.94s\n\n", green("    Finished")));
    out.print(format!("running 3 tests\ntest util::adds_small_numbers ... {}\n", green("ok")));
    out.print(format!("test util::adds_zero ... {}\n", green("ok")));
    out.sleep(SECOND / 2);
    out.print(format!("test util::survives_large_numbers ... {verdict}\n\n"));
    if !passes {
        out.fail(101, "panicked at src/util.rs:3:5:\nattempt to add with overflow\n\n".into());
    }
    let failed = u8::from(!passes);
    out.print(format!("test result: {verdict}. {} passed; {failed} failed\n", 3 - failed));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::MAIN;

    fn outcome(line: &str) -> (String, i64) {
        let recording = run(line, &mut Project::new(), MAIN, &[("WHO".into(), "Ada".into())]);
        (recording.output.into_iter().map(|(_, text)| text).collect(), recording.exit)
    }

    #[test]
    fn commands_run_in_order_until_one_exits() {
        assert_eq!(outcome("echo hi \"$WHO\"; exit 3; echo no"), ("hi Ada\n".into(), 3));
    }

    #[test]
    fn a_failure_ends_its_chain_and_names_its_cause() {
        let (output, exit) = outcome("make && echo built");
        assert!(output.starts_with("sh: make: not found") && !output.contains("built"));
        assert_eq!(exit, 127);
        assert_eq!(outcome("sleep -1e400").1, 1);
    }
}
