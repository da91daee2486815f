//! The labels and annotations that a user has put on a template. An edit of those raises no generation.

use serde_json::Value;

use crate::{annotations, json::digest_of};

/// The annotations that each API server and its controllers keep for themselves.
const SERVERS_OWN: [&str; 6] = [
    "deprecated.daemonset.template.generation",
    "deployment.kubernetes.io/revision",
    "deployment.kubernetes.io/revision-history",
    "kubectl.kubernetes.io/last-applied-configuration",
    "kubernetes.io/service-account.uid",
    "volume.kubernetes.io/selected-node",
];

fn is_users(key: &str) -> bool {
    !annotations::has_karmada_key(key) && !SERVERS_OWN.contains(&key)
}

/// The user's entries in an object's `map`, which is `labels` or `annotations`.
pub(super) fn users_entries(object: &Value, map: &str) -> Value {
    let entries = object["metadata"][map].as_object().into_iter().flatten();
    entries.filter(|(key, _)| is_users(key)).map(|(key, value)| (key.clone(), value.clone())).collect()
}

/// A digest of the user's labels and annotations. A member may add its own to a copy, so there only those count that
/// Karmada lists as set by it.
pub(crate) fn users_metadata_digest(metadata: &Value) -> u64 {
    let mut digest: u64 = 0;
    for map in ["labels", "annotations"] {
        let is_managed = annotations::managed_keys(metadata, map);
        for (key, value) in metadata[map].as_object().into_iter().flatten() {
            if is_users(key) && is_managed(key) {
                digest = digest.wrapping_add(digest_of(&(map, key, value.as_str())));
            }
        }
    }
    digest
}
