//! From a binding's Works to its `aggregatedStatus` and `FullyApplied`.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Map, Value, json, value::RawValue};

use super::Binding;
use crate::{
    Applied, Health, StatusItem, Work,
    condition::{self, Conditions},
    json,
};

/// What a binding's Works say, beside what the binding has stored.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Collected {
    /// One item a Work, by cluster name.
    pub items: Vec<StatusItem>,
    /// The items that the binding has stored.
    pub stored: Vec<StatusItem>,
    /// Whether the two lists differ.
    pub items_changed: bool,
    /// Whether the stored `FullyApplied` condition is missing or wrong.
    pub condition_changed: bool,
    /// Whether a Work is yet to be created, applied or judged.
    pub incomplete: bool,
    /// Whether the scheduler has yet to place the binding for the first time. Nothing then calls for a write.
    pub is_never_scheduled: bool,
    fully_applied: bool,
    status: Map<String, Value>,
}

impl Collected {
    /// Makes Unknown of each Healthy item that is `in_doubt`.
    pub(crate) fn doubt(&mut self, in_doubt: impl Fn(&StatusItem) -> bool) {
        for item in self.items.iter_mut().filter(|item| item.health == Some(Health::Healthy) && in_doubt(item)) {
            item.health = Some(Health::Unknown);
        }
        self.items_changed = differ(&self.items, &self.stored);
    }

    /// With each item's status as the binding has it stored.
    pub(crate) fn with_stored_statuses(&self) -> Self {
        self.with_statuses_of(&self.stored)
    }

    /// With no item's status.
    pub(crate) fn without_statuses(&self) -> Self {
        self.with_statuses_of(&[])
    }

    fn with_statuses_of(&self, others: &[StatusItem]) -> Self {
        let mut smaller = self.clone();
        for item in &mut smaller.items {
            let other = others.iter().find(|other| other.cluster_name == item.cluster_name);
            item.status = other.and_then(|other| other.status.clone());
        }
        smaller.items_changed = differ(&smaller.items, &self.stored);
        smaller
    }
}

