//! Worktrees are made and removed from a dialog that is closed at once.

use egui_agent_state::{
    State,
    backend::{Reply, Request},
    model::Worktree,
    notices::{Operation, Problem},
};

use crate::{checks::require, world::World};

/// No session is moved into these, so that every queue can run in the end.
pub fn is_scratch(worktree: &Worktree) -> bool {
    worktree.directory.contains("-scratch")
}

/// What a user has asked for and has seen no notice about, and so takes for done.
#[derive(Default)]
pub struct Trusted(Vec<Operation>);

impl Trusted {
    /// Returns the write and its subject.
    pub fn create_or_remove(&mut self, state: &mut State, rng: &mut fastrand::Rng) -> [String; 2] {
        let scratch = state.worktrees().iter().filter(|it| is_scratch(it));
        let doomed = rng.choice(Vec::from_iter(scratch.map(|it| it.directory.clone())));
        if let Some(folder) = doomed.filter(|_| rng.bool()) {
            drop(state.project_mut().remove_worktree(folder.clone(), true));
            self.0.push(Operation::RemoveWorktree(folder.clone()));
            ["RemoveWorktree".into(), folder]
        } else {
            let name = format!("scratch{:08x}", rng.u32(..));
            drop(state.project_mut().create_worktree(name.clone()));
            self.0.push(Operation::CreateWorktree(name.clone()));
            ["CreateWorktree".into(), name]
        }
    }

    pub fn read_notices(&mut self, state: &State) {
        for notice in state.notices() {
            self.0.retain(|it| !matches!(&notice.problem, Problem::Failed(told, _) if told == it));
        }
    }
}

pub fn each_write_is_done_or_reported(world: &World) -> Result<(), String> {
    let witness = world.witness.borrow();
    let Ok(Reply::Worktrees(all)) = witness.server.call(Request::Worktrees) else { unreachable!() };
    let exists = |end: &str| all.iter().any(|it| it.directory.ends_with(end));
    let was_removed = |name: &str| {
        witness.writes.iter().any(
            |it| matches!(it, Request::RemoveWorktree { directory, .. } if directory.ends_with(name)),
        )
    };
    for window in world.users.iter().map(|user| &user.window) {
        require!(window.state.worktrees() == all, "{:?} is shown", window.state.worktrees());
        for operation in &window.trusted.0 {
            let is_done = match operation {
                Operation::CreateWorktree(name) => exists(name) || was_removed(name),
                Operation::RemoveWorktree(folder) => !exists(folder),
                _ => unreachable!(),
            };
            require!(is_done, "{operation:?} was neither done nor reported");
        }
    }
    Ok(())
}
