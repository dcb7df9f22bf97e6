//! The dialogs that an action can open, whichever panels are on screen.

use egui::{ScrollArea, Ui};

use super::{dispatcher::Dispatcher, palette, panels::Part};
use crate::{
    base::{controls, keyboard::focus_by_default},
    content::Figures,
};

#[derive(Debug, Default)]
pub(super) struct Overlays {
    pub settings_open: bool,
    pass: Option<u64>,
}

/// Shows those that are open, once in a pass however many panels ask for it.
pub(super) fn show(ui: &Ui, panel: &mut Dispatcher<'_>) {
    let (ctx, pass) = (ui.ctx(), ui.ctx().cumulative_pass_nr());
    if panel.view.overlays.pass.replace(pass) == Some(pass) {
        return;
    }
    panel.run(ctx, |cx, view| {
        view.sessions.show_dialog(ctx, cx);
        view.timeline.show_dialogs(ctx, cx);
        view.composer.show_dialog(ctx, cx);
        view.worktrees.show_dialog(ctx, cx);
        view.providers.show_dialog(ctx, cx);
    });
    if panel.view.overlays.settings_open {
        let title = panel.client.texts.get("action-open-settings");
        let dialog = controls::dialog(ctx, panel.view.id.with("settings"), &title, 520.0, |ui| {
            let height = (ctx.content_rect().height() * 0.9 - 110.0).max(40.0);
            ScrollArea::vertical().max_height(height).show(ui, |ui| panel.show_settings(ui));
            focus_by_default(controls::button(ui, &panel.client.texts.get("common-close")))
                .clicked()
        });
        panel.view.overlays.settings_open = !dialog.inner && !dialog.dismissed;
    }
    let has_place = |part| panel.view.drawn.has(Part::Whole) || panel.view.drawn.has(part);
    let lacks_place = [Part::Changes, Part::Viewer].map(|part| !has_place(part));
    if panel.view.changes.is_open
        && lacks_place[0]
        && as_dialog(ctx, panel, "changes-title", Dispatcher::show_changes)
    {
        panel.view.changes.is_open = false;
    }
    if panel.view.viewer.is_open()
        && lacks_place[1]
        && as_dialog(ctx, panel, "viewer-title", Dispatcher::show_viewer)
    {
        panel.view.viewer.close();
    }
    Figures::show_enlarged(ui, &panel.client.texts);
    palette::show(ui, panel);
}

/// Shows a panel that the host has no place for, and returns whether it was dismissed.
fn as_dialog<'a>(
    ctx: &egui::Context,
    panel: &mut Dispatcher<'a>,
    title: &str,
    show: fn(&mut Dispatcher<'a>, &mut Ui, bool),
) -> bool {
    let dialog = controls::dialog(
        ctx,
        panel.view.id.with(title),
        &panel.client.texts.get(title),
        900.0,
        |ui| {
            let height = (ctx.content_rect().height() * 0.9 - 80.0).max(40.0);
            let (_, area) = ui.allocate_space(egui::vec2(ui.available_width(), height));
            show(panel, &mut ui.new_child(egui::UiBuilder::new().max_rect(area)), true);
        },
    );
    dialog.dismissed
}
