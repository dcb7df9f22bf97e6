//! Cards, menus and dialogs.

use egui::{Color32, Context, Frame, Id, InnerResponse, Label, Modal, Popup, Response, Shadow, Ui};

use super::{Theme, keyboard::close_when_left};

pub(crate) fn card_frame(theme: &Theme) -> Frame {
    Frame::new()
        .fill(theme.surface)
        .stroke(theme.hairline())
        .corner_radius(theme.card_radius)
        .inner_margin(12)
}

/// A rounded frame of the full width.
pub(crate) fn card<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> InnerResponse<R> {
    card_frame(&Theme::of(ui)).show(ui, |ui| {
        ui.set_width(ui.available_width());
        content(ui)
    })
}

pub(crate) fn popup_frame(theme: &Theme) -> Frame {
    let color = Color32::from_black_alpha(if theme.dark { 90 } else { 28 });
    // In the dark a shadow alone does not lift it off a card.
    let outline = if theme.dark { theme.border_strong } else { theme.border };
    card_frame(theme).stroke((1.0, outline)).inner_margin(4).shadow(Shadow {
        offset: [0, 4],
        blur: 16,
        spread: 0,
        color,
    })
}

/// The menu that a click on `button` opens. Fill it with `menu_item`s.
pub(crate) fn menu<R>(button: &Response, content: impl FnOnce(&mut Ui) -> R) -> Option<R> {
    let theme = Theme::from_style(&button.ctx.global_style());
    let shown = Popup::menu(button).gap(4.0).frame(popup_frame(&theme)).show(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        content(ui)
    });
    shown.inspect(|shown| close_when_left(button, &shown.response)).map(|shown| shown.inner)
}

pub(crate) struct DialogResponse<R> {
    pub inner: R,
    /// Escape was pressed, or the backdrop clicked.
    pub dismissed: bool,
}

/// A modal window with a title, `width` wide where the screen allows.
pub(crate) fn dialog<R>(
    ctx: &Context,
    id: Id,
    title: &str,
    width: f32,
    content: impl FnOnce(&mut Ui) -> R,
) -> DialogResponse<R> {
    let theme = Theme::from_style(&ctx.global_style());
    let area = Modal::default_area(id).role(egui::Role::Dialog).accessible_name(title);
    let modal = Modal::new(id).area(area).frame(popup_frame(&theme).inner_margin(16));
    let shown = modal.show(ctx, |ui| {
        ui.set_width((width * theme.scale).min(ctx.content_rect().width() - 56.0).max(0.0));
        ui.spacing_mut().item_spacing = egui::vec2(8.0, 10.0);
        ui.add(Label::new(theme.strong_text(title).size(15.0 * theme.scale)).wrap());
        content(ui)
    });
    DialogResponse { dismissed: shown.should_close(), inner: shown.inner }
}

/// What a list says while it is empty, loading or has failed.
pub(crate) fn placeholder(ui: &mut Ui, text: &str) -> Response {
    let text = Theme::of(ui).muted_text(text);
    let centred = |ui: &mut Ui| ui.vertical_centered(|ui| ui.add(Label::new(text).wrap())).inner;
    Frame::new().inner_margin(12).show(ui, centred).inner
}

/// A panel fills what it is given, so an endless `ui` is made to end at the window's size.
pub(crate) fn bound(ui: &mut Ui) {
    let (room, window) = (ui.available_size_before_wrap(), ui.ctx().content_rect().size());
    if !room.x.is_finite() {
        ui.set_max_width(window.x);
    }
    if !room.y.is_finite() {
        ui.set_max_height(window.y);
    }
}
