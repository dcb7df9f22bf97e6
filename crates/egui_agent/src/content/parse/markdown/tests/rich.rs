//! Formulas, tags, addresses and diagrams.

use super::*;

fn marked(text: &str, is_wanted: impl Fn(Style) -> bool) -> Vec<String> {
    let blocks = Blocks::new(text);
    let inlines = blocks.iter().flat_map(|it| match &it.kind {
        Kind::Prose(inline) | Kind::Heading(_, inline) | Kind::Summary(_, inline) => vec![inline],
        Kind::Table(table) => table.rows.iter().flatten().collect(),
        _ => Vec::new(),
    });
    let spans = inlines.flat_map(|it| it.spans.iter().map(move |span| (it, span)));
    spans
        .filter(|(_, span)| is_wanted(span.style))
        .map(|(it, span)| it.text[span.range.clone()].into())
        .collect()
}

#[test]
fn formulas_are_told_from_prices_and_variables() {
    for formula in [
        "$x$",
        "$f'(x) = 2$",
        r"\(a_1\)",
        r"\[ a^2 \]",
        "$$a*b*c$$",
        "$$\na\n= b\n$$",
        "\\begin{cases}\na\n\\end{cases}",
    ] {
        assert_eq!(marked(&format!("So:\n{formula}\nholds."), |it| it.formula), [formula]);
        assert!(formula_body(formula).is_some());
    }
    let others = [
        "$5 and $10",
        "$HOME/$USER",
        "$a=$(b)",
        "${a}${b}",
        "5$/day or 9$/week",
        "echo $$ and then kill $$",
        r"\$x\$",
        "`$x$`",
        "$$\nx",
        "$dir/$*",
    ];
    for text in others {
        assert_eq!(marked(text, |it| it.formula), [""; 0], "{text}");
    }
    let late = format!("{}$a + b + c + d$", "word ".repeat(408));
    assert_eq!(marked(&late, |it| it.formula), ["$a + b + c + d$"]);
}

#[test]
fn only_known_tags_with_their_partners_are_markup() {
    let text = "<b>a</b> <i>b</i> <kbd>c</kbd> <sub>d</sub> <sup>e</sup><br>Vec<i> <u>f</u> </b> <details>";
    assert_eq!(Blocks::new(text)[0].plain_text(), "a b c d e\nVec<i> <u>f</u> </b> <details>");
    let flags: [fn(Style) -> bool; 5] =
        [|it| it.strong, |it| it.emphasis, |it| it.key, |it| it.lowered, |it| it.raised];
    assert_eq!(flags.map(|flag| marked(text, flag).concat()), ["a", "b", "c", "d", "e"]);
}

#[test]
fn details_enclose_what_follows_their_summary() {
    let blocks = Blocks::new(
        "<details>\n\n  <summary><b>One</b></summary>\ntext\n\n<details open><summary></summary>\n\n- item\n</details>\n</details>\n\nafter",
    );
    let rows: Vec<_> =
        blocks.iter().map(|it| format!("{} {}", it.folds.len(), it.plain_text())).collect();
    assert_eq!(rows, ["0 One", "1 text", "1 ", "2 item", "0 after"]);
    assert_eq!(blocks[3].folds.iter().map(|it| it.starts_open).collect::<Vec<_>>(), [false, true]);
}

#[test]
fn short_web_and_mail_addresses_are_links() {
    let text = "www.a.org/x_y_z, (b.c+d@e.org). Not git@h.org:r, react@18.2, i@2x.png, /www.f.org or www.g";
    let blocks = Blocks::new(text);
    let Kind::Prose(inline) = &blocks[0].kind else { panic!("{blocks:?}") };
    let links: Vec<_> = inline.spans.iter().filter_map(|span| span.link.as_deref()).collect();
    assert_eq!(
        (links, &*inline.text),
        (vec!["https://www.a.org/x_y_z", "mailto:b.c+d@e.org"], text)
    );
}

