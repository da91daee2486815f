//! `wait` for a Job that is deleted or loses its binding.

use super::*;
use crate::policies::wait_for_state;

/// The status of a Job that has succeeded, and of one that has failed.
fn job_endings() -> [Value; 2] {
    let time = "2026-01-01T00:00:00Z";
    let ended = |types: [&str; 2]| {
        let conditions = types.map(|name| json!({"type": name, "status": "True", "lastTransitionTime": time}));
        json!({"startTime": time, "conditions": conditions})
    };
    let mut succeeded = ended(["SuccessCriteriaMet", "Complete"]);
    succeeded["completionTime"] = json!(time);
    [succeeded, ended(["FailureTarget", "Failed"])]
}

/// A Job's name and its last status before it is deleted, with the exit code and the words of a wait for it.
fn deleted_jobs() -> [(&'static str, Value, i32, &'static str); 3] {
    let [succeeded, failed] = job_endings();
    [
        ("succeeds", succeeded, 0, "it succeeded, and has been deleted"),
        ("fails", failed, 1, "it failed, and has been deleted"),
        ("runs", json!({"startTime": "2026-01-01T00:00:00Z"}), 2, "runs was deleted"),
    ]
}

fn job_with_ttl(name: &str) -> Value {
    let mut template = Kind::new("batch/v1", "Job").named(name);
    let pod = json!({"restartPolicy": "Never", "containers": [{"name": "main", "image": "migrate:1"}]});
    template["spec"] = json!({"ttlSecondsAfterFinished": 0, "template": {"spec": pod}});
    template
}

/// Gives a Job that is waited for its last status, and deletes it at once.
fn end_job(fleet: &Fleet, job: &Workload, name: &'static str, status: Value) {
    let its_watch = || Requests::verb(Verb::Watch).to("jobs").matching(move |watch| watch.uri.contains(name));
    eventually("the Job to be watched", || !fleet.control_plane().proxy().requests(its_watch()).is_empty());
    job.template.set_status(status);
    job.template.delete();
}

#[test]
fn a_job_that_is_deleted_as_soon_as_it_has_ended_counts_as_that_end() {
    let fleet = Fleet::lease();
    for (name, status, exit_code, words) in deleted_jobs() {
        let job = fleet.propagate(&job_with_ttl(name), [Value::Null]);
        let waiting = start(&fleet, &format!("wait job/{name}"), "Progressing");
        end_job(&fleet, &job, name, status);
        ends(&waiting, exit_code, &[words]);
    }
}

#[test]
fn a_job_that_is_deleted_passes_the_application_that_requires_it_only_by_success() {
    let fleet = Fleet::lease();
    for (name, status, exit_code, words) in deleted_jobs() {
        let web = fleet.propagate(&of_app(CERTIFICATE.named(name), name), [issued()]);
        let job = fleet.propagate(&job_with_ttl(name), [Value::Null]);
        job.require_by(&web);
        let waiting = start(&fleet, &format!("wait --app {name}"), "Progressing");
        end_job(&fleet, &job, name, status);
        ends(&waiting, exit_code, &[words]);
    }
}

#[test]
fn a_required_job_that_loses_its_binding_is_waited_for_until_it_has_ended() {
    let fleet = Fleet::lease();
    let [succeeded, failed] = job_endings();
    for (name, status, exit_code, words) in [
        ("succeeds", succeeded, 0, "it succeeded, and has lost its binding"),
        ("fails", failed, 1, "it failed, and has lost its binding"),
    ] {
        let web = fleet.propagate(&of_app(CERTIFICATE.named(name), name), [issued()]);
        let job = fleet.propagate(&job_with_ttl(name), [Value::Null]);
        job.require_by(&web);
        let waiting = start(&fleet, &format!("wait --app {name}"), "Progressing");
        job.binding.delete();
        says(&waiting, "it lost its binding before it was seen to succeed");
        job.template.set_status(status);
        ends(&waiting, exit_code, &[words]);
    }
}

#[test]
fn an_unreadable_job_that_was_deleted_before_the_wait_is_passed_over_once_its_binding_has_gone() {
    let fleet = fleet_with_policies();
    let web = fleet.propagate(&of_app(CERTIFICATE.named("web"), "shop"), [issued()]);
    let job = fleet.propagate(&of_app(job_with_ttl("hook"), "shop"), [Value::Null]);
    fleet.enact(Policy::new("all", &[CERTIFICATE, Kind::new("batch/v1", "Job")]));
    let _vitals = fleet.vitals().start();
    wait_for_state(&web.binding, "Healthy");
    wait_for_state(&job.binding, "Progressing");
    job.binding.update(|binding| binding["metadata"]["finalizers"] = json!(["example.com/lingers"]));
    job.binding.delete();
    job.template.delete();
    let _fault = fleet.control_plane().proxy().inject(Requests::all().to("jobs"), Fault::Status(403));
    let waiting = start(&fleet, "wait --app shop", "job.batch/hook");
    job.binding.update(|binding| binding["metadata"]["finalizers"] = json!([]));
    ends(&waiting, 0, &["no longer belongs to the application"]);
}

#[test]
fn a_deleted_job_passes_a_stage_only_if_it_was_last_seen_there() {
    let fleet = Fleet::lease();
    let [succeeded, _] = job_endings();
    let begin = |name| {
        let job = fleet.propagate(&of_app(job_with_ttl(name), name), [Value::Null, Value::Null]);
        (job, start(&fleet, &format!("wait --app {name} --cluster member1"), "Progressing"))
    };
    let (job, waiting) = begin("stays");
    end_job(&fleet, &job, "stays", succeeded.clone());
    ends(&waiting, 0, &["it succeeded, and has been deleted"]);

    let (job, waiting) = begin("leaves");
    job.binding.update(|binding| binding["spec"]["clusters"] = json!([{"name": MEMBER2}]));
    job.work(MEMBER1).delete();
    says(&waiting, "not scheduled to member1");
    end_job(&fleet, &job, "leaves", succeeded);
    ends(&waiting, 2, &["was not seen to succeed in the chosen clusters"]);
}
