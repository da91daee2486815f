//! Whether a Work was rendered from a template as that is now. Both are whole, and come from one API server.

use serde_json::Value;

use super::{
    compare::contains, is_users, last_time, manifest, overrides::Overrides, replicas_field, spec_written_at, stamp,
    writes,
};
use crate::{Kind, json::same};

/// What Karmada takes out of a manifest or divides among the clusters, by kind.
const NOT_COPIED: &[(&str, &str)] = &[
    ("Job", "/spec/completions"),
    ("Job", "/spec/selector"),
    ("Job", "/spec/template/metadata/labels"),
    ("Job", "/spec/ttlSecondsAfterFinished"),
    ("Service", "/spec/clusterIP"),
    ("Service", "/spec/clusterIPs"),
    ("ServiceAccount", "/secrets"),
];

/// What else may make a manifest differ from its template.
#[derive(Clone, Copy, Default)]
pub(crate) struct Allowed {
    /// A user's rule puts the cluster's replicas somewhere in it.
    pub(crate) scripted_replicas: bool,
    /// A failover is under way, and may have added labels.
    pub(crate) failover_labels: bool,
}

/// Whether `work` has what Karmada makes of `template`, its replicas aside.
pub(crate) fn is_rendered_from(kind: &Kind, template: &Value, work: &Value, allowed: Allowed) -> bool {
    let is_same = |template: &Value, manifest: &Value| same(&content(kind, template), &content(kind, manifest));
    if !has_metadata_of(template, work, allowed) {
        return false;
    }
    if is_same(template, manifest(work)) {
        return true;
    }

    // Of what cannot be compared, only the order of the writes tells.
    let sets_content =
        |write: &&Value| write["fieldsV1"].as_object().into_iter().flatten().any(|(key, _)| key != "f:metadata");
    let edited = last_time(writes(template).filter(sets_content));
    let is_later = edited.is_some() && spec_written_at(work) >= edited;
    let overrides = Overrides::of(work);
    let (mut template_left, mut manifest_left) = without_overrides(template, work, &overrides);
    if is_same(&template_left, &manifest_left) {
        // An override that is listed may be gone. Every edit gives a stamped Work a new stamp, so that is awaited.
        let awaits_stamp = stamp(&manifest(work)["metadata"]).is_some() && edited > spec_written_at(work);
        return is_later || !(overrides.edits_text() || awaits_stamp);
    }
    for path in overrides.paths().filter(|_| overrides.are_several()) {
        template_left.pointer_mut(path).map(Value::take);
        manifest_left.pointer_mut(path).map(Value::take);
    }
    is_later && (allowed.scripted_replicas || is_same(&template_left, &manifest_left))
}

/// Whether `work` has the user's labels and annotations of `template`, as far as no override decides them.
pub(crate) fn has_metadata_of(template: &Value, work: &Value, allowed: Allowed) -> bool {
    let overrides = Overrides::of(work);
    let (mut template, mut manifest) = without_overrides(template, work, &overrides);
    for path in overrides.paths() {
        template.pointer_mut(path).map(Value::take);
        manifest.pointer_mut(path).map(Value::take);
    }
    let users = |object: &Value, map: &str| -> Value {
        let entries = object["metadata"][map].as_object().into_iter().flatten();
        entries.filter(|(key, _)| is_users(key)).map(|(key, value)| (key.clone(), value.clone())).collect()
    };
    let has_same = |map| same(&users(&manifest, map), &users(&template, map));
    let has_more_labels = allowed.failover_labels && contains(&users(&manifest, "labels"), &users(&template, "labels"));
    has_same("annotations") && (has_same("labels") || has_more_labels)
}

/// The template with the plain overrides applied, and the manifest. What the other overrides decide is erased from both.
fn without_overrides(template: &Value, work: &Value, overrides: &Overrides) -> (Value, Value) {
    let mut template = template.clone();
    let mut manifest = manifest(work).clone();
    overrides.patch(&mut template);
    overrides.erase(&mut template);
    overrides.erase(&mut manifest);
    (template, manifest)
}

/// What a user has asked for in a template or a manifest, outside its metadata.
fn content(kind: &Kind, object: &Value) -> Value {
    let mut content = object.clone();
    if let Some(fields) = content.as_object_mut() {
        fields.retain(|key, _| !matches!(key.as_str(), "apiVersion" | "kind" | "metadata" | "status"));
    }
    let replicas = format!("/spec/{}", replicas_field(kind));
    let token = (object["type"] == "kubernetes.io/service-account-token").then_some("/data");
    let of_kind = NOT_COPIED.iter().filter(|(name, _)| *name == kind.name()).map(|(_, path)| *path);
    for path in of_kind.chain(token).chain([replicas.as_str()]) {
        content.pointer_mut(path).map(Value::take);
    }
    content
}
