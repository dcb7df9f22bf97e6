use std::time::Duration;

use egui_agent_state::{Link, Load, State, Status, backend::*, model::*};

use crate::wire::*;

#[test]
fn heartbeats_keep_the_connection_and_a_clock_jump_causes_one_resync() {
    let mut rig = Rig::new();
    for _ in 0..20 {
        rig.wait(15);
        rig.push(Incoming::Event(rig.stream, Event::Heartbeat));
    }
    assert_eq!(rig.count("Connect"), 1);
    rig.wait(3600);
    rig.wait(1);
    rig.connect();
    rig.settle();
    assert_eq!((rig.count("Connect"), rig.count("Sessions")), (2, 2));
    assert_eq!(rig.writes(), [""; 0]);
}

#[test]
fn a_clock_that_is_set_back_does_not_delay_the_watchdog() {
    let mut rig = Rig::new();
    rig.now = Timestamp::from_millis(START.as_millis() - 3_600_000);
    rig.pump();
    assert_eq!(rig.state.deadline(), Some(rig.now + Duration::from_secs(35)));
    rig.wait(35);
    assert!(matches!(rig.state.link(), Link::Offline { .. }));
}

#[test]
fn reconnecting_backs_off_to_eight_seconds() {
    let mut rig = Rig::with(State::new(1));
    let mut waits = Vec::new();
    for _ in 0..7 {
        rig.answer("Connect", error(ErrorKind::Unreachable));
        let deadline = rig.state.deadline().unwrap();
        waits.push(deadline.since(rig.now).as_millis());
        rig.now = deadline;
    }
    assert_eq!(waits, [250, 500, 1000, 2000, 4000, 8000, 8000]);
}

#[test]
fn a_lost_server_is_not_busy() {
    let mut rig = Rig::new();
    rig.event(SessionEvent::RunStarted);
    assert_eq!(rig.state.status(&a()), Status::Working);
    rig.cut();
    assert_eq!(rig.state.status(&a()), Status::Idle);
}

#[test]
fn a_snapshot_from_before_a_reconnect_is_dropped() {
    let mut rig = Rig::new();
    rig.cut_and_reconnect();
    let (stale, _) = rig.take("ActiveSessions");
    rig.cut_and_reconnect();
    rig.settle();
    rig.push(Incoming::Reply(stale, Ok(Reply::ActiveSessions(vec![a()]))));
    assert!(!rig.state.sessions().is_busy(&a()));
}

#[test]
fn events_that_overtake_a_snapshot_win() {
    let mut rig = Rig::new();
    rig.cut_and_reconnect();
    rig.event(SessionEvent::RunEnded(RunEnd::new(Outcome::Succeeded), None));
    rig.event(SessionEvent::Renamed("new".into()));
    rig.event_in("b", SessionEvent::Deleted);
    rig.answer("ActiveSessions", Ok(Reply::ActiveSessions(vec![a()])));
    rig.settle();
    assert!(!rig.state.sessions().is_busy(&a()));
    let titles: Vec<_> = rig.state.sessions().iter().map(|it| it.title.as_str()).collect();
    assert_eq!(titles, ["new"]);
}

#[test]
fn a_failed_read_is_repeated() {
    let mut rig = Rig::new();
    rig.cut_and_reconnect();
    rig.answer("ActiveSessions", error(ErrorKind::Server));
    rig.wait(1);
    rig.answer("ActiveSessions", Ok(Reply::ActiveSessions(vec![a()])));
    assert!(rig.state.sessions().is_busy(&a()));
}

#[test]
fn dropping_a_ticket_cancels_its_request() {
    let mut rig = Rig::new();
    let ticket = rig.state.fetch(Read::side_question(a(), "why".into()));
    rig.pump();
    assert_eq!(rig.wire.open.len(), 1);
    drop(ticket);
    rig.pump();
    assert_eq!(rig.wire.open, []);
}

#[test]
fn viewing_a_finished_session_tells_the_server_once() {
    let mut rig = Rig::new();
    rig.event(SessionEvent::RunEnded(RunEnd::new(Outcome::Succeeded), Some("idle".into())));
    assert_eq!(rig.state.status(&a()), Status::Finished);
    for _ in 0..3 {
        rig.state.sessions_mut().mark_viewed(&a());
        rig.pump();
    }
    assert_eq!(rig.state.status(&a()), Status::Idle);
    assert_eq!(rig.writes(), ["MarkViewed"]);
}

#[test]
fn a_branch_that_is_announced_late_is_read() {
    let mut rig = Rig::new();
    rig.push(Incoming::Event(rig.stream, Event::WorktreesChanged));
    let mut worktree = Worktree::new("/project");
    worktree.branch = Some("feature".into());
    rig.answer("Worktrees", Ok(Reply::Worktrees(vec![worktree.clone()])));
    assert_eq!(rig.state.worktrees(), [worktree]);
}

#[test]
fn a_deleted_session_that_the_server_has_again_comes_back() {
    let mut rig = Rig::new();
    rig.event_in("b", SessionEvent::Deleted);
    rig.cut_and_reconnect();
    rig.settle();
    assert!(rig.state.sessions().get(&"b".into()).is_some());
}

#[test]
fn a_late_reply_to_deleting_does_not_hide_a_session_that_was_created_again() {
    let mut rig = Rig::new();
    rig.state.delete(&"b".into());
    rig.answer("Delete", Ok(Reply::Done));
    assert!(rig.state.sessions().get(&"b".into()).is_none());
    rig.settle();
    assert!(rig.state.sessions().get(&"b".into()).is_some());
}

#[test]
fn a_late_not_found_does_not_remove_a_session_that_was_created_meanwhile() {
    let mut rig = Rig::new();
    rig.event_in("c", SessionEvent::Changed);
    rig.event_in("c", SessionEvent::Created(Session::new("c", "/project").into()));
    rig.answer("Session", error(ErrorKind::NotFound));
    assert!(rig.state.sessions().get(&"c".into()).is_some());
}

#[test]
fn a_late_reply_to_creating_does_not_bring_a_deleted_session_back() {
    let mut rig = Rig::new();
    let (id, _) = rig.state.send(None, crate::sending::prompt("hi"));
    rig.answer("CreateSession", Ok(Reply::Session(Session::new(id.clone(), "/project").into())));
    rig.answer("Session", error(ErrorKind::NotFound));
    assert!(rig.state.sessions().get(&id).is_none());
}

#[test]
fn a_refused_connection_ends_the_loading_with_its_cause() {
    let mut rig = Rig::with(State::new(1));
    rig.state.open(&a());
    rig.answer("Connect", error(ErrorKind::Unauthorized));
    let loads = |rig: &Rig| {
        [rig.state.sessions().load().clone(), rig.state.transcript(&a()).unwrap().load().clone()]
    };
    let failed = Load::Failed(Error::new(ErrorKind::Unauthorized, "test"));
    assert_eq!(loads(&rig), [failed.clone(), failed]);
    rig.wait(1);
    rig.connect();
    rig.settle();
    assert_eq!(loads(&rig), [Load::Ready, Load::Ready]);
}
