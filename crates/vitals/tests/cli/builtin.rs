//! What users have reported of the built-in rules, each from an object's file to its result.

use serde_json::{Value, json};

use crate::desk::Desk;

const HELM: &str = "helm.toolkit.fluxcd.io/v2";
const KRUISE: &str = "apps.kruise.io/v1alpha1";

fn object(api_version: &str, kind: &str, spec: &Value, status: &Value) -> Value {
    let metadata = json!({"name": "shop", "generation": 1});
    json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec, "status": status})
}

fn only(kind: &str, status: &str, reason: &str) -> Value {
    json!({"observedGeneration": 1, "conditions": [{"type": kind, "status": status, "reason": reason}]})
}

fn is_healthy(api_version: &str, kind: &str, spec: &Value, status: &Value) -> bool {
    let object = object(api_version, kind, spec, status).to_string();
    let ran = Desk::new().pipe(&object, "interpret --operation InterpretHealth --observed-file - -o json");
    ran.json()["healthy"].as_bool().unwrap()
}

/// The status of a template whose two members have these.
fn aggregated(api_version: &str, kind: &str, [east, west]: [&Value; 2]) -> Value {
    let items = json!([{"clusterName": "east", "status": east}, {"clusterName": "west", "status": west}]);
    let desk = Desk::new().with("template.json", object(api_version, kind, &json!({}), &Value::Null).to_string());
    let command = "interpret --operation AggregateStatus --desired-file template.json --status-file - -o json";
    desk.pipe(&items.to_string(), command).json()["aggregatedStatus"]["status"].take()
}

fn conditions(status: &Value) -> Value {
    status["conditions"].as_array().into_iter().flatten().map(|each| json!([each["type"], each["status"]])).collect()
}

#[test]
fn a_failed_job_is_unhealthy() {
    assert!(!is_healthy("batch/v1", "Job", &json!({}), &only("Failed", "True", "BackoffLimitExceeded")));
}

#[test]
fn a_failed_helm_release_of_todays_version_is_unhealthy_and_is_aggregated() {
    let failed = only("Ready", "False", "UpgradeFailed");
    assert!(!is_healthy(HELM, "HelmRelease", &json!({}), &failed));
    for sound in ["InstallSucceeded", "UpgradeSucceeded", "TestSucceeded"].map(|reason| only("Ready", "True", reason)) {
        assert!(is_healthy(HELM, "HelmRelease", &json!({}), &sound), "{sound}");
        assert_eq!(conditions(&aggregated(HELM, "HelmRelease", [&sound, &failed])), json!([["Ready", "False"]]));
    }
}

#[test]
fn fluxs_sources_have_their_rule_at_v1() {
    let (sound, failed) = (only("Ready", "True", "Succeeded"), only("Ready", "False", "AuthenticationFailed"));
    for kind in ["Bucket", "HelmChart", "HelmRepository", "OCIRepository"] {
        assert!(!is_healthy("source.toolkit.fluxcd.io/v1", kind, &json!({}), &failed), "{kind}");
        let status = aggregated("source.toolkit.fluxcd.io/v1", kind, [&sound, &failed]);
        assert_eq!(conditions(&status), json!([["Ready", "False"]]), "{kind}");
    }
}

#[test]
fn kruises_workloads_have_their_rule_at_v1beta1() {
    let short = json!({"observedGeneration": 1, "replicas": 3, "updatedReplicas": 3, "readyReplicas": 1});
    for kind in ["CloneSet", "UnitedDeployment"] {
        assert!(!is_healthy("apps.kruise.io/v1beta1", kind, &json!({"replicas": 3}), &short), "{kind}");
        assert_eq!(aggregated("apps.kruise.io/v1beta1", kind, [&short; 2])["readyReplicas"], 2, "{kind}");
    }
}

#[test]
fn rays_aggregated_conditions_have_each_type_once() {
    let statuses = [&only("Ready", "True", "Serving"), &only("Ready", "False", "NoEndpoints")];
    for kind in ["RayCluster", "RayService"] {
        assert_eq!(conditions(&aggregated("ray.io/v1", kind, statuses)), json!([["Ready", "False"]]), "{kind}");
    }
}

#[test]
fn a_running_spark_application_has_a_driver_and_no_termination_time() {
    let running = json!({"applicationState": {"state": "RUNNING"}});
    let status = aggregated("sparkoperator.k8s.io/v1beta2", "SparkApplication", [&running; 2]);
    assert_eq!([&status["driverInfo"], &status["terminationTime"]], [&json!({}), &Value::Null]);
}

#[test]
fn a_united_deployments_status_has_the_revision_that_its_schema_requires() {
    assert_eq!(aggregated(KRUISE, "UnitedDeployment", [&json!({"replicas": 1}); 2])["currentRevision"], "");
}

#[test]
fn a_united_deployment_with_every_replica_ready_is_healthy() {
    let ready = json!({"observedGeneration": 1, "replicas": 3, "updatedReplicas": 3, "readyReplicas": 3});
    assert!(is_healthy(KRUISE, "UnitedDeployment", &json!({"replicas": 3}), &ready));
}

#[test]
fn a_stateful_set_that_has_updated_down_to_its_partition_is_healthy() {
    let spec = json!({"replicas": 3, "updateStrategy": {"rollingUpdate": {"partition": 2}}});
    let status = json!({
        "observedGeneration": 1, "replicas": 3, "updatedReplicas": 1, "readyReplicas": 3, "availableReplicas": 3,
    });
    assert!(is_healthy("apps/v1", "StatefulSet", &spec, &status));
}

#[test]
fn an_oci_helm_repository_is_healthy_with_no_status() {
    assert!(is_healthy("source.toolkit.fluxcd.io/v1beta2", "HelmRepository", &json!({"type": "oci"}), &Value::Null));
}
