#![allow(dead_code, missing_docs)]
#[derive(Default)]
pub(crate) struct PickersView(Option<egui_agent_state::model::SessionId>);
pub struct AgentPicker;
impl AgentPicker {
    pub fn new(_: &mut crate::Client, _: &mut crate::View) -> Self {
        Self
    }
    pub fn show(self, ui: &mut egui::Ui) -> egui::Response {
        ui.response()
    }
}
pub struct ModelPicker;
impl ModelPicker {
    pub fn new(_: &mut crate::Client, _: &mut crate::View) -> Self {
        Self
    }
    pub fn show(self, ui: &mut egui::Ui) -> egui::Response {
        ui.response()
    }
}
pub struct ThinkingPicker;
impl ThinkingPicker {
    pub fn new(_: &mut crate::Client, _: &mut crate::View) -> Self {
        Self
    }
    pub fn show(self, ui: &mut egui::Ui) -> egui::Response {
        ui.response()
    }
}
