/// An action of the host's own, which the panels offer beside theirs. Choosing it makes a
/// [`HostEvent::Action`](egui_agent_state::HostEvent::Action) with its id.
///
/// Each label is a text, or the id of a Fluent message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostAction {
    pub(crate) id: String,
    pub(crate) label: String,
    pub(crate) place: ActionPlace,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ActionPlace {
    Palette,
    Command,
    Message,
}

impl HostAction {
    /// An entry of the command palette.
    pub fn palette(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { id: id.into(), label: label.into(), place: ActionPlace::Palette }
    }

    /// The command `/name`, which goes before a server's of that name. Its id is the name, and the
    /// event has what the user wrote after it.
    pub fn command(name: impl Into<String>, description: impl Into<String>) -> Self {
        let id = name.into().trim().trim_start_matches('/').to_owned();
        Self { id, label: description.into(), place: ActionPlace::Command }
    }

    /// An entry of each message's menu. The event has the message's id and its text.
    pub fn message(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { id: id.into(), label: label.into(), place: ActionPlace::Message }
    }
}
