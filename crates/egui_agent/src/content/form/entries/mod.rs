//! A form while it is being filled in, and the answers that it turns into.

mod number;
#[cfg(test)]
mod tests;

use egui_agent_state::{
    FieldAnswer,
    model::{Condition, Field, FieldKind, Form},
};
use serde_json::{Map, Value};

/// Larger whole numbers do not survive JSON.
const LARGEST_INTEGER: f64 = (1_u64 << 53) as f64;

/// Why a field's entry cannot be sent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Problem {
    Missing,
    NotANumber,
    NotWhole,
    /// The value, length or number of choices is below this.
    Below(f64),
    Above(f64),
}

/// Whether `field` has a place to type in.
pub fn takes_text(field: &Field) -> bool {
    match field.kind {
        FieldKind::Boolean | FieldKind::External(_) => false,
        _ => field.custom || field.options.is_empty(),
    }
}

fn first_entry(field: &Field, decimal_mark: char) -> FieldAnswer {
    let mut entry = FieldAnswer::default();
    let defaults = match &field.default {
        Some(Value::Array(values)) => values.as_slice(),
        other => other.as_slice(),
    };
    for value in defaults {
        match value {
            Value::Bool(flag) => entry.flag = Some(*flag),
            Value::Number(n) => entry.text = n.to_string().replace('.', &decimal_mark.to_string()),
            Value::String(text) if field.options.iter().any(|o| o.value == *text) => {
                entry.chosen.push(text.clone());
            }
            Value::String(text) if takes_text(field) => entry.text.clone_from(text),
            _ => {}
        }
    }
    entry
}

/// Chooses an option, or takes the choice back. Where only one answer counts, only one shows.
pub fn toggle(entry: &mut FieldAnswer, field: &Field, value: &str) {
    if entry.chosen.iter().any(|chosen| chosen == value) {
        entry.chosen.retain(|chosen| chosen != value);
        return_to_text(entry);
    } else if field.kind == FieldKind::MultiSelect {
        entry.chosen.push(value.to_owned());
    } else {
        entry.chosen = vec![value.to_owned()];
        if !entry.text.is_empty() {
            entry.displaced = std::mem::take(&mut entry.text);
        }
    }
}

/// Makes the text that had made way for an option the answer again.
pub fn return_to_text(entry: &mut FieldAnswer) {
    if entry.text.is_empty() && !entry.displaced.is_empty() {
        entry.text = std::mem::take(&mut entry.displaced);
        entry.chosen.clear();
    }
}

/// Call after typing: where only one answer counts, it is now the typed one.
pub fn typed(entry: &mut FieldAnswer, field: &Field) {
    if field.kind != FieldKind::MultiSelect {
        entry.chosen.clear();
    }
}

fn answer(
    entry: &FieldAnswer,
    field: &Field,
    decimal_mark: char,
) -> Result<Option<Value>, Problem> {
    let typed = Some(entry.text.trim()).filter(|text| !text.is_empty());
    let single = entry.chosen.first().map(String::as_str).or(typed);
    let (value, size) = match (&field.kind, single) {
        (FieldKind::Boolean, _) => return Ok(entry.flag.map(Value::Bool)),
        (FieldKind::External(_), _) if entry.flag == Some(true) => return Ok(Some(true.into())),
        (FieldKind::External(_), _) => return Err(Problem::Missing),
        (_, None) => return Ok(None),
        (FieldKind::MultiSelect, _) => {
            let offered = field.options.iter().map(|option| &option.value);
            let mut values: Vec<&str> =
                offered.filter(|value| entry.chosen.contains(value)).map(|v| &**v).collect();
            values.extend(typed.filter(|typed| !values.contains(typed)));
            let count = values.len();
            (values.into(), count as f64)
        }
        (FieldKind::Number | FieldKind::Integer, Some(text)) => {
            let number = number::parse(text, decimal_mark).ok_or(Problem::NotANumber)?;
            match (number.fract() == 0.0, &field.kind) {
                (true, _) if number.abs() <= LARGEST_INTEGER => ((number as i64).into(), number),
                (_, FieldKind::Number) => (number.into(), number),
                (true, _) if number > 0.0 => return Err(Problem::Above(LARGEST_INTEGER)),
                (true, _) => return Err(Problem::Below(-LARGEST_INTEGER)),
                (false, _) => return Err(Problem::NotWhole),
            }
        }
        // The server measures text as JavaScript does.
        (_, Some(text)) => (text.into(), text.encode_utf16().count() as f64),
    };
    match (field.minimum, field.maximum) {
        (Some(least), _) if size < least => Err(Problem::Below(least)),
        (_, Some(most)) if size > most => Err(Problem::Above(most)),
        _ => Ok(Some(value)),
    }
}

/// The state of a whole form.
#[derive(Debug, Default, PartialEq)]
pub struct Review {
    /// The indices of the fields that are asked, each with what is wrong with it.
    pub asked: Vec<(usize, Option<Problem>)>,
    pub answers: Map<String, Value>,
}

/// The entries that a form starts with, in the order of its fields.
pub fn first_entries(form: &Form, decimal_mark: char) -> Vec<FieldAnswer> {
    form.fields.iter().map(|field| first_entry(field, decimal_mark)).collect()
}

/// Fields whose conditions fail keep their entries but give no answer.
pub fn review(entries: &[FieldAnswer], form: &Form, decimal_mark: char) -> Review {
    let mut review = Review::default();
    for (index, (field, entry)) in form.fields.iter().zip(entries).enumerate() {
        if !field.when.iter().all(|condition| holds(condition, &review.answers)) {
            continue;
        }
        let problem = match answer(entry, field, decimal_mark) {
            Ok(Some(answer)) => {
                review.answers.insert(field.key.clone(), answer);
                None
            }
            Ok(None) => field.required.then_some(Problem::Missing),
            Err(problem) => Some(problem),
        };
        review.asked.push((index, problem));
    }
    review
}

/// No condition holds on a field without an answer, negated or not.
fn holds(condition: &Condition, answers: &Map<String, Value>) -> bool {
    answers.get(&condition.key).is_some_and(|answer| {
        let equal = match answer {
            Value::Array(choices) => choices.contains(&condition.value),
            Value::Number(number) => number.as_f64() == condition.value.as_f64(),
            _ => *answer == condition.value,
        };
        equal != condition.negated
    })
}
