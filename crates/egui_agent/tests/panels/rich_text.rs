//! Alerts, details and text that runs from right to left.

use egui::{Event, Key, Modifiers, OutputCommand, Pos2, Rect, Shape, epaint::ClippedShape, vec2};
use egui_agent::Action;
use egui_agent_playground::{Playground, Script};
use egui_kittest::kittest::Queryable;

use crate::{
    sessions::{click, press},
    support::{
        Rig, allow_missing_glyphs, audit, click_at, converse, copied, draft, panel, perform, shows,
        type_text, until_shown,
    },
};

pub fn answered(reply: &str) -> Rig {
    let reply = reply.to_owned();
    let mut rig = panel(Playground::empty().script(move |_| Some(Script::new().say(&reply))));
    allow_missing_glyphs(&rig);
    converse(&mut rig, "go");
    rig
}

/// Where each character of the painted texts that begin with `start` is.
fn letters(rig: &Rig, start: &str) -> Vec<Vec<(char, Rect)>> {
    let of = |ClippedShape { shape, .. }: &ClippedShape| {
        let Shape::Text(text) = shape else { return None };
        let rows = text.galley.rows.iter();
        let all = rows.flat_map(|row| {
            row.glyphs.iter().map(|it| {
                (it.chr, it.logical_rect().translate(text.pos.to_vec2() + row.pos.to_vec2()))
            })
        });
        text.galley.text().starts_with(start).then(|| all.collect())
    };
    rig.output().shapes.iter().filter_map(of).collect()
}

fn from_the_left(letters: &[(char, Rect)]) -> String {
    let mut letters = letters.to_vec();
    letters.sort_by(|a, b| a.1.left().total_cmp(&b.1.left()));
    letters.into_iter().map(|(letter, _)| letter).collect()
}

pub fn copy_between(rig: &mut Rig, start: Pos2, end: Pos2) -> Option<String> {
    rig.hover_at(start);
    rig.drag_at(start);
    rig.hover_at(end);
    rig.run_steps(2);
    rig.drop_at(end);
    rig.run_steps(12);
    rig.event(Event::Copy);
    copied(rig)
}

#[test]
fn replies_prompts_and_titles_run_from_right_to_left_around_latin_text() {
    let rig = &mut answered("אבג דה (וז) `ab cd` 12 ח.");
    assert_eq!(from_the_left(&letters(rig, "אבג")[0]), ".ח ab cd 12 )זו( הד גבא");
    click(rig, "New session");
    converse(rig, "see טי כל now");
    let everywhere: Vec<_> = letters(rig, "see ").iter().map(|it| from_the_left(it)).collect();
    assert_eq!(everywhere, ["see לכ יט now"; 3]);
}

#[test]
fn a_drag_and_a_click_hit_the_letters_that_they_point_at() {
    let rig = &mut answered("אבג דהו [זחט](https://example.org/) יכל");
    let letters = letters(rig, "אבג").remove(0);
    let [start, end] =
        [letters[1].1.right_center() - vec2(1.0, 0.0), letters[5].1.left_center() + vec2(1.0, 0.0)];
    assert_eq!(copy_between(rig, start, end).as_deref(), Some("בג דה"));
    let link = rig.get_by_label("זחט").rect();
    let covered = letters.iter().filter(|(_, place)| link.contains(place.center()));
    assert_eq!(covered.map(|(letter, _)| letter).collect::<String>(), "זחט");
    rig.hover_at(link.center());
    rig.run_steps(1);
    for pressed in [true, false] {
        let (pos, button, modifiers) =
            (link.center(), egui::PointerButton::Primary, Modifiers::NONE);
        rig.input_mut().events.push(Event::PointerButton { pos, button, pressed, modifiers });
        rig.step();
    }
    assert!(matches!(&rig.output().platform_output.commands[..], [OutputCommand::OpenUrl(_)]));
}

#[test]
fn the_composer_edits_mixed_text_character_by_character() {
    let rig = &mut panel(Playground::empty());
    allow_missing_glyphs(rig);
    perform(rig, Action::FocusComposer);
    rig.run_steps(2);
    type_text(rig, "שלום مرحبا abc\nלא لا");
    press(rig, Modifiers::NONE, Key::Backspace);
    for key in [Key::Home, Key::ArrowLeft, Key::Backspace, Key::Home, Key::Delete, Key::End] {
        press(rig, Modifiers::NONE, key);
    }
    type_text(rig, "!");
    assert_eq!(draft(rig), "לום مرحبا ab!\nלא ل");
    let field = rig.get_by_label("Prompt").rect();
    click_at(rig, field.right_top() + vec2(-8.0, 8.0));
    press(rig, Modifiers::NONE, Key::Backspace);
    assert_eq!(draft(rig), "לום مرحبا ab\nלא ل");
}

#[test]
fn details_open_by_a_click_and_for_a_search_and_an_alert_has_its_title() {
    let rig = &mut answered(
        "> [!TIP]\n> Mind it.\n\n<details>\n<summary>Scripted story</summary>\n\nA needle.\n\n</details>\n\nAfter.",
    );
    assert!(
        shows(rig, "Tip")
            && shows(rig, "Mind it.")
            && shows(rig, "After.")
            && !shows(rig, "A needle.")
    );
    click(rig, "Scripted story");
    assert!(shows(rig, "A needle."));
    click(rig, "Scripted story");
    assert!(!shows(rig, "A needle."));
    audit(rig);
    perform(rig, Action::SearchMessages);
    rig.run_steps(3);
    type_text(rig, "needle");
    until_shown(rig, "A needle.");
}

pub fn search(rig: &mut Rig, word: &str) {
    perform(rig, Action::SearchMessages);
    rig.run_steps(3);
    type_text(rig, word);
}

#[test]
fn a_search_shows_a_word_deep_in_closed_details() {
    let filler = "A line.\n\n".repeat(60);
    let fold = |title, body| {
        format!("<details>\n<summary>{title}</summary>\n\n{filler}{body}\n\n{filler}</details>")
    };
    let code = format!("```\n{}a needle\n```", "code\n".repeat(14));
    let rig = &mut answered(&fold("Outer", fold("Inner", code)));
    search(rig, "needle");
    until_shown(rig, "1 of 1");
    rig.run_steps(12);
    let view = rig.get_by_label("Messages").rect();
    assert!(view.contains_rect(letters(rig, "code")[0].last().unwrap().1));
}

#[test]
fn the_title_of_an_alert_is_copied_and_found_in_the_readers_language() {
    let rig = &mut answered("Before.\n\n> [!WARNING]\n> Mind it.");
    let [start, end] = ["Before.", "Mind it."].map(|text| rig.get_by_label(text).rect());
    let copy = copy_between(rig, start.left_center() + vec2(1.0, 0.0), end.right_center());
    assert_eq!(copy.as_deref(), Some("Before.\n\nWarning\nMind it."));
    rig.state_mut().client.texts_mut().set_language("de");
    search(rig, "warnung mind");
    until_shown(rig, "1 von 1");
}

#[test]
fn code_runs_from_left_to_right_in_a_sentence_that_does_not() {
    for code in ["--force", "./build.sh", "-1 <T> f()"] {
        let rig = &mut answered(&format!("استخدم `{code}` هنا"));
        assert_eq!(from_the_left(&letters(rig, "استخدم")[0]), format!("انه {code} مدختسا"));
    }
}
