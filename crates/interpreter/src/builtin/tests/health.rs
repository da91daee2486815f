use serde_json::{Value, json};
use vitals_core::Operation;

use super::{EARLY, LATE, holding, rules};

const HELM: &str = "helm.toolkit.fluxcd.io/v2";
const KRUISE: &str = "apps.kruise.io/v1beta1";

/// The state, the reason and Karmada's answer, for an object at generation 2.
fn judged(api_version: &str, kind: &str, spec: &Value, status: &Value) -> String {
    let object = json!({"metadata": {"generation": 2}, "spec": spec, "status": status});
    let rules = rules(api_version, kind);
    let verdict = rules.verdict(&object).unwrap().unwrap();
    format!("{} {} {}", verdict.state, verdict.reason, rules.healthy(&object))
}

/// Checks rows of `[spec, status, judgement]`.
#[track_caller]
fn check(api_version: &str, kind: &str, rows: &Value) {
    for row in rows.as_array().unwrap() {
        assert_eq!(judged(api_version, kind, &row[0], &row[1]), row[2], "{api_version} {kind}: {row}");
    }
}

fn condition(kind: &str, status: &str, reason: &str) -> Value {
    json!({"type": kind, "status": status, "reason": reason, "message": "its own words"})
}

fn only(kind: &str, status: &str, reason: &str) -> Value {
    json!({"conditions": [condition(kind, status, reason)]})
}

fn pods(existing: i64, updated: i64, available: i64) -> Value {
    json!({"observedGeneration": 2, "replicas": existing, "updatedReplicas": updated, "availableReplicas": available})
}

fn with(mut status: Value, condition: Value) -> Value {
    status["conditions"] = Value::Array(vec![condition]);
    status
}

#[test]
fn a_rollout_is_progressing_until_its_deadline() {
    let (three, paused) = (json!({"replicas": 3}), json!({"replicas": 3, "paused": true}));
    let late = condition("Progressing", "False", "ProgressDeadlineExceeded");
    let refused = condition("ReplicaFailure", "True", "FailedCreate");
    let rows = json!([
        [three, null, "Progressing NoStatus false"],
        [three, {"observedGeneration": 1}, "Progressing GenerationNotObserved false"],
        [three, pods(4, 1, 3), "Progressing Updating false"],
        [three, pods(3, 3, 2), "Progressing PodsUnavailable false"],
        [three, with(pods(2, 2, 2), refused.clone()), "Progressing FailedCreate false"],
        [three, pods(4, 3, 3), "Progressing SurplusPods true"],
        [three, with(pods(4, 3, 3), late), "Degraded ProgressDeadlineExceeded false"],
        [three, pods(3, 3, 3), "Healthy Available true"],
        [paused, pods(3, 0, 3), "Suspended Paused true"],
        [paused, pods(3, 0, 1), "Suspended Paused false"],
    ]);
    check("apps/v1", "Deployment", &rows);
    check("apps/v1", "ReplicaSet", &json!([[three, with(pods(2, 0, 2), refused), "Degraded FailedCreate false"]]));
}

#[test]
fn a_workload_need_update_only_the_pods_that_its_strategy_asks_for() {
    let spec = |strategy: Value| json!({"replicas": 3, "updateStrategy": strategy});
    let partitioned = spec(json!({"rollingUpdate": {"partition": 2}}));
    let rows = json!([
        [partitioned, pods(3, 1, 3), "Healthy Available true"],
        [partitioned, pods(3, 0, 3), "Progressing Updating false"],
        [partitioned, pods(3, 1, 2), "Progressing PodsUnavailable false"],
        [spec(json!({"type": "OnDelete"})), pods(3, 0, 3), "Healthy Available true"],
    ]);
    for (api_version, kind) in [("apps/v1", "StatefulSet"), (KRUISE, "StatefulSet"), (KRUISE, "CloneSet")] {
        check(api_version, kind, &rows);
    }
    let rows = json!([
        [spec(json!({"partition": "50%"})), pods(3, 1, 3), "Healthy Available true"],
        [spec(json!({"partition": "99%"})), pods(3, 0, 3), "Progressing Updating false"],
        [spec(json!({"partition": "100%"})), pods(3, 0, 3), "Healthy Available true"],
        [spec(json!({"paused": true})), pods(3, 0, 3), "Suspended Paused true"],
        [spec(json!({})), with(pods(2, 2, 2), condition("FailedScale", "True", "Quota")), "Degraded Quota false"],
    ]);
    check("apps.kruise.io/v1alpha1", "CloneSet", &rows);

    let nodes = json!({"observedGeneration": 2, "desiredNumberScheduled": 3, "numberAvailable": 3});
    check("apps/v1", "DaemonSet", &json!([[spec(json!({"type": "OnDelete"})), nodes, "Healthy Available true"]]));
    let sidecars = json!({"matchedPods": 3, "updatedPods": 0, "readyPods": 3});
    let rows = json!([
        [spec(json!({"type": "NotUpdate"})), sidecars, "Healthy Available true"],
        [spec(json!({"selector": {"matchLabels": {}}})), sidecars, "Healthy Available true"],
        [{}, sidecars, "Progressing Updating false"],
    ]);
    check(KRUISE, "SidecarSet", &rows);
}

