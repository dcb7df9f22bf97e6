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
    rig.state.reload_messages(&a());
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
    rig.state.reload_messages(&a());
    rig.pump();
    delta(&mut rig, "two ");
    answer_with_step(&mut rig, "");
    delta(&mut rig, "three");
    assert_eq!(reply_text(&rig), "one two three");
}

#[test]
fn deltas_that_trail_a_finished_snapshot_are_ignored() {
    let mut rig = Rig::new();
    rig.state.reload_messages(&a());
    answer_with_step(&mut rig, "whole");
    step_event(&mut rig, StepEvent::Started("build".into(), None));
    delta(&mut rig, "whole");
    assert_eq!(reply_text(&rig), "whole");
}

#[test]
fn the_first_message_takes_one_request() {
    let mut rig = long_session();
    rig.state.load_oldest(&a());
    serve_page(&mut rig);
    assert_eq!(rig.ids()[0], "0");
    assert_eq!(rig.state.transcript(&a()).unwrap().gaps().count(), 1);
}

#[test]
fn a_reconnect_keeps_older_pages_and_their_positions() {
    let mut rig = long_session();
    rig.state.load_older(&a());
    serve_page(&mut rig);
    let revision = rig.state.transcript(&a()).unwrap().revision();
    rig.cut_and_reconnect();
    serve_page(&mut rig);
    let transcript = rig.state.transcript(&a()).unwrap();
    assert_eq!((transcript.len(), transcript.revision()), (150, revision));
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
                    rig.state.insert_page(&a(), page(start..start + 60));
                    continue;
                }
                (1 | 2, None) => rig.state.load_oldest(&a()),
                (1 | 2, Some(edge)) => rig.state.load_after(&a(), edge),
                _ => rig.state.load_before(&a(), gap.before),
            }
            serve_page(&mut rig);
        }
        assert_eq!(rig.ids().len(), TOTAL, "seed {seed}");
    }
}

#[test]
fn forking_at_the_edge_of_a_gap_asks_for_the_next_message() {
    let mut rig = long_session();
    rig.state.load_oldest(&a());
    serve_page(&mut rig);
    rig.state.fork_after(&a(), &"99".into());
    serve_page(&mut rig);
    assert_eq!(rig.take("Fork").1, Request::Fork { session: a(), before: Some("100".into()) });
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
