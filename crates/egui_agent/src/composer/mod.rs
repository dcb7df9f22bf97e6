#![allow(dead_code, missing_docs)]
#[derive(Default)]
pub(crate) struct ComposerView(Option<egui_agent_state::model::SessionId>);
pub struct Composer;
impl Composer {
    pub fn new(_: &mut crate::Client, _: &mut crate::View) -> Self {
        Self
    }
    pub fn show(self, ui: &mut egui::Ui) -> egui::Response {
        ui.response()
    }
}
pub(crate) fn put_prompt(
    _: &mut crate::Client,
    _: &egui_agent_state::model::SessionId,
    _: egui_agent_state::model::Prompt,
) {
}