#[test]
fn kruise_is_judged_by_the_counts_that_its_schemas_have() {
    let ready =
        |updated: i64| json!({"observedGeneration": 2, "replicas": 3, "updatedReplicas": updated, "readyReplicas": 3});
    let manual = json!({"updateStrategy": {"manualUpdate": {"partitions": {"a": 1, "b": 1}}}});
    let rows = json!([
        [{"replicas": 3}, ready(3), "Healthy Available true"],
        [{}, ready(1), "Progressing Updating false"],
        [manual, ready(1), "Healthy Available true"],
    ]);
    check("apps.kruise.io/v1alpha1", "UnitedDeployment", &rows);
    let none_available = json!({"observedGeneration": 2, "desiredNumberScheduled": 1, "updatedNumberScheduled": 1});
    check(KRUISE, "DaemonSet", &json!([[{}, none_available, "Progressing PodsUnavailable false"]]));
}

#[test]
fn a_failed_job_is_unhealthy_and_a_running_one_is_not() {
    let rows = json!([
        [{}, null, "Progressing Running true"],
        [{}, {"active": 1, "failed": 2}, "Progressing Running true"],
        [{"suspend": true}, {}, "Suspended Suspended true"],
        [{}, {"conditions": holding(&["Complete"])}, "Healthy Complete true"],
        [{}, only("Failed", "True", "BackoffLimitExceeded"), "Degraded BackoffLimitExceeded false"],
        [{}, only("FailureTarget", "True", "DeadlineExceeded"), "Degraded DeadlineExceeded false"],
    ]);
    check("batch/v1", "Job", &rows);
    let failed = json!({"status": only("Failed", "True", "")});
    assert_eq!(rules("batch/v1", "Job").verdict(&failed).unwrap().unwrap().message, "its own words");
}

#[test]
fn kinds_that_another_cluster_would_not_mend_get_a_state_and_still_pass() {
    let rows = json!([
        [{}, {}, "Healthy Scheduled true"],
        [{}, {"lastSuccessfulTime": EARLY, "lastScheduleTime": LATE}, "Degraded LastRunFailed true"],
        [{}, {"lastSuccessfulTime": EARLY, "lastScheduleTime": LATE, "active": [{}]}, "Healthy Scheduled true"],
    ]);
    check("batch/v1", "CronJob", &rows);
    let rows = json!([[
        {},
        only("ScalingActive", "False", "FailedGetResourceMetric"),
        "Degraded FailedGetResourceMetric true"
    ]]);
    check("autoscaling/v2", "HorizontalPodAutoscaler", &rows);
    check("v1", "PersistentVolume", &json!([[{}, {"phase": "Failed"}, "Degraded Failed true"]]));
    let rows = json!([
        [{}, {"jobStatus": {"state": "FAILED"}}, "Degraded FAILED true"],
        [{}, {"jobStatus": {"state": "RUNNING"}, "jobManagerDeploymentStatus": "READY"}, "Healthy RUNNING true"],
        [{"job": {"state": "suspended"}}, {}, "Suspended Suspended true"],
    ]);
    check("flink.apache.org/v1beta1", "FlinkDeployment", &rows);
}

#[test]
fn a_pod_is_degraded_by_a_container_that_cannot_run() {
    let pod = |phase: &str, state: Value| json!({"phase": phase, "containerStatuses": [{"state": state}]});
    let unsigned = json!({"waiting": {"reason": "SignatureValidationFailed"}});
    let rows = json!([
        [{}, pod("Pending", json!({"waiting": {"reason": "ContainerCreating"}})), "Progressing Pending false"],
        [{}, pod("Running", json!({"waiting": {"reason": "CrashLoopBackOff"}})), "Degraded CrashLoopBackOff false"],
        [{}, pod("Pending", json!({"waiting": {"reason": "RegistryUnavailable"}})), "Degraded ImagePullBackOff false"],
        [{}, pod("Pending", unsigned), "Degraded SignatureValidationFailed false"],
        [{}, pod("Failed", json!({"terminated": {"reason": "OOMKilled"}})), "Degraded OOMKilled false"],
        [{}, only("PodScheduled", "False", "Unschedulable"), "Progressing Unschedulable false"],
    ]);
    check("v1", "Pod", &rows);
}

