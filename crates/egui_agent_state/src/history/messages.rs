//! Holds a transcript's messages. As structs, responses take nearly twice the memory of their
//! text, so in a long history they are packed into bytes, and unpacked when somebody looks.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::{Bound, RangeBounds},
    sync::{Mutex, OnceLock, PoisonError},
};

use super::{Landmark, Position};
use crate::model::{Body, Message, MessageId, Step, Timestamp};

/// How many responses stay unpacked: those that were added or unpacked last.
const KEPT_UNPACKED: usize = 1024;

/// It has the message, its bytes, or both.
struct Slot {
    message: OnceLock<Box<Message>>,
    packed: Option<Box<[u8]>>,
    /// That of the packed message.
    landmark: Option<Landmark>,
}

#[derive(Default)]
pub(super) struct Messages {
    slots: BTreeMap<Position, Slot>,
    /// The responses that wait to be packed, longest first.
    unpacked: Mutex<VecDeque<Position>>,
}

impl Messages {
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    pub fn insert(&mut self, position: Position, message: Message) {
        if matches!(message.body, Body::Assistant(_)) {
            self.note_unpacked(position);
        }
        let slot = Slot { message: Box::new(message).into(), packed: None, landmark: None };
        self.slots.insert(position, slot);
        // More than one, to catch up with readers where nobody else packs.
        self.pack(2);
    }

    pub fn remove(&mut self, position: Position) -> Option<Message> {
        self.get(position)?;
        self.slots.remove(&position)?.message.into_inner().map(|message| *message)
    }

    pub fn get(&self, position: Position) -> Option<&Message> {
        Some(self.open(position, self.slots.get(&position)?))
    }

    pub fn get_mut(&mut self, position: Position) -> Option<&mut Message> {
        self.get(position)?;
        let slot = self.slots.get_mut(&position)?;
        slot.packed = None;
        slot.message.get_mut().map(Box::as_mut)
    }

    pub fn range(
        &self,
        bounds: impl RangeBounds<Position>,
    ) -> impl DoubleEndedIterator<Item = (Position, &Message)> {
        self.slots_in(bounds).map(|(position, slot)| (*position, self.open(*position, slot)))
    }

    /// All but some responses that have ended, for a search that is not after those.
    pub fn unpacked(&self) -> impl DoubleEndedIterator<Item = (Position, &Message)> {
        self.slots.iter().filter_map(|(position, slot)| Some((*position, &**slot.message.get()?)))
    }

    pub fn outline(
        &self,
        bounds: impl RangeBounds<Position>,
    ) -> impl DoubleEndedIterator<Item = (Position, Option<Landmark>)> {
        self.slots_in(bounds).map(|(position, slot)| {
            (*position, slot.message.get().map_or(slot.landmark, |message| Landmark::of(message)))
        })
    }

    pub fn positions(
        &self,
        bounds: impl RangeBounds<Position>,
    ) -> impl DoubleEndedIterator<Item = Position> {
        self.slots_in(bounds).map(|(position, _)| *position)
    }

    /// Packs at most this many responses.
    pub fn pack(&mut self, most: usize) {
        let waiting = self.unpacked.get_mut().unwrap_or_else(PoisonError::into_inner);
        for position in waiting.drain(..waiting.len().saturating_sub(KEPT_UNPACKED).min(most)) {
            let Some(slot) = self.slots.get_mut(&position) else { continue };
            if let (Some(message), None) = (slot.message.get(), &slot.packed) {
                (slot.packed, slot.landmark) = (pack(message), Landmark::of(message));
            }
            if slot.packed.is_some() {
                slot.message.take();
            }
        }
    }

    /// None if the bounds are the wrong way round.
    fn slots_in(
        &self,
        bounds: impl RangeBounds<Position>,
    ) -> impl DoubleEndedIterator<Item = (&Position, &Slot)> {
        use Bound::{Excluded, Included};
        let is_valid = match (bounds.start_bound(), bounds.end_bound()) {
            (Included(start), Included(end)) => start <= end,
            (Included(start) | Excluded(start), Included(end) | Excluded(end)) => start < end,
            _ => true,
        };
        if is_valid { self.slots.range(bounds) } else { Default::default() }
    }

