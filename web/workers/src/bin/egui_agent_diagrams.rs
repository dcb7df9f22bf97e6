//! Answers a diagram with its drawing.

fn main() {
    #[cfg(target_arch = "wasm32")]
    egui_agent_workers::serve_figures(egui_agent_figures::diagram::draw);
}
