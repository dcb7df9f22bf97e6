//! The chips of the host's live contexts, and the warning that its tools have not reached the agent.

use egui::{Label, Ui};

use super::Editor;
use crate::base::{Icon, Theme, controls, labels::one_line};

const LABEL_CHARACTERS: usize = 80;
/// Laying out more would slow every frame in which the context changes.
const SHOWN_BYTES: usize = 20_000;

impl Editor<'_, '_> {
    pub(super) fn has_word_from_host(&self) -> bool {
        let (state, session) = (&*self.cx.state, self.session.as_ref());
        state.composer().contexts(session).any(|(_, is_included)| is_included)
            || state.composer().tools_error(session).is_some()
    }

    /// The ids and labels of the contexts that the draft includes, or of those that it leaves out.
    pub(super) fn contexts(&self, included: bool) -> Vec<(String, String)> {
        let all = self.cx.state.composer().contexts(self.session.as_ref());
        let wanted = all.filter(|(_, is_included)| *is_included == included);
        wanted.map(|(it, _)| (it.id.clone(), one_line(&it.label, LABEL_CHARACTERS))).collect()
    }

    pub(super) fn show_context_chip(&mut self, ui: &mut Ui, id: String, label: &str) {
        let texts = self.cx.texts;
        let remove = texts.with("composer-remove-chip", &[("name", label.into())]);
        let shown = controls::chip(ui, Icon::Eye, label, Some(&remove));
        let is_open = self.view.open_context.as_ref() == Some(&id);
        ui.ctx().accesskit_node_builder(shown.response.id, |node| node.set_expanded(is_open));
        if shown.removed {
            self.cx.state.drafts_mut().include_context(self.session.as_ref(), &id, false);
            self.view.focus();
        } else if shown.response.on_hover_text(texts.get("composer-context-tip")).clicked() {
            self.view.open_context = (!is_open).then_some(id);
        }
    }

    pub(super) fn show_open_context(&self, ui: &mut Ui) {
        let mut all = self.cx.state.composer().contexts(self.session.as_ref());
        let open = self.view.open_context.as_ref();
        let Some((context, true)) = all.find(|(it, _)| Some(&it.id) == open) else { return };
        let (theme, text) = (Theme::of(ui), &context.text);
        let shown = &text[..text.floor_char_boundary(SHOWN_BYTES)];
        egui::Frame::new().inner_margin(egui::Margin::symmetric(6, 0)).show(ui, |ui| {
            ui.add(Label::new(theme.code_text(shown).color(theme.muted)).wrap());
            if shown.len() < text.len() {
                let size = self.cx.texts.bytes(text.len() as u64);
                let rest = self.cx.texts.with("composer-context-goes-on", &[("size", size.into())]);
                ui.add(Label::new(theme.muted_text(rest)).wrap());
            }
        });
    }

    pub(super) fn show_left_out_contexts(&mut self, ui: &mut Ui) {
        for (id, label) in self.contexts(false) {
            let label = self.cx.texts.with("composer-context-add", &[("name", label.into())]);
            if controls::menu_item(ui, Some(Icon::Eye), &label, "").clicked() {
                self.cx.state.drafts_mut().include_context(self.session.as_ref(), &id, true);
                self.view.focus();
            }
        }
    }

    pub(super) fn show_tools_error(&self, ui: &mut Ui) {
        let Some(error) = self.cx.state.composer().tools_error(self.session.as_ref()) else {
            return;
        };
        let theme = Theme::of(ui);
        let text = theme.muted_text(self.cx.texts.get("composer-tools-missing"));
        ui.add(Label::new(text.color(theme.warning)).wrap()).on_hover_text(error.to_string());
    }
}
