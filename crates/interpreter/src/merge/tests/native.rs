use serde_json::{Value, json};
use vitals_core::{
    Outlook,
    State::{Degraded, Healthy, Missing, Progressing, Suspended},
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
    // Duplicated, divided, and overridden to more and to fewer.
    for fleet in [both(4), Fleet { divided: true, ..both(2) }, both(6), both(1)] {
        let status = fleet.merged();
        assert_eq!(numbers(&status), [Some(4), Some(4), Some(7)]);
        assert_eq!(summary(&status), "Available=True/MinimumReplicasAvailable Progressing=True/NewReplicaSetAvailable");
    }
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
    for fleet in [failed(false), Fleet { outlook: Outlook::new(true, Vec::new()), ..failed(true) }] {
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
fn a_service_keeps_its_addresses_while_it_waits_for_a_cluster() {
    let address = json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}});
    let service = Fleet::of("v1", "Service", &json!({"type": "LoadBalancer"})).with(Healthy, &address);
    assert_eq!(service.merged(), address);
    let status = service.with_newcomer().merged();
    assert_eq!(
        (&status["loadBalancer"], &*summary(&status)),
        (&address["loadBalancer"], "Reconciling=True/Progressing")
    );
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
