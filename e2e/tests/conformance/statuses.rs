//! Seeded statuses that fit a schema. They are made of the words that rules look for, so that they reach every branch.

use std::collections::HashMap;

use fastrand::Rng;
use regex::Regex;
use serde_json::{Map, Value, json};
use vitals_core::schema::Schema;

use crate::crds;

const TYPES: &str = "Ready Ready Ready Reconciling Stalled Released Available Progressing Created Running Succeeded \
    Complete Failed Suspended HeadPodReady RayClusterProvisioned";
const REASONS: &str = "Succeeded ReconciliationSucceeded InstallSucceeded UpgradeFailed Progressing ContainerCreating";
const STATES: &str = "Pending Running Complete Completed Failed Suspended Healthy Degraded running completed failed \
    ready RUNNING SUCCEEDED COMPLETED FAILED";
const TIMES: &str = "2026-02-01T08:00:00Z 2026-02-01T09:00:00Z 2026-02-02T10:30:00Z";
/// The empty text, and something for each pattern in the real schemas.
const TEXTS: &str = " web v1.2.3 sha256:0a1b 500m 2Gi 90s";
const KEYS: &str = "Master Worker web";

/// An endless supply of statuses, the same for the same seed.
pub(crate) struct Statuses {
    random: Rng,
    patterns: HashMap<String, Regex>,
}

impl Statuses {
    pub(crate) fn seeded(seed: u64) -> Self {
        Self { random: Rng::with_seed(seed), patterns: HashMap::new() }
    }

    /// A status that the API server would store as it is. It has at most one condition of each type.
    pub(crate) fn fitting(&mut self, schema: &Schema) -> Value {
        let declared = schema.status_schema().expect("a schema that declares its status");
        let mut refused = Vec::new();
        for _ in 0..100 {
            let status = schema.stored_status(&self.value("status", declared, 0));
            refused = schema.violations(&status);
            if refused.is_empty() {
                return status;
            }
        }
        panic!("no generated status fits: {refused:?}");
    }

    fn value(&mut self, name: &str, schema: &Value, depth: u32) -> Value {
        if let Some(options) = schema["enum"].as_array() {
            return self.random.choice(options).unwrap().clone();
        }
        match schema["type"].as_str() {
            Some("object") => self.object(schema, depth).into(),
            Some("array") => self.list(schema, depth).into(),
            Some("boolean") => self.random.bool().into(),
            Some("integer" | "number") => (schema["minimum"].as_i64().unwrap_or(0) + self.random.i64(0..4)).into(),
            None if self.random.bool() => json!(2),
            _ => self.text(name, schema).into(),
        }
    }

    fn object(&mut self, schema: &Value, depth: u32) -> Map<String, Value> {
        let mut fields = Map::new();
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            let required = schema["required"].as_array().is_some_and(|required| required.contains(&json!(name)));
            // Optional fields thin out with depth, which keeps the largest schemas' statuses small.
            if required || self.random.u32(0..4 + depth * depth) < 3 {
                fields.insert(name.clone(), self.value(name, field, depth + 1));
            }
        }
        if let Some(entry) = schema.get("additionalProperties") {
            for key in KEYS.split(' ') {
                if self.random.bool() {
                    fields.insert(key.to_owned(), self.value(key, entry, depth + 1));
                }
            }
        }
        fields
    }

    fn list(&mut self, schema: &Value, depth: u32) -> Vec<Value> {
        let mut items: Vec<Value> = Vec::new();
        for _ in 0..self.random.u32(0..4) {
            let item = self.value("", &schema["items"], depth);
            if !items.iter().any(|other| *other == item || (item["type"].is_string() && other["type"] == item["type"]))
            {
                items.push(item);
            }
        }
        items
    }

    fn text(&mut self, name: &str, schema: &Value) -> &'static str {
        let words = match name {
            _ if schema["format"] == "date-time" => TIMES,
            "type" => TYPES,
            "status" => "True True False Unknown",
            "reason" => REASONS,
            "phase" | "state" | "jobStatus" | "jobDeploymentStatus" | "serviceStatus" => STATES,
            _ => TEXTS,
        };
        let pattern = schema["pattern"].as_str().unwrap_or_default();
        let pattern = self.patterns.entry(pattern.to_owned()).or_insert_with(|| Regex::new(pattern).unwrap());
        let words: Vec<_> = words.split(' ').filter(|word| pattern.is_match(word)).collect();
        self.random.choice(words).unwrap_or_default()
    }
}

#[test]
fn every_real_schema_gets_varied_statuses_that_repeat_with_the_seed() {
    for served in crds::served() {
        let some = || {
            let mut statuses = Statuses::seeded(1);
            [(); 5].map(|()| statuses.fitting(&served.schema))
        };
        let statuses = some();
        assert_eq!(statuses, some(), "{}", served.kind);
        assert!(statuses.iter().any(|status| *status != statuses[0]), "{}", served.crd["metadata"]["name"]);
    }
}
