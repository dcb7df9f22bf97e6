use std::io::Cursor;

use egui::{Event, Id, Key, Modifiers, OutputCommand, PointerButton, Pos2, ScrollArea, Vec2, vec2};
use egui_agent_state::HostEvent;
use egui_agent_state::model::{Attachment, FileDiff};
use egui_kittest::{Harness, kittest::Queryable};

use super::{
    parse::{diff::Diff, markdown::Blocks, needle::Needle, terminal::Terminal},
    *,
};
use crate::Texts;

fn english() -> Texts {
    let mut texts = Texts::default();
    texts.set_language("en-US");
    texts
}

#[derive(Default)]
struct Page {
    text: String,
    opened: Vec<HostEvent>,
    commands: Vec<OutputCommand>,
}

fn page(text: &str) -> Harness<'static, Page> {
    let texts = english();
    let show = move |ui: &mut egui::Ui, page: &mut Page| {
        ScrollArea::vertical().show(ui, |ui| {
            page.opened.extend(show_markdown(ui, &texts, Id::unique("page"), &page.text));
        });
        page.commands.extend(ui.ctx().output(|output| output.commands.clone()));
    };
    let page = Page { text: text.to_owned(), ..Page::default() };
    Harness::builder().with_size(vec2(400.0, 300.0)).build_ui_state(show, page)
}

fn in_ui(check: impl Fn(&egui::Ui)) {
    Harness::new_ui(|ui| check(ui));
}

fn drag(harness: &mut Harness<'_, Page>, from: Pos2, to: Pos2) {
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    for (pos, pressed) in [(from, true), (to, false)] {
        harness.event(Event::PointerMoved(pos));
        harness.event(Event::PointerButton { pos, button, pressed, modifiers });
        harness.run_steps(2);
    }
}

#[test]
fn only_web_links_open_and_file_links_go_to_the_host() {
    let mut harness = page(
        "Go [web](https://example.org) [script](javascript:alert(1)) [file](src/a.rs#L3) \
         ![](/etc/hostname) ![](http://127.0.0.1:9/x.png)",
    );
    harness.run();
    assert!(harness.state().commands.is_empty() && harness.state().opened.is_empty());
    assert_eq!(harness.ctx.tex_manager().read().num_allocated(), 1, "only the font atlas");
    for link in ["script", "file", "web"] {
        harness.get_by_label(link).click();
        harness.run_steps(2);
    }
    let web = egui::OpenUrl::new_tab("https://example.org");
    assert_eq!(harness.state().commands, [OutputCommand::OpenUrl(web)]);
    assert_eq!(harness.state().opened, [HostEvent::open_file("src/a.rs", Some(3))]);
}

#[test]
fn hovering_a_link_shows_its_target() {
    let mut harness = page("Go [web](https://example.org/real)");
    harness.get_by_label("web").hover();
    harness.run_steps(8);
    harness.get_by_label("https://example.org/real");
}

#[test]
fn the_copy_button_copies_a_whole_half_streamed_fence() {
    let code = "line\n".repeat(100) + "unfinis";
    let mut harness = page(&format!("```\n{code}"));
    harness.get_by_label("Copy code").click();
    harness.run_steps(2);
    assert_eq!(harness.state().commands, [OutputCommand::CopyText(code)]);
    harness.get_by_label("Copied");
}

#[test]
fn a_selection_spans_blocks_and_survives_scrolling() {
    let mut harness =
        page(&format!("Größe\n\n- one\n\n```\ncode\n```\n\nlast\n\n{}", "more\n\n".repeat(99)));
    let (first, last) = (harness.get_by_label("Größe").rect(), harness.get_by_label("last").rect());
    drag(&mut harness, first.left_center() + Vec2::X, last.right_bottom() - vec2(40.0, 8.0));
    harness.event(Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, -2000.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Trackpad,
        modifiers: Modifiers::NONE,
    });
    harness.run_steps(4);
    assert!(harness.query_by_label("Größe").is_none());
    harness.event(Event::Copy);
    harness.step();
    let copied = OutputCommand::CopyText("Größe\n\n- one\n\ncode\n\nlast".to_owned());
    assert_eq!(harness.state().commands, [copied]);
}

