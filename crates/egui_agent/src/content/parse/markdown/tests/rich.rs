//! Formulas, tags, addresses and diagrams.

use super::*;

fn marked(text: &str, is_wanted: impl Fn(Style) -> bool) -> Vec<String> {
    let blocks = Blocks::new(text);
    let inlines = blocks
        .iter()
        .filter_map(|it| if let Kind::Prose(inline) = &it.kind { Some(inline) } else { None });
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
    let is_diagram = |text: &str| Blocks::new(text).code(0).unwrap().is_diagram;
    let open = format!("```mermaid\n{}", "a --> b\n".repeat(100));
    assert!(is_diagram(&format!("{open}```")) && is_diagram("- ~~~Mermaid\n  pie\n  ~~~"));
    assert!(!is_diagram(&open) && !is_diagram(&format!("{open}``")));
    assert!(!is_diagram(&format!("{open}{}```", "b\n".repeat(4000))));
}
