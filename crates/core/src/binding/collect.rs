//! From a binding's Works to its `aggregatedStatus` and its `FullyApplied` condition.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde_json::{Map, Value, json, value::RawValue};

use super::Binding;
use crate::{
    Applied, Health, ManifestStatus, StatusItem, Work,
    condition::{self, Conditions},
    json,
};

const FULLY_APPLIED: &str = "FullyApplied";

/// What a binding's Works say, beside what the binding has stored.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Collected {
    /// One item for each Work, in the order of the clusters' names.
    pub items: Vec<StatusItem>,
    /// The items that the binding has stored.
    pub stored: Vec<StatusItem>,
    /// Whether the two lists differ.
    pub(crate) items_changed: bool,
    /// Whether the stored `FullyApplied` condition is missing or wrong.
    pub(crate) fully_applied_changed: bool,
    /// Whether a Work is yet to be created, applied or judged.
    pub(crate) is_incomplete: bool,
    /// Whether the scheduler has yet to place the binding for the first time. Nothing then calls for a write.
    pub(crate) is_never_scheduled: bool,
    is_fully_applied: bool,
    /// The stored status, without its items.
    other_fields: Map<String, Value>,
}

/// The healths that are known for the cluster of an applied Work.
#[derive(Clone, Copy)]
pub(crate) struct KnownHealth {
    /// What the Work says. If it says nothing, this is the last health that it gave, or else Unknown.
    pub(crate) on_work: Health,
    pub(crate) on_binding: Option<Health>,
}

impl Collected {
    /// Collects the items of the `binding`'s own Works among `works`. `choose_health` gives the health of each that is
    /// applied.
    pub(crate) fn new<'a>(
        binding: &Binding,
        works: impl IntoIterator<Item = &'a Work>,
        choose_health: impl Fn(&Work, KnownHealth) -> Health,
    ) -> Self {
        let mut other_fields = readable_fields(binding.status());
        let stored = other_fields.remove("aggregatedStatus").unwrap_or_default();
        let stored: Vec<StatusItem> = serde_json::from_value(stored).unwrap_or_default();
        let mut works: Vec<&Work> = works.into_iter().filter(|work| binding.owns(work)).collect();
        works.sort_by_key(|work| (&work.cluster, &work.name));

        let mut items = Vec::with_capacity(works.len());
        let mut awaits_a_work = binding.clusters.iter().any(|name| works.iter().all(|work| *work.cluster != **name));
        for work in &works {
            let stored = stored.iter().find(|item| *item.cluster_name == *work.cluster);
            let mut item = StatusItem::unapplied(&work.cluster);
            if let Some(stored) = stored {
                item.other.clone_from(&stored.other);
            }
            match &work.applied {
                Applied::NotYet => awaits_a_work = true,
                Applied::No(message) => item.applied_message = message.to_string(),
                Applied::Yes => {
                    let on_work = work.manifest_status_of(&binding.template);
                    awaits_a_work |= on_work.is_none();
                    let ManifestStatus { status, health } = or_last_values(on_work, stored);
                    let on_binding = stored.and_then(|stored| stored.health);
                    let known = KnownHealth { on_work: health.unwrap_or(Health::Unknown), on_binding };
                    item.applied = true;
                    item.health = Some(choose_health(work, known));
                    item.status = Some(status).filter(|status| !status.is_null());
                }
            }
            items.push(item);
        }

        let is_never_scheduled =
            works.is_empty() && stored.is_empty() && !other_fields.contains_key("lastScheduledTime");
        let is_fully_applied = is_fully_applied(binding, &items);
        Self {
            items_changed: differ(&items, &stored),
            fully_applied_changed: !is_never_scheduled && !says_fully_applied(&other_fields, is_fully_applied),
            is_incomplete: awaits_a_work || is_never_scheduled,
            is_never_scheduled,
            is_fully_applied,
            items,
            stored,
            other_fields,
        }
    }

    /// Gives each Healthy item that `is_in_doubt` the health Unknown instead.
    pub(crate) fn withhold_healthy(&mut self, is_in_doubt: impl Fn(&StatusItem) -> bool) {
        for item in &mut self.items {
            if item.health == Some(Health::Healthy) && is_in_doubt(item) {
                item.health = Some(Health::Unknown);
            }
        }
        self.items_changed = differ(&self.items, &self.stored);
    }

    /// The same items, each with the status that the binding has stored.
    pub(crate) fn with_stored_statuses(&self) -> Self {
        self.with_statuses_of(&self.stored)
    }

    /// The same items, with no status.
    pub(crate) fn without_statuses(&self) -> Self {
        self.with_statuses_of(&[])
    }

    fn with_statuses_of(&self, others: &[StatusItem]) -> Self {
        let mut changed = self.clone();
        for item in &mut changed.items {
            let other = others.iter().find(|other| other.cluster_name == item.cluster_name);
            item.status = other.and_then(|other| other.status.clone());
        }
        changed.items_changed = differ(&changed.items, &self.stored);
        changed
    }

    /// The `binding`, with these items and its `FullyApplied` stored. Other writers' conditions and fields are kept.
    pub(crate) fn stored_in(&self, binding: &Binding, now: Timestamp) -> Binding {
        let mut status = self.other_fields.clone();
        if !self.items.is_empty() {
            status.insert("aggregatedStatus".into(), json!(self.items));
        }
        let mut conditions = match status.remove("conditions") {
            Some(Value::Array(conditions)) => conditions,
            _ => Vec::new(),
        };
        condition::update(&mut conditions, FULLY_APPLIED, &fully_applied_fields(self.is_fully_applied), now);
        status.insert("conditions".into(), conditions.into());
        binding.clone().with_status(&status)
    }
}

