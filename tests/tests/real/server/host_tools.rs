//! The host's tools, instructions and context, judged by what reaches the model.

use std::time::Duration;

use egui_agent_playground::scripts::LOGO;
use egui_agent_sandbox::Sandbox;
use egui_agent_state::{
    Link,
    drafts::Submitted,
    model::{
        AskKind, Body, Decision, Delivery, Part, PermissionKind, SessionId, ToolKind, ToolResult,
    },
    tools::{Call, Tool},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{
    client::{Client, text, tool},
    model_saw, own_folder, own_project, sandbox,
};

/// Adds a circle to the drawing.
#[derive(Deserialize, JsonSchema)]
struct AddCircle {
    radius: f32,
    #[serde(default)]
    #[expect(dead_code, reason = "only its check is tested")]
    layer: u8,
}

/// Looks at the drawing.
#[derive(Deserialize, JsonSchema)]
struct Look;

fn host(sandbox: &Sandbox, directory: &str) -> Client {
    let mut client = Client::connect_to(sandbox, sandbox.url(), directory);
    client.host_mut().add_tool(Tool::new::<AddCircle>("add_circle"));
    client.host_mut().add_tool(Tool::new::<Look>("look").read_only());
    client
}

fn add(radius: u8) -> egui_agent_state::Payload {
    text(&tool("add_circle", json!({ "radius": radius })))
}

#[track_caller]
fn next_look(client: &mut Client) -> Call<Look> {
    client.wait_for(|it| it.host_mut().next_call())
}

/// Has the model look, answers with `marker`, and checks that the model got it.
#[track_caller]
fn look(sandbox: &Sandbox, client: &mut Client, session: &SessionId, marker: &str) {
    client.post(session, text("#tool look"), Delivery::Steer);
    next_look(client).reply(marker);
    client.until(|it| !model_saw(sandbox, marker).is_empty() && !it.sessions().is_busy(session));
}

#[test]
fn a_call_is_allowed_runs_once_and_has_a_card_with_its_result() {
    let sandbox = sandbox();
    let mut client = host(&sandbox, &own_project(&sandbox, "tools-call"));
    let session = client.begin(add(7));
    let ask = client.next_ask(&session);
    assert!(
        matches!(&ask.kind, AskKind::Permission(it) if it.arguments == Some(json!({ "radius": 7 })))
    );
    assert!(client.host_mut().next_call::<AddCircle>().is_none());
    client.decide(&ask.id, Decision::Once);
    let call: Call<AddCircle> = client.wait_for(|it| it.host_mut().next_call());
    assert_eq!((call.arguments().radius, call.session()), (7.0, &session));
    client.until(|it| it.last_call(&session).is_some_and(|it| it.purpose.kind == ToolKind::Host));
    // It is late by several of the client's timeouts.
    for _ in 0..3 {
        std::thread::sleep(Duration::from_secs(4));
        client.flush();
    }
    call.reply("Circle no. 41");
    client.wait_for_runs(&session, 1);
    assert!(model_saw(&sandbox, "Circle no. 41")[0].contains("Adds a circle to the drawing."));
    assert!(client.host_mut().next_call::<AddCircle>().is_none());

    let card =
        |client: &Client| client.last_call(&session).map(|it| (it.name, it.input, it.output));
    let whole = Some(("add_circle".into(), json!({ "radius": 7 }), "Circle no. 41".into()));
    assert_eq!(card(&client), whole);
    client.sessions_mut().reload(&session);
    client.show(&session);
    assert_eq!(card(&client), whole);

    client.post(&session, text("#tool look"), Delivery::Steer);
    next_look(&mut client).reply(ToolResult::image("image/png", LOGO.1));
    client.wait_for_runs(&session, 2);
    assert!(
        model_saw(&sandbox, "Circle no. 41").last().unwrap().contains("data:image/png;base64,")
    );
    assert_eq!(client.last_call(&session).unwrap().files[0].data.as_deref(), Some(LOGO.1));
}

#[test]
fn a_denial_bad_arguments_and_a_dropped_call_reach_the_model_as_errors() {
    let sandbox = sandbox();
    let directory = own_project(&sandbox, "tools-errors");
    let mut client = host(&sandbox, &directory);
    let session = client.begin(add(1));
    let ask = client.next_ask(&session);
    client.decide(&ask.id, Decision::Deny(Some("Use a square 77.".into())));
    client.wait_for_runs(&session, 1);
    assert!(!model_saw(&sandbox, "denied this call. Use a square 77.").is_empty());
    let mut later = Client::connect_to(&sandbox, sandbox.url(), &directory);
    later.show(&session);
    for client in [&client, &later] {
        let error = client.last_call(&session).unwrap().error.unwrap();
        assert_eq!((error.is_denial(), &*error.message), (true, "Use a square 77."));
    }

    for (runs, arguments, field) in [
        (2, json!({ "radius": "big" }), "radius"),
        (3, json!({ "radius": 1, "layer": 999 }), "layer"),
    ] {
        client.post(&session, text(&tool("add_circle", arguments)), Delivery::Steer);
        client.wait_for_runs(&session, runs);
        let request: serde_json::Value =
            model_saw(&sandbox, "square 77").pop().unwrap().parse().unwrap();
        let told = request["messages"].as_array().unwrap().iter().rfind(|it| it["role"] == "tool");
        assert!(told.unwrap().to_string().contains(field), "{told:?}");
    }
    assert!(client.host_mut().next_call::<AddCircle>().is_none());

    client.post(&session, text("#tool look"), Delivery::Steer);
    drop(next_look(&mut client));
    client.wait_for_runs(&session, 4);
    assert!(model_saw(&sandbox, "square 77").last().unwrap().contains("without an answer"));
}

#[test]
fn stop_cancels_a_call_and_withdraws_its_request() {
    let sandbox = sandbox();
    let mut client = host(&sandbox, &own_project(&sandbox, "tools-stop"));
    let session = client.begin(text("#tool look"));
    let call = next_look(&mut client);
    client.stop(&session);
    client.until(|it| call.is_cancelled() && !it.sessions().is_busy(&session));
    call.reply("too late");
    assert!(client.last_call(&session).unwrap().error.unwrap().is_stop());

    client.post(&session, add(2), Delivery::Steer);
    client.next_ask(&session);
    client.stop(&session);
    client
        .until(|it| it.asks_within(&session).next().is_none() && !it.sessions().is_busy(&session));
    look(&sandbox, &mut client, &session, "after two stops");
}

#[test]
fn two_hosts_keep_their_calls_apart_and_refuse_other_sessions() {
    let sandbox = sandbox();
    let directory = own_project(&sandbox, "tools-two");
    let mut hosts = [(); 2].map(|()| host(&sandbox, &directory));
    let sessions = hosts.each_mut().map(|client| client.converse("two hosts"));
    // A model sees both groups of tools, and may try the wrong one first.
    let try_each = "for (const group of Object.keys(tools).filter(it => it.startsWith('app_'))) \
        { try { return await tools[group].look({}) } catch (error) { console.log(error.message) } }";
    let prompt = || text(&tool("execute", json!({ "code": try_each })));
    for (index, session) in sessions.iter().enumerate() {
        let [first, second] = &mut hosts;
        let (own, other) = if index == 0 { (first, second) } else { (second, first) };
        own.post(session, prompt(), Delivery::Steer);
        let call: Call<Look> = own.wait_for(|own| {
            other.flush();
            assert!(other.host_mut().next_call::<Look>().is_none());
            own.host_mut().next_call()
        });
        call.reply(format!("from host {index}"));
        own.wait_for_runs(session, 2);
        assert!(!model_saw(&sandbox, &format!("from host {index}")).is_empty());
    }

    let mut stranger = Client::connect_to(&sandbox, sandbox.url(), &directory);
    let session = stranger.begin(text("stranger 19 #tool look"));
    stranger.until(|it| {
        for host in &mut hosts {
            host.flush();
            assert!(host.host_mut().next_call::<Look>().is_none());
        }
        it.answers(&session).contains("Done.")
    });
    assert!(model_saw(&sandbox, "stranger 19").pop().unwrap().contains("has not prompted this"));
}

#[test]
fn tools_come_and_go_and_reach_subagents_and_a_second_worktree() {
    let sandbox = Sandbox::start().unwrap();
    let mut client = host(&sandbox, sandbox.directory());
    let session = client.begin(text("#subagent #tool look"));
    let call = next_look(&mut client);
    assert_ne!(*call.session(), session);
    call.reply("for the subagent");
    client.wait_for_runs(&session, 1);

    let made =
        sandbox.post("/api/session", &json!({ "location": { "directory": sandbox.worktree() } }));
    let elsewhere = SessionId::from(made.unwrap()["data"]["id"].as_str().unwrap());
    client.show(&elsewhere);
    look(&sandbox, &mut client, &elsewhere, "in the worktree");

    client.host_mut().remove_tool("look");
    client.host_mut().add_tool(Tool::new::<Look>("peek").read_only());
    client.post(&session, text("#tool peek"), Delivery::Steer);
    next_look(&mut client).reply("peeked");
    client.wait_for_runs(&session, 2);
    assert!(!model_saw(&sandbox, "peeked").is_empty());
}

#[test]
fn tools_come_back_after_a_reload_and_a_restart() {
    let mut sandbox = Sandbox::start().unwrap();
    let mut client = host(&sandbox, sandbox.directory());
    let session = client.converse("hello");
    sandbox.post("/api/location/reload", &json!({})).unwrap();
    std::thread::sleep(Duration::from_millis(500));
    look(&sandbox, &mut client, &session, "after the reload");

    client.post(&session, text("#tool look"), Delivery::Steer);
    let call = next_look(&mut client);
    sandbox.restart().unwrap();
    client.until(|it| {
        call.is_cancelled() && *it.link() == Link::Online && !it.sessions().is_busy(&session)
    });
    look(&sandbox, &mut client, &session, "after the restart");
}

#[test]
fn a_conversation_goes_on_with_the_same_tools_after_the_host_restarts() {
    let sandbox = sandbox();
    let directory = own_project(&sandbox, "tools-restart");
    let mut first = host(&sandbox, &directory);
    let session = first.converse("before the host's restart");
    look(&sandbox, &mut first, &session, "seen by the first");
    let script = first.parts(&session).into_iter().find_map(|part| match part {
        Part::Tool(call) => call.details.script,
        _ => None,
    });
    drop(first);
    // Its socket closes on another thread.
    std::thread::sleep(Duration::from_secs(1));

    let mut second = host(&sandbox, &directory);
    second.show(&session);
    second.post(
        &session,
        text(&tool("execute", json!({ "code": script.unwrap() }))),
        Delivery::Steer,
    );
    next_look(&mut second).reply("seen by the second");
    second.wait_for_runs(&session, 3);
    assert!(!second.messages(&session).iter().any(|it| matches!(it.body, Body::System(_))));

    // A real change is told to the model, and the user is spared it.
    second.host_mut().remove_tool("add_circle");
    second.turn(&session, text("with fewer tools"));
    second.assert_mirrors(&session);
    let notes =
        second.messages(&session).into_iter().filter(|it| matches!(it.body, Body::System(_)));
    assert_eq!(notes.map(|it| it.summary).collect::<Vec<_>>(), [None]);
}

#[test]
fn the_user_is_asked_once_where_opencode_asks_too() {
    let sandbox = sandbox();
    let rules = json!({ "permissions": [{ "action": "app_*", "resource": "*", "effect": "ask" }] });
    let directory = own_folder(&sandbox, "tools-ask", &[("opencode.json", &rules.to_string())]);
    let mut client = host(&sandbox, &directory);
    let session = client.begin(add(3));
    let ask = client.next_ask(&session);
    assert!(ask.id.as_str().starts_with("per"), "{ask:?}");
    assert!(matches!(&ask.kind, AskKind::Permission(it) if it.kind == PermissionKind::HostTool));
    client.decide(&ask.id, Decision::Once);
    client.wait_for(|it| it.host_mut().next_call::<AddCircle>()).reply("Added");
    client.wait_for_runs(&session, 1);
}

#[test]
fn instructions_and_context_reach_the_model() {
    let (sandbox, mut client) = Client::on_new_server();
    client.host_mut().set_instructions("This app draws 512 shapes.");
    client.host_mut().set_context("selection", "Selected: sun", "Größe 260");
    client.draft_mut(None).type_over(0..0, "context 512");
    let Submitted::Sent(session) = client.composer_mut().submit(None, false) else {
        panic!("not sent")
    };
    client.show(&session);
    client.wait_for_runs(&session, 1);
    let told = model_saw(&sandbox, "context 512").pop().unwrap();
    for text in ["This app draws 512 shapes.", "Selected: sun", "Größe 260"] {
        assert!(told.contains(text), "{text}");
    }
    client.host_mut().set_instructions("");
    client.turn(&session, text("without"));
    let entries = sandbox.get(&format!("/api/experimental/session/{session}/instructions/entries"));
    assert_eq!(entries.unwrap()["data"], json!([]));
}
