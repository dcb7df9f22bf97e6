//! One view's places in all the sessions that it has shown.

use std::collections::HashMap;

use egui_agent_state::model::SessionId;

use super::Reader;

/// Each session keeps its position and folds; only the one in use keeps its rows.
#[derive(Debug, Default)]
pub struct Readers {
    current: Option<(SessionId, Reader)>,
    parked: HashMap<SessionId, Reader>,
}

impl Readers {
    pub fn of(&mut self, session: &SessionId) -> &mut Reader {
        if let Some((left, mut reader)) = self.current.take_if(|(id, _)| id != session) {
            reader.end_search();
            reader.release();
            self.parked.insert(left, reader);
        }
        let parked = || (session.clone(), self.parked.remove(session).unwrap_or_default());
        &mut self.current.get_or_insert_with(parked).1
    }

    pub fn end_search(&mut self) {
        if let Some((_, reader)) = &mut self.current {
            reader.end_search();
        }
    }
}
