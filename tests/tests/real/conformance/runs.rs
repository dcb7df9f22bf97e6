//! Steps, tools, retries and stopping.

use egui_agent_conformance::{Probe, reply};
use egui_agent_playground::scripts;
use egui_agent_state::{backend::*, model::*};

use super::script::{ENDLESS, Scripted};

super::cases![
    a_turn_streams_what_it_stores,
    a_list_lacks_open_text_and_stopping_keeps_it,
    tools_report_their_results,
    a_list_lacks_the_details_of_a_running_tool,
    a_subagent_is_a_child_that_is_deleted_with_its_parent,
    stopping_a_parent_stops_its_subagent,
    a_retry_starts_the_same_step_again,
    stopping_a_retry_leaves_its_step_unfinished_until_the_next,
    a_cut_answer_fails_and_is_continued,
    picks_apply_to_the_next_step,
    a_bad_model_fails_without_a_step,
    a_side_question_leaves_a_busy_session_alone,
    compacting_is_a_run_with_a_summary,
];

fn a_turn_streams_what_it_stores(probe: &mut Probe) {
    let prompt = probe.send("#think:2", Delivery::Steer);
    let (_, idle) = probe.run_end();
    assert_eq!(probe.outline(), ["> #think:2", "(thought1 thought2) | It is 42.", "Succeeded"]);
    let (mut ids, mut streamed) = (Vec::new(), String::new());
    for event in probe.events() {
        match event {
            SessionEvent::Delivered(id) | SessionEvent::Step(id, StepEvent::Started(..)) => {
                ids.push(id.clone());
            }
            SessionEvent::Step(_, StepEvent::TextDelta(_, 0, delta)) => streamed += delta,
            _ => {}
        }
    }
    ids.extend(idle);
    assert_eq!((&ids[0], streamed.as_str()), (&prompt, "thought1 thought2 It is 42."));
    assert_eq!(probe.messages().into_iter().map(|it| it.id).collect::<Vec<_>>(), ids);
    let step = probe.steps().remove(0);
    let tokens = step.tokens.unwrap();
    assert_eq!(
        [tokens.input, tokens.cache_read, tokens.output, tokens.reasoning],
        [1000, 200, 3, 2]
    );
    assert!((step.cost - 0.003_135).abs() < 1e-9 && step.agent == "build");
}

fn a_list_lacks_open_text_and_stopping_keeps_it(probe: &mut Probe) {
    probe.send(ENDLESS, Delivery::Steer);
    probe.next_delta();
    assert!(probe.is_busy());
    let open = probe.steps().remove(0);
    assert!(matches!(&open.parts[..], [Part::Text(it)] if it.streaming && it.text.is_empty()));
    probe.stop();
    let outline = probe.outline();
    assert!(outline[1].starts_with("word1") && outline[1].ends_with("!aborted"), "{outline:?}");
    assert_eq!(outline[2], "Interrupted");
}

fn tools_report_their_results(probe: &mut Probe) {
    let mut call = |prompt| {
        probe.turn(prompt);
        probe.last_call()
    };
    let read = call("#read");
    assert!(read.output.starts_with("mod util;\n") && read.output.ends_with("\n}"));
    assert_eq!(read.details.lines, Some((1, 5)));
    assert_eq!(call("#image").files[0].data.as_deref(), Some(scripts::LOGO.1));
    assert_eq!(call("#toolerror").error.unwrap().message, "File not found: missing.txt");
    let skill = call("#skill").output;
    assert!(skill.trim_end().ends_with("five syllables.") && !skill.contains('<'), "{skill}");
    let shell = call("#shell:1");
    assert_eq!((shell.output.as_str(), shell.details.exit), ("tick 1\n", Some(0)));
    let diff = call("#edit").details.diffs.remove(0);
    assert_eq!((diff.file.as_str(), diff.additions, diff.deletions), ("src/main.rs", 1, 0));
    assert!(diff.patch.contains("\n+    // edited\n"));
    assert_eq!(probe.steps().iter().rev().nth(1).unwrap().changed_files, ["src/main.rs"]);
}

fn a_list_lacks_the_details_of_a_running_tool(probe: &mut Probe) {
    probe.send("#shell:300", Delivery::Steer);
    assert!(probe.next_progress().shell.is_some());
    let call = probe.last_call();
    assert_eq!((call.status, call.details), (ToolStatus::Running, ToolDetails::default()));
    probe.stop();
    assert_eq!(probe.outline(), ["> #shell:300", "shell:Failed | !aborted", "Interrupted"]);
}

