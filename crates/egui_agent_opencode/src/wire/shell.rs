//! Commands and their ends. What a command printed is wrapped in words for the model.

use egui_agent_state::model::{Cut, RunError, ShellId, ShellRun, ToolCall, ToolStatus};
use serde_json::Value;

use super::Fields as _;

/// What a tool fails with when its process is removed.
pub(super) const REMOVED: &str = "Shell.NotFoundError";
const TIMEOUT_ADVICE: &str =
    " Retry with a larger timeout if the command is expected to take longer.";

/// How a command ended, with the last of its output.
#[derive(Default)]
pub(crate) struct Ending {
    output: String,
    cut: Option<Cut>,
    exit: Option<i64>,
    error: Option<RunError>,
}

impl Ending {
    /// `facts` has `exit`, `signal`, `timeout` and `truncated`.
    pub(super) fn read(text: &str, facts: &Value) -> Self {
        let exit = facts["exit"].as_i64();
        let verdict = match (facts["signal"].as_str(), exit) {
            _ if facts["timeout"] == true => Some("Timed out before completion".to_owned()),
            (Some(signal), _) => Some(format!("Killed by {signal}")),
            (None, code) => code.filter(|it| *it != 0).map(|it| format!("Exited with code {it}")),
        };
        let without_verdict = |verdict| text.strip_suffix(&format!("\n\n{verdict}"));
        let mut text = verdict.as_ref().and_then(without_verdict).unwrap_or(text);
        let mut cause = verdict.filter(|_| facts["timeout"] == true || exit.is_none());
        if let Some((rest, limit)) =
            text.strip_suffix(TIMEOUT_ADVICE).and_then(|text| text.rsplit_once("\n\n"))
        {
            (text, cause) = (rest, Some(limit.to_owned()));
        }
        let cut = (facts["truncated"] == true).then(|| Cut::new(0, None));
        if cut.is_some() {
            text = text.rsplit_once("\n\n[showing lines ").map_or(text, |(rest, _)| rest);
            // It may begin in the middle of a character.
            text = text.trim_start_matches(char::REPLACEMENT_CHARACTER);
        }
        let output = if text == "(no output)" { "" } else { text }.to_owned();
        Self { output, cut, exit, error: cause.map(|cause| RunError::new("killed", cause)) }
    }

    /// The server has forgotten what it printed.
    fn lost(error: RunError) -> Self {
        Self { cut: Some(Cut::new(0, None)), error: Some(error), ..Self::default() }
    }

    /// The ending of a process for which the agent got no note.
    pub(crate) fn of_process(info: &Value) -> Self {
        let (mut facts, is_late) = (info.clone(), info["status"] == "timeout");
        if let Some(facts) = facts.as_object_mut() {
            facts.extend([("timeout".into(), is_late.into()), ("truncated".into(), true.into())]);
        }
        Self::read("", &facts)
    }

    /// The process that a note to the agent is about, and how it ended.
    pub(crate) fn of_note(note: &Value) -> Option<(ShellId, Self)> {
        let facts = &note["metadata"];
        let shell = facts["shellID"].id().filter(|_| facts["source"] == "shell")?;
        let ending = match (facts["state"].as_str()?, note_text(note)?) {
            ("completed", text) => Self::read(text, facts),
            (_, "Command cancelled because the server restarted") => {
                Self::lost(RunError::interruption())
            }
            ("cancelled", _) | (_, REMOVED) => Self::lost(RunError::stop()),
            (_, cause) => Self::lost(RunError::new("killed", cause)),
        };
        Some((shell, ending))
    }

    pub(crate) fn end_call(self, call: &mut ToolCall) {
        call.status = if self.error.is_some() { ToolStatus::Failed } else { ToolStatus::Completed };
        (call.output, call.error) = (self.output, self.error);
        (call.details.exit, call.details.cut) = (self.exit, self.cut);
    }

    /// Completes a command's message, which has only the first MiB of the output and names no signal.
    pub(crate) fn complete_run(self, run: &mut ShellRun) {
        run.error = self.error;
        let Some(rest) = run.cut.and_then(|cut| cut.bytes) else { return };
        let before_end = (run.output.len() as u64 + rest).saturating_sub(self.output.len() as u64);
        // The end may have lost its last line break, and with that one byte.
        let room = usize::try_from(before_end.saturating_sub(1)).unwrap_or(usize::MAX);
        let start = &run.output[..run.output.floor_char_boundary(room)];
        let at = start.rfind('\n').map_or(start.len(), |line_end| line_end + 1);
        run.output.replace_range(at.., &self.output);
        run.cut = Some(Cut::new(at, Some(before_end - at as u64)));
    }
}

/// Whether a command's message lacks something that the note to the agent has.
pub(crate) fn needs_note(run: &ShellRun) -> bool {
    !run.running && run.error.is_none() && (run.exit.is_none() || run.cut.is_some())
}

pub(super) fn shell_run(id: &Value, json: &Value, page: &Value) -> Option<ShellRun> {
    let mut run = ShellRun::new(id.as_str()?, json["command"].as_str()?);
    run.running = json["status"] == "running";
    run.exit = json["exit"].as_i64();
    if json["status"] == "killed" {
        (run.error, run.cut) = (Some(RunError::stop()), Some(Cut::new(0, None)));
        return Some(run);
    }
    run.output = page["output"].text();
    let rest = page["size"].count().zip(page["cursor"].count());
    let rest = rest.and_then(|(size, cursor)| size.checked_sub(cursor)).filter(|rest| *rest > 0);
    run.cut = rest.map(|rest| Cut::new(run.output.len(), Some(rest)));
    Some(run)
}

/// A note's text, without the tags around the result of a command or a subagent.
pub(super) fn note_text(note: &Value) -> Option<&str> {
    let text = note["text"].as_str()?;
    let unwrapped = || {
        let tag = note["metadata"]["source"].as_str()?;
        let rest = text.strip_suffix(&format!("\n</{tag}>"))?.split_once(&format!("<{tag} "))?.1;
        // The description is the last attribute, and is not escaped.
        let end = format!("{}\">\n", note["description"].as_str().unwrap_or_default());
        Some(rest.split_once(&end)?.1)
    };
    unwrapped().or(Some(text))
}
