//! Steering, queueing, and what repeating a request does.

use egui_agent_conformance::Probe;
use egui_agent_state::{backend::*, model::*};

use super::script::{ENDLESS, Scripted};

super::cases![
    steers_come_together_and_queued_prompts_one_by_one,
    stopping_parks_the_inbox_until_an_item_is_steered,
    a_new_prompt_wakes_a_parked_inbox,
    the_queue_goes_on_after_a_failure,
    a_repeated_prompt_adds_only_an_empty_run,
    cancelling_succeeds_after_delivery_and_frees_the_id_before,
    a_command_becomes_a_prompt,
    a_queued_command_switches_the_session_on_receipt,
    attachments_are_read_on_admission,
];

fn waiting(probe: &mut Probe) -> Vec<MessageId> {
    probe.inbox().into_iter().map(|item| item.id).collect()
}

fn steers_come_together_and_queued_prompts_one_by_one(probe: &mut Probe) {
    let held = probe.hold();
    let sent = [
        probe.send("q1", Delivery::Queue),
        probe.send("s1", Delivery::Steer),
        probe.send("q2", Delivery::Queue),
        probe.send("s2", Delivery::Steer),
    ];
    assert_eq!(waiting(probe), sent);
    probe.release(held);
    probe.run_end();
    let rest = ["> s1", "> s2", "You said: s2", "> q1", "You said: q1", "> q2", "You said: q2"];
    assert_eq!(probe.outline()[2..9], rest);
    assert_eq!(waiting(probe), []);
}

fn stopping_parks_the_inbox_until_an_item_is_steered(probe: &mut Probe) {
    probe.hold();
    let (first, second) = (probe.send("q1", Delivery::Queue), probe.send("s1", Delivery::Steer));
    probe.stop();
    let session = probe.id();
    let set =
        |id: &MessageId, delivery| Request::set_delivery(session.clone(), id.clone(), delivery);
    assert_eq!(probe.refused(set(&second, Delivery::Steer)), ErrorKind::Conflict);
    probe.write(set(&second, Delivery::Queue));
    probe.wait_for(SessionEvent::DeliveryChanged(second.clone(), Delivery::Queue));
    assert_eq!(waiting(probe), [first.clone(), second.clone()]);
    assert!(!probe.is_busy());

    probe.write(set(&second, Delivery::Steer));
    probe.run_end();
    assert_eq!(probe.prompts(), ["#permission", "s1", "q1"]);
    assert_eq!(probe.refused(set(&first, Delivery::Steer)), ErrorKind::Conflict);
}

fn a_new_prompt_wakes_a_parked_inbox(probe: &mut Probe) {
    probe.send(ENDLESS, Delivery::Steer);
    probe.next_delta();
    probe.send("queued", Delivery::Queue);
    probe.send("steered", Delivery::Steer);
    probe.stop();
    probe.turn("new");
    assert_eq!(probe.prompts(), [ENDLESS, "steered", "new", "queued"]);
}

fn the_queue_goes_on_after_a_failure(probe: &mut Probe) {
    let held = probe.hold();
    probe.send("#fatal", Delivery::Queue);
    probe.send("next", Delivery::Queue);
    probe.release(held);
    assert_eq!([probe.run_end().0, probe.run_end().0], [Outcome::Failed, Outcome::Succeeded]);
    let rest = ["> #fatal", "!provider.invalid-request", "Failed", "> next", "You said: next"];
    assert_eq!(probe.outline()[3..8], rest);
}

fn a_repeated_prompt_adds_only_an_empty_run(probe: &mut Probe) {
    let id = probe.turn("first");
    probe.write(probe.prompt(&id, "changed", Delivery::Steer));
    probe.run_end();
    assert_eq!(probe.outline(), ["> first", "You said: first", "Succeeded", "Succeeded"]);
    probe.create_session();
    assert_eq!(probe.refused(probe.prompt(&id, "first", Delivery::Steer)), ErrorKind::Conflict);
}

fn cancelling_succeeds_after_delivery_and_frees_the_id_before(probe: &mut Probe) {
    let held = probe.hold();
    let id = probe.send("old", Delivery::Queue);
    let cancel = Request::cancel_inbox(probe.id(), id.clone());
    let look_up = Request::message(probe.id(), id.clone());
    probe.write(probe.prompt(&id, "repeated", Delivery::Steer));
    assert_eq!(probe.inbox()[0].content, InboxContent::User(Prompt::new("old")));
    probe.write(cancel.clone());
    probe.wait_for(SessionEvent::Cancelled(id.clone()));
    assert_eq!(probe.refused(look_up.clone()), ErrorKind::NotFound);

    probe.write(probe.prompt(&id, "new", Delivery::Queue));
    probe.release(held);
    probe.run_end();
    probe.write(cancel);
    assert!(matches!(probe.ask(look_up), Ok(Reply::Message(_))));
    assert_eq!(probe.prompts(), ["#permission", "new"]);
}

fn a_command_becomes_a_prompt(probe: &mut Probe) {
    let session = probe.id();
    let command =
        |name: &str| Request::command(session.clone(), name.into(), "Ada".into(), Delivery::Queue);
    assert_eq!(probe.refused(command("unknown")), ErrorKind::NotFound);
    probe.write(command("greet"));
    probe.run_end();
    assert_eq!(probe.prompts(), ["Say hello to Ada."]);
}

fn a_queued_command_switches_the_session_on_receipt(probe: &mut Probe) {
    assert!(probe.info().agent.is_none_or(|agent| agent == "build"));
    let held = probe.hold();
    probe.write(Request::command(probe.id(), "outline".into(), "it".into(), Delivery::Queue));
    let info = probe.info();
    assert_eq!(info.agent.as_deref(), Some("plan"));
    assert_eq!(info.model, Some(ModelRef::new("scripted", "thinker")));
    let waiting = InboxContent::User(Prompt::new("Outline it"));
    assert!(probe.inbox().iter().any(|item| item.content == waiting));
    probe.release(held);
    probe.run_end();
    let agents: Vec<_> = probe.steps().into_iter().map(|step| step.agent).collect();
    assert_eq!(agents, ["build", "plan", "plan"]);
    assert_eq!(probe.prompts(), ["#permission", "Outline it"]);
}

fn attachments_are_read_on_admission(probe: &mut Probe) {
    let (session, directory, id) = (probe.id(), probe.server.directory.clone(), probe.fresh_id());
    let with_file = |path: &str| {
        let (mut prompt, mut file) = (Prompt::new("see"), Attachment::new(path));
        file.path = Some(format!("{directory}/{path}"));
        (prompt.files, prompt.skills) = (vec![file], vec!["haiku".into()]);
        let (session, id) = (session.clone(), id.clone());
        Request::prompt(session, id, prompt, Delivery::Steer)
    };
    assert_eq!(probe.refused(with_file("missing.txt")), ErrorKind::MissingFile);
    probe.write(with_file("docs/Grüße und mehr.md"));
    probe.run_end();
    let Body::User(stored) = probe.messages().remove(0).body else { panic!("not a prompt") };
    assert_eq!(stored.files[0].data.as_deref(), Some("Grüße aus Köln.\n".as_bytes()));
    assert_eq!(stored.skills, ["haiku"]);
}
