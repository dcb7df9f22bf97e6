use serde_json::Value;

use crate::scripts::{Call, Plan, Step};

pub(crate) type Author = Box<dyn FnMut(&str) -> Option<Script> + Send>;

/// What the playground's model does with one prompt, in order.
///
/// ```
/// use egui_agent_playground::{Playground, Script};
///
/// let backend = Playground::empty().script(|prompt| {
///     let circle = serde_json::json!({ "x": 80, "y": 80, "radius": 40 });
///     prompt.contains("sun").then(|| Script::new().call("add_circle", circle).say("Here it is."))
/// });
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Script(Vec<Step>);

impl Script {
    /// A script in which the model says nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Streams a paragraph of Markdown.
    pub fn say(mut self, text: &str) -> Self {
        let said = &mut self.open_step().text;
        said.extend([if said.is_empty() { "" } else { "\n\n" }, text]);
        self
    }

    /// Calls a tool, and waits for its result or its error.
    pub fn call(mut self, tool: &str, arguments: Value) -> Self {
        self.open_step().calls.push(Call::new(tool, arguments));
        self
    }

    /// The response to add to. A call ends a response, and the run ends with one that has no call.
    fn open_step(&mut self) -> &mut Step {
        if self.0.last().is_none_or(|last| !last.calls.is_empty()) {
            self.0.push(Step::say(""));
        }
        let last = self.0.len() - 1;
        &mut self.0[last]
    }
}

impl From<Script> for Plan {
    fn from(mut script: Script) -> Self {
        script.open_step();
        Self::of(script.0)
    }
}
