//! The `/` commands that stand for actions.

use egui_agent_state::model::Catalog;

use crate::{Action, base::PanelContext};

/// Those that the host and the backend offer, unless the agent has a command of that name.
pub(super) fn commands(cx: &PanelContext<'_>, catalog: &Catalog) -> Vec<(&'static str, Action)> {
    let export = if cx.host.can_save_file() { Action::SaveSession } else { Action::CopySession };
    let mut all = vec![
        ("new", Action::NewSession),
        ("compact", Action::CompactSession),
        ("undo", Action::UndoLastMessage),
        ("redo", Action::RedoLastMessage),
        ("fork", Action::ForkSession),
        ("export", export),
        ("model", Action::PickModel),
        ("agent", Action::PickAgent),
    ];
    all.retain(|&(name, action)| {
        cx.setup.lists(cx.state, action)
            && catalog.commands.iter().all(|command| command.name != name)
    });
    all
}
