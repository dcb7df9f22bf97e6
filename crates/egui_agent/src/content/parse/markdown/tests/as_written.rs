//! Markdown as models write it.

use super::*;

/// Texts without any markup.
#[rustfmt::skip]
const LITERAL: &[&str] = &[
    "pkg/__init__.py", "__init__.py", "__init__", "__name__ == \"__main__\"", "obj.__custom__",
    "__post_init__", "__FILE__", "src/__tests__/a.ts", "_MY_HEADER_H_", "snake_case_name",
    "self._a and self._b_", "_config_.yml", "Ok(_) or Err(_)", "__custom__()",
    r"C:\Users\kim\.config\app\_cache\x.json", r"\\nas\share", r"\\nas\share\_old\#1", r"src\*.rs",
    r".\_build\out", r"%APPDATA%\_x", r"app\.config", r"^\d+\.\d+\*$", r"a\\b", r"grep a\|b",
    "src/*.rs and tests/*.rs", "**/*.rs,**/*.py", "src/**/*.{c,h}", "**/node_modules/**", "*.min.*",
    "*_test.go and test_*", "*/5 */2", "a/*/b/*/c", "/* note */", "COUNT(*) and SUM(*)",
    "a.*, b.*", ".*foo.*", "f(*args, **kwargs)", "\"*\" or \"*\"",
    "2*3*4", "a*b*c", "width*height*depth", "x*y + z*w", "2**10 + 2**20", "x**2 + y**2", "a**b**c",
    "(a+b)*(c+d)*(e+f)", "x[i]*y[j]*z", "2 * 3 * 4", "α*β*γ", "~5 to 10~", "HEAD~1",
    "Vec<std::string::String>", "handlers[0](event)", "[^abc]",
    r"\(a_1 + b_2\)", "$a^*b^*$", r"$\{a\}\,b$", r"\[ x_{1} * y_{2} \]", r"$$\|x\|_2 < *a*$$",
    r"\d+\(x\)", r"^\[ERROR\]", r"s/\(a\)/\1/", r"\[\w+\]", r"\(.*\)\$", r"C:\apps\(x86\)",
    r"$3 \times \$5 = \$15$", "$5k–10k$", "$x^{**} + y^{**}$", "CO$_2$",
    "$5 and $10", "$HOME", "https://example.org/pkg/__init__.py", "Q% Q*Q*Q",
];

/// Markup, and the text that it shows, with tags for its styles.
const STYLED: &[(&str, &str)] = &[
    ("**bold**", "<b>bold</b>"),
    ("__bold__", "<b>bold</b>"),
    ("*two words*", "<i>two words</i>"),
    ("_italic_", "<i>italic</i>"),
    ("*A sentence.*", "<i>A sentence.</i>"),
    ("~~gone~~", "<s>gone</s>"),
    ("`a*b_c\\` d", "a*b_c\\ d"),
    ("**src/**", "<b>src/</b>"),
    ("**/api/users**", "<b>/api/users</b>"),
    ("**.gitignore**", "<b>.gitignore</b>"),
    ("**a**/**b**", "<b>a</b>/<b>b</b>"),
    ("*this*/*that*", "<i>this</i>/<i>that</i>"),
    ("**S**ingle", "<b>S</b>ingle"),
    ("**Note:**text", "<b>Note:</b>text"),
    ("**use src/*.rs and __init__.py**", "<b>use src/*.rs and __init__.py</b>"),
    ("*about 2*3 of them*", "<i>about 2*3 of them</i>"),
    ("$5 **or** $10", "$5 <b>or</b> $10"),
    ("**$x_1$**", "<b>$x_1$</b>"),
    ("**注意：**这是重点。", "<b>注意：</b>这是重点。"),
    ("**\"중요\"**합니다", "<b>\"중요\"</b>합니다"),
    ("这是**“重点”**和**（另一个）**的", "这是<b>“重点”</b>和<b>（另一个）</b>的"),
    ("これは*「大事」*です", "これは<i>「大事」</i>です"),
    ("用**`x`**来", "用<b>x</b>来"),
    ("~~删除。~~的", "<s>删除。</s>的"),
];

