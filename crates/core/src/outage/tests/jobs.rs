//! Jobs and `CronJob`s.

use super::*;

const RUN: (&str, &str) = ("Job", "run");

fn job(name: &str, created: i64, status: Value) -> Value {
    let mut job = object("batch/v1", "Job", name, Some(("CronJob", "nightly")));
    job["metadata"]["creationTimestamp"] = json!(at(created));
    job["status"] = status;
    job
}

fn ended(how: &str) -> Value {
    json!({"failed": 1, "conditions": [{"type": how, "status": "True", "reason": "DeadlineExceeded", "message": "too slow"}]})
}

fn failed_pod(owner: (&str, &str)) -> Value {
    let mut failed = pod("a", owner, json!({"terminated": {"exitCode": 3, "reason": "Error"}}));
    failed["status"]["phase"] = "Failed".into();
    failed
}

fn running_job(ready: i64) -> Scene {
    Scene::new(job("run", 0, json!({"active": 1, "ready": ready})), State::Progressing)
}

impl Scene {
    fn schedule(&mut self, last_start: i64, last_success: Option<i64>, is_active: bool) {
        let active = if is_active { json!([{}]) } else { json!([]) };
        self.object["status"] =
            json!({"lastScheduleTime": at(last_start), "lastSuccessfulTime": last_success.map(at), "active": active});
    }
}

fn cron_job() -> Scene {
    Scene::new(object("batch/v1", "CronJob", "nightly", None), State::Healthy)
}

#[test]
fn a_job_that_runs_is_never_read_and_has_no_deadline() {
    let mut scene = running_job(1);
    scene.waits.progress_deadline = Some(Duration::from_mins(1));
    assert_eq!([scene.after(0), scene.after(86_400)].map(|it| (it.state, it.serving)), [(State::Progressing, true); 2]);
    assert_eq!(scene.reads, 0);
}

#[test]
fn a_job_that_retries_is_progressing_and_says_why() {
    for retry in [failed_pod(RUN), crashing("a", RUN, 5)] {
        let mut scene = running_job(0);
        scene.around = vec![retry];
        scene.after(0);
        let verdict = scene.after(3600);
        assert_eq!(verdict.state, State::Progressing);
        assert!(verdict.message.starts_with("container app crashes: it exits with code"), "{verdict:?}");
    }
}

#[test]
fn a_job_is_degraded_by_a_stuck_pod_by_more_crashes_than_its_retries_or_by_never_having_a_pod() {
    for (around, reason) in
        [(pod("a", RUN, pulling()), "ImagePullBackOff"), (crashing("a", RUN, 6), "CrashLoopBackOff")]
    {
        let mut scene = running_job(0);
        scene.around = vec![around];
        assert_eq!(scene.fails_after(60).reason, reason);
    }
    let mut scene = Scene::new(job("run", 0, json!({})), State::Progressing);
    scene.around = vec![warning(&scene.object, "FailedCreate", "exceeded quota", 0)];
    assert_eq!(said(&scene.fails_after(600)), ("FailedCreate", "exceeded quota", false));
}

#[test]
fn a_job_that_is_paused_or_pulls_a_large_image_or_has_just_been_resumed_has_not_failed() {
    let mut paused = Scene::new(job("run", 0, json!({})), State::Progressing);
    paused.object["spec"] = json!({"parallelism": 0});
    let mut pending = pod("a", RUN, waiting("ContainerCreating", ""));
    pending["status"]["phase"] = "Pending".into();
    let mut pulling = running_job(0);
    pulling.around = vec![pending];
    for mut scene in [paused, pulling] {
        assert_eq!([scene.after(0), scene.after(3600)].map(|verdict| verdict.state), [State::Progressing; 2]);
    }

    let mut resumed = Scene::new(job("run", 0, json!({"startTime": at(7200)})), State::Progressing);
    resumed.believes_member = true;
    assert_eq!(resumed.after(7201).state, State::Progressing);
}

#[test]
fn a_job_may_use_all_the_retries_that_it_asks_for() {
    let mut scene = running_job(0);
    scene.object["spec"] = json!({"backoffLimit": 20});
    scene.around = vec![crashing("a", RUN, 15)];
    assert_eq!([scene.after(0), scene.after(3600)].map(|verdict| verdict.state), [State::Progressing; 2]);

    // Between two pods, it has none for up to six minutes.
    scene.around = vec![failed_pod(RUN)];
    for failed in 1..20 {
        scene.object["status"] = json!({"failed": failed});
        assert_eq!([scene.after(1), scene.after(360)].map(|verdict| verdict.state), [State::Progressing; 2]);
    }
}

