//! A prompt keeps its agent while replies, events and the catalogue arrive in any order.

use egui_agent_state::{Outgoing, Payload, SendStatus, State, backend::*, model::*};

use crate::{sending::prompt, wire::*};

const DONE: Result<Reply, Error> = Ok(Reply::Done);

/// The server has a queue, and has not answered for its catalogue yet.
fn rig() -> Rig {
    let mut rig = Rig::with(State::new(1));
    let mut server = ServerInfo::new("/project");
    server.capabilities = vec![Capability::Queue];
    rig.stream = rig.take("Connect").0;
    rig.push(Incoming::Reply(rig.stream, Ok(Reply::Connected(server))));
    let catalog = rig.take("Catalog");
    rig.state.open(&a());
    rig.settle();
    rig.wire.open.push(catalog);
    rig
}

fn record(agent: &str) -> Session {
    let mut session = Session::new(a(), "/project");
    (session.agent, session.model) = (Some(agent.into()), Some(ModelRef::new("p", "m")));
    session
}

fn reread(rig: &mut Rig, session: Session) {
    rig.event(SessionEvent::Changed);
    rig.answer("Session", Ok(Reply::Session(session.into())));
}

/// Answers a send that asks whether it is its turn.
fn show_queue(rig: &mut Rig, session: Session, items: &[InboxItem]) {
    rig.answer("Session", Ok(Reply::Session(session.into())));
    rig.answer("Inbox", Ok(Reply::Inbox(items.to_vec())));
    rig.answer("ActiveSessions", Ok(Reply::ActiveSessions(vec![a()])));
}

#[test]
fn a_switch_that_a_reply_has_overtaken_is_not_applied() {
    let mut rig = rig();
    let mut newer = record("plan");
    newer.updated = START + std::time::Duration::from_millis(20);
    reread(&mut rig, newer);
    let switch = Message::new("switch", START, Body::AgentSwitched("build".into()));
    rig.event(SessionEvent::Appended(switch));
    assert_eq!(rig.state.agent(Some(&a())).as_deref(), Some("plan"));
    rig.answer("Session", Ok(Reply::Session(record("other").into())));
    assert_eq!(rig.state.agent(Some(&a())).as_deref(), Some("other"));
}

#[test]
fn no_prompt_is_called_back_while_its_picks_are_unknown() {
    let mut rig = rig();
    let queued = [item(&"queued".into(), Delivery::Queue)];
    rig.event(SessionEvent::Enqueued(queued[0].clone()));
    assert!(!rig.state.queue().can_reorder(&a()));
    let command = Outgoing::new(Payload::command("greet", ""), Delivery::Steer);
    let (_, id) = rig.state.send(Some(&a()), command);
    rig.pump();
    assert!(rig.wire.open.iter().all(|(_, request)| kind(request) == "Catalog"));

    rig.answer("Catalog", error(ErrorKind::Server));
    show_queue(&mut rig, Session::new(a(), "/project"), &queued);
    assert!(matches!(rig.state.sending(id).unwrap().status(), SendStatus::Failed(_)));
    assert_eq!(rig.writes(), [""; 0]);
}

#[test]
fn a_prompt_that_is_moved_before_its_removal_is_reported_keeps_its_agent() {
    let mut rig = rig();
    rig.answer("Catalog", Ok(Reply::Catalog(Catalog::default())));
    reread(&mut rig, record("build"));
    let queued = [item(&"queued".into(), Delivery::Queue)];
    rig.state.pick_agent(Some(&a()), "plan".into());
    rig.state.send(Some(&a()), prompt("steer"));
    show_queue(&mut rig, record("build"), &queued);
    rig.answer("CancelInbox", DONE);
    rig.answer("Message", error(ErrorKind::NotFound));
    show_queue(&mut rig, record("build"), &[]);
    rig.answer("SetAgent", DONE);
    rig.answer("Prompt", DONE);

    rig.event(SessionEvent::Enqueued(queued[0].clone()));
    rig.state.queue_mut().reorder(&a(), &queued[0].id, 1);
    rig.answer("CancelInbox", DONE);
    rig.event(SessionEvent::Cancelled(queued[0].id.clone()));
    let waiting = rig.state.queue().waiting(&a());
    let agents: Vec<_> = waiting.map(|it| it.other_picks(&rig.state, &a()).agent).collect();
    assert_eq!(agents, [Some("build".into())]);
}
