//! Adding up one kind's forecasts.

use std::collections::BTreeMap;

use serde_json::Value;
use vitals_core::{
    Health, Name, Operation, Report, json,
    record::{Count, Threshold},
};
use vitals_interpreter::Rule;

use super::{Change, Delta, Held, KindPrediction, PlacementChange, Problem, RuleChange, Transition};
use crate::inspect::{
    Cause, Finding,
    forecast::{Aggregated, Forecast, Judged, Question},
};

pub(super) struct Tally<'a> {
    question: &'a Question,
    objects: usize,
    /// The placements that the hold counts.
    failing_over: Count,
    changes: Vec<Change>,
    problems: BTreeMap<(Cause, String, String), Problem>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(question: &'a Question) -> Self {
        Self { question, objects: 0, failing_over: Count::default(), changes: Vec::new(), problems: BTreeMap::new() }
    }

    /// Takes what a group has of this kind.
    pub(super) fn add(&mut self, forecast: &Forecast<'_>) {
        let (rules, binding) = (&self.question.rules, forecast.group.binding.as_ref());
        let objects = forecast.group.member_objects().map(|(_, object)| object);
        let mut objects: Vec<_> = objects.chain(binding.map(|binding| &binding.template)).collect();
        objects.retain(|object| object.kind == rules.kind);
        objects.sort_by_key(|object| &object.name);
        objects.dedup();
        for object in objects {
            let binding = binding.filter(|binding| binding.template == *object);
            let mut change = Change { name: object.name.clone(), clusters: Vec::new(), status: None };
            let mut findings = Vec::new();
            for judged in forecast.judged.iter().filter(|judged| judged.object == object) {
                change.clusters.extend(self.placement(judged, binding.is_some_and(|binding| binding.fails_over)));
                findings.extend(Finding::of_member(judged, rules));
            }
            if let Some(template) = forecast.template.as_ref().filter(|_| binding.is_some()) {
                change.status = template.as_ref().ok().and_then(|template| self.written(template));
                if !template.as_ref().is_ok_and(|template| self.fails_regardless(template)) {
                    findings.extend(Finding::of_template(template, rules));
                }
            }
            self.objects += 1;
            self.note(&object.name, findings);
            if !change.clusters.is_empty() || change.status.is_some() {
                self.changes.push(change);
            }
        }
    }

    /// The template's status before and after, if the edit has it written. One that is stale anyway is no change.
    fn written(&self, template: &Aggregated<'_>) -> Option<Delta<Value>> {
        let computed = template.outcome.as_ref().ok().filter(|computed| computed.stale && !computed.unretained)?;
        let edits = |operation| self.question.operations.contains(&operation);
        let unblocked = edits(Operation::Retain) && !template.resource.has_status;
        (computed.moved || unblocked || edits(Operation::AggregateStatus))
            .then(|| Delta { from: template.stored.clone(), to: computed.status.clone() })
    }

    /// Whether an aggregation that the edit leaves alone fails without the edit too.
    fn fails_regardless(&self, template: &Aggregated<'_>) -> bool {
        let edited = self.question.operations.contains(&Operation::AggregateStatus);
        !edited && template.failed_before && template.outcome.is_err()
    }

    fn placement(&mut self, judged: &Judged<'_>, fails_over: bool) -> Option<PlacementChange> {
        let (stored, computed) = (&judged.stored, &judged.outcome.as_ref().ok()?.0.report);
        let health = |report: &Report| report.health.unwrap_or(Health::Unknown);
        let health = Some(Delta { from: health(stored), to: health(computed) }).filter(|delta| delta.from != delta.to);
        let could_fail_over = fails_over && health.is_some_and(|health| health.to == Health::Unhealthy);
        if fails_over && stored.health == Some(Health::Healthy) {
            self.failing_over.healthy += 1;
            self.failing_over.turning += u32::from(could_fail_over);
        }
        let status = (!json::same(&stored.status, &computed.status))
            .then(|| Delta { from: stored.status.clone(), to: computed.status.clone() });
        (health.is_some() || status.is_some()).then(|| PlacementChange {
            cluster: judged.cluster.into(),
            health,
            status,
            could_fail_over,
        })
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

    /// `accepted` is the digest of the last health script that was let through.
    pub(super) fn finish(self, threshold: Option<Threshold>, accepted: Option<&str>) -> KindPrediction {
        let Question { rules, former, operations } = self.question;
        let mut transitions = BTreeMap::new();
        for health in self.changes.iter().flat_map(|change| &change.clusters).filter_map(|placement| placement.health) {
            *transitions.entry(health).or_default() += 1;
        }
        let held = match rules.of(Operation::InterpretHealth) {
            Rule::Script(script) if Some(&*script.digest) != accepted && !script.origin.confirmed => threshold
                .filter(|threshold| threshold.holds(self.failing_over))
                .map(|_| Held { count: self.failing_over, confirmation: script.origin.confirmation() }),
            _ => None,
        };
        let rule_change = |operation: &Operation| {
            let [from, to] = [former.as_ref().unwrap_or(rules), rules].map(|rules| rules.of(*operation).to_string());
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
