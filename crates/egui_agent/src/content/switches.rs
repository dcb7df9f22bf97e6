//! Which `<details>` and diagrams the user has switched. This outlives their layouts.

use std::{collections::HashSet, sync::Arc};

use egui::{Id, Ui, mutex::Mutex};

use super::{Sheet, shared};

#[derive(Clone)]
pub(super) struct Switch {
    all: Arc<Mutex<HashSet<Id>>>,
    id: Id,
    /// Whether the user had switched it when the sheet was laid out.
    pub is_flipped: bool,
}

impl Switch {
    pub fn has_changed(&self) -> bool {
        self.all.lock().contains(&self.id) != self.is_flipped
    }

    pub fn flip(&self, ui: &Ui) {
        let mut all = self.all.lock();
        _ = if self.is_flipped { all.remove(&self.id) } else { all.insert(self.id) };
        ui.ctx().request_repaint();
    }
}

impl Sheet {
    /// Reads a switch, and makes the sheet outdated once that changes.
    pub(super) fn watch_switch(&mut self, ui: &Ui, id: Id) -> Switch {
        let all = shared::<Mutex<HashSet<Id>>>(ui.ctx());
        let is_flipped = all.lock().contains(&id);
        self.switches.push_mut(Switch { all, id, is_flipped }).clone()
    }
}
