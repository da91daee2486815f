//! The checks that the API server makes of a value against its structural schema.
//!
//! The `jsonschema` crate is not used for this, since an adapter to it would be no smaller. It knows neither `nullable`
//! nor Kubernetes' extensions, and it checks other formats than the API server does. So the schema would have to be
//! rewritten for it, and each of its errors reworded and given its place.

use std::{collections::HashSet, fmt};

use serde_json::{Map, Value};

use super::{format, patterns::Patterns, structural};
use crate::{
    json::{self, Path},
    text::printable,
};

/// One reason for which the API server would refuse a status. It prints as `status.conditions[0].type is required`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The place, relative to `status`, such as `.conditions[0].type`.
    pub path: String,
    /// The same place, as [`Value::pointer`] takes it.
    pub pointer: String,
    /// What is wrong there, such as `is required`.
    pub problem: String,
    /// Whether the value lacks the `format` that the schema names.
    pub is_about_format: bool,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "status{} {}", printable(&self.path), printable(&self.problem))
    }
}

pub(super) fn violations(value: &Value, schema: &Value, patterns: &Patterns) -> Vec<Violation> {
    let violation = |flaw: Flaw| Violation {
        path: flaw.place.to_string(),
        pointer: flaw.place.pointer(),
        problem: flaw.problem,
        is_about_format: flaw.is_about_format,
    };
    check(value, schema, patterns).into_iter().map(violation).collect()
}

/// A violation, with its place relative to the value that is being checked.
struct Flaw {
    place: Path,
    problem: String,
    is_about_format: bool,
}

impl Flaw {
    /// A flaw of the value itself.
    fn new(problem: impl Into<String>) -> Self {
        Self { place: Path::default(), problem: problem.into(), is_about_format: false }
    }

    fn under_key(self, key: &str) -> Self {
        Self { place: self.place.under_key(key), ..self }
    }

    fn under_index(self, index: usize) -> Self {
        Self { place: self.place.under_index(index), ..self }
    }
}

fn check(value: &Value, schema: &Value, patterns: &Patterns) -> Vec<Flaw> {
    if value.is_null() && schema["nullable"] == true {
        return Vec::new();
    }
    if let Some(wanted) = unmet_type(value, schema) {
        return vec![Flaw::new(format!("must be {wanted}"))];
    }
    let mut flaws = Vec::new();
    if let Some(options) = schema["enum"].as_array()
        && !options.iter().any(|option| json::same(option, value))
    {
        let options: Vec<_> = options.iter().map(ToString::to_string).collect();
        flaws.push(Flaw::new(format!("must be one of {}", options.join(", "))));
    }
    if let Some(name) = schema["format"].as_str()
        && !format::holds(name, value)
    {
        flaws.push(Flaw { is_about_format: true, ..Flaw::new(format!("is not a valid {name}")) });
    }
    flaws.extend(match value {
        Value::String(text) => check_text(text, schema, patterns),
        Value::Number(number) => check_number(number.as_f64().unwrap_or_default(), schema),
        Value::Array(items) => check_list(items, schema, patterns),
        Value::Object(fields) => check_object(fields, schema, patterns),
        Value::Null | Value::Bool(_) => Vec::new(),
    });
    flaws.extend(check_alternatives(value, schema, patterns));
    flaws
}

/// The type that the schema asks for, in words, if the value is of another.
fn unmet_type(value: &Value, schema: &Value) -> Option<&'static str> {
    let is_whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    if schema["x-kubernetes-int-or-string"] == true {
        return if is_whole || value.is_string() { None } else { Some("a whole number or text") };
    }
    match schema["type"].as_str()? {
        "integer" if !is_whole => Some("a whole number"),
        "number" if !value.is_number() => Some("a number"),
        "string" if !value.is_string() => Some("text"),
        "boolean" if !value.is_boolean() => Some("true or false"),
        "array" if !value.is_array() => Some("a list"),
        "object" if !value.is_object() => Some("an object"),
        _ => None,
    }
}

fn check_size(size: usize, unit: &str, least: &Value, most: &Value) -> Vec<Flaw> {
    let size = u64::try_from(size).unwrap_or(u64::MAX);
    let mut flaws = Vec::new();
    if least.as_u64().is_some_and(|least| size < least) {
        flaws.push(Flaw::new(format!("has {size} {unit}, and must have at least {least}")));
    }
    if most.as_u64().is_some_and(|most| size > most) {
        flaws.push(Flaw::new(format!("has {size} {unit}, and may have at most {most}")));
    }
    flaws
}

