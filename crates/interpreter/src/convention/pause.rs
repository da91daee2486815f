//! The ways in which users ask for an object to be paused.

use serde_json::Value;

use crate::status::{read, words};

/// The annotation with which a user stops a Kubeflow Notebook.
pub(crate) const KUBEFLOW_STOPPED: &str = "kubeflow-resource-stopped";
const SWITCHES: &[&str] = &["suspend", "suspended", "pause", "paused"];
/// The words in the names of sections that govern the whole object, as `runPolicy` does and `backupPolicy` does not.
const GOVERNING: &[&str] = &["policy", "strategy", "run", "update", "upgrade", "rolling", "rollout"];
const RESTING: &[&str] = &["suspended", "paused", "stopped", "halted", "hibernated"];
/// The last words in the names of sections that may have any word for a value, as `nodeSelector` may.
const FREE_TEXT: &[&str] = &["labels", "annotations", "selector"];
const RECONCILING: &[&str] = &["reconcile", "reconciliation", "reconciling"];

/// Whether the object's spec, an annotation or a label asks for a pause.
pub(super) fn is_asked_for(object: &Value) -> bool {
    let metadata = &object["metadata"];
    let mut entries = read::entries(&metadata["annotations"]).chain(read::entries(&metadata["labels"]));
    has_switch_on(&object["spec"]) || entries.any(|(key, value)| is_pause_key(key) && (value == "true" || value == ""))
}

/// Whether anything in the object may be a request to rest. This is too loose to decide a state. It tells an object that
/// is Suspended as its user asks from one that has paused by itself, as a canary does at a step.
pub fn may_ask_for_pause(object: &Value) -> bool {
    let spec = &object["spec"];
    is_asked_for(object)
        || names_a_resting_state(spec)
        || spec["replicas"] == 0
        || spec["running"] == false
        || spec["shutdown"] == true
        || object["metadata"]["annotations"][KUBEFLOW_STOPPED].is_string()
}

/// Whether a field has a value such as that of `state: suspended`. Lists are passed over, since they hold steps and parts.
fn names_a_resting_state(section: &Value) -> bool {
    let is_resting = |value: &Value| value.as_str().is_some_and(|state| words::is_any(state, RESTING));
    let mut own_fields = read::entries(section).filter(|(field, _)| !words::ends_with_any(field, FREE_TEXT));
    own_fields.any(|(_, value)| is_resting(value) || names_a_resting_state(value))
}

/// Whether a section of the spec, or one inside it that governs the whole object, has a switch that is on.
fn has_switch_on(section: &Value) -> bool {
    read::entries(section).any(|(field, value)| {
        let is_switch_on = *value == true && SWITCHES.contains(&field.as_str());
        let governs_whole = words::split(field).all(|word| words::is_any(word, GOVERNING));
        is_switch_on || (governs_whole && has_switch_on(value))
    })
}

/// Whether the key of an annotation or a label is one such as `example.com/paused` or `example.com/skip-reconcile`.
fn is_pause_key(key: &str) -> bool {
    let Some((_, name)) = key.split_once('/') else { return false };
    match words::split(name).collect::<Vec<_>>()[..] {
        [switch] => words::is_any(switch, SWITCHES),
        [switch, what] => (words::is_any(switch, SWITCHES) || switch == "skip") && words::is_any(what, RECONCILING),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_wanted_state_may_ask_for_a_pause_and_a_canarys_steps_do_not() {
        for asking in [
            json!({"spec": {"job": {"state": "suspended"}}}),
            json!({"spec": {"runStrategy": "Halted"}}),
            json!({"spec": {"template": {"spec": {"startStrategy": "Paused"}}}}),
            json!({"spec": {"replicas": 0}}),
            json!({"metadata": {"annotations": {"kubeflow-resource-stopped": "2026-01-01T00:00:00Z"}}}),
        ] {
            assert!(may_ask_for_pause(&asking), "{asking}");
        }
        for not_asking in [
            json!({"spec": {"replicas": 2, "paused": false, "strategy": {"canary": {"steps": [{"pause": {}}]}}}}),
            json!({"spec": {"template": {"metadata": {"labels": {"state": "paused"}}}}}),
            json!({"spec": {"template": {"spec": {"nodeSelector": {"pool": "hibernated"}}}}}),
            json!({"metadata": {"annotations": {"example.com/paused": "false"}}}),
            json!({"metadata": {"annotations": {"example.com/subscribe.on-rollout-paused.slack": "ops"}}}),
            json!({"metadata": {"annotations": {"example.com/tell-when-paused": "true"}}}),
        ] {
            assert!(!may_ask_for_pause(&not_asking), "{not_asking}");
        }
    }
}
