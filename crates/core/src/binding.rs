//! A `ResourceBinding` or `ClusterResourceBinding`: where one template is scheduled, and how it fares there.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Map, Value, json, value::RawValue};

use crate::{
    Applied, Health, Kind, Name, Reference, Standing, State, StatusItem, Version, Work,
    healthy::{self, Condition},
    json,
    object::{Metadata, permanent_id_label},
};

/// What status needs of a binding of either kind. One with no namespace is a `ClusterResourceBinding`.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct Binding {
    /// Its namespace and name.
    pub name: Name,
    /// Its UID.
    pub uid: Box<str>,
    /// The version that was read.
    pub version: Version,
    /// Whether it is being deleted.
    pub terminating: bool,
    /// The template that it schedules.
    pub template: Reference,
    /// That template's UID; empty if the binding does not say.
    pub template_uid: Box<str>,
    /// Whether Karmada evicts it from a cluster where it stays Unhealthy.
    pub fails_over: bool,
    /// The clusters that should have a Work, in order.
    pub clusters: Vec<Box<str>>,
    /// The clusters that it is evicted from and not scheduled to, each with whether its Work may be gone already.
    evicted: Vec<(Box<str>, bool)>,
    awaits_scheduler: bool,
    /// Whether each cluster runs a share of the replicas, and not all.
    pub(crate) divided: bool,
    pub(crate) generation: i64,
    pub(crate) healthy: Option<Condition>,
    permanent_id: Box<str>,
    status: Option<Box<str>>,
}

/// A binding's fields, for packing.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Binding")]
#[expect(clippy::struct_excessive_bools, reason = "they are a binding's")]
pub(crate) struct Fields {
    name: Name,
    uid: Box<str>,
    version: Version,
    terminating: bool,
    template: Reference,
    template_uid: Box<str>,
    fails_over: bool,
    clusters: Vec<Box<str>>,
    evicted: Vec<(Box<str>, bool)>,
    awaits_scheduler: bool,
    divided: bool,
    generation: i64,
    healthy: Option<Condition>,
    permanent_id: Box<str>,
    status: Option<Box<str>>,
}

/// What a binding's Works say, beside what the binding has stored.
#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "the four facts are independent")]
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
    fully_applied: bool,
    status: Map<String, Value>,
}

#[derive(Deserialize)]
struct Stored {
    metadata: Metadata,
    spec: Spec,
    status: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    resource: Resource,
    #[serde(default)]
    clusters: Vec<Target>,
    #[serde(default)]
    required_by: Vec<Dependent>,
    #[serde(default)]
    graceful_eviction_tasks: Vec<Eviction>,
    failover: Option<Failover>,
    #[serde(default)]
    replicas: i64,
    placement: Option<Placement>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Placement {
    #[serde(default)]
    replica_scheduling: Value,
}

/// What is read of a status as soon as it arrives.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Status {
    scheduler_observed_generation: Option<i64>,
    conditions: Vec<healthy::Stored>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Resource {
    api_version: String,
    kind: String,
    name: String,
    #[serde(default)]
    namespace: String,
    #[serde(default)]
    uid: Box<str>,
}

#[derive(Deserialize)]
struct Target {
    name: Box<str>,
    #[serde(default)]
    replicas: i64,
}

#[derive(Deserialize)]
struct Dependent {
    #[serde(default)]
    clusters: Vec<Target>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Eviction {
    from_cluster: Box<str>,
    purge_mode: Option<String>,
}

#[derive(Deserialize)]
struct Failover {
    application: Option<IgnoredAny>,
}

impl Binding {
    /// The kind of a binding at cluster scope, or in a namespace.
    pub fn kind(cluster_scoped: bool) -> Kind {
        Kind::new("work.karmada.io/v1alpha2", if cluster_scoped { "ClusterResourceBinding" } else { "ResourceBinding" })
    }

