//! From a forecast to an explanation: what differs from what is stored, and why.

use std::collections::BTreeSet;

use vitals_core::{
    Applied, Binding, Operation, Report, StatusItem,
    decide::{Aggregated, Judged, RuleSet, RuleSummary, Source},
    json,
    record::{Entry, SWEEPING},
};

use super::{Aggregate, Cause, Explanation, Finding, Placement, Stale, forecast::Forecast};

/// What is known of one binding and its kind.
pub(super) struct Diagnosis<'a> {
    pub(super) binding: &'a Binding,
    pub(super) forecast: &'a Forecast<'a>,
    pub(super) rules: &'a RuleSet,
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

    fn describe_binding(&self) -> String {
        match &self.binding.name {
            name if name.namespace.is_empty() => format!("kubectl describe clusterresourcebinding {name}"),
            name => format!("kubectl describe resourcebinding {} -n {}", name.name, name.namespace),
        }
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
            stale = differences(&judged.stored, computed);
            findings.extend(self.stale_work(judged, computed, &stale));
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
            computed: computed.cloned(),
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

    fn stale_work(&self, judged: &Judged, computed: &Report, stale: &BTreeSet<Stale>) -> Vec<Finding> {
        let mut findings = Vec::new();
        let (stored, computed) = match judged.stored.health.zip(computed.health) {
            _ if judged.missing => return findings,
            Some(healths) => healths,
            None => return vec![behind("nothing has judged the member object yet", None)],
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
            let count = self.entry.and_then(|entry| entry.hold.as_ref()?.count).filter(|_| judged.held);
            findings.push(match count.and_then(|count| Finding::of(self.rules.held(count)?)) {
                Some(held) => held,
                None if findings.iter().any(|finding| finding.cause == Cause::Behind) => behind(message, Some(rule)),
                None => self.stale(Operation::InterpretHealth, message),
            });
        }
        findings
    }

    fn aggregate(&self, template: &Aggregated, explanation: &mut Explanation) -> Aggregate {
        if template.stale {
            explanation.stale.insert(Stale::Template);
            let rule = subject(self.rules.of(Operation::AggregateStatus));
            let message = format!("the template's status is not the one that {rule} gives now");
            match self.forecast.served.filter(|served| self.entry.is_none() && !served.has_status) {
                // The cause is among the findings already.
                _ if template.unretained => {}
                Some(served) => explanation.add(Finding::no_subresource(&served.resource)),
                None if template.follows_items => {}
                None => explanation.add(self.stale(Operation::AggregateStatus, message)),
            }
        }
        Aggregate { stored: template.stored.clone(), computed: template.computed.clone() }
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
            swept if swept != rule.digest.as_ref() => Finding::new(
                Cause::StaleSinceEdit,
                message,
                "start `vitals run`: Karmada evaluates nothing again when a customization changes",
            ),
            _ => behind(message, Some(rule)),
        }
    }
}

fn behind(message: impl Into<String>, rule: Option<&RuleSummary>) -> Finding {
    let cure = match rule.map(|rule| rule.source) {
        Some(Source::Builtin) => {
            "wait a moment; if this stays, it is Karmada's own result, which only `vitals run --replace` corrects"
        }
        Some(Source::Default) => {
            "wait a moment; if this stays, a deleted customization may have left it, which `vitals run --replace` corrects"
        }
        _ => "wait a moment; if this stays, check that Karmada's status controllers, or `vitals run`, are up",
    };
    Finding::new(Cause::Behind, message, cure)
}

/// A rule, as the subject of a sentence.
fn subject(rule: &RuleSummary) -> &str {
    match rule.source {
        Source::Builtin => "the built-in rule",
        Source::Default => "the default rule",
        _ => &rule.name,
    }
}

fn report(item: Option<&StatusItem>) -> Report {
    item.map(|item| Report { health: item.health, status: item.status.clone().unwrap_or_default() }).unwrap_or_default()
}

fn differences(stored: &Report, due: &Report) -> BTreeSet<Stale> {
    let health = (stored.health != due.health).then_some(Stale::Health);
    health.into_iter().chain((!json::same(&stored.status, &due.status)).then_some(Stale::Status)).collect()
}
