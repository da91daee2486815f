//! A `ResourceBinding` or `ClusterResourceBinding`: where one template is scheduled, and how it fares there.

mod collect;
mod read;
mod scheduling;
mod scope;

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

pub use self::{collect::Collected, read::Share, scope::BindingScope};
use self::{
    read::{BindingJson, BindingSpec, Eviction, StatusHead, StatusHealths},
    scheduling::Scheduling,
};
use crate::{
    Health, Name, Reference, StatusItem, TemplateVerdicts, Version, Work, annotations,
    condition::{self, Condition},
    markers::Markers,
    object::Metadata,
    revision::Revisions,
    verdict_conditions::{markers, on_binding, revisions},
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
    pub(crate) uid: Box<str>,
    /// The version that was read.
    pub version: Version,
    /// Whether it is being deleted.
    pub terminating: bool,
    /// The template that it schedules.
    pub template: Reference,
    /// That template's UID; empty if the binding does not say.
    pub template_uid: Box<str>,
    /// The bindings whose templates depend on that one.
    pub required_by: Vec<Name>,
    /// Whether Karmada evicts the template from a cluster where it stays Unhealthy.
    pub fails_over: bool,
    /// The clusters that should have a Work, in order. A cluster whose Work drains after an eviction is among them.
    pub clusters: Vec<Box<str>>,
    /// The evictions from clusters that the template is no longer scheduled to, and that may still have a Work.
    evictions_with_works: Vec<Eviction>,
    /// Whether an eviction may have left the template short of clusters.
    pub(crate) awaits_scheduler: bool,
    pub(crate) scheduling: Scheduling,
    /// Whether each cluster runs a share of the replicas, and not all.
    pub(crate) divided: bool,
    pub(crate) generation: i64,
    /// Vitals' own conditions.
    pub(crate) conditions: Vec<Condition>,
    /// The id that ties this binding to its Works.
    permanent_id: Box<str>,
    /// The whole status, kept as its JSON text since that takes far less memory than a parsed value.
    status: Option<Box<str>>,
}

/// The health that a binding has stored for one cluster.
#[derive(Clone, Debug)]
pub struct ClusterHealth {
    /// The member cluster.
    pub(crate) cluster: String,
    /// Unknown if the cluster's item has none.
    pub health: Health,
}

