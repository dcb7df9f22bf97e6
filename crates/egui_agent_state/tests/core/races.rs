//! Replies, events and other windows that overtake one another.

use std::collections::BTreeMap;

use egui_agent_state::{Outgoing, Payload, SendId, State, backend::*, model::*};

use crate::{sending::prompt, wire::*};

/// Like [`Rig::new`], with a server that has a queue and names its project.
fn rig(state: State) -> Rig {
    let mut rig = Rig::with(state);
    let mut server = ServerInfo::new("/project");
    server.project = Some("ours".into());
    server.capabilities = vec![Capability::Queue];
    rig.stream = rig.take("Connect").0;
    rig.push(Incoming::Reply(rig.stream, Ok(Reply::Connected(server))));
    rig.state.open(&a());
    rig.settle();
    rig
}

fn stranger(project: &str) -> Session {
    let mut session = Session::new("stranger", "/project");
    session.project = Some(project.into());
    session
}

/// Answers the reads by which a send finds its turn, except the last.
fn show_inbox(rig: &mut Rig, items: Vec<InboxItem>) {
    rig.answer("Session", Ok(Reply::Session(Session::new(a(), "/project").into())));
    rig.answer("Inbox", Ok(Reply::Inbox(items)));
}

fn show_busy(rig: &mut Rig, busy: &[SessionId]) {
    rig.answer("ActiveSessions", Ok(Reply::ActiveSessions(busy.to_vec())));
}

fn hold_a_prompt(rig: &mut Rig) -> SendId {
    rig.state.pick_agent(Some(&a()), "plan".into());
    let queued = Outgoing::new(Payload::Prompt(Prompt::new("held")), Delivery::Queue);
    let (_, id) = rig.state.send(Some(&a()), queued);
    show_inbox(rig, Vec::new());
    show_busy(rig, &[a()]);
    assert!(rig.state.sending(id).unwrap().is_held());
    id
}

#[test]
fn a_session_that_joins_the_project_keeps_the_events_that_overtook_the_list() {
    let mut rig = rig(State::new(1));
    rig.event_in("stranger", SessionEvent::Created(stranger("another").into()));
    rig.push(Incoming::Event(rig.stream, Event::ProjectChanged));
    rig.event_in("stranger", SessionEvent::Renamed("new".into()));
    rig.answer("Sessions", Ok(Reply::Sessions(vec![stranger("ours")], None)));
    assert_eq!(rig.state.sessions().get(&"stranger".into()).unwrap().title, "new");
}

#[test]
fn a_late_reply_does_not_hide_a_session_that_has_joined_the_project() {
    let mut rig = rig(State::new(1));
    rig.event_in("stranger", SessionEvent::Changed);
    rig.push(Incoming::Event(rig.stream, Event::ProjectChanged));
    rig.answer("Sessions", Ok(Reply::Sessions(vec![stranger("ours")], None)));
    rig.answer("Session", Ok(Reply::Session(stranger("another").into())));
    rig.settle();
    assert!(rig.state.sessions().get(&"stranger".into()).is_some());
}

#[test]
fn a_prompt_that_was_called_back_stays_behind_the_steer_when_a_run_ends() {
    let mut rig = rig(State::new(1));
    rig.state.pick_agent(Some(&a()), "plan".into());
    rig.state.send(Some(&a()), prompt("steer"));
    show_inbox(&mut rig, vec![item(&"old".into(), Delivery::Queue)]);
    show_busy(&mut rig, &[a()]);
    rig.answer("CancelInbox", Ok(Reply::Done));
    rig.answer("Message", error(ErrorKind::NotFound));
    rig.event(SessionEvent::RunEnded(RunEnd::new(Outcome::Succeeded), None));
    show_inbox(&mut rig, Vec::new());
    show_busy(&mut rig, &[]);
    assert_eq!(rig.writes(), ["CancelInbox", "SetAgent"]);
}

#[test]
fn a_prompt_that_was_taken_off_the_server_leaves_the_queue_although_its_event_is_late() {
    let mut rig = rig(State::new(1));
    rig.event(SessionEvent::Enqueued(item(&"old".into(), Delivery::Queue)));
    rig.state.send(Some(&a()), prompt("edited").replacing("old".into()));
    rig.answer("CancelInbox", Ok(Reply::Done));
    rig.answer("Message", error(ErrorKind::NotFound));
    rig.settle();
    assert_eq!(rig.state.queue().on_server(&a()).count(), 0);
}

#[test]
fn the_edit_of_a_held_prompt_is_kept_when_another_client_sends_the_old_text() {
    let mut rig = rig(State::new(1));
    let id = hold_a_prompt(&mut rig);
    let old = rig.state.sending(id).unwrap().message().clone();
    rig.state.send(Some(&a()), prompt("edited").replacing(old.clone()));
    rig.event(SessionEvent::Enqueued(item(&old, Delivery::Queue)));
    assert_eq!(*rig.state.sending(id).unwrap().payload(), Payload::Prompt(Prompt::new("edited")));
}

#[test]
fn a_send_that_another_window_has_taken_over_is_not_held_again() {
    let mut store = BTreeMap::<String, Vec<u8>>::new();
    let mut sync = |rig: &mut Rig| rig.state.sync(&mut store, &mut None).unwrap();
    let (mut first, mut second) = (rig(State::new(1)), rig(State::new(2)));
    let id = hold_a_prompt(&mut first);
    for rig in [&mut first, &mut second] {
        sync(rig);
        rig.settle();
        rig.state.queue_mut().resume(&a());
        show_inbox(rig, Vec::new());
    }
    show_busy(&mut first, &[]);
    sync(&mut first);
    sync(&mut second);
    show_busy(&mut second, &[a()]);
    assert!(!second.state.sending(id).unwrap().is_held());
}
