//! The writes by which the placements of one member turn Unknown, or Healthy again.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    time::{Duration, Instant},
};

use serde_json::Value;

use crate::{
    generator::{CROWDED, Role, cluster_name},
    scenario::{check::condition, crowded, report::row, stage::Stage, writes::Writes},
};

/// With no write for this long after the last binding's, the templates have theirs too.
const QUIET: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Down,
    Back,
}

impl Direction {
    fn is_shown_by(self, binding: &Value) -> bool {
        let unknown = condition(binding, &format!("{}.vitals.dev/Unknown", cluster_name(CROWDED)));
        match self {
            Self::Down => condition(binding, "Healthy")["status"] == "Unknown" && unknown["reason"] == "Stale",
            Self::Back => condition(binding, "Healthy")["status"] == "True",
        }
    }
}

/// The writes to one resource.
struct Resource<'a> {
    plural: &'static str,
    role: Role,
    writes: Writes<'a>,
    /// By workload. A workload's Works count together, since only one of them has anything new to say.
    counts: BTreeMap<usize, usize>,
}

pub(super) struct Turn<'a> {
    direction: Direction,
    resources: [Resource<'a>; 3],
    /// The workloads that have a copy in the member.
    affected: BTreeSet<usize>,
    /// Those whose bindings have yet to turn.
    awaited: BTreeSet<usize>,
    first_write: Option<Instant>,
    last_write: Instant,
}

impl<'a> Turn<'a> {
    pub(super) fn new(stage: &'a Stage, direction: Direction) -> Self {
        let resource =
            |plural, role| Resource { plural, role, writes: Writes::to(role, stage), counts: BTreeMap::new() };
        let affected: BTreeSet<_> = stage.plan().workloads().filter(crowded::has).map(|each| each.number).collect();
        Self {
            direction,
            resources: [
                resource("Works", Role::Work),
                resource("bindings", Role::Binding),
                resource("templates", Role::Template),
            ],
            awaited: affected.clone(),
            affected,
            first_write: None,
            last_write: Instant::now(),
        }
    }

    pub(super) fn collect(&mut self) {
        for resource in &mut self.resources {
            for write in resource.writes.take(|number| self.affected.contains(&number)) {
                *resource.counts.entry(write.number).or_default() += 1;
                self.first_write = Some(self.first_write.unwrap_or(write.at).min(write.at));
                self.last_write = self.last_write.max(write.at);
                if resource.role == Role::Binding && self.direction.is_shown_by(&write.status) {
                    self.awaited.remove(&write.number);
                }
            }
        }
    }

    pub(super) fn is_over(&self) -> bool {
        self.awaited.is_empty() && self.last_write.elapsed() > QUIET
    }

    /// From the first write to the last.
    pub(super) fn writing(&self) -> Range<Instant> {
        self.first_write.unwrap_or(self.last_write)..self.last_write
    }

    pub(super) fn assert_progress(&self, patience: Duration) {
        let awaited = self.awaited.len();
        assert!(self.last_write.elapsed() < patience, "{awaited} bindings have not turned, after {patience:?} at rest");
    }

    pub(super) fn assert_each_written_at_most_once(&mut self) {
        self.collect();
        for Resource { plural, counts, .. } in &self.resources {
            let repeated = counts.values().filter(|count| **count > 1).count();
            assert_eq!(repeated, 0, "so many of the member's {plural} were written more than once");
        }
        let written = self.resources.each_ref().map(|each| format!("{} {}", each.counts.len(), each.plural));
        row("Written, each once", written.join(", "));
    }
}
