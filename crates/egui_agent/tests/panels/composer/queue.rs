use Delivery::{Queue, Steer};

use super::*;

fn entries<const N: usize>(entries: [(&str, Delivery); N]) -> [(String, Delivery); N] {
    entries.map(|(text, delivery)| (text.to_owned(), delivery))
}

/// Has the server deliver what waits, as another client could.
fn deliver_all(desk: &mut Desk) {
    desk.server.call(Request::interrupt("a".into())).unwrap();
    desk.settle();
    desk.rig.state_mut().client.state_mut().resume_queue(&"a".into());
    support::until(&mut desk.rig, "delivery", |rig| {
        rig.state().client.state().queue(&"a".into()).next().is_none()
    });
    desk.settle();
}

#[test]
fn the_setting_chooses_the_delivery_and_the_menu_has_the_other() {
    let mut desk = Desk::busy();
    desk.send("steered");
    desk.write("by menu");
    desk.click("More actions");
    desk.click("Queue message");
    desk.rig.state_mut().client.state_mut().preferences.queue_prompts = true;
    desk.send("queued");
    desk.enqueue("other");
    let expected = [("steered", Steer), ("other", Steer), ("by menu", Queue), ("queued", Queue)];
    assert_eq!(desk.waiting(), entries(expected));
}

#[test]
fn entries_can_be_steered_moved_and_removed() {
    let mut desk = Desk::busy();
    ["eins", "zwei", "drei"].into_iter().for_each(|text| desk.enqueue(text));
    assert!(desk.shows("3 prompts waiting"));
    desk.click_nth("Steer now", 2);
    desk.click_nth("Remove prompt", 2);
    assert_eq!(desk.waiting(), entries([("drei", Steer), ("eins", Queue)]));
    desk.click("Move to queue");
    assert_eq!(desk.waiting(), entries([("eins", Queue), ("drei", Queue)]));
}

#[test]
fn a_queued_prompt_goes_once_to_the_session_of_the_key_press() {
    let mut desk = Desk::new(Some("a"));
    desk.send("#slow:30");
    desk.enqueue("later");
    for session in ["b", "a", "b"] {
        desk.select(Some(session));
    }
    support::until(&mut desk.rig, "the end", |rig| {
        !rig.state().client.state().is_busy(&"a".into())
    });
    assert_eq!(desk.sent(), ["#slow:30", "later"]);
    assert!(desk.waiting().is_empty() && desk.server.messages(&"b".into()).is_empty());
}

#[test]
fn a_session_in_two_views_is_written_to_once() {
    let server = Playground::empty();
    server.import(Session::new("a", Playground::DIRECTORY), Vec::new());
    let mut second = egui_agent::View::default();
    let mut rig = support::showing(server.second_client(), [800.0, 600.0], move |ui, app| {
        for view in [&mut app.view, &mut second] {
            view.select(Some("a".into()));
            egui_agent::QueuePanel::new(&mut app.client, view).show(ui);
            egui_agent::Composer::new(&mut app.client, view).show(ui);
        }
    });
    support::send(&mut rig, "#slow:5000");
    support::until_shown(&mut rig, "Stop session");
    support::type_text(&mut rig, "later");
    rig.key_press_modifiers(Modifiers::ALT, Key::Enter);
    rig.run_steps(10);
    assert_eq!(rig.get_all_by_label("1 prompt waiting").count(), 2);
    assert_eq!(server.requests().into_iter().filter(is_prompt).count(), 2);
}

#[test]
fn queueing_just_after_the_run_has_ended_runs_at_once() {
    let mut desk = Desk::new(Some("a"));
    desk.enqueue("#slow:50");
    assert!(desk.waiting().is_empty() && desk.shows("Stop session"));
}

#[test]
fn stop_pauses_the_queue_until_it_is_resumed() {
    let mut desk = Desk::busy();
    desk.enqueue("eins");
    desk.enqueue("zwei");
    desk.click("Stop session");
    desk.until_shown("Paused: 2 prompts waiting");
    assert!(!desk.shows("Stop session"));
    desk.click("Resume");
    support::until(&mut desk.rig, "delivery", |rig| !support::shows(rig, "Edit prompt"));
    assert!(desk.waiting().is_empty());
}

#[test]
fn an_edit_replaces_its_entry_without_what_was_removed() {
    let mut desk = Desk::busy();
    desk.write("@haiku");
    desk.key(Key::Enter);
    desk.attach("kept.txt");
    desk.enqueue("eins");
    desk.enqueue("zwei");
    desk.write("draft");
    desk.click("Edit prompt");
    assert!(desk.draft() == "eins" && desk.shows("end of the queue"));
    desk.click("Remove haiku");
    desk.send("!");
    assert_eq!(desk.waiting(), entries([("zwei", Queue), ("eins!", Queue)]));
    let prompt = desk.last_prompt();
    assert!(prompt.skills.is_empty() && prompt.files[0].data.as_deref() == Some(b"content"));
    assert_eq!(desk.draft(), "draft");
}

#[test]
fn cancelling_an_edit_changes_nothing() {
    let mut desk = Desk::busy();
    desk.enqueue("eins");
    desk.write("draft");
    desk.click("Edit prompt");
    assert!(!desk.shows("end of the queue"));
    desk.write(" anders");
    desk.click("Cancel editing");
    assert_eq!((desk.draft().as_str(), desk.sent().len()), ("draft", 2));
    assert_eq!(desk.waiting(), entries([("eins", Queue)]));
}

#[test]
fn delivery_during_an_edit_keeps_both_texts_and_sends_nothing() {
    let mut desk = Desk::busy();
    desk.enqueue("eins");
    desk.write("draft");
    desk.click("Edit prompt");
    deliver_all(&mut desk);
    desk.send(" anders");
    assert!(desk.shows("can no longer be edited") && desk.sent().len() == 2);
    desk.click("Keep as new prompt");
    assert_eq!(desk.draft(), "eins anders");
    desk.click("Put in prompt");
    assert!(desk.draft() == "draft" && desk.shows("eins anders"));
}

#[test]
fn delivery_while_an_edit_is_on_its_way_brings_the_edit_back() {
    let mut desk = Desk::busy();
    desk.enqueue("eins");
    desk.click("Edit prompt");
    desk.plant(Fault::Hold, |request| matches!(request, Request::CancelInbox { .. }));
    desk.send(" anders");
    deliver_all(&mut desk);
    let (id, cancel) = desk.heal().remove(0);
    desk.answer(Incoming::Reply(id, desk.server.call(cancel)));
    assert!(desk.shows("Too late to edit"));
    assert_eq!((desk.draft().as_str(), desk.sent().len()), ("eins anders", 2));
}

#[test]
fn a_refused_edit_is_still_an_edit() {
    let mut desk = Desk::busy();
    desk.enqueue("eins");
    desk.click("Edit prompt");
    desk.plant(Fault::Refuse, |request| matches!(request, Request::CancelInbox { .. }));
    desk.send(" anders");
    assert!(desk.shows("Send failed"));
    desk.heal();
    desk.click("Replace prompt");
    assert_eq!(desk.waiting(), entries([("eins anders", Queue)]));
}