#[test]
fn long_cells_lines_and_deep_nesting_stay_within_the_width() {
    let (words, word) = ("word ".repeat(60), "x".repeat(300));
    let text = format!(
        "|a|b|c|\n|-|-|-:|\n|{words}|{word}|1|\n\n```\n{word}\n```\n\n{word}\n\n{}{words}",
        "> ".repeat(100)
    );
    let blocks = Blocks::new(&text);
    in_ui(|ui| {
        for index in 0..blocks.len() {
            let sheet = markdown(ui, &blocks, index, 400.0, Tone::Normal);
            assert!(sheet.text_width() <= 401.0 && sheet.height > 60.0, "block {index}");
            assert_eq!(sheet.text().trim_end(), blocks[index].plain_text().trim_end());
        }
    });
}

fn wide_table() -> String {
    let row = |cell: fn(usize) -> String| {
        format!("|{}|\n", (0..12).map(cell).collect::<Vec<_>>().join("|"))
    };
    let body = row(|at| ["1234567", "1999.99", "two-part words"][at % 3].to_owned()).repeat(20);
    let last =
        row(|at| if at == 11 { "[`WWW_MAXIMUM`](src/a.rs)".to_owned() } else { "1".to_owned() });
    row(|at| format!("Column{at}")) + &row(|_| "-".to_owned()) + &body + &last
}

#[test]
fn a_wide_table_breaks_no_word_or_number() {
    let blocks = Blocks::new(&wide_table());
    in_ui(|ui| {
        for (index, width) in [(0, 200.0), (1, 200.0), (0, 700.0), (1, 700.0), (1, 1100.0)] {
            let sheet = markdown(ui, &blocks, index, width, Tone::Normal);
            for run in &sheet.runs {
                let lines: Vec<_> = run.galley.rows.iter().map(|row| row.text()).collect();
                let words = lines.iter().flat_map(|line| line.split_whitespace());
                assert!(words.eq(run.galley.text().split_whitespace()), "{lines:?} at {width}");
            }
        }
    });
}

#[test]
fn a_wide_table_scrolls_sideways_by_wheel_bar_and_keys() {
    let mut harness = page(&wide_table());
    harness.set_size(vec2(400.0, 2000.0)).run();
    let shows_link = |harness: &Harness<'_, Page>| harness.query_by_label("WWW_MAXIMUM").is_some();
    assert!(!shows_link(&harness));
    harness.hover_at(Pos2::new(100.0, 50.0));
    harness.event(Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(-5000.0, 0.0),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Trackpad,
        modifiers: Modifiers::NONE,
    });
    harness.run_steps(8);
    harness.get_by_label("WWW_MAXIMUM").click();
    harness.run_steps(2);
    assert_eq!(harness.state().opened, [HostEvent::open_file("src/a.rs", None)]);

    let bar = harness.get_by_label("Scroll the table sideways").rect();
    drag(&mut harness, bar.right_center() - vec2(5.0, 0.0), bar.left_center() + vec2(5.0, 0.0));
    assert!(!shows_link(&harness));
    harness.get_by_label("Scroll the table sideways").focus();
    harness.run_steps(2);
    for _ in 0..12 {
        harness.key_press(Key::ArrowRight);
        harness.run_steps(2);
    }
    assert!(shows_link(&harness));
}

#[test]
fn the_indentation_of_a_deep_list_never_decreases() {
    let text: String = (0..40).map(|depth| format!("{}- item\n", "  ".repeat(depth))).collect();
    let blocks = Blocks::new(&text);
    in_ui(|ui| {
        for width in [120.0, 360.0, 720.0] {
            let left = |index| markdown(ui, &blocks, index, width, Tone::Normal).runs[0].at.x;
            let lefts: Vec<_> = (0..40).map(left).collect();
            assert!(lefts.is_sorted() && lefts[39] <= 0.6 * width, "{lefts:?}");
            assert!(width < 300.0 || lefts[..16].is_sorted_by(|a, b| a < b), "{lefts:?}");
        }
    });
}

#[test]
fn a_numbered_task_has_its_number_and_its_box() {
    let mut harness = page("Plan\n\n1. [x] a\n2. [ ] b");
    let (first, last) = (harness.get_by_label("Plan").rect(), harness.get_by_label("b").rect());
    assert!(harness.get_by_label("Done").rect().left() > first.left() + 20.0);
    drag(&mut harness, first.left_center() + Vec2::X, last.right_center() - Vec2::X);
    harness.event(Event::Copy);
    harness.step();
    let copied = OutputCommand::CopyText("Plan\n\n1. [x] a\n2. [ ] b".to_owned());
    assert_eq!(harness.state().commands, [copied]);
}

