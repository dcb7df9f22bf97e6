//! Asks before the window closes on work that would be lost.

use egui::{Context, RichText, ScrollArea, ViewportCommand};

use super::Demo;
use crate::{connection::Connection, dialog, projects::folder_name};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Closing {
    Unasked,
    Asking { has_focused: bool },
    Confirmed,
}

impl Demo {
    /// The open projects in which an agent works that would end with the demo.
    pub(super) fn working_agents(&self) -> impl Iterator<Item = &Connection> {
        self.connections().filter(|it| it.has_working_agent())
    }

    pub(super) fn follow_closing(&mut self, ctx: &Context) {
        let is_requested = ctx.input(|input| input.viewport().close_requested());
        if is_requested {
            self.sync(ctx);
        } else if !matches!(self.closing, Closing::Asking { .. }) {
            return;
        }
        // A second close gives up unsaved drafts. It may be a double click, so it never ends an agent.
        let is_at_work = self.working_agents().next().is_some();
        if !is_at_work && !self.has_unsaved() {
            self.closing = Closing::Unasked;
        } else if is_requested
            && self.closing != Closing::Confirmed
            && (is_at_work || self.closing == Closing::Unasked)
        {
            self.closing = Closing::Asking { has_focused: false };
            ctx.send_viewport_cmd(ViewportCommand::CancelClose);
            // A task bar can close a window that is out of sight.
            ctx.send_viewport_cmd(ViewportCommand::Minimized(false));
            ctx.send_viewport_cmd(ViewportCommand::Focus);
        }
    }

    pub(super) fn ask_about_closing(&mut self, ctx: &Context) {
        let Closing::Asking { has_focused } = self.closing else { return };
        let texts = self.connection.client.texts();
        let agents = self.working_agents().map(|it| {
            let folder = it.client.state().directory_of(None).unwrap_or_default();
            texts.with("demo-close-working", &[("name", folder_name(folder).into())])
        });
        let losses: Vec<_> =
            agents.chain(self.has_unsaved().then(|| texts.get("demo-close-unsaved"))).collect();
        let (closing, is_dismissed) =
            dialog::show(ctx, "closing", texts.get("demo-close-title"), 420.0, |ui| {
                if ui.is_sizing_pass() {
                    ui.request_discard("the question shows in the frame that refuses to close");
                }
                ScrollArea::vertical()
                    .max_height(ui.available_height() - 80.0)
                    .show(ui, |ui| losses.iter().for_each(|loss| _ = ui.label(loss)));
                ui.add_space(10.0);
                let buttons = ui.horizontal_wrapped(|ui| {
                    let cancel = ui.button(texts.get("common-cancel"));
                    let close = RichText::new(texts.get("demo-close-anyway"));
                    if !has_focused {
                        cancel.request_focus();
                    }
                    if ui.button(close.color(ui.visuals().error_fg_color)).clicked() {
                        Closing::Confirmed
                    } else if cancel.clicked() {
                        Closing::Unasked
                    } else {
                        Closing::Asking { has_focused: has_focused || !ui.is_sizing_pass() }
                    }
                });
                buttons.inner
            });
        self.closing = if is_dismissed { Closing::Unasked } else { closing };
        if self.closing == Closing::Confirmed {
            ctx.send_viewport_cmd(ViewportCommand::Close);
        }
    }
}
