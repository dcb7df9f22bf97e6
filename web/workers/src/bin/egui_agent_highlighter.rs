//! Answers a snippet with a byte for each character.

fn main() {
    #[cfg(target_arch = "wasm32")]
    {
        let mut highlighter = egui_agent_syntax::Highlighter::default();
        egui_agent_workers::serve(move |snippet| {
            highlighter.roles(&snippet).into_iter().map(|role| role as u8).collect()
        });
    }
}
