//! Which day of the user's calendar a moment belongs to.

use chrono::{DateTime, Datelike, Local, NaiveDate};
use egui_agent_state::model::Timestamp;

use crate::Texts;

/// Days further back than this are told apart by their months only.
const NAMED_DAYS: i64 = 7;
const WEEKDAYS: [&str; 7] = [
    "day-monday",
    "day-tuesday",
    "day-wednesday",
    "day-thursday",
    "day-friday",
    "day-saturday",
    "day-sunday",
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Calendar {
    today: NaiveDate,
    is_local: bool,
}

/// A day of the last week, or a month before that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Period {
    Today,
    Yesterday,
    /// Monday is 0.
    Weekday(usize),
    Month(i32, u32),
}

fn date(time: Timestamp, is_local: bool) -> NaiveDate {
    // A server may send any number, and chrono panics near the ends of its range.
    let time = DateTime::from_timestamp_millis(time.as_millis().min(1 << 46).cast_signed())
        .unwrap_or_default();
    if is_local { time.with_timezone(&Local).date_naive() } else { time.date_naive() }
}

impl Calendar {
    pub fn at(now: Timestamp, is_local: bool) -> Self {
        Self { today: date(now, is_local), is_local }
    }

    pub fn period_of(self, time: Timestamp) -> Period {
        let day = date(time, self.is_local);
        match (self.today - day).num_days() {
            ..=0 => Period::Today,
            1 => Period::Yesterday,
            2..NAMED_DAYS => Period::Weekday(day.weekday().num_days_from_monday() as usize),
            _ => Period::Month(day.year(), day.month()),
        }
    }
}

impl Period {
    pub fn name(self, texts: &Texts) -> String {
        match self {
            Self::Today => texts.get("day-today"),
            Self::Yesterday => texts.get("day-yesterday"),
            Self::Weekday(day) => texts.get(WEEKDAYS[day]),
            Self::Month(year, month) => texts
                .with("day-month", &[("month", month.into()), ("year", year.to_string().into())]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_begins_at_midnight_and_not_24_hours_ago() {
        // Wednesday, 30 December 2026, at one in the morning.
        let now = 1_798_592_400_000_u64;
        let (calendar, mut texts) =
            (Calendar::at(Timestamp::from_millis(now), false), Texts::default());
        texts.set_language("de");
        let name = |hours: u64| {
            calendar.period_of(Timestamp::from_millis(now - hours * 3_600_000)).name(&texts)
        };
        assert_eq!(
            [1, 2, 26, 24 * 7, 24 * 40].map(name),
            ["Heute", "Gestern", "Montag", "Dezember 2026", "November 2026"]
        );
        assert_eq!(calendar.period_of(Timestamp::from_millis(u64::MAX)), Period::Today);
    }
}
