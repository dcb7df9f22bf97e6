use egui_agent_state::{Status, backend::*, model::*};

use crate::wire::*;

fn permission(session: &str) -> Ask {
    Ask::new("per", session, AskKind::Permission(Permission::new("shell")))
}

#[test]
fn a_permission_raised_while_offline_shows_once() {
    let mut rig = Rig::new();
    rig.cut_and_reconnect();
    rig.answer("ActiveSessions", Ok(Reply::ActiveSessions(vec![a()])));
    rig.event(SessionEvent::Asked(permission("a")));
    rig.answer("Asks", Ok(Reply::Asks(vec![permission("a")])));
    assert_eq!(rig.state.asks_within(&a()).count(), 1);
    assert_eq!(rig.state.status(&a()), Status::NeedsInput);
}

#[test]
fn a_request_of_an_unknown_subsession_shows_under_its_parent() {
    let mut rig = Rig::new();
    rig.event_in("child", SessionEvent::Asked(permission("child")));
    let mut child = Session::new("child", "/other-worktree");
    child.parent = Some(a());
    rig.answer("Session", Ok(Reply::Session(child.into())));
    assert_eq!(rig.state.asks_within(&a()).count(), 1);
    assert_eq!(rig.state.asks_within(&"b".into()).count(), 0);
}

#[test]
fn losing_to_another_client_leaves_no_error() {
    let mut rig = Rig::new();
    rig.event(SessionEvent::Asked(permission("a")));
    rig.state.decide(&"per".into(), Decision::Once);
    rig.state.decide(&"per".into(), Decision::Always);
    rig.answer("Decide", error(ErrorKind::NotFound));
    assert_eq!(rig.state.asks_within(&a()).count(), 0);
    assert_eq!(rig.state.notices(), []);
    assert_eq!(rig.writes(), ["Decide"]);
}

#[test]
fn the_end_of_a_run_withdraws_its_requests() {
    let mut rig = Rig::new();
    rig.event(SessionEvent::Asked(permission("a")));
    rig.event(SessionEvent::RunEnded(RunEnd::new(Outcome::Interrupted), None));
    assert_eq!(rig.state.status(&a()), Status::Idle);
}
