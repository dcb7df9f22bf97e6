//! Writes to worktrees and providers are seen through, whether or not a dialog waits for them.

use egui_agent_state::{State, Ticket, backend::*, model::*, notices::*};

use crate::wire::*;

const FOLDER: &str = "/project-x";

fn with_worktree() -> Rig {
    let mut rig = Rig::new();
    rig.push(Incoming::Event(rig.stream, Event::WorktreesChanged));
    rig.answer("Worktrees", Ok(Reply::Worktrees(vec![Worktree::new(FOLDER)])));
    rig
}

type Write = (&'static str, Operation, fn(&mut State) -> Ticket);

fn writes() -> [Write; 3] {
    [
        ("CreateWorktree", Operation::CreateWorktree("new".into()), |state| {
            state.project_mut().create_worktree("new".into())
        }),
        ("RemoveWorktree", Operation::RemoveWorktree(FOLDER.into()), |state| {
            state.project_mut().remove_worktree(FOLDER.into(), false)
        }),
        ("ChangeProvider", Operation::ChangeProvider("p".into()), |state| {
            let step = ProviderStep::Key(Secret::new("key"), Default::default());
            state.project_mut().change_provider("p".into(), step)
        }),
    ]
}

fn problems(rig: &Rig) -> Vec<Problem> {
    rig.state.notices().iter().map(|it| it.problem.clone()).collect()
}

#[test]
fn a_failure_that_no_dialog_takes_becomes_a_notice_until_the_next_try() {
    for (kind, operation, write) in writes() {
        for closes_first in [true, false] {
            let mut rig = with_worktree();
            let ticket = Some(write(&mut rig.state)).filter(|_| !closes_first);
            let refusal = error(ErrorKind::Refused);
            rig.answer(kind, refusal.clone());
            assert_eq!(problems(&rig).len(), usize::from(closes_first));
            drop(ticket);
            rig.pump();
            assert_eq!(problems(&rig), [Problem::Failed(operation.clone(), refusal.unwrap_err())]);
            drop(write(&mut rig.state));
            rig.answer(kind, Ok(Reply::Done));
            assert_eq!((problems(&rig), rig.count(kind)), (vec![], 2));
        }
    }
}

#[test]
fn a_failure_that_a_dialog_has_shown_raises_no_notice() {
    for (kind, _, write) in writes() {
        let mut rig = with_worktree();
        let ticket = write(&mut rig.state);
        rig.answer(kind, error(ErrorKind::Refused));
        assert_eq!(ticket.take(), Some(error(ErrorKind::Refused)));
        drop(ticket);
        rig.pump();
        assert_eq!(problems(&rig), []);
    }
}

#[test]
fn an_unanswered_removal_is_unconfirmed_until_the_list_shows_it() {
    let mut rig = with_worktree();
    drop(rig.state.project_mut().remove_worktree(FOLDER.into(), false));
    rig.take("RemoveWorktree");
    for _ in 0..4 {
        rig.push(Incoming::Event(rig.stream, Event::Heartbeat));
        rig.wait(15);
    }
    assert!(matches!(&problems(&rig)[..], [Problem::Failed(_, it)] if it.kind.is_uncertain()));
    rig.answer("Worktrees", Ok(Reply::Worktrees(Vec::new())));
    assert_eq!((problems(&rig), rig.count("RemoveWorktree")), (vec![], 1));
}

#[test]
fn a_removed_worktree_is_no_longer_picked_although_its_dialog_is_closed() {
    let mut rig = with_worktree();
    rig.state.composer_mut().pick_directory(Some(FOLDER.into()));
    drop(rig.state.project_mut().remove_worktree(FOLDER.into(), false));
    rig.answer("RemoveWorktree", Ok(Reply::Done));
    assert_eq!(rig.state.directory_of(None), Some("/project"));
}

#[test]
fn only_a_request_that_changes_nothing_is_a_read() {
    let provider = |step| Request::change_provider("/".into(), "p".into(), step);
    assert!(Read::try_from(provider(ProviderStep::Check("id".into()))).is_ok());
    for other in [
        provider(ProviderStep::Cancel("id".into())),
        Request::delete(a()),
        Request::offer_tools("/".into(), Vec::new()),
        Request::Connect,
    ] {
        assert_eq!(Read::try_from(other.clone()), Err(other.into()));
    }
}
