//! A `ResourceBinding` or `ClusterResourceBinding`: where one template is scheduled, and how it fares there.

mod collect;
mod read;
mod scope;

use std::{collections::BTreeMap, sync::Arc};

pub use collect::Collected;
pub use scope::BindingScope;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::{
    Health, Name, Reference, State, StatusItem, TemplateVerdicts, Version, Work, annotations,
    condition::{self, Condition},
    healthy,
};

/// What status needs of a binding of either kind. One with no namespace is a `ClusterResourceBinding`.
///
/// Its serde form is for keeping it in memory, and is not its Kubernetes JSON. [`Binding::parse`] reads that.
#[derive(Clone, Debug, Serialize, Deserialize)]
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
    pub(crate) scheduling: Scheduling,
    /// Whether each cluster runs a share of the replicas, and not all.
    pub(crate) divided: bool,
    pub(crate) generation: i64,
    /// Vitals' own conditions.
    pub(crate) conditions: Vec<Condition>,
    permanent_id: Box<str>,
    status: Option<Box<str>>,
}

/// What a binding asks of Karmada's scheduler, and what that has made of it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scheduling {
    /// Zero also for a kind that has none.
    pub(crate) replicas: i64,
    /// Whether a policy has given it a placement of its own.
    pub(crate) has_placement: bool,
    /// Whether it has ever been scheduled.
    pub(crate) has_succeeded: bool,
    /// Whether the scheduler has seen its spec, as far as is known.
    pub(crate) is_current: bool,
    /// Its `Scheduled` condition, if that is False.
    pub(crate) refusal: Option<Condition>,
    /// The clusters of its eviction tasks, whatever their purge mode.
    evictions: Vec<Box<str>>,
    /// Each cluster's share of the replicas, if Karmada takes it for a workload.
    shares: Vec<(Box<str>, i64)>,
}

/// The health that a binding has stored for one cluster.
#[derive(Clone, Debug)]
pub struct ClusterHealth {
    /// The member cluster.
    pub cluster: String,
    /// Unknown if the cluster's item has none.
    pub health: Health,
}

/// The replicas that a binding gives to one cluster.
#[derive(Clone, Debug)]
pub struct Share {
    /// The member cluster.
    pub cluster: Box<str>,
    /// Zero also for a kind that has none.
    pub replicas: i64,
}

impl Binding {
    /// The binding that Karmada would make for a template that asks for `replicas`, for judging objects that no fleet
    /// has. It has the template's name and no placement, so the `shares` alone say whether the replicas are divided.
    pub fn supposed(template: &Reference, replicas: i64, shares: Vec<Share>) -> Self {
        read::supposed(template, replicas, shares)
    }

    /// Reads a binding from its JSON.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        read::binding(text)
    }

    /// This binding, as an object.
    pub fn reference(&self) -> Reference {
        Reference { kind: BindingScope::of(&self.name).kind(), name: self.name.clone() }
    }

    /// Whether `work` counts towards this binding. One left over from an earlier binding of the same name does not.
    pub fn owns(&self, work: &Work) -> bool {
        !work.terminating && work.binding_id == self.permanent_id && work.binding.as_ref() == Some(&self.name)
    }

    /// A label selector for the Works that it owns, if it has a permanent id.
    pub fn works_selector(&self) -> Option<String> {
        let label = annotations::permanent_id_key(&self.name);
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

    /// The clusters that it is being evicted from.
    pub(crate) fn evictions(&self) -> impl Iterator<Item = &str> {
        self.scheduling.evictions.iter().map(AsRef::as_ref)
    }

    /// Whether the template is meant to stay in `cluster`, and to do some of its work there.
    pub(crate) fn runs_replicas_in(&self, cluster: &str) -> bool {
        self.is_scheduled_to(cluster) && !(self.divided && self.share(cluster) == Some(0))
    }

    /// The replicas that the scheduler has given to `cluster`.
    pub(crate) fn share(&self, cluster: &str) -> Option<i64> {
        self.scheduling.shares.iter().find(|(name, _)| **name == *cluster).map(|(_, share)| *share)
    }

    /// Whether `cluster` may have a Work of it.
    pub(crate) fn names(&self, cluster: &str) -> bool {
        self.clusters.iter().map(AsRef::as_ref).chain(self.evictions()).any(|name| name == cluster)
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

    /// What it has stored under a policy. A cluster that it was scheduled to since is not current.
    pub fn stored_verdicts(&self) -> Option<TemplateVerdicts> {
        let all = || self.clusters.iter().map(AsRef::as_ref);
        let is_stranded = !all().any(|name| self.is_scheduled_to(name));
        let clusters: Vec<_> = all().filter(|name| is_stranded || self.is_scheduled_to(name)).collect();
        let mut copy_verdicts = healthy::on_binding(&self.conditions, &clusters, self.generation)?;
        copy_verdicts.copies.retain(|copy| !is_stranded || copy.verdict.state <= State::Missing);
        Some(copy_verdicts)
    }

    /// `status`, as JSON.
    pub fn status(&self) -> &str {
        self.status.as_deref().unwrap_or("{}")
    }

    /// The stored health of each placement, without the cost of reading the statuses.
    pub fn stored_healths(&self) -> Vec<ClusterHealth> {
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", default)]
        struct Status {
            aggregated_status: Vec<Item>,
        }
        #[derive(Default, Deserialize)]
        #[serde(rename_all = "camelCase", default)]
        struct Item {
            cluster_name: String,
            health: Option<Health>,
        }
        let status: Status = serde_json::from_str(self.status()).unwrap_or_default();
        let items = status.aggregated_status.into_iter();
        items
            .map(|item| ClusterHealth { cluster: item.cluster_name, health: item.health.unwrap_or(Health::Unknown) })
            .collect()
    }

    /// The binding with these in place of Vitals' own conditions.
    pub(crate) fn with_conditions(self, ours: Vec<Condition>) -> Self {
        let mut status: BTreeMap<String, Box<RawValue>> = serde_json::from_str(self.status()).unwrap_or_default();
        let mut conditions: Vec<Value> =
            status.get("conditions").and_then(|all| serde_json::from_str(all.get()).ok()).unwrap_or_default();
        conditions.retain(|condition| !condition["type"].as_str().is_some_and(condition::is_ours));
        conditions.extend(ours.iter().map(Condition::json));
        status.extend(serde_json::value::to_raw_value(&conditions).map(|all| ("conditions".into(), all)));
        Self { status: serde_json::to_string(&status).ok().map(Into::into), conditions: ours, ..self }
    }
}
