//! The probe's two forms on a page: `?probe` for tests, and `?probe=text` for measurements.

use egui::epaint::ClippedShape;
use egui::{Context, FullOutput, Plugin, Shape};

use super::page::{ToPage, send};
use crate::probe::{Probe, lines};

/// The first form keeps the probe's report in `window.eguiAgentScreen`. The second only answers
/// `window.eguiAgentShows(text)`, which costs a frame next to nothing.
pub fn install(ctx: &Context, form: Option<&str>) {
    match form {
        Some("text") => ctx.add_plugin(LastText::default()),
        Some(_) => Probe::install(ctx, |screen| send(&ToPage::Probe(screen))),
        None => {}
    }
}

pub fn shows(ctx: &Context, wanted: &str) -> bool {
    let lines = ctx.with_plugin(|last: &mut LastText| lines(&last.0)).unwrap_or_default();
    lines.iter().any(|(line, _)| line.contains(wanted))
}

#[derive(Default)]
struct LastText(Vec<ClippedShape>);

impl Plugin for LastText {
    fn debug_name(&self) -> &'static str {
        "last text"
    }

    fn output_hook(&mut self, _ctx: &Context, output: &mut FullOutput) {
        let text = output.shapes.iter().filter(|clipped| matches!(clipped.shape, Shape::Text(_)));
        self.0 = text.cloned().collect();
    }
}
