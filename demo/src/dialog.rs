//! The frame of the demo's dialogs.

use egui::{Context, Frame, Id, Modal, Ui, vec2};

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
