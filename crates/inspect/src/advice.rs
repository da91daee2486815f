//! What a kind's set-up leaves undone, though nothing is stale.

use serde_json::Value;
use vitals_client::{self as client, Client};
use vitals_controller::evaluate::Rules;
use vitals_core::{
    Kind, Settings,
    notice::Cause,
    rules::{Provider, RuleSet},
};
use vitals_interpreter::{Customization, Registry, Rule, is_mergeable};

use crate::finding::{Finding, REPLACE_BINDING_STATUS};

/// What the policies ask for a kind and do not get, each with its cure.
pub(crate) fn policy_shortfalls(rules: &Rules, settings: &Settings) -> Vec<String> {
    let mut notes = Vec::new();
    let Some(coverage) = &rules.coverage else { return notes };
    let summary = &rules.summary;
    let kind = &summary.kind;
    // A user's health script or webhook sets Karmada's health by itself.
    if let Some(policy) = &coverage.failover
        && summary.health.author.is_none()
    {
        let asks = format!("policy {} asks for failover, but Karmada", policy.name);
        if !settings.replaces_binding_status {
            notes.push(format!("{asks} still writes the bindings' health: {REPLACE_BINDING_STATUS}"));
        }
        if !summary.karmada_judges {
            let cure = format!("run `vitals placeholder {kind} | kubectl apply -f -`");
            notes.push(format!("{asks} has no health hook for the kind: {cure}"));
        }
    }
    if coverage.merge && summary.aggregate.author.is_none() && !summary.merges() && is_mergeable(kind) {
        notes.push(format!(
            "the merged status of {kind} is not written, since Karmada's own rule would undo it: \
             {REPLACE_BINDING_STATUS}"
        ));
    }
    notes
}

/// The customizations that seem to be meant for `kind`, and miss it.
pub(crate) async fn misaimed_customizations(control_plane: &Client, registry: &Registry, kind: &Kind) -> Vec<Finding> {
    let mut findings = Vec::new();
    for customization in registry.customizations() {
        if is_near_miss(customization, registry, kind)
            && !is_another_kind(control_plane, &customization.target, kind).await
        {
            findings.push(Finding::other_api_version(customization, kind));
        }
    }
    findings
}

/// Whether a customization targets a namesake of `kind`, and has a script that `kind` lacks.
fn is_near_miss(customization: &Customization, registry: &Registry, kind: &Kind) -> bool {
    let Customization { target, scripts, .. } = customization;
    let lacks_script = |operation| !matches!(registry.rule(kind, operation), Rule::Script(_));
    target != kind
        && target.name().eq_ignore_ascii_case(kind.name())
        && scripts.iter().any(|script| lacks_script(script.operation))
}

/// A namesake in another group is a kind of its own, unless the control plane says that there is no such kind.
async fn is_another_kind(control_plane: &Client, namesake: &Kind, kind: &Kind) -> bool {
    namesake.group() != kind.group()
        && !matches!(control_plane.discover(namesake).await, Err(client::Error::NoSuchKind(_)))
}

/// A status that someone wrote, and that no rule keeps true.
pub(crate) fn unmaintained_status(rules: &RuleSet, template: &Value) -> Option<Finding> {
    let has_status = template["status"].as_object().is_some_and(|status| !status.is_empty());
    if !has_status || rules.aggregate.provider != Provider::Default || !is_mergeable(&rules.kind) {
        return None;
    }
    // A status that the API server filled in from the schema's defaults has no such entry.
    let writes = template["metadata"]["managedFields"].as_array()?;
    let status_writes = writes.iter().filter(|write| write["fieldsV1"].get("f:status").is_some());
    let last_write = status_writes.max_by_key(|write| write["time"].as_str())?;
    let field_manager = last_write["manager"].as_str().unwrap_or("an unknown writer");
    Some(Finding::new(
        Cause::NotWritten,
        format!(
            "nothing maintains the template's status: no rule aggregates this kind, so it stays as \
             {field_manager} left it"
        ),
        "take the kind on with a StatusPolicy, or restore its aggregation script, or remove the status",
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use vitals_interpreter::Policy;

    use super::*;

    fn rules(kind: &Kind, policy: Option<Value>, settings: &Settings) -> Rules {
        let policy =
            policy.map(|spec| Policy::parse(&json!({"metadata": {"name": "all"}, "spec": spec})).unwrap().into());
        Rules::new(&Registry::default().with_policies(policy), kind, settings.is_beside_karmada())
    }

    #[test]
    fn a_policy_is_told_what_it_lacks_and_no_more() {
        let lacks = |api_version, kind, failover: bool, replaces_binding_status| {
            let spec = json!({"targets": [{"group": "*", "kind": "*"}], "failover": failover});
            let settings = Settings { replaces_binding_status, ..Settings::default() };
            let rules = rules(&Kind::new(api_version, kind), Some(spec), &settings);
            let notes = policy_shortfalls(&rules, &settings).join("\n");
            ["bindings' health", "vitals placeholder", "merged status"].map(|words| notes.contains(words))
        };
        assert_eq!(lacks("example.com/v1", "Widget", true, false), [true, true, false]);
        assert_eq!(lacks("example.com/v1", "Widget", true, true), [false, true, false]);
        assert_eq!(lacks("apps/v1", "StatefulSet", false, false), [false, false, true]);
        assert_eq!(lacks("apps/v1", "StatefulSet", true, true), [false; 3]);
        assert_eq!(lacks("v1", "ResourceQuota", false, false), [false; 3]);
    }

    #[test]
    fn a_status_is_unmaintained_only_if_someone_wrote_it_and_no_rule_does() {
        let found = |api_version, kind, fields: Value| {
            let template = json!({"metadata": {"managedFields": [{"fieldsV1": fields}]}, "status": {"ready": true}});
            let rules = rules(&Kind::new(api_version, kind), None, &Settings::default());
            unmaintained_status(&rules.summary, &template).is_some()
        };
        assert!(found("example.com/v1", "Widget", json!({"f:status": {}})));
        assert!(!found("example.com/v1", "Widget", json!({"f:spec": {}})), "a default of the schema");
        assert!(!found("apps/v1", "Deployment", json!({"f:status": {}})));
        assert!(!found("v1", "ResourceQuota", json!({"f:status": {}})));
    }
}
