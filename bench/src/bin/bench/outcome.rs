//! What the bindings and templates show, and since when, as watches report it.

use std::{
    collections::HashMap,
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::Value;
use vitals_e2e::{BINDING, Server, WIDGET, Watch};

const POLL: Duration = Duration::from_millis(100);
const STALLED: Duration = Duration::from_mins(2);

/// The health that an edit gives every placement.
pub(crate) fn health_of(revision: u64) -> &'static str {
    if revision.is_multiple_of(2) { "Unhealthy" } else { "Healthy" }
}

/// Waits until `count` reaches `total`, however long that takes, unless it stops moving.
pub(crate) fn wait_for(what: &str, total: usize, count: impl Fn() -> usize) {
    let mut last = count();
    let mut moved = Instant::now();
    while last < total {
        assert!(moved.elapsed() < STALLED, "stuck at {last} of {total} for {STALLED:?}, waiting for {what}");
        thread::sleep(POLL);
        let now = count();
        if now != last {
            last = now;
            moved = Instant::now();
        }
    }
}

/// A value that a field has had, and when it was first seen.
struct Observed {
    value: Value,
    since: Instant,
}

/// The values that one field has had, by the name of the object.
#[derive(Default)]
struct FieldHistory(HashMap<String, Vec<Observed>>);

impl FieldHistory {
    fn note(&mut self, object: &Value, value: &Value) {
        let name = object["metadata"]["name"].as_str().unwrap_or_default();
        let values = self.0.entry(name.to_owned()).or_default();
        if values.last().is_none_or(|last| last.value != *value) {
            values.push(Observed { value: value.clone(), since: Instant::now() });
        }
    }

    /// For each object whose field is now `wanted`, the time since which it has been.
    fn at(&self, wanted: Value) -> impl Iterator<Item = Instant> {
        let latest = self.0.values().filter_map(|values| values.last());
        latest.filter(move |last| last.value == wanted).map(|last| last.since)
    }
}

#[derive(Default)]
struct Fields {
    /// The health that both placements of a binding have, or null while they differ.
    health: FieldHistory,
    revision: FieldHistory,
    ready: FieldHistory,
}

pub(crate) struct Outcome {
    fields: Arc<Mutex<Fields>>,
    _watches: [Watch; 2],
}

impl Outcome {
    pub(crate) fn watch(control_plane: &Server) -> Self {
        let fields = Arc::new(Mutex::new(Fields::default()));
        let of_bindings = fields.clone();
        let bindings = Watch::of(control_plane, BINDING, move |binding| {
            let items = &binding["status"]["aggregatedStatus"];
            let health = if items[0]["health"] == items[1]["health"] { &items[0]["health"] } else { &Value::Null };
            of_bindings.lock().health.note(&binding, health);
        });
        let of_templates = fields.clone();
        let templates = Watch::of(control_plane, WIDGET, move |template| {
            let mut fields = of_templates.lock();
            fields.revision.note(&template, &template["status"]["revision"]);
            fields.ready.note(&template, &template["status"]["ready"]);
        });
        Self { fields, _watches: [bindings, templates] }
    }

    /// For each binding and template that shows an edit, the time since which it has.
    pub(crate) fn showing(&self, revision: u64) -> Vec<Instant> {
        let fields = self.fields.lock();
        let bindings = fields.health.at(health_of(revision).into());
        let templates = fields.revision.at(revision.into());
        bindings.chain(templates).collect()
    }

    /// When a template's `ready` first reached `sum`.
    pub(crate) fn reached(&self, name: &str, sum: u64) -> Option<Instant> {
        let fields = self.fields.lock();
        let first = fields.ready.0.get(name)?.iter().find(|ready| ready.value.as_u64() >= Some(sum))?;
        Some(first.since)
    }
}
