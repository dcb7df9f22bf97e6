use egui::Ui;
use egui_agent_state::model::ToolCall;

use super::Texts;

/// What the program around the panels can add to them. Every method has a default.
#[allow(unused_variables, reason = "the names are shown in the documentation")]
pub trait Host {
    /// Whether there is a voice. Without one, **Read aloud** is not offered.
    fn can_speak(&self) -> bool {
        false
    }

    /// Starts to speak `text`, in place of anything that is being spoken. `language` is the tag of
    /// the panels' language, such as `en-US`.
    fn speak(&mut self, text: &str, language: &str) {}

    /// Stops speaking.
    fn stop_speaking(&mut self) {}

    /// Whether the last text is still being spoken.
    fn is_speaking(&mut self) -> bool {
        false
    }

    /// Whether [`tool_body`](Self::tool_body) draws this call.
    fn draws_tool(&self, call: &ToolCall) -> bool {
        false
    }

    /// Draws the body of an opened tool call, in place of the built-in one.
    fn tool_body(&mut self, ui: &mut Ui, call: &ToolCall) {}

    /// Lets the user choose files to attach, and says whether it did so in place of the built-in
    /// dialog. Hand the files to egui as dropped files.
    fn choose_files(&mut self) -> bool {
        false
    }

    /// Whether [`save_file`](Self::save_file) works. Without it, saving is not offered.
    fn can_save_file(&self) -> bool {
        false
    }

    /// Why saving cannot work just now, in the user's language, such as a missing file dialog. The
    /// panels show it in place of calling [`save_file`](Self::save_file).
    fn obstacle_to_saving(&self, texts: &Texts) -> Option<String> {
        None
    }

    /// Lets the user save `text` on their device, suggesting `name`.
    fn save_file(&mut self, name: &str, text: &str) {}
}

pub(crate) struct NoHost;

impl Host for NoHost {}