#[test]
fn any_text_can_be_laid_out_at_any_width() {
    let pieces = [
        "é ",
        "\n",
        "\n\n",
        "- ",
        "999999999. ",
        "> ",
        "`",
        "```\n",
        "**",
        "|a|b|\n|-|-|\n",
        "|",
        "# ",
        "[](x)",
        "\t",
        "e\u{301}",
        "<br>",
        "- [ ] ",
    ];
    in_ui(|ui| {
        for seed in 0..60 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let text: String = (0..20)
                .map(|_| pieces[rng.usize(..pieces.len() - 3)])
                .chain(pieces[15..].iter().copied())
                .collect();
            let (blocks, width) = (Blocks::new(&text), [-5.0, 0.0, 30.0, 400.0][rng.usize(..4)]);
            for index in 0..blocks.len() {
                let mut sheet = markdown(ui, &blocks, index, width, Tone::Muted);
                assert!(sheet.height.is_finite() && sheet.height > 0.0, "{text:?}");
                assert!(sheet.char_at(Pos2::new(20.0, 20.0)) <= sheet.chars, "{text:?}");
                assert!(sheet.rects(0..sheet.chars).all(|rect| rect.is_finite()));
                sheet.uncoloured.clear();
            }
        }
    });
}

#[test]
fn matches_ignore_case_and_count_characters() {
    in_ui(|ui| {
        let sheet = Sheet::plain(ui, "İ GRÖSSE\nund grösse", 400.0, Tone::Normal);
        assert_eq!(Needle::new("Grösse").find(sheet.text()), [2..8, 13..19]);
        assert_eq!(sheet.offset_of(13..19), Some(sheet.height / 2.0));
    });
}

#[test]
fn terminal_output_has_colours_and_plain_text() {
    let terminal = Terminal::new("\x1b[31mfailed\x1b[0m twice\r\n");
    in_ui(|ui| {
        let sheet = Sheet::terminal(ui, &terminal.chunks()[0], 400.0, Edges::of(0, 1));
        assert_eq!(sheet.text(), "failed twice\n");
        let sections = &sheet.runs[0].galley.job.sections;
        assert_ne!(sections[0].format.color, sections[1].format.color);
    });
}

#[test]
fn a_sheet_is_stale_after_a_change_of_theme_or_scale() {
    let show = |ui: &mut egui::Ui, (sheets, built): &mut (Sheets<u8>, usize)| {
        sheets.begin_frame(ui, 100.0, ());
        sheets.get(0, (), || {
            *built += 1;
            Some(Sheet::plain(ui, "text", 100.0, Tone::Normal))
        });
    };
    let mut harness = Harness::new_ui_state(show, (Sheets::default(), 0));
    let mut builds = |change: fn(&egui::Context)| {
        let before = harness.state().1;
        change(&harness.ctx);
        harness.run_steps(3);
        harness.state().1 - before
    };
    assert_eq!(builds(|_| {}), 0);
    assert!(builds(|ctx| ctx.set_theme(egui::Theme::Light)) > 0);
    assert!(builds(|ctx| ctx.set_zoom_factor(2.0)) > 0);
}

#[test]
fn a_huge_diff_shows_its_name_and_counts_and_lays_out_only_the_visible_lines() {
    let mut file =
        FileDiff::new("src/notes", format!("@@ -0,0 +1,20000 @@\n{}", "+new\n".repeat(20_000)));
    file.additions = 20_000;
    let texts = english();
    let mut harness = Harness::new_ui(|ui| {
        ScrollArea::vertical().show(ui, |ui| show_diff(ui, &texts, Id::unique("diff"), &file));
    });
    harness.run();
    harness.get_by_label("src/notes +20,000 -0");
    assert!(harness.get_all_by_label_contains("new").count() <= 3);
}

#[test]
fn side_by_side_has_each_line_once_and_changes_on_one_row() {
    let diff = Diff::parse("@@ -1,2 +1,2 @@\n same\n-a old\n+a new\n");
    in_ui(|ui| {
        let sheet = Sheet::diff(ui, &diff, 0, "a.rs", true, 600.0, Edges::of(0, 1));
        assert_eq!(sheet.text(), "@@ -1,2 +1,2 @@\nsame\na old\na new\n");
        assert_eq!(sheet.text(), diff.chunk_text(0, true));
        let offset = |word| sheet.offset_of(Needle::new(word).find(sheet.text()).remove(0));
        assert_eq!(offset("old"), offset("new"));
    });
}

