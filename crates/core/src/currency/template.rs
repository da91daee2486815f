//! Whether a Work was rendered from a template as that is now. Both are whole, and come from one API server.

use serde_json::Value;

use super::{compare::contains, overrides::Overrides, replicas::replicas_pointer, users_metadata::users_entries};
use crate::{
    Kind, annotations,
    json::{erase_at, same},
    managed_fields::{content_written_at, spec_written_at},
};

/// What else than its overrides may make a manifest differ from its template.
#[derive(Clone, Copy, Default)]
pub(crate) struct AllowedDifferences {
    /// A user's rule puts the cluster's replicas somewhere in the manifest.
    pub(crate) scripted_replicas: bool,
    /// A failover is under way, and may have added labels.
    pub(crate) failover_labels: bool,
}

/// The first manifest of a whole Work. A Work that has a binding has no other.
pub(crate) fn first_manifest(work: &Value) -> &Value {
    &work["spec"]["workload"]["manifests"][0]
}

/// Whether `work` has what Karmada makes of `template`, its replicas aside.
///
/// Where an edit could hide in what cannot be compared, the Work must also have been written after the template.
pub(crate) fn is_rendered_from(kind: &Kind, template: &Value, work: &Value, allowed: AllowedDifferences) -> bool {
    if !has_metadata_of(template, work, allowed) {
        return false;
    }
    let manifest = first_manifest(work);
    if have_same_content(kind, template, manifest) {
        return true;
    }

    let edited_at = content_written_at(template);
    let rendered_at = spec_written_at(work);
    let is_rendered_since_edit = edited_at.is_some() && rendered_at >= edited_at;
    let overrides = Overrides::of(work);
    let mut left = Comparable::new(template, manifest, &overrides);
    if have_same_content(kind, &left.template, &left.manifest) {
        // An override that is listed may be gone, and so hide an edit. If the manifest names the template's generation,
        // Karmada renders it again after every edit, so that is awaited.
        let names_generation = annotations::template_generation(&manifest["metadata"]).is_some();
        let awaits_render = names_generation && edited_at > rendered_at;
        let may_hide_an_edit = overrides.edits_text() || awaits_render;
        return is_rendered_since_edit || !may_hide_an_edit;
    }

    // The patches of several policies may have been applied in another order than they are listed in.
    if overrides.are_several() {
        left.erase_overridden_paths(&overrides);
    }
    is_rendered_since_edit && (allowed.scripted_replicas || have_same_content(kind, &left.template, &left.manifest))
}

/// Whether `work` has the user's labels and annotations of `template`, as far as no override decides them.
pub(crate) fn has_metadata_of(template: &Value, work: &Value, allowed: AllowedDifferences) -> bool {
    let overrides = Overrides::of(work);
    let mut left = Comparable::new(template, first_manifest(work), &overrides);
    left.erase_overridden_paths(&overrides);

    let labels = users_entries(&left.manifest, "labels");
    let wanted_labels = users_entries(&left.template, "labels");
    let has_labels = same(&labels, &wanted_labels) || (allowed.failover_labels && contains(&labels, &wanted_labels));
    has_labels && same(&users_entries(&left.manifest, "annotations"), &users_entries(&left.template, "annotations"))
}

/// What is left to compare of a template and a manifest, once the overrides are accounted for.
struct Comparable {
    template: Value,
    manifest: Value,
}

impl Comparable {
    fn new(template: &Value, manifest: &Value, overrides: &Overrides) -> Self {
        let mut template = template.clone();
        overrides.apply_plaintext(&mut template);
        overrides.erase_decided(&mut template);
        let mut manifest = manifest.clone();
        overrides.erase_decided(&mut manifest);
        Self { template, manifest }
    }

    /// Gives up on comparing the places that the plaintext overriders name, too.
    fn erase_overridden_paths(&mut self, overrides: &Overrides) {
        for path in overrides.paths() {
            erase_at(&mut self.template, path);
            erase_at(&mut self.manifest, path);
        }
    }
}

fn have_same_content(kind: &Kind, template: &Value, manifest: &Value) -> bool {
    same(&content(kind, template), &content(kind, manifest))
}

/// What a user has asked for in a template or a manifest, outside its metadata, and Karmada copies as it is.
fn content(kind: &Kind, object: &Value) -> Value {
    let mut content = object.clone();
    if let Some(fields) = content.as_object_mut() {
        fields.retain(|key, _| !matches!(key.as_str(), "apiVersion" | "kind" | "metadata" | "status"));
    }
    for path in not_copied(kind) {
        erase_at(&mut content, path);
    }
    if object["type"] == "kubernetes.io/service-account-token" {
        erase_at(&mut content, "/data");
    }
    erase_at(&mut content, &replicas_pointer(kind));
    content
}

/// What Karmada takes out of a manifest of this kind, or divides among the clusters.
fn not_copied(kind: &Kind) -> &'static [&'static str] {
    match kind.name() {
        "Job" => {
            &["/spec/completions", "/spec/selector", "/spec/template/metadata/labels", "/spec/ttlSecondsAfterFinished"]
        }
        "Service" => &["/spec/clusterIP", "/spec/clusterIPs"],
        "ServiceAccount" => &["/secrets"],
        _ => &[],
    }
}
