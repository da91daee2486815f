//! What a fact can look for in an object.
//!
//! A path is a list of fields, as in `status.phase`. In a path, `*` stands for each entry of a list or a map.

use serde_json::Value;
use vitals_core::condition::{ConditionView, Conditions};

use crate::{
    convention::{conditions, fields, meaning},
    generation::{self, NOT_OBSERVED_MESSAGE, NOT_OBSERVED_REASON, OWN},
};

/// Something that an object may show. A condition that is about another generation counts as absent.
pub(super) enum Sign {
    /// The field at this path has one of these values. A number or a boolean is compared as it is spelt.
    Is(&'static str, &'static [&'static str]),
    /// Nothing is at this path.
    Absent(&'static str),
    /// Something is at this path.
    Present(&'static str),
    /// The message of the condition of this type has this text in it.
    Mentions(&'static str, &'static str),
    /// The condition of this type has this status.
    Has(&'static str, &'static str),
    /// There is no condition of this type.
    Lacks(&'static str),
    /// The condition of this type has one of these reasons.
    Reason(&'static str, &'static [&'static str]),
    /// The annotation of this name has this value.
    Annotation(&'static str, &'static str),
    /// The counts at the first path add up to less than those at the second. An absent count is zero.
    Fewer(&'static str, &'static str),
    /// The text at this path begins with a generation and a dash, and that is an earlier one.
    EarlierGenerationIn(&'static str),
    /// This function finds something, and says what.
    Found(fn(&Value) -> Option<Explanation>),
}

/// The words that a verdict gives for a sign that is there.
pub(super) struct Explanation {
    pub(super) reason: String,
    pub(super) message: String,
}

impl Explanation {
    pub(super) fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { reason: reason.to_owned(), message: message.into() }
    }

    /// The status is about an earlier spec.
    pub(super) fn not_observed() -> Self {
        Self::new(NOT_OBSERVED_REASON, NOT_OBSERVED_MESSAGE)
    }
}

impl Sign {
    /// The words for this sign, if the object shows it.
    pub(super) fn find(&self, object: &Value) -> Option<Explanation> {
        let explain = |message: String| Explanation::new("", message);
        match *self {
            Self::Is(path, values) => find_value(object, path, values),
            Self::Absent(path) => {
                let is_absent = values_at(object, path).is_empty();
                is_absent.then(|| explain(format!("it has no {}", last_field(path))))
            }
            Self::Present(path) => {
                let is_present = !values_at(object, path).is_empty();
                is_present.then(|| explain(format!("it has a {}", last_field(path))))
            }
            Self::Mentions(r#type, text) => find_condition(object, r#type, |found| found.message().contains(text)),
            Self::Has(r#type, status) => find_condition(object, r#type, |found| found.status() == status),
            Self::Reason(r#type, reasons) => find_condition(object, r#type, |found| reasons.contains(&found.reason())),
            Self::Lacks(r#type) => {
                let is_absent = current_condition(object, r#type).is_none();
                is_absent.then(|| explain(format!("it has no condition {type} yet")))
            }
            Self::Annotation(key, value) => {
                let is_set = object["metadata"]["annotations"][key] == value;
                is_set.then(|| explain(format!("its annotation {key} is {value}")))
            }
            Self::Fewer(counted, wanted) => find_shortfall(object, counted, wanted),
            Self::EarlierGenerationIn(path) => find_earlier_generation(object, path),
            Self::Found(find) => find(object),
        }
    }
}

fn find_value(object: &Value, path: &str, values: &[&str]) -> Option<Explanation> {
    let (path_to_parents, field) = path.rsplit_once('.')?;
    for parent in values_at(object, path_to_parents) {
        let value = &parent[field];
        let spelt = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if values.contains(&spelt.as_str()) {
            let is_word = value.is_string() && spelt.chars().all(|c| c.is_ascii_alphabetic());
            let message = fields::explanation(parent).map_or_else(|| format!("{field} is {spelt}"), str::to_owned);
            return Some(Explanation::new(if is_word { &spelt } else { "" }, message));
        }
    }
    None
}

fn find_condition(object: &Value, r#type: &str, test: impl Fn(ConditionView) -> bool) -> Option<Explanation> {
    let found = current_condition(object, r#type)?;
    test(found).then(|| Explanation::new(meaning::short_reason(found), conditions::explanation(found)))
}

/// The object's condition of this type, unless that is about another generation.
fn current_condition<'a>(object: &'a Value, r#type: &str) -> Option<ConditionView<'a>> {
    let all = Conditions::of(&object["status"]).newest_of_each_type();
    let found = all.into_iter().find(|found| found.r#type == r#type)?;
    (!generation::is_about_another(found.fields, generation::of_object(object))).then_some(found)
}

fn find_shortfall(object: &Value, counted: &str, wanted: &str) -> Option<Explanation> {
    let sum = |path| values_at(object, path).into_iter().filter_map(Value::as_i64).fold(0, i64::saturating_add);
    let have = sum(counted);
    let want = sum(wanted);
    (have < want).then(|| Explanation::new("ReplicasNotReady", format!("{} is {have} of {want}", last_field(counted))))
}

fn find_earlier_generation(object: &Value, path: &str) -> Option<Explanation> {
    let (reported, _) = values_at(object, path).first()?.as_str()?.split_once('-')?;
    let reported: i64 = reported.parse().ok()?;
    (reported < object["metadata"][OWN].as_i64()?).then(Explanation::not_observed)
}

/// The values at a path that are not null.
fn values_at<'a>(object: &'a Value, path: &str) -> Vec<&'a Value> {
    let mut found = vec![object];
    for field in path.split('.') {
        let below = |value: &'a Value| match value {
            Value::Array(entries) if field == "*" => entries.iter().collect(),
            Value::Object(entries) if field == "*" => entries.values().collect(),
            _ => vec![&value[field]],
        };
        found = found.into_iter().flat_map(below).filter(|value| !value.is_null()).collect();
    }
    found
}

fn last_field(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
