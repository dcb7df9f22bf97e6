#![allow(dead_code, missing_docs)]
#[derive(Default)]
pub(crate) struct SessionsView(Option<egui_agent_state::model::SessionId>);
pub struct SessionTree;
impl SessionTree {
    pub fn new(_: &mut crate::Client, _: &mut crate::View) -> Self {
        Self
    }
    pub fn show(self, ui: &mut egui::Ui) -> egui::Response {
        ui.response()
    }
}
impl SessionsView {
    pub(crate) fn selected(&self) -> Option<&egui_agent_state::model::SessionId> {
        self.0.as_ref()
    }
    pub(crate) fn select(&mut self, id: Option<egui_agent_state::model::SessionId>) {
        self.0 = id;
    }
}
