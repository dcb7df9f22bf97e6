//! Numbers, amounts and spans of time as a language writes them.

use std::{convert::Infallible, time::Duration};

use fluent_bundle::FluentValue;
use intl_memoizer::{IntlLangMemoizer, Memoizable};
use num_format::{Locale, ToFormattedString};
use unic_langid::LanguageIdentifier;

use super::Texts;

pub(super) struct Numbers(Locale);

impl Numbers {
    pub fn of(id: &LanguageIdentifier) -> Self {
        let locale = Locale::from_name(id.to_string()).or(Locale::from_name(id.language.as_str()));
        Self(locale.unwrap_or(Locale::en))
    }

    fn decimal(&self, value: f64, digits: usize) -> String {
        let plain = format!("{:.digits$}", value.abs());
        let (whole, fraction) = plain.split_once('.').unwrap_or((&plain, ""));
        let Ok(whole) = whole.parse::<u128>() else { return value.to_string() };
        let sign = if value < 0.0 { "-" } else { "" };
        let point = if fraction.is_empty() { "" } else { self.0.decimal() };
        format!("{sign}{}{point}{fraction}", whole.to_formatted_string(&self.0))
    }
}

impl Memoizable for Numbers {
    type Args = ();
    type Error = Infallible;

    fn construct(id: LanguageIdentifier, (): ()) -> Result<Self, Infallible> {
        Ok(Self::of(&id))
    }
}

pub(super) fn format_number(
    value: &FluentValue<'_>,
    memoizer: &IntlLangMemoizer,
) -> Option<String> {
    let FluentValue::Number(number) = value else { return None };
    memoizer.with_try_get((), |numbers: &Numbers| numbers.decimal(number.value, 0)).ok()
}

impl Texts {
    pub(crate) fn number(&self, value: u64) -> String {
        value.to_formatted_string(&self.current().numbers.0)
    }

    /// The message `id`, whose one variable is `count`.
    pub(crate) fn count(&self, id: &str, count: usize) -> String {
        self.with(id, &[("count", count.into())])
    }

    pub(crate) fn decimal(&self, value: f64, digits: usize) -> String {
        self.current().numbers.decimal(value, digits)
    }

    pub(crate) fn decimal_mark(&self) -> char {
        self.current().numbers.0.decimal().chars().next().unwrap_or('.')
    }

    /// US dollars, with more digits for amounts that would round to nothing.
    pub(crate) fn cost(&self, dollars: f64) -> String {
        let digits = if dollars > 0.0 && dollars < 0.01 { 4 } else { 2 };
        self.with("unit-dollars", &[("amount", self.decimal(dollars, digits).into())])
    }

    pub(crate) fn duration(&self, span: Duration) -> String {
        let seconds = span.as_secs();
        let (id, large, small) = match seconds {
            ..60 => ("unit-seconds", seconds, 0),
            60..3600 => ("unit-minutes-seconds", seconds / 60, seconds % 60),
            _ => ("unit-hours-minutes", seconds / 3600, seconds / 60 % 60),
        };
        self.with(id, &[("large", large.into()), ("small", small.into())])
    }

    /// How long ago, in the one largest unit.
    pub(crate) fn age(&self, span: Duration) -> String {
        let minutes = span.as_secs() / 60;
        let days = minutes / (24 * 60);
        let (id, count) = match (days, minutes) {
            (0, 0) => ("age-now", 0),
            (0, ..60) => ("age-minutes", minutes),
            (0, _) => ("age-hours", minutes / 60),
            (..30, _) => ("age-days", days),
            (..365, _) => ("age-months", days / 30),
            _ => ("age-years", days / 365),
        };
        self.with(id, &[("count", count.into())])
    }

    pub(crate) fn bytes(&self, bytes: u64) -> String {
        let (id, unit) = match bytes.checked_ilog2().unwrap_or(0) {
            ..10 => ("unit-bytes", 1),
            10..20 => ("unit-kibibytes", 1 << 10),
            20..30 => ("unit-mebibytes", 1 << 20),
            _ => ("unit-gibibytes", 1 << 30),
        };
        let digits = usize::from(!bytes.is_multiple_of(unit));
        self.with(id, &[("amount", self.decimal(bytes as f64 / unit as f64, digits).into())])
    }
}