    /// Reads a binding from its JSON.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        let Stored { metadata, spec, status } = serde_json::from_str(text)?;
        let read: Status =
            status.as_deref().and_then(|status| serde_json::from_str(status.get()).ok()).unwrap_or_default();
        let scheduling = spec
            .placement
            .as_ref()
            .and_then(|placement| placement.replica_scheduling["replicaSchedulingType"].as_str());
        let unequal = || spec.clusters.iter().any(|target| target.replicas != spec.replicas);
        let divided = spec.replicas > 0 && scheduling.map_or_else(unequal, |scheduling| scheduling == "Divided");
        let targets = spec.clusters.into_iter().chain(spec.required_by.into_iter().flat_map(|by| by.clusters));
        let mut clusters: BTreeSet<_> = targets.map(|target| target.name).collect();
        let fails_over = spec.failover.is_some_and(|failover| failover.application.is_some());
        let awaits_scheduler = (fails_over || !spec.graceful_eviction_tasks.is_empty())
            && (clusters.is_empty()
                || read.scheduler_observed_generation.is_some_and(|seen| seen < metadata.generation));
        // Through v1.18 `Immediately` removes the Work at once. From v1.19 it is no mode, and the Work drains.
        let tasks =
            spec.graceful_eviction_tasks.into_iter().filter(|task| task.purge_mode.as_deref() != Some("Directly"));
        let evicted: Vec<_> = tasks
            .map(|task| (task.from_cluster, task.purge_mode.as_deref() == Some("Immediately")))
            .filter(|(cluster, _)| !clusters.contains(cluster))
            .collect();
        clusters.extend(evicted.iter().filter(|(_, purged)| !purged).map(|(cluster, _)| cluster.clone()));
        let Resource { api_version, kind, name, namespace, uid } = spec.resource;
        Ok(Self {
            name: Name::new(&metadata.namespace, &metadata.name),
            permanent_id: metadata.permanent_id(metadata.namespace.is_empty()),
            uid: metadata.uid,
            version: metadata.resource_version,
            terminating: metadata.deletion_timestamp.is_some(),
            template: Reference { kind: Kind::new(&api_version, &kind), name: Name::new(&namespace, &name) },
            template_uid: uid,
            fails_over,
            evicted,
            awaits_scheduler,
            divided,
            generation: metadata.generation,
            healthy: Condition::find(&read.conditions).map(|(_, condition)| condition),
            clusters: clusters.into_iter().collect(),
            status: status.map(Into::into),
        })
    }

    /// This binding, as an object.
    pub fn reference(&self) -> Reference {
        Reference { kind: Self::kind(self.name.namespace.is_empty()), name: self.name.clone() }
    }

    /// Whether `work` counts towards this binding. One left over from an earlier binding of the same name does not.
    pub fn owns(&self, work: &Work) -> bool {
        !work.terminating && work.binding_id == self.permanent_id && work.binding.as_ref() == Some(&self.name)
    }

    /// A label selector for the Works that it owns, if it has a permanent id.
    pub fn works_selector(&self) -> Option<String> {
        let label = permanent_id_label(self.name.namespace.is_empty());
        (!self.permanent_id.is_empty()).then(|| format!("{label}={}", self.permanent_id))
    }

    /// Whether `template` is the very object that was scheduled, and not a later one of the same name.
    pub fn schedules(&self, template: &Value) -> bool {
        self.template_uid.is_empty() || template["metadata"]["uid"] == *self.template_uid
    }

    /// The binding, once a write has given it `version`.
    #[must_use]
    pub fn at(self, version: Version) -> Self {
        Self { version, ..self }
    }

    /// Whether the template is meant to stay in `cluster`.
    pub(crate) fn is_scheduled_to(&self, cluster: &str) -> bool {
        self.clusters.binary_search_by(|name| (**name).cmp(cluster)).is_ok()
            && self.evicted.iter().all(|(name, _)| **name != *cluster)
    }

    /// Whether an eviction may have left it short of clusters.
    pub(crate) fn awaits_scheduler(&self) -> bool {
        self.awaits_scheduler
    }

    /// The `items`, and for each scheduled cluster that has none, the item of a Work that is not applied yet.
    pub(crate) fn for_every_cluster(&self, items: &[StatusItem]) -> Arc<[StatusItem]> {
        let absent = self.clusters.iter().filter(|name| items.iter().all(|item| *item.cluster_name != ***name));
        let absent = absent.filter(|name| self.is_scheduled_to(name)).map(|name| StatusItem {
            cluster_name: name.to_string(),
            health: Some(Health::Unknown),
            ..StatusItem::default()
        });
        let mut all: Vec<_> = items.iter().cloned().chain(absent).collect();
        all.sort_by(|a, b| a.cluster_name.cmp(&b.cluster_name));
        all.into()
    }

    /// What it has stored under a policy: how each cluster fares, and the generation of the template that this is
    /// about. A cluster that it was scheduled to since is not current.
    pub fn standings(&self) -> Option<(Vec<Standing>, Option<i64>)> {
        let condition = self.healthy.as_ref()?;
        let clusters = || self.clusters.iter().map(AsRef::as_ref);
        let is_stranded = !clusters().any(|name| self.is_scheduled_to(name));
        let (mut standings, rendered) =
            condition.standings(clusters().filter(|name| is_stranded || self.is_scheduled_to(name)));
        standings.retain(|standing| !is_stranded || standing.verdict.state <= State::Missing);
        for standing in &mut standings {
            standing.current &= condition.generation == self.generation;
        }
        Some((standings, rendered))
    }

