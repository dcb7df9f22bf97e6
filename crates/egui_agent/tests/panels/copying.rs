//! Whatever the timeline shows can be selected and copied.

use egui::{Key, Modifiers, Pos2, vec2};
use egui_agent::{model::*, state::preferences::Preset};
use egui_agent_playground::{Playground, history};
use egui_kittest::kittest::Queryable;

use crate::support::*;

const PATCH: &str = "@@ -1,3 +1,3 @@\n first\n-old line\n+new line\n last\n";

fn open(parts: Vec<Part>) -> Rig {
    let mut step = Step::default();
    (step.parts, step.completed) = (parts, Some(Timestamp::default()));
    let messages = vec![Message::new("msg_1", Timestamp::default(), Body::Assistant(step.into()))];
    let server = Playground::empty();
    server.import(history::session("ses_test", "Test", &messages), messages);
    let mut rig = panel(server);
    rig.state_mut().view.select(Some("ses_test".into()));
    rig.run_steps(6);
    rig
}

fn text(text: &str) -> Part {
    Part::Text(TextPart::new(text))
}

fn tool(kind: ToolKind, fill: impl FnOnce(&mut ToolCall)) -> Part {
    let mut call = ToolCall::new("call", "tool");
    (call.status, call.purpose.kind) = (ToolStatus::Completed, kind);
    fill(&mut call);
    Part::Tool(call.into())
}

/// Where each line that is painted with just this text begins and ends, from the left.
fn painted(rig: &Rig, wanted: &str) -> Vec<[Pos2; 2]> {
    let ends = |rect: egui::Rect| [rect.left_center(), rect.right_center() + vec2(2.0, 0.0)];
    crate::support::painted(rig, wanted).into_iter().map(ends).collect()
}

fn copy_between(rig: &mut Rig, from: Pos2, to: Pos2) -> String {
    rig.hover_at(from);
    rig.drag_at(from);
    rig.hover_at(to);
    rig.run_steps(2);
    rig.drop_at(to);
    copy(rig).unwrap().trim_end().to_owned()
}

#[test]
fn a_drag_takes_the_copy_from_the_composer_and_keeps_markers_and_errors() {
    let failed = tool(ToolKind::Shell, |call| {
        (call.status, call.purpose.subject) = (ToolStatus::Failed, "make".into());
        call.error = Some(RunError::new("tool", "no rule for it"));
    });
    let mut rig = open(vec![text("1. one\n2. two"), failed, text("The end")]);
    rig.get_by_label("Prompt").click();
    type_text(&mut rig, "draft");
    let (from, to) = (painted(&rig, "one")[0][0], painted(&rig, "The end")[0][1]);
    let copy = copy_between(&mut rig, from, to);
    assert!(
        copy.starts_with("1. one\n2. two\nShell make\n")
            && copy.contains("no rule for it")
            && copy.ends_with("The end"),
        "{copy}"
    );
}

#[test]
fn a_diff_is_copied_by_column_with_signs_or_whole() {
    let mut rig = open(vec![tool(ToolKind::Edit, |call| {
        call.details.diffs = vec![FileDiff::new("a.txt", PATCH)]
    })]);
    let both = " first\n-old line\n+new line\n last";
    let (from, to) = (painted(&rig, "first")[0][0], painted(&rig, "last")[0][1]);
    assert_eq!(copy_between(&mut rig, from, to), both);
    rig.get_by_label("Show diffs side by side").click();
    rig.run_steps(12);
    for (start, end, expected) in
        [(0, 0, "first\nold line\nlast"), (1, 1, "first\nnew line\nlast"), (0, 1, both)]
    {
        let (from, to) = (painted(&rig, "first")[start][0], painted(&rig, "last")[end][1]);
        assert_eq!(copy_between(&mut rig, from, to), expected);
    }
    rig.get_by_label("Copy diff").click();
    assert_eq!(copied(&mut rig).as_deref(), Some(PATCH));
}

