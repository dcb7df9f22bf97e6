//! What is said in the sample sessions.

use std::time::Duration;

use serde_json::json;

use crate::scripts::{Call, Failure, Plan, SCRIPTS, Step, edit, glob, grep, read, shell, subagent};

pub(super) const MANIFEST: &str = "\
[package]
name = \"demo\"
version = \"0.3.2\"
edition = \"2024\"
license = \"MIT\"
";

pub(super) const WELCOME: &str = "What can I try here?";
pub(super) const OVERFLOW: &str =
    "`cargo test` fails on large numbers. Find the cause in @src/util.rs and fix it.";
pub(super) const RELEASE: &str = "Prepare release 0.4: look for loose ends, then bump the version.";
pub(super) const COMMAND_LINE: &str = "Let people pass the two numbers on the command line.";
pub(super) const AUDIT: &str = "Audit the error handling. Split the work up if that helps.";
pub(super) const BUILD_LOG: &str = "Summarise last night's build log, all 40 MB of it.";
pub(super) const LOGO: &str =
    "Will logo.png work on a dark page? It is meant for @docs/Grüße und mehr.md.";
const FIND_PANICS: &str = "List every place in src/ that can panic.";
const CHECK_CALLERS: &str = "Find the callers of util::add and say what each passes.";
const REVIEW_DOCS: &str = "Check whether the documentation mentions failures.";

pub(super) fn all() -> impl Iterator<Item = (&'static str, Plan)> {
    let mut build_log = Plan::of([Step::say("")]);
    let message = "The prompt is too long: 9,812,044 tokens, and this model reads 200,000.";
    build_log.failure = Some(Failure { status: 400, message, retry_after: None, times: u64::MAX });
    let plays = [
        (WELCOME, welcome()),
        (OVERFLOW, overflow()),
        (RELEASE, release()),
        (COMMAND_LINE, command_line()),
        (LOGO, logo()),
        (BUILD_LOG, build_log),
    ];
    plays.into_iter().chain(audit())
}

fn welcome() -> Plan {
    let keywords: String =
        SCRIPTS.iter().map(|it| format!("| `#{}` | {} |\n", it.keyword, it.summary)).collect();
    Plan::of([say(&format!(
        "This is the **playground**: a scripted agent and a small project, both in memory. \
         Nothing leaves this window and nothing on your computer changes.\n\n\
         ## In the composer\n\n\
         - `@` mentions a file, an agent or a skill\n\
         - `/` lists commands, and `/btw` asks a side question\n\
         - `!` runs a pretend shell command, such as `git status` or `cargo test`\n\n\
         ## Keywords\n\n\
         A prompt is echoed unless it holds a keyword. `#slow:50` sets its number N. \
         Send another prompt while that runs to steer or queue it.\n\n\
         | Keyword | What the agent does |\n| --- | --- |\n{keywords}"
    ))])
}

fn overflow() -> Plan {
    let fix = edit(
        "src/util.rs",
        "// TODO: handle overflow\npub fn add(a: u32, b: u32) -> u32 {\n    a + b\n",
        "/// The sum, or `None` if it does not fit.\n\
         pub fn add(a: u32, b: u32) -> Option<u32> {\n    a.checked_add(b)\n",
    );
    let caller = edit(
        "src/main.rs",
        "    println!(\"Hello, world! {}\", util::add(1, 2));\n",
        "    match util::add(1, 2) {\n        Some(sum) => println!(\"Hello, world! {sum}\"),\n        \
         None => eprintln!(\"The sum is too large.\"),\n    }\n",
    );
    Plan::of([
        Step {
            reasoning: "A failure that needs large numbers points to overflow. I should see it \
                fail first, then look at `add` and at everything that calls it, since a new \
                return type would reach those too."
                .into(),
            ..act("I'll reproduce it first.", [shell("cargo test")])
        },
        act("", [read("src/util.rs"), read("src/main.rs"), grep("util::add")]),
        act(
            "`a + b` overflows: a debug build panics, and a release build silently wraps around. \
             There is one caller, so `add` can report it instead.",
            [fix, caller],
        ),
        act("", [shell("cargo test")]),
        say("All three tests pass. `add` now returns an `Option`, so **an overflow can no longer \
             go unnoticed**:\n\n\
             ```rust\nassert_eq!(add(1, 2), Some(3));\nassert_eq!(add(u32::MAX, 1), None);\n```\n\n\
             | `add(u32::MAX, 1)` | Before | Now |\n| --- | --- | --- |\n\
             | Debug build | panics | `None` |\n| Release build | `0` | `None` |\n\n\
             If you would rather stop at the largest value, \
             [`saturating_add`](https://doc.rust-lang.org/std/primitive.u32.html) keeps the old \
             signature."),
    ])
}

