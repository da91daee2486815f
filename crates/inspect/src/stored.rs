//! What a binding alone says, for someone who may read neither the rules nor the Works.

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{Binding, CopyVerdict, Health, ManifestStatus, State, StatusItem, Verdict, decide::placement_of};

use super::{
    Aggregate, Assessed, Cause, ClusterVerdict, Evidence, Explanation, Finding, Placement, verdicts::is_dated,
};

const NO_POLICY: &str = "no verdict is stored, so these rest on the health and status that Karmada has put on the \
                         binding; a StatusPolicy for the kind has the controller store verdicts";

/// One binding, and the little that is known around it.
pub(super) struct Stored<'a> {
    pub(super) binding: &'a Binding,
    /// Null if it cannot be read.
    pub(super) template: &'a Value,
    /// Whether Karmada ships a health rule for the kind. Without one, its Healthy means nothing.
    pub(super) karmada_judges: bool,
    /// The verdict of the built-in rule or the convention on an object.
    pub(super) judge: &'a dyn Fn(&Value) -> Verdict,
}

impl Stored<'_> {
    pub(super) fn assess(&self) -> Assessed<Explanation> {
        let binding = self.binding;
        let mut status: Value = serde_json::from_str(binding.status()).unwrap_or_default();
        let items = status.get_mut("aggregatedStatus").map(Value::take).unwrap_or_default();
        let items: Vec<StatusItem> = serde_json::from_value(items).unwrap_or_default();
        let item = |cluster: &str| items.iter().find(|item| item.cluster_name == cluster);

        let mut explanation = Explanation::of(&binding.template, None);
        explanation.binding = Some(binding.name.name.to_string());
        for cluster in &binding.clusters {
            let item = item(cluster).cloned().unwrap_or_default();
            if !item.applied {
                let cure = "ask someone who may read Works to run `vitals explain`";
                explanation.add(Finding::new(Cause::NotApplied, unapplied(&item), cure).within(cluster));
            }
            let stored = ManifestStatus { health: item.health, status: item.status.unwrap_or_default() };
            explanation.clusters.push(Placement {
                cluster: cluster.to_string(),
                applied: item.applied,
                stored,
                computed: None,
            });
        }
        if binding.clusters.is_empty() {
            explanation.add(Finding::not_scheduled(binding));
        }
        explanation.status =
            self.template.get("status").map(|stored| Aggregate { stored: stored.clone(), computed: None });

        let copy_verdicts = binding.stored_verdicts();
        let (mut verdicts, notes): (Vec<_>, _) = if let Some(copy_verdicts) = &copy_verdicts {
            let of = |copy_verdict| {
                ClusterVerdict::new(copy_verdict, Evidence::Stored, copy_verdicts.template_generation, self.template)
            };
            (copy_verdicts.copies.iter().map(of).collect(), Vec::new())
        } else {
            let of = |cluster: &str| self.reflected(cluster, &item(cluster).cloned().unwrap_or_default());
            (binding.clusters.iter().map(|cluster| of(cluster)).collect(), vec![NO_POLICY.to_owned()])
        };
        for copy in &mut verdicts {
            copy.dated = is_dated(binding, &items, &copy.cluster);
        }
        let now = placement_of(binding, self.template["spec"]["replicas"].as_i64(), Timestamp::now());
        let serving = !verdicts.is_empty() && verdicts.iter().all(|copy| copy.verdict.serving);
        let now = now.map(|now| Verdict { serving: serving || now.state == State::Healthy, ..now });
        // The controller also knows of the Works and of the policy's waits, but may not have seen the latest edit.
        let stored =
            copy_verdicts.and_then(|copy_verdicts| copy_verdicts.placement).filter(|it| it.state != State::Healthy);
        Assessed::new(explanation, verdicts, notes).placed(stored.or(now))
    }

    /// Karmada's health cannot tell a rollout from a failure, so the state is read from the reflected status.
    fn reflected(&self, cluster: &str, item: &StatusItem) -> ClusterVerdict {
        if !item.applied {
            let copy_verdict = CopyVerdict {
                cluster: cluster.into(),
                verdict: Verdict::new(State::Progressing, Verdict::NOT_APPLIED, &unapplied(item)),
                current: false,
            };
            return ClusterVerdict::new(&copy_verdict, Evidence::None, None, self.template);
        }
        let (kind, status) = (&self.binding.template.kind, item.status.as_ref().unwrap_or(&Value::Null));
        let mut spec = self.template["spec"].clone();
        // The cluster may run only a share of the template's replicas.
        if let Some((wanted, share)) = spec.get_mut("replicas").zip(status.get("replicas")) {
            wanted.clone_from(share);
        }
        let generation = status.get("generation").unwrap_or(&status["observedGeneration"]);
        let mut object =
            json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"generation": generation}});
        for (key, part) in [("spec", spec), ("status", status.clone())].into_iter().filter(|(_, part)| !part.is_null())
        {
            object[key] = part;
        }
        let verdict = match (item.health.unwrap_or(Health::Unknown), (self.judge)(&object)) {
            (_, read) if read.state == State::Degraded => read,
            (Health::Healthy, read) if self.karmada_judges && read.state != State::Suspended => {
                Verdict::new(State::Healthy, "", "").by("Karmada")
            }
            (Health::Healthy, read) => read,
            (_, read) if read.state == State::Progressing => read,
            (health, _) => {
                let message = format!("Karmada has it as {}, and its status does not say why", health.name());
                Verdict::new(State::Unknown, health.name(), &message).by("Karmada")
            }
        };
        let copy_verdict = CopyVerdict {
            cluster: cluster.into(),
            verdict,
            current: vitals_interpreter::observed(&object) != Some(false),
        };
        ClusterVerdict::new(
            &copy_verdict,
            Evidence::Binding,
            status["resourceTemplateGeneration"].as_i64(),
            self.template,
        )
    }
}

fn unapplied(item: &StatusItem) -> String {
    match item.applied_message.as_str() {
        "" => "Karmada has not applied the Work yet".into(),
        cause => format!("Karmada cannot apply the Work: {cause}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn karmadas_healthy_counts_only_if_it_has_a_rule_and_its_unhealthy_is_no_failure_by_itself() {
        use State::{Degraded, Healthy, Progressing, Unknown};
        for (health, karmada_judges, read, expected) in [
            ("Healthy", false, Degraded, Degraded),
            ("Healthy", false, Unknown, Unknown),
            ("Healthy", true, Unknown, Healthy),
            ("Unhealthy", true, Progressing, Progressing),
            ("Unhealthy", false, Healthy, Unknown),
            ("Unknown", true, Healthy, Unknown),
        ] {
            let binding = json!({
                "metadata": {},
                "spec": {"resource": {"apiVersion": "v1", "kind": "Pod", "name": "p"}, "clusters": [{"name": "east"}]},
                "status": {"aggregatedStatus": [{"clusterName": "east", "applied": true, "health": health}]},
            });
            let binding = &Binding::parse(&binding.to_string()).unwrap();
            let stored =
                Stored { binding, template: &Value::Null, karmada_judges, judge: &|_| Verdict::new(read, "", "") };
            assert_eq!(stored.assess().state, expected, "{health}, {karmada_judges}, {read}");
        }
    }
}