/// The fields of a status. Each is parsed apart, so that items which nest too deeply to be read cost no other writer
/// its fields.
fn readable_fields(status: &str) -> Map<String, Value> {
    let fields: BTreeMap<String, &RawValue> = serde_json::from_str(status).unwrap_or_default();
    fields.into_iter().filter_map(|(key, text)| Some((key, serde_json::from_str(text.get()).ok()?))).collect()
}

/// What an applied Work says of its object, or else what the `stored` item has of that. A Work that has no word on its
/// object is no news, and an Unknown in its place would reset Karmada's failover timer.
fn or_last_values(on_work: Option<ManifestStatus>, stored: Option<&StatusItem>) -> ManifestStatus {
    let last = stored.filter(|stored| stored.applied);
    let last_health = last.and_then(|last| last.health);
    if let Some(on_work) = on_work {
        return ManifestStatus { status: on_work.status, health: on_work.health.or(last_health) };
    }
    ManifestStatus { status: last.and_then(|last| last.status.clone()).unwrap_or_default(), health: last_health }
}

/// Whether every Work is applied, and there is exactly one for each cluster that should have one.
fn is_fully_applied(binding: &Binding, items: &[StatusItem]) -> bool {
    let with_works = items.iter().map(|item| item.cluster_name.as_str());
    let with_works = with_works.filter(|cluster| !binding.may_be_purged_from(cluster));
    let are_all_applied = !items.is_empty() && items.iter().all(|item| item.applied);
    are_all_applied && with_works.eq(binding.clusters.iter().map(AsRef::as_ref))
}

/// Whether a `status` has the `FullyApplied` condition that `is_fully_applied` calls for.
fn says_fully_applied(status: &Map<String, Value>, is_fully_applied: bool) -> bool {
    let stored = status.get("conditions").and_then(|all| Conditions::in_field(all).find(FULLY_APPLIED));
    let Some(stored) = stored else { return false };
    fully_applied_fields(is_fully_applied).iter().all(|(key, text)| stored.text(key) == *text)
}

/// The fields of the `FullyApplied` condition, by key. These are Karmada's very words: any others would make the two
/// controllers overwrite each other.
fn fully_applied_fields(is_fully_applied: bool) -> [(&'static str, &'static str); 3] {
    if is_fully_applied {
        [("status", "True"), ("reason", "FullyAppliedSuccess"), ("message", "All works have been successfully applied")]
    } else {
        [
            ("status", "False"),
            ("reason", "FullyAppliedFailed"),
            ("message", "Failed to apply all works, see status.aggregatedStatus for details"),
        ]
    }
}

fn differ(items: &[StatusItem], stored: &[StatusItem]) -> bool {
    items.len() != stored.len() || items.iter().zip(stored).any(|(item, stored)| !is_same_item(item, stored))
}

/// Whether two items agree in every field that Vitals knows.
fn is_same_item(a: &StatusItem, b: &StatusItem) -> bool {
    a.cluster_name == b.cluster_name
        && a.applied == b.applied
        && a.applied_message == b.applied_message
        && a.health == b.health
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
            work.with_manifest_status(0, &ManifestStatus { status: json!({"n": 1}), health })
        } else {
            work
        })
    }

    fn collect(binding: &Binding, works: &[Arc<Work>]) -> Collected {
        Collected::new(binding, works.iter().map(AsRef::as_ref), |_, health| health.on_work)
    }

    fn written(binding: &Binding, works: &[Arc<Work>]) -> Value {
        let after = collect(binding, works).stored_in(binding, Timestamp::UNIX_EPOCH);
        let again = collect(&after, works);
        assert!(!again.items_changed && !again.fully_applied_changed, "a second pass finds nothing to write");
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
