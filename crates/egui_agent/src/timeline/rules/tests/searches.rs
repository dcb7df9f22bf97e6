//! Whatever is shown is found, and counted once.

use super::{
    endings::{changed, failed, idle},
    *,
};

fn count(stage: &mut Stage, text: &str, details: bool) -> usize {
    stage.search(text, details).0.hits().len()
}

#[test]
fn errors_notes_and_labels_are_found_once() {
    let error = RunError::new("provider", "Out of credit");
    let parts = vec![failed("read", RunError::new("io", "No such file"))];
    let mut note = Message::new("note", START, Body::System("For the model".into()));
    note.summary = Some("Goal: green tests".into());
    let mut prompt = Prompt::new("see");
    prompt.files.push(Attachment::new("budget.csv"));
    let history = vec![
        Message::new("p", START, Body::User(prompt)),
        note,
        changed(step("s", parts), |it| it.error = Some(error)),
        idle("end", Outcome::Failed, None),
    ];
    // The failed step and its run's end lie on different pages.
    let mut stage = Stage::new([history, prompts(199)].concat());
    for text in ["out of credit", "Session error", "such file", "green tests", "budget"] {
        assert_eq!([false, true].map(|details| count(&mut stage, text, details)), [1, 1], "{text}");
    }
    assert_eq!([false, true].map(|details| count(&mut stage, "the model", details)), [0, 1]);
}

#[test]
fn a_match_may_cross_lines_paragraphs_and_rows() {
    let output = format!("{}quick\nbrown\n", "hay\n".repeat(15));
    let answer = "quick\nbrown\n\nThe **quick**\n\n- brown\n\n|quick|brown|\n|-|-|";
    let mut stage = Stage::new(vec![step("s", vec![tool("shell", &output), text(answer)])]);
    assert_eq!([false, true].map(|details| count(&mut stage, "quick brown", details)), [3, 4]);
    let needle = Needle::new("quick brown");
    let marks = stage.find(|kind| matches!(kind, Kind::Text(_))).into_iter().map(|(.., id)| {
        let text = stage.reader.rows.section(id).unwrap().text.as_ref().unwrap();
        text.parsed.marks(id.index, &needle, false).remove(0)
    });
    assert_eq!(marks.collect::<Vec<_>>(), [60..71, 0..5, 0..11, 4..15, 0..5, 0..11]);
}

#[test]
fn a_long_command_counts_once_though_its_header_repeats_it() {
    let Part::Tool(mut call) = tool("shell", "") else { unreachable!() };
    call.input = json!({"command": "cargo test\ncargo doc"});
    call.purpose.subject = "cargo test\ncargo doc".into();
    let mut stage = Stage::new(vec![step("s", vec![Part::Tool(call)])]);
    assert_eq!(count(&mut stage, "test", true), 1);
}

#[test]
fn text_that_arrives_later_is_counted_and_the_current_hit_stays() {
    let mut stage = Stage::new(vec![user("zebra")]);
    let (mut search, _) = stage.search("zebra", false);
    let event = |event| SessionEvent::Step("s".into(), event);
    stage.rig.event(event(StepEvent::Started("build".into(), None)));
    stage.rig.event(event(StepEvent::TextStarted(TextKind::Text, 0)));
    for (delta, expected) in [("A zeb", 1), ("ra", 2), (" and", 2), (" a zebra", 3)] {
        stage.rig.event(event(StepEvent::TextDelta(TextKind::Text, 0, delta.into())));
        assert_eq!(search.poll(&mut stage.rig.state, &english(), &a()), None);
        let (index, hit) = search.current().unwrap();
        assert_eq!(
            (search.hits().len(), index + 1, hit.message.as_str()),
            (expected, expected, "zebra")
        );
    }
    stage.rig.event(SessionEvent::RevertStaged("zebra".into()));
    assert!(search.is_outdated(&stage.rig.state));
}
