use Delivery::{Queue, Steer};

use super::*;

fn entries<const N: usize>(entries: [(&str, Delivery); N]) -> [(String, Delivery); N] {
    entries.map(|(text, delivery)| (text.to_owned(), delivery))
}

/// Has the server deliver what waits, as another client could.
fn deliver_all(user: &mut User) {
    user.server.call(Request::interrupt("a".into())).unwrap();
    user.settle();
    user.rig.state_mut().client.state_mut().queue_mut().resume(&"a".into());
    support::until(&mut user.rig, "delivery", |rig| {
        rig.state().client.state().queue().on_server(&"a".into()).next().is_none()
    });
    user.settle();
}

#[test]
fn the_setting_chooses_the_delivery_and_the_menu_has_the_other() {
    let mut user = User::busy();
    user.send("steered");
    user.write("by menu");
    user.click("More actions");
    user.click("Queue message");
    user.rig.state_mut().client.state_mut().preferences_mut().queue_prompts = true;
    user.send("queued");
    user.enqueue("other");
    let expected = [("steered", Steer), ("other", Steer), ("by menu", Queue), ("queued", Queue)];
    assert_eq!(user.waiting(), entries(expected));
}

#[test]
fn entries_can_be_steered_moved_and_removed() {
    let mut user = User::busy();
    ["eins", "zwei", "drei"].into_iter().for_each(|text| user.enqueue(text));
    assert!(user.shows("3 prompts waiting"));
    user.click_nth("Steer now", 2);
    user.click_nth("Remove prompt", 2);
    assert_eq!(user.waiting(), entries([("drei", Steer), ("eins", Queue)]));
    user.click("Move to queue");
    assert_eq!(user.waiting(), entries([("eins", Queue), ("drei", Queue)]));
}

#[test]
fn a_queued_prompt_goes_once_to_the_session_of_the_key_press() {
    let mut user = User::new(Some("a"));
    user.send("#slow:30");
    user.enqueue("later");
    for session in ["b", "a", "b"] {
        user.select(Some(session));
    }
    support::until(&mut user.rig, "the end", |rig| {
        !rig.state().client.state().sessions().is_busy(&"a".into())
    });
    assert_eq!(user.sent(), ["#slow:30", "later"]);
    assert!(user.waiting().is_empty() && user.server.messages(&"b".into()).is_empty());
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
    let mut user = User::new(Some("a"));
    user.enqueue("#slow:50");
    assert!(user.waiting().is_empty() && user.shows("Stop session"));
}

#[test]
fn stop_pauses_the_queue_until_it_is_resumed() {
    let mut user = User::busy();
    user.enqueue("eins");
    user.enqueue("zwei");
    user.click("Stop session");
    user.until_shown("Paused: 2 prompts waiting");
    assert!(!user.shows("Stop session"));
    user.click("Resume");
    support::until(&mut user.rig, "delivery", |rig| !support::shows(rig, "Edit prompt"));
    assert!(user.waiting().is_empty());
}

#[test]
fn an_edit_replaces_its_entry_without_what_was_removed() {
    let mut user = User::busy();
    user.write("@haiku");
    user.key(Key::Enter);
    user.attach("kept.txt");
    user.enqueue("eins");
    user.enqueue("zwei");
    user.write("draft");
    user.click("Edit prompt");
    assert!(user.draft() == "eins" && user.shows("end of the queue"));
    user.click("Remove haiku");
    user.send("!");
    assert_eq!(user.waiting(), entries([("zwei", Queue), ("eins!", Queue)]));
    let prompt = user.last_prompt();
    assert!(prompt.skills.is_empty() && prompt.files[0].data.as_deref() == Some(b"content"));
    assert_eq!(user.draft(), "draft");
}

#[test]
fn cancelling_an_edit_changes_nothing() {
    let mut user = User::busy();
    user.enqueue("eins");
    user.write("draft");
    user.click("Edit prompt");
    assert!(!user.shows("end of the queue"));
    user.write(" anders");
    user.click("Cancel editing");
    assert_eq!((user.draft().as_str(), user.sent().len()), ("draft", 2));
    assert_eq!(user.waiting(), entries([("eins", Queue)]));
}

#[test]
fn delivery_during_an_edit_keeps_both_texts_and_sends_nothing() {
    let mut user = User::busy();
    user.enqueue("eins");
    user.write("draft");
    user.click("Edit prompt");
    deliver_all(&mut user);
    user.send(" anders");
    assert!(user.shows("can no longer be edited") && user.sent().len() == 2);
    user.click("Keep as new prompt");
    assert_eq!(user.draft(), "eins anders");
    user.click("Put in prompt");
    assert!(user.draft() == "draft" && user.shows("eins anders"));
}

#[test]
fn delivery_while_an_edit_is_on_its_way_brings_the_edit_back() {
    let mut user = User::busy();
    user.enqueue("eins");
    user.click("Edit prompt");
    user.plant(Fault::Hold, |request| matches!(request, Request::CancelInbox { .. }));
    user.send(" anders");
    deliver_all(&mut user);
    let (id, cancel) = user.heal().remove(0);
    user.answer(Incoming::Reply(id, user.server.call(cancel)));
    assert!(user.shows("Too late to edit"));
    assert_eq!((user.draft().as_str(), user.sent().len()), ("eins anders", 2));
}

#[test]
fn a_refused_edit_is_still_an_edit() {
    let mut user = User::busy();
    user.enqueue("eins");
    user.click("Edit prompt");
    user.plant(Fault::Fail(ErrorKind::Refused), |request| {
        matches!(request, Request::CancelInbox { .. })
    });
    user.send(" anders");
    assert!(user.shows("Send failed"));
    user.heal();
    user.click("Replace prompt");
    assert_eq!(user.waiting(), entries([("eins anders", Queue)]));
}
