//! People click, double-click, press Escape and carry on typing.

use egui::ImeEvent;
use egui_agent::Action;
use egui_agent::model::{AskKind, Field, FieldKind, Form, PermissionKind};

use super::*;
use crate::support::{click_at, perform, shell_permission};

fn double_click(user: &mut User, label: &str) {
    let place =
        user.rig.get_all_by_role_and_label(Role::Button, label).next().unwrap().rect().center();
    click_at(&mut user.rig, place);
    user.rig.run_steps(3);
    click_at(&mut user.rig, place);
    user.settle();
}

#[test]
fn typing_reaches_the_composer_after_a_click_anywhere_in_the_panel() {
    let mut user = User::new(Some("a"));
    let row = user
        .rig
        .get_all_by_role(Role::TreeItem)
        .find(|row| row.accesskit_node().is_selected() == Some(true))
        .unwrap()
        .rect();
    for (index, place) in
        [row.center(), [600.0, 25.0].into(), [600.0, 300.0].into(), [100.0, 600.0].into()]
            .into_iter()
            .enumerate()
    {
        click_at(&mut user.rig, place);
        user.write("x");
        assert_eq!(user.draft().len(), index + 1, "{place:?}");
    }
    user.click("More actions");
    user.write("y");
    assert!(user.draft() == "xxxxy" && !user.shows("Shell mode"));
}

#[test]
fn a_clicked_session_takes_the_arrows_and_delete() {
    let mut user = User::new(None);
    user.rig.get_all_by_role(Role::TreeItem).next().unwrap().click();
    user.settle();
    let first = user.rig.state().view.selected().cloned();
    user.key(Key::ArrowDown);
    assert_ne!(user.rig.state().view.selected().cloned(), first);
    user.key(Key::Delete);
    assert!(user.shows("cannot be undone"));
}

#[test]
fn text_in_the_frame_of_a_click_on_send_goes_to_the_right_prompt() {
    let mut user = User::new(Some("a"));
    user.write("one");
    let pos = user.rig.get_by_label("Send").rect().center();
    user.frame([
        Event::Text(" two".into()),
        Event::PointerMoved(pos),
        button_event(pos, true),
        button_event(pos, false),
        Event::Text("three".into()),
    ]);
    assert_eq!((user.sent(), user.draft()), (vec!["one two".to_owned()], "three".to_owned()));
}

#[test]
fn the_first_key_of_an_input_method_counts_after_a_send() {
    let mut user = User::new(Some("a"));
    user.send("hello");
    assert!(!user.has_focus() && user.rig.output().platform_output.ime.is_some());
    user.rig.event(Event::Ime(ImeEvent::Preedit { text: "k".into(), active_range_chars: None }));
    user.rig.step();
    assert!(!user.rig.output().platform_output.ime.unwrap().should_interrupt_composition);
    user.frame([Event::Ime(ImeEvent::Commit("ké".into()))]);
    assert_eq!(user.draft(), "ké");
}

#[test]
fn a_word_that_is_being_composed_opens_the_list_of_files() {
    let mut user = User::new(Some("a"));
    user.write("@");
    user.frame([Event::Ime(ImeEvent::Preedit { text: "uti".into(), active_range_chars: None })]);
    assert!(user.shows("src/util.rs") && !user.shows("Cargo.toml"));
}

#[test]
fn a_double_click_on_the_bin_removes_one_prompt_and_that_can_come_back() {
    let mut user = User::busy();
    ["one", "two", "three"].into_iter().for_each(|text| user.enqueue(text));
    double_click(&mut user, "Remove prompt");
    assert_eq!(user.waiting().len(), 2);
    user.click("Put in prompt");
    assert_eq!(user.draft(), "one");
}

#[test]
fn a_double_click_on_send_does_not_stop_the_run() {
    let mut user = User::busy();
    user.write("also this");
    double_click(&mut user, "Send");
    assert!(user.shows("Stop session") && user.sent().len() == 2);
}

#[test]
fn a_button_that_comes_under_a_resting_pointer_takes_no_click_at_once() {
    let mut user = User::new(Some("a"));
    let ask = |user: &mut User| {
        user.server.ask(&"a".into(), AskKind::Permission(shell_permission()));
        user.rig.run_steps(2);
    };
    ask(&mut user);
    user.settle();
    let pos = user.rig.get_by_label("Allow once").rect().center();
    user.click("Allow once");
    user.rig.run_steps(20);
    ask(&mut user);
    let click = [true, false].map(|pressed| button_event(pos, pressed));
    user.frame(click.clone());
    assert!(user.shows("Allow once"));
    user.rig.run_steps(20);
    user.frame(click);
    assert!(!user.shows("Allow once"));
}

