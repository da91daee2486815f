use serde_json::{Value, json};
use vitals_core::{
    PlacementState,
    State::{self, Degraded, Healthy, Missing, Progressing, Suspended, Unknown},
    Verdict,
};

use super::{EARLY, Fleet, NOW, summary};

fn workload(kind: &str) -> Fleet {
    Fleet::of("apps/v1", kind, &json!({"replicas": 4}))
}

/// What a Work reflects of a workload.
fn pods(all: i64, available: i64) -> Value {
    json!({
        "replicas": all, "updatedReplicas": all, "readyReplicas": available, "availableReplicas": available,
        "observedGeneration": 2, "generation": 2, "resourceTemplateGeneration": 7,
    })
}

fn numbers(status: &Value) -> [Option<i64>; 3] {
    ["replicas", "availableReplicas", "observedGeneration"].map(|field| status[field].as_i64())
}

#[test]
fn a_sound_deployment_has_its_conditions_and_the_replicas_of_its_spec() {
    let both = |each| workload("Deployment").with(Healthy, &pods(each, each)).with(Healthy, &pods(each, each));
    let one_smaller = workload("Deployment").with(Healthy, &pods(1, 1)).with(Healthy, &pods(4, 4));
    // Duplicated, divided, and overridden to more and to fewer.
    for fleet in [both(4), Fleet { divided: true, ..both(2) }, both(6), one_smaller] {
        let status = fleet.merged();
        assert_eq!(numbers(&status), [Some(4), Some(4), Some(7)]);
        assert_eq!(summary(&status), "Available=True/MinimumReplicasAvailable Progressing=True/NewReplicaSetAvailable");
    }
}

#[test]
fn a_deployment_in_no_cluster_has_rolled_out_only_if_it_wants_no_replica() {
    let merged = |replicas| {
        let mut fleet = Fleet::of("apps/v1", "Deployment", &json!({"replicas": replicas}));
        fleet.placement_state.wants_none = replicas == 0;
        fleet.merged()
    };
    assert_eq!([numbers(&merged(0)), numbers(&merged(1))], [[None, None, Some(7)], [None; 3]]);
    assert_eq!(summary(&merged(0)), "Available=True/MinimumReplicasAvailable Progressing=True/NewReplicaSetAvailable");
}

#[test]
fn a_scale_up_that_no_copy_has_followed_raises_no_count() {
    let scaled =
        || Fleet::of("apps/v1", "Deployment", &json!({"replicas": 5})).storing(&json!({"observedGeneration": 6}));
    for (current, observed) in [(false, 6), (true, 7)] {
        let status =
            scaled().with_copy(Healthy, current, &pods(3, 3)).with_copy(Healthy, current, &pods(3, 3)).merged();
        assert_eq!(numbers(&status), [Some(3), Some(3), Some(observed)]);
        assert_eq!([&status["readyReplicas"], &status["updatedReplicas"]], [3, 3]);
    }
}

#[test]
fn a_deployment_is_available_while_every_copy_serves() {
    let merged = |state: State, serving| {
        let verdict = Verdict { serving, ..Verdict::new(state, "", "why") };
        summary(&workload("Deployment").with(Healthy, &pods(4, 4)).with_verdict(verdict, true, &pods(5, 4)).merged())
    };
    assert_eq!(merged(Progressing, true), "Available=True/MinimumReplicasAvailable Progressing=True/ReplicaSetUpdated");
    assert_eq!(
        merged(Degraded, true),
        "Available=True/MinimumReplicasAvailable Progressing=False/ProgressDeadlineExceeded"
    );
    assert!(merged(Progressing, false).starts_with("Available=False"));
    assert!(merged(Unknown, false).starts_with("Available=Unknown"));
    assert!(summary(&workload("Deployment").merged()).starts_with("Available=False"));
}

#[test]
fn a_divided_stateful_set_counts_only_the_pods_that_its_partitions_let_be_updated() {
    let spec = json!({"replicas": 10, "updateStrategy": {"rollingUpdate": {"partition": 3}}});
    let mut share = pods(5, 5);
    share["updatedReplicas"] = 2.into();
    let fleet = Fleet::of("apps/v1", "StatefulSet", &spec).with(Healthy, &share).with(Healthy, &share);
    let expected = json!({
        "replicas": 10, "readyReplicas": 10, "availableReplicas": 10, "updatedReplicas": 4, "observedGeneration": 7,
    });
    assert_eq!(Fleet { divided: true, ..fleet }.merged(), expected);
}

