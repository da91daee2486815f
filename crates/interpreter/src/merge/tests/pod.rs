use serde_json::{Value, json};
use vitals_core::State::{Healthy, Progressing};

use super::{EARLY, Fleet};

fn pod(restart_policy: &str) -> Fleet {
    Fleet::of("v1", "Pod", &json!({"restartPolicy": restart_policy, "containers": [{"name": "app"}]}))
}

fn status(phase: &str, state: &Value) -> Value {
    let container = json!({"name": "app", "image": "app:1", "restartCount": 2, "state": state});
    json!({"phase": phase, "podIP": "192.0.2.1", "containerStatuses": [container]})
}

fn running() -> Value {
    status("Running", &json!({"running": {"startedAt": EARLY}}))
}

fn ended(phase: &str, code: i64) -> Value {
    status(phase, &json!({"terminated": {"exitCode": code}}))
}

fn names(status: &Value) -> Vec<&str> {
    status["containerStatuses"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_pod_shows_the_containers_of_the_copy_that_is_in_its_phase() {
    let fleet = pod("Never").with(Healthy, &ended("Succeeded", 0)).with(Healthy, &running());
    assert_eq!(fleet.merged(), running());
}

#[test]
fn a_container_that_may_restart_keeps_its_name() {
    for policy in ["Always", "OnFailure"] {
        let crashed = pod(policy).with(Progressing, &ended("Running", 1)).merged();
        assert_eq!(pod(policy).storing(&crashed).with(Healthy, &running()).merged(), running(), "{policy}");
    }
}

#[test]
fn a_container_that_has_ended_for_good_runs_again_under_another_name() {
    let mut stored = Value::Null;
    let mut seen = Vec::new();
    for copy in [ended("Succeeded", 0), running(), ended("Succeeded", 0), running()] {
        stored = pod("Never").storing(&stored).with(Healthy, &copy).merged();
        assert_eq!(stored["containerStatuses"][0]["state"], copy["containerStatuses"][0]["state"]);
        seen.push(names(&stored).join(" "));
    }
    assert_eq!(seen, ["app", "east/app", "east/app", "app"]);
}

#[test]
fn a_pod_keeps_its_own_class_and_shows_no_termination_message() {
    let mut copy = status("Succeeded", &json!({"terminated": {"exitCode": 0, "message": "swordfish"}}));
    copy["qosClass"] = "Guaranteed".into();
    let mut expected = ended("Succeeded", 0);
    expected["qosClass"] = "BestEffort".into();
    assert_eq!(pod("Never").storing(&json!({"qosClass": "BestEffort"})).with(Healthy, &copy).merged(), expected);
}
