use egui::Ui;
use egui_agent_state::model::ToolCall;

/// What the program around the panels can add to them. Every method has a default.
pub trait Host {
    /// Whether there is a voice. Without one, **Read aloud** is not offered.
    fn can_speak(&self) -> bool {
        false
    }

    /// Starts to speak `text`, in place of anything that is being spoken.
    fn speak(&mut self, _text: &str, _language: &str) {}

    /// Stops speaking.
    fn stop_speaking(&mut self) {}

    /// Whether the last text is still being spoken.
    fn is_speaking(&mut self) -> bool {
        false
    }

    /// Whether [`tool_body`](Self::tool_body) draws this call.
    fn draws_tool(&self, _call: &ToolCall) -> bool {
        false
    }

    /// Draws the body of an opened tool call, in place of the built-in one.
    fn tool_body(&mut self, _ui: &mut Ui, _call: &ToolCall) {}

    /// Whether [`save_file`](Self::save_file) works. Without it, saving is not offered.
    fn can_save_file(&self) -> bool {
        false
    }

    /// Lets the user save `text` on their device, suggesting `name`.
    fn save_file(&mut self, _name: &str, _text: &str) {}
}

pub(crate) struct NoHost;

impl Host for NoHost {}
