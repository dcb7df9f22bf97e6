//! Fluent messages, and numbers as the language writes them.

use std::{convert::Infallible, fmt, time::Duration};

use egui_agent_state::backend::{Error, ErrorKind};
use fluent_bundle::{FluentArgs, FluentBundle, FluentResource, FluentValue};
use intl_memoizer::{IntlLangMemoizer, Memoizable};
use num_format::{Locale, ToFormattedString};
use unic_langid::LanguageIdentifier;

/// The value of a variable in a message. Numbers select plurals and are grouped by the language.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Arg<'a>(FluentValue<'a>);

macro_rules! arg_from {
    ($($source:ty),*) => {$(
        impl<'a> From<$source> for Arg<'a> {
            fn from(value: $source) -> Self {
                Self(value.into())
            }
        }
    )*};
}
arg_from!(&'a str, &'a String, String, usize, u64, u32);

/// Why messages could not be added.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TextsError(String);

impl fmt::Display for TextsError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for TextsError {}

struct Language {
    tag: String,
    id: LanguageIdentifier,
    numbers: Numbers,
    bundle: FluentBundle<FluentResource>,
}

impl Language {
    fn new(id: LanguageIdentifier) -> Self {
        let mut bundle = FluentBundle::new(vec![id.clone()]);
        // egui has no bidirectional text and would draw the isolation marks.
        bundle.set_use_isolating(false);
        bundle.set_formatter(Some(format_number));
        Self { tag: id.to_string(), numbers: Numbers::of(&id), id, bundle }
    }
}

struct Numbers(Locale);

