//! One session's messages and inbox, for a backend whose agent has neither pages nor a queue.

use super::{Position, Transcript};
use crate::{
    backend::{MessagePage, PageStart, SessionEvent},
    model::{Body, Cursor, InboxItem, Message, MessageId, Timestamp},
    queue::Inbox,
};

/// Folds a session's events just as the state does, and answers the reads of its messages and its
/// inbox. A backend applies each event that it reports.
#[derive(Default)]
pub struct Conversation {
    transcript: Transcript,
    inbox: Inbox,
}

impl Conversation {
    /// Takes in an event that happened at this time.
    pub fn apply(&mut self, at: Timestamp, event: &SessionEvent) {
        let delivered = match event {
            SessionEvent::Delivered(id) => self.inbox.item(id).and_then(|item| item.to_message(at)),
            _ => None,
        };
        self.transcript.fold(at, delivered.map(SessionEvent::Appended).as_ref().unwrap_or(event));
        self.inbox.apply(event);
    }

    /// The messages, with all text that has been streamed.
    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    /// A message, for a change that no event can tell. Report [`SessionEvent::MessageChanged`].
    pub fn message_mut(&mut self, id: &MessageId) -> Option<&mut Message> {
        self.transcript.messages.get_mut(&self.transcript.position(id)?)
    }

    /// The answer to [`Request::Inbox`](crate::backend::Request::Inbox).
    pub fn inbox(&self) -> &[InboxItem] {
        self.inbox.items()
    }

    /// The answer to [`Request::Message`](crate::backend::Request::Message).
    pub fn message(&self, id: &MessageId) -> Option<Message> {
        self.transcript.message(id).map(listed)
    }

    /// The answer to [`Request::Messages`](crate::backend::Request::Messages); `None` if the
    /// cursor's message is gone.
    pub fn page(&self, start: &PageStart, limit: usize) -> Option<MessagePage> {
        let all = &self.transcript;
        let place = |cursor: &Cursor| all.position(&cursor.as_str().into());
        let mut page: Vec<_> = match start {
            PageStart::Newest => all.range(..).rev().take(limit).collect(),
            PageStart::Before(cursor) => all.range(..place(cursor)?).rev().take(limit).collect(),
            PageStart::Oldest => all.range(..).take(limit).collect(),
            PageStart::After(cursor) => all.range(place(cursor)?..).skip(1).take(limit).collect(),
        };
        page.sort_by_key(|(position, _)| *position);
        let cursor = |(_, message): &(Position, &Message)| Cursor::from(message.id.as_str());
        Some(MessagePage {
            older: page.first().filter(|(at, _)| all.range(..*at).next().is_some()).map(cursor),
            newer: page.last().filter(|(at, _)| all.range(*at..).nth(1).is_some()).map(cursor),
            messages: page.iter().map(|(_, message)| listed(message)).collect(),
        })
    }
}

/// The state applies recent events on top of a listing, which would double the text in it.
fn listed(message: &Message) -> Message {
    let mut message = message.clone();
    match &mut message.body {
        Body::Assistant(step) => step.streaming_texts().for_each(|part| part.text.clear()),
        Body::Compaction(compaction) if compaction.running => compaction.summary.clear(),
        _ => {}
    }
    message
}
