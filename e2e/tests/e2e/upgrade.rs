//! What an earlier release has stored opens, and the upgrade moves nothing until it is confirmed.

use serde_json::{Value, json};
use vitals_e2e::*;

use crate::{
    hold::{obey, wait_for_hold},
    policies::{expired, fleet_with_policies, wait_for_state},
    scene::*,
};

const WRONG: &str = "function InterpretHealth(object) return false end";
const WRONG_DIGEST: &str = "12f38e258f91c7c7c123f4c69c650da6f889b1499e023f248558d86b520f4b60";

/// Users have records like this one, with a policy that was accepted and a script that is held.
fn stored_record() -> Value {
    let kinds = json!([
        {
            "apiVersion": CERTIFICATE.api_version, "kind": CERTIFICATE.name,
            "rules": {"Merge": "on", "StatusPolicy": "0"}, "acceptedHealth": "policy:",
        },
        {
            "apiVersion": WIDGET.api_version, "kind": WIDGET.name,
            "rules": {"InterpretHealth": "sweeping"}, "acceptedHealth": "0",
            "hold": {
                "digest": WRONG_DIGEST, "generation": 1, "count": {"turning": 2, "healthy": 2},
                "memberVersions": {MEMBER1: "1", MEMBER2: "1"},
            },
        },
    ]);
    let tallies = json!([[
        {"apiVersion": WIDGET.api_version, "kind": WIDGET.name},
        {"digest": WRONG_DIGEST, "count": {"turning": 0, "healthy": 0}, "clusters": [MEMBER1]},
    ]]);
    json!({
        "apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": "karmada-system", "name": "vitals-kinds"},
        "data": {
            "formatVersion": "1", "kinds": kinds.to_string(), "tallies": tallies.to_string(),
            "leader": r#"{"workStatus":true,"bindingStatus":true,"clusterSelector":""}"#,
        },
    })
}

#[test]
fn a_stored_hold_stays_and_an_upgrade_is_held_whatever_was_confirmed_before_it() {
    let fleet = fleet_with_policies();
    let failing_over = |template: &Value, statuses: Vec<Value>| {
        let workload = fleet.propagate(template, statuses);
        workload.enable_failover();
        workload.reflect_as_karmada(HEALTHY);
        workload
    };
    // The earlier release took all of these for Healthy.
    let widget = failing_over(&WIDGET.named("web"), vec![ready(1), ready(1)]);
    let certificates = ["a", "b", "c"].map(|name| failing_over(&CERTIFICATE.named(name), vec![expired()]));
    let deployments = ["a", "b", "c", "d"].map(|name| failing_over(&pods(DEPLOYMENT, name, 2), vec![rolled_out(1)]));
    let script = fleet.customize(scripts(WIDGET).script("healthInterpretation", WRONG));
    let policy = fleet.enact(Policy::new("certificates", &[CERTIFICATE]).with("failover", true));
    let confirm = |rule: &Object| {
        rule.update(|rule| rule["metadata"]["annotations"]["vitals/confirm-generation"] = json!("1"));
    };
    confirm(&policy);
    fleet.control_plane().apply(&stored_record());

    let vitals = fleet.vitals().replacing_both().flag("--hold-min-placements=2").start();
    wait_for_hold(&fleet, "2 of 2");
    let of_policy = wait_for_hold(&fleet, "3 of 3");
    let of_builtin = wait_for_hold(&fleet, "4 of 4");
    assert_mentions(&of_policy, &["under this release of Vitals", "statuspolicy certificates vitals/confirm="]);
    assert_mentions(&of_builtin, &["under this release of Vitals", "configmap vitals-kinds vitals/confirm-"]);
    eventually("the policy's status", || {
        of_policy.ends_with(policy.at("/status/hold/confirm").as_str().unwrap_or("-"))
    });
    wait_for_state(&certificates[0].binding, "Degraded");
    eventually_eq(|| vitals.metric("vitals_held_placements", &[]), 9.0);
    assert_eq!(placements(&fleet, UNHEALTHY), 0);

    confirm(&script);
    widget.wait_for_health([UNHEALTHY, UNHEALTHY]);
    obey(&fleet, &of_policy);
    for certificate in &certificates {
        certificate.wait_for_health([UNHEALTHY]);
    }
    assert_eq!(placements(&fleet, UNHEALTHY), 5);
    obey(&fleet, &of_builtin);
    for deployment in &deployments {
        deployment.wait_for_health([UNHEALTHY]);
    }
}
