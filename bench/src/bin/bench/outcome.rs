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
    let (mut last, mut moved) = (count(), Instant::now());
    while last < total {
        assert!(moved.elapsed() < STALLED, "stuck at {last} of {total} for {STALLED:?}, waiting for {what}");
        thread::sleep(POLL);
        if std::mem::replace(&mut last, count()) != last {
            moved = Instant::now();
        }
    }
}

/// By object, the values that one field has had, each with the time at which it was first seen.
#[derive(Default)]
struct Trail(HashMap<String, Vec<(Value, Instant)>>);

impl Trail {
    fn note(&mut self, object: &Value, value: &Value) {
        let values = self.0.entry(object["metadata"]["name"].as_str().unwrap_or_default().to_owned()).or_default();
        if values.last().is_none_or(|(last, _)| last != value) {
            values.push((value.clone(), Instant::now()));
        }
    }

    /// For each object that is at `wanted`, since when.
    fn at(&self, wanted: Value) -> impl Iterator<Item = Instant> {
        self.0.values().filter_map(move |values| values.last().filter(|(last, _)| *last == wanted).map(|(_, at)| *at))
    }
}

#[derive(Default)]
struct Trails {
    health: Trail,
    revision: Trail,
    ready: Trail,
}

pub(crate) struct Outcome {
    trails: Arc<Mutex<Trails>>,
    _watches: [Watch; 2],
}

impl Outcome {
    pub(crate) fn watch(control_plane: &Server) -> Self {
        let trails = Arc::new(Mutex::new(Trails::default()));
        let (of_bindings, of_templates) = (trails.clone(), trails.clone());
        let bindings = Watch::of(control_plane, BINDING, move |binding| {
            let [first, second] = [0, 1].map(|item| &binding["status"]["aggregatedStatus"][item]["health"]);
            of_bindings.lock().health.note(&binding, if first == second { first } else { &Value::Null });
        });
        let templates = Watch::of(control_plane, WIDGET, move |template| {
            let mut trails = of_templates.lock();
            trails.revision.note(&template, &template["status"]["revision"]);
            trails.ready.note(&template, &template["status"]["ready"]);
        });
        Self { trails, _watches: [bindings, templates] }
    }

    /// How many bindings and templates show an edit, and when the last of them came to.
    pub(crate) fn current(&self, revision: u64) -> (usize, Option<Instant>) {
        let trails = self.trails.lock();
        let times = trails.health.at(health_of(revision).into()).chain(trails.revision.at(revision.into()));
        times.fold((0, None), |(count, last), at| (count + 1, last.max(Some(at))))
    }

    /// When a template's `ready` first reached `sum`.
    pub(crate) fn reached(&self, name: &str, sum: u64) -> Option<Instant> {
        let trails = self.trails.lock();
        trails.ready.0.get(name)?.iter().find(|(ready, _)| ready.as_u64() >= Some(sum)).map(|(_, at)| *at)
    }
}
