//! Reading a binding from its JSON.

use std::collections::BTreeSet;

use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use super::{Binding, Scheduling, Share};
use crate::{
    Kind, Name, Reference, annotations,
    condition::{self, Condition},
    object::Metadata,
};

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
    replica_requirements: Option<IgnoredAny>,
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
    last_scheduled_time: Option<IgnoredAny>,
    conditions: Vec<Condition>,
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

pub(super) fn binding(text: &str) -> serde_json::Result<Binding> {
    serde_json::from_str(text).map(summarize)
}

pub(super) fn supposed(template: &Reference, replicas: i64, shares: Vec<Share>) -> Binding {
    let namespace = template.name.namespace.to_string();
    let name = template.name.name.to_string();
    let metadata = Metadata { namespace: namespace.clone(), name: name.clone(), generation: 1, ..Metadata::default() };
    let api_version = template.kind.api_version().into();
    let spec = Spec {
        resource: Resource { api_version, kind: template.kind.name().into(), name, namespace, uid: Box::default() },
        clusters: shares.into_iter().map(|share| Target { name: share.cluster, replicas: share.replicas }).collect(),
        required_by: Vec::new(),
        graceful_eviction_tasks: Vec::new(),
        failover: None,
        replicas,
        replica_requirements: None,
        placement: None,
    };
    summarize(Stored { metadata, spec, status: None })
}

fn summarize(Stored { metadata, spec, status }: Stored) -> Binding {
    let read: Status = status.as_deref().and_then(|status| serde_json::from_str(status.get()).ok()).unwrap_or_default();
    let sharing =
        spec.placement.as_ref().and_then(|placement| placement.replica_scheduling["replicaSchedulingType"].as_str());
    let unequal = || spec.clusters.iter().any(|target| target.replicas != spec.replicas);
    let divided = spec.replicas > 0 && sharing.map_or_else(unequal, |sharing| sharing == "Divided");
    let is_workload = spec.replicas > 0 || spec.replica_requirements.is_some();
    let shares = spec.clusters.iter().filter(|_| is_workload).map(|target| (target.name.clone(), target.replicas));
    let shares: Vec<_> = shares.collect();
    // A dependency goes where what requires it does.
    let is_claimed = annotations::is_claimed(&metadata.labels);
    let needs_scheduler = spec.required_by.is_empty() || (spec.placement.is_some() && is_claimed);
    let seen = read.scheduler_observed_generation.filter(|_| needs_scheduler);
    // When an edit that it has refused is taken back, the scheduler has nothing to do, and leaves its refusal verdict.
    let placed: i64 = shares.iter().map(|(_, share)| share).fold(0, |sum, share| sum.saturating_add(*share));
    let is_left_over = divided && placed == spec.replicas && seen == Some(metadata.generation);
    let scheduled = condition::find(&read.conditions, "Scheduled").filter(|_| needs_scheduler && !is_left_over);
    let scheduling = Scheduling {
        replicas: spec.replicas,
        has_placement: spec.placement.is_some(),
        has_succeeded: read.last_scheduled_time.is_some(),
        is_current: seen.is_none_or(|seen| seen >= metadata.generation),
        refusal: scheduled.filter(|scheduled| &*scheduled.status == "False").cloned(),
        evictions: spec.graceful_eviction_tasks.iter().map(|task| task.from_cluster.clone()).collect(),
        shares,
    };
    let targets = spec.clusters.into_iter().chain(spec.required_by.into_iter().flat_map(|by| by.clusters));
    let mut clusters: BTreeSet<_> = targets.map(|target| target.name).collect();
    let fails_over = spec.failover.is_some_and(|failover| failover.application.is_some());
    let awaits_scheduler =
        (fails_over || !spec.graceful_eviction_tasks.is_empty()) && (clusters.is_empty() || !scheduling.is_current);
    // Through v1.18 `Immediately` removes the Work at once. From v1.19 it is no mode, and the Work drains.
    let tasks = spec.graceful_eviction_tasks.into_iter().filter(|task| task.purge_mode.as_deref() != Some("Directly"));
    let evicted: Vec<_> = tasks
        .map(|task| (task.from_cluster, task.purge_mode.as_deref() == Some("Immediately")))
        .filter(|(cluster, _)| !clusters.contains(cluster))
        .collect();
    clusters.extend(evicted.iter().filter(|(_, purged)| !purged).map(|(cluster, _)| cluster.clone()));
    let Resource { api_version, kind, name, namespace, uid } = spec.resource;
    let own_name = Name::new(&metadata.namespace, &metadata.name);
    Binding {
        permanent_id: annotations::permanent_id(&metadata.labels, Some(&own_name)),
        name: own_name,
        uid: metadata.uid,
        version: metadata.resource_version,
        terminating: metadata.deletion_timestamp.is_some(),
        template: Reference { kind: Kind::new(&api_version, &kind), name: Name::new(&namespace, &name) },
        template_uid: uid,
        fails_over,
        evicted,
        awaits_scheduler,
        scheduling,
        divided,
        generation: metadata.generation,
        conditions: read.conditions.into_iter().filter(|it| condition::is_ours(&it.r#type)).collect(),
        clusters: clusters.into_iter().collect(),
        status: status.map(Into::into),
    }
}
