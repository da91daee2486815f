//! Comparing a member object with its Work: which differences could mean that the member is behind, and when Karmada
//! wrote to each of the two.

use serde_json::Value;

use super::{
    compare::{Difference, differences, is_within},
    lag::{Comparison, WriteTimes},
    overrides::Overrides,
    replicas::{replicas_field, retains_replicas},
};
use crate::{
    Kind, annotations,
    condition::{ConditionView, Conditions},
    managed_fields,
    text::fingerprint,
};

/// A member object beside its Work, both whole.
pub(crate) struct MemberAndWork<'a> {
    pub(crate) kind: &'a Kind,
    pub(crate) work: &'a Value,
    /// What Karmada sends: the manifest, after any script has retained what it will of the member object.
    pub(crate) desired: &'a Value,
    pub(crate) member: &'a Value,
    /// Whether a rule that was not run may retain any field.
    pub(crate) may_retain: bool,
}

impl MemberAndWork<'_> {
    pub(crate) fn compare(&self) -> Comparison {
        let overrides = Overrides::of(self.work);
        let mut all = differences(self.desired, self.member, self.fields_owned_by_karmada());
        all.retain(|difference| self.can_change_within_a_generation(&difference.path, &overrides));
        let edits: Vec<_> = all.iter().filter(|difference| self.looks_like_an_edit(difference, &overrides)).collect();
        let most_telling = edits.first().copied().or(all.first());
        Comparison {
            field: most_telling.map(|difference| self.field_name(&difference.path)),
            looks_edited: !edits.is_empty(),
            mutations: digest_of_edits(&edits),
            is_suspended: self.work["spec"]["suspendDispatching"] == true,
            times: self.write_times(),
        }
    }

    fn write_times(&self) -> WriteTimes {
        let dispatching = Conditions::of(&self.work["status"]).find_true("Dispatching");
        WriteTimes {
            rendered: managed_fields::spec_written_at(self.work),
            written: managed_fields::last_time(self.writes_by_karmada()),
            resumed: dispatching.and_then(ConditionView::transition_time),
        }
    }

    /// Karmada's writes to the member object are those that own one of Karmada's labels or annotations.
    fn writes_by_karmada(&self) -> impl Iterator<Item = &Value> {
        let writes = managed_fields::writes(self.member);
        writes.filter(|write| annotations::has_karmada_key(&write["fieldsV1"].to_string()))
    }

    fn fields_owned_by_karmada(&self) -> &Value {
        let last_write = self.writes_by_karmada().max_by_key(|write| write["time"].as_str());
        last_write.map_or(&Value::Null, |write| &write["fieldsV1"])
    }

    /// Whether a new render can change the place at `path` while the template's generation stays as it is. At any other
    /// place, that generation has already shown the member to be current.
    fn can_change_within_a_generation(&self, path: &str, overrides: &Overrides) -> bool {
        if self.is_replicas(path) {
            return !retains_replicas(self.kind, self.member);
        }
        if is_within(path, "/metadata") {
            return is_within(path, "/metadata/labels") || is_within(path, "/metadata/annotations");
        }
        // Karmada unites these lists with the member's.
        let is_retained =
            self.kind.name() == "ServiceAccount" && (is_within(path, "/secrets") || path == "/imagePullSecrets");
        if is_retained || is_within(path, "/status") {
            return false;
        }
        !self.names_template_generation() || !overrides.policies.is_empty()
    }

    /// Whether a difference is of the sort that a new render makes, rather than admission or defaults.
    fn looks_like_an_edit(&self, difference: &Difference<'_>, overrides: &Overrides) -> bool {
        if self.may_retain || is_likely_the_members_doing(difference, overrides) {
            return false;
        }
        let path = &difference.path;
        // Overriders of images, commands and arguments name no path.
        let is_in_container = path.split('/').any(|step| matches!(step, "image" | "command" | "args"));
        let is_overridden = overrides.paths().any(|named| is_within(path, named) || is_within(named, path));
        !self.names_template_generation()
            || self.is_replicas(path)
            || is_within(path, "/metadata")
            || is_in_container
            || is_overridden
    }

    fn names_template_generation(&self) -> bool {
        annotations::template_generation(&self.desired["metadata"]).is_some()
    }

    fn is_replicas(&self, path: &str) -> bool {
        path.strip_prefix("/spec/") == Some(replicas_field(self.kind))
    }

    /// A JSON Pointer as people write it. It goes into a message that any viewer reads, so it names no key of a Secret.
    fn field_name(&self, path: &str) -> String {
        let depth = if self.kind.name() == "Secret" { 1 } else { usize::MAX };
        let steps: Vec<_> = path.split('/').skip(1).take(depth).collect();
        steps.join(".").replace("~1", "/").replace("~0", "~")
    }
}

/// A digest of the places of these differences, and of what Karmada sends for them; empty for none. A Work's history
/// stores it, so its form must never change.
fn digest_of_edits(edits: &[&Difference<'_>]) -> String {
    if edits.is_empty() {
        return String::new();
    }
    let mut fields: Vec<_> = edits.iter().map(|edit| format!("{}={}", edit.path, edit.wanted)).collect();
    fields.sort_unstable();
    fingerprint(&fields.join(" "))
}

/// Whether a difference is one that the member's API server or its admission is known to make.
fn is_likely_the_members_doing(difference: &Difference<'_>, overrides: &Overrides) -> bool {
    let Difference { path, wanted, found } = difference;
    // What an override adds has not been given its defaults.
    let may_be_default = wanted.is_null() && overrides.paths().any(|named| path != named && is_within(path, named));
    // The API server spells a quantity such as 0.5 in its own way.
    let is_respelt = path.contains("/resources/") && (wanted.is_number() || wanted.to_string().contains('.'));
    may_be_default || is_respelt || (path.ends_with("/image") && is_mirror(found, wanted))
}

/// Whether two images have one name and tag, as when admission has changed the registry or pinned the digest.
fn is_mirror(found: &Value, wanted: &Value) -> bool {
    let Some(found) = name_and_tag(found) else { return false };
    let Some(wanted) = name_and_tag(wanted) else { return false };
    found == wanted || found.strip_prefix(wanted).is_some_and(|digest| digest.starts_with('@'))
}

fn name_and_tag(image: &Value) -> Option<&str> {
    image.as_str()?.rsplit('/').next()
}
