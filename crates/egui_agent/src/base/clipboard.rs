//! Copying some time after the key or click that asked for it, which a browser may refuse.

use std::sync::{Arc, OnceLock};

use egui::Context;

pub(crate) struct LateCopy(Arc<OnceLock<bool>>);

impl LateCopy {
    #[cfg(not(target_arch = "wasm32"))]
    pub fn start(ctx: &Context, text: String, _is_at_once: bool) -> Self {
        ctx.copy_text(text);
        Self(Arc::new(true.into()))
    }

    /// Starts to copy. It bypasses egui, which does not tell whether a copy worked.
    #[cfg(target_arch = "wasm32")]
    pub fn start(ctx: &Context, text: String, is_at_once: bool) -> Self {
        let clipboard = web_sys::window().map(|window| window.navigator().clipboard());
        let Some(clipboard) = clipboard.filter(|it| !it.is_undefined()) else {
            // A page that is not served securely can copy only in answer to the user, if at all.
            if is_at_once {
                ctx.copy_text(text);
            }
            return Self(Arc::new(is_at_once.into()));
        };
        let write = wasm_bindgen_futures::JsFuture::from(clipboard.write_text(&text));
        let (outcome, ctx) = (Arc::new(OnceLock::new()), ctx.clone());
        let copy = Self(outcome.clone());
        wasm_bindgen_futures::spawn_local(async move {
            let was_taken = write.await.is_ok();
            outcome.get_or_init(|| was_taken);
            ctx.request_repaint();
        });
        copy
    }

    /// `None` until the clipboard has answered.
    pub fn was_taken(&self) -> Option<bool> {
        self.0.get().copied()
    }
}
