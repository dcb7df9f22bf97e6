//! The suite's own verdicts, on the playground with something changed.

use egui_agent_conformance::{Clock, Report, Suite};
use egui_agent_playground::Playground;
use egui_agent_state::{backend::*, model::Timestamp};

struct Changed(Playground, fn(&mut Reply));

impl Backend for Changed {
    fn start(&mut self, id: RequestId, request: Request) {
        self.0.start(id, request);
    }

    fn poll(&mut self, now: Timestamp) -> Option<Incoming> {
        let mut incoming = self.0.poll(now)?;
        if let Incoming::Reply(_, Ok(reply)) = &mut incoming {
            self.1(reply);
        }
        Some(incoming)
    }

    fn deadline(&self) -> Option<Timestamp> {
        self.0.deadline()
    }
}

fn run(change: fn(&mut Reply)) -> Report {
    Suite::new(|| Changed(Playground::empty(), change)).clock(Clock::Simulated).run()
}

#[test]
fn what_a_backend_does_not_claim_is_skipped() {
    let report = run(|reply| {
        if let Reply::Connected(server) = reply {
            server.capabilities = vec![Capability::Fork];
        }
    });
    assert_eq!((report.passed.len(), report.skipped.len()), (6, 11));
    assert!(report.passed.contains(&"a_fork_has_the_history_before_a_message"));
}

#[test]
#[should_panic = "pages_lead_through_the_whole_history"]
fn a_backend_that_forgets_its_cursors_fails() {
    run(|reply| {
        if let Reply::Messages(page) = reply {
            page.older = None;
        }
    });
}
