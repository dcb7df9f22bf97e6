//! The state crate with no UI: sends one prompt and prints the reply. Any backend will do.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use egui_agent_playground::Playground;
use egui_agent_state::{
    HostEvent, Outgoing, Payload, SendStatus, State,
    backend::Error,
    model::{Body, Delivery, Part, Prompt, Timestamp},
};

fn now() -> Timestamp {
    Timestamp::default() + SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

fn main() -> Result<(), Error> {
    let mut backend = Playground::empty();
    let mut state = State::new(now().as_millis());
    let prompt = Payload::Prompt(Prompt::new("#markdown"));
    let (session, send) = state.send(None, Outgoing::new(prompt, Delivery::Steer));
    state.open(&session);

    while !matches!(state.poll_host_event(), Some(HostEvent::Finished { .. })) {
        std::thread::sleep(Duration::from_millis(10));
        state.pump(&mut backend, now());
        if let Some(SendStatus::Failed(error) | SendStatus::Unconfirmed(error)) =
            state.sending(send).map(|it| it.status())
        {
            return Err(error.clone());
        }
    }

    for message in state.transcript(&session).into_iter().flat_map(|it| it.messages()) {
        let Body::Assistant(step) = &message.body else { continue };
        for part in &step.parts {
            if let Part::Text(part) = part {
                println!("{}", part.text);
            }
        }
    }
    Ok(())
}
