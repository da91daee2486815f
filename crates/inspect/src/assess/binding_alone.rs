//! Assessing bindings by what they and their templates have stored, for someone who may not read the rules or
//! the Works.

use std::sync::Arc;

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::{Value, json};
use vitals_core::{
    Binding, CopyVerdict, Health, Operation, State, StatusItem, Verdict, generation, markers::Markers, notice::Cause,
};
use vitals_interpreter::{Call, Interpreter, Judging, Registry, observed};

use super::{
    assessment::{Assessment, ClusterVerdict, Evidence, EvidenceKind},
    explanation::{Basis, CopyStatus, ExplainedBinding, Explanation, TemplateStatus},
    items::{item_of, reports_generation, status_among},
    stored::{by_stored_verdicts, placement_now},
    upkeep::Upkeep,
};
use crate::{
    Finding,
    read::{connection::Connection, objects::Wanted, templates},
};

const NO_POLICY: &str = "no verdict is stored, so these rest on the health and status that Karmada has put on the \
                         binding; a StatusPolicy for the kind has the controller store verdicts";

/// Hands each of the `bindings` to `take`, in the order of their names. `hidden` is what the user may not list.
pub(super) async fn assess(
    connection: &Connection<'_>,
    mut bindings: Vec<Binding>,
    hidden: &str,
    mut take: impl FnMut(ExplainedBinding),
) {
    let limit = format!("you may not list {hidden}, so no member is read, and this is what the bindings have stored");
    connection.warn(&limit);
    let unchecked = Finding::new(Cause::Unreadable, limit, "to check it, use an account that may read the whole fleet");

    bindings.sort_by(|a, b| a.name.cmp(&b.name));
    let mut wanted = Wanted::default();
    for binding in &bindings {
        wanted.insert(&binding.template);
    }
    let templates = templates::read(&connection.client, wanted).await;
    let upkeep = Upkeep::of_bindings(connection, &bindings).await;
    let interpreter = Interpreter::new(connection.inspection.limits);
    let builtin_rules = Registry::default();

    for binding in bindings {
        let kind = &binding.template.kind;
        let Some(of_kind) = templates.get(kind) else { continue };
        let template = templates::scheduled_by(&binding, &templates);
        let has_subresource = of_kind.as_ref().is_ok_and(|objects| objects.served.has_status);
        let stored = StoredBinding {
            binding: &binding,
            items: stored_items(&binding),
            template: &template,
            karmada_judges: builtin_rules.karmada_has_hook(kind, Operation::InterpretHealth),
            judge: &|object| builtin_verdict(&interpreter, object, has_subresource),
        };
        let mut explanation = stored.explanation();
        upkeep.review(connection, &mut explanation.assessment, |_| false);
        explanation.add(unchecked.clone());
        match of_kind {
            Err(error) => explanation.add(Finding::unreadable_template(error)),
            Ok(_) if template.is_null() => explanation.add(Finding::no_template()),
            Ok(_) => {}
        }
        let markers = if template.is_null() { binding.stored_markers() } else { Markers::of(&template["metadata"]) };
        explanation.ignored = markers.is_ignored;
        let binding = Arc::new(binding);
        take(ExplainedBinding { binding, template, markers, explanation, basis: Basis::BindingAlone, refusal: None });
    }
}

fn builtin_verdict(interpreter: &Interpreter, object: &Value, has_subresource: bool) -> Verdict {
    // A kind with no status subresource may still have a status.
    let declares_status = if has_subresource { Some(true) } else { None };
    let judging = Judging { object, declares_status, check: None, hook_answer: None };
    interpreter.verdict(&judging, &mut Call::at(Timestamp::now()))
}

fn stored_items(binding: &Binding) -> Vec<StatusItem> {
    let status: Value = serde_json::from_str(binding.status()).unwrap_or_default();
    Vec::deserialize(&status["aggregatedStatus"]).unwrap_or_default()
}

/// One binding, and the little that is known around it.
struct StoredBinding<'a> {
    binding: &'a Binding,
    items: Vec<StatusItem>,
    /// Null if the template cannot be read.
    template: &'a Value,
    /// Whether Karmada ships a health rule for the kind. Without one, its Healthy means nothing.
    karmada_judges: bool,
    /// The verdict of the built-in rule or the convention on an object.
    judge: &'a dyn Fn(&Value) -> Verdict,
}