fn a_subagent_is_a_child_that_is_deleted_with_its_parent(probe: &mut Probe) {
    probe.turn("#subagent #slow:2");
    let (parent, call) = (probe.id(), probe.last_call());
    assert_eq!(call.output.trim_end(), "word1 word2");
    probe.session = call.details.session.unwrap();
    let child = probe.info();
    assert_eq!((child.parent.as_ref(), child.agent.as_deref()), (Some(&parent), Some("general")));
    assert_eq!(probe.outline()[1..], ["word1 word2", "Succeeded"]);
    probe.write(Request::delete(parent));
    probe.wait_for(SessionEvent::Deleted);
}

fn stopping_a_parent_stops_its_subagent(probe: &mut Probe) {
    probe.send("#subagent #permission", Delivery::Steer);
    let (parent, child) = (probe.id(), probe.next_progress().session.unwrap());
    probe.session = child.clone();
    probe.next_ask();
    probe.session = parent;
    assert_eq!(probe.asks(), []);
    probe.stop();
    assert_eq!(probe.last_call().details.session.as_ref(), Some(&child));
    probe.session = child;
    assert_eq!(probe.run_end().0, Outcome::Interrupted);
}

fn next_retry(probe: &mut Probe) -> Retry {
    probe.wait(|event| match event {
        SessionEvent::Step(_, StepEvent::Retrying(retry)) => Some(retry.clone()),
        _ => None,
    })
}

fn a_retry_starts_the_same_step_again(probe: &mut Probe) {
    probe.send("#429:1", Delivery::Steer);
    let retry = next_retry(probe);
    assert_eq!((retry.attempt, retry.error.status), (2, Some(429)));
    probe.run_end();
    assert_eq!(probe.outline(), ["> #429:1", "Recovered from the rate limit.", "Succeeded"]);
    assert_eq!(probe.steps()[0].retry, None);
}

fn stopping_a_retry_leaves_its_step_unfinished_until_the_next(probe: &mut Probe) {
    probe.send("#429:60", Delivery::Steer);
    let retry = next_retry(probe);
    assert_eq!(probe.steps()[0].retry, Some(retry));
    probe.stop();
    let step = probe.steps().remove(0);
    assert_eq!((step.completed, step.error, step.retry), (None, None, None));
    probe.turn("next");
    assert!(probe.steps()[0].completed.is_some());
}

fn a_cut_answer_fails_and_is_continued(probe: &mut Probe) {
    probe.turn("#cut");
    let outline = probe.outline();
    assert_eq!(outline[1..3], ["word1 word2 word3 word4 word5 | !provider.invalid-output", "note"]);
    assert_eq!(outline[4..], ["Succeeded"]);
    assert!(probe.steps()[0].retry.is_some());
}

fn picks_apply_to_the_next_step(probe: &mut Probe) {
    let mut model = ModelRef::new("scripted", "thinker");
    model.variant = Some("high".into());
    let held = probe.hold();
    for _ in 0..2 {
        probe.write(Request::set_agent(probe.id(), "build".into()));
        probe.write(Request::set_model(probe.id(), model.clone()));
    }
    probe.release(held);
    probe.run_end();
    assert_eq!(probe.outline()[2..5], ["agent build", "model thinker", "agent build"]);
    let used: Vec<_> = probe.steps().into_iter().filter_map(|step| step.model).collect();
    assert_eq!(used, [ModelRef::new("scripted", "basic"), model.clone()]);
    assert_eq!(probe.info().model, Some(model));
}

fn a_bad_model_fails_without_a_step(probe: &mut Probe) {
    probe.write(Request::set_model(probe.id(), ModelRef::new("scripted", "no")));
    probe.turn("hi");
    assert_eq!(probe.outline(), ["model no", "> hi", "Failed"]);
    let Body::Idle(end) = probe.messages().remove(2).body else { unreachable!() };
    assert_eq!(end.error.unwrap().message, "Model unavailable: scripted/no");
}

fn a_side_question_leaves_a_busy_session_alone(probe: &mut Probe) {
    probe.hold();
    let (before, session) = (probe.messages(), probe.id());
    let ask = |question: &str| Request::side_question(session.clone(), question.into());
    assert_eq!(reply!(probe, ask("why?"), Reply::Text(text) => text), "You said: why?");
    assert_eq!(reply!(probe, ask("#read"), Reply::Text(text) => text), "");
    let refusal = probe.ask(ask("#fatal")).unwrap_err();
    assert!(refusal.kind == ErrorKind::Refused && refusal.reason.unwrap().contains("refuses"));
    assert_eq!(probe.messages(), before);
    probe.stop();
}

fn compacting_is_a_run_with_a_summary(probe: &mut Probe) {
    probe.turn("one");
    probe.turn("two");
    probe.write(Request::compact(probe.id()));
    probe.run_end();
    assert_eq!(probe.outline()[6..], ["compaction", "Succeeded"]);
    let Body::Compaction(done) = probe.messages().remove(6).body else { unreachable!() };
    assert_eq!((done.summary.as_str(), done.running), (scripts::COMPACTION, false));
}
