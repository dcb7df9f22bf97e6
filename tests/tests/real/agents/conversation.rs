//! What a user does in a session.

use std::fs;

use egui_agent_playground::scripts::LOGO;
use egui_agent_sandbox::Agent::{Claude, Codex, Gemini, OpenCode, Vibe};
use egui_agent_state::{
    Payload,
    backend::{Capability, Limit, Reply, Request},
    model::{
        AskKind, Attachment, Body, Delivery, FieldKind, Outcome, Part, Prompt, SessionId, ToolKind,
    },
};
use serde_json::json;

use super::{Rig, allow_all, answer, last_outcome};
use crate::server::client::{Client, text};

pub fn asks_edits_stops_and_queues(rig: &Rig) {
    let client = &mut rig.client();
    let session = &client.converse("Grüße");
    assert_eq!(client.answers(session), "You said: Grüße");
    assert_eq!(client.prompts(session), ["Grüße"]);

    let approved = rig.sandbox.directory.join("approved.txt");
    for allows in [false, true] {
        let runs = client.runs(session);
        client.say(session, "#permission");
        let ask = client.next_ask(session);
        let AskKind::Permission(permission) = &ask.kind else { panic!("{ask:?}") };
        assert!(permission.command.as_ref().unwrap().contains("touch approved.txt"), "{ask:?}");
        assert!(permission.options.iter().all(|it| it.reach.is_some()), "{ask:?}");
        answer(client, &ask, allows);
        client.finish(session, runs + 1);
        let call = client.last_call(session).unwrap();
        assert_eq!(approved.exists(), allows);
        assert_eq!(
            call.error.as_ref().map(|it| it.is_denial()),
            (!allows).then_some(true),
            "{call:?}"
        );
    }

    allow_all(client, session, "#shell:2");
    let call = client.last_call(session).unwrap();
    assert!(call.purpose.kind == ToolKind::Shell && call.output.contains("tick 2"), "{call:?}");

    allow_all(client, session, "#edit");
    let call = client.last_call(session).unwrap();
    let edited = fs::read_to_string(rig.sandbox.directory.join("src/main.rs")).unwrap();
    let added = edited.lines().find(|line| line.contains("//")).unwrap();
    let [diff] = &call.details.diffs[..] else { panic!("{call:?}") };
    assert!(
        diff.file.ends_with("src/main.rs") && diff.patch.contains(&format!("+{added}")),
        "{diff:?}"
    );

    let before = client.prompts(session).len();
    client.say(session, "#slow:3000");
    client.until(|it| it.answers(session).contains("word3 "));
    let queued = ["one", "two", "three"];
    queued.iter().for_each(|text| _ = client.enqueue(session, Prompt::new(*text)));
    client.stop(session);
    client.until(|it| !it.sessions().is_busy(session));
    assert_eq!(last_outcome(client, session), Some(Outcome::Interrupted));
    assert!(client.queue().is_paused(session) && client.queued(session) == queued);
    client.queue_mut().resume(session);
    client.until(|it| it.answers(session).ends_with("three") && !it.sessions().is_busy(session));
    assert_eq!(client.prompts(session)[before + 1..], queued);
    assert_eq!(client.answers(session).matches("You said").count(), 4);
    client.assert_mirrors(session);

    client.say(session, "#slow:30");
    client.until(|it| it.answers(session).matches("word3 ").count() == 2);
    let runs = client.runs(session);
    client.say(session, "steered");
    client.until(|it| it.answers(session).ends_with("steered") && !it.sessions().is_busy(session));
    // Codex breaks its response off for a steer, and Claude takes it after the response. The
    // others get it after their turn.
    let steers = matches!(rig.agent, Claude | Codex);
    assert_eq!(client.answers(session).contains("word30"), rig.agent != Codex);
    assert_eq!(client.connection().has_limit(Limit::NoSteering), !steers);
    assert_eq!(client.runs(session) - runs, if steers { 1 } else { 2 });

    allow_all(client, session, "#fatal");
    assert_eq!(last_outcome(client, session), Some(Outcome::Failed));
    assert!(
        format!("{:?}", client.messages(session).last()).contains("The scripted model refuses")
    );
}