fn release() -> Plan {
    Plan::of([
        act("I'll look for unfinished work first.", [grep("FIXME"), read("Cargo.toml")]),
        act(
            "Nothing blocks the release. Next is the version:",
            [edit("Cargo.toml", "version = \"0.3.2\"", "version = \"0.4.0\"")],
        ),
        say("That was the last step:\n\n- [x] Look for loose ends\n- [x] Propose version 0.4.0\n\
             - [ ] Tag the commit, which I leave to you"),
    ])
}

fn command_line() -> Plan {
    let option = |label, description| json!({"label": label, "description": description});
    let questions = json!([
        {
            "header": "Parser",
            "question": "How should the arguments be parsed?",
            "options": [
                option("clap", "Help text and error messages for free; one dependency"),
                option("std::env::args", "No dependency; about twenty lines of our own"),
            ],
        },
        {
            "header": "Input",
            "question": "Which forms of number should it accept?",
            "multiple": true,
            "options": [
                option("Decimal", "1000"),
                option("Hexadecimal", "0x3e8"),
                option("With separators", "1_000"),
            ],
        },
    ]);
    Plan::of([
        act("", [read("src/main.rs")]),
        act(
            "The numbers are fixed in `main` today. Two choices are yours before I start.",
            [Call::new("question", json!({"questions": questions}))],
        ),
        say("Thank you. A real agent would now write the parser that you chose."),
    ])
}

fn logo() -> Plan {
    Plan::of([
        act("Let me look at it.", [read("logo.png")]),
        say("Mostly. It has no transparency, so it looks the same on any page, but:\n\n\
             1. The **top left** corner is a deep blue that fades into a dark background.\n\
             2. At 96 × 64 pixels it blurs on dense screens.\n\n\
             A hairline frame solves the first:\n\n\
             ```css\n.logo {\n  border: 1px solid rgb(255 255 255 / 20%);\n  \
             border-radius: 6px;\n}\n```\n\n\
             > For the second, export it again at twice the size."),
    ])
}

fn audit() -> [(&'static str, Plan); 4] {
    let audit = Plan::of([
        act(
            "The code and the documentation can be checked side by side.",
            [
                subagent("general", "Find what can panic", FIND_PANICS),
                subagent("explore", "Review the documentation", REVIEW_DOCS),
            ],
        ),
        say("## Findings\n\n\
             | Where | Problem | Severity |\n| --- | --- | --- |\n\
             | `src/util.rs:3` | `a + b` can overflow | **High** |\n\
             | `README.md` | Does not say what happens on failure | Low |\n\n\
             Today's only caller passes constants, so the overflow will first show once the \
             numbers come from users. I would fix it before that."),
    ]);
    let panics = Plan::of([
        act("", [glob("**/*.rs"), read("src/util.rs")]),
        act(
            "The addition is unchecked. Whether that matters depends on its callers.",
            [subagent("explore", "Check the callers of add", CHECK_CALLERS)],
        ),
        say("One place: `a + b` in `src/util.rs`, line 3. No caller can trigger it yet."),
    ]);
    let callers = Plan::of([
        act("", [grep("util::add")]),
        say("Only `main` calls it, with the constants 1 and 2."),
    ]);
    let docs = Plan::of([
        act("", [read("README.md"), read("docs/errors.md")]),
        say("It does not, and there is no page on errors."),
    ]);
    [(AUDIT, audit), (FIND_PANICS, panics), (CHECK_CALLERS, callers), (REVIEW_DOCS, docs)]
}

fn say(text: &str) -> Step {
    Step { pause: Duration::from_millis(70), ..Step::say(text) }
}

fn act(text: &str, calls: impl Into<Vec<Call>>) -> Step {
    Step { calls: calls.into(), ..say(text) }
}
