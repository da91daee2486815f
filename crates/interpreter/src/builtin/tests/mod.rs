//! The rules, called as the interpreter calls them.

mod custom_resources;
mod evidence;
mod health;
mod job;
mod native;
mod properties;

use serde_json::{Value, json};
use vitals_core::{Kind, Operation, StatusItem};

use super::{Builtin, find, table::all};
use crate::Call;

const NOW: &str = "2026-03-01T12:00:00Z";
const EARLY: &str = "2026-02-01T08:00:00Z";
const LATE: &str = "2026-02-01T09:00:00Z";

fn rules(api_version: &str, kind: &str) -> &'static Builtin {
    find(&Kind::new(api_version, kind)).unwrap()
}

/// Clusters `a`, `b` and so on, with these statuses; null for none.
fn items(statuses: &Value) -> Vec<StatusItem> {
    let item = |(name, status): (char, &Value)| StatusItem {
        cluster_name: name.to_string(),
        status: Some(status.clone()).filter(|status| !status.is_null()),
        ..StatusItem::default()
    };
    ('a'..).zip(statuses.as_array().unwrap()).map(item).collect()
}

fn template(generation: i64, status: &Value) -> Value {
    json!({"metadata": {"generation": generation}, "status": status})
}

/// A member object at `generation`, rendered from the template's generation `stamp`.
fn member(generation: i64, stamp: Option<i64>, status: &Value) -> Value {
    let annotations = json!({"resourcetemplate.karmada.io/generation": stamp.map(|stamp| stamp.to_string())});
    json!({"metadata": {"generation": generation, "annotations": annotations}, "status": status})
}

fn holding(kinds: &[&str]) -> Value {
    kinds.iter().map(|kind| json!({"type": kind, "status": "True"})).collect()
}

/// One field of each of a status' conditions.
fn of_conditions<'a>(status: &'a Value, field: &str) -> Vec<&'a str> {
    let conditions = status["conditions"].as_array().into_iter().flatten();
    conditions.map(|condition| condition[field].as_str().unwrap()).collect()
}

impl Builtin {
    fn reflected(&self, object: &Value) -> Value {
        self.reflect.unwrap()(object).unwrap().unwrap_or_default()
    }

    fn healthy(&self, object: &Value) -> bool {
        self.is_healthy(object).unwrap()
    }

    fn aggregated_at(&self, now: &str, template: &Value, items: &[StatusItem]) -> Result<Value, String> {
        self.aggregate.unwrap()(template, items, &mut Call::at(now.parse().unwrap()))
    }

    fn aggregated(&self, template: &Value, statuses: &Value) -> Value {
        self.aggregated_at(NOW, template, &items(statuses)).unwrap()
    }

    /// The status of a template that has none yet.
    fn merged(&self, statuses: &Value) -> Value {
        self.aggregated(&template(1, &Value::Null), statuses)
    }
}

#[test]
fn the_docs_list_every_kind_once_with_its_operations() {
    let page = include_str!("../../../../../docs/reference/builtin-rules.md");
    let rows = page.lines().map(|line| line.split('|').map(str::trim).collect::<Vec<_>>());
    let mut listed = Vec::new();
    for row in rows {
        let ["", versions, kinds, reflect, health, aggregate, ""] = row[..] else { continue };
        let Some(versions) = versions.strip_prefix('`').and_then(|cell| cell.strip_suffix('`')) else { continue };
        // Only the first version is written with its group.
        let (group, versions) = versions.split_at(versions.find('/').map_or(0, |slash| slash + 1));
        for version in versions.split("`, `") {
            let operations = [reflect, health, aggregate].map(|cell| cell != "default");
            listed.extend(kinds.split(", ").map(|kind| (Kind::new(&format!("{group}{version}"), kind), operations)));
        }
    }
    let operations = [Operation::InterpretStatus, Operation::InterpretHealth, Operation::AggregateStatus];
    let mut built: Vec<_> = all()
        .map(|rules| (Kind::new(rules.api_version, rules.kind), operations.map(|operation| rules.performs(operation))))
        .collect();
    built.sort();
    listed.sort();
    assert_eq!(listed, built);
}
