//! Highlights a slice in each frame, where there are no threads.

use std::sync::Arc;

use egui::mutex::Mutex;
use egui_agent_syntax::Highlighter;
use web_time::{Duration, Instant};

use super::{Engine, Highlighting};

const SLICE: Duration = Duration::from_millis(3);

pub(super) fn engine() -> Engine {
    let highlighter = Mutex::new(Highlighter::default());
    Arc::new(move |ctx| {
        let (code, deadline) = (Highlighting::of(ctx), Instant::now() + SLICE);
        let pause = || Instant::now() >= deadline;
        while let Some(snippet) = code.next()
            && let Some(roles) = highlighter.lock().roles_unless(&snippet, pause)
        {
            code.finish(snippet, roles.into());
        }
        ctx.request_repaint();
    })
}
