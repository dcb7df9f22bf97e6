//! Says what a revert would do, before it is staged.

use egui::{Context, Id, Label, ScrollArea, Ui};
use egui_agent_state::{
    State, Ticket,
    backend::{Reply, Request},
    model::{Body, MessageId, Prompt, SessionId},
    timeline::{RevertPreview, one_line, relative_path},
};

use crate::{
    Client, composer,
    look::{
        Tokens,
        controls::{self, Button, Kind},
        keyboard::{focus_by_default, scroll_by_pages},
    },
};

pub(super) struct RevertDialog {
    pub session: SessionId,
    from: MessageId,
    preview: RevertPreview,
    /// The server's list of files, which also covers history that is not loaded.
    diff: Option<Ticket>,
    keep_files: bool,
}

impl RevertDialog {
    pub fn new(state: &mut State, session: &SessionId, from: MessageId) -> Option<Self> {
        let preview = RevertPreview::new(state, session, &from)?;
        let diff = state.fetch(Request::diff(session.clone(), from.clone()));
        Some(Self { session: session.clone(), from, preview, diff: Some(diff), keep_files: false })
    }

    /// False once it is closed.
    pub fn show(&mut self, ctx: &Context, id: Id, client: &mut Client) -> bool {
        if let Some(reply) = self.diff.as_mut().and_then(|ticket| ticket.take()) {
            self.diff = None;
            // Without an answer, the files that the loaded steps name are the best there is.
            if let Ok(Reply::Diffs(diffs)) = reply {
                self.preview.files = diffs.into_iter().map(|diff| diff.file).collect();
            }
        }
        let title = client.texts.get("timeline-revert-title");
        let shown = controls::dialog(ctx, id, &title, 440.0, |ui| {
            self.describe(ui, client);
            ui.horizontal_wrapped(|ui| {
                let name = client.texts.get("timeline-revert-confirm");
                let idle = !client.state.is_busy(&self.session);
                let confirmed = ui.add_enabled(idle, Button::new(Kind::Danger, &name)).clicked();
                let cancel = controls::button(ui, &client.texts.get("common-cancel"));
                (confirmed, focus_by_default(cancel).clicked())
            })
            .inner
        });
        let (confirmed, cancelled) = shown.inner;
        if confirmed {
            revert(client, &self.session, &self.from, !self.keep_files);
        }
        !(confirmed || cancelled || shown.dismissed)
    }

    fn describe(&mut self, ui: &mut Ui, client: &Client) {
        let (tokens, texts, preview) = (Tokens::of(ui), &client.texts, &self.preview);
        let say =
            |ui: &mut Ui, text: String| _ = ui.add(Label::new(tokens.label_text(text)).wrap());
        let count = |id, count: usize| texts.with(id, &[("count", count.into())]);
        controls::card(ui, |ui| say(ui, preview.boundary.clone()));
        let messages =
            if preview.more { "timeline-revert-at-least" } else { "timeline-revert-messages" };
        say(ui, count(messages, preview.messages));
        if self.diff.is_some() && preview.files.is_empty() {
            say(ui, texts.get("common-loading"));
        } else {
            say(ui, count("timeline-revert-files", preview.files.len()));
        }
        let directory = client.state.directory_of(Some(&self.session)).unwrap_or_default();
        list(ui, "files", preview.files.len(), |index| {
            tokens.code_text(
                preview.files.get(index).map_or("", |file| relative_path(file, directory)),
            )
        });
        if !preview.files.is_empty() || self.diff.is_some() {
            let name = texts.get("timeline-revert-keep-files");
            self.keep_files ^= controls::checkbox(ui, self.keep_files, &name, "").clicked();
        }
        if !preview.waiting.is_empty() {
            say(ui, count("timeline-revert-waiting", preview.waiting.len()));
            list(ui, "waiting", preview.waiting.len(), |index| {
                tokens.muted_text(
                    preview
                        .waiting
                        .get(index)
                        .map_or_else(String::new, |it| one_line(&it.text, 120)),
                )
            });
        }
    }
}

fn list(ui: &mut Ui, name: &str, count: usize, text: impl Fn(usize) -> egui::RichText) {
    if count > 0 {
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 2.0;
            let height = Tokens::of(ui).code_line_height;
            ScrollArea::vertical().id_salt(name).max_height(6.0 * height).show_rows(
                ui,
                height,
                count,
                |ui, rows| {
                    if count > 6 {
                        scroll_by_pages(ui);
                    }
                    for index in rows {
                        ui.horizontal(|ui| {
                            ui.set_height(height);
                            ui.add(Label::new(text(index)).truncate());
                        });
                    }
                },
            );
        });
    }
}

/// Stages a revert, and hands the prompt at its boundary and those that wait back to the user.
pub(super) fn revert(client: &mut Client, session: &SessionId, from: &MessageId, files: bool) {
    let state = &client.state;
    let boundary = state.transcript(session).and_then(|loaded| loaded.get(loaded.position(from)?));
    let undone = boundary.and_then(|message| match &message.body {
        Body::User(prompt) => Some(prompt),
        _ => None,
    });
    let waiting = state.queue(session).map(|(_, prompt)| prompt);
    let prompts: Vec<Prompt> = undone.into_iter().chain(waiting).cloned().collect();
    client.state.stage_revert(session, from, files);
    for prompt in prompts {
        composer::put_prompt(client, session, prompt);
    }
}
