//! Slow links and broken streams.

use std::time::Duration;

use egui_agent_playground::scripts::numbered;
use egui_agent_state::{
    Link, Load, Payload, SendStatus,
    model::{Attachment, Delivery, Part, Prompt, SessionId, TextPart},
};
use serde_json::json;

use super::{
    client::{Client, text},
    proxy::{Fault, Proxy},
    sandbox,
};

/// Whenever the link has moved `bytes`, one second passes. The stream needs a sign of life in it.
fn tick(client: &mut Client, proxy: &Proxy, bytes: usize, heartbeat: impl Fn()) {
    if proxy.trickle(bytes) {
        client.skip(Duration::from_secs(1));
        heartbeat();
    }
}

#[test]
fn four_megabytes_go_up_at_50_and_come_down_at_100_kilobytes_a_second() {
    let sandbox = sandbox();
    let proxy = Proxy::to(&sandbox);
    let mut client = Client::connect_to(&sandbox, proxy.url(), sandbox.directory());
    let session = client.converse("hi");
    let heartbeat = || {
        let (path, body) = (format!("/api/session/{session}"), json!({ "title": "Slow" }));
        sandbox.call("PATCH", &path, Some(&body)).unwrap();
    };
    let mut file = Attachment::new("large.txt");
    file.data = Some("Many words.\n".repeat(350_000).into_bytes().into());
    let mut prompt = Prompt::new("read this");
    prompt.files.push(file);
    proxy.once("POST", "/prompt", Fault::Slow);
    let send = client.post(&session, Payload::Prompt(prompt), Delivery::Steer);
    client.until(|it| {
        tick(it, &proxy, 50_000, heartbeat);
        it.sending(send).inspect(|it| assert_eq!(*it.status(), SendStatus::Underway)).is_none()
    });

    let proxy = Proxy::to(&sandbox);
    let mut fresh = Client::connect_to(&sandbox, proxy.url(), sandbox.directory());
    proxy.always("GET", "/message?limit=50", Fault::Slow);
    fresh.until(|it| {
        tick(it, &proxy, 100_000, heartbeat);
        it.open(&session);
        assert_eq!(*it.link(), Link::Online);
        let load = it.transcript(&session).unwrap().load();
        assert!(!matches!(load, Load::Failed(_)), "{load:?}");
        *load == Load::Ready
    });
}

fn streaming(client: &Client, session: &SessionId) -> Option<TextPart> {
    match client.parts(session).pop()? {
        Part::Text(part) if part.streaming => Some(part),
        _ => None,
    }
}

#[test]
fn text_that_streamed_unheard_is_a_gap_until_the_text_ends() {
    let sandbox = sandbox();
    let proxy = Proxy::to(&sandbox);
    let mut client = Client::connect_to(&sandbox, proxy.url(), sandbox.directory());
    let session = client.begin(text("#slow:3000"));
    client.until(|it| it.answers(&session).contains("word3"));
    proxy.cut_streams();
    client.offline_error();
    let before = streaming(&client, &session).unwrap();
    assert!(before.gaps.is_empty());
    let after = client.wait_for(|it| streaming(it, &session).filter(|it| it.text != before.text));
    assert_eq!(after.gaps, [before.text.len()]);

    let mut late = Client::fresh(&sandbox, &session);
    let joined = late.wait_for(|it| streaming(it, &session).filter(|it| !it.text.is_empty()));
    assert_eq!(joined.gaps, [0]);

    client.stop(&session);
    client.finish(&session, 1);
    let Some(Part::Text(whole)) = client.parts(&session).pop() else { panic!() };
    assert!(whole.gaps.is_empty() && numbered("word", 3000).starts_with(&whole.text));
}
