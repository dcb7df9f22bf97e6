//! What the composer can send.

use std::{fs, path::Path};

use base64::prelude::{BASE64_STANDARD, Engine};
use egui_agent_playground::scripts::LOGO;
use egui_agent_state::{
    Outgoing, Payload, SendStatus,
    backend::{ErrorKind, Reply, Request},
    model::{Attachment, Body, Delivery, ModelRef, Prompt, SessionId},
};
use serde_json::json;

use super::{
    client::{Client, text},
    model_saw, sandbox, stored, stored_prompts,
};

fn device_file(name: &str, bytes: &[u8]) -> Attachment {
    let mut file = Attachment::new(name);
    file.data = Some(bytes.into());
    file
}

#[test]
fn device_files_arrive_byte_for_byte() {
    let (sandbox, mut client) = Client::on_new_server();
    let large: Vec<u8> = (0..=255).cycle().take(5 << 20).collect();
    let files: [(&str, &[u8]); 4] = [
        ("Größe (alt).TXT", b"device-file-marker\r\nsecond line\r\n"),
        ("empty", b""),
        ("logo.PNG", LOGO.1),
        ("large.bin", &large),
    ];
    let mut prompt = Prompt::new("files");
    prompt.files = files.map(|(name, bytes)| device_file(name, bytes)).into();
    let session = client.begin(Payload::Prompt(prompt));
    client.finish(&session, 1);

    let arrived = &stored(&sandbox, &session, "user")[0]["files"];
    let (_, shown) = client.history().last_prompt(&session).unwrap();
    for (index, (name, bytes)) in files.into_iter().enumerate() {
        assert_eq!(arrived[index]["name"], name);
        assert!(arrived[index]["data"] == BASE64_STANDARD.encode(bytes), "{name}");
        assert!(shown.files[index].data.as_deref() == Some(bytes), "{name}");
    }
    assert!(model_saw(&sandbox, "device-file-marker")[0].contains(&BASE64_STANDARD.encode(LOGO.1)));
}

#[test]
fn a_mention_is_found_and_read_in_the_sessions_own_worktree() {
    let sandbox = sandbox();
    let relative = "Meine Entwürfe/Größe (alt) a%20b #1.md";
    let path = Path::new(sandbox.worktree()).join(relative);
    fs::create_dir(path.parent().unwrap()).unwrap();
    fs::write(&path, "only-in-the-second-worktree").unwrap();
    let location = json!({ "location": { "directory": sandbox.worktree() } });
    let created = sandbox.post("/api/session", &location).unwrap();
    let session = SessionId::from(created["data"]["id"].as_str().unwrap());

    let mut client = Client::connect(&sandbox);
    client.show(&session);
    let directory = client.directory_of(Some(&session)).unwrap().to_owned();
    let branch = client.wait_for(|it| it.sessions().worktree_of(&directory)?.branch.clone());
    assert_eq!(branch, "feature");
    client.until(|it| {
        let (directory, query) = (directory.clone(), "Größe (alt".into());
        let found = it.request(Request::find_files(directory, query, 10));
        let Ok(Reply::Paths(paths)) = found else { panic!("{found:?}") };
        paths.iter().any(|path| path == relative)
    });

    let mut file = Attachment::new(relative);
    file.path = Some(format!("{directory}/{relative}"));
    file.mention = Some(format!("@{relative}"));
    let mut prompt = Prompt::new(format!("🦀 @{relative}"));
    prompt.files.push(file.clone());
    client.turn(&session, Payload::Prompt(prompt));
    assert!(!model_saw(&sandbox, "only-in-the-second-worktree").is_empty());
    let shown = client.history().last_prompt(&session).unwrap().1.clone();
    assert_eq!((&shown.files[0].path, &shown.files[0].mention), (&file.path, &file.mention));

    // As after an undo: what came back can be sent again, though the file is gone.
    fs::remove_file(path).unwrap();
    client.turn(&session, Payload::Prompt(shown.clone()));
    assert_eq!(client.history().last_prompt(&session).unwrap().1, &shown);
}

