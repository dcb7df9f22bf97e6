/// What an agent keeps working towards, run after run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Goal {
    /// What is to be reached.
    pub objective: String,
    /// Whether the agent is working on it, paused, or done.
    pub status: GoalStatus,
    /// Why it has paused or counts as met; may be empty.
    pub reason: String,
    /// How many rounds it has taken, and how many it may take.
    pub rounds: Option<(u64, u64)>,
}

constructor!(Goal(objective: impl Into<String>, status: GoalStatus) and reason, rounds);

/// How far a goal is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GoalStatus {
    /// The agent works towards it.
    Active,
    /// It waits for the user.
    Paused,
    /// It has been reached.
    Met,
}
