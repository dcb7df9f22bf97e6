use egui_agent::backend::Reply;

use egui_agent::Action;

use super::*;

const LONG: &str = "one\ntwo\nthree\nfour";

fn is_side_question(request: &Request) -> bool {
    matches!(request, Request::SideQuestion { .. })
}

#[test]
fn a_mentioned_file_is_resolved_in_the_worktree_of_the_session() {
    let mut desk = Desk::new(Some("b"));
    support::allow_missing_glyphs(&desk.rig);
    let path = "Meine Entwürfe/Größe (alt).md";
    desk.server.add_file(Playground::WORKTREE, path, "alt");
    // Enter is pressed before the server has answered.
    let typed = [Event::Text("🦀 lies @Größe".into())];
    desk.frame(typed.into_iter().chain(stroke(Modifiers::NONE, Key::Enter)));
    desk.send("bitte");
    let prompt = desk.last_prompt();
    assert_eq!(prompt.text, format!("🦀 lies @{path} bitte"));
    assert_eq!(prompt.files[0].path, Some(format!("{}/{path}", Playground::WORKTREE)));
}

#[test]
fn an_agent_stays_in_the_text_and_a_skill_becomes_a_chip() {
    let mut desk = Desk::new(Some("a"));
    desk.write("@expl");
    desk.key(Key::Tab);
    desk.write("@short");
    desk.click("haiku");
    assert!(desk.shows("Remove haiku") && desk.has_focus());
    desk.send("go");
    let prompt = desk.last_prompt();
    assert_eq!(prompt.text, "@explore go");
    assert_eq!((prompt.agents, prompt.skills), (vec!["explore".into()], vec!["haiku".into()]));
    assert!(!desk.shows("Remove haiku"));
}

#[test]
fn a_file_ranks_above_a_skill_that_only_its_description_matches() {
    let mut desk = Desk::new(Some("a"));
    desk.server.add_file(Playground::DIRECTORY, "short.md", "");
    desk.write("@short");
    assert!(desk.shows("haiku"));
    desk.key(Key::Tab);
    desk.send("go");
    assert_eq!(desk.last_prompt().text, "@short.md go");
}

#[test]
fn a_long_paste_is_a_chip_that_is_sent_in_place_or_expanded() {
    let mut desk = Desk::new(Some("a"));
    desk.write("<>");
    desk.key(Key::ArrowLeft);
    desk.frame([Event::Paste(LONG.into())]);
    let field = |desk: &Desk| {
        desk.rig.get_by_role_and_label(Role::MultilineTextInput, "Prompt").value().unwrap()
    };
    assert_eq!(field(&desk), "<[Pasted #1]>");
    desk.click("Pasted #1 · 4 lines");
    assert_eq!(field(&desk), format!("<{LONG}>"));
    desk.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(field(&desk), "<[Pasted #1]>");
    desk.key(Key::Enter);
    assert_eq!(desk.sent(), [format!("<{LONG}>")]);
}

#[test]
fn a_long_paste_by_middle_click_is_a_chip_too() {
    let mut desk = Desk::new(Some("a"));
    let pos = desk.rig.get_by_role_and_label(Role::MultilineTextInput, "Prompt").rect().center();
    desk.frame([Event::PointerMoved(pos)]);
    desk.frame([Event::MiddleClickPaste { pos, text: LONG.into() }]);
    assert!(desk.shows("Pasted #1") && desk.draft() == LONG);
}

#[test]
fn a_large_paste_is_restored_as_a_chip() {
    let mut desk = Desk::new(Some("a"));
    let pasted = "line\n".repeat(1 << 20);
    desk.frame([Event::Paste(pasted.clone())]);
    let saved = desk.rig.state().client.save(&desk.rig.state().view);
    let mut desk = Desk::new(None);
    let app = desk.rig.state_mut();
    app.client.restore(&saved, &mut app.view).unwrap();
    desk.settle();
    assert!(desk.shows("Pasted #1 · 1,048,576 lines") && desk.draft() == pasted);
}

