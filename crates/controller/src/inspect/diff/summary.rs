//! Adding up one kind's forecasts.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde_json::Value;
use vitals_core::{
    Health, Name, Operation, Report,
    decide::Judged,
    json,
    record::{Entry, Threshold},
    rollout::Tally,
};

use super::{Change, Delta, Held, KindPrediction, PlacementChange, Problem, RuleChange, Transition};
use crate::inspect::{
    Cause, Finding,
    forecast::{Forecast, Question},
};

pub(super) struct Summary<'a> {
    question: &'a Question,
    /// The members that a hold counts, if not all.
    selected: Option<&'a BTreeSet<Arc<str>>>,
    objects: usize,
    tally: Tally,
    changes: Vec<Change>,
    problems: BTreeMap<(Cause, String, String), Problem>,
}

impl<'a> Summary<'a> {
    pub(super) fn new(question: &'a Question, selected: Option<&'a BTreeSet<Arc<str>>>) -> Self {
        Self { question, selected, objects: 0, tally: Tally::default(), changes: Vec::new(), problems: BTreeMap::new() }
    }

    /// Takes what a group has of this kind.
    pub(super) fn add(&mut self, forecast: &Forecast<'_>) {
        let (kind, binding) = (&self.question.rules.summary.kind, forecast.group.binding.as_ref());
        let objects = forecast.group.member_objects().map(|(_, object)| object);
        let mut objects: Vec<_> = objects.chain(binding.map(|binding| &binding.template)).collect();
        objects.retain(|object| object.kind == *kind);
        objects.sort_by_key(|object| &object.name);
        objects.dedup();
        // An aggregation that the edit leaves alone, and that fails without it too, is not the edit's fault.
        let failed_before = forecast.outcome.aggregated.as_ref().is_some_and(|template| template.failed_before);
        let blameless = failed_before && !self.question.operations.contains(&Operation::AggregateStatus);
        let findings =
            forecast.findings.iter().filter(|(of, finding)| of == kind && !(blameless && finding.clusters.is_empty()));
        objects
            .first()
            .inspect(|object| self.note(&object.name, findings.map(|(_, finding)| finding.clone()).collect()));

        for object in objects {
            let binding = binding.filter(|binding| binding.template == *object);
            let status = binding.and_then(|_| self.written(forecast));
            let mut change = Change { name: object.name.clone(), clusters: Vec::new(), status };
            for judged in forecast.outcome.judged.iter().filter(|judged| judged.object == *object) {
                if self.selected.is_none_or(|selected| selected.contains(&judged.cluster)) {
                    self.tally.add(judged);
                }
                change.clusters.extend(placement(judged, binding.is_some_and(|binding| binding.fails_over)));
            }
            self.objects += 1;
            if !change.clusters.is_empty() || change.status.is_some() {
                self.changes.push(change);
            }
        }
    }

    /// The template's status before and after, if the edit has it written. One that is stale anyway is no change.
    fn written(&self, forecast: &Forecast<'_>) -> Option<Delta<Value>> {
        let template =
            forecast.outcome.aggregated.as_ref().filter(|template| template.stale && !template.unretained)?;
        let edits = |operation| self.question.operations.contains(&operation);
        let unblocked = edits(Operation::Retain) && forecast.served.is_some_and(|served| !served.has_status);
        let to =
            template.computed.clone().filter(|_| template.moved || unblocked || edits(Operation::AggregateStatus))?;
        Some(Delta { from: template.stored.clone(), to })
    }

    fn note(&mut self, object: &Name, findings: Vec<Finding>) {
        let mut counted = Vec::new();
        for mut finding in findings {
            let key = (finding.cause, finding.message.clone(), finding.cure.clone());
            let clusters = std::mem::take(&mut finding.clusters);
            let new = || Problem { finding, objects: 0, example: object.clone() };
            let problem = self.problems.entry(key.clone()).or_insert_with(new);
            for cluster in clusters {
                if let Err(place) = problem.finding.clusters.binary_search(&cluster) {
                    problem.finding.clusters.insert(place, cluster);
                }
            }
            if !counted.contains(&key) {
                problem.objects += 1;
                counted.push(key);
            }
        }
    }

    /// `entry` is what the controller has on record for the kind.
    pub(super) fn finish(
        self,
        threshold: Option<Threshold>,
        entry: Option<&Entry>,
        warn: impl Fn(&str),
    ) -> KindPrediction {
        let Question { rules, former, operations, .. } = self.question;
        let (former, rules) = (&former.as_ref().unwrap_or(rules).summary, &rules.summary);
        let mut transitions = BTreeMap::new();
        for health in self.changes.iter().flat_map(|change| &change.clusters).filter_map(|placement| placement.health) {
            *transitions.entry(health).or_default() += 1;
        }
        // Without a record, the rule in force is the one that a running controller has accepted.
        let accepted = entry.map_or(former.holdable(), |entry| entry.accepted_health.clone());
        let doubted = rules.confirmation().filter(|_| rules.holdable() != accepted).zip(threshold);
        let held = doubted.and_then(|(confirmation, threshold)| {
            let holds = self.tally.holds(threshold).or_else(|| {
                warn(&format!(
                    "cannot tell whether Vitals would hold this edit of {}: that depends on members that cannot be read",
                    rules.kind
                ));
                None
            });
            holds?.then(|| Held { count: self.tally.count(), confirmation })
        });
        let rule_change = |operation: &Operation| {
            let [from, to] = [former, rules].map(|rules| rules.of(*operation).name.clone());
            RuleChange { operation: operation.name(), source: Delta { from, to } }
        };
        KindPrediction {
            kind: rules.kind.clone(),
            rules: operations.iter().map(rule_change).collect(),
            objects: self.objects,
            health: transitions.into_iter().map(|(health, count)| Transition { health, count }).collect(),
            held,
            changes: self.changes,
            problems: self.problems.into_values().collect(),
        }
    }
}

fn placement(Judged { cluster, stored, computed, .. }: &Judged, fails_over: bool) -> Option<PlacementChange> {
    let (computed, health) = (computed.as_ref()?, |report: &Report| report.health.unwrap_or(Health::Unknown));
    let health = Some(Delta { from: health(stored), to: health(computed) }).filter(|delta| delta.from != delta.to);
    let could_fail_over = fails_over && health.is_some_and(|health| health.to == Health::Unhealthy);
    let status = (!json::same(&stored.status, &computed.status))
        .then(|| Delta { from: stored.status.clone(), to: computed.status.clone() });
    (health.is_some() || status.is_some()).then(|| PlacementChange {
        cluster: cluster.to_string(),
        health,
        status,
        could_fail_over,
    })
}
