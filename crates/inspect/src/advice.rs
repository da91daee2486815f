//! What a kind's set-up leaves undone, though nothing is stale.

use serde_json::Value;
use vitals_core::{
    Operation,
    rules::{Provider, RuleSet},
};
use vitals_interpreter::is_mergeable;

use super::{Cause, Finding, forecast::Question};

pub(super) const REPLACE_BINDING_STATUS: &str =
    "turn Karmada's bindingStatus controller off, and run Vitals with --replace=bindingStatus";

/// What the policies ask for a kind and do not get, each with its cure.
pub(super) fn shortfalls(Question { rules, settings, .. }: &Question) -> Vec<String> {
    let (Some(coverage), set, beside) = (&rules.coverage, &rules.summary, !settings.replaces_binding_status) else {
        return Vec::new();
    };
    let (kind, mut notes) = (&set.kind, Vec::new());
    if let Some(policy) = coverage.failover.as_ref().filter(|_| set.of(Operation::InterpretHealth).author.is_none()) {
        let asks = format!("policy {} asks for failover, but Karmada", policy.name);
        notes.extend(beside.then(|| format!("{asks} still writes the bindings' health: {REPLACE_BINDING_STATUS}")));
        notes.extend((!set.karmada_judges).then(|| {
            format!("{asks} has no health hook for the kind: run `vitals placeholder {kind} | kubectl apply -f -`")
        }));
    }
    let unscripted = set.of(Operation::AggregateStatus).author.is_none();
    if coverage.merge && unscripted && !set.merges() && is_mergeable(kind) {
        notes.push(format!(
            "the merged status of {kind} is not written, since Karmada's own rule would undo it: {REPLACE_BINDING_STATUS}"
        ));
    }
    notes
}

/// A status that someone wrote and that no rule keeps true. One that the API server filled in has no manager.
pub(super) fn unmaintained(rules: &RuleSet, template: &Value) -> Option<Finding> {
    let abandoned = rules.of(Operation::AggregateStatus).provider == Provider::Default && is_mergeable(&rules.kind);
    template["status"].as_object().filter(|status| abandoned && !status.is_empty())?;
    let managers = template["metadata"]["managedFields"].as_array()?.iter();
    let last =
        managers.filter(|entry| entry["fieldsV1"].get("f:status").is_some()).max_by_key(|it| it["time"].as_str())?;
    let manager = last["manager"].as_str().unwrap_or("an unknown writer");
    Some(Finding::new(
        Cause::NotWritten,
        format!(
            "nothing maintains the template's status: no rule aggregates this kind, so it stays as {manager} left it"
        ),
        "take the kind on with a StatusPolicy, or restore its aggregation script, or remove the status",
    ))
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use vitals_core::{
        Kind, Settings,
        record::{Notes, Record},
    };
    use vitals_interpreter::{Policy, Registry};

    use super::*;

    fn question(kind: &Kind, policy: Option<Value>, replaced: bool) -> Question {
        let policy =
            policy.map(|spec| Policy::parse(&json!({"metadata": {"name": "all"}, "spec": spec})).unwrap().into());
        let (mut notes, mut settings) = (Notes::default(), Settings::default());
        settings.replaces_binding_status = replaced;
        notes.leader = Some(settings);
        Question::new(&Registry::default().with_policies(policy), kind, &(Record::new(), notes), &[])
    }

    #[test]
    fn a_policy_is_told_what_it_lacks_and_no_more() {
        let lacks = |api_version, kind, failover: bool, replaced| {
            let spec = json!({"targets": [{"group": "*", "kind": "*"}], "failover": failover});
            let notes = shortfalls(&question(&Kind::new(api_version, kind), Some(spec), replaced)).join("\n");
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
            unmaintained(&question(&Kind::new(api_version, kind), None, false).rules.summary, &template).is_some()
        };
        assert!(found("example.com/v1", "Widget", json!({"f:status": {}})));
        assert!(!found("example.com/v1", "Widget", json!({"f:spec": {}})), "a default of the schema");
        assert!(!found("apps/v1", "Deployment", json!({"f:status": {}})));
        assert!(!found("v1", "ResourceQuota", json!({"f:status": {}})));
    }
}
