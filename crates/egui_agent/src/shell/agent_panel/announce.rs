//! Tells a screen reader, once, that a reply has finished.

use egui::Ui;
use egui_agent_state::{Link, model::SessionId};

use crate::{Client, View, base::keyboard::announce};

#[derive(Default)]
pub(super) struct Announcer {
    busy: Option<SessionId>,
    /// Gives each announcement a node of its own, so that the same text is spoken again.
    finished: u64,
}

pub(super) fn show(ui: &Ui, client: &Client, view: &mut View) {
    let state = &client.state;
    let selected = view.selected().cloned();
    let announcer = &mut view.frame.announcer;
    if *state.link() == Link::Online {
        let busy = selected.clone().filter(|id| state.sessions().is_busy(id));
        if busy.is_none() && announcer.busy.is_some() && announcer.busy == selected {
            announcer.finished += 1;
        }
        announcer.busy = busy;
    }
    if announcer.finished > 0 {
        let id = view.id.with(("finished", announcer.finished));
        announce(ui, id, || client.texts.get("panel-announce-finished"));
    }
}