fn check_text(text: &str, schema: &Value, patterns: &Patterns) -> Vec<Flaw> {
    let mut flaws = check_size(text.chars().count(), "characters", &schema["minLength"], &schema["maxLength"]);
    if let Some(pattern) = schema["pattern"].as_str()
        && !patterns.allow(pattern, text)
    {
        flaws.push(Flaw::new(format!("must match {pattern}")));
    }
    flaws
}

fn check_number(number: f64, schema: &Value) -> Vec<Flaw> {
    let mut flaws = Vec::new();
    if let Some(least) = schema["minimum"].as_f64() {
        if schema["exclusiveMinimum"] == true && number <= least {
            flaws.push(Flaw::new(format!("must be above {least}")));
        } else if number < least {
            flaws.push(Flaw::new(format!("must be at least {least}")));
        }
    }
    if let Some(most) = schema["maximum"].as_f64() {
        if schema["exclusiveMaximum"] == true && number >= most {
            flaws.push(Flaw::new(format!("must be below {most}")));
        } else if number > most {
            flaws.push(Flaw::new(format!("must be at most {most}")));
        }
    }
    if let Some(factor) = schema["multipleOf"].as_f64() {
        let quotient = number / factor;
        if (quotient - quotient.round()).abs() > 1e-9 {
            flaws.push(Flaw::new(format!("must be a multiple of {factor}")));
        }
    }
    flaws
}

fn check_list(items: &[Value], schema: &Value, patterns: &Patterns) -> Vec<Flaw> {
    let mut flaws = check_size(items.len(), "items", &schema["minItems"], &schema["maxItems"]);
    let keys: Vec<_> = listed(&schema["x-kubernetes-list-map-keys"]).filter_map(Value::as_str).collect();
    // What identifies each item so far: in a set the whole item, and in a map the values of its keys.
    let mut identities: HashSet<Vec<&Value>> = HashSet::new();
    for (index, item) in items.iter().enumerate() {
        let mut of_item = check(item, &schema["items"], patterns);
        let list_type = &schema["x-kubernetes-list-type"];
        if list_type == "set" && !identities.insert(vec![item]) {
            of_item.push(Flaw::new("repeats an earlier item"));
        }
        if list_type == "map" && !identities.insert(keys.iter().map(|key| &item[key]).collect()) {
            of_item.push(Flaw::new(format!("has the same {} as an earlier item", keys.join(" and "))));
        }
        flaws.extend(of_item.into_iter().map(|flaw| flaw.under_index(index)));
    }
    flaws
}

fn check_object(fields: &Map<String, Value>, schema: &Value, patterns: &Patterns) -> Vec<Flaw> {
    let mut flaws = check_size(fields.len(), "fields", &schema["minProperties"], &schema["maxProperties"]);
    for name in listed(&schema["required"]).filter_map(Value::as_str) {
        if !fields.contains_key(name) {
            flaws.push(Flaw::new("is required").under_key(name));
        }
    }
    for (name, value) in fields {
        if let Some(field_schema) = structural::of_field(schema, name) {
            flaws.extend(check(value, field_schema, patterns).into_iter().map(|flaw| flaw.under_key(name)));
        }
    }
    flaws
}

/// Checks `allOf`, `anyOf`, `oneOf` and `not`.
fn check_alternatives(value: &Value, schema: &Value, patterns: &Patterns) -> Vec<Flaw> {
    let mut flaws: Vec<_> = listed(&schema["allOf"]).flat_map(|part| check(value, part, patterns)).collect();
    let fits = |form: &Value| check(value, form, patterns).is_empty();
    if schema["anyOf"].is_array() && !listed(&schema["anyOf"]).any(fits) {
        flaws.push(Flaw::new("has none of the forms that the schema allows"));
    }
    if schema["oneOf"].is_array() && listed(&schema["oneOf"]).filter(|form| fits(form)).count() != 1 {
        flaws.push(Flaw::new("must have exactly one of the forms that the schema allows"));
    }
    if schema.get("not").is_some_and(fits) {
        flaws.push(Flaw::new("has a form that the schema rules out"));
    }
    flaws
}

/// The items of a list, or none if the value is no list.
fn listed(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
