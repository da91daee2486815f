use serde_json::{Value, json};

use super::{EARLY, LATE, NOW, holding, items, member, of_conditions, rules, template};

const HELM: &str = "helm.toolkit.fluxcd.io/v2beta1";
const KRUISE: &str = "apps.kruise.io/v1alpha1";

#[test]
fn the_worst_condition_of_a_type_stands_and_quotes_its_clusters() {
    let ready = |status, message: Option<&str>| json!({"conditions": [{"type": "Ready", "status": status, "reason": "Tried", "message": message}]});
    let members = json!([ready("True", Some("done")), ready("False", Some("no chart")), ready("False", None)]);
    for rules in [rules(HELM, "HelmRelease"), rules("kyverno.io/v1", "Policy")] {
        assert_eq!(of_conditions(&rules.merged(&members), "message"), ["b=no chart, c="]);
    }
}

#[test]
fn a_trouble_in_any_member_shows_and_stalled_comes_first() {
    let calm = json!({"conditions": [{"type": "Reconciling", "status": "False"}]});
    let members = json!([calm, {"conditions": holding(&["Reconciling", "Stalled"])}]);
    let status = rules("helm.toolkit.fluxcd.io/v2", "HelmRelease").merged(&members);
    assert_eq!(
        [of_conditions(&status, "type"), of_conditions(&status, "status")],
        [["Stalled", "Reconciling"], ["True"; 2]]
    );
}

#[test]
fn long_messages_from_many_clusters_fit_in_one_condition() {
    let failed = json!({"conditions": [{"type": "Ready", "status": "False", "message": "x".repeat(32_768)}]});
    let status = rules(HELM, "HelmRelease").merged(&json!(vec![failed; 26]));
    let message = of_conditions(&status, "message")[0];
    assert!(message.len() <= 32_768 && message.contains(", z=x"));
}

#[test]
fn an_oci_helm_repository_observes_a_generation_that_its_members_have_received() {
    let repository = rules("source.toolkit.fluxcd.io/v1", "HelmRepository");
    let members = json!([repository.reflected(&member(7, Some(3), &json!({})))]);
    let status = repository.aggregated(&json!({"metadata": {"generation": 3}, "spec": {"type": "oci"}}), &members);
    assert_eq!([&status["observedGeneration"], &status["conditions"]], [&json!(3), &Value::Null]);
}

#[test]
fn a_status_has_what_its_schema_requires_and_nothing_that_it_refuses() {
    let twice = |api_version, kind, status: Value| rules(api_version, kind).merged(&json!([status, status]));
    let spark =
        twice("sparkoperator.k8s.io/v1beta2", "SparkApplication", json!({"applicationState": {"state": "RUNNING"}}));
    assert_eq!([&spark["driverInfo"], &spark["terminationTime"]], [&json!({}), &Value::Null]);
    let united = twice(KRUISE, "UnitedDeployment", json!({"replicas": 1}));
    assert_eq!([&united["currentRevision"], &united["availableReplicas"]], [&json!(""), &Value::Null]);
    for kind in ["RayCluster", "RayService"] {
        let status = twice("ray.io/v1", kind, json!({"conditions": holding(&["Ready"])}));
        assert_eq!(of_conditions(&status, "type"), ["Ready"]);
    }
    let unbounded = twice("ray.io/v1", "RayCluster", json!({"maxWorkerReplicas": i32::MAX}));
    assert_eq!(unbounded["maxWorkerReplicas"], i32::MAX);
}

#[test]
fn a_helm_release_counts_its_members_failures_and_not_its_own() {
    for stored in [json!({}), json!({"failures": 18})] {
        let status = rules(HELM, "HelmRelease").aggregated(&template(1, &stored), &json!([{"failures": 2}, {}]));
        assert_eq!([&status["failures"], &status["installFailures"]], [&json!(2), &Value::Null]);
    }
}

#[test]
fn a_revision_is_remembered_until_no_member_is_left() {
    let kustomization = rules("kustomize.toolkit.fluxcd.io/v1", "Kustomization");
    let stored = template(1, &json!({"lastAppliedRevision": "old"}));
    let revision = |members: Value| kustomization.aggregated(&stored, &members)["lastAppliedRevision"].clone();
    assert_eq!([json!([{"lastAppliedRevision": "new"}, {}]), json!([{}]), json!([])].map(revision), ["new", "old", ""]);
}

#[test]
fn a_generation_is_observed_with_or_without_the_annotation() {
    for rules in
        [rules(HELM, "HelmRelease"), rules("source.toolkit.fluxcd.io/v1", "GitRepository"), rules(KRUISE, "CloneSet")]
    {
        let observed = |(stamp, observed): (Option<i64>, i64)| {
            let members = json!([rules.reflected(&member(7, stamp, &json!({"observedGeneration": observed})))]);
            rules.aggregated(&template(3, &json!({"observedGeneration": 2})), &members)["observedGeneration"].clone()
        };
        assert_eq!([(Some(3), 7), (Some(3), 6), (Some(2), 7), (None, 7), (None, 6)].map(observed), [3, 2, 2, 3, 2]);
    }
}

#[test]
fn a_broadcast_job_judges_each_member_by_its_own_conditions() {
    let verdicts = |first| {
        let status = rules(KRUISE, "BroadcastJob").merged(&json!([{"conditions": holding(&[first])}, {"active": 1}]));
        of_conditions(&status, "message").join("")
    };
    assert_eq!(["Complete", "Failed"].map(verdicts), ["", "Job executed failed in member clusters: a"]);
}

#[test]
fn empty_lists_and_maps_are_left_out() {
    let object = json!({"status": {"conditions": [], "autogen": {"rules": []}, "ready": false}});
    assert_eq!(rules("kyverno.io/v1", "Policy").reflected(&object), json!({"autogen": {}, "ready": false}));
}

