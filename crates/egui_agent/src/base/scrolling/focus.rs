//! The background of a list, which holds the keyboard focus for it.

use egui::{Id, Key, Modifiers, Popup, Response, Role, Sense, Ui, WidgetInfo};

use crate::{
    Texts,
    base::{controls::paint_focus, keyboard, list::take_key},
};

/// Covers `area`. `name` is a Fluent id.
pub(crate) fn surface(ui: &Ui, area: egui::Rect, id: Id, texts: &Texts, name: &str) -> Response {
    let surface = ui.interact(area, id, Sense::click_and_drag());
    surface.widget_info(|| WidgetInfo::labeled(Role::ScrollView, true, texts.get(name)));
    surface
}

/// Outlines the list when Tab has led here. After a send, the composer shows where typing goes.
pub(crate) fn show_focus(ui: &Ui, surface: &Response) {
    if keyboard::is_tabbing(ui) {
        paint_focus(ui, surface);
    }
}

/// The focus of a panel that is mostly one list, and that Escape closes.
#[derive(Default)]
pub(crate) struct PanelFocus {
    /// The list is to take the focus when it is next drawn.
    pub is_wanted: bool,
    /// Whether the focus was in the panel in the last frame. egui drops it on Escape before any
    /// widget sees the key.
    pub was_within: bool,
}

impl PanelFocus {
    /// Consumes an Escape that is meant for the panel.
    pub fn take_escape(&self, ui: &Ui) -> bool {
        self.was_within
            && keyboard::is_reachable(ui)
            && !Popup::is_any_open(ui.ctx())
            && take_key(ui.ctx(), Modifiers::NONE, Key::Escape)
    }

    /// Fills `ui` with the list's [`surface`], which takes the focus after any click within it.
    pub fn surface(&mut self, ui: &Ui, id: Id, texts: &Texts, name: &str) -> Response {
        let surface = surface(ui, ui.max_rect(), id, texts, name);
        self.is_wanted |= ui.input(|input| input.pointer.primary_released())
            && ui.rect_contains_pointer(surface.rect)
            && ui.is_enabled();
        keyboard::grant_focus(ui, &mut self.is_wanted, id);
        surface
    }
}
