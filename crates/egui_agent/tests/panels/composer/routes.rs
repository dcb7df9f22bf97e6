use egui_agent::backend::Reply;

use egui_agent::Action;

use super::*;

const LONG: &str = "one\ntwo\nthree\nfour";

fn is_side_question(request: &Request) -> bool {
    matches!(request, Request::SideQuestion { .. })
}

#[test]
fn a_mentioned_file_is_resolved_in_the_worktree_of_the_session() {
    let mut user = User::new(Some("b"));
    support::allow_missing_glyphs(&user.rig);
    let path = "Meine Entwürfe/Größe (alt).md";
    user.server.add_file(Playground::WORKTREE, path, "alt");
    // Enter is pressed before the server has answered.
    let typed = [Event::Text("🦀 lies @Größe".into())];
    user.frame(typed.into_iter().chain(stroke(Modifiers::NONE, Key::Enter)));
    user.send("bitte");
    let prompt = user.last_prompt();
    assert_eq!(prompt.text, format!("🦀 lies @{path} bitte"));
    assert_eq!(prompt.files[0].path, Some(format!("{}/{path}", Playground::WORKTREE)));
}

#[test]
fn an_agent_stays_in_the_text_and_a_skill_becomes_a_chip() {
    let mut user = User::new(Some("a"));
    user.write("@expl");
    user.key(Key::Tab);
    user.write("@short");
    user.click("haiku");
    assert!(user.shows("Remove haiku") && user.has_focus());
    user.send("go");
    let prompt = user.last_prompt();
    assert_eq!(prompt.text, "@explore go");
    assert_eq!((prompt.agents, prompt.skills), (vec!["explore".into()], vec!["haiku".into()]));
    assert!(!user.shows("Remove haiku"));
}

#[test]
fn a_file_ranks_above_a_skill_that_only_its_description_matches() {
    let mut user = User::new(Some("a"));
    user.server.add_file(Playground::DIRECTORY, "short.md", "");
    user.write("@short");
    assert!(user.shows("haiku"));
    user.key(Key::Tab);
    user.send("go");
    assert_eq!(user.last_prompt().text, "@short.md go");
}

#[test]
fn a_long_paste_is_a_chip_that_is_sent_in_place_or_expanded() {
    let mut user = User::new(Some("a"));
    user.write("<>");
    user.key(Key::ArrowLeft);
    user.frame([Event::Paste(LONG.into())]);
    let field = |user: &User| {
        user.rig.get_by_role_and_label(Role::MultilineTextInput, "Prompt").value().unwrap()
    };
    assert_eq!(field(&user), "<[Pasted #1]>");
    user.click("Pasted #1 · 4 lines");
    assert_eq!(field(&user), format!("<{LONG}>"));
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(field(&user), "<[Pasted #1]>");
    user.key(Key::Enter);
    assert_eq!(user.sent(), [format!("<{LONG}>")]);
}

#[test]
fn a_long_paste_by_middle_click_is_a_chip_too() {
    let mut user = User::new(Some("a"));
    let pos = user.rig.get_by_role_and_label(Role::MultilineTextInput, "Prompt").rect().center();
    user.frame([Event::PointerMoved(pos)]);
    user.frame([Event::MiddleClickPaste { pos, text: LONG.into() }]);
    assert!(user.shows("Pasted #1") && user.draft() == LONG);
}

#[test]
fn a_large_paste_is_restored_as_a_chip() {
    let mut user = User::new(Some("a"));
    let pasted = "line\n".repeat(1 << 20);
    user.frame([Event::Paste(pasted.clone())]);
    let saved = user.rig.state().client.save(&user.rig.state().view);
    let mut user = User::new(None);
    let app = user.rig.state_mut();
    app.client.restore(&saved, &mut app.view).unwrap();
    user.settle();
    assert!(user.shows("Pasted #1 · 1,048,576 lines") && user.draft() == pasted);
}

