//! Karmada's names for things, which tie its objects to each other.

use serde_json::{Value, json};

use crate::{
    document::{text, without_nulls},
    kinds::Kind,
};

/// Where a cluster's Works are.
pub fn execution_namespace(cluster: &str) -> String {
    format!("karmada-es-{cluster}")
}

/// A label or annotation that ties a Work to a binding of this kind.
pub(crate) fn binding_key(binding: &Value, key: &str) -> String {
    format!("{}.karmada.io/{key}", Kind::of(binding).name.to_lowercase())
}

/// How a Work's status refers to its manifest number `ordinal`.
pub(crate) fn identifier(manifest: &Value, ordinal: usize) -> Value {
    let kind = Kind::of(manifest);
    let group = if kind.group().is_empty() { None } else { Some(kind.group()) };
    without_nulls(json!({
        "ordinal": ordinal,
        "group": group,
        "version": kind.version(),
        "kind": kind.name,
        "resource": "",
        "namespace": manifest["metadata"]["namespace"],
        "name": manifest["metadata"]["name"],
    }))
}

pub(crate) fn binding_name(template: &Value) -> String {
    format!("{}-{}", stem(template), text(&template["kind"]).to_lowercase())
}

/// The object's name, then a hash of its identity with a letter or another digit for each digit.
pub(crate) fn work_name(manifest: &Value) -> String {
    const SPELLING: &[u8; 10] = b"456789bcdf";
    let name = stem(manifest);
    let parts = [manifest["metadata"]["namespace"].as_str(), Some(&name), manifest["kind"].as_str()];
    let identity = parts.into_iter().flatten().collect::<Vec<_>>().join("-").to_lowercase();
    let digits = fnv1a(&identity).to_string();
    let suffix: String = digits.bytes().map(|digit| char::from(SPELLING[usize::from(digit - b'0')])).collect();
    format!("{name}-{suffix}")
}

pub(crate) fn permanent_id() -> String {
    format!("{:032x}", fastrand::u128(..))
}

/// An object's name as it begins the names of its binding and its Works.
fn stem(object: &Value) -> String {
    text(&object["metadata"]["name"]).replace(':', ".").to_lowercase()
}

fn fnv1a(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}
