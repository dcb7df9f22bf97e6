//! The memory that a long session takes.

use egui_agent_playground::history;
use egui_agent_sandbox::listed_message;

use crate::{
    ALLOCATOR,
    report::Report,
    rig::{Panel, Rig, SEED, SIZE, serve},
};

pub fn after_scrolling(report: &mut Report) {
    let messages = history::generate(SEED, 100_000);
    let json: usize =
        messages.iter().map(|message| listed_message(message).to_string().len()).sum();
    let server = serve(messages);
    let before = live_bytes();
    let mut rig = Rig::new(Panel::Whole, server);
    let page = SIZE.y - 200.0;
    let reached =
        (0..200_000).any(|_| rig.scroll(page).screen.find(history::FIRST_MARKER).is_some());
    assert!(reached && rig.loaded() == 100_000, "scrolling did not reach the first message");
    let megabytes = [live_bytes() - before, json as f64].map(|bytes| bytes / 1e6);
    report.ratio(
        "Heap after scrolling through 100,000 messages against their JSON",
        megabytes,
        "MB",
        1.2,
    );
}

fn live_bytes() -> f64 {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}
