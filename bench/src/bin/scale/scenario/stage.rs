//! A served fleet, and the changes that are made to it.

use std::{sync::Arc, time::Instant};

use serde_json::{Value, json};
use vitals_e2e::{Customization, Kind};

use super::report::row;
use crate::{
    api::{Api, listen},
    generator::{Form, Generator, POLICY, Plan, Role, Workload, parse},
};

/// A family's scripts. Each revision turns every health over, and puts its number in each template's status.
#[derive(Clone, Copy)]
pub(super) struct Edit {
    pub(super) revision: u64,
    pub(super) at: Instant,
}

impl Edit {
    /// What the health script says of a member object with this `ready`.
    pub(super) fn health(self, ready: u64) -> bool {
        (ready > 0) == (self.revision % 2 == 1)
    }
}

pub(super) struct Stage {
    pub(super) api: Arc<Api>,
    pub(super) url: String,
    /// By family.
    pub(super) edits: Vec<Edit>,
    /// The workloads whose member objects were changed.
    pub(super) changed: Vec<usize>,
}

impl Stage {
    pub(super) fn new(plan: Plan) -> Self {
        let edits = vec![Edit { revision: 0, at: Instant::now() }; plan.families.len()];
        let api = Arc::new(Api::new(Generator::new(plan)));
        let url = listen(&api);
        let mut stage = Self { api, url, edits, changed: Vec::new() };
        for family in stage.plan().families.iter().filter(|family| family.has_crd()) {
            stage.api.generator.apply(Kind::new(family.api_version(), family.kind).crd().0);
        }
        if stage.plan().policy {
            stage.apply_policy(json!({}));
        }
        stage.edit_all();
        stage.describe();
        stage
    }

    pub(super) fn plan(&self) -> &Plan {
        &self.api.generator.plan
    }

    /// Creates or replaces the policy that takes on every kind. `spec` has its other settings.
    pub(super) fn apply_policy(&self, mut spec: Value) {
        spec["targets"] = json!([{"group": "*", "kind": "*"}]);
        let mut policy = POLICY.named("everything");
        policy["spec"] = spec;
        self.api.generator.apply(policy);
    }

    fn describe(&self) {
        let plan = self.plan();
        let policy = if plan.policy { "a policy for *" } else { "no policy" };
        println!("\n{} bindings on {} clusters, {policy}", plan.bindings(), plan.clusters);
        for family in &plan.families {
            let scripted = if family.scripted { ", scripted" } else { "" };
            row(family.kind, format_args!("{} in {} clusters each{scripted}", family.bindings, family.placements));
        }
        let template = self.mean_size(Role::Template);
        let member = self.mean_size(Role::Member);
        let work = self.mean_size(Role::Work);
        let status = self.mean(|workload| {
            let status = self.status(Role::Member, workload, workload.clusters()[0]);
            if status.is_null() { 0 } else { status.to_string().len() }
        });
        row(
            "Bytes at first",
            format_args!("template {template}, Work {work}, member object {member}, its status {status}"),
        );
    }

    /// The mean size in bytes of the workloads' objects in one role.
    pub(super) fn mean_size(&self, role: Role) -> usize {
        let generator = &self.api.generator;
        self.mean(|workload| {
            let (table, key) = generator.locate(role, workload, workload.clusters()[0]);
            table.get(&key).map_or(0, |state| generator.text(table, &key, &state, Form::Whole).len())
        })
    }

    /// The mean of a measure over the first hundred workloads.
    fn mean(&self, measure: impl Fn(&Workload<'_>) -> usize) -> usize {
        let sample: Vec<_> = self.plan().workloads().take(100).collect();
        sample.iter().map(measure).sum::<usize>() / sample.len()
    }

    /// Edits the scripts of each scripted family.
    pub(super) fn edit_all(&mut self) {
        for family in 0..self.edits.len() {
            if self.plan().families[family].scripted {
                self.edit(family);
            }
        }
    }

    /// Edits a family's scripts, so that each of its Works, bindings and templates must change.
    pub(super) fn edit(&mut self, family: usize) {
        let edit = Edit { revision: self.edits[family].revision + 1, at: Instant::now() };
        self.edits[family] = edit;
        let family = &self.plan().families[family];
        let scripts = Customization::new(family.plural, Kind::new(family.api_version(), family.kind))
            .health(&format!("return (object.status.ready > 0) == {}", edit.health(1)))
            .aggregate(&format!(
                "local sum = {{ready = 0, revision = {}}}
                 for _, item in ipairs(items or {{}}) do
                   local status = item.status or {{}}
                   sum.ready = sum.ready + (status.ready or 0)
                   if sum.conditions == nil or status.ready == 0 then sum.conditions = status.conditions end
                 end
                 template.status = sum",
                edit.revision
            ));
        self.api.generator.apply(scripts.0);
    }

    /// The first `count` workloads of a family.
    pub(super) fn some_of(&self, family: usize, count: usize) -> Vec<usize> {
        let numbers = self.plan().workloads().filter(|workload| workload.family_index == family);
        numbers.map(|workload| workload.number).take(count).collect()
    }

    /// Gives every member object this `ready`. At 0 it is failing.
    pub(super) fn set_all_ready(&self, ready: u64) {
        for workload in self.plan().workloads() {
            for cluster in workload.clusters() {
                self.api.generator.set_ready(&workload, cluster, ready);
            }
        }
    }

    /// Gives a workload's first member object another `ready`, which follows from the one it has.
    pub(super) fn change(&mut self, number: usize, ready: impl Fn(u64) -> u64) {
        self.changed.push(number);
        let workload = self.plan().workload(number);
        let cluster = workload.clusters()[0];
        let before = self.status(Role::Member, &workload, cluster)["ready"].as_u64().unwrap_or_default();
        self.api.generator.set_ready(&workload, cluster, ready(before));
    }

    pub(super) fn status(&self, role: Role, workload: &Workload<'_>, cluster: usize) -> Value {
        let (table, key) = self.api.generator.locate(role, workload, cluster);
        let state = table.get(&key).expect("a cluster that it is placed in");
        parse(self.api.generator.status(table, &key, &state).as_deref())
    }

    /// When a workload's template was last written.
    pub(super) fn template_written(&self, number: usize) -> Option<Instant> {
        let (table, key) = self.api.generator.locate(Role::Template, &self.plan().workload(number), 0);
        table.get(&key)?.written
    }
}
