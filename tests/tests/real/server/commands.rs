//! The output and the end of commands: long ones, stopped ones, and those in the background.

use egui_agent_state::{
    Payload,
    backend::{Reply, Request},
    model::{Body, Cut, RunError, SessionId, ShellId, ToolStatus},
};
use serde_json::json;

use super::{
    client::{Client, text, tool},
    own_folder, sandbox,
};

fn run(client: &mut Client, command: &str) -> (SessionId, ShellId) {
    let session = client.begin(Payload::Shell(command.into()));
    let shell = client.wait_for(|it| it.last_command(&session)).shell;
    (session, shell)
}

#[test]
fn a_long_output_keeps_its_end_and_marks_its_cut() {
    let (sandbox, mut client) = Client::on_new_server();
    let (session, _) = run(&mut client, "seq 1 400000");
    let run = client
        .wait_for(|it| it.last_command(&session).filter(|it| it.output.ends_with("\n400000")));
    let Cut { at, bytes: Some(bytes), .. } = run.cut.unwrap() else { panic!() };
    let whole: String = (1..=400_000).map(|number| format!("{number}\n")).collect();
    let (start, end) = run.output.split_at(at);
    assert!(whole.starts_with(start) && start.ends_with('\n') && end.starts_with("398001\n"));
    assert!(whole.len().abs_diff(run.output.len() + bytes as usize) <= 1);

    // The end is in a note to the agent, which moves from the inbox into the history.
    assert!(Client::fresh(&sandbox, &session).last_command(&session).as_ref() == Some(&run));
    client.turn(&session, text("hi"));
    assert!(Client::fresh(&sandbox, &session).last_command(&session) == Some(run));
}

#[test]
fn a_flood_is_followed_to_its_end_and_stays_when_it_is_stopped() {
    let (_sandbox, mut client) = Client::on_new_server();
    let (session, shell) = run(&mut client, "seq 1 2000000; sleep 600");
    let printed = client.wait_for(|it| {
        it.history()
            .live_output(&session, &shell)
            .filter(|it| it.ends_with("\n2000000\n"))
            .map(str::to_owned)
    });
    client.sessions_mut().kill_shell(&session, &shell);
    let run = client.wait_for(|it| it.last_command(&session).filter(|run| !run.running));
    assert!(run.output == printed);
    assert_eq!(run.cut, Some(Cut::new(0, Some(14_888_896 - printed.len() as u64))));
}

#[test]
fn a_character_across_the_end_of_a_page_stays_whole() {
    let (sandbox, mut client) = Client::on_new_server();
    let (session, shell) =
        run(&mut client, r"printf '\377'; yes 🦀€ä | head -c 1200000; sleep 600");
    let expected = format!("\u{FFFD}{}", "🦀€ä\n".repeat(120_000));
    client.until(|it| {
        it.history().live_output(&session, &shell).is_some_and(|it| it.len() >= expected.len())
    });
    assert!(client.history().live_output(&session, &shell) == Some(&expected));

    // Pages from these offsets end after each byte of a line.
    for offset in [1, 5, 8, 10, 11] {
        let read = |client: &mut Client, offset| {
            let request = Request::shell_output(sandbox.directory().into(), shell.clone(), offset);
            let Ok(Reply::ShellOutput(text, end)) = client.request(request) else { panic!() };
            (text, end)
        };
        let (first, end) = read(&mut client, offset);
        assert!(first + &read(&mut client, end).0 == expected[offset as usize + 2..], "{offset}");
    }
    client.sessions_mut().kill_shell(&session, &shell);
    client.until(|it| !it.last_command(&session).unwrap().running);
}

#[test]
fn a_stopped_command_keeps_what_it_printed() {
    let (_sandbox, mut client) = Client::on_new_server();
    let (session, shell) = run(&mut client, "echo result; sleep 600");
    client.until(|it| it.history().live_output(&session, &shell) == Some("result\n"));
    client.sessions_mut().kill_shell(&session, &shell);
    let run = client.wait_for(|it| it.last_command(&session).filter(|run| !run.running));
    assert_eq!((&*run.output, run.cut, &run.error), ("result\n", None, &Some(RunError::stop())));
    client.sessions_mut().reload(&session);
    client.turn(&session, text("hi"));
    assert_eq!(client.last_command(&session), Some(run));

    for stops_run in [false, true] {
        let session = client.begin(text("#shell:600"));
        let shell = client.wait_for(|it| it.last_call(&session)?.details.shell);
        client.until(|it| {
            it.history().live_output(&session, &shell).is_some_and(|it| !it.is_empty())
        });
        if stops_run {
            client.stop(&session)
        } else {
            client.sessions_mut().kill_shell(&session, &shell)
        }
        client.finish(&session, 1);
        let call = client.last_call(&session).unwrap();
        assert!(call.output.starts_with("tick 1\n") && call.error.unwrap().is_stop());
    }
}

#[test]
fn a_command_that_a_signal_ends_names_it() {
    let (_sandbox, mut client) = Client::on_new_server();
    let (session, _) = run(&mut client, "echo last words; kill -9 $$");
    let run = client.wait_for(|it| it.last_command(&session).filter(|run| run.error.is_some()));
    assert_eq!((&*run.output, &*run.error.unwrap().message), ("last words\n", "Killed by SIGKILL"));
}

#[test]
fn a_background_command_runs_on_and_then_has_its_exit_code() {
    let sandbox = sandbox();
    let folder = own_folder(&sandbox, "background", &[]);
    let mut client = Client::connect_to(&sandbox, sandbox.url(), &folder);
    let command = "echo up; until [ -e end ]; do sleep 0.1; done; echo \"down\">&2; exit 3";
    let prompt = tool("shell", json!({ "command": command, "background": true }));
    let [(ends, _), (stopped, shell)] = [(); 2].map(|()| {
        let session = client.converse(&prompt);
        let call = client.last_call(&session).unwrap();
        assert!(call.runs_in_background() && call.output.is_empty(), "{call:?}");
        let shell = call.details.shell.unwrap();
        client.until(|it| it.history().live_output(&session, &shell) == Some("up\n"));
        (session, shell)
    });
    assert!(Client::fresh(&sandbox, &ends).last_call(&ends).unwrap().runs_in_background());

    client.sessions_mut().kill_shell(&stopped, &shell);
    let call = client.wait_for(|it| it.last_call(&stopped).filter(|call| call.error.is_some()));
    assert_eq!((&*call.output, call.error), ("up\n", Some(RunError::stop())));

    std::fs::write(format!("{folder}/end"), "").unwrap();
    let note = client.wait_for(|it| it.messages(&ends).into_iter().find(|it| it.summary.is_some()));
    assert_eq!(note.summary.unwrap(), command);
    assert!(matches!(note.body, Body::System(text) if text.starts_with("up\ndown\n")));
    client.finish(&ends, 2);
    let call = client.last_call(&ends).unwrap();
    assert_eq!((call.status, call.details.exit), (ToolStatus::Completed, Some(3)));
    assert_eq!(call.output, "up\ndown\n");
}