    fn open<'a>(&self, position: Position, slot: &'a Slot) -> &'a Message {
        slot.message.get_or_init(|| {
            self.note_unpacked(position);
            let message = slot.packed.as_deref().and_then(unpack);
            Box::new(message.expect("`pack` has unpacked the same bytes"))
        })
    }

    fn note_unpacked(&self, position: Position) {
        self.unpacked.lock().unwrap_or_else(PoisonError::into_inner).push_back(position);
    }
}

/// Only a response that has ended and comes back as it is. Files are shared and would be copied.
fn pack(message: &Message) -> Option<Box<[u8]>> {
    let Message { id, created, body: Body::Assistant(step), summary } = message else {
        return None;
    };
    if message.is_unfinished() || step.calls().any(|call| !call.files.is_empty()) {
        return None;
    }
    let bytes = rmp_serde::to_vec(&(id, created, step, summary)).ok()?;
    (unpack(&bytes)? == *message).then(|| bytes[..].into())
}

fn unpack(bytes: &[u8]) -> Option<Message> {
    let (id, created, step, summary): (MessageId, Timestamp, Box<Step>, _) =
        rmp_serde::from_slice(bytes).ok()?;
    Some(Message { id, created, body: Body::Assistant(step), summary })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::model::{Attachment, Part, RunError, TextPart, ToolCall};

    fn response(number: i64, edit: impl FnOnce(&mut ToolCall)) -> Message {
        let mut call = ToolCall::new("call", "read");
        call.input = json!({"path": "größe\0.rs", "at": [0.1 + 0.2, -1, u64::MAX, null]});
        edit(&mut call);
        let parts = vec![Part::Text(TextPart::new(number.to_string())), Part::Tool(call.into())];
        let step = Step { parts, completed: Some(Timestamp::default()), ..Step::default() };
        Message::new(format!("msg_{number}"), Timestamp::default(), Body::Assistant(step.into()))
    }

    /// These, followed by enough to have them packed.
    fn long_history(first: &[Message]) -> Messages {
        let mut messages = Messages::default();
        let rest = (0..3 * KEPT_UNPACKED as i64).map(|number| response(number, |_| {}));
        for (position, message) in (0..).zip(first.iter().cloned().chain(rest)) {
            messages.insert(Position(position), message);
        }
        messages
    }

    #[test]
    fn a_long_history_is_packed_and_reads_as_it_was_written() {
        let failed = response(0, |call| call.error = Some(RunError::new("", "no such file")));
        let mut messages = long_history(std::slice::from_ref(&failed));
        assert_eq!(messages.outline(..).next(), Some((Position(0), Some(Landmark::Error))));
        assert_eq!(messages.unpacked().count(), KEPT_UNPACKED);

        assert_eq!(messages.get(Position(0)), Some(&failed));
        for (Position(at), message) in messages.range(Position(1)..) {
            assert_eq!(*message, response(at - 1, |_| {}));
        }
        messages.pack(usize::MAX);
        assert_eq!(messages.unpacked().count(), KEPT_UNPACKED);
    }

    #[test]
    fn a_change_to_a_packed_response_outlasts_the_next_packing() {
        let mut messages = long_history(&[]);
        let changed = response(7, |call| call.output = "late".into());
        *messages.get_mut(Position(0)).unwrap() = changed.clone();
        messages.range(..).for_each(drop);
        messages.pack(usize::MAX);
        assert_ne!(messages.unpacked().next().unwrap().0, Position(0));
        assert_eq!(messages.remove(Position(0)), Some(changed));
    }

    #[test]
    fn what_packing_would_change_or_copy_stays_as_it_is() {
        // serde_json reads this key as a mark of its own.
        let marked = Value::from_iter([("$serde_json::private::RawValue", "1")]);
        let odd = [
            response(0, |call| call.input = marked),
            response(1, |call| call.files = vec![Attachment::new("a.png")]),
        ];
        let messages = long_history(&odd);
        assert!(messages.unpacked().map(|(_, message)| message).take(2).eq(&odd));
    }
}
