//! What generated history is made of. `{a}` and `{b}` stand for nouns, `{v}` for a verb and `{n}`
//! for a number.

pub(super) const NOUNS: &[&str] = &[
    "cache", "parser", "session", "cursor", "buffer", "router", "token", "index", "queue",
    "ledger", "socket", "worker", "schema", "stream", "upload", "invoice",
];

pub(super) const VERBS: &[&str] = &[
    "load", "parse", "flush", "merge", "resolve", "render", "retry", "split", "validate", "encode",
    "drain", "refresh",
];

pub(super) const PROMPTS: &[&str] = &[
    "The {a} drops entries when the {b} reconnects. Find out why and fix it.",
    "Add a test for `{v}_{a}` that covers an empty {b}.",
    "Why is `{v}_{a}` so slow with {n} items? Profile it before you change anything.",
    "Refactor the {a} so that the {b} no longer owns it. Keep the public API as it is.",
    "Looks good, go on with the {b}.",
    "CI fails with:\n\n```\nerror: {a} closed before the {b} was drained (line {n})\n```\n\nIt passes on my machine. What is different?",
    "Three things:\n1. rename the {a}\n2. {v} the {b} only once\n3. update the changelog",
    "Bitte prüfe, warum `{v}_{a}` bei größeren Eingaben fehlschlägt, und erkläre die Änderung.",
    "`{v}_{a}` が空の入力で失敗します。原因を調べて修正してください。",
];

pub(super) const SENTENCES: &[&str] = &[
    "The {a} is rebuilt on every call to `{v}_{b}`, so the cost grows with the number of entries.",
    "Nothing else reads the {a} at that point, which makes it safe to {v} it in place.",
    "I kept the **public API** unchanged and moved the check into `{v}_{a}`.",
    "When the {b} is empty the loop never runs, and the old value *stays* in the {a}.",
    "There are {n} call sites, but only two of them pass a {b} that can be missing.",
    "The failure needs two things at once: a slow {a} and a {b} that is closed early.",
    "A retry would hide the problem rather than fix it, because the {a} has already moved on.",
    "This matches what [the design note](https://example.com/design/{a}) asks of the {b}.",
    "The test now fails without the change and passes with it.",
    "One open question is whether the {b} should {v} lazily; I left that as it was.",
];

pub(super) const FOREIGN_SENTENCES: &[&str] = &[
    "Die Größe des Puffers wird jetzt geprüft, bevor Änderungen übernommen werden.",
    "空の入力でも正しく動作するようになりました。",
    "缓存现在只在内容变化时才会重新生成。",
    "연결이 끊어져도 대기열은 그대로 유지됩니다.",
];

pub(super) const THOUGHTS: &[&str] = &[
    "I should look at how the {a} is created before changing the {b}.",
    "If `{v}_{a}` runs twice, the second call sees a stale {b}. That would explain the report.",
    "The simplest fix is to {v} once and keep the result, but I need to check the error path.",
    "Wait, the {b} may be shared between workers. Let me confirm that first.",
    "The tests cover the usual case only, so a new one is needed for {n} entries.",
];

pub(super) struct Language {
    pub fence: &'static str,
    pub path: &'static str,
    pub test_command: &'static str,
    pub function: &'static str,
}

pub(super) const LANGUAGES: &[Language] = &[
    Language {
        fence: "rust",
        path: "src/{a}.rs",
        test_command: "cargo test {a}",
        function: r#"/// Returns the entries of the {a} that fit the {b}.
pub fn {v}_{a}({b}: &[Entry]) -> Result<Vec<Entry>, Error> {
    let limit = {n};
    if {b}.len() > limit {
        return Err(Error::TooLarge("{b}"));
    }
    Ok({b}.iter().filter(|entry| entry.is_live()).cloned().collect())
}
"#,
    },
    Language {
        fence: "python",
        path: "tools/{a}.py",
        test_command: "pytest -q tests/test_{a}.py",
        function: r#"def {v}_{a}(entries: list[Entry], limit: int = {n}) -> dict[str, int]:
    """Count the entries of each {b}."""
    counts: dict[str, int] = {}
    for entry in entries[:limit]:
        counts[entry.{b}] = counts.get(entry.{b}, 0) + 1
    return counts
"#,
    },
    Language {
        fence: "typescript",
        path: "web/{a}.ts",
        test_command: "npm test -- {a}",
        function: r#"export async function {v}All({a}: Client, signal?: AbortSignal): Promise<Entry[]> {
  const page = await {a}.get("/{b}", { limit: {n}, signal });
  if (!page.ok) throw new Error(`cannot {v} {b}: ${page.status}`);
  return page.items.filter((item) => item.live);
}
"#,
    },
    Language {
        fence: "go",
        path: "internal/{a}/{b}.go",
        test_command: "go test ./internal/{a}/...",
        function: "func (s *Store) {v}(ctx context.Context, {b} string) error {
\tctx, cancel := context.WithTimeout(ctx, {n}*time.Millisecond)
\tdefer cancel()
\tif err := s.{a}.Put(ctx, {b}); err != nil {
\t\treturn fmt.Errorf(\"{v} %s: %w\", {b}, err)
\t}
\treturn nil
}
",
    },
    Language {
        fence: "sql",
        path: "migrations/{a}.sql",
        test_command: "make check-{a}",
        function: r"SELECT {b}_id, count(*) AS total
FROM {a}_entries
WHERE created_at > now() - interval '{n} minutes'
GROUP BY {b}_id
ORDER BY total DESC;
",
    },
];
