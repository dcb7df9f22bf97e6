//! What the tools of a step report.

use std::{collections::BTreeSet, ops::RangeInclusive};

use egui_agent_state::model::{
    FileDiff, FileStatus, PatchKind, SessionId, Step, ToolCall, ToolKind, ToolStatus,
};

use crate::{patch, paths};

#[derive(Default)]
pub(crate) struct Work {
    /// Each edit with its file, in order.
    pub edits: Vec<(String, Edit)>,
    /// When each command ran, in milliseconds of the server's clock.
    pub commands: Vec<RangeInclusive<u64>>,
    /// The names of the host's tools that were called.
    pub host_calls: BTreeSet<String>,
    /// The agent may have changed files that no tool names.
    pub is_opaque: bool,
    /// Some of it runs in the background, and so during later steps.
    pub(super) goes_on: bool,
    /// The subagents whose work has not been added yet, and when they worked.
    pub(super) subagents: Vec<(SessionId, RangeInclusive<u64>)>,
}

pub(crate) enum Edit {
    Patch(FileDiff),
    Write {
        content: String,
        creates: bool,
    },
    /// The file changed, but no tool reports the lines.
    Untold(FileStatus),
}

impl Edit {
    pub fn diff(&self) -> FileDiff {
        let (mut diff, kind, status) = match self {
            Self::Patch(diff) => (diff.clone(), PatchKind::Edits, diff.status),
            Self::Write { content, creates: true } => {
                (patch::creation("", content), PatchKind::Edits, FileStatus::Added)
            }
            // The lines that it replaced are not known.
            Self::Write { content, .. } => {
                (patch::creation("", content), PatchKind::Incomplete, FileStatus::Modified)
            }
            Self::Untold(status) => (FileDiff::new("", ""), PatchKind::Incomplete, *status),
        };
        (diff.kind, diff.status) = (kind, status);
        diff
    }
}

impl Work {
    pub fn edits_of<'a>(&'a self, file: &'a str) -> impl DoubleEndedIterator<Item = &'a Edit> {
        self.edits.iter().filter(move |(it, _)| it == file).map(|(_, edit)| edit)
    }

    pub fn names(&self, file: &str) -> bool {
        self.edits_of(file).next().is_some()
    }

    pub(super) fn add(&mut self, step: &Step, folder: &str) {
        // Calls run side by side, and those on one file take turns.
        let mut calls: Vec<_> = step.calls().filter(|call| has_run(call)).collect();
        calls.sort_by_key(|call| call.completed);
        for call in calls {
            let start = call.started.unwrap_or_default().as_millis();
            let end = call.completed.or(step.completed).map_or(u64::MAX, |it| it.as_millis());
            self.goes_on |= call.details.background;
            match call.purpose.kind {
                ToolKind::Edit | ToolKind::Write if call.status == ToolStatus::Completed => {
                    self.add_edits(call, folder);
                }
                ToolKind::Shell => {
                    self.commands.push(start..=end);
                    self.is_opaque = true;
                }
                ToolKind::Subagent => {
                    let time = start..=if call.details.background { u64::MAX } else { end };
                    self.subagents.extend(call.details.session.clone().map(|it| (it, time)));
                    self.is_opaque |= call.details.session.is_none();
                }
                ToolKind::Host => _ = self.host_calls.insert(call.name.clone()),
                ToolKind::Other => self.is_opaque |= call.name != "todowrite",
                // One that was cut off may have done its work.
                ToolKind::Edit | ToolKind::Write => self.is_opaque |= call.failure().is_none(),
                _ => {}
            }
        }
    }

    fn add_edits(&mut self, call: &ToolCall, folder: &str) {
        let mut add = |path: &str, edit| self.edits.push((paths::absolute(folder, path), edit));
        if let Some(content) = call.purpose.content.clone() {
            // The result names the file as the server has understood the path.
            let told = call.output.split_once(" file successfully: ");
            let path = told.and_then(|it| it.1.lines().next()).unwrap_or(&call.purpose.subject);
            add(path, Edit::Write { content, creates: call.output.starts_with("Created") });
        }
        for diff in &call.details.diffs {
            match &diff.from {
                Some(from) => {
                    add(from, Edit::Untold(FileStatus::Deleted));
                    add(&diff.file, Edit::Untold(FileStatus::Added));
                }
                None => add(&diff.file, Edit::Patch(diff.clone())),
            }
        }
    }
}

fn has_run(call: &ToolCall) -> bool {
    call.status != ToolStatus::Preparing && !call.error.as_ref().is_some_and(|it| it.is_denial())
}
