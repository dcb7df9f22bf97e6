//! The memory that a long session takes.

use egui_agent_playground::history;

use crate::{
    ALLOCATOR,
    report::Report,
    rig::{FRAME, Panel, Rig, SEED, SIZE, serve},
};

/// Counts all that is allocated once the server has its messages: the client, the view, the
/// highlighter and egui's context. One window scrolls on from the first reading to the second.
pub fn after_scrolling(report: &mut Report) {
    let server = serve(history::generate(SEED, 100_000));
    let before = live_bytes();
    let mut rig = Rig::opening(Panel::Whole, server);
    let page = SIZE.y - 200.0;
    let megabytes = |rig: &mut Rig| {
        std::thread::sleep(30 * FRAME);
        rig.settle();
        (live_bytes() - before) / 1e6
    };
    while rig.messages_read() < 2_000 {
        rig.scroll(page);
    }
    let early = megabytes(&mut rig);
    let reached =
        (0..200_000).any(|_| rig.scroll(page).screen.find(history::FIRST_MARKER).is_some());
    assert!(reached && rig.messages_read() == 100_000, "scrolling did not reach the first message");
    let name = "Heap after scrolling through 100,000 messages against 2,000";
    report.ratio(name, [megabytes(&mut rig), early], "MB", 1.5);
}

fn live_bytes() -> f64 {
    let stats = ALLOCATOR.stats();
    stats.bytes_allocated as f64 - stats.bytes_deallocated as f64
}
