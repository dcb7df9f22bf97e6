//! Entries as lines of JSON, and back.

use std::{
    collections::HashMap,
    io::{self, BufRead, Write as _},
};

use agent_client_protocol_schema::v1::{SessionUpdate, ToolCallUpdate};
use egui_agent_state::model::Timestamp;

use super::{Entry, TimedEntry, splice::Splice};

/// A shorter update to a call is always written whole.
const LARGE: usize = 512;

fn call_update(entry: &Entry) -> Option<&ToolCallUpdate> {
    let Entry::Update(update) = entry else { return None };
    if let SessionUpdate::ToolCallUpdate(update) = &**update { Some(update) } else { None }
}

/// Remembers the last large update to each call of this turn, to write the next as a difference.
#[derive(Default)]
pub(super) struct Encoder(HashMap<String, String>);

impl Encoder {
    pub fn write(&mut self, (at, entry): &TimedEntry, bytes: &mut Vec<u8>) -> io::Result<()> {
        let mut text = serde_json::to_string(entry)?;
        if let Some(update) = call_update(entry).filter(|_| text.len() >= LARGE) {
            let call = update.tool_call_id.to_string();
            if let Some(old) = self.0.insert(call.clone(), text.clone()) {
                text = serde_json::to_string(&Entry::Spliced(call, Splice::between(&old, &text)))?;
            }
        } else if matches!(entry, Entry::Ended(_)) {
            self.0.clear();
        }
        // The line break comes first, so that a write that was cut short spoils no other.
        write!(bytes, "\n[{},{text}]", at.as_millis())
    }
}

/// The lines with [`Entry::Lost`] for each that is damaged, and whether any is.
pub(super) fn decode(bytes: impl BufRead) -> io::Result<(Vec<TimedEntry>, bool)> {
    let (mut decoder, mut is_damaged) = (Decoder::default(), false);
    for line in bytes.split(b'\n') {
        let line = line?;
        if !line.is_empty() && decoder.take(&line).is_none() {
            let at = decoder.lines.last().map(|(at, _)| *at).unwrap_or_default();
            decoder.lines.push((at, Entry::Lost));
            is_damaged = true;
        }
    }
    Ok((decoder.lines, is_damaged))
}

#[derive(Default)]
struct Decoder {
    lines: Vec<TimedEntry>,
    /// The last large update to each call of this turn, and its place.
    large: HashMap<String, (String, usize)>,
}

impl Decoder {
    fn take(&mut self, line: &[u8]) -> Option<()> {
        let inside = str::from_utf8(line).ok()?.trim().strip_prefix('[')?.strip_suffix(']')?;
        let (at, mut text) = inside.split_once(',')?;
        let at = Timestamp::from_millis(at.parse().ok()?);
        let (mut entry, whole) = (serde_json::from_str(text).ok()?, &mut String::new());
        if let Entry::Spliced(call, splice) = &entry {
            *whole = splice.apply(&self.large.get(call)?.0)?;
            (entry, text) = (serde_json::from_str(whole).ok()?, whole);
        }
        if let Some(update) = call_update(&entry).filter(|_| text.len() >= LARGE) {
            let (call, place) = (update.tool_call_id.to_string(), self.lines.len());
            // Drop the output that this update replaces, which would only fill the memory.
            if let Some((_, earlier)) = self.large.insert(call, (text.into(), place))
                && let Entry::Update(earlier) = &mut self.lines[earlier].1
                && let SessionUpdate::ToolCallUpdate(earlier) = &mut **earlier
            {
                earlier.fields.content.take_if(|_| update.fields.content.is_some());
                earlier.fields.raw_output.take_if(|_| update.fields.raw_output.is_some());
            }
        } else if matches!(entry, Entry::Ended(_)) {
            self.large.clear();
        }
        self.lines.push((at, entry));
        Some(())
    }
}
