//! Comments on lines, ours and those of OpenCode's web app.

use egui_agent::model::{Body, LineComment, Prompt, SessionId};
use serde_json::json;

use super::client::Client;

fn newest_prompt(client: &Client, session: &SessionId) -> Prompt {
    let mut bodies = client.messages(session).into_iter().rev().map(|it| it.body);
    bodies.find_map(|it| if let Body::User(it) = it { Some(it) } else { None }).unwrap()
}

#[test]
fn a_comment_reaches_the_model_with_its_lines_and_comes_back_as_one() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.converse("first");
    let mut comment = LineComment::new("src/util.rs", 2..=3);
    (comment.lines, comment.text) = ("let zwölf = 12;\n    a + b\n".into(), "Why twelve?".into());
    client.draft_mut(Some(&session)).add_chip((&comment).into());
    client.composer_mut().submit(Some(&session), false);
    client.finish(&session, 2);

    let told = sandbox
        .model_requests()
        .iter()
        .map(ToString::to_string)
        .find(|it| it.contains("Why twelve?"))
        .unwrap();
    assert!(
        told.contains("lines 2-3 of src/util.rs") && told.contains("let zwölf = 12;"),
        "{told}"
    );
    let prompt = newest_prompt(&Client::fresh(&sandbox, &session), &session);
    assert_eq!(prompt.files.iter().map(|it| it.comment()).collect::<Vec<_>>(), [Some(comment)]);
}

#[test]
fn a_comment_from_the_web_app_shows_as_one() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.converse("first");
    let selection = json!({ "startLine": 2, "startChar": 0, "endLine": 3, "endChar": 0 });
    let as_the_web_app_sends_it = json!({
        "text": "Look.\nThe user made the following comment regarding lines 2 through 3 of src/util.rs: Too short",
        "files": [{ "uri": format!("file://{}/src/util.rs?start=2&end=3", sandbox.directory()), "name": "util.rs" }],
        "metadata": {
            "displayText": "Look.",
            "comments": [{ "path": "src/util.rs", "selection": selection, "comment": "Too short", "origin": "review" }],
        },
    });
    sandbox.post(&format!("/api/session/{session}/prompt"), &as_the_web_app_sends_it).unwrap();
    client.finish(&session, 2);
    let prompt = newest_prompt(&client, &session);
    assert_eq!((&*prompt.text, prompt.files.len()), ("Look.", 1));
    let comment = prompt.files[0].comment().unwrap();
    assert_eq!((comment.place(), &*comment.text), ("src/util.rs:2-3".into(), "Too short"));
    assert_eq!(comment.lines, "pub fn add(a: u32, b: u32) -> u32 {\n    a + b\n");
}
