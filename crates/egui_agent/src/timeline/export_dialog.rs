//! Copies or saves a whole session, with progress while its history is read.

use egui::{Context, Id, Label};
use egui_agent_state::{backend::Error, model::SessionId};

use super::rules::Export;
use crate::{
    Action,
    base::{PanelContext, Theme, controls, keyboard::focus_by_default},
};

/// A short session is done before a dialog would be worth showing.
const QUIET_SECONDS: f64 = 0.3;

pub(super) struct ExportDialog {
    export: Export,
    title: String,
    action: Action,
    started: f64,
    error: Option<Error>,
    /// Why the host cannot save.
    obstacle: Option<String>,
}

impl ExportDialog {
    pub fn new(
        ctx: &Context,
        cx: &mut PanelContext<'_>,
        session: SessionId,
        action: Action,
    ) -> Self {
        let title = cx.state.sessions().get(&session).map(|session| session.title.clone());
        let title = title.filter(|title| !title.is_empty()).unwrap_or_else(|| session.to_string());
        let export = Export::new(&mut *cx.state, session);
        let obstacle =
            cx.host.obstacle_to_saving(cx.texts).filter(|_| action == Action::SaveSession);
        Self {
            export,
            title,
            action,
            obstacle,
            started: ctx.input(|input| input.time),
            error: None,
        }
    }

    /// False once it is done or cancelled.
    pub fn show(&mut self, ctx: &Context, id: Id, cx: &mut PanelContext<'_>) -> bool {
        let is_halted = self.error.is_some() || self.obstacle.is_some();
        if !is_halted {
            match self.export.poll(&mut *cx.state, cx.texts, &self.title) {
                Ok(Some(document)) => {
                    match self.action {
                        Action::CopySession => ctx.copy_text(document),
                        _ => cx.host.save_file(&file_name(&self.title), &document),
                    }
                    return false;
                }
                Ok(None) => {}
                Err(error) => self.error = Some(error),
            }
        }
        let wait = self.started + QUIET_SECONDS - ctx.input(|input| input.time);
        if wait > 0.0 && !is_halted && self.error.is_none() {
            ctx.request_repaint_after_secs(wait as f32);
            return true;
        }
        let texts = cx.texts;
        let shown = controls::dialog(ctx, id, &texts.get(self.action.id()), 340.0, |ui| {
            let text = match &self.error {
                Some(error) => texts.error(error),
                None => texts.with(
                    "timeline-export-progress",
                    &[("count", self.export.messages_read().into())],
                ),
            };
            ui.add(
                Label::new(Theme::of(ui).label_text(self.obstacle.clone().unwrap_or(text))).wrap(),
            );
            if self.obstacle.is_some()
                && controls::button(ui, &texts.get(Action::CopySession.id())).clicked()
            {
                (self.obstacle, self.action) = (None, Action::CopySession);
                ctx.request_repaint();
            }
            focus_by_default(controls::button(ui, &texts.get("common-cancel"))).clicked()
        });
        !(shown.inner || shown.dismissed)
    }
}

fn file_name(title: &str) -> String {
    let words: Vec<_> = title
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let name: String = words.join("-").chars().take(60).collect();
    format!("{}.md", if name.is_empty() { "session" } else { &name })
}
