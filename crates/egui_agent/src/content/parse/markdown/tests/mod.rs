mod as_written;
mod commonmark;
mod long_blocks;
mod rich;

use pulldown_cmark::{Event, Parser};

use super::*;

const PIECES: &[&str] = &[
    "plain words ",
    "Größe 日本語 🙂",
    "\n",
    "\n",
    "\n\n",
    "\n\n",
    "\r\n",
    "\r\n\r\n",
    "# Title\n",
    "===\n",
    "---\n",
    "- item\n",
    "* other\n",
    "  - nested\n",
    "1. one\n",
    "1. one\n\n",
    "7) seven\n",
    "- [x] done\n",
    "-\n",
    "> quote\n",
    ">",
    "```rust\n",
    "```\n",
    "~~~\n",
    "   ```sh\n",
    "````\n",
    "  ",
    "    code\n",
    "\t",
    "**bold** ",
    "*",
    "_",
    "`",
    "`code` ",
    "~~gone~~",
    "[ref] ",
    "[text][Ref] ",
    "[ref]: https://example.org/a\n",
    "[REF]: /b\n",
    "\"title\"\n",
    "[x](y) ",
    "![alt](z.png)",
    "| a | b |\n",
    "|---|--:|\n",
    "| a | b |\n|---|---|\n| 1 | 2 |\n",
    "<div>\n",
    "<details>\n",
    "<details open><summary>s</summary>\n\n",
    "<summary>t",
    "</details>\n",
    "<b>",
    "</b>",
    "> [!NOTE]\n",
    "```mermaid\n",
    "```math\n",
    "\\begin{a}\n",
    "\\end{a}",
    "[x](a b.c)",
    "<!--",
    "-->",
    "&amp;",
    "$$\n",
    "$$",
    "\\[\n",
    "\\]",
    "$a_1^*$ ",
    "[^1]",
    "[^1]: note\n",
    "[ERROR]: timeout\n",
    "src/*.rs ",
    "C:\\_a\\",
    "**注意：**这",
    "Q%",
    "3. [ ] task\n",
    "\\",
    "see https://example.org/x. ",
    "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\nk\nl\nm\nn\no\np\nq\n",
    "a\r\n\r\nb\r\nc\r\n\r\n\r\nd\r\ne\r\n\tf\r\n",
];

