//! Answers a formula with its drawing.

fn main() {
    #[cfg(target_arch = "wasm32")]
    egui_agent_workers::serve_figures(egui_agent_figures::formula::draw);
}
