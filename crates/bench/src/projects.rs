//! What it costs to keep projects open behind the one that is shown.

use egui_agent_playground::history;

use crate::{
    report::Report,
    rig::{Panel, Rig, SEED, serve},
    scrolling::to_and_fro,
    streaming::repaints_a_second,
};

pub fn idle(report: &mut Report) {
    let project = || Rig::new(Panel::Whole, serve(history::generate(SEED, 100)));
    let mut rigs = [10, 1].map(|count| {
        let mut shown = project();
        shown.behind = (1..count).map(|_| project()).map(|it| (it.client, it.view)).collect();
        shown.settle();
        shown
    });
    let name = "Scrolling with ten idle projects open against one";
    report.compare(name, 1.1, &mut rigs, |rig, step| rig.scroll(to_and_fro(step, 40)).millis);
    report.count("Repaints a second with ten idle projects", repaints_a_second(&mut rigs[0]), 0.0);
}
