//! A Work: the copy of a template that is rendered for one member cluster.

mod manifest_statuses;
mod namespace;
mod own_conditions;
mod read;

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub use self::{manifest_statuses::ManifestStatus, namespace::execution_namespace};
use self::{
    manifest_statuses::ManifestStatuses,
    own_conditions::OwnConditions,
    read::{NamedManifest, WorkJson},
};
use crate::{
    CopyVerdict, Health, Kind, Name, Reference, RuleId, Verdict, Version, annotations,
    condition::{self, Condition},
    currency::Outline,
    markers::Markers,
    outage::History,
    revision::Revision,
    verdict_conditions::{on_work, revisions},
};

/// What status needs of a Work. Manifests are kept as references only.
///
/// Its serde form is for keeping it in memory, and is not its Kubernetes JSON. [`Work::parse`] reads that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Work {
    /// Its namespace and name.
    pub name: Name,
    /// Its UID.
    pub(crate) uid: Box<str>,
    /// The version that was read.
    pub version: Version,
    /// Grows each time that Karmada renders the Work again.
    pub(crate) generation: i64,
    /// Whether it is being deleted.
    pub(crate) terminating: bool,
    /// The member cluster that it is for.
    pub cluster: Arc<str>,
    /// The binding that it belongs to, if any.
    pub binding: Option<Name>,
    /// The permanent id of that binding.
    pub(crate) binding_id: Box<str>,
    /// The object that each of its manifests names, by ordinal; `None` for a manifest that names none.
    pub manifests: Vec<Option<Reference>>,
    /// Its `Applied` condition.
    pub applied: Applied,
    /// Since when Karmada has said that it cannot apply the Work.
    pub(crate) refused_since: Option<Timestamp>,
    /// Whether its dispatching is suspended.
    pub(crate) suspended: bool,
    statuses: ManifestStatuses,
    /// The outline of its first manifest.
    pub(crate) outline: Outline,
    /// The markers of that manifest.
    pub(crate) markers: Markers,
    /// Its container images.
    images: Vec<String>,
    conditions: OwnConditions,
}

/// A Work's `Applied` condition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Applied {
    /// Karmada has not tried yet.
    NotYet,
    /// The manifests are in the member.
    Yes,
    /// Applying failed, with this message.
    No(Box<str>),
}

impl Applied {
    /// What is said of a Work that Karmada has not tried to apply.
    pub const NOT_YET_MESSAGE: &str = "Karmada has not applied the Work yet";

    /// What is said of a Work that Karmada has failed to apply, for this `cause`.
    pub fn refusal_message(cause: &str) -> String {
        format!("Karmada cannot apply the Work: {cause}")
    }
}

impl Work {
    /// The kind of a Work.
    pub fn kind() -> Kind {
        Kind::new("work.karmada.io/v1alpha1", "Work")
    }