#[test]
fn replicas_that_the_members_size_themselves_are_not_held_to_the_spec() {
    let mut fleet = workload("Deployment").with(Healthy, &pods(3, 3)).with(Healthy, &pods(3, 3));
    fleet.template["metadata"]["labels"] = json!({"resourcetemplate.karmada.io/retain-replicas": "true"});
    assert_eq!(Fleet { divided: true, ..fleet }.merged()["replicas"], 6);
}

#[test]
fn a_deployment_exceeds_its_deadline_only_when_the_current_spec_has_failed_for_good() {
    let failed = |current| workload("Deployment").with(Healthy, &pods(4, 4)).with_copy(Degraded, current, &pods(4, 0));
    let status = failed(true).merged();
    assert_eq!(numbers(&status), [Some(4), None, Some(7)]);
    assert_eq!(
        summary(&status),
        "Available=False/MinimumReplicasUnavailable Progressing=False/ProgressDeadlineExceeded"
    );
    assert_eq!(status["conditions"][1]["message"], "north: why");
    for fleet in [
        failed(false),
        Fleet { placement_state: PlacementState { may_move: true, ..PlacementState::default() }, ..failed(true) },
    ] {
        assert!(summary(&fleet.merged()).ends_with("Progressing=True/ReplicaSetUpdated"));
    }
}

#[test]
fn a_paused_deployment_says_so() {
    let status = workload("Deployment").with(Suspended, &pods(4, 4)).merged();
    assert_eq!(summary(&status), "Available=True/MinimumReplicasAvailable Progressing=Unknown/DeploymentPaused");
}

#[test]
fn beside_karmada_a_deployment_gains_only_its_conditions() {
    let stored = json!({"replicas": 8, "availableReplicas": 5, "observedGeneration": 3});
    let fleet = workload("Deployment").storing(&stored).with(Healthy, &pods(4, 4)).with(Progressing, &pods(4, 1));
    let mut status = Fleet { beside_karmada: true, ..fleet }.merged();
    assert!(summary(&status).starts_with("Available=False"));
    status.as_object_mut().unwrap().remove("conditions");
    assert_eq!(status, stored);
}

#[test]
fn counts_that_look_finished_are_not_put_down_to_the_current_generation() {
    let nodes = json!({"desiredNumberScheduled": 2, "updatedNumberScheduled": 2, "numberAvailable": 2});
    let stored = json!({"observedGeneration": 7});
    let daemons = workload("DaemonSet").storing(&stored).with(Healthy, &nodes).with_newcomer();
    for fleet in [daemons, workload("StatefulSet").storing(&stored).with(Progressing, &pods(4, 4))] {
        let status = fleet.merged();
        assert_eq!((&status["observedGeneration"], &*summary(&status)), (&json!(6), "Reconciling=True/Progressing"));
    }
}

#[test]
fn a_replica_set_has_labelled_replicas_and_tells_of_failure() {
    assert_eq!(workload("ReplicaSet").with(Healthy, &pods(4, 4)).merged()["fullyLabeledReplicas"], 4);
    assert_eq!(summary(&workload("ReplicaSet").with(Degraded, &pods(1, 1)).merged()), "ReplicaFailure=True/Degraded");
}

#[test]
fn a_job_ends_as_its_built_in_rule_says() {
    let complete = json!({"succeeded": 1, "startTime": EARLY, "conditions": [{"type": "Complete", "status": "True"}]});
    let job = || Fleet::of("batch/v1", "Job", &json!({})).with(Healthy, &complete);
    assert_eq!(job().with_newcomer().merged(), json!({"succeeded": 1}));
    let status = job().with(Healthy, &complete).merged();
    assert_eq!(
        (&status["succeeded"], &*summary(&status)),
        (&json!(2), "Complete=True/Completed SuccessCriteriaMet=True/CompletionsReached")
    );
}

#[test]
fn a_schedule_shows_the_cluster_whose_last_run_failed() {
    let (failed, fine) = (
        json!({"lastScheduleTime": NOW, "lastSuccessfulTime": EARLY}),
        json!({"lastScheduleTime": NOW, "lastSuccessfulTime": NOW}),
    );
    assert_eq!(
        Fleet::of("batch/v1", "CronJob", &json!({})).with(Healthy, &fine).with(Degraded, &failed).merged(),
        failed
    );
}

#[test]
fn the_first_addresses_wait_for_every_cluster_and_then_stay() {
    let address = json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}});
    for (api_version, kind) in [("v1", "Service"), ("networking.k8s.io/v1", "Ingress")] {
        let fleet = Fleet::of(api_version, kind, &json!({"type": "LoadBalancer"})).with(Healthy, &address);
        assert_eq!(fleet.merged(), address);
        let waiting = fleet.with_newcomer();
        assert_eq!(waiting.merged()["loadBalancer"], json!({}));
        let status = waiting.storing(&address).merged();
        assert_eq!(status["loadBalancer"], address["loadBalancer"]);
        assert_eq!(summary(&status), if kind == "Service" { "Reconciling=True/Progressing" } else { "" });
    }
}

