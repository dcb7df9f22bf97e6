//! What the cases know of the scripted model.

use egui_agent_conformance::Probe;
use egui_agent_state::model::*;

/// Runs for five minutes, so a case always has time to act on it.
pub const ENDLESS: &str = "#slow:3000";

pub trait Scripted {
    /// Starts a run that waits until it is released.
    fn hold(&mut self) -> AskId;
    /// The history, a short line for each message.
    fn outline(&mut self) -> Vec<String>;
}

impl Scripted for Probe {
    fn hold(&mut self) -> AskId {
        self.send("#permission", Delivery::Steer);
        self.next_ask().id
    }

    fn outline(&mut self) -> Vec<String> {
        self.messages().iter().map(outline).collect()
    }
}

fn outline(message: &Message) -> String {
    match &message.body {
        Body::User(prompt) => format!("> {}", prompt.text),
        Body::Assistant(step) => {
            let parts = step.parts.iter().map(|part| match part {
                Part::Text(part) => part.text.trim().into(),
                Part::Reasoning(part) => format!("({})", part.text.trim()),
                Part::Tool(call) => format!("{}:{:?}", call.name, call.status),
                other => panic!("{other:?}"),
            });
            let error = step.error.iter().map(|error| format!("!{}", error.kind));
            parts.chain(error).collect::<Vec<_>>().join(" | ")
        }
        Body::Idle(end) => format!("{:?}", end.outcome),
        Body::Shell(run) => format!("$ {} = {:?}", run.command, run.exit),
        Body::System(_) => "note".into(),
        Body::Compaction(_) => "compaction".into(),
        Body::AgentSwitched(agent) => format!("agent {agent}"),
        Body::ModelSwitched(model) => format!("model {}", model.id),
        other => panic!("{other:?}"),
    }
}
