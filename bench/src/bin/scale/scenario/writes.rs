//! Every write to one resource on the control plane, with its exact time, however seldom a scenario looks.

use std::time::Instant;

use serde_json::Value;

use crate::{
    generator::{Key, Role, Table, last_version, parse},
    scenario::stage::Stage,
};

pub(super) struct Write {
    /// The workload's.
    pub(super) number: usize,
    pub(super) at: Instant,
    pub(super) status: Value,
}

pub(super) struct Writes<'a> {
    table: &'a Table,
    version: u64,
}

impl<'a> Writes<'a> {
    /// Follows the Deployments' templates or bindings from now on.
    pub(super) fn to(role: Role, stage: &'a Stage) -> Self {
        let (table, _) = stage.api.generator.locate(role, &stage.plan().workload(0), 0);
        Self { table, version: last_version() }
    }

    /// The writes since the last call, of the workloads whose numbers are `wanted`.
    pub(super) fn take(&mut self, wanted: impl Fn(usize) -> bool) -> Vec<Write> {
        let Ok((changes, version)) = self.table.since(self.version, usize::MAX) else {
            panic!("{} are written faster than the scenario reads their history", self.table.resource.plural)
        };
        self.version = version;
        let mut writes = Vec::new();
        for change in changes {
            if let Key::Generated { number, .. } = change.key
                && let Some(at) = change.after.written
                && wanted(number)
            {
                writes.push(Write { number, at, status: parse(change.after.json.as_deref()) });
            }
        }
        writes
    }
}
