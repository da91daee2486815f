//! The checks that the API server makes of a value against its structural schema.

use std::{
    collections::{HashMap, HashSet},
    fmt,
    sync::{Arc, Mutex, PoisonError},
};

use regex::Regex;
use serde_json::{Map, Value};

use super::{field, format};
use crate::{json, text::printable};

/// One reason for which the API server would refuse a status. It prints as `status.conditions[0].type is required`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The place, relative to `status`, such as `.conditions[0].type`.
    pub path: String,
    /// The same place, as [`Value::pointer`] takes it.
    pub pointer: String,
    /// What is wrong there, such as `is required`.
    pub problem: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "status{} {}", printable(&self.path), printable(&self.problem))
    }
}

/// A schema's patterns, each compiled when it is first needed.
#[derive(Clone, Debug, Default)]
pub(super) struct Patterns(Arc<Mutex<HashMap<String, Option<Regex>>>>);

impl Patterns {
    /// A pattern that only Go can read refuses nothing.
    fn allow(&self, pattern: &str, text: &str) -> bool {
        let mut compiled = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let regex = compiled.entry(pattern.to_owned()).or_insert_with(|| Regex::new(pattern).ok());
        regex.as_ref().is_none_or(|regex| regex.is_match(text))
    }
}

/// What has been compiled so far is no part of a schema's meaning.
impl PartialEq for Patterns {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

pub(super) fn violations(value: &Value, schema: &Value, patterns: &Patterns) -> Vec<Violation> {
    let mut walk = Walk { patterns, place: Vec::new(), found: Vec::new() };
    walk.check(value, schema);
    walk.found
}

#[derive(Clone, Copy)]
enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

struct Walk<'a> {
    patterns: &'a Patterns,
    place: Vec<Step<'a>>,
    found: Vec<Violation>,
}

impl<'a> Walk<'a> {
    fn refuse(&mut self, problem: impl Into<String>) {
        let spell = |step: &Step| match step {
            Step::Key(key) => (format!(".{key}"), format!("/{}", key.replace('~', "~0").replace('/', "~1"))),
            Step::Index(index) => (format!("[{index}]"), format!("/{index}")),
        };
        let (path, pointer) = self.place.iter().map(spell).unzip();
        self.found.push(Violation { path, pointer, problem: problem.into() });
    }

    fn inside(&mut self, step: Step<'a>, visit: impl FnOnce(&mut Self)) {
        self.place.push(step);
        visit(self);
        self.place.pop();
    }

    fn check(&mut self, value: &'a Value, schema: &'a Value) {
        if value.is_null() && schema["nullable"] == true {
            return;
        }
        if let Some(wanted) = other_type(value, schema) {
            return self.refuse(format!("must be {wanted}"));
        }
        if let Some(options) = schema["enum"].as_array()
            && !options.iter().any(|option| json::same(option, value))
        {
            let options: Vec<_> = options.iter().map(ToString::to_string).collect();
            self.refuse(format!("must be one of {}", options.join(", ")));
        }
        if let Some(name) = schema["format"].as_str().filter(|name| !format::holds(name, value)) {
            self.refuse(format!("is not a valid {name}"));
        }
        match value {
            Value::String(text) => self.text(text, schema),
            Value::Number(number) => self.number(number.as_f64().unwrap_or_default(), schema),
            Value::Array(items) => self.list(items, schema),
            Value::Object(fields) => self.object(fields, schema),
            Value::Null | Value::Bool(_) => {}
        }
        self.alternatives(value, schema);
    }

    fn size(&mut self, size: usize, unit: &str, least: &Value, most: &Value) {
        let size = u64::try_from(size).unwrap_or(u64::MAX);
        if least.as_u64().is_some_and(|least| size < least) {
            self.refuse(format!("has {size} {unit}, and must have at least {least}"));
        }
        if most.as_u64().is_some_and(|most| size > most) {
            self.refuse(format!("has {size} {unit}, and may have at most {most}"));
        }
    }