impl Binding {
    /// Reads a binding from its JSON.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        serde_json::from_str(text).map(Self::of)
    }

    /// The binding that Karmada would make for a template that asks for `replicas`, for judging objects that no fleet
    /// has. It has the template's name and no placement, so the `shares` alone say whether the replicas are divided.
    pub fn supposed(template: &Reference, replicas: i64, shares: Vec<Share>) -> Self {
        let metadata = Metadata {
            namespace: template.name.namespace.to_string(),
            name: template.name.name.to_string(),
            generation: 1,
            ..Metadata::default()
        };
        Self::of(BindingJson { metadata, spec: BindingSpec::supposed(template, replicas, shares), status: None })
    }

    fn of(json: BindingJson) -> Self {
        let BindingJson { metadata, spec, status } = json;
        let head = StatusHead::parse(status.as_deref());
        let scheduling = Scheduling::new(&metadata, &spec, &head);

        let mut clusters = spec.scheduled_clusters();
        let may_be_evicted = spec.fails_over() || !spec.graceful_eviction_tasks.is_empty();
        let awaits_scheduler = may_be_evicted && (clusters.is_empty() || !scheduling.is_current);
        let mut evictions_with_works = spec.evictions_with_works();
        evictions_with_works.retain(|eviction| !clusters.contains(&eviction.cluster));
        let draining = evictions_with_works.iter().filter(|eviction| !eviction.may_be_purged);
        clusters.extend(draining.map(|eviction| eviction.cluster.clone()));

        let name = Name::new(&metadata.namespace, &metadata.name);
        Self {
            permanent_id: annotations::permanent_id(&metadata.labels, Some(&name)),
            name,
            uid: metadata.uid,
            version: metadata.resource_version,
            terminating: metadata.deletion_timestamp.is_some(),
            template: spec.resource.reference(),
            required_by: spec.requiring_bindings(),
            fails_over: spec.fails_over(),
            divided: spec.is_divided(),
            template_uid: spec.resource.uid,
            clusters: clusters.into_iter().collect(),
            evictions_with_works,
            awaits_scheduler,
            scheduling,
            generation: metadata.generation,
            conditions: head.conditions.into_iter().filter(|condition| condition::is_ours(&condition.r#type)).collect(),
            status: status.map(Into::into),
        }
    }

    /// This binding, as an object.
    pub fn reference(&self) -> Reference {
        Reference { kind: BindingScope::of(&self.name).kind(), name: self.name.clone() }
    }

    /// The binding, once a write has given it `version`.
    #[must_use]
    pub fn at(self, version: Version) -> Self {
        Self { version, ..self }
    }

    // The template and the Works.

    /// Whether `template` is the very object that was scheduled, and not a later one of the same name.
    pub fn schedules(&self, template: &Value) -> bool {
        self.template_uid.is_empty() || template["metadata"]["uid"] == *self.template_uid
    }

    /// Whether `work` counts towards this binding. One left over from an earlier binding of the same name does not.
    pub fn owns(&self, work: &Work) -> bool {
        !work.terminating && work.binding_id == self.permanent_id && work.binding.as_ref() == Some(&self.name)
    }

    /// A label selector for the Works that the binding owns, if it has a permanent id.
    pub fn works_selector(&self) -> Option<String> {
        let label = annotations::permanent_id_key(&self.name);
        (!self.permanent_id.is_empty()).then(|| format!("{label}={}", self.permanent_id))
    }

    // The clusters.

    /// Whether the template is meant to stay in `cluster`.
    pub(crate) fn is_scheduled_to(&self, cluster: &str) -> bool {
        let should_have_work = self.clusters.binary_search_by(|name| (**name).cmp(cluster)).is_ok();
        should_have_work && self.evictions_with_works.iter().all(|eviction| *eviction.cluster != *cluster)
    }

    /// Whether the template is meant to stay in `cluster`, and to do some of its work there.
    pub(crate) fn runs_replicas_in(&self, cluster: &str) -> bool {
        let has_empty_share = self.divided && self.scheduling.share(cluster) == Some(0);
        self.is_scheduled_to(cluster) && !has_empty_share
    }

    /// The clusters that the template is being evicted from, whatever the purge mode.
    pub fn evictions(&self) -> impl Iterator<Item = &str> {
        self.scheduling.evicted_from.iter().map(AsRef::as_ref)
    }

    /// Whether `cluster` may rightly have a Work of this binding.
    pub(crate) fn may_have_work_in(&self, cluster: &str) -> bool {
        self.clusters.iter().any(|name| **name == *cluster) || self.evictions().any(|name| name == cluster)
    }

    /// Whether `cluster` is evicted in such a way that its Work may be gone already, or may still be there.
    fn may_be_purged_from(&self, cluster: &str) -> bool {
        self.evictions_with_works.iter().any(|eviction| eviction.may_be_purged && *eviction.cluster == *cluster)
    }

    /// The `items`, and for each scheduled cluster that has none, the item of a Work that is not applied yet.
    pub(crate) fn for_every_cluster(&self, items: &[StatusItem]) -> Arc<[StatusItem]> {
        let mut all = items.to_vec();
        for cluster in &self.clusters {
            let has_item = items.iter().any(|item| *item.cluster_name == **cluster);
            if !has_item && self.is_scheduled_to(cluster) {
                all.push(StatusItem::unapplied(cluster));
            }
        }
        all.sort_by(|a, b| a.cluster_name.cmp(&b.cluster_name));
        all.into()
    }

    // What the status stores.

    /// `status`, as JSON.
    pub fn status(&self) -> &str {
        self.status.as_deref().unwrap_or("{}")
    }

    /// The verdicts that are stored under a policy, for the clusters that the template is meant to stay in. With
    /// nowhere left to go, they are those of the clusters that it has failed in.
    ///
    /// No verdict is current if the binding has changed since, as it does when it is scheduled to another cluster.
    pub fn stored_verdicts(&self) -> Option<TemplateVerdicts> {
        if !self.has_verdicts() {
            return None;
        }
        let all: Vec<&str> = self.clusters.iter().map(AsRef::as_ref).collect();
        let staying: Vec<&str> = all.iter().copied().filter(|cluster| self.is_scheduled_to(cluster)).collect();
        if !staying.is_empty() {
            return on_binding::read(&self.conditions, &staying, self.generation);
        }
        let mut verdicts = on_binding::read(&self.conditions, &all, self.generation)?;
        verdicts.copies.retain(|copy| copy.verdict.state.is_failure());
        Some(verdicts)
    }

    /// Whether verdicts are stored.
    pub fn has_verdicts(&self) -> bool {
        condition::find(&self.conditions, condition::HEALTHY).is_some()
    }

    /// Since when the template has been Healthy, if it is stored as that.
    pub fn healthy_since(&self) -> Option<Timestamp> {
        condition::find(&self.conditions, condition::HEALTHY).filter(|healthy| healthy.is_true())?.last_transition_time
    }

    /// The template's markers, as they are stored under a policy.
    pub fn stored_markers(&self) -> Markers {
        markers::read(&self.conditions)
    }

    /// What is stored under a policy of the revision in each cluster.
    pub fn stored_revisions(&self) -> Revisions {
        revisions::read_from_binding(&self.conditions)
    }

    /// The health that is stored for each cluster. This is cheap, since the clusters' statuses are not parsed.
    pub fn stored_healths(&self) -> Vec<ClusterHealth> {
        let status: StatusHealths = serde_json::from_str(self.status()).unwrap_or_default();
        let items = status.aggregated_status.into_iter();
        items
            .map(|item| ClusterHealth { cluster: item.cluster_name, health: item.health.unwrap_or(Health::Unknown) })
            .collect()
    }

    /// The binding with these in place of Vitals' own conditions, after all the others.
    pub(crate) fn with_conditions(self, ours: Vec<Condition>) -> Self {
        let mut status: BTreeMap<String, Box<RawValue>> = serde_json::from_str(self.status()).unwrap_or_default();
        let stored = status.get("conditions").and_then(|all| serde_json::from_str(all.get()).ok());
        let mut all: Vec<Value> = stored.unwrap_or_default();
        all.retain(|condition| !condition["type"].as_str().is_some_and(condition::is_ours));
        all.extend(ours.iter().map(Condition::json));
        if let Ok(all) = serde_json::value::to_raw_value(&all) {
            status.insert("conditions".into(), all);
        }
        Self { conditions: ours, ..self.with_status(&status) }
    }

    fn with_status(self, status: &impl Serialize) -> Self {
        Self { status: serde_json::to_string(status).ok().map(Into::into), ..self }
    }
}
