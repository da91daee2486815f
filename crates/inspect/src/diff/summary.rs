//! Adding up one kind's forecasts.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use serde_json::Value;
use vitals_core::{
    Health, Name, Operation, Reference,
    decide::Judged,
    json,
    mass_failover::{Count, Threshold},
    rollout,
    rules::RuleSet,
};

use super::{
    Change, Delta, Effect, Held, KindPrediction, PlacementChange, Problem, RuleChange, Transition, VerdictChange,
    edits_policy,
};
use crate::{
    Cause, Finding,
    forecast::{Forecast, Question},
};

pub(super) struct Summary<'a> {
    question: &'a Question,
    /// The members that a hold counts, if not all.
    selected: Option<&'a BTreeSet<Arc<str>>>,
    objects: usize,
    count: Count,
    changes: Vec<Change>,
    verdicts: Vec<VerdictChange>,
    problems: BTreeMap<(Cause, String, String), Problem>,
}

impl<'a> Summary<'a> {
    pub(super) fn new(question: &'a Question, selected: Option<&'a BTreeSet<Arc<str>>>) -> Self {
        Self {
            question,
            selected,
            objects: 0,
            count: Count::default(),
            changes: Vec::new(),
            verdicts: Vec::new(),
            problems: BTreeMap::new(),
        }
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
        let written = binding.filter(|binding| binding.template.kind == *kind).and_then(|_| self.written(forecast));
        let refusal = forecast.refusal.clone().filter(|_| written.is_some());
        let written = written.filter(|_| refusal.is_none());
        let findings = findings.map(|(_, finding)| finding.clone()).chain(refusal).collect();
        objects.first().inspect(|object| self.note(&object.name, findings));

        let stakes = forecast.outcome.impacts.iter();
        for stake in stakes.filter(|_| binding.is_some_and(|binding| binding.template.kind == *kind)) {
            if self.selected.is_none_or(|selected| selected.contains(&stake.cluster)) {
                self.count += stake.count();
            }
        }
        for object in objects {
            let binding = binding.filter(|binding| binding.template == *object);
            let status = binding.and_then(|_| written.clone());
            let mut change = Change { name: object.name.clone(), clusters: Vec::new(), status };
            for judged in forecast.outcome.judged.iter().filter(|judged| judged.object == *object) {
                change.clusters.extend(placement(judged, binding.is_some_and(|binding| binding.fails_over)));
            }
            self.objects += 1;
            let verdicts = self.verdicts(forecast, object);
            if !change.clusters.is_empty() || change.status.is_some() || !verdicts.is_empty() {
                self.verdicts.extend(verdicts);
                self.changes.push(change);
            }
        }
    }

    /// Whether the edit bears on the verdicts that a policy has stored.
    fn edits_verdicts(&self) -> bool {
        let Question { rules, operations, .. } = self.question;
        edits_policy(self.question) || (rules.coverage.is_some() && operations.contains(&Operation::InterpretHealth))
    }

    /// The verdicts on `object` that the edit has written or removed.
    fn verdicts(&self, forecast: &Forecast<'_>, object: &Reference) -> Vec<VerdictChange> {
        let kept = self.question.rules.coverage.is_some();
        let works = forecast.group.member_objects().filter(|(_, each)| *each == object && self.edits_verdicts());
        let change = |work: &vitals_core::Work| {
            let mut judged = forecast.outcome.judged.iter();
            let judged = judged.find(|judged| judged.cluster == work.cluster && judged.object == *object);
            let (from, to) =
                (work.copy_verdict().map(|it| it.verdict), if kept { Some(judged?.verdict.as_ref()?) } else { None });
            let state = Delta { from: from.as_ref().map(|it| it.state), to: to.map(|it| it.state) };
            let message = to.map(|it| it.message.clone()).unwrap_or_default();
            let reworded = !message.is_empty() && from.is_some_and(|from| from.message != message);
            let (name, cluster) = (object.name.clone(), work.cluster.to_string());
            (state.from != state.to || reworded).then_some(VerdictChange { name, cluster, state, message })
        };
        works.filter_map(|(work, _)| change(work)).collect()
    }

