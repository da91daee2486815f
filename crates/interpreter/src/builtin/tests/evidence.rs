//! Nothing final on partial evidence, for every kind that finishes or has generations.

use serde_json::{Value, json};
use vitals_core::{PlacementState, State};

use super::{Builtin, EARLY, NOW, all, holding, items, member, of_conditions, rules, template};
use crate::Call;

fn under(rules: &Builtin, stored: &Value, statuses: &Value, may_move: bool, leaving: &[&str]) -> Value {
    let placement_state = PlacementState {
        may_move,
        leaving: leaving.iter().map(ToString::to_string).collect(),
        ..PlacementState::default()
    };
    rules.aggregate.unwrap()(stored, &items(statuses), &mut Call::at(NOW.parse().unwrap()).under(placement_state))
        .unwrap()
}

/// Each kind that finishes, with a status that is running, one that succeeded and one that failed.
fn finishing() -> Vec<(&'static Builtin, [Value; 3])> {
    let conditions = |success| ["Running", success, "Failed"].map(|kind| json!({"conditions": holding(&[kind])}));
    let words = |field: &str, words: [&str; 3]| words.map(|word| json!({field: word}));
    let nested = |outer: &str, inner: &str, all| words(inner, all).map(|state| json!({outer: state}));
    let ray = [["Running", "RUNNING"], ["Complete", "SUCCEEDED"], ["Failed", "FAILED"]]
        .map(|[deployment, job]| json!({"jobDeploymentStatus": deployment, "jobStatus": job}));
    vec![
        (rules("batch/v1", "Job"), conditions("Complete")),
        (rules("v1", "Pod"), words("phase", ["Running", "Succeeded", "Failed"])),
        (rules("apps.kruise.io/v1beta1", "BroadcastJob"), words("phase", ["running", "completed", "failed"])),
        (rules("batch.volcano.sh/v1alpha1", "Job"), nested("state", "phase", ["Running", "Completed", "Failed"])),
        (rules("kubeflow.org/v1", "PyTorchJob"), conditions("Succeeded")),
        (rules("kubeflow.org/v1", "TFJob"), conditions("Succeeded")),
        (rules("kubeflow.org/v2beta1", "MPIJob"), conditions("Succeeded")),
        (rules("ray.io/v1", "RayJob"), ray),
        (
            rules("sparkoperator.k8s.io/v1beta2", "SparkApplication"),
            nested("applicationState", "state", ["RUNNING", "COMPLETED", "FAILED"]),
        ),
        (
            rules("flink.apache.org/v1beta1", "FlinkDeployment"),
            nested("jobStatus", "state", ["RUNNING", "FINISHED", "FAILED"]),
        ),
    ]
}

/// Whether a status has the word of a success, and whether it has that of a failure.
fn ends(status: &Value) -> [bool; 2] {
    let text = status.to_string().to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| text.contains(&format!(":\"{word}\"")));
    [has(&["complete", "completed", "succeeded", "finished"]), has(&["failed"])]
}

const OPEN: [bool; 2] = [false, false];
const SUCCEEDED: [bool; 2] = [true, false];
const FAILED: [bool; 2] = [false, true];

#[test]
fn a_success_waits_for_every_cluster_and_one_failure_is_enough() {
    for (rules, [running, done, failed]) in finishing() {
        for (members, expected) in [
            (json!([done, done]), SUCCEEDED),
            (json!([done, null]), OPEN),
            (json!([{}, done]), OPEN),
            (json!([running, done]), OPEN),
            (json!([failed, null]), FAILED),
            (json!([failed, done]), FAILED),
        ] {
            let status = rules.merged(&members);
            assert_eq!(ends(&status), expected, "{} over {members}: {status}", rules.kind);
        }
    }
}

#[test]
fn nothing_ends_while_it_may_move_or_in_a_cluster_that_it_leaves() {
    for (rules, [running, done, failed]) in finishing() {
        for (members, may_move, leaving, expected) in [
            (json!([failed]), true, &[][..], OPEN),
            (json!([done, done]), true, &[], OPEN),
            (json!([failed]), false, &["a"], OPEN),
            (json!([done]), false, &["a"], OPEN),
            (json!([failed, running]), false, &["a"], OPEN),
            (json!([failed, done]), false, &["a"], SUCCEEDED),
            (json!([done, failed]), false, &["a"], FAILED),
        ] {
            let status = under(rules, &json!({}), &members, may_move, leaving);
            assert_eq!(ends(&status), expected, "{} over {members}, leaving {leaving:?}: {status}", rules.kind);
        }
    }
}

