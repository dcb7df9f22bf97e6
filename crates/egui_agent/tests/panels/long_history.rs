//! Copying, jumping and searching where history is not loaded, or fails to load.

use std::{cell::RefCell, rc::Rc};

use egui::{Event, Key, Modifiers, vec2};
use egui_agent::{Action, backend::*};
use egui_agent_playground::history;
use egui_kittest::kittest::Queryable;

use crate::{
    faults::{Fault, Link, Picks, faulty},
    sessions::{click, press},
    support::*,
};

const COUNT: usize = 1_000;

/// With the focus in the timeline, and a link that fails what it `picks`.
fn open(picks: Picks) -> (Rig, Rc<RefCell<Link>>) {
    let (link, messages) =
        (faulty(Fault::Fail(ErrorKind::Refused), picks), numbered_prompts(COUNT));
    link.0.import(history::session("long", "Long", &messages), messages);
    let faults = link.1.clone();
    let mut rig = panel(link);
    rig.state_mut().view.select(Some("long".into()));
    rig.run_steps(12);
    rig.get_by_label("Messages").focus();
    rig.run_steps(2);
    (rig, faults)
}

fn is_older_page(request: &Request) -> bool {
    matches!(request, Request::Messages { start: PageStart::Before(_), limit: 200, .. })
}

fn select_first_to_last(rig: &mut Rig) {
    press(rig, Modifiers::NONE, Key::Home);
    until_shown(rig, "Prompt 0.");
    let first = painted(rig, "Prompt 0.")[0].left_center();
    click_at(rig, first);
    rig.run_steps(12);
    press(rig, Modifiers::NONE, Key::End);
    rig.run_steps(12);
    let last = painted(rig, "Prompt 999.")[0].right_center() - vec2(1.0, 0.0);
    rig.hover_at(last);
    for pressed in [true, false] {
        let (button, modifiers) = (egui::PointerButton::Primary, Modifiers::SHIFT);
        rig.event_modifiers(
            Event::PointerButton { pos: last, button, pressed, modifiers },
            modifiers,
        );
    }
    rig.run_steps(4);
}

#[track_caller]
fn assert_has_each_prompt_once(text: &str) {
    let said: Vec<_> =
        text.split("Prompt ").skip(1).filter_map(|it| it.split('.').next()).collect();
    assert_eq!(said, (0..COUNT).map(|it| it.to_string()).collect::<Vec<_>>());
}

#[test]
fn a_selection_across_unloaded_messages_is_copied_and_quoted_whole() {
    let (mut rig, _) = open(|_| false);
    select_first_to_last(&mut rig);
    assert!(rig.state().client.state().transcript(&"long".into()).unwrap().len() < COUNT / 2);
    rig.event(Event::Copy);
    assert_has_each_prompt_once(&(0..5).find_map(|_| copied(&mut rig)).unwrap());
    perform(&mut rig, Action::QuoteSelection);
    rig.run_steps(40);
    press(&mut rig, Modifiers::NONE, Key::Enter);
    rig.run_steps(20);
    let transcript = rig.state().client.state().transcript(&"long".into()).unwrap();
    let sent = transcript.messages().rev().find_map(|message| match &message.body {
        egui_agent::model::Body::User(prompt) => Some(&prompt.text),
        _ => None,
    });
    assert_has_each_prompt_once(sent.unwrap());
}

#[test]
fn a_copy_whose_middle_cannot_be_read_copies_nothing_until_it_is_tried_again() {
    let (mut rig, faults) = open(is_older_page);
    select_first_to_last(&mut rig);
    assert_eq!(copy(&mut rig), None);
    faults.borrow_mut().fault = None;
    rig.get_by_label("Retry").click();
    assert_has_each_prompt_once(&(0..5).find_map(|_| copied(&mut rig)).unwrap());
}

#[test]
fn a_failed_jump_says_so_in_view_and_the_key_tries_again() {
    let (mut rig, faults) =
        open(|it| matches!(it, Request::Messages { start: PageStart::Oldest, .. }));
    press(&mut rig, Modifiers::NONE, Key::Home);
    rig.run_steps(20);
    assert!(shows(&rig, "Messages could not be loaded") && shows(&rig, "Prompt 999."));
    assert_eq!(faults.borrow().held.len(), 1);
    faults.borrow_mut().fault = None;
    press(&mut rig, Modifiers::NONE, Key::Home);
    until_shown(&mut rig, "Prompt 0.");
    assert!(!shows(&rig, "could not be loaded"));
}

#[test]
fn a_failed_search_goes_on_with_enter_or_its_button() {
    let searches =
        [(Action::SearchMessages, "1 of 1"), (Action::SearchSessions, "One message matches")];
    for ((action, found), by_key) in searches.into_iter().flat_map(|it| [(it, true), (it, false)]) {
        let (mut rig, faults) = open(is_older_page);
        perform(&mut rig, action);
        rig.run_steps(3);
        type_text(&mut rig, "Prompt 17.");
        until_shown(&mut rig, "Retry");
        assert!(!shows(&rig, "No match") && !shows(&rig, "No message matches"));
        faults.borrow_mut().fault = None;
        if by_key {
            press(&mut rig, Modifiers::NONE, Key::Enter)
        } else {
            click(&mut rig, "Retry")
        }
        until_shown(&mut rig, found);
    }
}
