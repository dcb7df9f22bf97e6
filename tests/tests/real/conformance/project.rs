//! Sessions, the catalogue, files and shells.

use egui_agent_conformance::{Probe, reply};
use egui_agent_playground::scripts;
use egui_agent_state::{backend::*, model::*};

use super::script::Scripted;

super::cases![
    a_session_is_created_once_renamed_and_deleted,
    a_finished_run_is_unseen_until_it_is_viewed,
    the_catalogue_worktrees_and_files_are_listed,
    a_shell_command_is_a_message_and_a_parked_note,
    a_repeated_shell_id_fails,
    a_running_command_can_be_read_and_killed,
    the_environment_reaches_commands,
];

fn a_session_is_created_once_renamed_and_deleted(probe: &mut Probe) {
    let first = probe.info();
    assert_eq!((&first.agent, &first.model, &first.parent), (&None, &None, &None));
    assert_eq!(first.directory, probe.server.directory);
    let again = Request::create_session(probe.id(), probe.server.directory.clone());
    assert_eq!(probe.ask(again), Ok(Reply::Session(Box::new(first))));

    probe.write(Request::rename(probe.id(), "Grüße".into()));
    probe.wait_for(SessionEvent::Renamed("Grüße".into()));
    let listed = reply!(probe, Request::sessions(None), Reply::Sessions(it, None) => it);
    assert_eq!(listed.iter().find(|it| it.id == probe.session).unwrap().title, "Grüße");

    probe.write(Request::delete(probe.id()));
    probe.wait_for(SessionEvent::Deleted);
    assert_eq!(probe.events().filter(|it| matches!(it, SessionEvent::Created(_))).count(), 1);
    for request in [
        Request::session(probe.id()),
        Request::inbox(probe.id()),
        Request::messages(probe.id(), PageStart::Newest, 1),
        Request::delete(probe.id()),
        probe.prompt(&probe.fresh_id(), "hi", Delivery::Steer),
    ] {
        assert_eq!(probe.refused(request), ErrorKind::NotFound);
    }
}

fn a_finished_run_is_unseen_until_it_is_viewed(probe: &mut Probe) {
    probe.turn("name this session");
    probe.until(|probe| (probe.info().title == "name this session").then_some(()));
    let info = probe.info();
    assert!(info.idle > info.viewed && info.cost > 0.0);
    assert_eq!(info.outcome, Some(Outcome::Succeeded));
    probe.write(Request::mark_viewed(probe.id(), info.idle.unwrap()));
    probe.wait_for(SessionEvent::Viewed(info.idle.unwrap()));
    assert_eq!(probe.info().viewed, info.idle);
}

fn the_catalogue_worktrees_and_files_are_listed(probe: &mut Probe) {
    let directory = probe.server.directory.clone();
    let catalog = Request::catalog(directory.clone());
    let catalog = reply!(probe, catalog, Reply::Catalog(it) => it);
    assert!(catalog.agents[0].id == "build" && catalog.agents[0].selectable);
    assert!(catalog.agents.iter().any(|it| it.id == "general" && it.mentionable && !it.selectable));
    assert_eq!(catalog.default_model, Some(ModelRef::new("scripted", "basic")));
    let thinker = catalog.models.iter().find(|it| it.reference.id == "thinker").unwrap();
    assert_eq!(thinker.variants, ["low", "high"]);
    assert!(catalog.commands.iter().any(|command| command.name == "greet"));
    assert!(catalog.skills.iter().any(|skill| skill.id == "haiku"));

    // A branch may be missing at first, and is then announced.
    let mut branches = loop {
        let announced = probe.worktree_changes;
        let worktrees = reply!(probe, Request::Worktrees, Reply::Worktrees(it) => it);
        match worktrees.into_iter().map(|it| it.branch).collect::<Option<Vec<_>>>() {
            Some(branches) => break branches,
            None => probe.until(|probe| (probe.worktree_changes > announced).then_some(())),
        }
    };
    branches.sort_unstable();
    assert_eq!(branches, ["feature", "main"]);

    for (query, best) in [("util", "src/util.rs"), ("Grüße", "docs/Grüße und mehr.md")] {
        let find = Request::find_files(directory.clone(), query.into(), 1);
        // The first search may come before the index is built.
        let found = probe.until(|it| reply!(it, find.clone(), Reply::Paths(it) => it).pop());
        assert_eq!(found, best);
    }
    let all = Request::find_files(directory, String::new(), 50);
    let all = reply!(probe, all, Reply::Paths(it) => it);
    assert!(all.contains(&"README.md".into()), "{all:?}");
    assert!(!all.iter().any(|path| path.starts_with('/')), "{all:?}");
}

