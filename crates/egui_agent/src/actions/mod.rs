//! Actions and their shortcuts.

mod table;

pub use table::Action;
pub(crate) fn handle_keys(_: &egui::Ui, _: &mut crate::Client, _: &mut crate::View, _: &[Action]) {}
impl crate::Client {
    pub fn shortcut(&self, action: Action) -> Option<egui::KeyboardShortcut> {
        action.default_shortcut(false)
    }
    pub(crate) fn action_tooltip(&self, _: &egui::Context, action: Action) -> String {
        self.texts.get(action.id())
    }
}
impl crate::View {
    pub fn can(&self, client: &crate::Client, action: Action) -> bool {
        crate::panel::can(client, self, action).unwrap_or(false)
    }
    pub fn perform(&mut self, client: &mut crate::Client, ctx: &egui::Context, action: Action) {
        crate::panel::perform(client, self, ctx, action)
    }
}
impl crate::View {
    pub(crate) fn owns_focus(&self, _: &egui::Context) -> bool {
        true
    }
}
