//! When a request times out, and when it is not even tried.

use std::time::Duration;

use egui_agent_state::{
    Load, Outgoing, Payload,
    backend::{ErrorKind, Event, Incoming, Request, SessionEvent},
    model::{Body, Delivery, Message, ShellRun},
};

use crate::wire::{Rig, a};

fn wait_online(rig: &mut Rig, seconds: u64) {
    for _ in 0..seconds {
        rig.push(Incoming::Event(rig.stream, Event::Heartbeat));
        rig.wait(1);
    }
}

#[test]
fn a_read_times_out_only_once_its_transfer_stands_still() {
    let mut rig = Rig::new();
    rig.state.open(&"b".into());
    let (read, _) = rig.take("Messages");
    let load = |rig: &Rig| rig.state.transcript(&"b".into()).unwrap().load().clone();
    for _ in 0..5 {
        rig.push(Incoming::Progress(read, Duration::ZERO));
        wait_online(&mut rig, 29);
    }
    assert_eq!(load(&rig), Load::Loading);
    wait_online(&mut rig, 1);
    assert!(matches!(load(&rig), Load::Failed(_)));
}

#[test]
fn a_write_gets_the_time_that_its_backend_asks_for() {
    let mut rig = Rig::new();
    let ticket = rig.state.project_mut().create_worktree("new".into());
    let (write, _) = rig.take("CreateWorktree");
    rig.push(Incoming::Progress(write, Duration::from_secs(100)));
    rig.push(Incoming::Progress(write, Duration::ZERO));
    wait_online(&mut rig, 159);
    assert_eq!(ticket.take(), None);
    wait_online(&mut rig, 1);
    assert_eq!(ticket.take().unwrap().unwrap_err().kind, ErrorKind::Lost);
}

#[test]
fn a_write_while_offline_does_not_leave_and_certainly_failed() {
    let mut rig = Rig::new();
    rig.cut();
    let ticket = rig.state.project_mut().create_worktree("new".into());
    rig.pump();
    assert_eq!(ticket.take().unwrap().unwrap_err().kind, ErrorKind::Unreachable);
    assert_eq!(rig.count("CreateWorktree"), 0);
}

#[test]
fn a_shell_request_is_dropped_once_its_command_runs() {
    let mut rig = Rig::new();
    let command = Outgoing::new(Payload::Shell("sleep 600".into()), Delivery::Steer);
    let (_, send) = rig.state.send(Some(&a()), command);
    rig.pump();
    let [(_, Request::Shell { id, .. })] = &rig.wire.open[..] else {
        panic!("{:?}", rig.wire.open)
    };
    let run = Body::Shell(ShellRun::new("sh", "sleep 600").into());
    rig.event(SessionEvent::Appended(Message::new(id.clone(), rig.now, run)));
    assert_eq!(rig.state.sending(send), None);
    assert!(rig.wire.open.iter().all(|(_, request)| !request.is_write()));
}
