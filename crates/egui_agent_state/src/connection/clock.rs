use std::time::Duration;

use super::Connection;
use crate::model::Timestamp;

/// A smaller difference between the clocks is taken for network delay.
const NOTICEABLE_SKEW_MILLIS: u64 = 2_000;

#[derive(Default)]
pub(super) struct Clock {
    now: Timestamp,
    /// How far the caller's clock has been set back in all, so that `now` never goes back.
    rewound: Duration,
    server_ahead_millis: i64,
    pub alarm: Option<Timestamp>,
}

impl Clock {
    pub fn for_caller(&self, time: Timestamp) -> Timestamp {
        Timestamp::default() + time.since(Timestamp::default() + self.rewound)
    }

    pub fn note_server_time(&mut self, at: Timestamp) {
        let ahead = at.as_millis().wrapping_sub(self.now.as_millis()).cast_signed();
        let is_noticeable = ahead.abs_diff(self.server_ahead_millis) > NOTICEABLE_SKEW_MILLIS;
        if at != Timestamp::default() && is_noticeable {
            self.server_ahead_millis = ahead;
        }
    }
}

impl Connection {
    /// The time of the last `pump`. It never goes back.
    pub fn now(&self) -> Timestamp {
        self.clock.now
    }

    /// The time by the server's clock, for comparing with the times in the model.
    pub fn server_now(&self) -> Timestamp {
        let Clock { now, server_ahead_millis, .. } = self.clock;
        Timestamp::from_millis(now.as_millis().saturating_add_signed(server_ahead_millis))
    }

    pub(crate) fn set_time(&mut self, callers: Timestamp) {
        let clock = &mut self.clock;
        clock.rewound += clock.now.since(callers + clock.rewound);
        clock.now = callers + clock.rewound;
        clock.alarm = clock.alarm.filter(|alarm| *alarm > clock.now);
    }

    pub(crate) fn wake_at(&mut self, time: Timestamp) {
        if self.clock.alarm.is_none_or(|alarm| time < alarm) {
            self.clock.alarm = Some(time);
            self.wake();
        }
    }
}
