use std::ops::Range;

use egui_agent_state::{backend::*, model::*};

use crate::wire::*;

const TOTAL: usize = 1000;

fn page(range: Range<usize>) -> MessagePage {
    let mut page = MessagePage::new(range.clone().map(|n| user(&n.to_string())).collect());
    page.older = (range.start > 0).then(|| range.start.to_string().into());
    page.newer = Some(range.end.to_string().into());
    page
}

/// Answers one request for a page of a history of `TOTAL` numbered prompts.
fn serve_page(rig: &mut Rig) {
    let (id, Request::Messages { start, limit, .. }) = rig.take("Messages") else { unreachable!() };
    let at = |cursor: Cursor| cursor.as_str().parse::<usize>().unwrap();
    let range = match start {
        PageStart::Oldest => 0..limit,
        PageStart::Before(cursor) => at(cursor.clone()).saturating_sub(limit)..at(cursor),
        PageStart::After(cursor) => at(cursor.clone())..(at(cursor) + limit).min(TOTAL),
        _ => TOTAL - limit..TOTAL,
    };
    rig.push(Incoming::Reply(id, Ok(Reply::Messages(page(range)))));
}

fn long_session() -> Rig {
    let mut rig = Rig::new();
    rig.state.history_mut().reload(&a());
    serve_page(&mut rig);
    rig
}

fn step_event(rig: &mut Rig, event: StepEvent) {
    rig.event(SessionEvent::Step("step".into(), event));
}

fn delta(rig: &mut Rig, text: &str) {
    step_event(rig, StepEvent::TextDelta(TextKind::Text, 0, text.into()));
}

fn answer_with_step(rig: &mut Rig, text: &str) {
    let mut part = TextPart::new(text);
    part.streaming = text.is_empty();
    let mut step = Step::default();
    step.parts.push(Part::Text(part));
    let message = Message::new("step", START, Body::Assistant(step.into()));
    rig.answer("Messages", Ok(Reply::Messages(MessagePage::new(vec![message]))));
}

