//! Copying, jumping and searching where history is not loaded, was dropped, or fails to load.

use std::{cell::RefCell, rc::Rc};

use egui::{Event, Key, Modifiers, vec2};
use egui_agent::{Action, backend::*, model::*};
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
    open_with(numbered_prompts(COUNT), picks)
}

fn open_with(messages: Vec<Message>, picks: Picks) -> (Rig, Rc<RefCell<Link>>) {
    let link = faulty(Fault::Fail(ErrorKind::Refused), picks);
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
    extend_selection_to(rig, "Prompt 999.");
}

fn extend_selection_to(rig: &mut Rig, text: &str) {
    let last = painted(rig, text)[0].right_center() - vec2(1.0, 0.0);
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
    assert_has_prompts(text, 0..COUNT);
}

#[track_caller]
fn assert_has_prompts(text: &str, numbers: std::ops::Range<usize>) {
    let said: Vec<_> =
        text.split("Prompt ").skip(1).filter_map(|it| it.split('.').next()).collect();
    assert_eq!(said, numbers.map(|it| it.to_string()).collect::<Vec<_>>());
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
        Body::User(prompt) => Some(&prompt.text),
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

/// Towards the top for positive `points`.
fn wheel(rig: &mut Rig, points: f32) {
    rig.hover_at(egui::pos2(700.0, 300.0));
    rig.event(Event::MouseWheel {
        unit: egui::MouseWheelUnit::Point,
        delta: vec2(0.0, points),
        phase: egui::TouchPhase::Move,
        source: egui::MouseWheelSource::Trackpad,
        modifiers: Modifiers::NONE,
    });
    rig.run_steps(2);
}

/// The prompts that are painted, each with its top.
fn prompts_in_view(rig: &Rig) -> Vec<(usize, f32)> {
    let prompts = rig.output().shapes.iter().filter_map(|clipped| {
        let egui::Shape::Text(text) = &clipped.shape else { return None };
        let number = text.galley.text().strip_prefix("Prompt ")?.trim().strip_suffix('.')?;
        Some((number.parse().ok()?, text.pos.y))
    });
    prompts.collect()
}

/// Scrolls until a prompt is in view or has been passed.
fn scroll_to(rig: &mut Rig, wanted: usize) {
    for _ in 0..400 {
        let numbers: Vec<_> = prompts_in_view(rig).into_iter().map(|it| it.0).collect();
        let distance = numbers[numbers.len() / 2] as f32 - wanted as f32;
        if distance.abs() < 2.0 || wanted == 0 && numbers[0] == 0 {
            // egui spreads a turn of the wheel over several frames.
            return rig.run_steps(12);
        }
        wheel(rig, (50.0 * distance).clamp(-3_000.0, 3_000.0));
    }
    panic!("never reached prompt {wanted}");
}

fn is_loaded(rig: &Rig, number: usize) -> bool {
    let transcript = rig.state().client.state().transcript(&"long".into()).unwrap();
    transcript.position(&format!("msg_{number}").into()).is_some()
}

#[test]
fn scrolling_far_and_back_shows_the_same_text_in_the_same_places_and_then_rests() {
    let (mut rig, _) = open_with(numbered_prompts(1_200), |_| false);
    let mut seen = Vec::new();
    while prompts_in_view(&rig)[0].0 > 20 {
        seen.push(prompts_in_view(&rig));
        press(&mut rig, Modifiers::NONE, Key::PageUp);
    }
    assert!(!is_loaded(&rig, 600));
    for before in seen.into_iter().rev() {
        press(&mut rig, Modifiers::NONE, Key::PageDown);
        assert_eq!(prompts_in_view(&rig), before);
    }
    assert!(!is_loaded(&rig, 300));
    rig.run_steps(40);
    let delay = rig.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay;
    assert!(delay > FRAME, "{delay:?}");
}

#[test]
fn a_selection_across_dropped_messages_is_copied_whole_and_still_shows() {
    let (mut rig, _) = open_with(numbered_prompts(1_800), |_| false);
    scroll_to(&mut rig, 1_300);
    let end = painted(&rig, "Prompt 1300.")[0].right_center() - vec2(1.0, 0.0);
    click_at(&mut rig, end);
    rig.run_steps(12);
    scroll_to(&mut rig, 200);
    extend_selection_to(&mut rig, "Prompt 199.");
    assert!(!is_loaded(&rig, 800));
    let copy = |rig: &mut Rig| {
        rig.event(Event::Copy);
        (0..5).find_map(|_| copied(rig)).unwrap()
    };
    assert_has_prompts(&copy(&mut rig), 200..1_301);
    // Neither end is in view now.
    scroll_to(&mut rig, 800);
    assert_has_prompts(&copy(&mut rig), 200..1_301);
}

#[test]
fn a_search_steps_into_dropped_messages_and_back() {
    let (mut rig, _) = open_with(numbered_prompts(1_800), |_| false);
    scroll_to(&mut rig, 0);
    assert!(!is_loaded(&rig, 1_444) && !is_loaded(&rig, 444));
    perform(&mut rig, Action::SearchMessages);
    rig.run_steps(3);
    type_text(&mut rig, "444.");
    for (count, number) in [("1 of 2", 1_444), ("2 of 2", 444), ("1 of 2", 1_444)] {
        until(&mut rig, count, |rig| {
            shows(rig, count) && prompts_in_view(rig).iter().any(|it| it.0 == number)
        });
        press(&mut rig, Modifiers::NONE, Key::Enter);
    }
}

#[test]
fn the_changes_of_a_session_include_the_edits_in_dropped_messages() {
    let (mut step, mut call) = (Step::default(), ToolCall::new("call", "edit"));
    call.status = ToolStatus::Completed;
    call.details.diffs = vec![FileDiff::new("early.rs", "@@ -1 +1 @@\n-old\n+new\n")];
    (step.parts, step.completed) = (vec![Part::Tool(call.into())], Some(Timestamp::default()));
    let mut messages = numbered_prompts(1_800);
    messages[900].body = Body::Assistant(step.into());
    messages[1_790].body = Body::Idle(RunEnd::new(Outcome::Succeeded));
    let (mut rig, _) = open_with(messages, |_| false);
    rig.state_mut().client.state_mut().host_mut().withhold(Capability::Changes, true);
    scroll_to(&mut rig, 0);
    assert!(!is_loaded(&rig, 900));
    perform(&mut rig, Action::ToggleChanges);
    rig.run_steps(6);
    click(&mut rig, "Changes of: Last turn");
    rig.get_all_by_label("Session").last().unwrap().click();
    until_shown(&mut rig, "Mark early.rs");
}
