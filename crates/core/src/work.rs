//! A Work: the copy of a template that is rendered for one member cluster.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};

use crate::{
    CopyVerdict, Health, Kind, Name, Reference, RuleId, Verdict, Version,
    annotations::{self, APPLIED_OVERRIDES},
    condition::{self, Condition},
    currency::{self, Outline},
    healthy,
    object::Metadata,
    outage::History,
};

const EXECUTION_PREFIX: &str = "karmada-es-";

/// The control-plane namespace that holds a cluster's Works.
pub fn execution_namespace(cluster: &str) -> String {
    format!("{EXECUTION_PREFIX}{cluster}")
}

/// What status needs of a Work. Manifests are kept as references only.
///
/// Its serde form is for keeping it in memory, and is not its Kubernetes JSON. [`Work::parse`] reads that.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Work {
    /// Its namespace and name.
    pub name: Name,
    /// Its UID.
    pub uid: Box<str>,
    /// The version that was read.
    pub version: Version,
    /// Grows each time that Karmada renders it again.
    pub generation: i64,
    /// Whether it is being deleted.
    pub terminating: bool,
    /// The member cluster that it is for.
    pub cluster: Arc<str>,
    /// The binding that it belongs to, if any.
    pub binding: Option<Name>,
    /// The permanent id of that binding.
    pub binding_id: Box<str>,
    /// Its manifests, by ordinal; `None` for one that names no object.
    pub manifests: Vec<Option<Reference>>,
    /// Its `Applied` condition.
    pub applied: Applied,
    /// Since when Karmada says that it cannot apply it.
    pub(crate) refused_since: Option<Timestamp>,
    /// Whether its dispatching is suspended.
    pub(crate) suspended: bool,
    statuses: Option<Box<str>>,
    /// Of its first manifest.
    pub(crate) outline: Outline,
    /// Vitals' own conditions.
    conditions: Vec<Condition>,
    /// Where those are among all its conditions, and how many the others are.
    positions: Vec<usize>,
    other_conditions: usize,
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

/// The reflected status and the health of one member object.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ManifestStatus {
    /// The reflected status; null for none.
    pub status: Value,
    /// The health, if it was ever judged.
    pub health: Option<Health>,
}

#[derive(Deserialize)]
struct Stored<'a> {
    metadata: Metadata,
    #[serde(borrow, default)]
    spec: Spec<'a>,
    #[serde(default)]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec<'a> {
    suspend_dispatching: Option<bool>,
    #[serde(borrow, default)]
    workload: Workload<'a>,
}

#[derive(Default, Deserialize)]
struct Workload<'a> {
    #[serde(borrow, default)]
    manifests: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Status {
    conditions: Vec<Condition>,
    manifest_statuses: Option<Box<RawValue>>,
}

/// The object that a manifest names, and its outline.
fn manifest(raw: &RawValue) -> Option<(Reference, Outline)> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Manifest<'a> {
        api_version: String,
        kind: String,
        metadata: Value,
        #[serde(borrow)]
        spec: Option<&'a RawValue>,
    }
    #[derive(Deserialize)]
    struct Counts {
        #[serde(default)]
        replicas: Value,
        #[serde(default)]
        parallelism: Value,
    }
    let Manifest { api_version, kind, metadata, spec } = serde_json::from_str(raw.get()).ok()?;
    let kind = Kind::new(&api_version, &kind);
    let name = Name::new(metadata["namespace"].as_str().unwrap_or_default(), metadata["name"].as_str()?);
    let counts: Option<Counts> = spec.and_then(|spec| serde_json::from_str(spec.get()).ok());
    let is_parallelism = currency::replicas_field(&kind) == "parallelism";
    let replicas = counts.and_then(|counts| if is_parallelism { counts.parallelism } else { counts.replicas }.as_i64());
    Some((Reference { kind, name }, Outline::new(&metadata, replicas)))
}

impl Work {
    /// The kind of a Work.
    pub fn kind() -> Kind {
        Kind::new("work.karmada.io/v1alpha1", "Work")
    }

