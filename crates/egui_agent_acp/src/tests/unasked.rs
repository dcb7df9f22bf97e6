//! What an agent does while no prompt is open.

use std::time::Duration;

use egui_agent_state::model::{Delivery, Outcome, Prompt};
use serde_json::json;

use super::recording::{Agent::Gemini, Playback};

fn at_work() -> Playback {
    let mut it = Playback::start(Gemini);
    it.say("#think:2");
    it.write("message", "A remark.");
    assert!(!it.state.sessions().is_busy(&it.session()));
    it.update(json!({ "sessionUpdate": "tool_call", "toolCallId": "own", "title": "make" }));
    it.wait(Duration::from_secs(600));
    assert!(it.state.sessions().is_busy(&it.session()));
    it
}

#[test]
fn its_work_is_a_run_that_the_queue_waits_for() {
    let it = &mut at_work();
    it.post(Prompt::new("Next"), Delivery::Queue);
    it.update(
        json!({ "sessionUpdate": "tool_call_update", "toolCallId": "own", "status": "completed" }),
    );
    it.play();
    assert_eq!(it.queued(), ["Next"]);
    it.wait(Duration::from_secs(5));
    assert_eq!(
        (it.prompts(), it.last_end().outcome),
        (vec!["#think:2", "Next"], Outcome::Succeeded)
    );
}

#[test]
fn stop_cancels_it_and_needs_no_answer() {
    let mut it = at_work();
    it.stop();
    it.wait(Duration::from_secs(1));
    assert_eq!(
        (it.requests("session/cancel").len(), it.last_end().outcome),
        (1, Outcome::Interrupted)
    );
    assert!(it.pipe.borrow().life.is_some() && !it.state.sessions().is_busy(&it.session()));
    assert!(it.restart().problems().is_empty());
}
