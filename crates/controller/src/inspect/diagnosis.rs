//! From a forecast to an explanation: what differs from what is stored, and why.

use std::collections::BTreeSet;

use vitals_core::{
    Applied, Binding, Health, Operation, Report, StatusItem, Version, json,
    record::{Entry, SWEEPING},
};
use vitals_interpreter::Rule;

use super::{
    Aggregate, Cause, Explanation, Finding, Placement, Stale,
    forecast::{Aggregated, Forecast, Judged},
};
use crate::evaluate::{Judgement, Rules};

/// What is known of one binding and its kind.
pub(super) struct Diagnosis<'a> {
    pub(super) binding: &'a Binding,
    pub(super) forecast: &'a Forecast<'a>,
    pub(super) rules: &'a Rules,
    /// What the controller has on record for the kind.
    pub(super) entry: Option<&'a Entry>,
}

impl Diagnosis<'_> {
    pub(super) fn explanation(&self) -> Explanation {
        let mut explanation = Explanation::of(&self.binding.template, self.rules);
        explanation.binding = Some(self.binding.name.name.to_string());
        let mut clusters: BTreeSet<&str> = self.binding.clusters.iter().map(AsRef::as_ref).collect();
        clusters.extend(self.forecast.group.works.iter().map(|work| &*work.cluster));
        clusters.extend(self.stored_items().map(|item| item.cluster_name.as_str()));
        if clusters.is_empty() {
            explanation.add(Finding::new(
                Cause::NotScheduled,
                "the binding is not scheduled to any cluster",
                format!("see the Scheduled condition in `{}`", self.describe_binding()),
            ));
        }
        for cluster in clusters {
            let placement = self.placement(cluster, &mut explanation);
            explanation.clusters.push(placement);
        }
        if let Some(template) = &self.forecast.template {
            for finding in Finding::of_template(template, self.rules) {
                explanation.add(finding);
            }
            explanation.status = template.as_ref().ok().map(|template| self.aggregate(template, &mut explanation));
        }
        explanation
    }

    fn stored_items(&self) -> impl Iterator<Item = &StatusItem> {
        self.forecast.collected.iter().flat_map(|collected| &collected.stored)
    }

    fn describe_binding(&self) -> String {
        match &self.binding.name {
            name if name.namespace.is_empty() => format!("kubectl describe clusterresourcebinding {name}"),
            name => format!("kubectl describe resourcebinding {} -n {}", name.name, name.namespace),
        }
    }

    fn placement(&self, cluster: &str, explanation: &mut Explanation) -> Placement {
        let stored = self.stored_items().find(|item| item.cluster_name == cluster);
        let mut items = self.forecast.collected.iter().flat_map(|collected| &collected.items);
        let due = items.find(|item| item.cluster_name == cluster);
        let mut judged = self.forecast.judged.iter();
        let judged = judged.find(|judged| judged.cluster == cluster && *judged.object == self.binding.template);
        let verdict = judged.and_then(|judged| judged.outcome.as_ref().ok());

        let unapplied = self.unapplied(cluster);
        let mut findings: Vec<_> = unapplied.iter().cloned().collect();
        findings.extend(judged.into_iter().flat_map(|judged| Finding::of_member(judged, self.rules)));
        let mut stale = BTreeSet::new();
        if let Some((judged, (judgement, version))) = judged.zip(verdict) {
            stale = differences(&judged.stored, &judgement.report);
            findings.extend(self.stale_work(judged, judgement, version, &stale));
        }
        let unrelayed = differences(&report(stored), &report(due));
        if stale.is_empty() && !unrelayed.is_empty() && unapplied.is_none() {
            findings.push(behind("the binding does not show what the Work says", None));
        }
        explanation.stale.extend(stale.into_iter().chain(unrelayed));
        for finding in findings {
            explanation.add(finding.within(cluster));
        }
        Placement {
            cluster: cluster.into(),
            applied: unapplied.is_none(),
            stored: report(stored),
            computed: verdict.map(|(judgement, _)| judgement.report.clone()),
        }
    }

    fn unapplied(&self, cluster: &str) -> Option<Finding> {
        let Some(work) = self.forecast.group.works.iter().find(|work| *work.cluster == *cluster) else {
            let cure = format!("see the Events in `{}`", self.describe_binding());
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

    fn stale_work(
        &self,
        judged: &Judged<'_>,
        judgement: &Judgement,
        version: &Version,
        stale: &BTreeSet<Stale>,
    ) -> Vec<Finding> {
        let (Some(stored), Some(computed)) = (judged.stored.health, judgement.report.health) else {
            return vec![behind("nothing has judged the member object yet", None)];
        };
        let mut findings = Vec::new();
        if stale.contains(&Stale::Status) {
            let rule = self.rules.of(Operation::InterpretStatus);
            let message = format!("the stored status is not the one that {} reflects now", subject(rule));
            findings.push(self.stale(Operation::InterpretStatus, message));
        }
        if stored != computed && judgement.health_failure.is_none() {
            let rule = self.rules.of(Operation::InterpretHealth);
            let message =
                format!("the stored health is {}, but {} now gives {}", stored.name(), subject(rule), computed.name());
            let member_changed = findings.iter().any(|finding| finding.cause == Cause::Behind);
            let may_be_held = self.binding.fails_over && (stored, computed) == (Health::Healthy, Health::Unhealthy);
            findings.push(match self.held(judged.cluster, version).filter(|_| may_be_held) {
                _ if member_changed => behind(message, Some(rule)),
                Some(held) => held,
                None => self.stale(Operation::InterpretHealth, message),
            });
        }
        findings
    }

    fn held(&self, cluster: &str, version: &Version) -> Option<Finding> {
        let Rule::Script(script) = self.rules.of(Operation::InterpretHealth) else { return None };
        let hold = self.entry?.hold.as_ref()?;
        let count = hold.count.filter(|_| hold.digest == script.digest && hold.covers(cluster, version))?;
        (!script.origin.confirmed).then(|| Finding::held(&script.origin, count))
    }

    fn aggregate(&self, template: &Aggregated<'_>, explanation: &mut Explanation) -> Aggregate {
        let computed = template.outcome.as_ref().ok();
        if let Some(computed) = computed.filter(|computed| computed.stale) {
            explanation.stale.insert(Stale::Template);
            let rule = subject(self.rules.of(Operation::AggregateStatus));
            let message = format!("the template's status is not the one that {rule} gives now");
            let finding = self.stale(Operation::AggregateStatus, message);
            let left_to_karmada = self.entry.is_none() && !template.resource.has_status;
            match (computed.unretained, left_to_karmada, computed.follows_items) {
                (false, true, _) => explanation.add(Finding::no_subresource(template.resource)),
                (false, false, false) => explanation.add(finding),
                // The cause is among the findings already.
                (true, ..) | (.., true) => {}
            }
        }
        Aggregate { stored: template.stored.clone(), computed: computed.map(|computed| computed.status.clone()) }
    }

    /// Why the result of an operation is stale. The record tells which rule every object was last evaluated with.
    fn stale(&self, operation: Operation, message: String) -> Finding {
        let rule = self.rules.of(operation);
        match self.entry.and_then(|entry| entry.rules.get(operation.name())) {
            Some(swept) if **swept == *SWEEPING => Finding::new(
                Cause::SweepPending,
                message,
                "wait for the sweep that Vitals has begun; if this stays, check that `vitals run` is up and read its log",
            ),
            swept if swept != rule.digest() => Finding::new(
                Cause::StaleSinceEdit,
                message,
                "start `vitals run`: Karmada evaluates nothing again when a customization changes",
            ),
            _ => behind(message, Some(rule)),
        }
    }
}

fn behind(message: impl Into<String>, rule: Option<&Rule>) -> Finding {
    let cure = match rule {
        Some(Rule::Builtin(_)) => {
            "wait a moment; if this stays, it is Karmada's own result, which only `vitals run --replace` corrects"
        }
        Some(Rule::Default) => {
            "wait a moment; if this stays, a deleted customization may have left it, which `vitals run --replace` corrects"
        }
        _ => "wait a moment; if this stays, check that Karmada's status controllers, or `vitals run`, are up",
    };
    Finding::new(Cause::Behind, message, cure)
}

/// A rule, as the subject of a sentence.
fn subject(rule: &Rule) -> String {
    match rule {
        Rule::Builtin(_) => "the built-in rule".into(),
        Rule::Default => "the default rule".into(),
        Rule::Script(_) | Rule::Webhook(_) => rule.to_string(),
    }
}

fn report(item: Option<&StatusItem>) -> Report {
    item.map(|item| Report { health: item.health, status: item.status.clone().unwrap_or_default() }).unwrap_or_default()
}

fn differences(stored: &Report, due: &Report) -> BTreeSet<Stale> {
    let health = (stored.health != due.health).then_some(Stale::Health);
    health.into_iter().chain((!json::same(&stored.status, &due.status)).then_some(Stale::Status)).collect()
}
