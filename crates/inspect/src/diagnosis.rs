//! From a forecast to an explanation: what differs from what is stored, and why.

use std::collections::BTreeSet;

use serde_json::Value;
use vitals_core::{
    Applied, Binding, ManifestStatus, Operation, Settings, StatusItem,
    decide::{Aggregated, Judged},
    json,
    record::{KindRecord, SWEEPING},
    rollout::HealthChange,
    rules::{Provider, RuleSet, RuleSummary},
};
use vitals_interpreter::Registry;

use super::{
    Aggregate, Cause, Explanation, Finding, Placement, Stale, advice::REPLACE_BINDING_STATUS, finding::describe,
    forecast::Forecast,
};

/// What is known of one binding and its kind.
pub(super) struct Diagnosis<'a> {
    pub(super) binding: &'a Binding,
    pub(super) forecast: &'a Forecast<'a>,
    pub(super) rules: &'a RuleSet,
    pub(super) registry: &'a Registry,
    /// The running controller's flags.
    pub(super) settings: &'a Settings,
    /// What the controller has on record for the kind.
    pub(super) entry: Option<&'a KindRecord>,
}

impl Diagnosis<'_> {
    pub(super) fn explanation(&self) -> Explanation {
        let mut explanation = Explanation::of(&self.binding.template, Some(self.rules));
        explanation.binding = Some(self.binding.name.name.to_string());
        let mut clusters: BTreeSet<&str> = self.binding.clusters.iter().map(AsRef::as_ref).collect();
        clusters.extend(self.forecast.group.works.iter().map(|work| &*work.cluster));
        clusters.extend(self.stored_items().map(|item| item.cluster_name.as_str()));
        if clusters.is_empty() {
            explanation.add(Finding::not_scheduled(self.binding));
        }
        for cluster in clusters {
            let placement = self.placement(cluster, &mut explanation);
            explanation.clusters.push(placement);
        }
        for (_, finding) in self.forecast.findings.iter().filter(|(kind, _)| *kind == self.rules.kind) {
            explanation.add(finding.clone());
        }
        explanation.status =
            self.forecast.outcome.aggregated.as_ref().map(|template| self.aggregate(template, &mut explanation));
        explanation
    }

    fn stored_items(&self) -> impl Iterator<Item = &StatusItem> {
        self.forecast.outcome.collected.iter().flat_map(|collected| &collected.stored)
    }

    fn placement(&self, cluster: &str, explanation: &mut Explanation) -> Placement {
        let stored = self.stored_items().find(|item| item.cluster_name == cluster);
        let mut items = self.forecast.outcome.collected.iter().flat_map(|collected| &collected.items);
        let due = items.find(|item| item.cluster_name == cluster);
        let mut judged = self.forecast.outcome.judged.iter();
        let judged = judged.find(|judged| *judged.cluster == *cluster && judged.object == self.binding.template);
        let computed = judged.and_then(|judged| judged.computed.as_ref());

        let unapplied = self.unapplied(cluster);
        let (mut findings, mut stale) = (Vec::from_iter(unapplied.clone()), BTreeSet::new());
        if let Some((judged, computed)) = judged.zip(computed) {
            stale = self.differences(&judged.stored, computed);
            findings.extend(self.stale_work(judged, computed, &stale));
        }
        let unrelayed = self.differences(&report(stored), &report(due));
        if stale.is_empty() && !unrelayed.is_empty() && unapplied.is_none() {
            findings.push(
                judged
                    .and_then(|judged| self.held(judged))
                    .unwrap_or_else(|| self.behind("the binding does not show what the Work says", None)),
            );
        }
        explanation.stale.extend(stale.into_iter().chain(unrelayed));
        for finding in findings {
            explanation.add(finding.within(cluster));
        }
        Placement {
            cluster: cluster.into(),
            applied: unapplied.is_none(),
            stored: report(stored),
            // Under a policy with failover, the health on the binding comes from the verdict.
            computed: judged.zip(computed).map(|(judged, computed)| ManifestStatus {
                health: [judged.health_before, judged.health_after][1],
                ..computed.clone()
            }),
        }
    }

    fn differences(&self, stored: &ManifestStatus, due: &ManifestStatus) -> BTreeSet<Stale> {
        let health = (stored.health != due.health).then_some(Stale::Health);
        let status = self.is_outdated(Operation::InterpretStatus, &stored.status, &due.status).then_some(Stale::Status);
        health.into_iter().chain(status).collect()
    }

    /// Whether a stored result differs from the computed one. Karmada's own rules leave out generations that the
    /// built-in ones give, such as a `StatefulSet`'s. While Karmada writes the result, nothing will ever add them.
    fn is_outdated(&self, operation: Operation, stored: &Value, computed: &Value) -> bool {
        let aggregates = operation == Operation::AggregateStatus;
        let replaced =
            if aggregates { self.settings.replaces_binding_status } else { self.settings.replaces_work_status };
        let is_karmadas = !replaced
            && self.rules.of(operation).provider == Provider::Builtin
            && self.registry.karmada_has_hook(&self.rules.kind, operation);
        let is_left_out = |path: &json::Path| {
            is_karmadas && path.get(stored).is_none() && path.to_string().to_lowercase().ends_with("generation")
        };
        !json::differences(stored, computed).iter().all(is_left_out)
    }

    fn unapplied(&self, cluster: &str) -> Option<Finding> {
        let Some(work) = self.forecast.group.works.iter().find(|work| *work.cluster == *cluster) else {
            let cure = format!("see the Events in `{}`", describe(self.binding));
            return Some(Finding::new(Cause::NotApplied, "there is no Work for the cluster", cure));
        };
        let message = match &work.applied {
            Applied::Yes => return None,
            Applied::NotYet => "Karmada has not applied the Work yet".into(),
            Applied::No(cause) => format!("Karmada cannot apply the Work: {cause}"),
        };
        let cure = format!("see `kubectl describe work {} -n {}`", work.name.name, work.name.namespace);
        Some(Finding::new(Cause::NotApplied, message, cure))
    }

    fn stale_work(&self, judged: &Judged, computed: &ManifestStatus, stale: &BTreeSet<Stale>) -> Vec<Finding> {
        let mut findings = Vec::new();
        let (stored, computed) = match judged.stored.health.zip(computed.health) {
            _ if judged.missing => return findings,
            Some(healths) => healths,
            None => return vec![self.behind("nothing has judged the member object yet", None)],
        };
        // A generation that Karmada does not reflect is no news of a member whose change is held.
        if stale.contains(&Stale::Status)
            && !(judged.held && self.rules.of(Operation::InterpretStatus).digest.is_none())
        {
            let rule = self.rules.of(Operation::InterpretStatus);
            let message = format!("the stored status is not the one that {} reflects now", subject(rule));
            findings.push(self.stale(Operation::InterpretStatus, message));
        }
        if stored != computed && !judged.health_failed {
            let rule = self.rules.of(Operation::InterpretHealth);
            let message =
                format!("the stored health is {}, but {} now gives {}", stored.name(), subject(rule), computed.name());
            findings.push(match self.held(judged) {
                Some(held) => held,
                None if findings.iter().any(|finding| finding.cause == Cause::Behind) => {
                    self.behind(message, Some(Operation::InterpretHealth))
                }
                None => self.stale(Operation::InterpretHealth, message),
            });
        }
        findings
    }

    fn held(&self, judged: &Judged) -> Option<Finding> {
        let entry = self.entry?;
        let count = entry.hold.as_ref()?.count.filter(|_| judged.held)?;
        Finding::of(HealthChange { entry, rules: self.rules, settings: self.settings }.notice(count))
    }

    fn aggregate(&self, template: &Aggregated, explanation: &mut Explanation) -> Aggregate {
        let is_outdated = |computed| self.is_outdated(Operation::AggregateStatus, &template.stored, computed);
        if template.stale && template.computed.as_ref().is_none_or(is_outdated) {
            explanation.stale.insert(Stale::Template);
            let rule = subject(self.rules.of(Operation::AggregateStatus));
            let message = format!("the template's status is not the one that {rule} gives now");
            match (
                &self.forecast.refusal,
                self.forecast.served.filter(|served| self.entry.is_none() && !served.has_status),
            ) {
                // The cause is among the findings already.
                _ if template.unretained => {}
                (Some(refusal), _) => explanation.add(refusal.clone()),
                (None, Some(served)) => explanation.add(Finding::no_subresource(&served.resource)),
                (None, None) if template.follows_items => {}
                (None, None) => explanation.add(self.stale(Operation::AggregateStatus, message)),
            }
        }
        Aggregate { stored: template.stored.clone(), computed: template.computed.clone() }
    }

    /// Why the result of an operation is stale. The record tells which rule every object was last evaluated with.
    fn stale(&self, operation: Operation, message: String) -> Finding {
        let rule = self.rules.of(operation);
        let merged = rule.provider == Provider::Policy;
        match self.entry.and_then(|entry| entry.rules.get(if merged { RuleSet::MERGE } else { operation.name() })) {
            Some(swept) if **swept == *SWEEPING => Finding::new(
                Cause::SweepPending,
                message,
                "wait for the sweep that Vitals has begun; if this stays, check that `vitals run` is up and read its log",
            ),
            None if merged => {
                Finding::new(Cause::StaleSinceEdit, message, "start `vitals run`, which writes what a policy asks for")
            }
            swept if !merged && swept != rule.digest.as_ref() => Finding::new(
                Cause::StaleSinceEdit,
                message,
                "start `vitals run`: Karmada evaluates nothing again when a customization changes",
            ),
            _ => self.behind(message, Some(operation)),
        }
    }

    /// A result that differs from that of an unchanged rule. The cure depends on who writes it.
    fn behind(&self, message: impl Into<String>, operation: Option<Operation>) -> Finding {
        let aggregates = operation == Some(Operation::AggregateStatus);
        let (replaced, replace) = if aggregates {
            (self.settings.replaces_binding_status, REPLACE_BINDING_STATUS)
        } else {
            (
                self.settings.replaces_work_status,
                "turn Karmada's status controllers off, and run Vitals with --replace=workStatus,bindingStatus",
            )
        };
        let cure = match operation.filter(|_| !replaced).map(|operation| (operation, self.rules.of(operation).provider))
        {
            Some((operation, Provider::Builtin)) if !self.registry.karmada_has_hook(&self.rules.kind, operation) => {
                let other =
                    if aggregates { "take the kind on with a StatusPolicy" } else { "give the kind a customization" };
                format!("Karmada has no such rule for this kind, so it stays as it is: {other}, or {replace}")
            }
            Some((_, Provider::Builtin)) => {
                format!("wait a moment; if this stays, it is Karmada's own result: {replace}")
            }
            Some((_, Provider::Default)) => {
                format!("wait a moment; if this stays, a deleted customization may have left it: {replace}")
            }
            _ => {
                "wait a moment; if this stays, check that Karmada's status controllers, or `vitals run`, are up".into()
            }
        };
        Finding::new(Cause::Behind, message, cure)
    }
}

/// A rule, as the subject of a sentence.
fn subject(rule: &RuleSummary) -> &str {
    match rule.provider {
        Provider::Builtin => "the built-in rule",
        Provider::Default => "the default rule",
        _ => &rule.name,
    }
}

fn report(item: Option<&StatusItem>) -> ManifestStatus {
    item.map(|item| ManifestStatus { health: item.health, status: item.status.clone().unwrap_or_default() })
        .unwrap_or_default()
}