#[test]
fn a_built_in_aggregation_that_fails_fails_the_merge() {
    let fleet = Fleet::of("batch/v1", "Job", &json!({})).with(Progressing, &json!({"active": "two"}));
    assert_eq!(
        fleet.run(NOW.parse().unwrap()).0.unwrap_err().to_string(),
        "built-in (native): AggregateStatus: in the status from cluster east, active is not a whole number"
    );
}

#[test]
fn a_claim_has_the_capacity_of_its_smallest_copy_and_a_volume_its_reason() {
    let bound = |size| json!({"phase": "Bound", "capacity": {"storage": size}, "accessModes": ["ReadWriteOnce"]});
    let claim = Fleet::of("v1", "PersistentVolumeClaim", &json!({}));
    assert_eq!(claim.with(Healthy, &bound("10Gi")).with(Healthy, &bound("2Gi")).merged(), bound("2Gi"));

    let failed = json!({"phase": "Failed", "reason": "VolumeFailedDelete"});
    let volume = Fleet::of("v1", "PersistentVolume", &json!({})).with(Healthy, &json!({"phase": "Bound"}));
    assert_eq!(volume.with(Degraded, &failed).merged(), failed);
}

#[test]
fn a_budget_has_no_true_condition_while_a_copy_has_yet_to_report() {
    let counts = |allowed: i64| json!({"disruptionsAllowed": allowed});
    let budget = || Fleet::of("policy/v1", "PodDisruptionBudget", &json!({})).with(Healthy, &counts(1));
    let merged = |state, reason| {
        let status = budget().with_verdict(Verdict::new(state, reason, ""), true, &counts(0)).merged();
        format!("{} at {}", summary(&status), status["observedGeneration"])
    };
    assert_eq!(summary(&budget().merged()), "DisruptionAllowed=True/SufficientPods");
    assert_eq!(merged(Progressing, "GenerationNotObserved"), "DisruptionAllowed=Unknown/Progressing at 6");
    assert_eq!(merged(Progressing, "InsufficientPods"), "DisruptionAllowed=False/InsufficientPods at 7");
    assert_eq!(merged(Degraded, "SyncFailed"), "DisruptionAllowed=False/Degraded Reconciling=True/Degraded at 7");

    let mut new = budget().with_newcomer();
    new.template["metadata"]["generation"] = json!(1);
    assert_eq!(new.merged()["observedGeneration"], -1);
}

#[test]
fn an_autoscaler_has_the_conditions_of_the_copy_that_fails() {
    let counts = json!({"desiredReplicas": 1});
    let failing = |reason| {
        let autoscaler = Fleet::of("autoscaling/v2", "HorizontalPodAutoscaler", &json!({})).with(Healthy, &counts);
        autoscaler.with_verdict(Verdict::new(Degraded, reason, "why"), true, &counts)
    };
    assert_eq!(
        summary(&failing("FailedGetResourceMetric").merged()),
        "AbleToScale=True/SucceededGetScale ScalingActive=False/FailedGetResourceMetric Reconciling=True/Degraded"
    );
    assert!(summary(&failing("FailedGetScale").merged()).starts_with("AbleToScale=False/FailedGetScale "));
    assert!(summary(&failing("FailedGetResourceMetric").with_newcomer().merged()).starts_with("AbleToScale=False/"));
}

#[test]
fn a_claim_is_not_bound_nor_a_pod_ready_until_every_copy_is() {
    let claim = Fleet::of("v1", "PersistentVolumeClaim", &json!({})).with(Healthy, &json!({"phase": "Bound"}));
    assert_eq!(
        [claim.merged(), claim.with_newcomer().merged()],
        [json!({"phase": "Bound"}), json!({"phase": "Pending"})]
    );
    let running = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
    let pod = Fleet::of("v1", "Pod", &json!({})).with(Healthy, &running);
    assert_eq!(
        [summary(&pod.merged()), summary(&pod.with(Degraded, &running).merged())],
        ["Ready=True/", "Ready=False/Degraded"]
    );
}

#[test]
fn a_kind_with_no_status_is_given_none() {
    assert_eq!(
        Fleet::of("v1", "ConfigMap", &Value::Null).with(Healthy, &Value::Null).with(Missing, &Value::Null).merged(),
        Value::Null
    );
}
