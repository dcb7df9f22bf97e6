//! The history that has been read, as one line from 0 to 1 for the scroll bar and the marker rail.

use std::{cmp::Reverse, ops::Bound};

use egui_agent_state::{Landmark, Position, Transcript};

/// How many messages are looked at for one marker, which keeps long sessions as cheap as short ones.
const SAMPLE: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    pub kind: Landmark,
    pub position: Position,
    /// Where it lies, from 0 to 1.
    pub share: f32,
}

/// The stretches of history that have been read, laid end to end.
#[derive(Debug, Default)]
pub(super) struct Overview {
    /// The first and last position of each.
    stretches: Vec<(i64, i64)>,
}

impl Overview {
    pub fn new(transcript: &Transcript, end: Bound<Position>) -> Self {
        let Some((last, _)) = transcript.range((Bound::Unbounded, end)).next_back() else {
            return Self::default();
        };
        let shown = transcript.stretches().filter(|it| *it.start() <= last);
        let stretches = shown.map(|it| (it.start().0, it.end().0.min(last.0))).collect();
        Self { stretches }
    }

    /// About the number of messages.
    pub fn length(&self) -> f64 {
        self.stretches.iter().map(|(first, last)| (last - first + 1) as f64).sum()
    }

    /// How many messages come before a position.
    pub fn offset(&self, position: Position) -> f64 {
        let at = position.0;
        self.stretches.iter().map(|(first, last)| (at.min(last + 1) - first).max(0) as f64).sum()
    }

    pub fn position(&self, offset: f64) -> Option<Position> {
        let mut rest = offset as i64;
        for (first, last) in &self.stretches {
            if rest <= last - first {
                return Some(Position(first + rest));
            }
            rest -= last - first + 1;
        }
        None
    }

    /// At most one marker for each of `slots` equal shares.
    pub fn markers(&self, transcript: &Transcript, slots: usize) -> Vec<Marker> {
        let length = self.length();
        let width = (length / slots.max(1) as f64).ceil().max(1.0) as usize;
        let marker = |start: usize| {
            let first = self.position(start as f64)?;
            let count = width.min(SAMPLE).min(length as usize - start);
            let landmarks = transcript.landmarks(first..Position(first.0 + count as i64));
            let (position, kind) = landmarks.max_by_key(|(at, kind)| (*kind, Reverse(*at)))?;
            Some(Marker { kind, position, share: (start as f64 / length) as f32 })
        };
        (0..length as usize).step_by(width).filter_map(marker).collect()
    }
}
