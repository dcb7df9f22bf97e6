//! Highlights on one thread, which holds the grammars and ends with the engine.

use std::{
    sync::{Arc, mpsc},
    thread,
};

use egui::{Context, ViewportId};
use egui_agent_syntax::Highlighter;

use super::{Engine, Highlighting};

pub(super) fn engine() -> Engine {
    let (sender, calls) = mpsc::sync_channel::<(Context, ViewportId)>(1);
    // Without the thread, code stays plain.
    _ = thread::Builder::new().name("egui_agent syntax".into()).spawn(move || {
        let mut highlighter = Highlighter::default();
        for (ctx, viewport) in calls {
            let code = Highlighting::of(&ctx);
            while let Some(snippet) = code.next() {
                let roles = highlighter.roles(&snippet);
                code.finish(snippet, roles.into());
                ctx.request_repaint_of(viewport);
            }
        }
    });
    Arc::new(move |ctx| _ = sender.try_send((ctx.clone(), ctx.viewport_id())))
}
