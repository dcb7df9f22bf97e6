//! The agent's tasks, goal and background commands above the composer.

use std::{cell::RefCell, rc::Rc};

use egui_agent::{
    backend::{Event, Reply, Request, RunningShell, SessionEvent},
    model::{
        Body, Goal, GoalStatus, Message, Part, Step, Timestamp, Todo, TodoStatus, ToolCall,
        ToolStatus,
    },
};
use egui_agent_playground::{Playground, history};

use crate::{
    faults::extended,
    sessions::click,
    support::{allow_missing_glyphs, audit, panel, shows, until_shown},
};

fn with_tasks(id: &str, second: TodoStatus) -> Message {
    let mut call = ToolCall::new("call", "plan");
    call.status = ToolStatus::Completed;
    call.details.todos = vec![
        Todo::new("Skim", TodoStatus::Completed),
        Todo::new("Mend", second),
        Todo::new("Skip", TodoStatus::Cancelled),
    ];
    let mut step = Step::default();
    (step.parts, step.completed) = (vec![Part::Tool(Box::new(call))], Some(Timestamp::default()));
    Message::new(id, Timestamp::default(), Body::Assistant(Box::new(step)))
}

#[test]
fn tasks_and_a_goal_show_while_they_last() {
    let (server, messages) =
        (Playground::empty(), vec![with_tasks("first", TodoStatus::InProgress)]);
    server.import(history::session("s", "Plan", &messages), messages);
    let changes = Rc::new(RefCell::new(Vec::new()));
    let log = changes.clone();
    let rig = &mut panel(extended(&server, move |request| match request {
        Request::Goal { .. } => {
            Some(Ok(Reply::Goal(Some(Goal::new("Green tests", GoalStatus::Active)))))
        }
        Request::SetGoal { status, .. } => {
            log.borrow_mut().push(*status);
            Some(Ok(Reply::Done))
        }
        _ => None,
    }));
    rig.state_mut().view.select(Some("s".into()));
    until_shown(rig, "1 of 2 done · Mend");
    click(rig, "Show all tasks");
    assert!(shows(rig, "Dropped") && shows(rig, "Goal: Green tests"));
    audit(rig);
    click(rig, "Pause the goal");
    click(rig, "Clear the goal");
    assert_eq!(*changes.borrow(), [Some(GoalStatus::Paused), None]);

    for event in [
        SessionEvent::GoalChanged(None),
        SessionEvent::Appended(with_tasks("second", TodoStatus::Completed)),
    ] {
        server.broadcast(Event::Session("s".into(), Timestamp::default(), event));
    }
    rig.run_steps(4);
    assert!(!shows(rig, "Goal:") && !shows(rig, "of 2 done ·"));
}

#[test]
fn a_command_from_before_the_loaded_messages_is_listed_and_can_be_stopped() {
    let (server, messages) = (Playground::empty(), history::generate(1, 400));
    server.import(history::session("s", "Long", &messages), messages);
    let rig = &mut panel(extended(&server, |request| {
        let shells = [("s", "npm run dev"), ("other", "make watch")].map(|(session, command)| {
            let mut shell = RunningShell::new(session, command);
            shell.session = Some(session.into());
            shell
        });
        let is_listing = matches!(request, Request::RunningShells { .. });
        is_listing.then(|| Ok(Reply::RunningShells(shells.into())))
    }));
    allow_missing_glyphs(rig);
    rig.state_mut().view.select(Some("s".into()));
    until_shown(rig, "npm run dev");
    assert!(!shows(rig, "make watch"));
    click(rig, "Stop the background command");
    assert!(server.requests().iter().any(|it| matches!(it, Request::KillShell { .. })));
}