impl StoredBinding<'_> {
    fn explanation(&self) -> Explanation {
        let mut explanation = Explanation::of_binding(self.binding);
        for cluster in &self.binding.clusters {
            let not_applied = self.not_applied(cluster);
            explanation.clusters.push(CopyStatus {
                cluster: cluster.to_string(),
                applied: not_applied.is_none(),
                stored: status_among(&self.items, cluster),
                computed: None,
            });
            if let Some(finding) = not_applied {
                explanation.add(finding.in_cluster(cluster));
            }
        }
        if self.binding.clusters.is_empty() {
            explanation.add(Finding::not_scheduled(self.binding));
        }
        if let Some(stored) = self.template.get("status") {
            explanation.status = Some(TemplateStatus { stored: stored.clone(), computed: None });
        }
        explanation.assessment = self.assessment();
        explanation.revisions = self.binding.stored_revisions();
        explanation
    }

    fn not_applied(&self, cluster: &str) -> Option<Finding> {
        let refusal = match item_of(&self.items, cluster) {
            Some(item) if item.applied => return None,
            Some(item) if !item.applied_message.is_empty() => Some(item.applied_message.as_str()),
            _ => None,
        };
        Some(Finding::not_applied(refusal, "ask someone who may read Works to run `vitals explain`"))
    }

    fn assessment(&self) -> Assessment {
        let reports_generation = |cluster: &str| reports_generation(self.binding, &self.items, cluster);
        if let Some(assessment) = by_stored_verdicts(self.binding, self.template, reports_generation) {
            return assessment;
        }
        let verdicts: Vec<_> = self.binding.clusters.iter().map(|cluster| self.verdict_from_item(cluster)).collect();
        let placement = placement_now(self.binding, self.template, &verdicts);
        Assessment { notes: vec![NO_POLICY.to_owned()], ..Assessment::new(self.binding, verdicts, placement) }
    }

    fn cluster_verdict(
        &self,
        copy: &CopyVerdict,
        kind: EvidenceKind,
        template_generation: Option<i64>,
    ) -> ClusterVerdict {
        let reports_generation = reports_generation(self.binding, &self.items, &copy.cluster);
        ClusterVerdict::new(copy, Evidence { kind, template_generation, reports_generation }, self.template)
    }

    /// A cluster's verdict where no policy has the controller store one.
    fn verdict_from_item(&self, cluster: &str) -> ClusterVerdict {
        if let Some(not_applied) = self.not_applied(cluster) {
            let verdict = Verdict::new(State::Progressing, Verdict::NOT_APPLIED, &not_applied.message);
            let copy = CopyVerdict { cluster: cluster.into(), verdict, current: false };
            return self.cluster_verdict(&copy, EvidenceKind::None, None);
        }
        let reported = status_among(&self.items, cluster);
        let object = self.likely_member_object(&reported.status);
        let verdict = self.weigh(reported.health.unwrap_or(Health::Unknown), (self.judge)(&object));
        let copy = CopyVerdict { cluster: cluster.into(), verdict, current: observed(&object) != Some(false) };
        let rendered = reported.status[generation::RENDERED_FROM].as_i64();
        self.cluster_verdict(&copy, EvidenceKind::Binding, rendered)
    }

    /// The member object, as far as the template's spec and the reflected `status` show it.
    fn likely_member_object(&self, status: &Value) -> Value {
        let kind = &self.binding.template.kind;
        let generation = status.get(generation::OWN).unwrap_or(&status[generation::OBSERVED]);
        let mut object =
            json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": {"generation": generation}});
        let mut spec = self.template["spec"].clone();
        // The cluster may run only a share of the template's replicas.
        if let Some(replicas) = spec.get_mut("replicas")
            && let Some(share) = status.get("replicas")
        {
            *replicas = share.clone();
        }
        if !spec.is_null() {
            object["spec"] = spec;
        }
        if !status.is_null() {
            object["status"] = status.clone();
        }
        object
    }

    /// Karmada's `health` cannot tell a rollout from a failure, so the verdict `from_status` has a say too.
    #[expect(clippy::match_same_arms, reason = "each case has a reason of its own")]
    fn weigh(&self, health: Health, from_status: Verdict) -> Verdict {
        match (health, from_status.state) {
            // A failure that the status shows counts, whatever Karmada says.
            (_, State::Degraded) => from_status,
            // Karmada has no word for an object that is suspended.
            (Health::Healthy, State::Suspended) => from_status,
            // Karmada's rule has seen the whole member object, of which the status here is only a part.
            (Health::Healthy, _) if self.karmada_judges => Verdict::new(State::Healthy, "", "").by("Karmada"),
            // Karmada calls every object Healthy for which it has no rule, so only the status can tell.
            (Health::Healthy, _) => from_status,
            // A rollout explains why Karmada does not have the copy as Healthy.
            (_, State::Progressing) => from_status,
            // Karmada may have seen what the status does not show, so the copy is neither Healthy nor known to fail.
            _ => {
                let message = format!("Karmada has it as {}, and its status does not say why", health.name());
                Verdict::new(State::Unknown, health.name(), &message).by("Karmada")
            }
        }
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
            let stored = StoredBinding {
                binding,
                items: stored_items(binding),
                template: &Value::Null,
                karmada_judges,
                judge: &|_| Verdict::new(read, "", ""),
            };
            assert_eq!(stored.assessment().state(), expected, "{health}, {karmada_judges}, {read}");
        }
    }
}
