//! The frame of the demo's dialogs.

use egui::{Align, Context, Frame, Id, Layout, Modal, Ui, vec2};
use egui_agent::Texts;

use crate::{double_clicks, style::strong};

/// A modal dialog with a title, which fits a small window. Also says whether to close it.
pub fn show<T>(
    ctx: &Context,
    id: &str,
    title: String,
    width: f32,
    contents: impl FnOnce(&mut Ui) -> T,
) -> (T, bool) {
    double_clicks::guard(ctx);
    let room = ctx.content_rect().size() - vec2(56.0, 96.0);
    let frame = Frame::window(&ctx.global_style());
    let response = Modal::new(Id::unique(id)).frame(frame).show(ctx, |ui| {
        ui.set_width(width.min(room.x).max(0.0));
        ui.set_max_height(room.y.clamp(0.0, 720.0));
        ui.label(strong(title).heading());
        ui.add_space(6.0);
        contents(ui)
    });
    let close = response.should_close();
    (response.inner, close)
}

/// Whether this is the first pass in which a control can take the focus. egui gives a dialog none.
pub fn is_first_pass(ui: &Ui, has_focused: &mut bool) -> bool {
    !ui.is_sizing_pass() && !std::mem::replace(has_focused, true)
}

/// A line with the Close button below it. Returns whether that was clicked.
pub fn footer(ui: &mut Ui, texts: &Texts) -> bool {
    ui.separator();
    let close = |ui: &mut Ui| ui.button(texts.get("common-close")).clicked();
    ui.with_layout(Layout::top_down(Align::Max), close).inner
}
