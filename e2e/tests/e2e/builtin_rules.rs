//! Faults reported against Karmada's built-in rules, from member object to template.

use serde_json::{Value, json};
use vitals_core::{Operation, PlacementState, StatusItem};
use vitals_e2e::*;
use vitals_interpreter::{Call, Interpreter, Limits, Registry};

use crate::job_status::{holding, job};

const STARTED: &str = "2026-01-01T08:00:00Z";
const ENDED: &str = "2026-01-01T09:00:00Z";
const OBSERVED: &str = "/status/observedGeneration";

fn workload(kind: &str) -> Value {
    let mut workload = Kind::new("apps/v1", kind).named("web");
    let labels = json!({"app": "web"});
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "web", "image": "web"}]}});
    workload["spec"] = json!({"replicas": 1, "selector": {"matchLabels": labels}, "template": pod});
    workload
}

/// Changes the spec, and nothing that a status depends on, until the object is at `generation`.
fn raise(object: &Object, generation: i64) {
    while object.at("/metadata/generation").as_i64() < Some(generation) {
        object.update(|object| object["spec"]["minReadySeconds"] = object["metadata"]["generation"].clone());
    }
}

/// Plays a member's controller, which has seen the latest spec and runs this many pods.
fn roll_out(member: &Object, pods: i64) {
    let counts =
        ["replicas", "updatedReplicas", "readyReplicas", "availableReplicas"].map(|count| (count, json!(pods)));
    member.set_status(counts.into_iter().chain([("observedGeneration", member.at("/metadata/generation"))]).collect());
}

/// Puts a status on a Work as Karmada's `workStatus` would, even one that the members' version would refuse to hold.
fn report(workload: &Workload, cluster: &str, status: &Value) {
    let placement = workload.placements().iter().find(|placement| placement.cluster == cluster).unwrap();
    placement.reflect_as_karmada("Healthy");
    placement.work.update_status(|work| work["manifestStatuses"][0]["status"] = status.clone());
}

fn completed(conditions: &[&str]) -> Value {
    json!({"succeeded": 1, "startTime": STARTED, "completionTime": ENDED, "conditions": holding(conditions)})
}

#[test]
fn a_generation_is_observed_only_once_both_members_have_seen_it() {
    let fleet = Fleet::lease();
    raise(&fleet.control_plane().apply(&workload("Deployment")), 3);
    // Applying it again puts the spec back, which makes the fourth generation.
    let web = fleet.propagate(&workload("Deployment"), [Value::Null, Value::Null]);
    let _vitals = fleet.vitals().replacing_both().start();
    roll_out(web.member(MEMBER1), 1);
    roll_out(web.member(MEMBER2), 1);
    web.template.wait_for(OBSERVED, 4);

    raise(&web.template, 5);
    web.member(MEMBER1).update(|member| {
        member["metadata"]["annotations"]["resourcetemplate.karmada.io/generation"] = json!("5");
    });
    roll_out(web.member(MEMBER1), 2);
    web.template.wait_for("/status/replicas", 3);
    assert_eq!(web.template.at(OBSERVED), 4);

    web.reapply(Reapply::RetainingStatus);
    roll_out(web.member(MEMBER2), 1);
    web.template.wait_for(OBSERVED, 5);
    fleet.assert_settled();
}

/// A template at generation 2, whose one member has observed its own generation 7.
fn stateful_set(fleet: &Fleet) -> Workload {
    let web = fleet.propagate(&workload("StatefulSet"), [Value::Null]);
    raise(&web.template, 2);
    web.reapply(Reapply::RetainingStatus);
    raise(web.member(MEMBER1), 7);
    roll_out(web.member(MEMBER1), 1);
    web
}

#[test]
fn a_stateful_set_observes_its_own_generation_and_not_its_members() {
    let fleet = Fleet::lease();
    let web = stateful_set(&fleet);
    let _vitals = fleet.vitals().replacing_both().start();
    web.template.wait_for(OBSERVED, 2);
    fleet.assert_settled();
}

#[test]
fn a_job_that_fails_in_one_member_ends_failed_whatever_the_other_does() {
    let fleet = Fleet::lease();
    let active = json!({"active": 1, "startTime": STARTED});
    let jobs = [("finished", completed(&["SuccessCriteriaMet", "Complete"])), ("active", active.clone())]
        .map(|(name, other)| fleet.propagate(&job(name), [active.clone(), other]));
    let _vitals = fleet.vitals().replacing_both().start();
    for job in &jobs {
        job.template.wait_for("/status/startTime", STARTED);
        let conditions = holding(&["FailureTarget", "Failed"]);
        job.member(MEMBER1).set_status(json!({"failed": 1, "startTime": STARTED, "conditions": conditions}));
        eventually_eq(|| job.template.condition("Failed")["status"].clone(), "True");
        assert_eq!(job.template.condition("Failed")["message"], "Job executed failed in member clusters member1");
    }
    fleet.assert_settled();
    assert!(fleet.writes().iter().all(|write| write.code != Some(422)), "a write was refused as invalid");
}

#[test]
fn the_api_server_accepts_each_status_of_a_job_that_fails_over_and_completes() {
    let fleet = Fleet::lease();
    let job = fleet.control_plane().apply(&job("moved"));
    let rule = Registry::default().rule(&vitals_core::Kind::new("batch/v1", "Job"), Operation::AggregateStatus);
    let item = |cluster: &str, status| StatusItem { cluster_name: cluster.into(), status, ..StatusItem::default() };
    let failed = item(MEMBER1, Some(json!({"failed": 7, "startTime": STARTED, "conditions": holding(&["Failed"])})));
    let evicted = PlacementState { leaving: vec![MEMBER1.into()], ..PlacementState::default() };
    for (items, placement_state) in [
        (vec![failed.clone()], PlacementState { may_move: true, ..PlacementState::default() }),
        (vec![failed.clone(), item(MEMBER2, None)], evicted.clone()),
        (vec![failed, item(MEMBER2, Some(completed(&["Complete"])))], evicted),
    ] {
        assert_eq!(job.at("/status/conditions"), Value::Null);
        let mut call = Call::at(ENDED.parse().unwrap()).under(placement_state);
        job.set_status(
            Interpreter::new(Limits::default()).aggregate_status(&rule, &job.get(), &items, &mut call).unwrap(),
        );
    }
    assert_eq!((&job.condition("Complete")["status"], job.at("/status/failed")), (&json!("True"), json!(7)));
}

#[test]
fn a_job_completes_although_one_member_does_not_know_of_success_criteria() {
    let fleet = Fleet::lease();
    let job = fleet.propagate(&job("mixed"), [Value::Null, Value::Null]);
    report(&job, MEMBER1, &completed(&["SuccessCriteriaMet", "Complete"]));
    report(&job, MEMBER2, &completed(&["Complete"]));
    let _vitals = fleet.vitals().flag("--replace=bindingStatus").start();
    job.template.wait_for("/status/completionTime", ENDED);
    assert_eq!(job.template.condition("Complete")["status"], "True");
    assert_eq!(job.template.at("/status/succeeded"), 2);
    fleet.assert_settled();
}
