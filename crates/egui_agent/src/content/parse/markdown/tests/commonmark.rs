//! Real emphasis is still what CommonMark says.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::*;

/// The examples of "Emphasis and strong emphasis" in the CommonMark specification (CC BY-SA 4.0,
/// John MacFarlane), but for `5*6*78`, `**foo*bar*baz**` and `__foo__bar__baz__`, which are read
/// as two products and a name.
#[rustfmt::skip]
const EXAMPLES: &[&str] = &[
    "*foo bar*", "a * foo bar*", "a*\"foo\"*", "*\u{a0}a\u{a0}*",
    "*$*alpha.\n\n*£*bravo.\n\n*€*charlie.", "foo*bar*", "_foo bar_", "_ foo bar_", "a_\"foo\"_",
    "foo_bar_", "5_6_78", "пристаням_стремятся_", "aa_\"bb\"_cc", "foo-_(bar)_", "_foo*",
    "*foo bar *", "*foo bar\n*", "*(*foo)", "*(*foo*)*", "*foo*bar", "_foo bar _", "_(_foo)",
    "_(_foo_)_", "_foo_bar", "_пристаням_стремятся", "_foo_bar_baz_", "_(bar)_.", "**foo bar**",
    "** foo bar**", "a**\"foo\"**", "foo**bar**", "__foo bar__", "__ foo bar__", "__\nfoo bar__",
    "a__\"foo\"__", "foo__bar__", "5__6__78", "пристаням__стремятся__", "__foo, __bar__, baz__",
    "foo-__(bar)__", "**foo bar **", "**(**foo)", "*(**foo**)*",
    "**Gomphocarpus (*Gomphocarpus physocarpus*, syn.\n*Asclepias physocarpa*)**",
    "**foo \"*bar*\" foo**", "**foo**bar", "__foo bar __", "__(__foo)", "_(__foo__)_", "__foo__bar",
    "__пристаням__стремятся", "__(bar)__.", "*foo [bar](/url)*", "*foo\nbar*", "_foo __bar__ baz_",
    "_foo _bar_ baz_", "__foo_ bar_", "*foo *bar**", "*foo **bar** baz*", "*foo**bar**baz*",
    "*foo**bar*", "***foo** bar*", "*foo **bar***", "*foo**bar***", "foo***bar***baz",
    "foo******bar*********baz", "*foo **bar *baz* bim** bop*", "*foo [*bar*](/url)*",
    "** is not an empty emphasis", "**** is not an empty strong emphasis", "**foo [bar](/url)**",
    "**foo\nbar**", "__foo _bar_ baz__", "__foo __bar__ baz__", "____foo__ bar__",
    "**foo **bar****", "**foo *bar* baz**", "***foo* bar**", "**foo *bar***",
    "**foo *bar **baz**\nbim* bop**", "**foo [*bar*](/url)**", "__ is not an empty emphasis",
    "____ is not an empty strong emphasis", "foo ***", "foo *\\**", "foo *_*", "foo *****",
    "foo **\\***", "foo **_**", "**foo*", "*foo**", "***foo**", "****foo*", "**foo***", "*foo****",
    "foo ___", "foo _\\__", "foo _*_", "foo _____", "foo __\\___", "foo __*__", "__foo_", "_foo__",
    "___foo__", "____foo_", "__foo___", "_foo____", "**foo**", "*_foo_*", "__foo__", "_*foo*_",
    "****foo****", "____foo____", "******foo******", "***foo***", "_____foo_____",
    "*foo _bar* baz_", "*foo __bar *baz bim__ bam*", "**foo **bar baz**", "*foo *bar baz*",
    "*[bar*](/url)", "_foo [bar_](/url)", "*<img src=\"foo\" title=\"*\"/>", "**<a href=\"**\">",
    "__<a href=\"__\">", "*a `*`*", "_a `_`_", "**a<https://foo.bar/?q=**>",
    "__a<https://foo.bar/?q=__>",
];

/// Each visible character, and whether it is strong and emphasised.
fn by_commonmark(text: &str) -> Vec<(char, bool, bool)> {
    let (mut strong, mut emphasis, mut shown) = (0, 0, Vec::new());
    for event in Parser::new(text) {
        match event {
            Event::Start(Tag::Strong) => strong += 1,
            Event::End(TagEnd::Strong) => strong -= 1,
            Event::Start(Tag::Emphasis) => emphasis += 1,
            Event::End(TagEnd::Emphasis) => emphasis -= 1,
            Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => {
                shown.extend(text.chars().map(|c| (c, strong > 0, emphasis > 0)));
            }
            _ => {}
        }
    }
    shown.retain(|(c, ..)| !c.is_whitespace());
    shown
}

fn by_us(text: &str) -> Vec<(char, bool, bool)> {
    let mut shown = Vec::new();
    for block in Blocks::new(text).iter() {
        let Kind::Prose(inline) = &block.kind else { continue };
        for span in &inline.spans {
            let chars = inline.text[span.range.clone()].chars().filter(|c| !c.is_whitespace());
            shown.extend(chars.map(|c| (c, span.style.strong, span.style.emphasis)));
        }
    }
    shown
}

#[test]
fn the_examples_of_emphasis_render_as_specified() {
    let differing: Vec<_> = EXAMPLES.iter().filter(|it| by_us(it) != by_commonmark(it)).collect();
    assert!(differing.is_empty(), "{differing:#?}");
}
