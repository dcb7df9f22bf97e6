//! Renaming and deleting.

use egui::{Context, Id, Key, Label, Modifiers, TextEdit, Ui};
use egui_agent_state::model::SessionId;

use super::SessionsView;
use crate::{
    Action,
    base::{
        PanelContext, Theme,
        controls::{Button, Kind, button, dialog, text_field},
        keyboard::{focus_by_default, grant_focus, select_all},
        list::take_key,
        wording::title_or_untitled,
    },
};

#[derive(Debug)]
pub(super) enum Dialog {
    Rename { session: SessionId, title: String, fresh: bool },
    Delete(SessionId),
}

impl SessionsView {
    pub fn show_dialog(&mut self, ctx: &Context, cx: &mut PanelContext<'_>) {
        let Some(open) = &mut self.dialog else { return };
        let id = cx.view_id.with("session-dialog");
        let (Dialog::Rename { session, .. } | Dialog::Delete(session)) = &*open;
        let gone = cx.state.sessions().get(session).is_none();
        let action = match open {
            Dialog::Rename { .. } => Action::RenameSession,
            Dialog::Delete(_) => Action::DeleteSession,
        };
        let shown = dialog(ctx, id, &cx.texts.get(action.id()), 380.0, |ui| match open {
            Dialog::Rename { session, title, fresh } => {
                rename(ui, cx, id.with("title"), session, title, fresh)
            }
            Dialog::Delete(session) => delete(ui, cx, session),
        });
        if shown.inner || shown.dismissed || gone {
            self.dialog = None;
            ctx.request_repaint();
        }
    }
}

/// Returns whether the dialog is done.
fn rename(
    ui: &mut Ui,
    cx: &mut PanelContext<'_>,
    id: Id,
    session: &SessionId,
    title: &mut String,
    fresh: &mut bool,
) -> bool {
    if grant_focus(ui, fresh, id) {
        select_all(ui.ctx(), id, title);
    }
    let edit = TextEdit::singleline(title).return_key(None);
    let field = text_field(ui, id, edit, &cx.texts.get("sessions-name"));
    let entered = field.has_focus() && take_key(ui.ctx(), Modifiers::NONE, Key::Enter);
    let title = title.trim();
    let label = cx.texts.get("sessions-rename");
    let answer = answer(ui, cx, Button::new(Kind::Primary, &label), !title.is_empty());
    let confirmed = answer == Some(true) || (entered && !title.is_empty());
    if confirmed {
        cx.state.rename(session, title.to_owned());
    }
    confirmed || answer.is_some()
}

fn delete(ui: &mut Ui, cx: &mut PanelContext<'_>, session: &SessionId) -> bool {
    let (sessions, texts) = (cx.state.sessions(), cx.texts);
    let title = title_or_untitled(texts, sessions.get(session).map_or("", |found| &found.title));
    let count = sessions.descendants(session).len();
    let question =
        texts.with("sessions-delete-question", &[("title", title.into()), ("count", count.into())]);
    ui.add(Label::new(Theme::of(ui).body_text(question)).wrap());
    if sessions.descendants(session).iter().chain([session]).any(|id| cx.state.is_busy(id)) {
        let theme = Theme::of(ui);
        ui.add(
            Label::new(theme.label_text(texts.get("sessions-delete-running")).color(theme.warning))
                .wrap(),
        );
    }
    let label = texts.get("sessions-delete");
    let answer = answer(ui, cx, Button::new(Kind::Danger, &label), true);
    if answer == Some(true) {
        cx.state.delete(session);
    }
    answer.is_some()
}

fn answer(ui: &mut Ui, cx: &PanelContext<'_>, confirm: Button<'_>, enabled: bool) -> Option<bool> {
    let row = ui.horizontal_wrapped(|ui| {
        let confirmed = ui.add_enabled(enabled, confirm).clicked();
        let cancelled = focus_by_default(button(ui, &cx.texts.get("common-cancel"))).clicked();
        (confirmed || cancelled).then_some(confirmed)
    });
    row.inner
}