    /// The template's status before and after, if the edit has it written. One that is stale anyway is no change.
    fn written(&self, forecast: &Forecast<'_>) -> Option<Delta<Value>> {
        let template =
            forecast.outcome.aggregated.as_ref().filter(|template| template.stale && !template.unretained)?;
        let edits = |operation| self.question.operations.contains(&operation);
        let unblocked = edits(Operation::Retain) && forecast.served.is_some_and(|served| !served.has_status);
        let remerged = self.question.rules.summary.merges() && self.edits_verdicts();
        let to = template
            .computed
            .clone()
            .filter(|_| template.moved || unblocked || remerged || edits(Operation::AggregateStatus))?;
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

    /// The hold that the edit would meet under this `threshold`.
    fn held(&self, threshold: Threshold, warn: impl Fn(&str)) -> Option<Held> {
        let Question { rules, entry, settings, .. } = self.question;
        let hold = entry.hold.as_ref()?;
        let count = hold.count.filter(|told| threshold.holds(*told)).unwrap_or(self.count);
        if threshold.holds(count) {
            let confirmation = rollout::HealthChange { entry, rules: &rules.summary, settings }.confirmation();
            return Some(Held { count, confirmation });
        }
        if threshold.may_hold(count) {
            warn(&format!(
                "cannot tell whether Vitals would hold this edit of {}: that depends on {} placements that cannot be \
                 judged from here, or not yet",
                rules.summary.kind, count.unknown,
            ));
        }
        None
    }

    pub(super) fn finish(self, threshold: Option<Threshold>, warn: impl Fn(&str)) -> Effect {
        let held = threshold.and_then(|threshold| self.held(threshold, warn));
        let Question { rules, former, operations, .. } = self.question;
        let (former, rules) = (&former.as_ref().unwrap_or(rules).summary, &rules.summary);
        let mut transitions = BTreeMap::new();
        for health in self.changes.iter().flat_map(|change| &change.clusters).filter_map(|placement| placement.health) {
            *transitions.entry(health).or_default() += 1;
        }
        let rule_change = |operation: &Operation| {
            let [from, to] = [former, rules].map(|rules| rules.of(*operation).name.clone());
            RuleChange { operation: operation.name(), source: Delta { from, to } }
        };
        let [from, to] =
            [former, rules].map(|rules| rules.policy.as_ref().map_or("none".into(), |it| it.rule.name.clone()));
        let policy = edits_policy(self.question)
            .then_some(RuleChange { operation: RuleSet::VERDICT, source: Delta { from, to } });
        let prediction = KindPrediction {
            kind: rules.kind.clone(),
            rules: policy.into_iter().chain(operations.iter().map(rule_change)).collect(),
            objects: self.objects,
            health: transitions.into_iter().map(|(health, count)| Transition { health, count }).collect(),
            held,
            changes: self.changes,
            problems: self.problems.into_values().collect(),
        };
        Effect { prediction, verdicts: self.verdicts }
    }
}

fn placement(judged: &Judged, fails_over: bool) -> Option<PlacementChange> {
    let Judged { cluster, stored, computed, fails_with_all, .. } = judged;
    let computed = computed.as_ref()?;
    let from = judged.health_before.unwrap_or(Health::Unknown);
    let to = judged.health_after.unwrap_or(Health::Unknown);
    let health = (from != to).then_some(Delta { from, to });
    let could_fail_over = fails_over && health.is_some_and(|health| health.to == Health::Unhealthy || *fails_with_all);
    let status = (!json::same(&stored.status, &computed.status))
        .then(|| Delta { from: stored.status.clone(), to: computed.status.clone() });
    (health.is_some() || status.is_some()).then(|| PlacementChange {
        cluster: cluster.to_string(),
        health,
        status,
        could_fail_over,
    })
}