fn inlines(text: &str) -> Vec<Inline> {
    let of = |block: &Block| match &block.kind {
        Kind::Prose(inline) | Kind::Heading(_, inline) => vec![inline.clone()],
        Kind::Table(table) => table.rows.concat(),
        _ => Vec::new(),
    };
    Blocks::new(text).iter().flat_map(of).collect()
}

fn tagged(text: &str) -> String {
    let tag = |inline: &Inline| {
        let spans = inline.spans.iter().map(|span| {
            let Style { strong, emphasis, struck, raised, .. } = span.style;
            let tags = [(strong, "b"), (emphasis, "i"), (struck, "s"), (raised, "sup")];
            let text = inline.text[span.range.clone()].to_owned();
            tags.iter()
                .filter(|it| it.0)
                .fold(text, |text, (_, tag)| format!("<{tag}>{text}</{tag}>"))
        });
        spans.collect::<String>()
    };
    inlines(text).iter().map(tag).collect::<Vec<_>>().join("¶")
}

fn links(text: &str) -> Vec<String> {
    let spans = inlines(text).into_iter().flat_map(|inline| inline.spans);
    spans.filter_map(|span| Some(span.link?.to_string())).collect()
}

#[track_caller]
fn check<'a>(cases: impl IntoIterator<Item = (&'a str, &'a str)>) {
    let shown = cases.into_iter().map(|(text, expected)| (text, expected, tagged(text)));
    let wrong: Vec<_> = shown.filter(|(_, expected, shown)| shown != expected).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn paths_globs_names_sums_and_formulas_keep_every_character() {
    check(LITERAL.iter().map(|text| (*text, *text)));
    check([">= 5", "cargo build \\\n--release", r"C:\My Files\_a"].map(|text| (text, text)));
}

#[test]
fn emphasis_works_around_them_and_in_scripts_without_spaces() {
    check(STYLED.iter().copied());
}

#[test]
fn escapes_that_markdown_needs_are_still_escapes() {
    check([
        (r"\*not this\*", "*not this*"),
        (r"snake\_case\_name", "snake_case_name"),
        (r"1\. \# \[1\] \$5 \<b\>", "1. # [1] $5 <b>"),
        ("|a|\n|-|\n|x \\| `y\\|z` $|v|$|", "a¶x | y|z $|v|$"),
    ]);
}

#[test]
fn every_character_that_is_not_formatting_shows_whether_streamed_or_loaded() {
    let frames = [("", ""), ("- ", ""), ("> ", ""), ("## ", ""), ("2. [x] ", ""), ("|", "|\n|-|")];
    for seed in 0..1000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut text, mut expected) = (String::new(), Vec::new());
        for _ in 0..rng.usize(1..4) {
            let (before, after) = frames[rng.usize(..frames.len())];
            let mut words = vec![("See", "See")];
            for _ in 0..rng.usize(1..5) {
                let literal = LITERAL[rng.usize(..LITERAL.len())];
                let word =
                    if rng.bool() { (literal, literal) } else { STYLED[rng.usize(..STYLED.len())] };
                // A table reads `|` itself, and `**/a … b/**` is a glob or bold only by its sense.
                let is_unclear =
                    words.len() > 1 && word.0.starts_with("**/") || word.0.contains("**kw");
                if (after.is_empty() || !word.0.contains('|')) && !is_unclear {
                    words.push(word);
                }
            }
            let (written, shown): (Vec<_>, Vec<_>) = words.into_iter().unzip();
            text += &format!("{before}{}{after}\n\n", written.join(" and "));
            expected.push(shown.join(" and "));
        }
        assert_eq!(tagged(&text), expected.join("¶"), "{text}");
        if seed < 200 {
            stream(&text, || rng.usize(1..24));
        }
    }
}

