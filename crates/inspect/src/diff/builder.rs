//! Adding up what the previews show of one kind.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    sync::Arc,
};

use serde_json::Value;
use vitals_core::{
    Health, Name, Operation, Reference,
    mass_failover::{Count, Threshold},
    notice::Cause,
    rollout::HealthChange,
};

use super::{
    edit::KindEdit,
    object::{copy_changes, template_status_change, verdict_changes},
    report::{CountedFinding, Delta, HealthTransition, HeldEdit, KindDiff, ObjectChange, VerdictChange},
};
use crate::{Finding, preview::PreviewOutcome};

pub(super) struct KindDiffBuilder<'a> {
    edit: &'a KindEdit,
    /// The members that a hold counts, if not all.
    counted_clusters: Option<&'a HashSet<Arc<str>>>,
    /// What the edit does to the placements that a hold counts.
    hold_count: Count,
    objects: usize,
    changes: Vec<ObjectChange>,
    verdicts: Vec<VerdictChange>,
    problems: BTreeMap<Wording, Occurrences>,
}

/// A finding, whichever clusters it is in.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Wording {
    cause: Cause,
    message: String,
    cure: String,
}

/// Where one finding shows.
struct Occurrences {
    first_object: Name,
    objects: usize,
    clusters: BTreeSet<String>,
}

impl<'a> KindDiffBuilder<'a> {
    pub(super) fn new(edit: &'a KindEdit, counted_clusters: Option<&'a HashSet<Arc<str>>>) -> Self {
        Self {
            edit,
            counted_clusters,
            hold_count: Count::default(),
            objects: 0,
            changes: Vec::new(),
            verdicts: Vec::new(),
            problems: BTreeMap::new(),
        }
    }

    /// Takes what a unit has of this kind.
    pub(super) fn add(&mut self, outcome: &PreviewOutcome<'_>) {
        let kind = self.edit.kind();
        let mut objects: Vec<&Reference> = outcome.unit.objects().filter(|object| object.kind == *kind).collect();
        objects.sort_by_key(|object| &object.name);
        objects.dedup();
        let Some(first_object) = objects.first() else { return };

        let template = outcome.unit.template().filter(|template| template.kind == *kind);
        let mut findings = self.findings_to_blame(outcome);
        let mut template_status = None;
        if template.is_some() {
            self.count_for_hold(outcome);
            template_status = template_status_change(self.edit, outcome);
        }
        if template_status.is_some()
            && let Some(refusal) = &outcome.refusal
        {
            findings.push(refusal.clone());
            template_status = None;
        }
        self.add_problems(&first_object.name, findings);

        for object in objects {
            let status = if template == Some(object) { template_status.take() } else { None };
            self.add_object(outcome, object, status);
        }
    }

    /// An aggregation that the edit leaves alone, and that fails without the edit too, is not the edit's fault.
    fn findings_to_blame(&self, outcome: &PreviewOutcome<'_>) -> Vec<Finding> {
        let failed_before = outcome.prediction.aggregated.as_ref().is_some_and(|aggregated| aggregated.failed_before);
        let mut findings: Vec<_> = outcome.findings_of(self.edit.kind()).cloned().collect();
        if failed_before && !self.edit.changes(Operation::AggregateStatus) {
            findings.retain(|finding| !finding.is_about_template());
        }
        findings
    }

    fn count_for_hold(&mut self, outcome: &PreviewOutcome<'_>) {
        for impact in &outcome.prediction.impacts {
            if self.counted_clusters.is_none_or(|counted| counted.contains(&impact.cluster)) {
                self.hold_count += impact.count();
            }
        }
    }

    /// An object counts once for a finding, in however many clusters it has it.
    fn add_problems(&mut self, object: &Name, findings: Vec<Finding>) {
        let mut clusters_by_wording = BTreeMap::<Wording, Vec<String>>::new();
        for Finding { cause, clusters, message, cure, .. } in findings {
            clusters_by_wording.entry(Wording { cause, message, cure }).or_default().extend(clusters);
        }
        for (wording, clusters) in clusters_by_wording {
            let none_yet = || Occurrences { first_object: object.clone(), objects: 0, clusters: BTreeSet::new() };
            let occurrences = self.problems.entry(wording).or_insert_with(none_yet);
            occurrences.objects += 1;
            occurrences.clusters.extend(clusters);
        }
    }

    fn add_object(&mut self, outcome: &PreviewOutcome<'_>, object: &Reference, status: Option<Delta<Value>>) {
        self.objects += 1;
        let clusters = copy_changes(outcome, object);
        let verdicts = verdict_changes(self.edit, outcome, object);
        if !clusters.is_empty() || status.is_some() || !verdicts.is_empty() {
            self.changes.push(ObjectChange { name: object.name.clone(), clusters, status });
            self.verdicts.extend(verdicts);
        }
    }

    /// `threshold` is the controller's, for holding a change of rule.
    pub(super) fn finish(self, threshold: Option<Threshold>) -> KindDiff {
        let mut diff = KindDiff {
            kind: self.edit.kind().clone(),
            rules: self.edit.rule_changes(),
            objects: self.objects,
            health: health_transitions(&self.changes),
            held: None,
            may_be_held: None,
            changes: self.changes,
            problems: self.problems.into_iter().map(|(wording, occurrences)| counted(wording, occurrences)).collect(),
            verdicts: self.verdicts,
        };
        let KindEdit { after, entry, settings, .. } = self.edit;
        let (Some(threshold), Some(hold)) = (threshold, &entry.hold) else { return diff };
        // A hold that the controller has already told of stands with the count that it told.
        let count = hold.count.filter(|told| threshold.holds(*told)).unwrap_or(self.hold_count);
        if threshold.holds(count) {
            let confirmation = HealthChange { entry, rules: &after.summary, settings }.confirmation();
            diff.held = Some(HeldEdit { count, confirmation });
        } else if threshold.may_hold(count) {
            diff.may_be_held = Some(count);
        }
        diff
    }
}

fn health_transitions(changes: &[ObjectChange]) -> Vec<HealthTransition> {
    let mut counts = BTreeMap::<Delta<Health>, usize>::new();
    for health in changes.iter().flat_map(|change| &change.clusters).filter_map(|copy| copy.health) {
        *counts.entry(health).or_default() += 1;
    }
    counts.into_iter().map(|(health, count)| HealthTransition { health, count }).collect()
}

fn counted(wording: Wording, occurrences: Occurrences) -> CountedFinding {
    let Wording { cause, message, cure } = wording;
    let finding =
        Finding { clusters: occurrences.clusters.into_iter().collect(), ..Finding::new(cause, message, cure) };
    CountedFinding { finding, objects: occurrences.objects, example: occurrences.first_object }
}
