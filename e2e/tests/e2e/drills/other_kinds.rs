//! Kinds that have no pods of their own: `CronJobs`, autoscalers, and a custom resource that owns a Deployment.

use super::*;

/// When a `CronJob`'s first and second runs were due, before now.
const FIRST_RUN: Duration = Duration::from_mins(20);
const SECOND_RUN: Duration = Duration::from_mins(10);

#[test]
fn a_cron_job_an_autoscaler_and_a_custom_resource_each_name_what_is_wrong_beneath_them() {
    let fleet = fleet_with_policies();
    let drill = Drill::in_one_member(&fleet);
    let _vitals = drill.start_vitals();
    drill.side_by_side(&[
        a_cron_job_that_never_succeeded_is_degraded_until_a_run_does,
        a_cron_job_whose_jobs_pile_up_unable_to_start_is_degraded,
        a_cron_job_whose_jobs_are_refused_is_degraded_until_one_is_created,
        an_autoscaler_with_no_metrics_is_progressing_at_first,
        a_custom_resource_gets_its_cause_from_the_pods_that_it_owns,
    ]);
}

fn a_cron_job_that_never_succeeded_is_degraded_until_a_run_does(drill: &Drill) {
    let app = drill.roll_out(&cron_job("report", "crash"));
    start_first_run(&app);
    let verdict = app.wait_for(MEMBER1, Expected::down("LastRunFailed", CRASHED.words));

    drill.kubelet(MEMBER1).behave(app.name(), Behaviour::Slow);
    start_second_run(&app);
    eventually_eq(|| app.pods(MEMBER1).len(), 2);
    stays("a new run is no recovery", 2 * WAIT, || app.verdict(MEMBER1) == verdict);

    drill.kubelet(MEMBER1).behave(app.name(), Behaviour::Sound);
    app.wait_until_healthy();
}

fn a_cron_job_whose_jobs_pile_up_unable_to_start_is_degraded(drill: &Drill) {
    let app = drill.roll_out(&cron_job("backup", "missing"));
    start_first_run(&app);
    let verdict = app.wait_for(MEMBER1, NO_IMAGE);

    start_second_run(&app);
    eventually_eq(|| app.pods(MEMBER1).len(), 2);
    stays("a second stuck run changes nothing", 2 * WAIT, || app.verdict(MEMBER1) == verdict);
}

fn a_cron_job_whose_jobs_are_refused_is_degraded_until_one_is_created(drill: &Drill) {
    let mut template = cron_job("refused", "slow");
    template["spec"]["schedule"] = json!("@every 2s");
    template["spec"]["concurrencyPolicy"] = json!("Forbid");
    let app = drill.deploy_with_no_room_for("count/jobs.batch", template);
    let verdict = app.wait_for(MEMBER1, Expected::down("FailedCreate", &["exceeded quota"]));
    assert!(!verdict.message.contains("refused-"), "a Job is named in {verdict:?}");

    drill.fleet.member(MEMBER1).apply(&quota("refused", "count/jobs.batch", 1));
    app.wait_until_healthy();
}

/// The member serves no metrics API, so the real controller gets no metrics.
fn an_autoscaler_with_no_metrics_is_progressing_at_first(drill: &Drill) {
    drill.fleet.member(MEMBER1).apply(&deployment("elastic", 1, "v1")).wait_for("/status/availableReplicas", 1);
    let mut autoscaler = Kind::new("autoscaling/v2", "HorizontalPodAutoscaler").named("scaler");
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "elastic"});
    autoscaler["spec"] = json!({"scaleTargetRef": target, "maxReplicas": 3});
    let start = Timestamp::now();
    let app = drill.deploy(&autoscaler);

    let no_metrics = Expected::still_serving("FailedGetResourceMetric", &["unable to get metrics"]);
    app.wait_for(MEMBER1, no_metrics.while_waiting());
    app.wait_for(MEMBER1, no_metrics).assert_waited(start, 5 * WAIT);
}

fn a_custom_resource_gets_its_cause_from_the_pods_that_it_owns(drill: &Drill) {
    let app = drill.deploy(&WIDGET.named("cache"));
    let copy = app.member(MEMBER1);
    let mut owned = deployment("cache-server", 1, "missing");
    owned["metadata"]["ownerReferences"] = json!([{
        "apiVersion": WIDGET.api_version,
        "kind": WIDGET.name,
        "name": copy.name(),
        "uid": copy.at("/metadata/uid"),
        "controller": true,
    }]);
    drill.fleet.member(MEMBER1).apply(&owned);
    copy.set_status(json!({"phase": "Pending"}));

    app.wait_for(MEMBER1, NO_IMAGE.while_waiting());
    stays("its pods decide no state", 2 * WAIT, || app.verdict(MEMBER1) == NO_IMAGE.while_waiting());
}

/// One whose next run is nearly a day away, and whose Jobs fail with their first pod.
fn cron_job(name: &str, tag: &str) -> Value {
    let mut run = job(name, "Never", tag)["spec"].take();
    run["backoffLimit"] = json!(0);
    let mut cron_job = Kind::new("batch/v1", "CronJob").named(name);
    cron_job["spec"] = json!({"schedule": daily_at(Timestamp::now() - FIRST_RUN), "jobTemplate": {"spec": run}});
    cron_job
}

/// A schedule fires once a minute at most. But the controller starts a run at once if it finds that it missed one.
fn start_first_run(app: &App) {
    let before = format!("{:.0}", Timestamp::now() - Duration::from_hours(1));
    // With no active Job, this status would tell of a run that failed. The controller drops the one that is made up.
    let made_up = json!({"apiVersion": "batch/v1", "kind": "Job", "namespace": "default", "name": "gone", "uid": "0"});
    app.member(MEMBER1).set_status(json!({"lastScheduleTime": before, "active": [made_up]}));
}

fn start_second_run(app: &App) {
    let copy = app.member(MEMBER1);
    copy.update(|cron_job| cron_job["spec"]["schedule"] = json!(daily_at(Timestamp::now() - SECOND_RUN)));
    // A new schedule only sets the controller's timer. Any other change has it look now.
    copy.update(|cron_job| cron_job["metadata"]["annotations"]["example.com/run"] = json!("second"));
}

fn daily_at(time: Timestamp) -> String {
    time.strftime("%-M %-H * * *").to_string()
}
