//! What a killed server leaves behind is interrupted, not finished and not running.

use egui_agent_sandbox::Sandbox;
use egui_agent_state::{
    Payload,
    model::{Body, Delivery, RunError, SessionId},
};
use serde_json::json;

use super::{
    client::{Client, text, tool},
    model_saw,
};

fn first_step_is_interrupted(client: &Client, session: &SessionId) -> bool {
    let step = client.messages(session).into_iter().find_map(|message| match message.body {
        Body::Assistant(step) => Some(step),
        _ => None,
    });
    step.is_some_and(|it| it.completed.is_some() && it.error == Some(RunError::interruption()))
}

#[test]
fn runs_tools_and_commands_of_a_killed_server_are_interrupted_in_any_client() {
    let mut sandbox = Sandbox::start().unwrap();
    let mut client = Client::connect(&sandbox);
    let asking = client.begin(text("#permission"));
    client.next_ask(&asking);
    let writing = client.begin(text("#slow:2000"));
    client.until(|it| it.answers(&writing).contains("word3"));
    // These outlive the server, and end with its folder.
    let waits = "echo begun; while [ -e \"$PWD/README.md\" ]; do sleep 1; done";
    let background =
        client.converse(&tool("shell", json!({ "command": waits, "background": true })));
    let command = client.begin(Payload::Shell(waits.into()));
    let shell = client.wait_for(|it| it.last_command(&command)).shell;
    client.until(|it| it.history().live_output(&command, &shell) == Some("begun\n"));

    sandbox.restart().unwrap();
    let sessions = [&asking, &writing, &background, &command];
    let all_interrupted = |it: &mut Client| {
        let errors = [
            it.last_call(&asking).unwrap().error,
            it.last_call(&background).unwrap().error,
            it.last_command(&command).unwrap().error,
        ];
        errors.iter().all(|error| *error == Some(RunError::interruption()))
            && [&asking, &writing].iter().all(|session| first_step_is_interrupted(it, session))
            && sessions
                .iter()
                .flat_map(|session| it.messages(session))
                .all(|it| !it.is_unfinished())
    };
    let check_fresh_client = || {
        let mut fresh = Client::connect(&sandbox);
        sessions.iter().for_each(|session| fresh.show(session));
        assert!(all_interrupted(&mut fresh));
    };
    client.until(all_interrupted);
    client.until(|it| it.asks_within(&asking).count() == 0);
    assert_eq!(client.last_command(&command).unwrap().output, "begun\n");
    assert!(client.answers(&writing).starts_with("word1 word2 word3"));
    check_fresh_client();

    // The next run makes the server close them, in its own way.
    client.turn(&asking, text("again"));
    client.post(&writing, text("again"), Delivery::Steer);
    client.wait_for_runs(&writing, 1);
    assert!(all_interrupted(&mut client));
    check_fresh_client();
}

#[test]
fn a_run_that_waited_for_its_model_is_interrupted_and_can_be_forked() {
    let mut sandbox = Sandbox::start().unwrap();
    let mut client = Client::connect(&sandbox);
    let session = client.begin(text("#silent"));
    client.until(|_| !model_saw(&sandbox, "#silent").is_empty());
    assert_eq!(Client::fresh(&sandbox, &session).messages(&session).len(), 1);

    sandbox.restart().unwrap();
    client.until(|it| it.messages(&session).len() == 2);
    let [prompt, end] = &client.messages(&session)[..] else { panic!() };
    assert!(matches!(&end.body, Body::Idle(end) if end.error == Some(RunError::interruption())));
    assert_eq!(Client::fresh(&sandbox, &session).messages(&session)[1], *end);

    client.fork_after(&session, &prompt.id);
    client.until(|it| it.sessions().iter().count() == 2);
}
