//! What keeps a session working from one run to the next.

use crate::{
    Sessions,
    backend::{Request, SessionEvent},
    connection::DatedEvent,
    model::{Goal, GoalStatus},
    notices::Operation,
    parts::SessionsMut,
    sessions::SessionId,
};

impl Sessions {
    /// The goal of an [opened](crate::State::open) session.
    pub fn goal(&self, id: &SessionId) -> Option<&Goal> {
        self.goals.get(id)
    }

    pub(super) fn put_goal(&mut self, id: &SessionId, goal: Option<Goal>) {
        self.goals.remove(id);
        self.goals.extend(goal.map(|goal| (id.clone(), goal)));
    }

    pub(crate) fn absorb_goal(
        &mut self,
        id: &SessionId,
        goal: Option<Goal>,
        missed: &[DatedEvent],
    ) {
        let later = missed.iter().rev().find_map(|dated| match &dated.event {
            SessionEvent::GoalChanged(goal) if dated.session == *id => Some(goal.clone()),
            _ => None,
        });
        self.put_goal(id, later.unwrap_or(goal));
    }
}

impl SessionsMut<'_> {
    /// Pauses or resumes the work towards a session's goal, or with `None` drops that.
    pub fn set_goal(&mut self, id: &SessionId, status: Option<GoalStatus>) {
        self.write(Operation::ChangeGoal, id, Request::set_goal(id.clone(), status));
    }
}
