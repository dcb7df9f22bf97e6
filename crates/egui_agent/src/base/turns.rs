//! What the steps of a run have done, and are doing.

use std::collections::BTreeSet;

use egui_agent_state::model::{Body, FileDiff, Message, Part, Step, ToolCall, ToolStatus};

pub(crate) fn step_of(message: &Message) -> Option<&Step> {
    if let Body::Assistant(step) = &message.body { Some(step) } else { None }
}

/// The edits that a step's tools have reported, in order.
pub(crate) fn tool_diffs(step: &Step) -> impl Iterator<Item = &FileDiff> {
    step.parts.iter().flat_map(|part| match part {
        Part::Tool(call) => &call.details.diffs[..],
        _ => &[],
    })
}

/// By the backend's own comparison if that has found any, and else by the tools.
pub(crate) fn count_changed_files<'a>(steps: impl Iterator<Item = &'a Step>) -> usize {
    let (mut compared, mut reported) = (BTreeSet::new(), BTreeSet::new());
    for step in steps {
        compared.extend(&step.changed_files);
        reported.extend(tool_diffs(step).map(|diff| &diff.file));
    }
    if compared.is_empty() { reported.len() } else { compared.len() }
}

/// Whether the agent waits for this command, and could go on without it.
pub(crate) fn is_awaited_command(call: &ToolCall) -> bool {
    call.status == ToolStatus::Running && call.details.shell.is_some() && !call.details.background
}
