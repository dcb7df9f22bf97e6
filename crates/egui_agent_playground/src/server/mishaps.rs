//! What happens to a server without any client asking for it.

use egui_agent_state::{
    backend::Event,
    model::{Delivery, InboxContent, SessionId},
};

use super::Server;

impl Server {
    /// Ends all work without an event. What is stored stays, the inboxes too.
    pub fn crash(&mut self) {
        self.runs.clear();
        self.processes.clear();
        for record in self.records.values_mut() {
            record.asks.clear();
            let unfinished = record.messages.iter_mut().filter(|it| it.is_unfinished());
            unfinished.for_each(|message| message.interrupt());
        }
    }

    pub fn nudge(&mut self, session: &SessionId, note: &str) {
        if self.records.contains_key(session) {
            let id = self.new_id("msg");
            self.enqueue(session, id, InboxContent::Synthetic(note.into()), Delivery::Steer);
            self.wake(session);
        }
    }

    pub fn set_project(&mut self, id: &str) {
        self.project_id = Some(id.into());
        self.records.values_mut().for_each(|record| record.info.project = Some(id.into()));
        self.clients.broadcast(Event::ProjectChanged);
    }
}
