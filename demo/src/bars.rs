//! The bars across the top of the window, with the demo's own messages.

use egui::{Align, Frame, Label, Layout, Margin, Panel, RichText, ScrollArea, Ui};
use egui_agent::Texts;
use egui_agent::backend::{Error, ErrorKind};
use egui_agent::state::Link;

use crate::connection::Connection;
use crate::launch::{Server, Target};

/// What to say beside the Connect button, while that is likely to be the next step.
pub fn connection_hint(connection: &Connection) -> Option<String> {
    let texts = connection.client.texts();
    let gone = |folder: &str| texts.with("demo-folder-gone", &[("directory", folder.into())]);
    let is_unreached = connection.reached().is_none();
    match (&connection.target, connection.client.state().link()) {
        (Target::Playground, _) => Some(texts.get("demo-playground-label")),
        _ if let Some(folder) = connection.lost_folder() => Some(gone(folder)),
        (Target::Server(server), Link::Offline { error, .. }) => {
            (is_unreached || connection.lacks_password()).then(|| failure(texts, server, error))
        }
        #[cfg(not(target_arch = "wasm32"))]
        (Target::Program(it), Link::Offline { error, .. }) if is_unreached => {
            Some(match error.kind {
                ErrorKind::MissingDirectory => gone(&it.directory),
                _ => texts.with("demo-not-connected", &[("address", it.agent.as_str().into())]),
            })
        }
        _ => None,
    }
}

/// Names what could not be reached: the project's folder, or else the server.
pub fn failure(texts: &Texts, server: &Server, error: &Error) -> String {
    if error.kind == ErrorKind::MissingDirectory {
        texts.with("demo-no-directory", &[("directory", server.directory.as_str().into())])
    } else {
        texts.with("demo-not-connected", &[("address", server.address.as_str().into())])
    }
}

/// Returns whether its button was clicked.
pub fn bar(ui: &mut Ui, id: &str, message: RichText, button: String) -> bool {
    let frame =
        Frame::new().fill(ui.visuals().faint_bg_color).inner_margin(Margin::symmetric(12, 6));
    let contents = |ui: &mut Ui| {
        let size = [ui.available_width(), 26.0].into();
        let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let clicked = ui.button(button).clicked();
            ui.with_layout(Layout::top_down(Align::Min), |ui| {
                // A long message must leave a small window room for the conversation.
                let height = (ui.ctx().content_rect().height() * 0.12).max(26.0);
                let area = ScrollArea::vertical().max_height(height).min_scrolled_height(height);
                area.show(ui, |ui| {
                    let size = [ui.available_width(), 26.0].into();
                    let centred = Layout::left_to_right(Align::Center);
                    ui.allocate_ui_with_layout(size, centred, |ui| {
                        ui.add(Label::new(message).wrap())
                    })
                })
            });
            clicked
        });
        row.inner
    };
    let is_clicked = Panel::top(id).frame(frame).show(ui, contents).inner;
    if is_clicked {
        crate::double_clicks::guard(ui.ctx());
    }
    is_clicked
}
