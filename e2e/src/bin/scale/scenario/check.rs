//! Whether the stored statuses are the right ones, so that a run cannot be fast by being wrong.

use serde_json::{Value, json};

use super::stage::Stage;
use crate::generator::{Key, Role, State, Workload, cluster_name};

const SAMPLE: usize = 1000;

impl Stage {
    /// Every object must have been written since its kind's last edit. The statuses must be right in a sample, and
    /// wherever a member object was changed.
    pub(super) fn check(&self) -> Result<(), String> {
        let plan = self.plan();
        for table in self.api.generator.tables(None) {
            let behind = |key: &Key, state: &State| {
                let Key::Generated { number, .. } = *key else { return false };
                let Workload { family, family_index, .. } = plan.workload(number);
                let aggregated = family.scripted || plan.policy && family.has_status();
                (aggregated || table.resource.role != Role::Template)
                    && state.written < Some(self.edits[family_index].at)
            };
            if let count @ 1.. = table.count(behind) {
                return Err(format!("{count} {} have not been written", table.resource.plural));
            }
        }
        let mut numbers = fastrand::Rng::with_seed(1).choose_multiple(0..plan.bindings(), SAMPLE);
        numbers.extend(&self.changed);
        numbers.into_iter().try_for_each(|number| self.check_workload(number))
    }

    pub(super) fn check_workload(&self, number: usize) -> Result<(), String> {
        let workload = self.plan().workload(number);
        let (family, edit, policy) = (workload.family, self.edits[workload.family_index], self.plan().policy);
        let expect = |what: &str, found: &Value, wanted: Value| {
            let wrong = || format!("{} {}: {what} is {found}, and should hold {wanted}", family.kind, workload.name());
            if holds(found, &wanted) { Ok(()) } else { Err(wrong()) }
        };
        let verdict = |what: &str, status: &Value, condition: &str, well: bool| {
            let mut conditions = status["conditions"].as_array().into_iter().flatten();
            let found = conditions.find(|found| found["type"] == condition).unwrap_or(&Value::Null);
            let what = format!("the condition {condition} of {what}");
            expect(&what, found, json!({"status": if well { "True" } else { "False" }}))
        };

        let (mut items, mut sum, mut all_well) = (Vec::new(), 0, true);
        for cluster in workload.clusters() {
            let [member, work] = [Role::Member, Role::Work].map(|role| self.status(role, &workload, cluster));
            let ready = member["ready"].as_u64().unwrap_or(1);
            let well = if family.scripted { edit.health(ready) } else { ready > 0 };
            // Without `failover`, a policy leaves Karmada's health as it is for a kind with no rule.
            let health = if well || !family.scripted { "Healthy" } else { "Unhealthy" };
            expect("a Work's status", &work["manifestStatuses"], json!([{"health": health, "status": member}]))?;
            if policy {
                verdict("a Work", &work, "Healthy", well)?;
            }
            items.push(
                json!({"clusterName": cluster_name(cluster), "applied": true, "health": health, "status": member}),
            );
            (sum, all_well) = (sum + ready, all_well && well);
        }

        let [binding, template] = [Role::Binding, Role::Template].map(|role| self.status(role, &workload, 0));
        expect("the binding's status", &binding["aggregatedStatus"], items.into())?;
        verdict("the binding", &binding, "FullyApplied", true)?;
        if policy {
            verdict("the binding", &binding, "Healthy", all_well)?;
        }
        if family.scripted {
            expect("the template's status", &template, json!({"ready": sum, "revision": edit.revision}))
        } else if policy && family.has_status() {
            expect("the template's status", &template, json!({"observedGeneration": 1}))?;
            verdict("the template", &template, "Ready", all_well)
        } else {
            expect("the template's status", &template, Value::Null)
        }
    }
}

/// Whether `found` is `wanted`, but for further fields.
fn holds(found: &Value, wanted: &Value) -> bool {
    match (found, wanted) {
        (Value::Object(_), Value::Object(fields)) => fields.iter().all(|(key, field)| holds(&found[key], field)),
        (Value::Array(found), Value::Array(wanted)) => {
            found.len() == wanted.len() && found.iter().zip(wanted).all(|(found, wanted)| holds(found, wanted))
        }
        _ => found == wanted,
    }
}