#[test]
fn a_flux_kind_follows_its_ready_condition() {
    let failing = json!({"observedGeneration": -1, "conditions": [condition("Ready", "False", "UpgradeFailed")]});
    let stale = json!({"observedGeneration": 1, "conditions": holding(&["Ready"])});
    let rows = json!([
        [{}, {"observedGeneration": -1}, "Progressing NoStatus false"],
        [{}, only("Ready", "True", "InstallSucceeded"), "Healthy InstallSucceeded true"],
        [{}, only("Ready", "True", "UpgradeSucceeded"), "Healthy UpgradeSucceeded true"],
        [{}, only("Ready", "True", "TestSucceeded"), "Healthy TestSucceeded true"],
        [{}, only("Ready", "Unknown", "Progressing"), "Progressing Progressing false"],
        [{}, only("Ready", "False", "DependencyNotReady"), "Progressing DependencyNotReady false"],
        [{}, only("Stalled", "True", "RetriesExceeded"), "Degraded RetriesExceeded false"],
        [{}, failing, "Degraded UpgradeFailed false"],
        [{}, stale, "Progressing GenerationNotObserved false"],
        [{"suspend": true}, stale, "Suspended Suspended true"],
    ]);
    check(HELM, "HelmRelease", &rows);
}

#[test]
fn an_oci_helm_repository_is_healthy_with_no_status() {
    let rows = json!([
        [{"type": "oci"}, null, "Healthy Static true"],
        [{"type": "oci"}, {"observedGeneration": -1}, "Healthy Static true"],
        [{"type": "oci"}, only("Ready", "False", "AuthenticationFailed"), "Degraded AuthenticationFailed false"],
        [{}, null, "Progressing NoStatus false"],
    ]);
    check("source.toolkit.fluxcd.io/v1beta2", "HelmRepository", &rows);
    check("source.toolkit.fluxcd.io/v1", "HelmRepository", &rows);
}

#[test]
fn ray_is_judged_with_or_without_conditions() {
    let whole = ["HeadPodReady", "RayClusterProvisioned"];
    let rows = json!([
        [{}, {"conditions": holding(&whole)}, "Healthy Ready true"],
        [{}, {"conditions": holding(&whole), "desiredWorkerReplicas": 2}, "Progressing WorkersUnavailable true"],
        [{}, {"conditions": holding(&[whole[0], whole[1], "ReplicaFailure"])}, "Degraded ReplicaFailure false"],
        [{}, {"state": "ready"}, "Healthy Ready true"],
        [{"suspend": true}, {"state": "suspended"}, "Suspended Suspended true"],
    ]);
    check("ray.io/v1", "RayCluster", &rows);
    check("ray.io/v1alpha1", "RayService", &json!([[{}, {"serviceStatus": "Running"}, "Healthy Running true"]]));
    let rows = json!([
        [{}, {"jobDeploymentStatus": "Running"}, "Progressing Running true"],
        [{}, {"jobDeploymentStatus": "Running", "jobStatus": "FAILED"}, "Degraded Running false"],
        [{"suspend": true}, {"jobDeploymentStatus": "Suspended"}, "Suspended Suspended true"],
    ]);
    check("ray.io/v1alpha1", "RayJob", &rows);
}

#[test]
fn a_spark_application_is_healthy_once_it_runs_with_its_executors() {
    let status = |state: &str| json!({"applicationState": {"state": state}, "executorState": {"a": "RUNNING"}});
    let rows = json!([
        [{"executor": {"instances": 1}}, status("RUNNING"), "Healthy RUNNING true"],
        [{"executor": {"instances": 2}}, status("RUNNING"), "Progressing RUNNING true"],
        [{}, status("SUBMISSION_FAILED"), "Degraded SUBMISSION_FAILED false"],
    ]);
    check("sparkoperator.k8s.io/v1beta2", "SparkApplication", &rows);
}

#[test]
fn an_object_that_is_being_deleted_is_progressing_and_starts_no_failover() {
    let claim = json!({"metadata": {"deletionTimestamp": EARLY}, "status": {"phase": "Bound"}});
    let rules = rules("v1", "PersistentVolumeClaim");
    assert_eq!((&*rules.verdict(&claim).unwrap().unwrap().reason, rules.healthy(&claim)), ("Terminating", true));
}

#[test]
fn karmada_knows_only_its_own_versions_and_operations() {
    let known =
        |api_version, kind| Operation::STATUS.map(|operation| rules(api_version, kind).known_to_karmada(operation));
    assert_eq!(known("helm.toolkit.fluxcd.io/v2beta1", "HelmRelease"), [true; 3]);
    assert_eq!(known(HELM, "HelmRelease"), [false; 3]);
    assert_eq!(known("batch/v1", "Job"), [true, false, true]);
    assert_eq!(known("ray.io/v1", "RayJob"), [false, true, true]);
}
