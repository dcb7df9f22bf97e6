//! One client with its view and its saved state.

use std::rc::Rc;

use egui_agent::state::model::SessionId;
use egui_agent::{Client, View};
use egui_agent_playground::Playground;

use crate::launch::Target;
use crate::platform;
use crate::saved::{Slot, Store};
use crate::settings::Settings;

pub struct Connection {
    pub target: Target,
    pub client: Client,
    pub view: View,
    pub slot: Slot,
    noted: (u64, Option<SessionId>),
}

impl Connection {
    pub fn open(target: Target, store: Rc<dyn Store>, settings: &Settings) -> Self {
        let mut client = match &target {
            Target::Playground => Client::new(Playground::new()),
            Target::Server(server) => platform::client(server),
        };
        platform::equip(&mut client);
        let mut view = View::default();
        let slot =
            Slot::open(store, target.state_name(), |text| client.restore(text, &mut view).is_ok());

        let state = client.state_mut();
        if let Some(shared) = &settings.preferences {
            let environment = std::mem::take(&mut state.preferences.environment);
            state.preferences.clone_from(shared);
            state.preferences.environment = environment;
        }
        // Restoring may have been switched off in another project since this one was saved.
        if !state.preferences.restore {
            state.drafts = Default::default();
        }
        // The playground forgets its sessions when it closes.
        if !state.preferences.restore || matches!(target, Target::Playground) {
            view = View::default();
        }
        Self {
            target,
            noted: (client.saved_revision(), view.selected().cloned()),
            client,
            view,
            slot,
        }
    }

    /// Marks the slot if there is something new to save, and copies over what the settings keep.
    /// Says whether there was.
    pub fn note_changes(&mut self, settings: &mut Settings) -> bool {
        let current = (self.client.saved_revision(), self.view.selected().cloned());
        let has_changed = self.noted != current;
        if has_changed {
            self.noted = current;
            self.slot.set_changed(true);
            settings
                .preferences
                .insert(self.client.state().preferences.clone())
                .environment
                .clear();
        }
        has_changed
    }
}
