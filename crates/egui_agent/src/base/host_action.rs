/// An action of the host's own, which the panels offer beside theirs. Choosing it makes a
/// [`HostEvent::Action`](egui_agent_state::HostEvent::Action) with its id.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostAction {
    pub(crate) id: String,
    pub(crate) label: String,
}

impl HostAction {
    /// An entry of the command palette. `label` is its text, or the id of a Fluent message.
    pub fn palette(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { id: id.into(), label: label.into() }
    }
}
