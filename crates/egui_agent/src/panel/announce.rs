//! Tells a screen reader, once each, that a reply has finished or that the agent needs input.

use egui::{Rect, Role, Sense, Ui, Vec2, WidgetInfo, accesskit::Live};
use egui_agent_state::{
    Link,
    model::{AskId, SessionId},
};

use crate::{Client, View};

#[derive(Default)]
pub(super) struct Announcer {
    busy: Option<SessionId>,
    newest_ask: Option<AskId>,
    /// The number gives each announcement a node of its own, so that a repeated text is spoken.
    latest: Option<(u64, &'static str)>,
}

impl Announcer {
    fn say(&mut self, id: &'static str) {
        self.latest = Some((self.latest.map_or(0, |(number, _)| number + 1), id));
    }
}

pub(super) fn show(ui: &Ui, client: &Client, view: &mut View) {
    let state = &client.state;
    let selected = view.selected().cloned();
    let announcer = &mut view.panel.announcer;
    if *state.link() == Link::Online {
        let busy = selected.clone().filter(|id| state.is_busy(id));
        if busy.is_none() && announcer.busy.is_some() && announcer.busy == selected {
            announcer.say("panel-announce-finished");
        }
        announcer.busy = busy;
    }
    if let Some(ask) = selected.and_then(|id| state.asks_within(&id).last())
        && announcer.newest_ask.replace(ask.id.clone()).as_ref() != Some(&ask.id)
    {
        announcer.say("panel-announce-input");
    }
    if let Some((number, text)) = announcer.latest {
        let id = view.id.with(("announcement", number));
        let place = Rect::from_min_size(ui.max_rect().min, Vec2::splat(1.0));
        let node = ui.interact(place, id, Sense::hover());
        node.widget_info(|| WidgetInfo::labeled(Role::Status, true, client.texts.get(text)));
        ui.ctx().accesskit_node_builder(id, |node| node.set_live(Live::Polite));
    }
}