#[test]
fn a_diagram_is_one_block_once_its_fence_is_closed() {
    let is_diagram =
        |text: &str| Blocks::new(text).code(0).is_some_and(|it| it.is_diagram && it.last);
    let open = format!("```mermaid\n{}", "a --> b\n".repeat(100));
    assert!(is_diagram(&format!("{open}```")) && is_diagram("- ~~~Mermaid\n  pie\n  ~~~"));
    assert!(!is_diagram(&open) && !is_diagram(&format!("{open}``")));
    assert!(!is_diagram(&format!("{open}{}```", "b\n".repeat(4000))));
}

#[test]
fn a_formula_is_one_piece_whatever_it_holds_and_wherever_it_stands() {
    #[rustfmt::skip]
    let formulas = [
        r"$3 \times \$5 = \$15$", r"$\$5$", r"$$\$5 + \$6$$", r"\(\$5\)", "$$area = width * height$$",
        r"\( v = distance / time \)", "$speed = distance / time$", "$$total cost = price * count$$",
        "$ O(n^2) $", "$ x $", "$ a + b $", r"$ \alpha $", "$ E = mc^2 $", "$ n log n $", "$$ x $$",
        "$P(A|B)$", "$P(A | B)$", r"$\{x | x > 0\}$", "$|a| + |b|$", "$a|b$", r"$\left| x \right|$",
        "$f^{**}$", "$$x**2$$", "$a<b$", "$a <b> c$", "$[0, 1)$", "$x[0](y)$", "$2x$", "$5$", "$1/2$",
        "$5 - 3$", "$2n - 1$", "$=$", r"$x \text{ if $y$ holds}$", r"\(a_1 * b_1\)", r"\[ [a]+[b] \]",
        r"\begin{pmatrix} a & b \\ c & d \end{pmatrix}", r"$$a \\[2pt] b$$", r"\[ a \\[2pt] b \]",
        r"$50\%$", r"$$a + b = c \tag{2}$$", "$a ~ b$", "$a &amp; b$",
    ];
    #[rustfmt::skip]
    let frames = [
        "@", "So @ holds.", "(@),", "**@**", "- a\n  - @", "> @", "## @", "| a |\n|-|\n| @ |",
        "<details><summary>@</summary>", "<details>\n<summary>s</summary>\n@\n</details>",
        "It is $5, so @ holds.", "[@](https://example.org)", "则@成立",
    ];
    let cases = formulas.iter().flat_map(|it| frames.map(|frame| (*it, frame.replace('@', it))));
    let wrong: Vec<_> =
        cases.filter(|(it, text)| marked(text, |it| it.formula) != [*it]).map(|it| it.1).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    for (text, formulas) in [
        ("the $n$th, $(k+1)$st and $i$-th", &["$n$", "$(k+1)$", "$i$"][..]),
        (
            r"CO$_2$, H$_2$O, 5 m$^2$, $^{14}$C, 3$\times$4",
            &["$_2$", "$_2$", "$^2$", "$^{14}$", r"$\times$"],
        ),
        (r"CO\(_2\), \(n\)th, \(a\)/\(b\)", &[r"\(_2\)", r"\(n\)", r"\(a\)", r"\(b\)"]),
        (r"$5 ($\alpha$) or $ a $ and $ b $", &[r"$\alpha$", "$ a $", "$ b $"]),
        ("Then $$\na\n$$ and", &["$$\na\n$$"]),
        ("$$\na\n\nb\n$$", &["$$\na\n\nb\n$$"]),
        ("> - $$\n>   a\n>\n>   b\n>   $$", &["$$\na\n\nb\n$$"]),
        (
            "\\begin{a}\n\\begin{b}\nx\n\\end{b}\n\\end{a}",
            &["\\begin{a}\n\\begin{b}\nx\n\\end{b}\n\\end{a}"],
        ),
        (
            "```math\na * b\n```\n- ~~~math\n  $$c$$\n  ~~~\n\n```math\nopen",
            &["$$\na * b\n$$", "$$c$$"],
        ),
    ] {
        assert_eq!(marked(text, |it| it.formula), formulas, "{text}");
        stream(text, || 1);
    }
}