#[test]
fn an_image_enlarges_and_a_bad_one_says_why() {
    let mut png = Cursor::new(Vec::new());
    image::DynamicImage::new_rgb8(40, 30).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let files = [("a.png", png.into_inner()), ("b.png", b"\x89PNG\r\n\x1a\nrest".to_vec())].map(
        |(name, bytes)| {
            let mut file = Attachment::new(name);
            file.data = Some(bytes.into());
            file
        },
    );
    let texts = english();
    let mut harness = Harness::new_ui(|ui| {
        for file in &files {
            show_image(ui, &texts, Id::unique(&file.name), file);
        }
        Figures::show_enlarged(ui, &texts);
    });
    harness.get_by_label("b.png cannot be shown: the image is damaged.");
    harness.get_by_label("Enlarge a.png").click();
    harness.run_steps(3);
    harness.get_by_label("Close");
    harness.key_press(Key::Escape);
    harness.run_steps(3);
    assert!(harness.query_by_label("Close").is_none());
}

#[test]
fn a_stretched_sheet_is_what_a_new_layout_would_give() {
    let long = "words of a `sentence` that **goes** on, größer and well-nigh endlessly ".repeat(3);
    let text = format!(
        "# Title\n\n{long}\n\n- short\n  - {long}\n\n```rust\nlet short = 1;\n```\n\n\
         ```\n{long}\n```\n\n---\n\n| a | b |\n|---|--:|\n| {long} | 1 |"
    );
    let blocks = Blocks::new(&text);
    let lines = |sheet: &Sheet| {
        let runs = sheet.runs.iter();
        let rows = runs.flat_map(|run| run.galley.rows.iter().map(|row| (run.at, row.text())));
        (sheet.height, rows.collect::<Vec<_>>())
    };
    in_ui(|ui| {
        let mut kept = 0;
        for (index, from) in (0..blocks.len()).flat_map(|at| [(at, 90.0), (at, 333.0), (at, 600.0)])
        {
            for by in [-60.0, -9.0, -2.0, 2.0, 5.0, 9.0, 14.0, 20.0, 31.0, 200.0] {
                let at = |width| markdown(ui, &blocks, index, width, Tone::Normal);
                let mut sheet = at(from);
                if sheet.stretch(by) {
                    assert_eq!(lines(&sheet), lines(&at(from + by)), "{index}: {from} + {by}");
                    kept += 1;
                }
            }
        }
        assert!(kept > 30, "{kept}");
    });
}

fn markdown(ui: &egui::Ui, blocks: &Blocks, index: usize, width: f32, tone: Tone) -> Sheet {
    thread_local!(static TEXTS: Texts = Texts::default());
    TEXTS.with(|texts| {
        Sheet::markdown(ui, Owner { id: egui::Id::NULL, texts }, blocks, index, width, tone)
    })
}

#[test]
fn any_mix_of_directions_has_a_glyph_for_each_character() {
    let pieces = [
        "שלום",
        "שָׁל",
        "سلام",
        "لَا",
        "ـ",
        "\u{64e}",
        "\u{200d}",
        "\u{202e}",
        "\u{2067}",
        "\u{2029}",
        "abc",
        "👩\u{200d}💻",
        "é",
        "12",
        " ",
        " ",
        "(",
        ")",
        "\n",
        "\t",
        "**",
        "`",
        "~~",
        "- ",
        "> ",
        "<b>",
        "</b>",
    ];
    in_ui(|ui| {
        ui.ctx().set_missing_glyph_policy(egui::MissingGlyphPolicy::Tofu);
        for seed in 0..400 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let text: String =
                (0..rng.usize(1..24)).map(|_| pieces[rng.usize(..pieces.len())]).collect();
            let (blocks, width) = (Blocks::new(&text), rng.f32() * 200.0);
            let line = crate::base::controls::one_line(ui, &text, &Default::default(), width);
            assert!(line.rows.len() <= 1, "{text:?}");
            for index in 0..blocks.len() {
                let sheet = markdown(ui, &blocks, index, width, Tone::Normal);
                for run in sheet
                    .runs
                    .iter()
                    .filter(|it| crate::base::bidi::has_right_to_left(it.galley.text()))
                {
                    let glyphs =
                        run.galley.rows.iter().flat_map(|row| &row.glyphs).map(|it| it.chr);
                    assert_eq!(
                        glyphs.collect::<String>(),
                        run.galley.text().replace('\n', ""),
                        "{text:?}"
                    );
                }
            }
        }
    });
}