impl Numbers {
    fn of(id: &LanguageIdentifier) -> Self {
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

fn format_number(value: &FluentValue<'_>, memoizer: &IntlLangMemoizer) -> Option<String> {
    let FluentValue::Number(number) = value else { return None };
    memoizer.with_try_get((), |numbers: &Numbers| numbers.decimal(number.value, 0)).ok()
}

/// Reads a tag as systems and people write it: `de`, ` DE-at `, `de_DE.UTF-8@euro`.
fn parse_tag(tag: &str) -> Option<LanguageIdentifier> {
    let id: LanguageIdentifier = tag.trim().split(['.', '@', ':', ',']).next()?.parse().ok()?;
    (!id.language.is_empty()).then_some(id)
}

/// Every string that the panels show, in the current language.
///
/// A message that the language lacks is shown in English.
pub struct Texts {
    languages: Vec<Language>,
    wanted: Vec<LanguageIdentifier>,
    /// Indices into `languages`, in the order in which they are asked. Never empty.
    chain: Vec<usize>,
    revision: u64,
}

impl Default for Texts {
    /// English and German, following the system's language.
    fn default() -> Self {
        let mut texts = Self { languages: vec![], wanted: vec![], chain: vec![0], revision: 0 };
        for (tag, source) in egui_agent_locales::LANGUAGES {
            let added = texts.add_messages(tag, source);
            debug_assert_eq!(added, Ok(()));
        }
        texts.follow_system();
        texts
    }
}

impl Texts {
    /// The tag of the language in use, such as `en-US`.
    pub fn language(&self) -> &str {
        &self.current().tag
    }

    /// The tags of all languages that have messages.
    pub fn languages(&self) -> impl Iterator<Item = &str> {
        self.languages.iter().map(|language| language.tag.as_str())
    }

    /// Switches to the language nearest to `tag` (`de`, `de-AT`, `de_DE.UTF-8`), else to English.
    pub fn set_language(&mut self, tag: &str) {
        self.wanted = parse_tag(tag).into_iter().collect();
        self.negotiate();
    }

    /// Switches to the first of the system's languages that has messages.
    pub fn follow_system(&mut self) {
        self.wanted = sys_locale::get_locales().filter_map(|tag| parse_tag(&tag)).collect();
        self.negotiate();
    }

    /// Adds a language, or overrides messages of one, from Fluent source.
    ///
    /// # Errors
    /// If the tag or the source is malformed. Nothing is changed then.
    pub fn add_messages(&mut self, tag: &str, ftl: &str) -> Result<(), TextsError> {
        let id = parse_tag(tag).ok_or_else(|| TextsError(format!("{tag:?} is no language tag")))?;
        let resource = FluentResource::try_new(ftl.to_owned()).map_err(|(_, errors)| {
            let describe = errors.iter().map(|error| {
                let line = ftl.bytes().take(error.pos.start).filter(|&byte| byte == b'\n').count();
                format!("line {}: {error}", line + 1)
            });
            TextsError(describe.collect::<Vec<_>>().join("; "))
        })?;
        let known = self.languages.iter().position(|known| known.id.matches(&id, false, true));
        let index = known.unwrap_or_else(|| {
            self.languages.push(Language::new(id));
            self.languages.len() - 1
        });
        self.languages[index].bundle.add_resource_overriding(resource);
        self.negotiate();
        Ok(())
    }

    fn negotiate(&mut self) {
        let chain = self.wanted.iter().map(|wanted| {
            let mut related: Vec<usize> = (0..self.languages.len())
                .filter(|&index| self.languages[index].id.language == wanted.language)
                .collect();
            related.sort_by_key(|&index| self.languages[index].id != *wanted);
            related
        });
        self.chain = chain.into_iter().find(|related| !related.is_empty()).unwrap_or_default();
        self.chain.push(0);
        self.revision += 1;
    }

    fn current(&self) -> &Language {
        &self.languages[self.chain[0]]
    }

    /// Changes whenever a message may have, for caches of laid-out text.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    /// The message `id`, or the id itself if there is none.
    pub fn get(&self, id: &str) -> String {
        self.with(id, &[])
    }

    /// The message `id` with its variables filled in.
    #[doc(hidden)]
    pub fn with(&self, id: &str, args: &[(&str, Arg<'_>)]) -> String {
        let args: FluentArgs<'_> = args.iter().map(|(name, arg)| (*name, arg.0.clone())).collect();
        let found = self.chain.iter().find_map(|&index| {
            let bundle = &self.languages[index].bundle;
            let pattern = bundle.get_message(id)?.value()?;
            Some(bundle.format_pattern(pattern, Some(&args), &mut Vec::new()).into_owned())
        });
        found.unwrap_or_else(|| id.to_owned())
    }

    /// What went wrong and what to do about it, without the technical detail.
    pub fn error(&self, error: &Error) -> String {
        let id = match error.kind {
            ErrorKind::Unsupported => "error-unsupported",
            ErrorKind::BadAddress => "error-bad-address",
            ErrorKind::Unreachable => "error-unreachable",
            ErrorKind::Cors => "error-cors",
            ErrorKind::Unauthorized => "error-unauthorized",
            ErrorKind::OldServer => "error-old-server",
            ErrorKind::MissingDirectory => "error-missing-directory",
            ErrorKind::NotFound => "error-not-found",
            ErrorKind::Conflict => "error-conflict",
            ErrorKind::Lost => "error-lost",
            ErrorKind::Server => "error-server",
            ErrorKind::Malformed => "error-malformed",
            ErrorKind::TooLarge => "error-too-large",
            ErrorKind::NoModel => "pickers-connect-provider",
            ErrorKind::NoEnvironment => "error-no-environment",
            ErrorKind::MissingFile => "error-missing-file",
            ErrorKind::UnreadableFile => "error-unreadable-file",
            _ => "error-refused",
        };
        self.with(id, &[("name", error.detail.as_str().into())])
    }

    pub(crate) fn number(&self, value: u64) -> String {
        value.to_formatted_string(&self.current().numbers.0)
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

#[cfg(test)]
mod tests {
    use super::*;

    fn speaking(tag: &str) -> Texts {
        let mut texts = Texts::default();
        texts.set_language(tag);
        texts
    }

    #[test]
    fn tags_are_read_as_people_write_them() {
        for tag in ["de", "de-AT", "de_DE.UTF-8", " DE ", "de_DE@euro", "de_CH:en"] {
            assert_eq!(speaking(tag).language(), "de", "{tag}");
        }
        for tag in ["", "C", "C.UTF-8", "en_GB", "fr", "ü!"] {
            assert_eq!(speaking(tag).language(), "en-US", "{tag}");
        }
    }

    #[test]
    fn numbers_follow_the_language() {
        let (german, english) = (speaking("de"), speaking("en"));
        assert_eq!([german.number(1234), english.number(1234)], ["1.234", "1,234"]);
        assert_eq!([german.cost(0.05), english.cost(1234.5)], ["0,05\u{a0}$", "$1,234.50"]);
        assert_eq!(english.cost(0.0012), "$0.0012");
        assert_eq!([german.bytes(1536), english.bytes(5 << 20)], ["1,5 KiB", "5 MiB"]);
        assert_eq!(english.duration(Duration::from_secs(125)), "2m 5s");
        assert_eq!(german.age(Duration::from_secs(7300)), "2 Std.");
    }

    #[test]
    fn a_host_adds_a_language_and_overrides_a_message() {
        let mut texts = speaking("fr_FR");
        let files = "files = { $n ->\n [one] un fichier\n *[other] { $n } fichiers\n}";
        texts.add_messages("fr", files).unwrap();
        texts.add_messages("en", "common-cancel = Never mind").unwrap();
        assert_eq!(texts.with("files", &[("n", 1_u64.into())]), "un fichier");
        assert_eq!(texts.with("files", &[("n", 1200_u64.into())]), "1\u{202f}200 fichiers");
        assert_eq!(texts.get("common-cancel"), "Never mind");
        let error = texts.add_messages("fr", "common-cancel = Annuler\n= broken").unwrap_err();
        assert!(error.to_string().starts_with("line 2"), "{error}");
        assert_eq!(texts.get("common-cancel"), "Never mind");
    }
}
