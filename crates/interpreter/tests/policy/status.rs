//! A policy's own status.

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_core::{Kind, mass_failover::Count};
use vitals_interpreter::{HeldChange, Policy, PolicyReport};

use crate::object;

/// The object once its status is written, at some second.
fn written(mut object: Value, report: &PolicyReport, second: i64) -> Value {
    object["status"] = Policy::parse(&object).unwrap().status(report, Timestamp::new(second, 5).unwrap());
    object
}

fn condition<'a>(object: &'a Value, name: &str, fields: [&str; 2]) -> [&'a str; 2] {
    let found = object["status"]["conditions"].as_array().unwrap().iter().find(|condition| condition["type"] == name);
    fields.map(|field| found.unwrap()[field].as_str().unwrap())
}

#[test]
fn a_status_is_the_same_until_a_fact_changes_and_a_time_moves_only_with_its_condition() {
    let kinds = vec![Kind::new("v1", "B"), Kind::new("v1", "A"), Kind::new("v1", "B")];
    let report = PolicyReport { kinds, lacks_replace: true, ..PolicyReport::default() };
    let first = written(object("p", json!({})), &report, 1);
    let ready = json!({
        "type": "Ready", "status": "True", "reason": "InForce", "message": "the policy is in force",
        "observedGeneration": 3, "lastTransitionTime": "1970-01-01T00:00:01Z",
    });
    let kinds = json!([{"apiVersion": "v1", "kind": "A"}, {"apiVersion": "v1", "kind": "B"}]);
    assert_eq!(
        first["status"],
        json!({"observedGeneration": 3, "conditions": [ready], "kinds": kinds, "kindCount": 2})
    );
    assert_eq!(written(first.clone(), &report, 2), first);
    assert_eq!(written(first, &PolicyReport::default(), 2)["status"]["conditions"], json!([ready]));
}

#[test]
fn the_last_good_rule_outlives_bad_edits_and_restarts_but_not_its_removal() {
    let report = PolicyReport::default();
    let digest = |object: &Value| Policy::parse(object).unwrap().check().map(|check| check.digest.clone());
    let good = written(object("p", json!({"health": {"cel": {"current": "true"}}})), &report, 1);
    let mut edited = good.clone();
    for second in [2, 3] {
        edited["spec"]["health"] = json!({"argoCD": {"lua": "\nreturn {"}});
        edited = written(edited, &report, second);
        assert_eq!(digest(&edited), digest(&good));
        assert_eq!(condition(&edited, "Ready", ["status", "lastTransitionTime"]), ["False", "1970-01-01T00:00:02Z"]);
    }
    let [reason, message] = condition(&edited, "Ready", ["reason", "message"]);
    assert!(
        reason == "CompileFailed" && message.contains("line 2") && message.ends_with("stays in force"),
        "{message}"
    );
    edited["status"]["conditions"][0]["lastTransitionTime"] = "".into();
    assert_eq!(digest(&edited), digest(&good), "whatever else of the status is damaged");
    edited["spec"]["health"] = Value::Null;
    assert_eq!(digest(&edited), None);
    assert_eq!(written(edited, &report, 4)["status"].get("lastGoodHealth"), None);
}

#[test]
fn failover_says_all_that_it_lacks() {
    let of = |lacks_replace, kinds| {
        let object = written(
            object("p", json!({"failover": true})),
            &PolicyReport { lacks_replace, lack_placeholder: kinds, ..PolicyReport::default() },
            1,
        );
        (
            condition(&object, "FailoverReady", ["status", "reason"]).join(" "),
            condition(&object, "FailoverReady", ["message"; 2])[0].to_owned(),
        )
    };
    let widgets = vec![Kind::new("example.com/v1", "Widget")];
    assert_eq!(of(false, Vec::new()).0, "True InForce");
    assert_eq!(of(false, widgets.clone()).0, "False PlaceholderMissing");
    let (state, message) = of(true, widgets);
    assert_eq!(state, "False BindingStatusNotReplaced");
    assert!(
        message.contains("--replace=bindingStatus") && message.contains("vitals placeholder example.com/v1 Widget")
    );
}

#[test]
fn a_hold_gives_its_count_and_the_command_that_confirms_it() {
    let confirm = "kubectl annotate --overwrite statuspolicy p vitals/confirm=0123456789ab";
    let count = Count { turning: 12, healthy: 20, unknown: 0 };
    let report = PolicyReport { held: Some(HeldChange { count, confirm: confirm.into() }), ..PolicyReport::default() };
    let held = written(object("p", json!({})), &report, 1);
    assert_eq!(held["status"]["hold"], json!({"turning": 12, "healthy": 20, "confirm": confirm}));
    assert_eq!(condition(&held, "Held", ["status", "reason"]), ["True", "MassFailover"]);
    assert_eq!(
        written(held, &PolicyReport::default(), 2)["status"],
        written(object("p", json!({})), &PolicyReport::default(), 1)["status"]
    );
}