#[test]
fn picks_agent_mentions_and_skills_reach_the_model() {
    let (sandbox, mut client) = Client::on_new_server();
    let catalog = client.picks().catalog(None).unwrap().clone();
    let thinker = catalog.models.iter().find(|model| model.reference.id == "thinker").unwrap();
    assert_eq!((&*thinker.provider_name, thinker.context), ("Scripted", Some(200_000)));
    assert_eq!(thinker.variants, ["low", "high"]);
    assert!(catalog.agents.iter().any(|it| it.id == "general" && it.mentionable && !it.selectable));
    assert!(catalog.skills.iter().any(|skill| skill.id == "haiku"));

    let mut model = thinker.reference.clone();
    model.variant = Some("high".into());
    client.composer_mut().pick_model(None, model);
    client.pick_agent(None, "plan".into());
    let mut prompt = Prompt::new("picks-marker @general");
    (prompt.agents, prompt.skills) = (vec!["general".into()], vec!["haiku".into()]);
    let session = client.begin(Payload::Prompt(prompt.clone()));
    client.finish(&session, 1);
    let request = &model_saw(&sandbox, "picks-marker @general")[0];
    for expected in [r#""reasoning_effort":"high""#, r#""model":"thinker""#, "five, seven and five"]
    {
        assert!(request.contains(expected), "{expected}");
    }
    assert_eq!(stored(&sandbox, &session, "assistant")[0]["agent"], "plan");
    assert_eq!(client.history().last_prompt(&session).unwrap().1, &prompt);

    client.composer_mut().pick_model(Some(&session), ModelRef::new("scripted", "thinker"));
    client.turn(&session, text("default-variant-marker"));
    assert!(!model_saw(&sandbox, "default-variant-marker")[0].contains("reasoning_effort"));
    client.turn(&session, text("nothing changes"));
    assert_eq!(stored(&sandbox, &session, "model-switched").len(), 2);
    assert_eq!(stored(&sandbox, &session, "agent-switched").len(), 1);
}

#[test]
fn a_known_command_is_expanded_and_an_unknown_one_is_text_or_comes_back() {
    let (sandbox, mut client) = Client::on_new_server();
    assert!(
        client
            .picks()
            .catalog(None)
            .unwrap()
            .commands
            .iter()
            .any(|command| command.name == "greet")
    );
    let command = |name: &str| Payload::command(name, "Jürgen");
    let session = client.begin(command("greet"));
    client.finish(&session, 1);
    client.turn(&session, text("/usr/bin/env is missing"));

    let send = client.post(&session, command("removed"), Delivery::Steer);
    client.until(|it| {
        matches!(it.sending(send).unwrap().status(), SendStatus::Failed(e) if e.kind == ErrorKind::NotFound)
    });
    assert_eq!(client.composer_mut().take_send(send), Some(command("removed")));
    let expected = ["Say hello to Jürgen.", "/usr/bin/env is missing"];
    assert_eq!(stored_prompts(&sandbox, &session), expected);
}

#[test]
fn a_shell_command_has_the_environment_and_can_be_killed() {
    let (_sandbox, mut client) = Client::on_new_server();
    client.host_mut().set_base_environment(vec![("PATH".into(), std::env::var("PATH").unwrap())]);
    client.preferences_mut().environment = vec![("GREETING".into(), "Grüß Gott".into())];
    let session = client.begin(Payload::Shell("echo $GREETING; exit 3".into()));
    let last_run = |client: &Client| match client.messages(&session).pop()?.body {
        Body::Shell(run) => Some(run),
        _ => None,
    };
    let run = client.wait_for(|it| last_run(it).filter(|run| !run.running));
    assert_eq!((&*run.output, run.exit), ("Grüß Gott\n", Some(3)));

    client.post(&session, Payload::Shell("echo läuft; sleep 600".into()), Delivery::Steer);
    let shell = client.wait_for(|it| last_run(it).filter(|run| run.running)).shell;
    client.until(|it| it.history().live_output(&session, &shell) == Some("läuft\n"));
    client.sessions_mut().kill_shell(&session, &shell);
    client.until(|it| last_run(it).is_some_and(|run| !run.running));
    client.assert_mirrors(&session);
    assert!(client.queued(&session).is_empty() && client.notices().is_empty());
}

#[test]
fn an_edited_queue_entry_keeps_its_file_and_loses_its_removed_skill() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.begin(text("#slow:2000"));
    client.until(|it| !it.answers(&session).is_empty());
    let mut prompt = Prompt::new("before the edit");
    prompt.skills.push("haiku".into());
    prompt.files.push(device_file("note.txt", b"kept-through-the-edit"));
    let id = client.enqueue(&session, prompt);

    let mut edited = client.queue().on_server(&session).next().unwrap().1.clone();
    edited.text = "after the edit".into();
    edited.skills.clear();
    let edit = |id| Outgoing::new(Payload::Prompt(edited.clone()), Delivery::Queue).replacing(id);
    client.send(Some(&session), edit(id));
    client.until(|it| it.queued(&session) == ["after the edit"]);
    let id = client.queue().on_server(&session).next().unwrap().0.id.clone();
    client.stop(&session);
    client.finish(&session, 1);
    client.queue_mut().resume(&session);
    client.finish(&session, 2);
    let request = &model_saw(&sandbox, "kept-through-the-edit")[0];
    assert!(!request.contains("five, seven and five") && !request.contains("before the edit"));

    let (_, late) = client.send(Some(&session), edit(id));
    client.until(|it| *it.sending(late).unwrap().status() == SendStatus::TooLate);
    assert_eq!(stored_prompts(&sandbox, &session), ["#slow:2000", "after the edit"]);
}

#[test]
fn a_side_question_leaves_the_history_alone_and_cancelling_ends_its_model_request() {
    let (sandbox, mut client) = Client::on_new_server();
    let session = client.converse("side-question-context");
    let before = client.messages(&session);
    let ask = |text: &str| Request::side_question(session.clone(), text.into());
    assert_eq!(client.request(ask("by the way")), Ok(Reply::Text("You said: by the way".into())));
    assert!(model_saw(&sandbox, "by the way")[0].contains("side-question-context"));
    assert!(client.request(ask("#fatal")).unwrap_err().detail.contains("refuses"));

    let ticket = client.fetch(ask("#slow:2000 cancelled-question").try_into().unwrap());
    client.until(|_| !model_saw(&sandbox, "cancelled-question").is_empty());
    drop(ticket);
    client.until(|_| {
        sandbox.model_aborts().iter().any(|it| it.to_string().contains("cancelled-question"))
    });
    client.assert_mirrors(&session);
    assert_eq!(client.messages(&session), before);
}
