#![allow(dead_code, missing_docs)]
#[derive(Default)]
pub(crate) struct PaletteView(Option<egui_agent_state::model::SessionId>);
pub(crate) fn show(_: &mut egui::Ui, _: &mut crate::Client, _: &mut crate::View) {}