#[test]
fn a_job_that_fails_over_ends_complete_and_still_counts_its_failed_pods() {
    let failed = json!({"failed": 3, "startTime": EARLY, "conditions": holding(&["Failed"])});
    let complete = json!({"succeeded": 1, "startTime": EARLY, "conditions": holding(&["Complete"])});
    let mut job = template(1, &Value::Null);
    for (members, may_move, leaving) in [
        (json!([failed]), true, &[][..]),
        (json!([failed, null]), false, &["a"]),
        (json!([failed, complete]), false, &["a"]),
    ] {
        job["status"] = under(rules("batch/v1", "Job"), &job, &members, may_move, leaving);
    }
    assert_eq!(of_conditions(&job["status"], "type"), ["Complete", "SuccessCriteriaMet"]);
    assert_eq!([&job["status"]["failed"], &job["status"]["succeeded"]], [3, 1]);
}

#[test]
fn no_generation_advances_past_a_silent_cluster_or_a_coming_failover() {
    let stored = template(5, &json!({"observedGeneration": 4}));
    let status =
        json!({"observedGeneration": 9, "conditions": [{"type": "Ready", "status": "True", "observedGeneration": 9}]});
    let mut tracking = 0;
    for rules in all().filter(|rules| rules.reflect.is_some() && rules.aggregate.is_some()) {
        let [current, behind, unstamped] =
            [Some(5), Some(4), None].map(|stamp| rules.reflected(&member(9, stamp, &status)));
        if current["resourceTemplateGeneration"].is_null() {
            continue;
        }
        tracking += 1;
        for (members, may_move, leaving, expected) in [
            (json!([current]), false, &[][..], 5),
            (json!([behind, current]), false, &["a"], 5),
            (json!([behind, current]), false, &[], 4),
            (json!([current, null]), false, &[], 4),
            (json!([unstamped, null]), false, &[], 4),
            (json!([current]), true, &[], 4),
        ] {
            let merged = under(rules, &stored, &members, may_move, leaving);
            assert_eq!(merged["observedGeneration"], expected, "{}/{} over {members}", rules.api_version, rules.kind);
            // Kruise's conditions have no generation.
            let of_condition = merged["conditions"][0]["observedGeneration"]
                .as_i64()
                .filter(|_| !rules.api_version.contains("kruise"));
            assert!(
                of_condition.is_none_or(|seen| (seen >= 5) == (expected == 5) && seen <= 5),
                "{}: {merged}",
                rules.kind
            );
            assert!(merged["resourceTemplateGeneration"].is_null());
        }
    }
    assert!(tracking > 30, "only {tracking} kinds track generations");
}

#[test]
fn a_template_does_not_read_ready_while_a_cluster_is_silent() {
    let ready = json!({"conditions": [{"type": "Ready", "status": "True", "reason": "Succeeded"}]});
    let cluster = json!({"state": "ready", "conditions": holding(&["HeadPodReady", "RayClusterProvisioned"])});
    for (api_version, kind, status) in [
        ("helm.toolkit.fluxcd.io/v2", "HelmRelease", &ready),
        ("kyverno.io/v1", "Policy", &ready),
        ("kyverno.io/v1", "Policy", &json!({"ready": true})),
        ("ray.io/v1", "RayService", &ready),
        ("ray.io/v1alpha1", "RayService", &json!({"serviceStatus": "Running"})),
        ("ray.io/v1", "RayCluster", &cluster),
        ("flink.apache.org/v1beta1", "FlinkDeployment", &json!({"jobStatus": {"state": "RUNNING"}})),
        ("v1", "PersistentVolumeClaim", &json!({"phase": "Bound"})),
    ] {
        let rules = rules(api_version, kind);
        let state = |other: &Value| {
            rules.verdict(&json!({"status": rules.merged(&json!([status, other]))})).unwrap().unwrap().state
        };
        assert_eq!([state(status), state(&Value::Null)], [State::Healthy, State::Progressing], "{api_version} {kind}");
    }
}