pub fn offers_what_the_agent_has(rig: &Rig) {
    let client = &mut rig.client();
    let session = &client.converse("#think:2");
    let is_thought = |it: &Part| matches!(it, Part::Reasoning(it) if it.text.contains("thought2"));
    assert!(client.parts(session).iter().any(is_thought));
    client.until(|it| it.sessions().get(session).is_some_and(|it| it.context.is_some()));
    assert!(!client.sessions().get(session).unwrap().title.is_empty());

    let (mut prompt, mut image) = (Prompt::new("Look"), Attachment::new(LOGO.0));
    (image.mime, image.data) = ("image/png".into(), Some(LOGO.1.into()));
    let mut notes = Attachment::new("notes.txt");
    (notes.mime, notes.data) = ("text/plain".into(), Some("Grüße 4711".as_bytes().into()));
    prompt.files = vec![image, notes];
    client.turn(session, Payload::Prompt(prompt));
    assert!(rig.model_saw("4711").iter().any(|request| request.contains("image/png")));

    let found = client.request(Request::find_files(String::new(), "util".into(), 5));
    assert_eq!(found, Ok(Reply::Paths(vec!["src/util.rs".into()])));

    if matches!(rig.agent, Claude | Codex | Vibe) {
        allow_all(client, session, "#tool plan");
        let has_plan = |it: &Part| matches!(it, Part::Tool(it) if it.details.todos.len() == 3);
        assert_eq!(client.parts(session).iter().filter(|it| has_plan(it)).count(), 1);
    }
    if rig.agent != Gemini {
        fill_in_a_form(rig, client, session);
    }
    run_a_command(rig, client, session);
    pick(client, session);

    assert_eq!(client.supports(Capability::Fork), rig.agent != Gemini);
    assert_eq!(
        client.connection().has_limit(Limit::NoDeleting),
        matches!(rig.agent, Gemini | Vibe)
    );
    assert_eq!(client.sessions().iter().count(), 1, "a session that nobody made is listed");
}

fn fill_in_a_form(rig: &Rig, client: &mut Client, session: &SessionId) {
    let runs = client.runs(session);
    client.say(session, "#question");
    let ask = client.next_ask(session);
    let AskKind::Form(form) = &ask.kind else { panic!("{ask:?}") };
    let answers = form.fields.iter().filter_map(|field| {
        let value = &field.options.first()?.value;
        let is_list = field.kind == FieldKind::MultiSelect;
        Some((field.key.clone(), if is_list { json!([value]) } else { json!(value) }))
    });
    client.answer_form(&ask.id, answers.collect());
    client.finish(session, runs + 1);
    assert_eq!(last_outcome(client, session), Some(Outcome::Succeeded));
    let told = rig.model_saw("#question");
    let mentions = |request: &String| request.matches(&form.fields[0].options[0].label).count();
    assert!(told.iter().map(mentions).max() >= Some(2), "the answer did not reach the model");
}

fn run_a_command(rig: &Rig, client: &mut Client, session: &SessionId) {
    let (name, answer) = match rig.agent {
        OpenCode => ("compact", "Objective"),
        Gemini => ("about", "Version"),
        Codex => ("status", "Model"),
        Claude => ("context", "Context Usage"),
        Vibe => ("log", "Log"),
    };
    assert!(
        client.picks().catalog(Some(session)).unwrap().commands.iter().any(|it| it.name == name)
    );
    client.turn(session, Payload::command(name, ""));
    let last_turn = client.messages(session).into_iter().rev().take(3);
    assert!(format!("{:?}", last_turn.collect::<Vec<_>>()).contains(answer));
}

fn pick(client: &mut Client, session: &SessionId) {
    let catalog = client.picks().catalog(Some(session)).unwrap().clone();
    let mode = catalog.agents.last().unwrap().id.clone();
    assert_ne!(client.agent(Some(session)).as_ref(), Some(&mode));
    let present = client.picks().model(Some(session)).unwrap();
    let model =
        catalog.models.iter().map(|it| &it.reference).find(|it| it.id != present.id).unwrap();
    client.pick_agent(Some(session), mode.clone());
    client.composer_mut().pick_model(Some(session), model.clone());
    let switch = catalog.options.iter().find(|option| option.choices.is_empty());
    switch.iter().for_each(|it| {
        client.composer_mut().pick_option(Some(session), it.id.clone(), "true".into())
    });
    client.post(session, text("picked"), Delivery::Steer);
    client.until(|it| it.answers(session).ends_with("picked") && !it.sessions().is_busy(session));
    let mut steps = client.messages(session).into_iter().rev().map(|message| message.body);
    let step =
        steps.find_map(|it| if let Body::Assistant(it) = it { Some(it) } else { None }).unwrap();
    assert_eq!((step.agent, step.model.map(|it| it.id)), (mode, Some(model.id.clone())));
    let options = &client.sessions().get(session).unwrap().options;
    assert!(switch.is_none_or(|it| options[&it.id] == "true"));
}
