//! What a host pays for its tools.

use egui_agent::{
    Tool,
    model::{Delivery, Prompt},
    state::{Outgoing, Payload},
};
use egui_agent_playground::history;
use serde_json::{Value, json};

use crate::{
    report::Report,
    rig::{Panel, Rig, SEED, serve, session},
    scrolling::to_and_fro,
    streaming::repaints_a_second,
};

pub fn registered(report: &mut Report) {
    let mut rigs = [200, 0].map(|count| {
        let mut rig = Rig::new(Panel::Whole, serve(history::generate(SEED, 100)));
        for number in 0..count {
            let schema = json!({ "properties": { "x": { "type": "number" } } });
            let name = format!("tool_{number}");
            rig.client.add_tool(Tool::with_schema::<Value>(&name, "Does a thing.", schema));
        }
        // Tools are offered with the first prompt.
        let prompt = Outgoing::new(Payload::Prompt(Prompt::new("ready")), Delivery::Steer);
        rig.client.state_mut().send(Some(&session()), prompt);
        rig.settle().expect("You said: ready", 1);
        rig
    });
    report.compare("Scrolling with 200 tools against none", 1.05, &mut rigs, |rig, step| {
        let frame = rig.scroll(to_and_fro(step, 40)).millis;
        let start = cpu_time::ThreadTime::now();
        assert!(rig.client.next_call::<Value>().is_none());
        frame + start.elapsed().as_secs_f64() * 1e3
    });
    let idle = repaints_a_second(&mut rigs[0]);
    report.count("Repaints a second when idle with 200 tools", idle, 0.0);
}
