//! Recognises retries, failures and bookkeeping that agents send as if they were ordinary text.

use std::time::Duration;

use agent_client_protocol_schema::v1::{ContentChunk, Meta, SessionUpdate};
use egui_agent_state::model::Timestamp;
use serde_json::Value;

use crate::content;

pub(crate) enum Sign<'a> {
    /// The model is asked again at this time. Some agents then repeat what it had said.
    Retry {
        cause: &'a str,
        at: Timestamp,
        repeats: bool,
    },
    /// The turn has failed, although it will end as if it had not. The next text says why.
    Failure,
    Mode(&'a str),
    /// Text that is not part of the conversation.
    Noise,
}

pub(crate) fn sign(update: &SessionUpdate, now: Timestamp) -> Option<Sign<'_>> {
    match update {
        SessionUpdate::SessionInfoUpdate(info) => in_meta(info.meta.as_ref()?, now),
        SessionUpdate::AgentThoughtChunk(chunk) => in_thought(chunk, now),
        SessionUpdate::AgentMessageChunk(chunk) => {
            content::text(&chunk.content)?.strip_prefix("[MODE_UPDATE] ").map(Sign::Mode)
        }
        _ => None,
    }
}

fn in_meta(meta: &Meta, now: Timestamp) -> Option<Sign<'_>> {
    let [codex, opencode] =
        ["codex", "opencode/retry"].map(|key| meta.get(key).unwrap_or(&Value::Null));
    if codex["error"]["willRetry"] == true {
        let cause =
            codex["error"]["additionalDetails"].as_str().or(codex["error"]["message"].as_str());
        Some(Sign::Retry { cause: cause.unwrap_or_default(), at: now, repeats: true })
    } else if codex["threadStatus"]["type"] == "systemError" {
        Some(Sign::Failure)
    } else {
        let at = opencode["nextRetryAt"].as_str().and_then(time).unwrap_or(now);
        Some(Sign::Retry { cause: opencode["error"]["message"].as_str()?, at, repeats: false })
    }
}

/// Gemini CLI reports a retry as a thought: `[Retry 1/10] CAUSE. Retrying in 6s...`.
fn in_thought(chunk: &ContentChunk, now: Timestamp) -> Option<Sign<'_>> {
    let text = content::text(&chunk.content)?;
    if text.starts_with("_[Stream interrupted.") {
        return Some(Sign::Noise);
    }
    let (cause, wait) =
        text.strip_prefix("[Retry ")?.split_once("] ")?.1.rsplit_once(". Retrying in ")?;
    let wait = Duration::from_secs(wait.trim_end_matches(['s', '.']).parse().unwrap_or(0));
    Some(Sign::Retry { cause, at: now + wait, repeats: true })
}

/// Gemini CLI replays its own bookkeeping as if the user or the model had said it.
pub(super) fn is_bookkeeping(text: &str) -> bool {
    let is_mark = |line: &str| {
        let mut marks = line.split_inclusive(']');
        marks.all(|it| {
            it.ends_with(']')
                && (it.starts_with("[Function Response: ") || it.starts_with("[Function Call: "))
        })
    };
    text.starts_with("<session_context>") || !text.trim().is_empty() && text.lines().all(is_mark)
}

/// Claude replays a stop as if the user had written this.
pub(super) fn is_stop(text: &str) -> bool {
    text.starts_with("[Request interrupted by user") && text.trim_end().ends_with(']')
}

/// Reads a time as RFC 3339 writes it.
pub(crate) fn time(text: &str) -> Option<Timestamp> {
    let millis = text.parse::<jiff::Timestamp>().ok()?.as_millisecond();
    u64::try_from(millis).ok().map(Timestamp::from_millis)
}