    /// Reads a Work from its JSON.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        let WorkJson { metadata, spec, status } = serde_json::from_str(text)?;
        let binding = annotations::binding_of_work(&metadata.annotations);
        let manifests = spec.manifests();
        let first = manifests.iter().flatten().next();
        let outline = first.map(|first| first.outline(&metadata)).unwrap_or_default();
        let markers = first.map(NamedManifest::markers).unwrap_or_default();
        let images = first.map(NamedManifest::images).unwrap_or_default();
        let applied_condition = condition::find(&status.conditions, "Applied");
        let refusal = applied_condition.filter(|condition| !condition.is_true());
        let applied = match refusal {
            Some(refusal) => Applied::No(refusal.message.clone()),
            None if applied_condition.is_some() => Applied::Yes,
            None => Applied::NotYet,
        };
        Ok(Self {
            name: Name::new(&metadata.namespace, &metadata.name),
            uid: metadata.uid,
            version: metadata.resource_version,
            generation: metadata.generation,
            terminating: metadata.deletion_timestamp.is_some(),
            cluster: namespace::cluster_of(&metadata.namespace).into(),
            binding_id: annotations::permanent_id(&metadata.labels, binding.as_ref()),
            binding,
            manifests: manifests.into_iter().map(|manifest| Some(manifest?.object)).collect(),
            applied,
            refused_since: refusal.and_then(|refusal| refusal.last_transition_time),
            suspended: spec.suspend_dispatching == Some(true),
            statuses: ManifestStatuses::new(status.manifest_statuses),
            outline,
            markers,
            images,
            conditions: OwnConditions::among(status.conditions),
        })
    }

    /// The applied Work that Karmada would make for `cluster` from a template at this generation, for judging objects
    /// that no fleet has. It belongs to the template's [supposed binding](crate::Binding::supposed).
    pub fn supposed(template: &Reference, cluster: &str, template_generation: Option<i64>) -> Self {
        let template_generation = template_generation.filter(|generation| *generation > 0);
        let applied = Condition::new("Applied", "True", "", "", 0);
        Self {
            name: Name::new(&execution_namespace(cluster), &template.name.name),
            uid: cluster.into(),
            version: Version::default(),
            generation: 1,
            terminating: false,
            cluster: cluster.into(),
            binding: Some(template.name.clone()),
            binding_id: Box::default(),
            manifests: vec![Some(template.clone())],
            applied: Applied::Yes,
            refused_since: None,
            suspended: false,
            statuses: ManifestStatuses::new(None),
            outline: Outline { template_generation, ..Outline::default() },
            markers: Markers::default(),
            images: Vec::new(),
            conditions: OwnConditions::among(vec![applied]),
        }
    }

    /// This Work, as an object.
    pub(crate) fn reference(&self) -> Reference {
        Reference { kind: Self::kind(), name: self.name.clone() }
    }

    /// The Work, once a write has given it `version`.
    #[must_use]
    pub fn at(self, version: Version) -> Self {
        Self { version, ..self }
    }

    // The manifests.

    /// The generation of the template that the Work was rendered from. Karmada v1.10 does not say.
    pub(crate) fn template_generation(&self) -> Option<i64> {
        self.outline.template_generation
    }

    /// The revision that the Work asks for.
    pub(crate) fn wanted_revision(&self) -> Option<Revision> {
        Revision::new(self.template_generation(), self.images.clone())
    }

    /// Whether a decision may ask for the whole Work even while nothing is changing.
    pub fn may_be_needed_whole(&self) -> bool {
        self.template_generation().is_none() || !self.outline.overrides.is_empty()
    }

    /// The manifests whose status is collected, by ordinal: none until the Work is applied. A Work that has a verdict
    /// goes on being judged when an update is refused, since the earlier copy is still there.
    pub(crate) fn collected_manifests(&self) -> &[Option<Reference>] {
        let has_copy = match self.applied {
            Applied::NotYet => false,
            Applied::Yes => true,
            Applied::No(_) => self.has_verdict(),
        };
        if has_copy && !self.terminating { &self.manifests } else { &[] }
    }

    /// The member objects whose status this Work collects: none until it is applied.
    pub fn member_objects(&self) -> impl Iterator<Item = &Reference> {
        self.collected_manifests().iter().flatten()
    }

    // What `status.manifestStatuses` stores.

    /// `status.manifestStatuses`, as JSON.
    pub(crate) fn manifest_statuses(&self) -> &str {
        self.statuses.as_json()
    }

    /// What is stored for the manifest at `ordinal`.
    pub(crate) fn manifest_status(&self, ordinal: usize) -> Option<ManifestStatus> {
        self.statuses.get(ordinal, self.manifests.get(ordinal)?.as_ref()?)
    }

    /// What is stored for the manifest that names `object`.
    pub(crate) fn manifest_status_of(&self, object: &Reference) -> Option<ManifestStatus> {
        let ordinal = self.manifests.iter().position(|manifest| manifest.as_ref() == Some(object))?;
        self.manifest_status(ordinal)
    }

    /// The health that is stored for `object`.
    pub(crate) fn health_of(&self, object: &Reference) -> Option<Health> {
        self.manifest_status_of(object)?.health
    }

    /// The Work with `status` stored for the manifest at `ordinal`.
    #[must_use]
    pub(crate) fn with_manifest_status(&self, ordinal: usize, status: &ManifestStatus) -> Self {
        Self { statuses: self.statuses.with(&self.manifests, ordinal, status), ..self.clone() }
    }

    // What Vitals' own conditions store.

    /// Vitals' own conditions.
    pub(crate) fn conditions(&self) -> &[Condition] {
        self.conditions.as_slice()
    }

    /// The Work with these in place of Vitals' own conditions, after all the others.
    pub(crate) fn with_conditions(self, conditions: Vec<Condition>) -> Self {
        Self { conditions: self.conditions.replaced_by(conditions), ..self }
    }

    /// The JSON Pointers of Vitals' own conditions. The last is first, so that removing one does not move the next.
    pub(crate) fn condition_paths(&self) -> impl Iterator<Item = String> {
        self.conditions.positions().iter().rev().map(|position| format!("/status/conditions/{position}"))
    }

    /// Whether a verdict is stored.
    pub fn has_verdict(&self) -> bool {
        condition::find(self.conditions(), condition::HEALTHY).is_some()
    }

    pub(crate) fn verdict(&self) -> Option<Verdict> {
        on_work::read_verdict(self.conditions()).map(|stored| stored.verdict)
    }

    /// The verdict that is stored under a policy, with whether it is about the Work as that is now.
    pub fn copy_verdict(&self) -> Option<CopyVerdict> {
        let stored = on_work::read_verdict(self.conditions())?;
        let current = stored.generation == self.generation;
        Some(CopyVerdict { cluster: self.cluster.to_string(), verdict: stored.verdict, current })
    }

    /// The last of the Work's generations that a verdict has been about.
    pub(crate) fn judged_generation(&self) -> i64 {
        on_work::read_verdict(self.conditions()).map_or(0, |stored| stored.generation)
    }

    /// Whether the member is known to have had the Work as that is now: it was never rendered again, or its verdict
    /// says so.
    pub(crate) fn is_known_to_be_taken_up(&self) -> bool {
        self.generation <= 1 || self.judged_generation() == self.generation
    }

    /// Since when the copy has not been Healthy, by what is stored. For a copy that is stored as Healthy, that is
    /// `now`.
    pub(crate) fn unhealthy_since(&self, now: Timestamp) -> Option<Timestamp> {
        let healthy = condition::find(self.conditions(), condition::HEALTHY)?;
        if healthy.is_true() { Some(now) } else { healthy.last_transition_time }
    }

    /// The health rule that has judged the Work, if it says.
    pub(crate) fn judged_by(&self) -> Option<RuleId> {
        on_work::read_rule(self.conditions()).map(|named| named.rule)
    }

    /// Whether the rule that the Work is [judged by](Self::judged_by) gave the health Unhealthy.
    pub(crate) fn was_found_unhealthy(&self) -> bool {
        on_work::read_rule(self.conditions()).is_some_and(|named| named.found_unhealthy)
    }

    /// The revision that the member object had when it was last seen.
    pub(crate) fn running_revision(&self) -> Option<Revision> {
        revisions::read_from_work(self.conditions())
    }

    /// What is stored of the copy's past.
    pub fn history(&self) -> History {
        let stored = condition::find(self.conditions(), on_work::HISTORY);
        stored.map(|stored| History::parse(&stored.message)).unwrap_or_default()
    }

    /// The Work, as if it had this history stored. That is for a preview: the result is not fit to be written.
    #[must_use]
    pub fn with_history(mut self, history: &History) -> Self {
        self.conditions.suppose(on_work::HISTORY, on_work::history_condition(history));
        self
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn work(statuses: &Value) -> Work {
        let manifests = json!([7, {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}]);
        let work = json!({
            "metadata": {"namespace": "karmada-es-east", "name": "w"},
            "spec": {"workload": {"manifests": manifests}},
            "status": {"manifestStatuses": statuses},
        });
        Work::parse(&work.to_string()).unwrap()
    }

    fn stored(work: &Work) -> Value {
        serde_json::from_str(work.manifest_statuses()).unwrap()
    }

    #[test]
    fn a_new_entry_has_karmadas_shape_beside_a_manifest_that_names_nothing() {
        let report = ManifestStatus { status: Value::Null, health: Some(Health::Healthy) };
        let work = work(&Value::Null).with_manifest_status(1, &report);
        let identifier = json!({"ordinal": 1, "version": "v1", "kind": "Namespace", "resource": "", "name": "shop"});
        assert_eq!(stored(&work), json!([{"identifier": identifier, "health": "Healthy"}]));
        assert_eq!(work.manifest_status(1), Some(report));
    }

    #[test]
    fn unknown_fields_stay_and_entries_of_other_objects_go() {
        let identifier = json!({"ordinal": 1, "version": "v1", "kind": "Namespace", "resource": "x", "name": "shop"});
        let before = json!([{"identifier": {"name": "old"}}, {"identifier": identifier, "status": {"a": 1}, "new": 1}]);
        let after = work(&before).with_manifest_status(1, &ManifestStatus { status: json!({"b": 2}), health: None });
        assert_eq!(stored(&after), json!([{"identifier": identifier, "status": {"b": 2}, "new": 1}]));
    }
}
