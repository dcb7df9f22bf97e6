//! The desktop's notifications, and the window's title and urgency.

use egui::{Context, Ui, UserAttentionType, ViewportCommand};
use egui_agent::Texts;

pub fn show(title: String, text: String) {
    // It waits for the desktop's answer.
    std::thread::spawn(move || {
        let mut notification = notify_rust::Notification::new();
        if let Err(error) =
            notification.appname(crate::attention::NAME).summary(&title).body(&text).show()
        {
            log::warn!("a notification is not shown: {error}");
        }
    });
}

pub fn mark_window(ctx: &Context) {
    if !ctx.input(|input| input.focused) {
        ctx.send_viewport_cmd(ViewportCommand::RequestUserAttention(
            UserAttentionType::Informational,
        ));
    }
}

pub fn set_title(ctx: &Context, title: String) {
    ctx.send_viewport_cmd(ViewportCommand::Title(title));
}

/// A program needs none.
pub fn show_permission(_: &mut Ui, _: &Texts) {}
