//! One password for each server, for as long as the demo runs. None is ever saved.

use std::mem;

use egui::{Context, Event};

use super::Demo;
use crate::{connection::Connection, launch::Target};

/// The form opens by itself only this long after the last key, so that it catches no typing.
const PAUSE_SECONDS: f64 = 1.0;

impl Demo {
    /// Gives the shown project's password to the other projects on its server.
    pub(super) fn share_password(&mut self) {
        let Target::Server(shown) = self.connection.target.clone() else { return };
        if shown.password.is_empty() {
            return;
        }
        let address = shown.canonical_address();
        for index in 0..self.others.len() {
            let Target::Server(mut server) = self.others[index].target.clone() else { continue };
            if server.service.is_none()
                && server.canonical_address() == address
                && server.password != shown.password
            {
                server.password.clone_from(&shown.password);
                let mut new = Connection::new(Target::Server(server), self.saver.storage());
                new.first_session = self.others[index].view.selected().cloned();
                self.saver.leave(mem::replace(&mut self.others[index], new));
                self.others[index].equip(&self.switcher, &mut self.saver);
            }
        }
        self.passwords.insert(address, shown.password);
    }

    pub(super) fn ask_for_password(&mut self, ctx: &Context) {
        let is_key = |event: &Event| {
            matches!(event, Event::Key { .. } | Event::Text(_) | Event::Ime(_) | Event::Paste(_))
        };
        // Read the raw events, since the panel has consumed its keys from the others.
        let (now, is_typing) = ctx.input(|input| (input.time, input.raw.events.iter().any(is_key)));
        if is_typing {
            self.types_until = now + PAUSE_SECONDS;
        }
        if !self.may_ask_password || !self.connection.lacks_password() || self.dialog.is_some() {
            return;
        }
        if now < self.types_until {
            ctx.request_repaint_after_secs((self.types_until - now) as f32);
        } else {
            self.open_connect_form();
        }
    }
}
