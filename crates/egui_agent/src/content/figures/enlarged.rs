//! Keeps the dialog of an enlarged diagram or image open, also when its row has left the view.

use egui::{Ui, ViewportId, mutex::Mutex};

use super::Figures;
use crate::{Texts, content::shared};

/// Returns whether it was closed.
type Show = Box<dyn FnMut(&Ui, &Texts) -> bool + Send>;

struct Dialog {
    show: Show,
    viewport: ViewportId,
    shown_in: Option<u64>,
}

type Open = Mutex<Option<Dialog>>;

/// Has `show` called in every pass until it returns true.
pub(in crate::content) fn enlarge(ui: &Ui, show: impl FnMut(&Ui, &Texts) -> bool + Send + 'static) {
    let dialog = Dialog { show: Box::new(show), viewport: ui.ctx().viewport_id(), shown_in: None };
    *shared::<Open>(ui.ctx()).lock() = Some(dialog);
    ui.ctx().request_repaint();
}

impl Figures {
    /// Shows the dialog once in a pass, however many views call this.
    pub(crate) fn show_enlarged(ui: &Ui, texts: &Texts) {
        let (open, ctx) = (shared::<Open>(ui.ctx()), ui.ctx());
        open.lock().take_if(|dialog| {
            let pass = ctx.cumulative_pass_nr();
            dialog.viewport == ctx.viewport_id()
                && dialog.shown_in.replace(pass) != Some(pass)
                && (dialog.show)(ui, texts)
        });
    }
}
