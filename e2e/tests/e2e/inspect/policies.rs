//! What `diff` and `explain` say of policies, and of a status that is not written.

use super::*;
use crate::{
    job_status::{holding, job},
    policies::wait_for_state,
};

fn diff(fleet: &Fleet, policy: &Policy, flags: &str) -> Output {
    let file = fleet.file("policy.json", policy.0.to_string());
    fleet.cli(["diff", "-f", file.to_str().unwrap()].into_iter().chain(flags.split_whitespace()))
}

#[test]
fn a_policys_creation_edit_and_deletion_show_in_diff_and_come_true() {
    let fleet = fleet_with_policies();
    let web = half_ready(&fleet, &WIDGET.named("web"));
    with_failover(&web);
    let vitals = fleet.vitals().flag("--replace=bindingStatus").flag("--hold-min-placements=2").start();
    vitals.wait_until_leading();
    let policy = |current| Policy::new("widgets", &[WIDGET]).healthy_if(current).with("failover", true);
    let effect = |output: Output| {
        assert_eq!(output.code, 1, "{output:?}");
        parsed(&output.stdout)["kinds"][0].take()
    };
    let states =
        |effect: &Value| entries(&effect["verdicts"]).iter().map(|it| json!([it["from"], it["to"]])).collect::<Value>();

    let created = effect(diff(&fleet, &policy("true"), "-o json"));
    assert_eq!(states(&created), json!([[null, "Healthy"], [null, "Healthy"]]));
    let stored = fleet.enact(policy("true"));
    wait_for_state(&web.binding, "Healthy");
    web.template.wait_for("/status", created["changes"][0]["status"]["to"].clone());
    assert_eq!(diff(&fleet, &policy("true"), "").code, 0);
    let script = diff::diff(&fleet, &Customization::new("widgets", WIDGET).health(IS_READY), "-o json");
    assert_eq!(states(&effect(script)), json!([["Healthy", "Degraded"]]));

    let edit = diff(&fleet, &policy("status.ready > 5"), "--hold-min-placements=2");
    assert_mentions(&edit.stderr, &["vitals placeholder"]);
    let (before, after) = edit.stdout.split_once("lastTransitionTime: ").unwrap();
    assert_snapshot(
        "diff-policy.txt",
        &format!("{before}lastTransitionTime: NOW\n{}", after.split_once('\n').unwrap().1),
    );
    fleet.enact(policy("status.ready > 5")).wait_for_event("ReevaluationHeld");
    eventually("the hold to be explained", || causes(&parsed(&run(&fleet, "explain widget/web -o json"))) == ["Held"]);
    stored.update(|policy| policy["metadata"]["annotations"]["vitals/confirm-generation"] = json!("2"));
    web.wait_for_health(["Unknown", "Unknown"]);

    let deleted = effect(fleet.cli(["diff", "--delete", "statuspolicy/widgets", "-o", "json"]));
    assert_eq!(states(&deleted), json!([["Degraded", null], ["Degraded", null]]));
    assert_eq!(deleted["health"], json!([{"from": "Unknown", "to": "Healthy", "count": 2}]));
    assert_eq!(deleted["changes"][0]["status"], json!({"from": web.template.status(), "to": null}));
    stored.delete();
    web.wait_for_health(["Healthy", "Healthy"]);
    web.template.wait_for("/status", Value::Null);
    assert_eq!(fleet.cli(["diff", "--delete", "statuspolicy/widgets"]).code, 2);
}

#[test]
fn a_status_that_is_refused_abandoned_or_karmadas_own_gets_its_true_cure() {
    let fleet = Fleet::lease();
    let certificate = fleet.propagate(&CERTIFICATE.named("shop"), [issued()]);
    certificate.reflect_as_karmada("Healthy");
    certificate.template.set_status(issued());
    assert_mentions(&run(&fleet, "explain certificate/shop"), &["nothing maintains the template's status"]);

    let lacking = Customization::new("certificates", CERTIFICATE)
        .aggregate("template.status = {conditions = {{type = 'Ready', status = 'True', reason = 'Issued'}}}");
    let (refusal, predicted) =
        ("status.conditions[0].lastTransitionTime is required", diff::diff(&fleet, &lacking, ""));
    assert!(predicted.code == 2 && predicted.stdout.contains(refusal), "{predicted:?}");
    fleet.customize(lacking);
    assert_mentions(&run(&fleet, "explain certificate/shop"), &[refusal]);
    assert_eq!(parsed(&run(&fleet, "status -o json"))["items"][0]["causes"], json!(["NotWritten"]));

    let failed =
        json!({"failed": 1, "startTime": "2026-01-01T00:00:00Z", "conditions": holding(&["FailureTarget", "Failed"])});
    let batch = fleet.propagate(&job("batch"), [failed]);
    batch.reflect_as_karmada("Healthy");
    let mut event = Kind::new("v1", "Event").named("refused");
    event["involvedObject"] = json!({"namespace": "default", "uid": batch.template.at("/metadata/uid")});
    (event["type"], event["reason"]) = (json!("Warning"), json!("AggregateStatusFailed"));
    event["message"] = json!("cannot set Failed=True");
    event.as_object_mut().unwrap().remove("spec");
    fleet.control_plane().apply(&event);
    let explanation = parsed(&run(&fleet, "explain job/batch -o json"));
    let finding = entries(&explanation["findings"]).iter().find(|finding| finding["cause"] == "NotWritten");
    assert_mentions(&json!(finding).to_string(), &["cannot set Failed=True", "--replace=bindingStatus"]);

    let kind = Kind::new("helm.toolkit.fluxcd.io/v2", "HelmRelease");
    fleet.install(&kind.crd());
    let status = json!({"observedGeneration": 1, "conditions": [{"type": "Ready", "status": "False", "reason": "UpgradeFailed"}]});
    fleet.propagate(&kind.named("chart"), [status]).reflect_as_karmada("Healthy");
    let explanation = run(&fleet, "explain helmrelease/chart");
    assert_mentions(
        &explanation,
        &["member1: Degraded", "Karmada has no such rule", "StatusPolicy", "--replace=workStatus"],
    );
    assert!(!explanation.contains("wait a moment"), "{explanation}");
}
