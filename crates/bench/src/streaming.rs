//! The cost of what the server sends, and of waiting for it.

use std::time::Duration;

use egui_agent_playground::history;
use egui_agent_state::backend::{SessionEvent, StepEnd, StepEvent, TextKind, ToolEvent};

use crate::{
    report::Report,
    rig::{FRAME, Panel, Rig, SEED, serve},
    scrolling::long_and_short,
};

const PARAGRAPH: &str = "The cache is rebuilt on every call to `load_index`, so the cost grows with the \
    number of entries. I kept the **public API** unchanged and moved check NUMBER into the parser.\n\n";
const CODE: &str = "    let entry_NUMBER = cache.resolve(\"key\", limit)?; // may be empty\n";
const SENTENCE: &str = "I kept the **public API** of `load_index` and moved check NUMBER. ";
const QUOTED: &str = "> I kept the **public API** of `load_index` and moved check NUMBER.\n";
const ROW: &str = "| `check_NUMBER` | It moved into the **parser**, and costs less there. |\n";

fn step(rig: &Rig, number: usize, event: StepEvent) {
    rig.send(SessionEvent::Step(format!("msg_z{number:06}").into(), event));
}

fn delta(text: &str) -> StepEvent {
    StepEvent::TextDelta(TextKind::Text, 0, text.to_owned())
}

fn running() -> Rig {
    let rig = Rig::new(Panel::Whole, serve(history::generate(SEED, 100)));
    rig.send(SessionEvent::RunStarted);
    step(&rig, 0, StepEvent::Started("build".into(), None));
    rig
}

pub fn deltas(report: &mut Report) {
    for (name, opening, unit) in [
        ("prose", "", PARAGRAPH),
        ("an open fence", "```rust\n", CODE),
        ("one paragraph", "", SENTENCE),
        ("one table", "| Name | Use |\n|---|---|\n", ROW),
        ("one quote", "", QUOTED),
        ("one list item", "- ", SENTENCE),
    ] {
        let numbered = |number: usize| unit.replace("NUMBER", &format!("{number:06}"));
        let mut rigs = [200_000, 5_000].map(|bytes| {
            let mut rig = running();
            let text: String = (0..bytes / unit.len()).rev().map(numbered).collect();
            step(&rig, 0, StepEvent::TextStarted(TextKind::Text, 0));
            step(&rig, 0, delta(&format!("{opening}{text}")));
            rig.settle().expect("000000", 1);
            std::thread::sleep(30 * FRAME);
            rig.settle();
            rig
        });
        let more: String = (900_000..900_100).map(numbered).collect();
        let name = format!("Frame with a delta in {name}: 200 KB against 5 KB");
        report.compare(&name, 1.5, &mut rigs, |rig, index| {
            step(rig, 0, delta(&more[index * 4..][..4]));
            rig.frame(Vec::new()).millis
        });
        rigs.iter_mut().for_each(|rig| rig.settle().expect("900005", 1));
    }
}

pub fn events(report: &mut Report) {
    let mut rigs = long_and_short(100_000, Rig::new);
    rigs.iter().for_each(|rig| rig.send(SessionEvent::RunStarted));
    let event = |index: usize| match index % 6 {
        0 => StepEvent::Started("build".into(), None),
        1 => StepEvent::TextStarted(TextKind::Text, 0),
        2 | 3 => delta("Some words. "),
        4 => StepEvent::TextEnded(TextKind::Text, 0, "Some words. Some words. ".into()),
        _ => StepEvent::Ended(StepEnd::default()),
    };
    let name = "Applying one event: 100,000 messages against 100";
    report.compare(name, 2.0, &mut rigs, |rig, index| {
        step(rig, index / 6, event(index));
        rig.update()
    });
    let name = "The same with the frame that shows it";
    report.compare(name, 2.0, &mut rigs, |rig, index| {
        step(rig, 1000 + index / 6, event(index));
        rig.frame(Vec::new()).millis
    });
    assert_eq!(rigs.each_ref().map(|rig| rig.transcript().len()), [100_100, 200]);
}

pub fn repaints(report: &mut Report) {
    let mut idle = Rig::new(Panel::Whole, serve(history::generate(SEED, 100)));
    report.count("Repaints a second when idle", repaints_a_second(&mut idle), 0.0);

    let mut busy = running();
    let input = serde_json::json!({"command": "sleep 600"});
    let purpose = ToolEvent::Described(egui_agent_playground::scripts::purpose("shell", &input));
    for event in [ToolEvent::Started("shell".into()), purpose, ToolEvent::Called(input)] {
        step(&busy, 0, StepEvent::Tool("call_sleep".into(), event));
    }
    busy.settle().expect("sleep 600", 1);
    report.count("Repaints a second while a tool runs silently", repaints_a_second(&mut busy), 4.0);
}

/// Draws only when asked to, for ten seconds of the rig's clock.
pub fn repaints_a_second(rig: &mut Rig) -> f64 {
    // Highlighting asks for a repaint when it is done.
    std::thread::sleep(Duration::from_secs(2));
    rig.settle();
    let end = rig.window.elapsed + Duration::from_secs(10);
    let mut repaints = 0;
    loop {
        let wait = rig.frame(Vec::new()).repaint_after;
        rig.window.elapsed = rig.window.elapsed.saturating_add(wait);
        if rig.window.elapsed >= end {
            return f64::from(repaints) / 10.0;
        }
        repaints += 1;
    }
}