fn reply_text(rig: &Rig) -> &str {
    match &rig.state.transcript(&a()).unwrap().messages().last().unwrap().body {
        Body::Assistant(step) => match &step.parts[..] {
            [Part::Text(part)] => &part.text,
            other => panic!("{other:?}"),
        },
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_snapshot_in_mid_stream_neither_drops_nor_doubles_text() {
    let mut rig = Rig::new();
    step_event(&mut rig, StepEvent::Started("build".into(), None));
    delta(&mut rig, "one ");
    rig.state.history_mut().reload(&a());
    rig.pump();
    delta(&mut rig, "two ");
    answer_with_step(&mut rig, "");
    delta(&mut rig, "three");
    assert_eq!(reply_text(&rig), "one two three");
}

#[test]
fn deltas_that_trail_a_finished_snapshot_are_ignored() {
    let mut rig = Rig::new();
    rig.state.history_mut().reload(&a());
    answer_with_step(&mut rig, "whole");
    step_event(&mut rig, StepEvent::Started("build".into(), None));
    delta(&mut rig, "whole");
    assert_eq!(reply_text(&rig), "whole");
}

#[test]
fn the_first_message_takes_one_request() {
    let mut rig = long_session();
    rig.state.history_mut().load_oldest(&a());
    serve_page(&mut rig);
    assert_eq!(rig.ids()[0], "0");
    assert_eq!(rig.state.transcript(&a()).unwrap().gaps().count(), 1);
}

#[test]
fn a_reconnect_keeps_older_pages_and_their_positions() {
    let mut rig = long_session();
    rig.state.history_mut().load_older(&a());
    serve_page(&mut rig);
    let revision = rig.state.transcript(&a()).unwrap().revision();
    rig.cut_and_reconnect();
    serve_page(&mut rig);
    let transcript = rig.state.transcript(&a()).unwrap();
    assert_eq!((transcript.len(), transcript.revision()), (150, revision));
}

#[test]
fn loading_older_pages_while_there_are_any_gives_the_whole_history() {
    let mut rig = long_session();
    while rig.state.transcript(&a()).unwrap().has_older() {
        rig.state.history_mut().load_older(&a());
        serve_page(&mut rig);
    }
    assert_eq!(rig.ids().len(), TOTAL);
}

#[test]
fn pages_in_any_order_end_as_the_whole_history() {
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut rig = long_session();
        loop {
            let gaps: Vec<_> = rig.state.transcript(&a()).unwrap().gaps().collect();
            let numbers: Vec<usize> = rig.ids().iter().map(|id| id.parse().unwrap()).collect();
            assert!(numbers.is_sorted(), "seed {seed}");
            let jumps = numbers.windows(2).filter(|pair| pair[0] + 1 != pair[1]).count();
            assert!(jumps + usize::from(numbers[0] > 0) <= gaps.len(), "seed {seed}");
            let Some(gap) = random.choice(gaps) else { break };
            match (random.u8(..6), gap.after) {
                (0, _) => {
                    let start = random.usize(..TOTAL - 60);
                    rig.state.history_mut().insert_page(
                        &a(),
                        PageStart::After(start.to_string().into()),
                        page(start..start + 60),
                    );
                    continue;
                }
                (1 | 2, None) => rig.state.history_mut().load_oldest(&a()),
                (1 | 2, Some(edge)) => rig.state.history_mut().load_after(&a(), edge),
                _ => rig.state.history_mut().load_before(&a(), gap.before),
            }
            serve_page(&mut rig);
        }
        assert_eq!(rig.ids().len(), TOTAL, "seed {seed}");
    }
}

#[test]
fn forking_at_the_edge_of_a_gap_asks_for_the_next_message() {
    let mut rig = long_session();
    rig.state.history_mut().load_oldest(&a());
    serve_page(&mut rig);
    rig.state.fork_after(&a(), &"99".into());
    serve_page(&mut rig);
    assert_eq!(rig.take("Fork").1, Request::fork(a(), Some("100".into())));
}

#[test]
fn only_a_few_transcripts_are_kept() {
    let mut rig = Rig::new();
    let ids: Vec<SessionId> = (0..50).map(|n| format!("s{n}").into()).collect();
    for id in &ids {
        rig.state.open(id);
        rig.settle();
    }
    assert_eq!(ids.iter().filter(|id| rig.state.transcript(id).is_some()).count(), 8);
}

fn numbers(range: Range<usize>) -> Vec<String> {
    range.map(|number| number.to_string()).collect()
}

#[test]
fn events_from_before_a_page_do_not_end_up_after_it() {
    for events_come_first in [true, false] {
        let mut rig = Rig::new();
        rig.state.history_mut().reload(&a());
        rig.pump();
        if !events_come_first {
            serve_page(&mut rig);
        }
        for number in numbers(940..TOTAL) {
            rig.event(SessionEvent::Appended(user(&number)));
        }
        serve_page(&mut rig);
        let ids = rig.ids();
        assert_eq!(ids, numbers(TOTAL - ids.len()..TOTAL));
    }
}

#[test]
fn a_revert_that_begins_in_a_gap_leaves_no_deleted_message() {
    let mut rig = long_session();
    rig.event(SessionEvent::RevertCommitted("500".into()));
    rig.event(SessionEvent::Appended(user("new")));
    let mut newest = MessagePage::new(vec![user("new")]);
    newest.older = Some("500".into());
    rig.answer("Messages", Ok(Reply::Messages(newest)));
    assert_eq!(rig.ids(), ["new"]);
}

#[test]
fn a_page_from_before_a_revert_is_dropped() {
    let mut rig = long_session();
    rig.state.history_mut().load_oldest(&a());
    let (oldest, _) = rig.take("Messages");
    rig.event(SessionEvent::RevertCommitted("60".into()));
    rig.answer("Messages", Ok(Reply::Messages(page(10..60))));
    rig.push(Incoming::Reply(oldest, Ok(Reply::Messages(page(0..100)))));
    assert_eq!(rig.ids(), numbers(10..60));
}

#[test]
fn messages_missed_while_offline_are_not_papered_over_by_later_ones() {
    let mut rig = long_session();
    rig.cut_and_reconnect();
    let (slow, _) = rig.take("Messages");
    for number in numbers(1010..1070) {
        rig.event(SessionEvent::Appended(user(&number)));
    }
    rig.push(Incoming::Reply(slow, error(ErrorKind::Lost)));
    rig.wait(1);
    rig.answer("Messages", Ok(Reply::Messages(page(1020..1070))));
    assert_eq!(rig.ids(), numbers(1020..1070));
}

#[test]
fn a_late_start_does_not_take_the_retry_from_a_step_that_was_cut_off() {
    let mut rig = Rig::new();
    let mut step = Step::default();
    (step.completed, step.error) = (Some(START), Some(RunError::new("cut", "")));
    let later = START + std::time::Duration::from_secs(2);
    step.retry = Some(Retry::new(2, later, RunError::new("cut", "")));
    let message = Message::new("step", START, Body::Assistant(step.into()));
    rig.event(SessionEvent::Appended(message.clone()));
    step_event(&mut rig, StepEvent::Started("other".into(), None));
    assert_eq!(rig.state.transcript(&a()).unwrap().messages().last(), Some(&message));
}

#[test]
fn a_revert_of_all_that_is_loaded_keeps_the_way_to_what_is_older() {
    let mut rig = long_session();
    rig.event(SessionEvent::RevertCommitted("950".into()));
    for id in ["new", "newer"] {
        rig.event(SessionEvent::Appended(user(id)));
    }
    let mut newest = MessagePage::new(vec![user("newer")]);
    newest.older = Some("951".into());
    rig.answer("Messages", Ok(Reply::Messages(newest)));
    assert_eq!(rig.state.transcript(&a()).unwrap().gaps().count(), 1);
}

#[test]
fn a_page_whose_first_message_was_reverted_meanwhile_is_not_built_on() {
    let mut rig = Rig::new();
    rig.state.history_mut().reload(&a());
    rig.pump();
    rig.event(SessionEvent::RevertCommitted("950".into()));
    rig.event(SessionEvent::Appended(user("new")));
    serve_page(&mut rig);
    let mut newest = MessagePage::new(vec![user("new")]);
    newest.older = Some("alive".into());
    rig.answer("Messages", Ok(Reply::Messages(newest)));
    rig.state.history_mut().load_older(&a());
    let (_, Request::Messages { start, .. }) = rig.take("Messages") else { unreachable!() };
    assert_eq!(start, PageStart::Before("alive".into()));
}

#[test]
fn an_older_page_that_meets_a_misplaced_message_does_not_close_its_gap() {
    let mut rig = long_session();
    rig.event(SessionEvent::Appended(user("940")));
    rig.state.history_mut().load_older(&a());
    serve_page(&mut rig);
    serve_page(&mut rig);
    assert_eq!(rig.ids(), numbers(950..TOTAL));
    assert_eq!(rig.state.transcript(&a()).unwrap().gaps().count(), 1);
}

#[test]
fn the_late_end_of_one_compaction_does_not_end_the_next() {
    let mut rig = Rig::new();
    let mut compaction = Compaction::default();
    compaction.running = true;
    let later = rig.now + std::time::Duration::from_secs(1);
    let next = Message::new("next", later, Body::Compaction(compaction));
    rig.event(SessionEvent::Appended(next.clone()));
    rig.event(SessionEvent::CompactionEnded(Compaction::default()));
    assert_eq!(rig.state.transcript(&a()).unwrap().messages().last(), Some(&next));
}
