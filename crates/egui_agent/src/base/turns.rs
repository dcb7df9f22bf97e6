//! What the steps of a run have done, and are doing.

use std::collections::BTreeSet;

use egui_agent_state::model::{
    Body, FileDiff, Message, RunError, Step, ToolCall, ToolKind, ToolStatus,
};

use super::labels::relative_path;

pub(crate) fn step_of(message: &Message) -> Option<&Step> {
    if let Body::Assistant(step) = &message.body { Some(step) } else { None }
}

/// The edits that a step's tools have reported, in order.
pub(crate) fn tool_diffs(step: &Step) -> impl Iterator<Item = &FileDiff> {
    step.calls().flat_map(|call| &call.details.diffs)
}

/// The files that a step's tools have written without telling the lines.
pub(crate) fn written_files(step: &Step) -> impl Iterator<Item = &String> {
    let has_written = |call: &&ToolCall| {
        matches!(call.purpose.kind, ToolKind::Write | ToolKind::Edit)
            && call.status == ToolStatus::Completed
            && call.details.diffs.is_empty()
    };
    step.calls().filter(has_written).flat_map(|call| &call.purpose.locations)
}

/// Whether a step may have changed files that none of its tools names.
pub(crate) fn runs_commands(step: &Step) -> bool {
    step.calls().any(|call| {
        matches!(call.purpose.kind, ToolKind::Shell | ToolKind::Subagent)
            && !call.error.as_ref().is_some_and(RunError::is_denial)
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FileCount {
    Exactly(usize),
    /// Commands ran where no comparison saw what they did.
    AtLeast(usize),
}

/// The files that the backend's comparisons have found, and those that only tools report.
pub(crate) fn count_changed_files<'a>(
    steps: impl Iterator<Item = &'a Step>,
    directory: &str,
) -> FileCount {
    let (mut compared, mut reported) = (BTreeSet::new(), BTreeSet::new());
    let (mut has_commands, mut is_blind) = (false, false);
    for step in steps {
        compared.extend(step.changed_files.iter().map(String::as_str));
        let files = tool_diffs(step).map(|diff| &diff.file).chain(written_files(step));
        reported.extend(files.map(|file| relative_path(file, directory).trim_start_matches("./")));
        let runs_commands = runs_commands(step);
        has_commands |= runs_commands;
        is_blind |= runs_commands && step.is_uncompared;
    }
    reported.retain(|file| {
        !compared.contains(file) && !compared.iter().any(|it| is_same_file(it, file, directory))
    });
    let count = compared.len() + reported.len();
    match is_blind || has_commands && !reported.is_empty() {
        true => FileCount::AtLeast(count),
        false => FileCount::Exactly(count),
    }
}

/// A comparison names a file from the root of its checkout, and a tool from the session's folder.
fn is_same_file(compared: &str, reported: &str, directory: &str) -> bool {
    fn upwards(path: &str) -> impl Iterator<Item = &str> {
        path.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | "."))
    }
    let is_absolute = reported.starts_with(['/', '\\']) || reported.get(1..2) == Some(":");
    let mut whole = upwards(reported).chain(upwards(directory));
    upwards(compared).all(|part| whole.next() == Some(part))
        && (is_absolute || upwards(compared).count() >= upwards(reported).count())
}

/// Whether the agent waits for this command, and could go on without it.
pub(crate) fn is_awaited_command(call: &ToolCall) -> bool {
    call.status == ToolStatus::Running && call.details.shell.is_some() && !call.details.background
}