#[test]
fn a_formula_of_several_lines_is_no_heading_or_list() {
    for formula in
        ["$$\ny\n=\na\n- b\n$$", "\\[\n# a \\\\\n> b_1 *c*\n\\]", "\\begin{x}\n+ a\n\\end{x}"]
    {
        let text = format!("{formula}\n\n- *item*");
        assert_eq!(tagged(&text), format!("{formula}¶<i>item</i>"));
        assert!(matches!(Blocks::new(&text)[0].kind, Kind::Prose(_)));
        stream(&text, || 1);
    }
    check([
        ("$$\na\n\n- b\n$$", "$$\na\n\n- b\n$$"),
        ("$$\r\ny\r\n=\r\n$$", "$$\ny\n=\n$$"),
        ("- Price: $$\n- *Open*", "Price: $$¶<i>Open</i>"),
        ("$$ is the shell's id.\n\n*Next*", "$$ is the shell's id.¶<i>Next</i>"),
        ("> $$\n> - b\n> $$", "$$\n- b\n$$"),
        ("```sql\n$$\n```\n*after*", "<i>after</i>"),
    ]);
}

#[test]
fn a_definition_shows_unless_a_link_uses_it() {
    let unused = [
        "[ERROR]: timeout\n[INFO]: \"started\"\n[ERROR] again",
        "[INFO]: app.log\n[INFO]: two words",
        "[1]: https://example.org/a",
    ];
    check(unused.map(|text| (text, text)));
    check([
        ("[a]: /a\n[b]: /b\n\n[A], `[b]`", "[b]: /b¶A, [b]"),
        ("See [x][a].\n[a]: </a b> \"title\"\n[a]: /second", "See x.\n[a]: /second"),
    ]);
    assert_eq!(links("[a]: https://example.org/_a_\n\n[a][]: this"), ["https://example.org/_a_"]);
}

#[test]
fn a_footnote_has_a_mark_and_a_note() {
    let text = "A **claim.**[^1][^b] [^2]\n\n[^1]: Wikipedia\n[^b]: *Another* one";
    let notes = "<sup>[1]</sup> Wikipedia\n<sup>[b]</sup> <i>Another</i> one";
    assert_eq!(tagged(text), format!("A <b>claim.</b><sup>[1][b]</sup> [^2]¶{notes}"));
    stream(text, || 1);
}

#[test]
fn a_link_is_its_address() {
    for (text, expected) in [
        ("http://localhost:3000（默认端口）", &["http://localhost:3000"][..]),
        (
            "https://example.org/a、https://example.org/b",
            &["https://example.org/a", "https://example.org/b"],
        ),
        ("https://a.org,https://b.org", &["https://a.org", "https://b.org"]),
        ("https://example.org/pkg/__init__.py", &["https://example.org/pkg/__init__.py"]),
        ("https://example.org/~a/*b*/__c__", &["https://example.org/~a/*b*/__c__"]),
        ("访问https://example.org/docs了解详情", &["https://example.org/docs"]),
        ("「https://example.org/wiki/東京」", &["https://example.org/wiki/東京"]),
        ("https://example.org/Größe—or so…", &["https://example.org/Größe"]),
        ("**https://a.org**으로, _https://b.org_.", &["https://a.org", "https://b.org"]),
        ("[http://[::1]:80/a_(b)]", &["http://[::1]:80/a_(b)"]),
        (
            "[Q](https://a.org/__b__ \"Q\") <https://a.org/_c_>",
            &["https://a.org/__b__", "https://a.org/_c_"],
        ),
        (r"[file](C:\a\.b\_c.rs)", &[r"C:\a\.b\_c.rs"]),
    ] {
        assert_eq!(links(text), expected, "{text}");
    }
}

#[test]
fn items_keep_their_numbers() {
    let markers = |text| Blocks::new(text).iter().map(|block| block.nesting[0]).collect::<Vec<_>>();
    let task = |number, done| Level::Item(Some(Marker::Task { number: Some(number), done }));
    assert_eq!(markers("1. [x] a\n2. [ ] b"), [task(1, true), task(2, false)]);
    let number = |number| Level::Item(Some(Marker::Number(number)));
    assert_eq!(markers("200. OK\n404. Not Found\n3. c"), [200, 404, 3].map(number));
}
