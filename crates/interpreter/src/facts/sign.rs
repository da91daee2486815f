//! What a fact can look for in an object.
//!
//! A path is a list of fields, as in `status.phase`. In a path, `*` stands for each entry of a list or a map.

use serde_json::Value;

use crate::convention::{Condition, fields, generation};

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
    Found(fn(&Value) -> Option<Finding>),
}

/// The words for a sign that is there.
pub(super) struct Finding {
    pub(super) reason: String,
    pub(super) message: String,
}

impl Finding {
    pub(super) fn new(reason: &str, message: impl Into<String>) -> Self {
        Self { reason: reason.to_owned(), message: message.into() }
    }
}

impl Sign {
    pub(super) fn find(&self, object: &Value) -> Option<Finding> {
        match *self {
            Self::Is(path, values) => find_value(object, path, values),
            Self::Absent(path) => {
                at(object, path).is_empty().then(|| Finding::new("", format!("it has no {}", last_field(path))))
            }
            Self::Present(path) => {
                at(object, path).first().map(|_| Finding::new("", format!("it has a {}", last_field(path))))
            }
            Self::Mentions(name, text) => {
                find_condition(object, name, |condition| condition.text("message").contains(text))
            }
            Self::Has(name, status) => find_condition(object, name, |condition| condition.text("status") == status),
            Self::Lacks(name) => find_condition(object, name, |_| true)
                .is_none()
                .then(|| Finding::new("", format!("it has no condition {name} yet"))),
            Self::Reason(name, reasons) => {
                find_condition(object, name, |condition| reasons.contains(&condition.text("reason")))
            }
            Self::Annotation(name, value) => (object["metadata"]["annotations"][name] == value)
                .then(|| Finding::new("", format!("its annotation {name} is {value}"))),
            Self::Fewer(counted, wanted) => {
                let have = sum(object, counted);
                let want = sum(object, wanted);
                let message = || format!("{} is {have} of {want}", last_field(counted));
                (have < want).then(|| Finding::new("ReplicasNotReady", message()))
            }
            Self::EarlierGenerationIn(path) => {
                let (reported, _) = at(object, path).first()?.as_str()?.split_once('-')?;
                let is_earlier = reported.parse::<i64>().ok()? < object["metadata"]["generation"].as_i64()?;
                is_earlier.then(|| Finding::new(generation::NOT_OBSERVED, generation::UNREPORTED))
            }
            Self::Found(find) => find(object),
        }
    }
}

fn find_value(object: &Value, path: &str, values: &[&str]) -> Option<Finding> {
    let (parents, field) = path.rsplit_once('.')?;
    at(object, parents).into_iter().find_map(|parent| {
        let value = &parent[field];
        let spelt = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        if !values.contains(&spelt.as_str()) {
            return None;
        }
        let is_word = value.is_string() && spelt.chars().all(|c| c.is_ascii_alphabetic());
        let message = fields::own_words(parent).map_or_else(|| format!("{field} is {spelt}"), str::to_owned);
        Some(Finding::new(if is_word { &spelt } else { "" }, message))
    })
}

fn find_condition(object: &Value, name: &str, matches: impl Fn(Condition) -> bool) -> Option<Finding> {
    let condition = Condition::all(&object["status"]).into_iter().find(|condition| condition.name == name)?;
    let is_current = !condition.is_behind(generation::number(&object["metadata"]["generation"]));
    (is_current && matches(condition)).then(|| Finding::new(condition.reason(), condition.explanation()))
}

/// The values at a path.
fn at<'a>(object: &'a Value, path: &str) -> Vec<&'a Value> {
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

fn sum(object: &Value, path: &str) -> i64 {
    at(object, path).into_iter().filter_map(Value::as_i64).fold(0, i64::saturating_add)
}

fn last_field(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or(path)
}