fn shell(probe: &Probe, id: &MessageId, command: &str) -> Request {
    Request::shell(probe.id(), id.clone(), command.into())
}

fn shell_end(probe: &mut Probe) -> ShellRun {
    probe.wait(
        |it| if let SessionEvent::ShellEnded(run) = it { Some((**run).clone()) } else { None },
    )
}

fn a_shell_command_is_a_message_and_a_parked_note(probe: &mut Probe) {
    let id = probe.fresh_id();
    probe.write(shell(probe, &id, "echo out; exit 3"));
    let run = shell_end(probe);
    assert_eq!((run.output.as_str(), run.exit, run.running), ("out\n", Some(3), false));
    let stored = probe.messages().remove(0);
    assert_eq!((stored.id, stored.body), (id, Body::Shell(Box::new(run))));
    probe.wait(|event| matches!(event, SessionEvent::Enqueued(_)).then_some(()));
    assert!(matches!(probe.inbox()[0].content, InboxContent::Synthetic(_)));
    assert!(!probe.is_busy());

    probe.turn("hi");
    let outline = ["$ echo out; exit 3 = Some(3)", "note", "> hi", "You said: hi", "Succeeded"];
    assert_eq!(probe.outline(), outline);
}

fn a_repeated_shell_id_fails(probe: &mut Probe) {
    let request = shell(probe, &probe.fresh_id(), "echo once");
    probe.write(request.clone());
    assert_eq!(probe.refused(request), ErrorKind::Server);
    assert_eq!(probe.outline(), ["$ echo once = Some(0)"]);
}

fn a_running_command_can_be_read_and_killed(probe: &mut Probe) {
    let directory = probe.server.directory.clone();
    let call = probe.start(shell(probe, &probe.fresh_id(), &scripts::ticking_command(300)));
    probe.wait(|event| matches!(event, SessionEvent::Appended(_)).then_some(()));
    let running = Request::running_shells(directory.clone());
    let running = reply!(probe, running, Reply::RunningShells(it) => it);
    let shell = running.into_iter().find(|it| it.session == Some(probe.id())).unwrap().id;
    let read = |offset| Request::shell_output(directory.clone(), shell.clone(), offset);
    let (text, offset) = probe.until(|probe| {
        reply!(probe, read(0), Reply::ShellOutput(text, end) => (end > 0).then_some((text, end)))
    });
    assert!(text.starts_with("tick 1\n"));
    assert!(!reply!(probe, read(offset), Reply::ShellOutput(text, _) => text).contains("tick 1\n"));

    probe.write(Request::kill_shell(directory.clone(), shell.clone()));
    let run = shell_end(probe);
    assert!(!run.running && run.exit.is_none() && run.output.is_empty(), "{run:?}");
    assert_eq!((run.error, run.cut), (Some(RunError::stop()), Some(Cut::new(0, None))));
    assert_eq!(probe.finish(call), Ok(Reply::Done));
    assert_eq!(probe.refused(read(0)), ErrorKind::NotFound);
}

fn the_environment_reaches_commands(probe: &mut Probe) {
    let variables = vec![("WHO".into(), "Ada".into())];
    probe.write(Request::set_environment(probe.id(), variables));
    probe.write(shell(probe, &probe.fresh_id(), "echo $WHO"));
    assert_eq!(shell_end(probe).output, "Ada\n");
}
