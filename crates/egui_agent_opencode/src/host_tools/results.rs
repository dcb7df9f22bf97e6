//! What the host's tools answered. OpenCode stores only what the script around a call returned,
//! so the call's own card gets its result from here.

use std::{collections::VecDeque, sync::Mutex};

use egui_agent_state::model::{Body, HostCall, Message, ToolCall, ToolKind, ToolResult};

use crate::outlet::lock;

const MOST_RESULTS: usize = 2_000;
const MOST_BYTES: usize = 64 << 20;

struct Answered {
    call: HostCall,
    result: ToolResult,
    /// The id of the card that shows it.
    card: Option<String>,
}

#[derive(Default)]
pub(crate) struct Results(Mutex<VecDeque<Answered>>);

impl Results {
    pub(super) fn remember(&self, call: HostCall, result: ToolResult) {
        let size = |Answered { result, .. }: &Answered| {
            let images = result.images.iter().flat_map(|image| &image.data);
            result.text.len() + images.map(|data| data.len()).sum::<usize>()
        };
        let mut all = lock(&self.0);
        all.push_back(Answered { call, result, card: None });
        while all.len() > MOST_RESULTS || all.iter().map(size).sum::<usize>() > MOST_BYTES {
            all.pop_front();
        }
    }

    /// Gives an ended card its result: the oldest unclaimed one with the same tool and arguments.
    /// Returns whether there was one.
    pub(crate) fn claim(&self, session: &str, card: &mut ToolCall) -> bool {
        let fits = |it: &Answered| {
            it.card.is_none()
                && (it.call.session.as_str(), &it.call.name, &it.call.arguments)
                    == (session, &card.name, &card.input)
                && it.result.error.is_some() == card.error.is_some()
        };
        let mut all = lock(&self.0);
        let known = all.iter().position(|it| it.card.as_ref() == Some(&card.id));
        let Some(index) = known.or_else(|| all.iter().position(fits)) else { return false };
        all[index].card = Some(card.id.clone());
        show(&all[index].result, card);
        true
    }

    /// Fills in the cards of messages that were read again.
    pub(crate) fn fill(&self, messages: &mut [Message]) {
        let all = lock(&self.0);
        for message in messages {
            let Body::Assistant(step) = &mut message.body else { continue };
            for card in step.calls_mut().filter(|call| call.purpose.kind == ToolKind::Host) {
                if let Some(answered) = all.iter().find(|it| it.card.as_ref() == Some(&card.id)) {
                    show(&answered.result, card);
                }
            }
        }
    }
}

fn show(result: &ToolResult, card: &mut ToolCall) {
    card.files.clone_from(&result.images);
    match &result.error {
        Some(error) => card.error = Some(error.clone()),
        None => card.output.clone_from(&result.text),
    }
}