#[test]
fn a_cron_job_whose_pod_never_starts_or_whose_retry_is_refused_is_degraded_at_the_deadline() {
    let mut unmounted = pod("a", RUN, waiting("ContainerCreating", ""));
    unmounted["status"]["phase"] = "Pending".into();
    let retried = job("run", 0, json!({"failed": 1}));
    for (around, reason) in [
        (
            vec![
                warning(&unmounted, "FailedMount", "no secret", 0),
                unmounted,
                job("run", 0, json!({"active": 1, "ready": 0})),
            ],
            "FailedMount",
        ),
        (vec![warning(&retried, "FailedCreate", "exceeded quota", 0), failed_pod(RUN), retried], "FailedCreate"),
    ] {
        let mut scene = cron_job();
        scene.schedule(0, None, true);
        scene.around = around;
        assert_eq!(scene.fails_after(600).reason, reason);
    }
}

#[test]
fn a_run_that_is_replaced_before_it_succeeds_has_failed() {
    let mut scene = cron_job();
    scene.object["spec"] = json!({"concurrencyPolicy": "Replace"});
    let mut states = Vec::new();
    for (start, last_success) in [(0, None), (300, Some(290)), (600, Some(290)), (900, Some(290)), (1200, Some(1190))] {
        scene.schedule(start, last_success, true);
        states.push(scene.after(300).state);
    }
    assert_eq!(states, [State::Healthy, State::Healthy, State::Degraded, State::Degraded, State::Healthy]);
}

#[test]
fn a_failed_job_keeps_its_pods_cause_and_is_then_left_alone() {
    let mut scene = Scene::new(job("run", 0, ended("Failed")), State::Degraded);
    scene.ruled = Verdict::new(State::Degraded, "BackoffLimitExceeded", "no retry is left");
    scene.around = vec![failed_pod(RUN)];
    let expected = ("BackoffLimitExceeded", "no retry is left; container app crashes: it exits with code 3", false);
    assert_eq!([said(&scene.after(0)), said(&scene.after(3600))], [expected; 2]);
    assert_eq!(scene.reads, 1);
}

#[test]
fn a_cron_job_that_never_succeeds_is_degraded_and_a_new_run_is_no_recovery() {
    let mut scene = cron_job();
    assert_eq!((scene.after(0).state, scene.reads), (State::Healthy, 0));
    scene.schedule(0, None, false);
    scene.around = vec![job("run", 0, ended("Failed")), failed_pod(RUN)];
    let failed = scene.after(30);
    assert_eq!(said(&failed).1, "its last Job failed: container app crashes: it exits with code 3");

    scene.schedule(60, None, true);
    scene.around = vec![job("next", 60, json!({"active": 1, "ready": 1}))];
    assert_eq!((scene.after(31), failed.state), (failed, State::Degraded));
    scene.schedule(60, Some(90), false);
    assert_eq!(scene.after(30).state, State::Healthy);
}

#[test]
fn a_cron_job_whose_jobs_cannot_start_is_degraded_even_if_each_replaces_the_last() {
    let mut scene = cron_job();
    let mut states = Vec::new();
    for (name, start) in [("first", 0), ("second", 40), ("third", 80)] {
        scene.schedule(start, Some(-60), true);
        scene.around = vec![
            job(name, start, json!({"active": 1, "ready": 0})),
            pod(&format!("{name}-x"), ("Job", name), pulling()),
        ];
        states.push(scene.after(40).state);
    }
    assert_eq!(states, [State::Progressing, State::Progressing, State::Degraded]);
    scene.around = vec![job("third", 80, json!({"active": 1, "ready": 1}))];
    assert_eq!(scene.after(10).state, State::Healthy, "the Job that was stuck runs");
}

#[test]
fn a_cron_job_is_as_its_last_finished_job_whatever_lingers_from_before() {
    let mut scene = cron_job();
    scene.schedule(120, Some(90), true);
    scene.around = vec![
        job("run", -60, json!({"active": 1, "ready": 0})),
        pod("a", RUN, pulling()),
        job("failed", 0, ended("Failed")),
        job("good", 60, ended("Complete")),
        job("now", 120, json!({"active": 1, "ready": 1})),
    ];
    assert_eq!([scene.after(120), scene.after(600)].map(|verdict| verdict.state), [State::Healthy; 2]);
}

#[test]
fn a_cron_job_whose_jobs_vanish_as_they_finish_is_not_taken_to_have_failed() {
    let mut scene = cron_job();
    scene.object["spec"] = json!({"jobTemplate": {"spec": {"ttlSecondsAfterFinished": 0}}});
    scene.schedule(0, None, false);
    assert_eq!(scene.after(30).state, State::Unknown);
}
