//! A binding as the API server sends it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize, de::IgnoredAny};
use serde_json::{Value, value::RawValue};

use crate::{Health, Kind, Name, Reference, condition::Condition, object::Metadata};

#[derive(Deserialize)]
pub(super) struct BindingJson {
    pub(super) metadata: Metadata,
    pub(super) spec: BindingSpec,
    pub(super) status: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BindingSpec {
    pub(super) resource: TemplateReference,
    #[serde(default)]
    pub(super) clusters: Vec<Share>,
    /// The bindings whose templates depend on this one's.
    #[serde(default)]
    pub(super) required_by: Vec<RequiringBinding>,
    #[serde(default)]
    pub(super) graceful_eviction_tasks: Vec<EvictionTask>,
    failover: Option<Failover>,
    #[serde(default)]
    pub(super) replicas: i64,
    replica_requirements: Option<IgnoredAny>,
    pub(super) placement: Option<Placement>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TemplateReference {
    api_version: String,
    kind: String,
    name: String,
    #[serde(default)]
    namespace: String,
    #[serde(default)]
    pub(super) uid: Box<str>,
}

/// The replicas that a binding gives to one cluster.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Share {
    /// The member cluster.
    #[serde(rename = "name")]
    pub cluster: Box<str>,
    /// This is also zero for a kind that has no replicas.
    #[serde(default)]
    pub replicas: i64,
}

#[derive(Deserialize)]
pub(super) struct RequiringBinding {
    #[serde(default)]
    namespace: String,
    #[serde(default)]
    name: String,
    #[serde(default)]
    clusters: Vec<Share>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct EvictionTask {
    pub(super) from_cluster: Box<str>,
    purge_mode: Option<String>,
}

#[derive(Deserialize)]
struct Failover {
    application: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Placement {
    #[serde(default)]
    replica_scheduling: Value,
}

/// An eviction from a cluster that may still have its Work.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Eviction {
    pub(super) cluster: Box<str>,
    /// Whether the Work may be gone already. Otherwise it stays until the eviction is over.
    pub(super) may_be_purged: bool,
}

impl BindingSpec {
    /// The spec of a binding that has these `shares`, and nothing else to say of its `template`.
    pub(super) fn supposed(template: &Reference, replicas: i64, shares: Vec<Share>) -> Self {
        let resource = TemplateReference {
            api_version: template.kind.api_version().into(),
            kind: template.kind.name().into(),
            name: template.name.name.to_string(),
            namespace: template.name.namespace.to_string(),
            uid: Box::default(),
        };
        Self {
            resource,
            clusters: shares,
            required_by: Vec::new(),
            graceful_eviction_tasks: Vec::new(),
            failover: None,
            replicas,
            replica_requirements: None,
            placement: None,
        }
    }

    pub(super) fn fails_over(&self) -> bool {
        self.failover.as_ref().is_some_and(|failover| failover.application.is_some())
    }

    /// Whether Karmada takes the template for a workload, and so gives each cluster a share of its replicas.
    pub(super) fn is_workload(&self) -> bool {
        self.replicas > 0 || self.replica_requirements.is_some()
    }

    /// Whether the replicas are divided among the clusters. Where the placement does not say, the shares show it.
    pub(super) fn is_divided(&self) -> bool {
        if self.replicas <= 0 {
            return false;
        }
        let scheduling = self.placement.as_ref().map(|placement| &placement.replica_scheduling);
        match scheduling.and_then(|scheduling| scheduling["replicaSchedulingType"].as_str()) {
            Some(scheduling_type) => scheduling_type == "Divided",
            None => self.clusters.iter().any(|share| share.replicas != self.replicas),
        }
    }

    /// The clusters that the template is scheduled to, itself or as a dependency.
    pub(super) fn scheduled_clusters(&self) -> BTreeSet<Box<str>> {
        let as_dependency = self.required_by.iter().flat_map(|binding| &binding.clusters);
        self.clusters.iter().chain(as_dependency).map(|share| share.cluster.clone()).collect()
    }

    /// The names of the bindings that require this one.
    pub(super) fn requiring_bindings(&self) -> Vec<Name> {
        self.required_by.iter().map(|binding| Name::new(&binding.namespace, &binding.name)).collect()
    }

    /// The evictions, except those that are known to remove the Work at once.
    pub(super) fn evictions_with_works(&self) -> Vec<Eviction> {
        let mut evictions = Vec::new();
        for task in &self.graceful_eviction_tasks {
            let may_be_purged = match task.purge_mode.as_deref() {
                Some("Directly") => continue,
                // Through Karmada v1.18 this removes the Work at once. From v1.19 it is no mode, and the Work drains.
                Some("Immediately") => true,
                _ => false,
            };
            evictions.push(Eviction { cluster: task.from_cluster.clone(), may_be_purged });
        }
        evictions
    }
}

impl TemplateReference {
    pub(super) fn reference(&self) -> Reference {
        Reference { kind: Kind::new(&self.api_version, &self.kind), name: Name::new(&self.namespace, &self.name) }
    }
}

/// What is parsed of a status as soon as it arrives. The clusters' items wait until they are needed.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct StatusHead {
    pub(super) scheduler_observed_generation: Option<i64>,
    pub(super) last_scheduled_time: Option<IgnoredAny>,
    pub(super) conditions: Vec<Condition>,
}

impl StatusHead {
    /// A status that does not parse counts as empty.
    pub(super) fn parse(status: Option<&RawValue>) -> Self {
        status.and_then(|status| serde_json::from_str(status.get()).ok()).unwrap_or_default()
    }
}

/// A status, with only the health of each of its items.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct StatusHealths {
    pub(super) aggregated_status: Vec<ItemHealth>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct ItemHealth {
    pub(super) cluster_name: String,
    pub(super) health: Option<Health>,
}
