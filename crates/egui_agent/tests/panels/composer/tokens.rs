//! A token and what it stands for stay together, whatever keys are used.

use egui::OutputCommand;

use super::*;

const LINES: &str = "1\n2\n3\n4\n5\n6";

fn copy_all(user: &mut User, event: Event) -> String {
    user.press(Modifiers::COMMAND, Key::A);
    user.rig.input_mut().events.push(event);
    user.rig.step();
    let copied = user.rig.output().platform_output.commands.iter().find_map(|it| match it {
        OutputCommand::CopyText(text) => Some(text.clone()),
        _ => None,
    });
    user.settle();
    copied.expect("something was copied")
}

#[test]
fn a_draft_that_is_copied_or_cut_into_another_session_is_sent_whole() {
    for (event, is_left) in [(Event::Copy, true), (Event::Cut, false)] {
        let mut user = User::new(Some("a"));
        user.write("review ");
        user.frame([Event::Paste(LINES.into())]);
        user.write(" and @src/util.rs please");
        let copied = copy_all(&mut user, event);
        assert_eq!(copied, format!("review {LINES} and @src/util.rs please"));
        assert_eq!(user.draft() == copied, is_left);
        user.select(Some("b"));
        user.frame([Event::Paste(copied.clone())]);
        user.key(Key::Enter);
        let prompt = user.last_prompt();
        assert_eq!(prompt.text, copied);
        assert_eq!(prompt.files[0].path, Some(format!("{}/src/util.rs", Playground::WORKTREE)));
    }
}

#[test]
fn a_mention_from_another_window_finds_its_file_even_if_sent_at_once() {
    let mut user = User::new(Some("a"));
    let paste = Event::Paste("see @src/util.rs, not @no/such.rs or kim@example.org ".into());
    user.frame([paste].into_iter().chain(stroke(Modifiers::NONE, Key::Enter)));
    user.settle();
    let names: Vec<_> = user.last_prompt().files.into_iter().map(|file| file.name).collect();
    assert_eq!(names, ["src/util.rs"]);
}

#[test]
fn backspace_takes_a_whole_token_and_typing_goes_on_in_its_place() {
    let mut user = User::new(Some("a"));
    user.write("ab");
    user.frame([Event::Paste(LINES.into())]);
    user.write("c");
    user.key(Key::ArrowLeft);
    let backspaces =
        [stroke(Modifiers::NONE, Key::Backspace), stroke(Modifiers::NONE, Key::Backspace)];
    user.frame(backspaces.concat().into_iter().chain([Event::Text("x".into())]));
    user.write("y");
    assert_eq!(user.draft(), "axyc");
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.draft(), format!("ab{LINES}c"));
}

#[test]
fn a_token_without_its_text_is_pointed_out_before_it_is_sent() {
    let mut user = User::new(Some("a"));
    user.send("review [Pasted #1] please");
    assert!(user.shows("[Pasted #1] has no pasted text behind it") && user.sent().is_empty());
    user.key(Key::Enter);
    assert_eq!(user.sent(), ["review [Pasted #1] please"]);
}

#[test]
fn a_mention_stays_in_the_draft_when_a_shell_command_cannot_take_it() {
    let mut user = User::new(Some("a"));
    user.write("!");
    let draft = user.rig.state_mut().client.state_mut().draft_mut(Some(&"a".into()));
    let chip = egui_agent_state::drafts::Chip::Mention { path: "src/util.rs".into() };
    draft.replace(0..0, "echo @src/util.rs", Some(chip));
    user.settle();
    user.key(Key::Enter);
    assert_eq!(user.draft(), "@src/util.rs ");
    assert!(user.shows("Remove util.rs"));
}
