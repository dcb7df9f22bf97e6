//! A token and what it stands for stay together, whatever keys are used.

use egui::OutputCommand;

use super::*;

const LINES: &str = "1\n2\n3\n4\n5\n6";

fn copy_all(desk: &mut Desk, event: Event) -> String {
    desk.press(Modifiers::COMMAND, Key::A);
    desk.rig.input_mut().events.push(event);
    desk.rig.step();
    let copied = desk.rig.output().platform_output.commands.iter().find_map(|it| match it {
        OutputCommand::CopyText(text) => Some(text.clone()),
        _ => None,
    });
    desk.settle();
    copied.expect("something was copied")
}

#[test]
fn a_draft_that_is_copied_or_cut_into_another_session_is_sent_whole() {
    for (event, is_left) in [(Event::Copy, true), (Event::Cut, false)] {
        let mut desk = Desk::new(Some("a"));
        desk.write("review ");
        desk.frame([Event::Paste(LINES.into())]);
        desk.write(" and @src/util.rs please");
        let copied = copy_all(&mut desk, event);
        assert_eq!(copied, format!("review {LINES} and @src/util.rs please"));
        assert_eq!(desk.draft() == copied, is_left);
        desk.select(Some("b"));
        desk.frame([Event::Paste(copied.clone())]);
        desk.key(Key::Enter);
        let prompt = desk.last_prompt();
        assert_eq!(prompt.text, copied);
        assert_eq!(prompt.files[0].path, Some(format!("{}/src/util.rs", Playground::WORKTREE)));
    }
}

#[test]
fn a_mention_from_another_window_finds_its_file_even_if_sent_at_once() {
    let mut desk = Desk::new(Some("a"));
    let paste = Event::Paste("see @src/util.rs, not @no/such.rs or kim@example.org ".into());
    desk.frame([paste].into_iter().chain(stroke(Modifiers::NONE, Key::Enter)));
    desk.settle();
    let names: Vec<_> = desk.last_prompt().files.into_iter().map(|file| file.name).collect();
    assert_eq!(names, ["src/util.rs"]);
}

#[test]
fn backspace_takes_a_whole_token_and_typing_goes_on_in_its_place() {
    let mut desk = Desk::new(Some("a"));
    desk.write("ab");
    desk.frame([Event::Paste(LINES.into())]);
    desk.write("c");
    desk.key(Key::ArrowLeft);
    let backspaces =
        [stroke(Modifiers::NONE, Key::Backspace), stroke(Modifiers::NONE, Key::Backspace)];
    desk.frame(backspaces.concat().into_iter().chain([Event::Text("x".into())]));
    desk.write("y");
    assert_eq!(desk.draft(), "axyc");
    desk.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(desk.draft(), format!("ab{LINES}c"));
}

#[test]
fn a_token_without_its_text_is_pointed_out_before_it_is_sent() {
    let mut desk = Desk::new(Some("a"));
    desk.send("review [Pasted #1] please");
    assert!(desk.shows("[Pasted #1] has no pasted text behind it") && desk.sent().is_empty());
    desk.key(Key::Enter);
    assert_eq!(desk.sent(), ["review [Pasted #1] please"]);
}

#[test]
fn a_mention_stays_in_the_draft_when_a_shell_command_cannot_take_it() {
    let mut desk = Desk::new(Some("a"));
    desk.write("!");
    let draft = desk.rig.state_mut().client.state_mut().draft_mut(Some(&"a".into()));
    let chip = egui_agent::state::composer::Chip::Mention { path: "src/util.rs".into() };
    draft.replace(0..0, "echo @src/util.rs", Some(chip));
    desk.settle();
    desk.key(Key::Enter);
    assert_eq!(desk.draft(), "@src/util.rs ");
    assert!(desk.shows("Remove util.rs"));
}