#[test]
fn what_is_no_formula_keeps_every_character() {
    #[rustfmt::skip]
    let others = [
        "$$ or $$$", "$, $$, $$$ and $$$$", "$$ to $$", "$$-$$$", "$$ - $$", "$-$$", "$$$ (dear) $$$",
        "$5k–10k$", "$5-10$", "$1.5M-2M$", "$5 to 10$", "$20/month or 200$", "5 $ or 6 $", "5 $ + 6 $",
        "$ 5 and $ 10", "$ 5 - $ 10", "US$5, CA$6", "$ cd my_dir $ ls", "$ ./run $ x", "$a$b", "$HOME$s",
        "$_.a+$b", "$_GET,$x", "$x = $y", "Price: $$\nOther: $$", "$ and $", "$$ is the id, and $$ too",
        r"\d+\(x\)", r"foo\(x\)", r"\(a\)\1", r"^\(a\|b\)$", r"sed 's/\(a\)/b/'", r"\(\d+\)", r"\[(.*?)\]",
        r"\([^)]*\)", r"\[[a-z]+\]", r"^\[INFO\] \w+", r"\(see the note\)", r"a.*\[0\]", r"\(ab\){2}",
    ];
    let is_kept = |text: &&str| {
        marked(text, |it| it.formula).is_empty() && Blocks::new(text)[0].plain_text() == *text
    };
    let wrong: Vec<_> = others.into_iter().filter(|it| !is_kept(it)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
    for row in ["| $5 | 9$ |", "|$5|9$|", "| $ | $ |", "| $$ | $$ |", "| $a | b$ |"] {
        let blocks = Blocks::new(&format!("{row}\n|-|-|"));
        assert_eq!(
            blocks[0].plain_text(),
            row.trim_matches(['|', ' ']).replace(' ', "").replace('|', "\t")
        );
    }
    assert_eq!(marked("**$5** or **9$**", |it| it.strong), ["$5", "9$"]);
}

#[test]
fn a_summary_has_markup_as_any_other_line() {
    for (title, shown) in [
        ("<b>Title</b>", "Title"),
        ("<strong>Big</strong> <code>a.rs</code> <EM>now</EM>", "Big a.rs now"),
        ("<h3>Title</h3>", "Title"),
        ("1. **Big** `a.rs` &amp; Vec<T>", "1. Big a.rs & Vec<T>"),
        ("\n  <b>Title</b>\n", "Title"),
    ] {
        for opener in
            ["<details>", "<details open>\n", "<details class=\"a\">\r\n  ", "Text\n<DETAILS>\n\n"]
        {
            let text = format!("{opener}<summary>{title}</summary>\n\nBody\n\n</details>");
            let blocks = Blocks::new(&text);
            let summary = blocks.iter().find(|it| matches!(it.kind, Kind::Summary(..)));
            assert_eq!(
                summary.map(Block::plain_text).as_deref().map(str::trim),
                Some(shown),
                "{text}"
            );
            assert_eq!(marked(&text, |it| it.strong).len(), 1, "{text}");
        }
    }
}

#[test]
fn a_link_may_lead_to_a_path_with_spaces() {
    let text = "[a](my notes/b.md) [b](my (old) notes/c d.md:3) [c](d.md \"e f.g\") f[0](a, b.c) [d](not a path)";
    let blocks = Blocks::new(text);
    let Kind::Prose(inline) = &blocks[0].kind else { panic!("{blocks:?}") };
    let links: Vec<_> = inline.spans.iter().filter_map(|span| span.link.as_deref()).collect();
    assert_eq!(links, ["my notes/b.md", "my (old) notes/c d.md:3", "d.md"]);
    assert_eq!(inline.text, "a b c f[0](a, b.c) [d](not a path)");
}
