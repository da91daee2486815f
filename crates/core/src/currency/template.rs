//! Whether a Work was rendered from a template as that is now.

use serde_json::Value;

use super::{compare::contains, last_time, manifest, overrides::Overrides, rendered_at, replicas_field, writes};
use crate::Kind;

/// What Karmada takes out of a manifest or divides among the clusters, by kind.
const NOT_COPIED: &[(&str, &str)] = &[
    ("Deployment", "/metadata/annotations/deployment.kubernetes.io~1revision"),
    ("Deployment", "/metadata/annotations/deployment.kubernetes.io~1revision-history"),
    ("Job", "/spec/completions"),
    ("Job", "/spec/selector"),
    ("Job", "/spec/template/metadata/labels"),
    ("Job", "/spec/ttlSecondsAfterFinished"),
    ("PersistentVolumeClaim", "/metadata/annotations/volume.kubernetes.io~1selected-node"),
    ("Secret", "/metadata/annotations/kubernetes.io~1service-account.uid"),
    ("Service", "/spec/clusterIP"),
    ("Service", "/spec/clusterIPs"),
    ("ServiceAccount", "/secrets"),
];

/// Whether the whole `work` has what Karmada makes of `template`, its replicas aside. With `is_scripted`, a user's rule
/// puts those somewhere in it.
pub(crate) fn is_rendered_from(kind: &Kind, template: &Value, work: &Value, is_scripted: bool) -> bool {
    let is_same = |template: &Value, manifest: &Value| {
        let (wanted, mut found) = (content(kind, template), content(kind, manifest));
        let has_all = contains(&found, &wanted);
        // A failover adds labels of its own.
        found.pointer_mut("/metadata/labels").map(Value::take);
        has_all && contains(&wanted, &found)
    };
    if is_same(template, manifest(work)) {
        return true;
    }

    let overrides = Overrides::of(work);
    let (mut template_left, mut manifest_left) = (template.clone(), manifest(work).clone());
    overrides.patch(&mut template_left);
    overrides.erase(&mut template_left);
    overrides.erase(&mut manifest_left);
    // Of what cannot be compared, only the order of the writes tells.
    let is_later = rendered_at(work) >= last_time(writes(template));
    if is_same(&template_left, &manifest_left) { is_later || !overrides.edits_text() } else { is_later && is_scripted }
}

/// What a user has asked for in a template or a manifest.
fn content(kind: &Kind, object: &Value) -> Value {
    let mut content = object.clone();
    let Some(fields) = content.as_object_mut() else { return Value::Null };
    fields.retain(|key, _| !matches!(key.as_str(), "apiVersion" | "kind" | "status"));
    if let Some(Value::Object(metadata)) = fields.get_mut("metadata") {
        metadata.retain(|key, _| key == "labels" || key == "annotations");
        for entries in metadata.values_mut().filter_map(Value::as_object_mut) {
            entries.retain(|key, _| !key.contains("karmada.io/") && !key.starts_with("kubectl.kubernetes.io/"));
        }
    }
    let replicas = format!("/spec/{}", replicas_field(kind));
    let token = (object["type"] == "kubernetes.io/service-account-token").then_some("/data");
    let of_kind = NOT_COPIED.iter().filter(|(name, _)| *name == kind.name()).map(|(_, path)| *path);
    for path in of_kind.chain(token).chain([replicas.as_str()]) {
        content.pointer_mut(path).map(Value::take);
    }
    content
}