    fn text(&mut self, text: &str, schema: &Value) {
        self.size(text.chars().count(), "characters", &schema["minLength"], &schema["maxLength"]);
        if let Some(pattern) = schema["pattern"].as_str().filter(|pattern| !self.patterns.allow(pattern, text)) {
            self.refuse(format!("must match {pattern}"));
        }
    }

    fn number(&mut self, number: f64, schema: &Value) {
        match (schema["minimum"].as_f64(), schema["exclusiveMinimum"] == true) {
            (Some(least), true) if number <= least => self.refuse(format!("must be above {least}")),
            (Some(least), false) if number < least => self.refuse(format!("must be at least {least}")),
            _ => {}
        }
        match (schema["maximum"].as_f64(), schema["exclusiveMaximum"] == true) {
            (Some(most), true) if number >= most => self.refuse(format!("must be below {most}")),
            (Some(most), false) if number > most => self.refuse(format!("must be at most {most}")),
            _ => {}
        }
        if let Some(factor) = schema["multipleOf"].as_f64()
            && (number / factor - (number / factor).round()).abs() > 1e-9
        {
            self.refuse(format!("must be a multiple of {factor}"));
        }
    }

    fn list(&mut self, items: &'a [Value], schema: &'a Value) {
        self.size(items.len(), "items", &schema["minItems"], &schema["maxItems"]);
        let keys: Vec<_> = each(&schema["x-kubernetes-list-map-keys"]).filter_map(Value::as_str).collect();
        let mut seen = HashSet::new();
        for (index, item) in items.iter().enumerate() {
            self.inside(Step::Index(index), |walk| {
                walk.check(item, &schema["items"]);
                match schema["x-kubernetes-list-type"].as_str() {
                    Some("set") if !seen.insert(vec![item]) => walk.refuse("repeats an earlier item"),
                    Some("map") if !seen.insert(keys.iter().map(|key| &item[key]).collect()) => {
                        walk.refuse(format!("has the same {} as an earlier item", keys.join(" and ")));
                    }
                    _ => {}
                }
            });
        }
    }

    fn object(&mut self, fields: &'a Map<String, Value>, schema: &'a Value) {
        self.size(fields.len(), "fields", &schema["minProperties"], &schema["maxProperties"]);
        for name in each(&schema["required"]).filter_map(Value::as_str).filter(|name| !fields.contains_key(*name)) {
            self.inside(Step::Key(name), |walk| walk.refuse("is required"));
        }
        for (name, value) in fields {
            if let Some(schema) = field(schema, name) {
                self.inside(Step::Key(name), |walk| walk.check(value, schema));
            }
        }
    }

    fn alternatives(&mut self, value: &'a Value, schema: &'a Value) {
        each(&schema["allOf"]).for_each(|part| self.check(value, part));
        let patterns = self.patterns;
        let fits = |form: &Value| violations(value, form, patterns).is_empty();
        if schema["anyOf"].is_array() && !each(&schema["anyOf"]).any(fits) {
            self.refuse("has none of the forms that the schema allows");
        }
        if schema["oneOf"].is_array() && each(&schema["oneOf"]).filter(|form| fits(form)).count() != 1 {
            self.refuse("must have exactly one of the forms that the schema allows");
        }
        if schema.get("not").is_some_and(fits) {
            self.refuse("has a form that the schema rules out");
        }
    }
}

fn each(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The type that the schema asks for, if the value is of another.
fn other_type(value: &Value, schema: &Value) -> Option<&'static str> {
    let whole = value.as_f64().is_some_and(|number| number.fract() == 0.0);
    let (fits, wanted) = match schema["type"].as_str() {
        _ if schema["x-kubernetes-int-or-string"] == true => (whole || value.is_string(), "a whole number or text"),
        Some("integer") => (whole, "a whole number"),
        Some("number") => (value.is_number(), "a number"),
        Some("string") => (value.is_string(), "text"),
        Some("boolean") => (value.is_boolean(), "true or false"),
        Some("array") => (value.is_array(), "a list"),
        Some("object") => (value.is_object(), "an object"),
        _ => return None,
    };
    (!fits).then_some(wanted)
}
