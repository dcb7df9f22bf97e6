//! What only the client has: text that is still streaming, and the output of a command that was
//! cut off. The server lists neither.

use super::{Change, Transcript};
use crate::model::{Body, Message, Part, RunError, TextPart, ToolCall, ToolStatus};

impl Transcript {
    /// Notes that whatever is streaming may have gone on unheard.
    pub(super) fn mark_gaps(&mut self) {
        for position in self.unfinished().map(|(position, _)| position).collect::<Vec<_>>() {
            if self.messages.get_mut(&position).is_some_and(mark_gaps) {
                self.log(Change::Updated(position));
            }
        }
    }
}

/// Puts a gap at the end of each streaming text, and says whether that changed any.
pub(super) fn mark_gaps(message: &mut Message) -> bool {
    let Body::Assistant(step) = &mut message.body else { return false };
    let mut changed = false;
    for part in step.streaming_texts().filter(|it| it.gaps.last() != Some(&it.text.len())) {
        part.gaps.push(part.text.len());
        changed = true;
    }
    changed
}

/// Whether a command ended in a way that makes the server forget what it printed.
pub(super) fn lost_its_output(error: Option<&RunError>, output: &str) -> bool {
    output.is_empty() && error.is_some_and(|error| error.is_stop() || error.is_interruption())
}

/// Gives a message from a snapshot what only its `local` copy has.
pub(super) fn keep_streamed(fresh: &mut Message, local: &Message) {
    match (&mut fresh.body, &local.body) {
        (Body::Assistant(fresh), Body::Assistant(local)) => {
            for parts in fresh.parts.iter_mut().zip(&local.parts) {
                match parts {
                    (Part::Text(fresh), Part::Text(local))
                    | (Part::Reasoning(fresh), Part::Reasoning(local)) => keep_text(fresh, local),
                    (Part::Tool(fresh), Part::Tool(local)) if fresh.id == local.id => {
                        keep_progress(fresh, local);
                    }
                    _ => {}
                }
            }
        }
        (Body::Shell(fresh), Body::Shell(local))
            if local.error.is_some() && lost_its_output(fresh.error.as_ref(), &fresh.output) =>
        {
            (fresh.output, fresh.cut) = (local.output.clone(), local.cut);
        }
        (Body::Compaction(fresh), Body::Compaction(local))
            if fresh.running && fresh.summary.len() < local.summary.len() =>
        {
            fresh.summary.clone_from(&local.summary);
        }
        _ => {}
    }
}

/// Text that a crash cut off stays empty on the server for good.
fn keep_text(fresh: &mut TextPart, local: &TextPart) {
    if (fresh.streaming || fresh.text.is_empty()) && fresh.text.len() <= local.text.len() {
        fresh.text.clone_from(&local.text);
        let is_gap = |gap: &&usize| fresh.streaming || **gap < local.text.len();
        fresh.gaps = local.gaps.iter().filter(is_gap).copied().collect();
    }
}

fn keep_progress(fresh: &mut ToolCall, local: &ToolCall) {
    if fresh.status < ToolStatus::Completed && fresh.details == Default::default() {
        fresh.details = local.details.clone();
    } else if local.error.is_some() && lost_its_output(fresh.error.as_ref(), &fresh.output) {
        (fresh.output, fresh.details.cut) = (local.output.clone(), local.details.cut);
    }
}