fn document(rng: &mut fastrand::Rng) -> String {
    (0..rng.usize(1..40)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

fn stream(text: &str, mut step: impl FnMut() -> usize) {
    let mut blocks = Blocks::default();
    let mut end = 0;
    while end < text.len() {
        end = text.ceil_char_boundary(end + step());
        let so_far = &text[..end];
        let before = blocks.to_vec();
        let changed = blocks.update(so_far);
        assert_eq!(*blocks, *Blocks::new(so_far), "{so_far:?}");
        assert_eq!(blocks[..changed], before[..changed], "{so_far:?}");
    }
}

#[test]
fn streaming_in_any_pieces_gives_the_blocks_of_the_whole_text() {
    for seed in 0..1500 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let text = document(&mut rng);
        stream(&text, || rng.usize(1..16));
    }
}

#[test]
fn splitting_keeps_every_character_that_the_parser_shows_in_order() {
    for seed in 0..1500 {
        let text = document(&mut fastrand::Rng::with_seed(seed));
        // A footnote's `^` and `:` are markup, and so is a definition that a link uses.
        let text = text.replace("[^1]", "[1]").replace("[ref]:", "ref:").replace("[REF]:", "REF:");
        let text = text.replace("<summary>", "<p>").replace("</b>", "</p>");
        let shown: String = Blocks::new(&text).iter().map(Block::plain_text).collect();
        let mut shown = shown.chars();
        for event in Parser::new_ext(&mask::Masked::new(&text).text, split::OPTIONS) {
            if let Event::Text(part) | Event::Code(part) | Event::Html(part) = event {
                for wanted in part.chars().filter(|c| !c.is_whitespace() && !"Q%".contains(*c)) {
                    assert!(shown.any(|c| c == wanted), "{part:?} of {text:?}");
                }
            }
        }
    }
}

#[test]
fn lists_fences_and_late_definitions_mean_the_same_byte_by_byte() {
    let text = "See [the docs][d].\n\n1. one\n\n1. two\n   ```sh\n   ls\n   ```\n\n1. three\n\n[D]: https://example.org\n";
    stream(text, || 1);
    let blocks = Blocks::new(text);
    let Kind::Prose(first) = &blocks[0].kind else { panic!("{blocks:?}") };
    assert_eq!(first.text, "See the docs.");
    assert_eq!(first.spans[1].link.as_deref(), Some("https://example.org"));
    let levels: Vec<_> = blocks[1..].iter().map(|block| block.nesting[0]).collect();
    let number = |number| Level::Item(Some(Marker::Number(number)));
    assert_eq!(levels, [number(1), number(2), Level::Item(None), number(3)]);
    assert_eq!(blocks.code_around(3), "ls");
}

#[test]
fn a_delta_parses_only_the_end_of_a_long_text() {
    for (opening, unit) in [("", "Some words.\n\n"), ("", "- item\n"), ("x\n```rust\n", "let a;\n")]
    {
        let mut text = opening.to_owned() + &unit.repeat(20_000);
        let mut blocks = Blocks::new(&text);
        assert!(text.len() - blocks.restart.offset < 200, "{unit:?}");
        text.push_str("more");
        assert!(blocks.update(&text) + 2 >= blocks.len());
    }
}

#[test]
fn huge_lines_paragraphs_and_cells_become_bounded_blocks() {
    let line = "ä".repeat(100_000);
    for text in [line.clone(), format!("```\n{line}"), format!("|a|\n|-|\n|{line}|")] {
        let shown: Vec<_> = Blocks::new(&text).iter().map(Block::plain_text).collect();
        assert!(shown.iter().all(|text| text.len() < 8192));
        assert_eq!(shown.concat().matches('ä').count(), 100_000);
    }
}

#[test]
fn any_part_of_a_fence_copies_all_of_it_and_no_neighbour() {
    let code = "line\n".repeat(50);
    let blocks = Blocks::new(&format!("```\nbefore\n```\n```\n{code}```\n```\nafter"));
    assert_eq!(blocks.code_around(2), code.trim_end());
    assert_eq!(blocks.code_around(blocks.len() - 1), "after");
}

#[test]
fn nesting_past_the_limit_shows_as_plain_text() {
    let blocks = Blocks::new(&format!("{}**deep**\n\nafter", "> ".repeat(100)));
    assert_eq!(blocks[0].nesting.len(), MAX_NESTING);
    assert_eq!(blocks[0].plain_text(), format!("{}**deep**", "> ".repeat(36)));
    assert_eq!(blocks[1].plain_text(), "after");
    assert!(Blocks::new(&"- ".repeat(5000).chars().chain(['x']).collect::<String>()).len() < 10);
}

#[test]
fn images_html_and_surplus_cells_stay_text() {
    let shown = |text| Blocks::new(text)[0].plain_text();
    assert_eq!(shown("![](/etc/hostname)"), "/etc/hostname");
    assert_eq!(shown("a Vec<String> b"), "a Vec<String> b");
    assert_eq!(shown("|a|\n|-|\n|x|y|"), "a\nx|y");
}

#[test]
fn bare_addresses_become_links_without_their_punctuation() {
    let blocks = Blocks::new("(at https://example.org/a_(b)), not `https://example.org/c`");
    let Kind::Prose(inline) = &blocks[0].kind else { panic!("{blocks:?}") };
    let links: Vec<_> = inline.spans.iter().filter_map(|span| span.link.as_deref()).collect();
    assert_eq!(links, ["https://example.org/a_(b)"]);
}
