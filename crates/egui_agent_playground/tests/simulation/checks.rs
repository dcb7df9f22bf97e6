//! Nothing runs twice, and no text is lost.

use std::collections::BTreeMap;

use egui_agent_state::{
    Payload, SendStatus,
    backend::{Reply, Request},
    model::{Body, InboxContent, MessageId},
};

use crate::{user::Sent, world::World};

#[derive(Debug)]
#[expect(dead_code, reason = "the texts are read in the test's output")]
pub enum Violation {
    Repeated(String),
    Lost(String),
    Stale(String),
}

/// Fails the check with a message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($text:tt)*) => {
        if !$condition {
            return Err(format!($($text)*));
        }
    };
}
pub(crate) use require;

/// What a user must have asked for to cause this write.
fn name_of(write: &Request) -> String {
    let send =
        |text: &str| format!("Send {}", &text[text.find('[').unwrap()..=text.find(']').unwrap()]);
    match write {
        Request::Prompt { prompt, .. } => send(&prompt.text),
        Request::Command { arguments: text, .. } | Request::Shell { command: text, .. } => {
            send(text)
        }
        Request::CancelInbox { id, .. } => format!("CancelInbox {id}"),
        Request::SetDelivery { session, delivery, .. } => format!("{delivery:?} {session}"),
        Request::Decide { id, .. }
        | Request::AnswerForm { id, .. }
        | Request::DismissForm { id, .. } => format!("Answer {id}"),
        Request::CreateSession { session, .. }
        | Request::Rename { session, .. }
        | Request::Delete { session, .. }
        | Request::MarkViewed { session, .. }
        | Request::SetAgent { session, .. }
        | Request::SetModel { session, .. }
        | Request::Interrupt { session, .. }
        | Request::Compact { session, .. }
        | Request::Fork { session, .. }
        | Request::StageRevert { session, .. }
        | Request::ClearRevert { session, .. } => {
            format!("{} {session}", format!("{write:?}").split(' ').next().unwrap())
        }
        other => format!("{other:?}"),
    }
}

pub fn nothing_ran_twice(world: &World) -> Result<(), String> {
    for user in &world.users {
        let mut arrived = BTreeMap::<_, usize>::new();
        user.link.writes.iter().for_each(|write| *arrived.entry(name_of(write)).or_default() += 1);
        for (write, count) in arrived {
            let asked = user.asked.get(&write).copied().unwrap_or_default();
            require!(count <= asked, "{write}: asked for {asked} times, arrived {count} times");
        }
    }
    let all_sent = || world.users.iter().flat_map(|user| &user.sent);
    for sent in all_sent().filter(|sent| matches!(sent.payload, Payload::Prompt(_))) {
        let copies = copies_on_server(world, sent);
        require!(copies <= 1, "{} is on the server {copies} times", sent.mark);
        // A late retry brings a cancelled prompt back, and the user asked for that.
        let may_return = |id: &MessageId| all_sent().any(|it| it.message == *id && it.was_retried);
        if let Some(old) = sent.replaces.as_ref().filter(|old| copies > 0 && !may_return(old)) {
            let old_ran = world.server.messages(&sent.session).iter().any(|it| it.id == *old);
            require!(!old_ran, "{} ran beside the prompt that it replaces", sent.mark);
        }
    }
    Ok(())
}

pub fn no_text_is_lost(world: &World) -> Result<(), String> {
    for user in &world.users {
        for sent in user.sent.iter().filter(|sent| !sent.was_taken_back) {
            let (mark, kept) = (&sent.mark, user.state.sending(sent.id));
            let was_accepted = world.accepted.iter().any(|text| text.contains(mark));
            require!(kept.is_none_or(|it| *it.payload() == sent.payload), "{mark} was changed");
            match kept.map(|send| send.status()) {
                None => require!(was_accepted, "{mark} is nowhere"),
                Some(SendStatus::Underway) => return Err(format!("{mark} is underway for ever")),
                Some(SendStatus::Unconfirmed(_)) => {
                    let is_prompt = matches!(sent.payload, Payload::Prompt(_));
                    let is_there = is_prompt && copies_on_server(world, sent) > 0;
                    require!(!is_there, "{mark} is on the server and still unconfirmed");
                }
                Some(status) => {
                    require!(!was_accepted, "{mark} arrived and is shown as {status:?}")
                }
            }
        }
    }
    Ok(())
}

fn copies_on_server(world: &World, sent: &Sent) -> usize {
    let Ok(Reply::Inbox(inbox)) = world.server.call(Request::inbox(sent.session.clone())) else {
        return 0;
    };
    let waiting = inbox.into_iter().filter_map(|item| match item.content {
        InboxContent::User(prompt) => Some(prompt),
        _ => None,
    });
    let delivered =
        world.server.messages(&sent.session).into_iter().filter_map(|it| match it.body {
            Body::User(prompt) => Some(prompt),
            _ => None,
        });
    waiting.chain(delivered).filter(|prompt| prompt.text.starts_with(&sent.mark)).count()
}
