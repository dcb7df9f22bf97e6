use std::collections::HashMap;

use egui_agent_state::{
    Link,
    backend::{Event, PageStart, SessionEvent},
    model::{Body, Part, ToolStatus},
};
use fastrand::Rng;
use serde_json::{Value, json};

use super::{Replay, traces};
use crate::{
    paging::PageQuery,
    wire::{self, Fields as _},
};

/// Replaces, removes or adds one value somewhere in `json`.
fn damage(json: &mut Value, rng: &mut Rng) {
    let size = json.as_object().map_or(json.as_array().map_or(0, Vec::len), |map| map.len());
    if size > 0 && rng.u8(..8) > 0 {
        let index = rng.usize(..size);
        match (json, rng.u8(..8)) {
            (Value::Object(map), 0) => drop(map.remove(&map.keys().nth(index).unwrap().clone())),
            (Value::Object(map), 1) => drop(map.insert("novel".into(), json!({ "type": [1] }))),
            (Value::Object(map), _) => damage(map.values_mut().nth(index).unwrap(), rng),
            (list, _) => damage(&mut list[index], rng),
        }
        return;
    }
    let odd = json!([
        null, true, -1, 0, 0.5, 1e300, -1e300, u64::MAX, 4_000_000_000_u64, "", "NaN", "session.novel",
        "file://", "data:", "Grüße 🦀", [], [null], [[]], {}, { "type": "novel" }
    ]);
    *json = rng.choice(odd.as_array().unwrap()).unwrap().clone();
}

fn truncated(text: &str, rng: &mut Rng) -> String {
    text[..text.floor_char_boundary(rng.usize(..text.len()))].to_owned()
}

#[test]
fn damaged_events_neither_panic_nor_end_the_connection() {
    let traces = traces();
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let mut replay = Replay::new();
        for mut line in rng.choice(&traces).unwrap().1.clone() {
            let frame = match rng.u8(..12) {
                0 => truncated(&line.to_string(), &mut rng),
                1..5 => {
                    damage(&mut line, &mut rng);
                    line.to_string()
                }
                _ => line.to_string(),
            };
            assert!(!super::events(&frame).is_empty(), "seed {seed}");
            replay.feed(&frame);
        }
        assert!(matches!(replay.state.link(), Link::Online), "seed {seed}");
    }
}

#[test]
fn one_bad_message_does_not_hide_its_page() {
    let lines = traces().into_iter().flat_map(|(_, lines)| lines);
    let pages: Vec<_> = lines.filter_map(|line| line["listed"].as_array().cloned()).collect();
    let query = PageQuery::new(&PageStart::Oldest, 200).unwrap();
    let read = |page: &[Value]| query.read(&json!({ "data": page }).to_string()).unwrap().messages;
    for seed in 0..1000 {
        let mut rng = Rng::with_seed(seed);
        let mut page = rng.choice(&pages).unwrap().clone();
        let mut whole = read(&page);
        let victim = rng.usize(..page.len());
        for _ in 0..rng.u8(1..4) {
            damage(&mut page[victim], &mut rng);
        }
        let mut damaged = read(&page);
        whole.remove(victim);
        damaged.remove(victim);
        assert_eq!(damaged, whole, "seed {seed}");

        let cut = truncated(&json!({ "data": page }).to_string(), &mut rng);
        assert!(query.read(&cut).is_err(), "seed {seed}: a cut page must not pass as a short one");
    }
}

#[test]
fn every_reader_takes_any_record() {
    let lines: Vec<_> = traces().into_iter().flat_map(|(_, lines)| lines).collect();
    let mut read = 0;
    for seed in 0..5000 {
        let mut rng = Rng::with_seed(seed);
        let data = &rng.choice(&lines).unwrap()["data"];
        let mut json = data.get("form").or(data.get("shell")).unwrap_or(data).clone();
        damage(&mut json, &mut rng);
        let results = [
            wire::session(&json).is_some(),
            wire::form(&json).is_some(),
            wire::permission(&json).is_some(),
            wire::listed_inbox_item(&json).is_some(),
            wire::running_shell(&json).is_some(),
            wire::model(&json, &HashMap::new()).is_some(),
            wire::agent(&json).is_some(),
            wire::skill(&json).is_some(),
        ];
        assert!(json.is_object() || !results.contains(&true), "seed {seed}");
        read += usize::from(results.contains(&true));
    }
    assert!(read > 100);
}

#[test]
fn an_unknown_event_is_a_sign_of_life_and_a_broken_known_one_asks_for_a_reload() {
    for unknown in ["session.novel", "novel.thing", "novel"] {
        assert_eq!(super::events(&json!({ "type": unknown }).to_string()), [Event::Heartbeat]);
    }
    let broken = json!({ "type": "session.text.ended", "created": 1, "data": { "text": 5 } });
    assert_eq!(super::events(&broken.to_string()), [Event::Unreadable]);
}

#[test]
fn unknown_messages_and_parts_stay_readable() {
    let message = wire::message(r#"{"id":"msg_1","type":"poll","options":["tea"]}"#);
    let Body::Unknown(unknown) = message.body else { panic!("{message:?}") };
    assert!(unknown.kind == "poll" && unknown.text.contains("tea"));

    let content = json!([{ "type": "audio", "url": "a.ogg" }, { "type": "text", "text": "hi" }]);
    let json = json!({ "id": "msg_1", "type": "assistant", "content": content });
    let Body::Assistant(step) = wire::known_message(&json).unwrap().body else { panic!() };
    let [Part::Tool(call), Part::Text(text)] = &step.parts[..] else { panic!("{step:?}") };
    assert_eq!((&*call.name, call.status, &*text.text), ("audio", ToolStatus::Completed, "hi"));
}

#[test]
fn a_message_nested_too_deeply_keeps_its_id_and_its_page() {
    let deep = format!("{}{}", "[".repeat(100_000), "]".repeat(100_000));
    let body = format!(
        r#"{{"data":[{{"id":"a","type":"user","x":{deep}}},{{"id":"b","type":"user","text":""}}]}}"#
    );
    let page = PageQuery::new(&PageStart::Oldest, 9).unwrap().read(&body).unwrap();
    assert_eq!(page.messages[0].id.as_str(), "a");
    assert!(matches!(page.messages[0].body, Body::Unknown(_)));
    assert!(matches!(page.messages[1].body, Body::User(_)));
}

#[test]
fn half_an_emoji_costs_one_character() {
    let frame = r#"{"type":"session.renamed","created":1,
        "data":{"sessionID":"s","title":"\udd80 \ud83e\udd80 \\ud83e ä\n\ud83e"}}"#;
    let [Event::Session(_, _, SessionEvent::Renamed(title))] = &super::events(frame)[..] else {
        panic!("unreadable")
    };
    assert_eq!(title, "\u{FFFD} 🦀 \\ud83e ä\n\u{FFFD}");

    let pieces = [r"\", r"\u", r"\ud83e", r"\udd80", "d8", "ä", "🦀", "+"];
    for seed in 0..2000 {
        let mut rng = Rng::with_seed(seed);
        let text: String = (0..6).map(|_| rng.choice(pieces).unwrap()).collect();
        assert!(wire::parse(&format!("\"{text}\"")).is_none_or(|json| json.owned().is_some()));
    }
}
