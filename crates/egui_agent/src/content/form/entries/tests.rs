use egui_agent_state::model::FieldOption;
use serde_json::json;

use super::*;

fn field(key: &str, kind: FieldKind, change: impl FnOnce(&mut Field)) -> Field {
    let mut field = Field::new(key, kind);
    change(&mut field);
    field
}

fn choice(key: &str, kind: FieldKind) -> Field {
    let options = ["red", "green"].map(|value| FieldOption::new(value, value)).into();
    field(key, kind, |it| (it.options, it.custom) = (options, true))
}

fn typing(field: &Field, text: &str) -> Result<Option<Value>, Problem> {
    let mut entry = FieldAnswer::default();
    entry.text = text.into();
    answer(&entry, field, '.')
}

#[test]
fn numbers_are_read_as_people_type_them() {
    for mark in [',', '.'] {
        for (text, number) in [
            (" 42 ", 42.0),
            ("４２", 42.0),
            ("1,5", 1.5),
            (".5", 0.5),
            ("0,125", 0.125),
            ("−3", -3.0),
            ("1e3", 1000.0),
            ("1 000", 1000.0),
            ("1.234,5", 1234.5),
            ("1,234.5", 1234.5),
            ("1.000.000", 1e6),
        ] {
            assert_eq!(number::parse(text, mark), Some(number), "{text}");
        }
        for text in ["", ",", "ä,ö", "NaN", "inf", "1e999", "1.2.3", "1,2.3", "12 px"] {
            assert_eq!(number::parse(text, mark), None, "{text}");
        }
    }
    assert_eq!(number::parse("1.234", ','), Some(1234.0));
    assert_eq!(number::parse("1.234", '.'), Some(1.234));
}

#[test]
fn limits_are_inclusive_and_problems_are_named() {
    let limited = |kind| field("n", kind, |it| (it.minimum, it.maximum) = (Some(2.0), Some(3.0)));
    let integer = limited(FieldKind::Integer);
    assert_eq!(typing(&integer, "2"), Ok(Some(json!(2))));
    assert_eq!(typing(&integer, "3.0"), Ok(Some(json!(3))));
    assert_eq!(typing(&integer, "1"), Err(Problem::Below(2.0)));
    assert_eq!(typing(&integer, "2.5"), Err(Problem::NotWhole));
    assert_eq!(typing(&integer, "two"), Err(Problem::NotANumber));
    assert_eq!(typing(&limited(FieldKind::Number), "2,5"), Ok(Some(json!(2.5))));
    assert_eq!(typing(&limited(FieldKind::Text), " äöü "), Ok(Some(json!("äöü"))));
    assert_eq!(typing(&limited(FieldKind::Text), "four"), Err(Problem::Above(3.0)));
    assert_eq!(typing(&limited(FieldKind::MultiSelect), "one"), Err(Problem::Below(2.0)));
}

#[test]
fn a_custom_answer_replaces_a_single_choice_and_joins_several() {
    let fields = vec![choice("one", FieldKind::Text), choice("many", FieldKind::MultiSelect)];
    let form = Form::new("", fields);
    let mut draft = first_entries(&form, '.');
    for (field, entry) in form.fields.iter().zip(&mut draft) {
        toggle(entry, field, "green");
        toggle(entry, field, "red");
        entry.text = "blue".into();
        typed(entry, field);
    }
    let answers = Value::from(review(&draft, &form, '.').answers);
    assert_eq!(answers, json!({"one": "blue", "many": ["red", "green", "blue"]}));
    toggle(&mut draft[0], &form.fields[0], "red");
    assert_eq!(review(&draft, &form, '.').answers["one"], "red");
    assert_eq!(draft[0].text, "", "only what is sent looks chosen");
    toggle(&mut draft[0], &form.fields[0], "red");
    assert_eq!(review(&draft, &form, '.').answers["one"], "blue");
}

#[test]
fn only_fields_that_are_asked_are_required_and_sent() {
    let when = vec![Condition::new("deploy", json!(true))];
    let form = Form::new(
        "",
        vec![
            field("deploy", FieldKind::Boolean, |it| it.default = Some(json!(false))),
            field("to", FieldKind::Text, |it| (it.when, it.required) = (when.clone(), true)),
            field("login", FieldKind::External(String::new()), |it| it.when = when),
            field("rate", FieldKind::Number, |it| it.default = Some(json!(1.125))),
        ],
    );
    let mut draft = first_entries(&form, ',');
    draft[1].text = " ".into();
    let first = review(&draft, &form, ',');
    assert!(first.asked.iter().all(|(_, problem)| problem.is_none()));
    assert_eq!(Value::from(first.answers), json!({"deploy": false, "rate": 1.125}));
    draft[0].flag = Some(true);
    let missing = Some(Problem::Missing);
    assert_eq!(
        review(&draft, &form, ',').asked,
        [(0, None), (1, missing), (2, missing), (3, None)]
    );
}
