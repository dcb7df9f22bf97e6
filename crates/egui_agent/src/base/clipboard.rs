//! Copying some time after the key or click that asked for it, which a browser may refuse.

use std::sync::{Arc, OnceLock};

use egui::Context;

pub(crate) struct LateCopy(Arc<OnceLock<bool>>);

impl LateCopy {
    #[cfg(not(target_arch = "wasm32"))]
    pub fn start(ctx: &Context, text: String) -> Self {
        ctx.copy_text(text);
        Self(Arc::new(true.into()))
    }

    /// Not through egui, which does not tell whether it worked.
    #[cfg(target_arch = "wasm32")]
    pub fn start(ctx: &Context, text: String) -> Self {
        // A page that is not served securely has no clipboard.
        let clipboard = web_sys::window().map(|window| window.navigator().clipboard());
        let write = clipboard.filter(|it| !it.is_undefined()).map(|it| it.write_text(&text));
        let (outcome, ctx) = (Arc::new(OnceLock::new()), ctx.clone());
        let copy = Self(outcome.clone());
        wasm_bindgen_futures::spawn_local(async move {
            let was_taken = match write {
                Some(write) => wasm_bindgen_futures::JsFuture::from(write).await.is_ok(),
                None => false,
            };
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