#[test]
fn a_short_command_is_copied_from_its_header() {
    let mut rig =
        open(vec![tool(ToolKind::Shell, |call| call.purpose.subject = "cargo test".into())]);
    rig.get_by_label_contains("cargo test").hover();
    rig.run_steps(2);
    rig.get_by_label("Copy command").click();
    assert_eq!(copied(&mut rig).as_deref(), Some("cargo test"));
}

#[test]
fn keys_select_and_an_empty_selection_leaves_the_clipboard_alone() {
    let mut rig = open(vec![text("One two\n\nThree")]);
    rig.get_by_label("Messages").focus();
    assert_eq!(copy(&mut rig), None);
    for (keys, expected) in [
        (&[Key::ArrowRight; 3][..], "One"),
        (&[Key::ArrowDown; 2], "One two\n\nThree"),
        (&[Key::ArrowLeft], "One two\n\nThre"),
    ] {
        keys.iter().for_each(|key| rig.key_press_modifiers(Modifiers::SHIFT, *key));
        assert_eq!(copy(&mut rig).as_deref(), Some(expected));
    }
    rig.key_press_modifiers(Modifiers::COMMAND, Key::A);
    assert!(copy(&mut rig).unwrap().contains("One two\n\nThree"));
}

#[test]
fn keys_select_by_words_and_lines_and_end_a_selection() {
    let mut rig = open(vec![text("One two, three\n\nFour five")]);
    rig.get_by_label("Messages").focus();
    rig.run_steps(2);
    let (plain, shift) = (Modifiers::NONE, Modifiers::SHIFT);
    let word = Modifiers::COMMAND | shift;
    for (modifiers, key, expected) in [
        (word, Key::ArrowRight, Some("One")),
        (word, Key::ArrowRight, Some("One two")),
        (plain, Key::ArrowRight, None),
        (shift, Key::End, Some(", three")),
        (word, Key::ArrowLeft, Some(", ")),
        (shift, Key::Home, Some("One two")),
        (plain, Key::Escape, None),
        (shift, Key::ArrowRight, Some("O")),
        (word, Key::End, Some("One two, three\n\nFour five")),
    ] {
        rig.key_press_modifiers(modifiers, key);
        assert_eq!(copy(&mut rig).as_deref(), expected, "{modifiers:?} {key:?}");
    }
}

#[test]
fn a_copy_marks_where_output_is_folded_away() {
    let long = tool(ToolKind::Shell, |call| call.output = "a line\n".repeat(400));
    let mut rig = open(vec![text("Before"), long, text("After")]);
    rig.set_size(vec2(1100.0, 2000.0));
    rig.run_steps(4);
    let (from, to) = (painted(&rig, "Before")[0][0], painted(&rig, "After")[0][1]);
    assert!(copy_between(&mut rig, from, to).contains("[…]"));
}

#[test]
fn the_paragraph_that_is_being_read_stays_when_the_preset_changes() {
    let turn = |number| {
        [
            tool(ToolKind::Shell, |call| call.output = "a line\n".repeat(12)),
            text(&format!("Paragraph {number}")),
        ]
    };
    let mut rig = open((0..40).flat_map(turn).collect());
    rig.get_by_label("Messages").focus();
    rig.run_steps(2);
    (0..6).for_each(|_| rig.key_press(Key::PageUp));
    rig.run_steps(2);
    let (read, place) = (0..40)
        .map(|number| format!("Paragraph {number}"))
        .find_map(|text| Some((text.clone(), *painted(&rig, &text).first()?)))
        .unwrap();
    for preset in [Preset::Everything, Preset::Minimal, Preset::Balanced] {
        rig.state_mut().client.state_mut().preferences_mut().content.set_preset(preset);
        rig.run_steps(3);
        assert_eq!(painted(&rig, &read), [place], "{preset:?}");
    }
}