#[test]
fn a_known_command_takes_pastes_and_leaves_files() {
    let mut user = User::new(None);
    user.attach("later.txt");
    user.write("/gr");
    user.key(Key::Enter);
    user.frame([Event::Paste(LONG.into())]);
    user.key(Key::Enter);
    assert!(user.server.requests().iter().any(|request| {
        matches!(request, Request::Command { name, arguments, .. } if name == "greet" && arguments == LONG)
    }));
    assert!(user.sent().is_empty());
    user.send("now");
    assert_eq!(user.last_prompt().files[0].name, "later.txt");
}

#[test]
fn shell_mode_runs_a_command_or_is_left_without_one() {
    let mut user = User::new(Some("a"));
    for leave in [Key::Escape, Key::Backspace] {
        user.write("!");
        assert!(user.shows("runs on the server's host") && user.draft().is_empty());
        user.key(leave);
        assert!(!user.shows("runs on the server's host"));
    }
    user.send("!git status");
    let mut writes = user.server.requests();
    writes.retain(Request::is_write);
    assert!(matches!(&writes[..], [Request::Shell { command, .. }] if command == "git status"));
    assert!(!user.shows("runs on the server's host"));
}

#[test]
fn a_shell_command_waits_while_a_revert_would_hide_it() {
    let mut user = User::new(Some("a"));
    user.send("hello");
    user.until_shown("You said");
    user.rig.run_steps(6);
    support::perform(&mut user.rig, Action::UndoLastMessage);
    user.until_shown("Later messages are hidden");
    support::perform(&mut user.rig, Action::ClearPrompt);
    let runs = |user: &User| {
        user.server.requests().iter().filter(|it| matches!(it, Request::Shell { .. })).count()
    };
    user.send("!git status");
    assert!(user.shows("The command was not run"));
    assert_eq!((runs(&user), user.draft()), (0, "git status".into()));

    support::perform(&mut user.rig, Action::RedoLastMessage);
    user.until_shown("You said");
    user.key(Key::Enter);
    assert_eq!(runs(&user), 1);
    assert!(!user.shows("The command was not run"));
}

#[test]
fn a_side_question_is_answered_in_its_window_alone() {
    let mut user = User::busy();
    user.write("/btw why ");
    user.attach("stays.txt");
    user.frame([Event::Paste(LONG.into())]);
    user.key(Key::Enter);
    user.until_shown("Copy answer");
    assert!(user.server.requests().iter().any(|request| {
        matches!(request, Request::SideQuestion { question, .. } if *question == format!("why {LONG}"))
    }));
    assert_eq!(user.sent().len(), 1);
    user.select(Some("b"));
    user.select(Some("a"));
    assert!(!user.shows("Copy answer") && user.shows("Remove stays.txt"));
}

#[test]
fn cancelling_or_closing_ends_a_side_question_and_not_the_run() {
    for button in ["Cancel question", "Close"] {
        let mut user = User::busy();
        user.plant(Fault::Hold, is_side_question);
        user.send("/btw");
        user.send("why?");
        user.click(button);
        let (id, _) = user.heal().remove(0);
        assert!(user.link.borrow().cancelled.contains(&id));
        assert!(user.rig.state().client.state().sessions().is_busy(&"a".into()));
    }
}

#[test]
fn a_side_question_without_an_answer_or_a_session_says_so() {
    let mut user = User::new(None);
    user.send("/btw why");
    assert!(user.shows("needs a session") && user.draft() == "/btw why");
    user.select(Some("a"));
    user.plant(Fault::Hold, is_side_question);
    user.send("/btw why");
    let (id, _) = user.heal().remove(0);
    user.answer(Incoming::Reply(id, Ok(Reply::Text(String::new()))));
    assert!(user.shows("gave no answer"));
    user.plant(Fault::Fail(ErrorKind::Refused), is_side_question);
    user.click("Ask");
    assert!(user.shows("refused the request"));
}

#[test]
fn a_host_adds_text_to_the_draft() {
    let mut user = User::new(Some("a"));
    user.write("explain");
    let app = user.rig.state_mut();
    app.view.add_to_draft(&mut app.client, LONG).unwrap();
    user.settle();
    user.send("?");
    assert_eq!(user.sent(), [format!("explain {LONG}?")]);
}
