#![allow(dead_code, missing_docs)]
pub struct QueuePanel;
impl QueuePanel {
    pub fn new(_: &mut crate::Client, _: &mut crate::View) -> Self {
        Self
    }
    pub fn show(self, ui: &mut egui::Ui) -> egui::Response {
        ui.response()
    }
}