#[test]
fn a_training_job_sums_pods_by_role_and_completes_with_its_last_member() {
    let worker = |time, conditions: &[&str]| json!({"replicaStatuses": {"Worker": {"succeeded": 2}}, "completionTime": time, "conditions": holding(conditions)});
    let job = rules("kubeflow.org/v1", "PyTorchJob");
    let status = job.merged(&json!([worker(LATE, &["Running", "Succeeded"]), worker(EARLY, &["Succeeded"])]));
    assert_eq!(status["replicaStatuses"], json!({"Worker": {"succeeded": 4}}));
    assert_eq!(status["completionTime"], LATE);
    assert_eq!(
        [of_conditions(&status, "type"), of_conditions(&status, "status")],
        [["Running", "Succeeded"], ["False", "True"]]
    );
    assert_eq!(job.merged(&json!([worker(LATE, &["Succeeded"]), null]))["completionTime"], Value::Null);
}

#[test]
fn a_condition_keeps_its_time_until_it_changes() {
    let stored = json!({"conditions": [{"type": "Failed", "status": "True", "lastTransitionTime": EARLY}]});
    let since = |kind| {
        let members = json!([{"conditions": holding(&[kind])}]);
        rules("kubeflow.org/v1", "TFJob").aggregated(&template(1, &stored), &members)["conditions"][0]["lastTransitionTime"]
            .clone()
    };
    assert_eq!(["Failed", "Succeeded"].map(since), [EARLY, NOW]);
}

#[test]
fn an_mpi_job_runs_while_any_member_does() {
    let running = |status, time| json!({"conditions": [{"type": "Running", "status": status, "lastUpdateTime": time}]});
    let status =
        rules("kubeflow.org/v2beta1", "MPIJob").merged(&json!([running("False", LATE), running("True", EARLY)]));
    assert_eq!(of_conditions(&status, "status"), ["True"]);
}

#[test]
fn a_notebook_shows_the_container_that_is_down_or_else_the_newest() {
    let notebook = rules("kubeflow.org/v1", "Notebook");
    let running = |time| json!({"containerState": {"running": {"startedAt": time}}});
    let up = notebook.merged(&json!([running(LATE), running(EARLY)]));
    assert_eq!((&up["containerState"], of_conditions(&up, "type")), (&running(LATE)["containerState"], vec!["Ready"]));
    let down = notebook.merged(&json!([{}, running(EARLY)]));
    assert_eq!(down["containerState"], json!({"waiting": {"reason": "Unschedulable"}}));
    assert_eq!(of_conditions(&down, "type"), ["Failed"]);
}

#[test]
fn ray_clusters_add_their_resources_exactly() {
    let members =
        json!([{"desiredCPU": "100m", "desiredMemory": "1Gi"}, {"desiredCPU": "1", "desiredMemory": "512Mi"}]);
    let cluster = rules("ray.io/v1", "RayCluster");
    let status = cluster.merged(&members);
    assert_eq!([&status["desiredCPU"], &status["desiredMemory"], &status["desiredGPU"]], ["1100m", "1536Mi", "0"]);
    let error = cluster.aggregated_at(NOW, &json!({}), &items(&json!([{}, {"desiredCPU": "lots"}]))).unwrap_err();
    assert!(error.contains("cluster b, desiredCPU"), "{error}");
}

#[test]
fn the_worst_state_wins_and_brings_its_explanation() {
    let members = json!([{"jobDeploymentStatus": "Failed", "message": "oom"}, {"jobDeploymentStatus": "Running", "reason": "up"}]);
    assert_eq!(rules("ray.io/v1", "RayJob").merged(&members), members[0]);

    let serving = |state| json!({"activeServiceStatus": {"applicationStatuses": {"chat": {"status": state}}}});
    let service = rules("ray.io/v1", "RayService").merged(&json!([serving("RUNNING"), serving("UNHEALTHY")]));
    assert_eq!(service["activeServiceStatus"], serving("UNHEALTHY")["activeServiceStatus"]);

    let members =
        ["NEW_IN_A_LATER_RELEASE", "RUNNING", "COMPLETED"].map(|state| json!({"applicationState": {"state": state}}));
    let spark = rules("sparkoperator.k8s.io/v1beta2", "SparkApplication").merged(&json!(members));
    assert_eq!(spark["applicationState"]["state"], "RUNNING");
}

#[test]
fn a_starting_flink_job_is_healthy_only_if_its_own_image_is_at_fault() {
    let healthy = |error| {
        let status = json!({"jobStatus": {"state": "RECONCILING"}, "error": error});
        rules("flink.apache.org/v1beta1", "FlinkDeployment").healthy(&json!({"status": status}))
    };
    assert_eq!(["pod: ImagePullBackOff", "no nodes"].map(healthy), [true, false]);
}

#[test]
fn a_volcano_job_sums_its_tasks_and_takes_the_longest_run() {
    let job = |duration, phase| json!({"runningDuration": duration, "state": {"phase": phase}, "taskStatusCount": {"train": {"phase": {"Running": 2}}}});
    let members = json!([job("900ms", "Running"), job("1m2.5s", "Aborted"), job("59s", "Completed")]);
    let status = rules("batch.volcano.sh/v1alpha1", "Job").merged(&members);
    assert_eq!(status["runningDuration"], "1m2.5s");
    assert_eq!(status["taskStatusCount"], json!({"train": {"phase": {"Running": 6}}}));
    assert_eq!([&status["state"]["phase"], &status["state"]["message"]], ["Failed", "Job failed in clusters: b"]);
}
