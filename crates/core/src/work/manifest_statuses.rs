//! A Work's `status.manifestStatuses`: the reflected status and the health of each member object.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};

use crate::{Health, Reference};

/// The reflected status and the health of one member object.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct ManifestStatus {
    /// The reflected status; null for none.
    pub status: Value,
    /// The health, if the object was ever judged.
    pub health: Option<Health>,
}

/// The list, kept as its JSON text since that takes far less memory than a parsed value.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ManifestStatuses(Option<Box<str>>);

impl ManifestStatuses {
    pub(super) fn new(json: Option<Box<RawValue>>) -> Self {
        Self(json.map(Into::into))
    }

    pub(super) fn as_json(&self) -> &str {
        self.0.as_deref().unwrap_or("[]")
    }

    /// What is stored for the manifest at `ordinal`, which names `object`.
    pub(super) fn get(&self, ordinal: usize, object: &Reference) -> Option<ManifestStatus> {
        let mut entry = self.entries().into_iter().find(|entry| is_entry_for(entry, ordinal, object))?;
        Some(ManifestStatus { health: Health::deserialize(&entry["health"]).ok(), status: entry["status"].take() })
    }

    /// The list with `status` stored for the one of a Work's `manifests` that is at `changed_ordinal`. Fields that
    /// Vitals does not know are kept, and entries for manifests that the Work no longer has are dropped.
    pub(super) fn with(
        &self,
        manifests: &[Option<Reference>],
        changed_ordinal: usize,
        status: &ManifestStatus,
    ) -> Self {
        let mut stored = self.entries();
        let mut entries = Vec::new();
        for (ordinal, object) in manifests.iter().enumerate() {
            let Some(object) = object else { continue };
            let position = stored.iter().position(|entry| is_entry_for(entry, ordinal, object));
            let existing = position.map(|position| stored.swap_remove(position));
            if ordinal == changed_ordinal {
                let mut entry = existing.unwrap_or_else(|| json!({"identifier": identifier(ordinal, object)}));
                set_or_remove(&mut entry, "status", status.status.clone());
                set_or_remove(&mut entry, "health", json!(status.health));
                entries.push(entry);
            } else if let Some(entry) = existing {
                entries.push(entry);
            }
        }
        Self(serde_json::to_string(&entries).ok().map(Into::into))
    }

    fn entries(&self) -> Vec<Value> {
        serde_json::from_str(self.as_json()).unwrap_or_default()
    }
}

/// Sets a field of an entry, or removes it if `value` is null.
fn set_or_remove(entry: &mut Value, key: &str, value: Value) {
    let Some(fields) = entry.as_object_mut() else { return };
    if value.is_null() {
        fields.remove(key);
    } else {
        fields.insert(key.into(), value);
    }
}

/// An entry's `identifier`, in the shape that Karmada gives it.
fn identifier(ordinal: usize, object: &Reference) -> Value {
    let Reference { kind, name } = object;
    let mut identifier =
        json!({"ordinal": ordinal, "version": kind.version(), "kind": kind.name(), "resource": "", "name": name.name});
    if !kind.group().is_empty() {
        identifier["group"] = json!(kind.group());
    }
    if !name.namespace.is_empty() {
        identifier["namespace"] = json!(name.namespace);
    }
    identifier
}

fn is_entry_for(entry: &Value, ordinal: usize, object: &Reference) -> bool {
    let Reference { kind, name } = object;
    let identifier = &entry["identifier"];
    let has = |key: &str, text: &str| identifier[key].as_str().unwrap_or_default() == text;
    identifier["ordinal"] == ordinal
        && has("group", kind.group())
        && has("version", kind.version())
        && has("kind", kind.name())
        && has("namespace", &name.namespace)
        && has("name", &name.name)
}