    /// `status`, as JSON.
    pub fn status(&self) -> &str {
        self.status.as_deref().unwrap_or("{}")
    }

    /// The stored health of each placement, without the cost of reading the statuses.
    pub fn healths(&self) -> impl Iterator<Item = Health> + use<> {
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", default)]
        struct Status {
            aggregated_status: Vec<Item>,
        }
        #[derive(Deserialize)]
        struct Item {
            health: Option<Health>,
        }
        let status: Status = serde_json::from_str(self.status()).unwrap_or_default();
        status.aggregated_status.into_iter().map(|item| item.health.unwrap_or(Health::Unknown))
    }

    /// Collects the items of this binding's Works among `works`. `None` if it has never been scheduled.
    pub fn collect(&self, works: &[Arc<Work>]) -> Option<Collected> {
        self.collect_with(works, |_, health, _| health).ok()
    }

    /// The same, with each applied Work's health as `judge` has it, given the Work's own and the binding's stored one.
    /// For a binding that has never been scheduled, the error is a result that calls for no write.
    pub(crate) fn collect_with(
        &self,
        works: &[Arc<Work>],
        mut judge: impl FnMut(&Work, Option<Health>, Option<Health>) -> Option<Health>,
    ) -> Result<Collected, Collected> {
        let mut status: Map<String, Value> = serde_json::from_str(self.status()).unwrap_or_default();
        let stored = status.remove("aggregatedStatus").unwrap_or_default();
        let stored: Vec<StatusItem> = serde_json::from_value(stored).unwrap_or_default();
        let mut works: Vec<&Work> = works.iter().map(AsRef::as_ref).filter(|work| self.owns(work)).collect();
        works.sort_by_key(|work| (&work.cluster, &work.name));
        let is_new = works.is_empty() && stored.is_empty() && !status.contains_key("lastScheduledTime");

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
        let conditions = status.get("conditions").and_then(Value::as_array);
        let condition = conditions.into_iter().flatten().find(|condition| condition["type"] == FULLY_APPLIED);
        let condition_changed =
            condition.is_none_or(|stored| wording(fully_applied).iter().any(|(key, value)| stored[key] != *value));
        let items_changed = items.len() != stored.len() || items.iter().zip(&stored).any(|(a, b)| !same(a, b));
        let collected =
            Collected { items, stored, items_changed, condition_changed, incomplete, fully_applied, status };
        if is_new { Err(Collected { condition_changed: false, incomplete: true, ..collected }) } else { Ok(collected) }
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
        if !conditions.iter().any(|condition| condition["type"] == FULLY_APPLIED) {
            conditions.push(json!({"type": FULLY_APPLIED}));
        }
        for condition in conditions.iter_mut().filter(|condition| condition["type"] == FULLY_APPLIED) {
            for (key, value) in wording(collected.fully_applied) {
                if key == "status" && condition[key] != value {
                    condition["lastTransitionTime"] = format!("{now:.0}").into();
                }
                condition[key] = value.into();
            }
        }
        status.insert("conditions".into(), conditions.into());
        Self { status: serde_json::to_string(&status).ok().map(Into::into), ..self.clone() }
    }

    /// The binding with this `Healthy` condition, or with none.
    pub(crate) fn with_condition(self, healthy: Option<Condition>) -> Self {
        let mut status: BTreeMap<String, Box<RawValue>> = serde_json::from_str(self.status()).unwrap_or_default();
        let mut conditions: Vec<Value> =
            status.get("conditions").and_then(|all| serde_json::from_str(all.get()).ok()).unwrap_or_default();
        conditions.retain(|condition| condition["type"] != healthy::TYPE);
        conditions.extend(healthy.as_ref().map(Condition::json));
        status.extend(serde_json::value::to_raw_value(&conditions).map(|all| ("conditions".into(), all)));
        Self { status: serde_json::to_string(&status).ok().map(Into::into), healthy, ..self }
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

fn same(a: &StatusItem, b: &StatusItem) -> bool {
    (&a.cluster_name, a.applied, &a.applied_message, a.health)
        == (&b.cluster_name, b.applied, &b.applied_message, b.health)
        && json::same(a.status.as_ref().unwrap_or(&Value::Null), b.status.as_ref().unwrap_or(&Value::Null))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Report;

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
        Arc::new(if health.is_some() { work.with_report(0, &Report { status: json!({"n": 1}), health }) } else { work })
    }

    fn written(binding: &Binding, works: &[Arc<Work>]) -> Value {
        let after = binding.with(&binding.collect(works).unwrap(), Timestamp::UNIX_EPOCH);
        let again = after.collect(works).unwrap();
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
        assert!(binding(json!({}), &Value::Null).collect(&[]).is_none());
    }
}
