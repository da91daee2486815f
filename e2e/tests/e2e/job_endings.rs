//! Rule 9: a Job's end cannot be taken back, so it waits for every cluster, and for a failover that may still come.

use serde_json::{Value, json};
use vitals_e2e::*;

use crate::{
    job_status::{holding, job},
    scene::*,
};

const STARTED: &str = "2026-01-01T08:00:00Z";
const HAS_NOT_FAILED: &str = "for _, condition in ipairs(object.status and object.status.conditions or {}) do
      if condition.type == 'Failed' and condition.status == 'True' then return false end
    end
    return true";

fn active() -> Value {
    json!({"active": 1, "startTime": STARTED})
}

fn failed() -> Value {
    json!({"failed": 1, "startTime": STARTED, "conditions": holding(&["FailureTarget", "Failed"])})
}

fn completed() -> Value {
    let conditions = holding(&["SuccessCriteriaMet", "Complete"]);
    json!({"succeeded": 1, "startTime": STARTED, "completionTime": "2026-01-01T09:00:00Z", "conditions": conditions})
}

#[track_caller]
fn assert_unfinished(job: &Workload) {
    let status = job.template.status();
    assert!(status["conditions"].is_null(), "{} has ended: {status}", job.template.name());
}

/// What Karmada's failover controller does. The scheduler has yet to find another cluster.
fn evict(job: &Workload, purge_mode: &str) {
    job.binding.update(|binding| {
        binding["spec"]["clusters"] = json!([]);
        binding["spec"]["gracefulEvictionTasks"] = json!([{
            "fromCluster": MEMBER1,
            "purgeMode": purge_mode,
            "reason": "ApplicationFailure",
            "producer": "resource-binding-application-failover-controller",
        }]);
    });
}

#[test]
fn a_job_that_fails_over_ends_as_its_last_copy_does() {
    let fleet = Fleet::lease();
    fleet.customize(scripts(Kind::new("batch/v1", "Job")).health(HAS_NOT_FAILED));
    let [mut graceful, mut direct, stranded, fixed] =
        ["graceful", "direct", "stranded", "fixed"].map(|name| fleet.propagate(&job(name), [active()]));
    for job in [&graceful, &direct, &stranded] {
        job.enable_failover();
    }
    let _vitals = fleet.vitals().replacing_both().start();

    for job in [&graceful, &direct, &stranded, &fixed] {
        job.member(MEMBER1).set_status(failed());
        job.wait_for_health([UNHEALTHY]);
        job.template.wait_for("/status/failed", 1);
    }
    fixed.template.wait_for_condition("Failed", "True");
    [&graceful, &direct, &stranded].into_iter().for_each(assert_unfinished);

    evict(&stranded, "Gracefully");
    evict(&graceful, "Gracefully");
    evict(&direct, "Directly");
    direct.work(MEMBER1).delete();
    direct.wait_for_health([]);
    for job in [&mut graceful, &mut direct] {
        job.place(MEMBER2, fleet.member(MEMBER2), active());
        job.template.wait_for("/status/active", 1);
        assert_unfinished(job);
        // The task ends first, and the failed copy's Work outlives it for a moment.
        job.binding.update(|binding| binding["spec"]["gracefulEvictionTasks"] = json!([]));
        job.member(MEMBER2).set_status(completed());
        job.template.wait_for("/status/succeeded", 1);
    }
    graceful.work(MEMBER1).delete();
    for job in [&graceful, &direct] {
        job.template.wait_for_condition("Complete", "True");
    }

    fleet.assert_settled();
    assert_unfinished(&stranded);
    assert!(fleet.writes().iter().all(|write| write.code != Some(422)), "a write was refused as invalid");
}

/// Karmada fails over only the kinds for which it has a health hook of its own, and it has none for Jobs.
#[test]
fn a_failed_job_with_no_script_is_unhealthy_and_ends_failed_even_with_failover() {
    let fleet = Fleet::lease();
    let job = fleet.propagate(&job("hookless"), [failed(), active()]);
    job.enable_failover();
    let _vitals = fleet.vitals().replacing_both().start();

    job.template.wait_for_condition("Failed", "True");
    job.wait_for_health([UNHEALTHY, HEALTHY]);
    fleet.assert_settled();
}

#[test]
fn a_cluster_with_no_work_yet_is_an_item_with_no_status_and_keeps_a_job_from_completing() {
    let fleet = Fleet::lease();
    let mut job = fleet.propagate(&job("early"), [completed()]);
    let mut web = fleet.propagate(&WIDGET.named("web"), [ready(1)]);
    for workload in [&job, &web] {
        workload.binding.update(|binding| binding["spec"]["clusters"] = json!([{"name": MEMBER1}, {"name": MEMBER2}]));
    }
    fleet.customize(scripts(WIDGET).aggregate(
        "template.status = {}
         for _, item in ipairs(items) do template.status[item.clusterName] = item.status ~= nil end",
    ));
    let _vitals = fleet.vitals().replacing_both().start();

    job.template.wait_for("/status/succeeded", 1);
    assert_unfinished(&job);
    web.template.wait_for("/status", json!({MEMBER1: true, MEMBER2: false}));
    assert_eq!(web.health(), [HEALTHY], "the binding has an item for each Work, as under Karmada");

    job.place(MEMBER2, fleet.member(MEMBER2), completed());
    web.place(MEMBER2, fleet.member(MEMBER2), ready(1));
    job.template.wait_for_condition("Complete", "True");
    assert_eq!(job.template.at("/status/succeeded"), 2);
    web.template.wait_for("/status", json!({MEMBER1: true, MEMBER2: true}));
    fleet.assert_settled();
}
