//! The host's own tools, which an agent calls and the host answers in its update loop.
//!
//! Only sessions that this client has prompted, and their descendants, can call them.
//!
//! ```
//! use egui_agent_state::{State, tools::Tool};
//!
//! /// Adds a circle to the drawing.
//! #[derive(serde::Deserialize, schemars::JsonSchema)]
//! struct AddCircle { radius: f32 }
//!
//! # let (mut state, mut radii) = (State::new(0), Vec::new());
//! state.add_tool(Tool::new::<AddCircle>("add_circle"));
//!
//! // After each `pump`:
//! while let Some(call) = state.next_call::<AddCircle>() {
//!     radii.push(call.arguments().radius);
//!     call.reply("Added");
//! }
//! ```

mod call;
mod offers;
mod open_calls;
mod schema;
mod tool;

use std::collections::BTreeMap;

pub use self::{call::Call, tool::Tool};
use self::{offers::Offer, open_calls::OpenCalls};
use crate::State;

#[derive(Default)]
pub(crate) struct Tools {
    by_name: BTreeMap<String, Tool>,
    /// Changes whenever what the model is to be told does.
    revision: u64,
    /// By folder.
    offers: BTreeMap<String, Offer>,
    pub calls: OpenCalls,
}

impl Tools {
    pub fn is_read_only(&self, name: &str) -> bool {
        self.by_name.get(name).is_some_and(|tool| tool.spec.is_read_only)
    }
}

impl State {
    /// Gives the agent a tool, in place of any that has its name. It can be called at any time.
    pub fn add_tool(&mut self, tool: Tool) {
        let (name, tools) = (tool.spec.name.clone(), &mut self.tools);
        let is_new = tools.by_name.get(&name).is_none_or(|known| known.spec != tool.spec);
        tools.by_name.insert(name, tool);
        if is_new {
            tools.revision += 1;
            self.wake();
        }
    }

    /// Takes a tool away. Its calls that the host has not taken yet fail.
    pub fn remove_tool(&mut self, name: &str) {
        if self.tools.by_name.remove(&tool::plain_name(name)).is_some() {
            self.tools.revision += 1;
            self.wake();
        }
    }

    /// Tools and calls last as long as the stream on which they were offered.
    pub(crate) fn forget_offered_tools(&mut self) {
        self.tools.offers.clear();
        self.cancel_tool_calls(|_| true);
    }
}