impl Binding {
    /// Collects the items of this binding's Works among `works`. `judge` gives each applied Work's health, from the
    /// Work's own and the one that the binding has stored.
    pub(crate) fn collect<'a>(
        &self,
        works: impl IntoIterator<Item = &'a Work>,
        judge: impl Fn(&Work, Option<Health>, Option<Health>) -> Option<Health>,
    ) -> Collected {
        // Field by field, so that items which nest too deeply to be read cost no other writer its fields.
        let fields: BTreeMap<String, &RawValue> = serde_json::from_str(self.status()).unwrap_or_default();
        let read = |(key, text): (String, &RawValue)| Some((key, serde_json::from_str(text.get()).ok()?));
        let mut status: Map<String, Value> = fields.into_iter().filter_map(read).collect();
        let stored = status.remove("aggregatedStatus").unwrap_or_default();
        let stored: Vec<StatusItem> = serde_json::from_value(stored).unwrap_or_default();
        let mut works: Vec<&Work> = works.into_iter().filter(|work| self.owns(work)).collect();
        works.sort_by_key(|work| (&work.cluster, &work.name));
        let is_never_scheduled = works.is_empty() && stored.is_empty() && !status.contains_key("lastScheduledTime");

        let mut incomplete = self.clusters.iter().any(|name| works.iter().all(|work| *work.cluster != **name));
        let mut items = Vec::with_capacity(works.len());
        for work in works {
            let stored = stored.iter().find(|item| *item.cluster_name == *work.cluster);
            let (mut item, awaited) = self.item(work, stored);
            if item.applied {
                item.health = judge(work, item.health, stored.and_then(|stored| stored.health));
            }
            incomplete |= awaited;
            items.push(item);
        }
        let purged = |cluster: &&str| self.evicted.iter().any(|(name, purged)| *purged && **name == **cluster);
        let placed = items.iter().map(|item| item.cluster_name.as_str()).filter(|cluster| !purged(cluster));
        let fully_applied = !items.is_empty()
            && items.iter().all(|item| item.applied)
            && placed.eq(self.clusters.iter().map(AsRef::as_ref));
        let condition = status.get("conditions").and_then(|all| Conditions::in_field(all).find(FULLY_APPLIED));
        let condition_changed =
            condition.is_none_or(|stored| wording(fully_applied).iter().any(|(key, value)| stored.text(key) != *value));
        let items_changed = differ(&items, &stored);
        Collected {
            items,
            stored,
            items_changed,
            condition_changed: condition_changed && !is_never_scheduled,
            incomplete: incomplete || is_never_scheduled,
            is_never_scheduled,
            fully_applied,
            status,
        }
    }

    /// The item for one Work, and whether the Work has yet to say something.
    fn item(&self, work: &Work, stored: Option<&StatusItem>) -> (StatusItem, bool) {
        let mut item = StatusItem {
            cluster_name: work.cluster.to_string(),
            health: Some(Health::Unknown),
            other: stored.map(|stored| stored.other.clone()).unwrap_or_default(),
            ..StatusItem::default()
        };
        match &work.applied {
            Applied::NotYet => return (item, true),
            Applied::No(message) => return (StatusItem { applied_message: message.to_string(), ..item }, false),
            Applied::Yes => item.applied = true,
        }
        let report = work.ordinal(&self.template).and_then(|ordinal| work.report(ordinal));
        let awaited = report.is_none();
        // A Work that has no word on its object is no news: an Unknown here would reset Karmada's failover timer.
        let last = stored.filter(|stored| stored.applied);
        item.health = report.as_ref().and_then(|report| report.health).or(last.and_then(|last| last.health));
        item.health.get_or_insert(Health::Unknown);
        item.status = match report {
            Some(report) => Some(report.status).filter(|status| !status.is_null()),
            None => last.and_then(|last| last.status.clone()),
        };
        (item, awaited)
    }

    /// The binding with `collected` stored. Other writers' conditions and fields are kept.
    #[must_use]
    pub fn with(&self, collected: &Collected, now: Timestamp) -> Self {
        let mut status = collected.status.clone();
        if !collected.items.is_empty() {
            status.insert("aggregatedStatus".into(), json!(collected.items));
        }
        let mut conditions = match status.remove("conditions") {
            Some(Value::Array(conditions)) => conditions,
            _ => Vec::new(),
        };
        condition::update(&mut conditions, FULLY_APPLIED, &wording(collected.fully_applied), now);
        status.insert("conditions".into(), conditions.into());
        Self { status: serde_json::to_string(&status).ok().map(Into::into), ..self.clone() }
    }
}

const FULLY_APPLIED: &str = "FullyApplied";

/// These strings are part of Karmada's API: any other would make the two controllers overwrite each other.
fn wording(fully_applied: bool) -> [(&'static str, &'static str); 3] {
    let (status, reason, message) = if fully_applied {
        ("True", "FullyAppliedSuccess", "All works have been successfully applied")
    } else {
        ("False", "FullyAppliedFailed", "Failed to apply all works, see status.aggregatedStatus for details")
    };
    [("status", status), ("reason", reason), ("message", message)]
}

fn differ(items: &[StatusItem], stored: &[StatusItem]) -> bool {
    items.len() != stored.len() || items.iter().zip(stored).any(|(a, b)| !same(a, b))
}

