//! Whatever a user types is a mark such as `<A7>` that is in no other text. Each send starts with
//! a new one, which names it.

use egui_agent_state::{Payload, State, backend::Request};

pub fn all(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('<').filter_map(|(at, _)| Some(&text[at..=at + text[at..].find('>')?]))
}

pub fn first(text: &str) -> Option<String> {
    all(text).next().map(String::from)
}

pub fn text_of(payload: &Payload) -> &str {
    match payload {
        Payload::Prompt(prompt) => &prompt.text,
        Payload::Command { arguments: text, .. } | Payload::Shell(text) => text,
        other => unreachable!("{other:?}"),
    }
}

pub fn of_request(request: &Request) -> Option<String> {
    match request {
        Request::Prompt { prompt, .. } => first(&prompt.text),
        Request::Command { arguments: text, .. } | Request::Shell { command: text, .. } => {
            first(text)
        }
        _ => None,
    }
}

/// All that a client still has for its user. Prompts that can only be recalled do not count.
pub fn kept_by(state: &State) -> String {
    let mut drafts =
        serde_json::from_str::<serde_json::Value>(&state.save(None)).unwrap()["drafts"].take();
    drafts["recent"].take();
    state.outbox().all().fold(drafts.to_string(), |all, send| all + text_of(send.payload()))
}
