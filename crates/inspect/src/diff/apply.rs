//! What applying an object would make of the configuration.

use serde_json::{Value, json};
use vitals_core::{Operation, json::same, rollout::TOKEN_ANNOTATION};
use vitals_interpreter::CONFIRM_ANNOTATION;

use crate::read::configuration::Configuration;

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// Puts `object` in place of the one of its name, with the generation that the API server would give it. A confirmation
/// on the live object stays, as it would after `kubectl apply`.
pub(super) fn apply(configuration: &mut Configuration, object: &Value) {
    let live = live_version(configuration, object);
    let mut generation = live["metadata"]["generation"].as_i64().unwrap_or(0);
    if !same(&live["spec"], &object["spec"]) || !same(&live["webhooks"], &object["webhooks"]) {
        generation = generation.saturating_add(1);
    }
    let annotation =
        |key: &str| object["metadata"]["annotations"].get(key).or_else(|| live["metadata"]["annotations"].get(key));
    let applied = json!({
        "metadata": {
            "name": object["metadata"]["name"],
            "uid": live["metadata"]["uid"],
            "generation": generation,
            "annotations": {
                CONFIRM_ANNOTATION: annotation(CONFIRM_ANNOTATION),
                TOKEN_ANNOTATION: annotation(TOKEN_ANNOTATION),
            },
        },
        "spec": object["spec"],
        "webhooks": object["webhooks"],
    });
    configuration.insert(kind_of(object), name_of(object), applied);
}

/// The scripts that `object` leaves out, and that `kubectl apply` keeps all the same, since it did not add them.
pub(super) fn scripts_kept_by_kubectl(configuration: &Configuration, object: &Value) -> Vec<Operation> {
    let live = live_version(configuration, object);
    let last_applied = live["metadata"]["annotations"][LAST_APPLIED].as_str().unwrap_or_default();
    let Ok(last_applied) = serde_json::from_str::<Value>(last_applied) else { return Vec::new() };
    let is_kept = |operation: &Operation| {
        let has_script = |version: &Value| version["spec"]["customizations"].get(operation.key()).is_some();
        has_script(live) && !has_script(object) && !has_script(&last_applied)
    };
    Operation::ALL.into_iter().filter(is_kept).collect()
}

/// Null if the object is new.
fn live_version<'a>(configuration: &'a Configuration, object: &Value) -> &'a Value {
    configuration.get(kind_of(object), name_of(object)).unwrap_or(&Value::Null)
}

fn kind_of(object: &Value) -> &str {
    object["kind"].as_str().unwrap_or_default()
}

fn name_of(object: &Value) -> &str {
    object["metadata"]["name"].as_str().unwrap_or_default()
}