#[test]
fn a_known_command_takes_pastes_and_leaves_files() {
    let mut desk = Desk::new(None);
    desk.attach("later.txt");
    desk.write("/gr");
    desk.key(Key::Enter);
    desk.frame([Event::Paste(LONG.into())]);
    desk.key(Key::Enter);
    assert!(desk.server.requests().iter().any(|request| {
        matches!(request, Request::Command { name, arguments, .. } if name == "greet" && arguments == LONG)
    }));
    assert!(desk.sent().is_empty());
    desk.send("now");
    assert_eq!(desk.last_prompt().files[0].name, "later.txt");
}

#[test]
fn shell_mode_runs_a_command_or_is_left_without_one() {
    let mut desk = Desk::new(Some("a"));
    for leave in [Key::Escape, Key::Backspace] {
        desk.write("!");
        assert!(desk.shows("runs on the server's host") && desk.draft().is_empty());
        desk.key(leave);
        assert!(!desk.shows("runs on the server's host"));
    }
    desk.send("!git status");
    let mut writes = desk.server.requests();
    writes.retain(Request::is_write);
    assert!(matches!(&writes[..], [Request::Shell { command, .. }] if command == "git status"));
    assert!(!desk.shows("runs on the server's host"));
}

#[test]
fn a_shell_command_waits_while_a_revert_would_hide_it() {
    let mut desk = Desk::new(Some("a"));
    desk.send("hello");
    desk.until_shown("You said");
    desk.rig.run_steps(6);
    support::perform(&mut desk.rig, Action::UndoLastMessage);
    desk.until_shown("Later messages are hidden");
    support::perform(&mut desk.rig, Action::ClearPrompt);
    let runs = |desk: &Desk| {
        desk.server.requests().iter().filter(|it| matches!(it, Request::Shell { .. })).count()
    };
    desk.send("!git status");
    assert!(desk.shows("The command was not run"));
    assert_eq!((runs(&desk), desk.draft()), (0, "git status".into()));

    support::perform(&mut desk.rig, Action::RedoLastMessage);
    desk.until_shown("You said");
    desk.key(Key::Enter);
    assert_eq!(runs(&desk), 1);
    assert!(!desk.shows("The command was not run"));
}

#[test]
fn a_side_question_is_answered_in_its_window_alone() {
    let mut desk = Desk::busy();
    desk.write("/btw why ");
    desk.attach("stays.txt");
    desk.frame([Event::Paste(LONG.into())]);
    desk.key(Key::Enter);
    desk.until_shown("Copy answer");
    assert!(desk.server.requests().iter().any(|request| {
        matches!(request, Request::SideQuestion { question, .. } if *question == format!("why {LONG}"))
    }));
    assert_eq!(desk.sent().len(), 1);
    desk.select(Some("b"));
    desk.select(Some("a"));
    assert!(!desk.shows("Copy answer") && desk.shows("Remove stays.txt"));
}

#[test]
fn cancelling_or_closing_ends_a_side_question_and_not_the_run() {
    for button in ["Cancel question", "Close"] {
        let mut desk = Desk::busy();
        desk.plant(Fault::Hold, is_side_question);
        desk.send("/btw");
        desk.send("why?");
        desk.click(button);
        let (id, _) = desk.heal().remove(0);
        assert!(desk.link.borrow().cancelled.contains(&id));
        assert!(desk.rig.state().client.state().is_busy(&"a".into()));
    }
}

#[test]
fn a_side_question_without_an_answer_or_a_session_says_so() {
    let mut desk = Desk::new(None);
    desk.send("/btw why");
    assert!(desk.shows("needs a session") && desk.draft() == "/btw why");
    desk.select(Some("a"));
    desk.plant(Fault::Hold, is_side_question);
    desk.send("/btw why");
    let (id, _) = desk.heal().remove(0);
    desk.answer(Incoming::Reply(id, Ok(Reply::Text(String::new()))));
    assert!(desk.shows("gave no answer"));
    desk.plant(Fault::Refuse, is_side_question);
    desk.click("Ask");
    assert!(desk.shows("refused the request"));
}

#[test]
fn a_host_adds_text_to_the_draft() {
    let mut desk = Desk::new(Some("a"));
    desk.write("explain");
    let app = desk.rig.state_mut();
    app.view.add_to_draft(&mut app.client, LONG).unwrap();
    desk.settle();
    desk.send("?");
    assert_eq!(desk.sent(), [format!("explain {LONG}?")]);
}
