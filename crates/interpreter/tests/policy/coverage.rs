//! Which policy each setting of a kind comes from.

use std::time::Duration;

use serde_json::{Value, json};
use vitals_core::{Kind, Operation};
use vitals_interpreter::{Coverage, Customization, Policy, Registry};

use crate::{call, interpreter, object, policy};

fn widget() -> Kind {
    Kind::new("db.example.com/v1", "Widget")
}

/// The coverage of widgets by policies, each with a name, a target as `group/kind`, and the rest of its spec.
fn coverage(policies: &[(&str, &str, Value)]) -> Option<Coverage> {
    let policies = policies.iter().cloned().map(|(name, target, mut spec)| {
        let (group, kind) = target.split_once('/').unwrap();
        spec["targets"] = json!([{"group": group, "kind": kind}]);
        policy(name, spec)
    });
    Registry::default().with_policies(policies).coverage(&widget())
}

fn names(coverage: &Coverage) -> Vec<&str> {
    coverage.origins.iter().map(|origin| &*origin.name).collect()
}

fn rule(expression: &str) -> Value {
    json!({"cel": {"current": expression}})
}

#[test]
fn a_bare_policy_merges_and_does_not_fail_over() {
    let found = coverage(&[("a", "*/*", json!({}))]).unwrap();
    assert!(found.merge && found.failover.is_none() && found.stale_after.is_none() && found.check.is_none());
    assert!(
        coverage(&[("a", "/*", json!({})), ("b", "example.com/*", json!({})), ("c", "*/widget", json!({}))]).is_none()
    );
}

#[test]
fn a_named_group_beats_a_named_kind_which_beats_the_longest_pattern() {
    let ranked = [
        "db.example.com/Widget",
        "db.example.com/W*",
        "db.example.com/*",
        "*/Widget",
        "*.example.com/*",
        "*.com/*",
        "*/*",
    ];
    for pair in ranked.windows(2) {
        assert_eq!(
            names(&coverage(&[("a", pair[1], json!({})), ("b", pair[0], json!({}))]).unwrap()),
            ["b"],
            "{pair:?}"
        );
    }
}

#[test]
fn each_field_comes_from_the_most_specific_policy_that_sets_it_then_the_first_by_name() {
    let found = coverage(&[
        ("d", "*/*", json!({"staleAfter": "5m", "degradedAfter": "1m"})),
        ("c", "*/*", json!({"failover": true, "staleAfter": "1h30m", "merge": true, "degradedAfter": "30s"})),
        ("b", "*/Widget", json!({"health": rule("true"), "merge": false})),
        ("a", "db.example.com/Widget", json!({"failover": false})),
    ])
    .unwrap();
    assert_eq!(names(&found), ["a", "b", "c"]);
    assert_eq!((found.merge, found.failover, found.stale_after), (false, None, Some(Duration::from_mins(90))));
    assert_eq!((found.waits.degraded_after, found.waits.progress_deadline), (Some(Duration::from_secs(30)), None));
    assert_eq!(found.check.unwrap().origin.name, "b");
}

#[test]
fn the_digest_follows_the_settings_and_not_their_source() {
    let digest = |name, spec| coverage(&[(name, "*/*", spec)]).unwrap().digest;
    assert_eq!(digest("a", json!({})), digest("b", json!({"merge": true, "failover": false})));
    let specs = [
        json!({}),
        json!({"merge": false}),
        json!({"failover": true}),
        json!({"staleAfter": "1s"}),
        json!({"degradedAfter": "1s"}),
        json!({"progressDeadline": "1s"}),
        json!({"health": rule("true")}),
        json!({"health": {"cel": {"current": "true", "message": "''"}}}),
        json!({"health": {"argoCD": {"lua": ""}}}),
        json!({"health": {"argoCD": {"lua": "", "useOpenLibs": true}}}),
    ];
    let digests: std::collections::BTreeSet<_> = specs.iter().map(|spec| digest("a", spec.clone())).collect();
    assert_eq!(digests.len(), specs.len());
}

/// The record of kinds stores them, so a change would sweep and hold every policy after an upgrade.
#[test]
fn digests_are_the_same_in_every_release() {
    let found = coverage(&[("a", "*/*", json!({"health": rule("true"), "staleAfter": "10m"}))]).unwrap();
    assert_eq!(&*found.check.unwrap().digest, "71128b7771a7af94cbf25ef7383a4c629408cd33f0fa837f74ce2981eaa8cccf");
    assert_eq!(&*found.digest, "e5a3f8bdfaf0740110e7fd60f8c86077e936d8ff804ff7f85ffd08ec2b561f5c");
}

#[test]
fn a_rule_that_never_compiled_hides_no_other_and_turns_no_failover_on() {
    let sound = ("a", "*/*", json!({"health": rule("true")}));
    let broken = ("b", "*/Widget", json!({"health": rule("("), "failover": true}));
    assert_eq!(coverage(&[sound.clone(), broken]).unwrap().digest, coverage(&[sound]).unwrap().digest);
}

#[test]
fn a_malformed_spec_is_refused_with_its_place() {
    let refusals = [
        (json!({"targets": []}), "spec.targets needs at least one"),
        (json!({"targets": [{"kind": "A"}]}), "spec.targets: missing field `group`"),
        (
            json!({"targets": [{"group": "apps/v1", "kind": "A"}]}),
            "spec.targets[0].group must be an API group with no version",
        ),
        (json!({"health": {"argocd": {}}}), "spec.health needs exactly one of cel and argoCD"),
        (json!({"health": {"cel": {}}}), "spec.health: missing field `current`"),
        (json!({"merge": "yes"}), "spec.merge: invalid type"),
        (json!({"staleAfter": "-1m"}), "spec.staleAfter must be a length of time"),
        (json!({"degradedAfter": "0s"}), "spec.degradedAfter must be at least 1s"),
        (json!({"progressDeadline": "soon"}), "spec.progressDeadline must be a length of time"),
    ];
    for (spec, words) in refusals {
        let error = Policy::parse(&object("p", spec)).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}

#[test]
fn a_placeholder_is_a_hook_to_karmada_and_no_rule_to_vitals() {
    let health = Operation::InterpretHealth;
    let placeholder = Customization::parse(&Customization::placeholder(&widget())).unwrap();
    let as_karmada_runs_it = vitals_interpreter::Rule::Script(placeholder.scripts[0].clone());
    assert_eq!(interpreter().health(&as_karmada_runs_it, &json!({}), &mut call()), Ok(true));

    let registry = Registry::new([placeholder], []);
    assert_eq!(
        (registry.rule(&widget(), health).to_string(), registry.customizations().count()),
        ("default".into(), 0)
    );
    assert!(registry.karmada_has_hook(&widget(), health));
    assert!(!registry.karmada_has_hook(&widget(), Operation::AggregateStatus));
    assert!(!Registry::default().karmada_has_hook(&widget(), health));
    assert!(Registry::default().karmada_has_hook(&Kind::new("apps/v1", "Deployment"), health));
}