#[test]
fn prompts_show_in_order_with_their_files_while_a_send_hangs() {
    for mut user in [User::new(Some("a")), User::busy()] {
        user.plant(Fault::Hold, is_prompt);
        ["a.txt", "b.txt"].into_iter().for_each(|name| user.attach(name));
        user.send("the first");
        user.send("the second");
        let place = |text| user.rig.get_by_label_contains(text).rect();
        assert!(place("the first").top() < place("the second").top());
        assert!(user.shows("2 attachments") || place("a.txt").right() < place("b.txt").left());
    }
}

#[test]
fn escape_closes_the_nearest_thing_and_only_then_stops() {
    let mut user = User::busy();
    user.enqueue("queued");
    perform(&mut user.rig, Action::SearchMessages);
    user.settle();
    user.click("Edit prompt");
    user.key(Key::Escape);
    assert!(!user.shows("Cancel editing") && user.shows("Close search"));
    user.key(Key::Escape);
    user.key(Key::Escape);
    assert!(!user.shows("Close search") && user.shows("Stop session"));
    user.key(Key::Escape);
    assert!(!user.shows("Stop session"));
}

#[test]
fn escape_twice_stops_a_shell_command() {
    let mut user = User::new(Some("a"));
    user.send("!sleep 600");
    user.until_shown("Stop command");
    user.key(Key::Escape);
    user.key(Key::Escape);
    assert!(!user.shows("Stop command"));
}

#[test]
fn search_selects_its_query_again_and_closes_after_a_click_on_an_arrow() {
    let mut user = User::new(Some("a"));
    for query in ["old", "new"] {
        user.press(Modifiers::COMMAND, Key::F);
        user.write(query);
        assert_eq!(user.rig.get_by(|node| node.is_focused()).value().as_deref(), Some(query));
    }
    user.click("Older match");
    user.key(Key::Escape);
    assert!(!user.shows("Close search"));
}

#[test]
fn a_far_match_is_taken_only_by_choice() {
    let mut user = User::new(Some("a"));
    user.server.add_file(Playground::DIRECTORY, "src/immediate.rs", "");
    user.send("explain @media");
    user.frame(
        [Event::Text("and @media".into())].into_iter().chain(stroke(Modifiers::NONE, Key::Enter)),
    );
    assert_eq!(user.sent(), ["explain @media", "and @media"]);
    for keys in [&[Key::Tab][..], &[Key::ArrowDown, Key::Enter]] {
        user.write("@media");
        keys.iter().for_each(|key| user.key(*key));
        assert_eq!(user.draft(), "@src/immediate.rs ");
        user.press(Modifiers::COMMAND, Key::K);
    }
}

#[test]
fn a_second_undo_brings_the_earlier_prompt_and_redo_takes_one_turn() {
    let mut user = User::new(Some("a"));
    for text in ["one", "two"] {
        user.send(text);
        user.until_shown(&format!("You said: {text}"));
        user.rig.run_steps(20);
    }
    use Action::{RedoLastMessage as Redo, UndoLastMessage as Undo};
    for (action, draft, turns) in
        [(Undo, "two", 1), (Undo, "one", 0), (Redo, "two", 1), (Redo, "", 2)]
    {
        perform(&mut user.rig, action);
        user.rig.run_steps(12);
        assert_eq!(
            (user.draft().as_str(), user.rig.query_all_by_label_contains("You said").count()),
            (draft, turns)
        );
    }
}

#[test]
fn a_new_session_starts_with_the_model_that_was_picked_last() {
    let mut user = User::new(Some("a"));
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::M);
    user.send("thinker");
    let saved = user.rig.state().client.save(&user.rig.state().view);
    let mut user = User::new(None);
    let app = user.rig.state_mut();
    app.client.restore(&saved, &mut app.view).unwrap();
    user.click("New session");
    user.send("hello");
    user.until_shown("Build · Scripted Thinker");
}

#[test]
fn a_question_is_markdown_and_always_says_what_it_allows() {
    let mut user = User::new(Some("a"));
    let mut field = Field::new("answer", FieldKind::Boolean);
    field.description = "Shall I **test** or `push`?".into();
    let form = Form::new("", vec![field]);
    user.server.ask(&"a".into(), AskKind::Form(form));
    user.until_shown("Shall I test or push?");
    user.click("Dismiss");
    let mut permission = shell_permission();
    (permission.kind, permission.save, permission.saves_all) =
        (PermissionKind::Edit, vec!["*".into()], true);
    user.server.ask(&"a".into(), AskKind::Permission(permission));
    user.until_shown("change any file in this project without asking");
}

#[test]
fn waiting_for_an_answer_asks_for_no_frames() {
    for prompt in ["#permission", "#question"] {
        let mut user = User::new(Some("a"));
        user.send(prompt);
        user.rig.run_steps(100);
        assert!(user.shows("Deny") || user.shows("Dismiss"));
        let delay = user.rig.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay;
        assert!(delay.as_secs() >= 5, "{prompt}: {delay:?} {:?}", user.rig.ctx.repaint_causes());
    }
}
