//! Comments from OpenCode's web app. It lists them in a prompt's metadata, adds a sentence for
//! each to the text, and attaches the lines.

use egui_agent_state::model::{Attachment, LineComment, Prompt, decode_text};
use serde_json::Value;

use crate::wire::Fields;

/// Turns the web app's comments in a prompt into ours.
pub(super) fn adopt(prompt: &mut Prompt, json: &Value) {
    let files = json["files"].as_array().map_or(&[][..], Vec::as_slice);
    let mut taken = Vec::new();
    for entry in json["metadata"]["comments"].as_array().into_iter().flatten() {
        let Some((mut comment, sentence)) = comment(entry) else { continue };
        let Some(at) = prompt.text.rfind(&sentence) else { continue };
        let start = prompt.text[..at].strip_suffix('\n').map_or(at, str::len);
        prompt.text.replace_range(start..at + sentence.len(), "");

        let selection = &entry["selection"];
        let ending = format!("?start={}&end={}", selection["startLine"], selection["endLine"]);
        let is_its = |(file, json): (&Attachment, &Value)| {
            let name = comment.path.rsplit(['/', '\\']).next().unwrap_or_default();
            file.mention.is_none()
                && file.name == name
                && json["source"]["uri"].text().ends_with(&ending)
        };
        let own = prompt.files.iter().zip(files).position(is_its);
        let lines = own.and_then(|own| decode_text(prompt.files[own].data.as_deref()?));
        comment.lines = lines.map_or_else(|| entry["preview"].text(), Into::into);
        taken.extend(own);
        prompt.files.push(comment.to_attachment());
    }
    let mut places = 0..;
    prompt.files.retain(|_| places.next().is_none_or(|place| !taken.contains(&place)));
}

/// A comment on lines, and how the web app puts it.
fn comment(json: &Value) -> Option<(LineComment, String)> {
    let line = |name: &str| u32::try_from(json["selection"][name].count()?).ok();
    let (start, end) = (line("startLine")?, line("endLine")?);
    let (first, last) = (start.min(end), start.max(end));
    let mut comment = LineComment::new(json["path"].as_str()?, first..=last);
    comment.text = json["comment"].owned()?;
    let lines = if first == last {
        format!("line {first}")
    } else {
        format!("lines {first} through {last}")
    };
    let sentence = format!(
        "The user made the following comment regarding {lines} of {}: {}",
        comment.path, comment.text
    );
    Some((comment, sentence))
}
