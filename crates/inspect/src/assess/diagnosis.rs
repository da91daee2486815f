//! Comparing one binding's preview with what is stored, from the Works to the template, and naming each difference.

use std::collections::BTreeSet;

use vitals_core::{
    Applied, Binding, Health, ManifestStatus, Name, Operation,
    decide::{Aggregated, Judged},
    notice::Cause,
    rules::Provider,
};

use super::{
    explanation::{CopyStatus, Explanation, StaleResult, TemplateStatus},
    items::status_among,
    staleness::{Staleness, behind},
};
use crate::{Finding, preview::PreviewOutcome};

/// An explanation that is being put together.
pub(super) struct Diagnosis<'a> {
    binding: &'a Binding,
    outcome: &'a PreviewOutcome<'a>,
    staleness: Staleness<'a>,
    explanation: Explanation,
}

impl<'a> Diagnosis<'a> {
    /// The binding's explanation, but for its assessment.
    pub(super) fn explain(
        binding: &'a Binding,
        outcome: &'a PreviewOutcome<'a>,
        staleness: Staleness<'a>,
    ) -> Explanation {
        let explanation = Explanation::of_binding(binding).under(staleness.rules);
        let mut diagnosis = Self { binding, outcome, staleness, explanation };
        let clusters = diagnosis.clusters();
        if clusters.is_empty() {
            diagnosis.explanation.add(Finding::not_scheduled(binding));
        }
        for cluster in clusters {
            diagnosis.check_copy(cluster);
        }
        for finding in outcome.findings_of(&binding.template.kind) {
            diagnosis.explanation.add(finding.clone());
        }
        if let Some(aggregated) = &outcome.prediction.aggregated {
            diagnosis.check_template(aggregated);
        }
        diagnosis.explanation
    }

