//! Blocks that are parsed in several stretches.

use super::*;

/// The opening, what is repeated, and how deeply its last block is nested.
const LONG: &[(&str, &str, usize)] = &[
    ("", "Some **bold** words, `code` and $a_N$ in one line. ", 0),
    ("", "Line N of *one* paragraph\n", 0),
    ("", "日本語N", 0),
    ("| a | b |\n|---|--:|\n", "| row N | **x** |\n", 0),
    ("", "> Line N of a quote\n", 1),
    ("> [!NOTE]\n", "> Paragraph N.\n>\n", 1),
    ("1. first\n2. ", "word N ", 1),
    ("- item\n", "\n  Paragraph N.\n", 1),
    ("- item\n", "  1. inner N\n", 2),
    ("> - [x] item\n>\n>   | a |\n>   |---|\n", ">   | N |\n", 2),
];

fn long(opening: &str, unit: &str, bytes: usize) -> String {
    let units = (0..bytes / unit.len()).map(|number| unit.replace('N', &number.to_string()));
    format!("Before.\n\n{opening}{}", units.collect::<String>())
}

/// All that shows, whatever rows it is in.
fn look(blocks: &[Block]) -> Vec<(Vec<Level>, Gap, String)> {
    let mut all: Vec<(_, _, String)> = Vec::new();
    for block in blocks {
        let text =
            block.plain_text() + if matches!(block.kind, Kind::Table(_)) { "\n" } else { "" };
        match all.last_mut().filter(|_| block.gap == Gap::Joined) {
            Some(last) => last.2 += &text,
            None => all.push((block.nesting.clone(), block.gap, text)),
        }
    }
    all
}

#[test]
fn stretches_show_what_one_parse_would() {
    for (opening, unit, depth) in LONG {
        let text = long(opening, unit, 50_000);
        let blocks = Blocks::new(&text);
        assert!(text.len() - blocks.restart.offset <= 4096, "{unit:?}");
        assert_eq!(blocks[blocks.len() - 1].nesting.len(), *depth, "{unit:?}");
        let (text, none) = (text + "\n\nAfter.", References::default());
        let whole = split::split(&text, &Restart::default(), &none, &none, Default::default());
        let [cut, whole] = [look(&Blocks::new(&text)), look(&whole.blocks)];
        assert_eq!(cut.iter().zip(&whole).find(|(a, b)| a != b), None, "{unit:?}");
        assert_eq!(cut.len(), whole.len(), "{unit:?}");
    }
}

#[test]
fn a_long_block_ends_in_the_same_rows_however_it_streams() {
    let mut rng = fastrand::Rng::with_seed(1);
    for (opening, unit, _) in LONG {
        let mut text = long(opening, unit, 18_000);
        for _ in 0..40 {
            text += &(document(&mut rng).chars().take(rng.usize(..6)).collect::<String>()
                + &unit.repeat(rng.usize(..16)));
        }
        stream(&text, || rng.usize(1..4000));
    }
}
