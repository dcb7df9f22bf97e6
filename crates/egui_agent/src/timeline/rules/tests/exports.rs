//! A copied or saved session reads as the timeline does.

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use super::{
    endings::{changed, failed, idle},
    *,
};

fn export(stage: &mut Stage) -> String {
    let (mut export, texts) = (Export::new(&mut stage.rig.state, a(), None), english());
    let document = (0..10).find_map(|_| {
        stage.rig.pump();
        export.poll(&mut stage.rig.state, &texts).unwrap()
    });
    format!("# Title\n{}", document.unwrap())
}

fn eventful() -> Vec<Message> {
    let error = RunError::new("provider", "Out of\ncredit");
    let parts = vec![
        Part::Reasoning(TextPart::new("Maybe.\n\nOr not.")),
        failed("shell", RunError::denial("Use git")),
        failed("read", RunError::new("io", "No such file")),
        text("```sh\nunclosed"),
    ];
    let step = changed(step("s", parts), |it| it.error = Some(error.clone()));
    vec![user("ask"), step, idle("end", Outcome::Failed, Some(error)), user("next")]
}

#[test]
fn denials_failures_errors_and_reasoning_are_marked() {
    let expected = "# Title\n\n## User\n\nask\n\n## Agent\n\n\
        **Reasoning**\n\n> Maybe.\n>\n> Or not.\n\n\
        **Shell** `ls` · denied\n\n> **Denied**\n>\n> Use git\n\n\
        **Read** `a.rs` · failed\n\n> **This step failed**\n>\n> No such file\n\n\
        ```sh\nunclosed\n```\n\n\
        > **Session error**\n>\n> Out of\n> credit\n\n## User\n\nnext\n";
    assert_eq!(export(&mut Stage::new(eventful())), expected);
}

#[test]
fn what_the_timeline_hides_is_left_out() {
    let note = Message::new("note", START, Body::System("For the model".into()));
    let mut stage = Stage::new([eventful(), vec![note]].concat());
    stage.preset(Preset::Minimal);
    let document = export(&mut stage);
    assert!(document.contains("denied") && !document.contains("Maybe"));
    assert!(!document.contains("For the model"));
    stage.rig.state.history_mut().set_step_hidden(&a(), &"s".into(), true);
    let document = export(&mut stage);
    assert!(document.contains("Session error") && !document.contains("Use git"));
}

#[test]
fn nothing_that_a_text_leaves_open_swallows_later_turns() {
    for open in
        ["```", "~~~~ a\n```", "  ````\n```", "- ```\n  a", "> ```", "a\n\n<!-- b", " <pre>"]
    {
        let prompt = Message::new("p", START, Body::User(Prompt::new(open)));
        let parts = vec![Part::Reasoning(TextPart::new(open)), tool("skill", open), text(open)];
        let document = export(&mut Stage::new(vec![prompt, step("s", parts), user("next")]));
        let is_turn = |event: &Event<'_>| {
            matches!(event, Event::Start(Tag::Heading { level: HeadingLevel::H2, .. }))
        };
        assert_eq!(Parser::new(&document).filter(is_turn).count(), 3, "{document}");
    }
}