    /// The clusters that the template is scheduled to, and any other that still has a Work or an item.
    fn clusters(&self) -> BTreeSet<&'a str> {
        let mut clusters: BTreeSet<&str> = self.binding.clusters.iter().map(AsRef::as_ref).collect();
        clusters.extend(self.outcome.unit.works.iter().map(|work| &*work.cluster));
        clusters.extend(self.outcome.stored_items().iter().map(|item| item.cluster_name.as_str()));
        clusters
    }

    fn check_copy(&mut self, cluster: &str) {
        let not_applied = self.not_applied(cluster);
        let applied = not_applied.is_none();
        let mut findings = Vec::from_iter(not_applied);

        let judged = self.outcome.judged(cluster, &self.binding.template);
        let mut stale_on_work = BTreeSet::new();
        let mut computed = None;
        if let Some(judged) = judged
            && let Some(by_rules) = &judged.computed
        {
            stale_on_work = self.differences(&judged.stored, by_rules);
            findings.extend(self.why_work_is_stale(judged, by_rules, &stale_on_work));
            // Under a policy with failover, the health on the binding comes from the verdict.
            computed = Some(ManifestStatus { health: judged.health_after, status: by_rules.status.clone() });
        }

        let stored = status_among(self.outcome.stored_items(), cluster);
        let stale_on_binding = self.differences(&stored, &status_among(self.outcome.due_items(), cluster));
        if applied && stale_on_work.is_empty() && !stale_on_binding.is_empty() {
            let hold = judged.and_then(|judged| self.hold_on(judged));
            findings.push(hold.unwrap_or_else(|| behind("the binding does not show what the Work says")));
        }

        self.explanation.stale.extend(stale_on_work);
        self.explanation.stale.extend(stale_on_binding);
        for finding in findings {
            self.explanation.add(finding.in_cluster(cluster));
        }
        self.explanation.clusters.push(CopyStatus { cluster: cluster.into(), applied, stored, computed });
    }

    fn not_applied(&self, cluster: &str) -> Option<Finding> {
        let Some(work) = self.outcome.unit.works.iter().find(|work| *work.cluster == *cluster) else {
            return Some(Finding::no_work(self.binding));
        };
        let refusal = match &work.applied {
            Applied::Yes => return None,
            Applied::NotYet => None,
            Applied::No(message) => Some(message.as_ref()),
        };
        let Name { namespace, name } = &work.name;
        Some(Finding::not_applied(refusal, format!("see `kubectl describe work {name} -n {namespace}`")))
    }

    fn differences(&self, stored: &ManifestStatus, due: &ManifestStatus) -> BTreeSet<StaleResult> {
        let mut stale = BTreeSet::new();
        if stored.health != due.health {
            stale.insert(StaleResult::Health);
        }
        if self.staleness.is_outdated(Operation::InterpretStatus, &stored.status, &due.status) {
            stale.insert(StaleResult::Status);
        }
        stale
    }

    fn why_work_is_stale(
        &self,
        judged: &Judged,
        computed: &ManifestStatus,
        stale: &BTreeSet<StaleResult>,
    ) -> Vec<Finding> {
        // The preview has a finding of its own for a missing object, and for a health rule that fails.
        if judged.missing {
            return Vec::new();
        }
        let (Some(stored_health), Some(computed_health)) = (judged.stored.health, computed.health) else {
            return vec![behind("nothing has judged the member object yet")];
        };
        let mut findings = Vec::new();
        // Vitals' own rule may reflect a generation that Karmada's leaves out. While the copy's change is held, that
        // difference gets no finding of its own. One that a user's script or webhook makes still does.
        let is_users_rule = matches!(self.staleness.rules.reflect.provider, Provider::Script | Provider::Webhook);
        let is_held_back = judged.held && !is_users_rule;
        if stale.contains(&StaleResult::Status) && !is_held_back {
            let rule = self.staleness.rule_name(Operation::InterpretStatus);
            let message = format!("the stored status is not the one that {rule} reflects now");
            findings.push(self.staleness.why_stale(Operation::InterpretStatus, message));
        }
        if stored_health != computed_health && !judged.health_failed {
            let message = self.health_difference(stored_health, computed_health);
            let is_status_behind = findings.iter().any(|finding| finding.cause == Cause::Behind);
            findings.push(match self.hold_on(judged) {
                Some(hold) => hold,
                // The member object has changed, which explains the health too, whether or not its rule was edited.
                None if is_status_behind => self.staleness.behind_rule(Operation::InterpretHealth, message),
                None => self.staleness.why_stale(Operation::InterpretHealth, message),
            });
        }
        findings
    }

    fn health_difference(&self, stored: Health, computed: Health) -> String {
        let rule = self.staleness.rule_name(Operation::InterpretHealth);
        format!("the stored health is {}, but {rule} now gives {}", stored.name(), computed.name())
    }

    fn hold_on(&self, judged: &Judged) -> Option<Finding> {
        if judged.held { self.staleness.hold() } else { None }
    }

    fn check_template(&mut self, aggregated: &Aggregated) {
        let Aggregated { stored, computed, .. } = aggregated;
        let is_outdated = |computed| self.staleness.is_outdated(Operation::AggregateStatus, stored, computed);
        if aggregated.stale && computed.as_ref().is_none_or(is_outdated) {
            self.explanation.stale.insert(StaleResult::Template);
            if let Some(finding) = self.why_template_is_stale(aggregated) {
                self.explanation.add(finding);
            }
        }
        self.explanation.status = Some(TemplateStatus { stored: stored.clone(), computed: computed.clone() });
    }

    /// `None` if the cause is among the findings already.
    fn why_template_is_stale(&self, aggregated: &Aggregated) -> Option<Finding> {
        if aggregated.unretained {
            return None;
        }
        if let Some(refusal) = &self.outcome.refusal {
            return Some(refusal.clone());
        }
        // With nothing on record, no controller has taken the kind on.
        if self.staleness.entry.is_none()
            && let Some(served) = self.outcome.served_without_subresource()
        {
            return Some(Finding::no_subresource(&served.resource));
        }
        if aggregated.follows_items {
            return None;
        }
        let rule = self.staleness.rule_name(Operation::AggregateStatus);
        let message = format!("the template's status is not the one that {rule} gives now");
        Some(self.staleness.why_stale(Operation::AggregateStatus, message))
    }
}