    /// Reads a Work from its JSON.
    pub fn parse(text: &str) -> serde_json::Result<Self> {
        let Stored { metadata, spec, status } = serde_json::from_str(text)?;
        let annotation = |key: &str| metadata.annotations.get(key).map(String::as_str);
        let binding = annotations::binding_of_work(&metadata.annotations);
        let manifests: Vec<_> = spec.workload.manifests.into_iter().map(manifest).collect();
        let outline = manifests
            .iter()
            .flatten()
            .next()
            .map(|(object, outline)| outline.clone().under(&object.kind, APPLIED_OVERRIDES.map(annotation)));
        let (applied, refused_since) = match condition::find(&status.conditions, "Applied") {
            None => (Applied::NotYet, None),
            Some(applied) if applied.is_true() => (Applied::Yes, None),
            Some(applied) => (Applied::No(applied.message.clone()), applied.last_transition_time),
        };
        let all_conditions = status.conditions.len();
        let ours = status.conditions.into_iter().enumerate().filter(|(_, it)| condition::is_ours(&it.r#type));
        let (positions, conditions): (Vec<_>, Vec<_>) = ours.unzip();
        Ok(Self {
            name: Name::new(&metadata.namespace, &metadata.name),
            cluster: metadata.namespace.strip_prefix(EXECUTION_PREFIX).unwrap_or_default().into(),
            binding_id: annotations::permanent_id(&metadata.labels, binding.as_ref()),
            binding,
            uid: metadata.uid,
            version: metadata.resource_version,
            generation: metadata.generation,
            terminating: metadata.deletion_timestamp.is_some(),
            outline: outline.unwrap_or_default(),
            manifests: manifests.into_iter().map(|manifest| Some(manifest?.0)).collect(),
            other_conditions: all_conditions - conditions.len(),
            conditions,
            positions,
            applied,
            refused_since,
            suspended: spec.suspend_dispatching == Some(true),
            statuses: status.manifest_statuses.map(Into::into),
        })
    }

    /// The applied Work that Karmada would make for `cluster` from a template at this generation, for judging objects
    /// that no fleet has. It belongs to the template's [supposed binding](crate::Binding::supposed).
    pub fn supposed(template: &Reference, cluster: &str, template_generation: Option<i64>) -> Self {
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
            statuses: None,
            outline: Outline { stamp: template_generation.filter(|generation| *generation > 0), ..Outline::default() },
            conditions: Vec::new(),
            positions: Vec::new(),
            other_conditions: 1,
        }
    }

    /// This Work, as an object.
    pub fn reference(&self) -> Reference {
        Reference { kind: Self::kind(), name: self.name.clone() }
    }

    /// The Work, once a write has given it `version`.
    #[must_use]
    pub fn at(self, version: Version) -> Self {
        Self { version, ..self }
    }

    /// The generation of the template that it was rendered from. Karmada v1.10 does not say.
    pub fn rendered(&self) -> Option<i64> {
        self.outline.stamp
    }

    /// Whether a decision may ask for the whole of it even while nothing is changing.
    pub fn may_be_needed_whole(&self) -> bool {
        self.outline.stamp.is_none() || self.outline.is_overridden
    }

    /// Whether its member is known to have had it as it is now: it was never rendered again, or its verdict says so.
    pub(crate) fn is_known_to_be_taken_up(&self) -> bool {
        self.generation <= 1 || self.judged_generation() == self.generation
    }

    /// The last of its generations that a verdict has been about.
    pub(crate) fn judged_generation(&self) -> i64 {
        healthy::on_work(&self.conditions).map_or(0, |(_, generation)| generation)
    }

    /// The verdict that it has stored under a policy.
    pub fn copy_verdict(&self) -> Option<CopyVerdict> {
        let (verdict, generation) = healthy::on_work(&self.conditions)?;
        Some(CopyVerdict { cluster: self.cluster.to_string(), verdict, current: generation == self.generation })
    }

    pub(crate) fn verdict(&self) -> Option<Verdict> {
        healthy::on_work(&self.conditions).map(|(verdict, _)| verdict)
    }

    /// Whether it has a verdict stored.
    pub fn has_verdict(&self) -> bool {
        condition::find(&self.conditions, condition::HEALTHY).is_some()
    }

    /// The health rule that has judged it, if it says.
    pub(crate) fn judged_by(&self) -> Option<RuleId> {
        condition::find(&self.conditions, healthy::RULE).map(|named| RuleId::new(&named.message))
    }

    /// Whether the rule that it is [judged by](Self::judged_by) gave the health Unhealthy.
    pub(crate) fn was_found_unhealthy(&self) -> bool {
        condition::find(&self.conditions, healthy::RULE).is_some_and(|named| *named.reason == *healthy::FOUND_UNHEALTHY)
    }

    /// The health that it has stored for `object`.
    pub(crate) fn health_of(&self, object: &Reference) -> Option<Health> {
        self.report(self.ordinal(object)?)?.health
    }

    /// Since when its copy has not been Healthy, by what is stored. For one that is stored as Healthy, that is `now`.
    pub(crate) fn unhealthy_since(&self, now: Timestamp) -> Option<Timestamp> {
        let healthy = condition::find(&self.conditions, condition::HEALTHY)?;
        if healthy.is_true() { Some(now) } else { healthy.last_transition_time }
    }

    /// What it has stored of its copy's past.
    pub fn history(&self) -> History {
        let stored = condition::find(&self.conditions, healthy::HISTORY);
        stored.map(|stored| History::parse(&stored.message)).unwrap_or_default()
    }

    /// The Work, as if it had this history stored.
    #[must_use]
    pub fn with_history(mut self, history: &History) -> Self {
        self.conditions.retain(|condition| *condition.r#type != *healthy::HISTORY);
        self.conditions.extend(healthy::of_history(history));
        self
    }

    /// Vitals' own conditions.
    pub(crate) fn conditions(&self) -> &[Condition] {
        &self.conditions
    }

    /// The Work with these in place of Vitals' own conditions, after all the others.
    pub(crate) fn with_conditions(self, conditions: Vec<Condition>) -> Self {
        let positions = (self.other_conditions..).take(conditions.len()).collect();
        Self { conditions, positions, ..self }
    }

    /// Where Vitals' own conditions are stored, last first, so that removing one does not move the next.
    pub(crate) fn condition_paths(&self) -> impl Iterator<Item = String> {
        self.positions.iter().rev().map(|position| format!("/status/conditions/{position}"))
    }

    /// Whether the status of its member objects is collected, which begins once it is applied. A Work that has a verdict
    /// goes on being judged when an update is refused, since the earlier copy is still there.
    pub(crate) fn collects_status(&self) -> bool {
        let was_judged = matches!(self.applied, Applied::No(_)) && self.has_verdict();
        (self.applied == Applied::Yes || was_judged) && !self.terminating
    }

    /// The member objects whose status this Work collects: none until it is applied.
    pub fn member_objects(&self) -> impl Iterator<Item = &Reference> {
        let manifests = if self.collects_status() { self.manifests.as_slice() } else { &[] };
        manifests.iter().flatten()
    }

    /// The ordinal of the manifest for `object`.
    pub fn ordinal(&self, object: &Reference) -> Option<usize> {
        self.manifests.iter().position(|manifest| manifest.as_ref() == Some(object))
    }

    /// What is stored for the manifest at `ordinal`.
    pub fn report(&self, ordinal: usize) -> Option<ManifestStatus> {
        let object = self.manifests.get(ordinal)?.as_ref()?;
        let mut entry = self.entries().into_iter().find(|entry| identifies(entry, ordinal, object))?;
        Some(ManifestStatus { health: Health::deserialize(&entry["health"]).ok(), status: entry["status"].take() })
    }

    /// The Work with `report` stored for the manifest at `ordinal`. Fields that Vitals does not know are kept, and
    /// entries for manifests that the Work no longer has are dropped.
    #[must_use]
    pub fn with_report(&self, ordinal: usize, report: &ManifestStatus) -> Self {
        let mut stored = self.entries();
        let mut entries = Vec::new();
        for (index, object) in self.manifests.iter().enumerate() {
            let Some(object) = object else { continue };
            let found = stored.iter().position(|entry| identifies(entry, index, object));
            let found = found.map(|position| stored.swap_remove(position));
            if index != ordinal {
                entries.extend(found);
                continue;
            }
            let mut entry = found.unwrap_or_else(|| json!({"identifier": identifier(index, object)}));
            if let Some(fields) = entry.as_object_mut() {
                for (key, value) in [("status", report.status.clone()), ("health", json!(report.health))] {
                    match value {
                        Value::Null => fields.remove(key),
                        value => fields.insert(key.into(), value),
                    };
                }
            }
            entries.push(entry);
        }
        Self { statuses: serde_json::to_string(&entries).ok().map(Into::into), ..self.clone() }
    }

    /// `status.manifestStatuses`, as JSON.
    pub fn manifest_statuses(&self) -> &str {
        self.statuses.as_deref().unwrap_or("[]")
    }

    fn entries(&self) -> Vec<Value> {
        serde_json::from_str(self.manifest_statuses()).unwrap_or_default()
    }
}

fn identifier(ordinal: usize, Reference { kind, name }: &Reference) -> Value {
    let mut identifier =
        json!({"ordinal": ordinal, "version": kind.version(), "kind": kind.name(), "resource": "", "name": name.name});
    for (key, value) in [("group", kind.group()), ("namespace", &name.namespace)] {
        if !value.is_empty() {
            identifier[key] = value.into();
        }
    }
    identifier
}

fn identifies(entry: &Value, ordinal: usize, Reference { kind, name }: &Reference) -> bool {
    let identifier = &entry["identifier"];
    let text = |key: &str| identifier[key].as_str().unwrap_or_default();
    identifier["ordinal"] == ordinal
        && ["group", "version", "kind", "namespace", "name"].map(text)
            == [kind.group(), kind.version(), kind.name(), &name.namespace, &name.name]
}

#[cfg(test)]
mod tests {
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
        let work = work(&Value::Null).with_report(1, &report);
        let identifier = json!({"ordinal": 1, "version": "v1", "kind": "Namespace", "resource": "", "name": "shop"});
        assert_eq!(stored(&work), json!([{"identifier": identifier, "health": "Healthy"}]));
        assert_eq!(work.report(1), Some(report));
    }

    #[test]
    fn unknown_fields_stay_and_entries_of_other_objects_go() {
        let identifier = json!({"ordinal": 1, "version": "v1", "kind": "Namespace", "resource": "x", "name": "shop"});
        let before = json!([{"identifier": {"name": "old"}}, {"identifier": identifier, "status": {"a": 1}, "new": 1}]);
        let after = work(&before).with_report(1, &ManifestStatus { status: json!({"b": 2}), health: None });
        assert_eq!(stored(&after), json!([{"identifier": identifier, "status": {"b": 2}, "new": 1}]));
    }
}