fn same(a: &StatusItem, b: &StatusItem) -> bool {
    (&a.cluster_name, a.applied, &a.applied_message, a.health)
        == (&b.cluster_name, b.applied, &b.applied_message, b.health)
        && json::same(a.status.as_ref().unwrap_or(&Value::Null), b.status.as_ref().unwrap_or(&Value::Null))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::ManifestStatus;

    fn binding(mut spec: Value, status: &Value) -> Binding {
        spec["resource"] = json!({"apiVersion": "v1", "kind": "Pod", "namespace": "n", "name": "p"});
        let metadata =
            json!({"namespace": "n", "name": "b", "labels": {"resourcebinding.karmada.io/permanent-id": "1"}});
        Binding::parse(&json!({"metadata": metadata, "spec": spec, "status": status}).to_string()).unwrap()
    }

    fn work(cluster: &str, applied: &str, health: Option<Health>) -> Arc<Work> {
        let work = json!({
            "metadata": {
                "namespace": format!("karmada-es-{cluster}"),
                "labels": {"resourcebinding.karmada.io/permanent-id": "1"},
                "annotations": {"resourcebinding.karmada.io/namespace": "n", "resourcebinding.karmada.io/name": "b"},
            },
            "spec": {"workload": {"manifests": [
                {"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": "n", "name": "p"}},
            ]}},
            "status": {"conditions": [{"type": "Applied", "status": applied, "message": "denied"}]},
        });
        let work = Work::parse(&work.to_string()).unwrap();
        Arc::new(if health.is_some() {
            work.with_report(0, &ManifestStatus { status: json!({"n": 1}), health })
        } else {
            work
        })
    }

    fn collect(binding: &Binding, works: &[Arc<Work>]) -> Collected {
        binding.collect(works.iter().map(AsRef::as_ref), |_, on_work, _| on_work)
    }

    fn written(binding: &Binding, works: &[Arc<Work>]) -> Value {
        let after = binding.with(&collect(binding, works), Timestamp::UNIX_EPOCH);
        let again = collect(&after, works);
        assert!(!again.items_changed && !again.condition_changed, "a second pass finds nothing to write");
        serde_json::from_str(after.status()).unwrap()
    }

    #[test]
    fn items_are_sorted_and_other_writers_fields_stay() {
        let status = json!({"conditions": [{"type": "Scheduled"}], "later": 1});
        let binding = binding(json!({"clusters": [{"name": "b"}, {"name": "a"}]}), &status);
        let status = written(&binding, &[work("b", "False", None), work("a", "True", Some(Health::Healthy))]);
        let items = json!([
            {"clusterName": "a", "applied": true, "health": "Healthy", "status": {"n": 1}},
            {"clusterName": "b", "appliedMessage": "denied", "health": "Unknown"},
        ]);
        assert_eq!(status["aggregatedStatus"], items);
        assert_eq!((&status["later"], &status["conditions"][0]), (&json!(1), &json!({"type": "Scheduled"})));
        assert_eq!(status["conditions"][1]["status"], "False");
        assert_eq!(status["conditions"][1]["lastTransitionTime"], "1970-01-01T00:00:00Z");
    }

    #[test]
    fn dependents_and_draining_clusters_are_expected_but_purged_ones_are_not() {
        let tasks = json!([{"fromCluster": "b"}, {"fromCluster": "c", "purgeMode": "Directly"}]);
        let spec = json!({"requiredBy": [{"clusters": [{"name": "a"}]}], "gracefulEvictionTasks": tasks});
        let status = written(&binding(spec, &Value::Null), &[work("a", "True", None), work("b", "True", None)]);
        assert_eq!(status["conditions"][0]["status"], "True");
    }

    #[test]
    fn a_cluster_purged_immediately_is_fully_applied_with_its_work_or_without() {
        let tasks = json!([{"fromCluster": "b", "purgeMode": "Immediately"}]);
        let binding = binding(json!({"clusters": [{"name": "a"}], "gracefulEvictionTasks": tasks}), &Value::Null);
        let works = [work("a", "True", None), work("b", "True", None)];
        for works in [&works[..1], &works] {
            assert_eq!(written(&binding, works)["conditions"][0]["status"], "True");
        }
    }

    #[test]
    fn a_work_without_a_report_keeps_the_last_values() {
        let items = json!([{"clusterName": "a", "applied": true, "health": "Unhealthy", "status": {"n": 5}}]);
        let binding = binding(json!({}), &json!({"aggregatedStatus": items}));
        assert_eq!(written(&binding, &[work("a", "True", None)])["aggregatedStatus"], items);
    }

    #[test]
    fn a_binding_that_was_never_scheduled_is_left_alone() {
        assert!(collect(&binding(json!({}), &Value::Null), &[]).is_never_scheduled);
    }
}
