//! Runs of a `CronJob` that get no Job. The tests start on Friday 15 January 2027, at 08:00 UTC.

use super::*;
use crate::outage::schedule::NextRun;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;
const OVER_QUOTA: &str = r#"Error creating job: jobs.batch "report-30000060" is forbidden: exceeded quota: team"#;

/// One that is a week old, and whose last run began at the start of the test and succeeded.
fn cron_job(spec: Value) -> Scene {
    let mut cron_job = object("batch/v1", "CronJob", "report", None);
    cron_job["metadata"]["creationTimestamp"] = json!(at(-7 * DAY));
    cron_job["spec"] = spec;
    cron_job["status"] = json!({"lastScheduleTime": at(0), "lastSuccessfulTime": at(10)});
    Scene::new(cron_job, State::Healthy)
}

fn hourly() -> Scene {
    cron_job(json!({"schedule": "@hourly", "timeZone": "Etc/UTC"}))
}

impl Scene {
    fn refuse(&mut self, when: i64) {
        self.around = vec![warning(&self.object, "FailedCreate", OVER_QUOTA, when)];
    }

    fn edit_spec_at(&mut self, when: i64) {
        self.object["metadata"]["managedFields"] = json!([{"time": at(when), "fieldsV1": {"f:spec": {}}}]);
    }

    /// Checks that it is Healthy at this time, with nothing read and nothing stored.
    #[track_caller]
    fn is_left_alone_at(&mut self, time: i64) {
        assert_eq!(self.after(time - self.elapsed).state, State::Healthy);
        assert_eq!((self.reads, self.history.as_str()), (0, ""));
    }
}

#[test]
fn a_cron_job_whose_jobs_are_refused_is_degraded_until_one_is_created() {
    let mut scene = hourly();
    scene.is_left_alone_at(20);
    assert_eq!(scene.next_deadline, Some(Duration::from_secs(3700)), "no change of the object tells of the missed run");
    scene.refuse(HOUR);
    scene.after(3700);
    let failed = scene.fails_after(60);
    assert_eq!(said(&failed), ("FailedCreate", "Error creating job: a Job is forbidden: exceeded quota: team", false));

    scene.around.clear();
    scene.edit_spec_at(2 * HOUR);
    assert_eq!(scene.after(HOUR), failed, "neither an edit nor the Event's expiry is a recovery");
    scene.object["status"]["lastScheduleTime"] = json!(at(2 * HOUR));
    scene.object["status"]["active"] = json!([{}]);
    assert_eq!((scene.after(1).state, scene.history.as_str()), (State::Healthy, ""));
}

#[test]
fn one_look_finds_a_cron_job_that_has_never_had_a_job() {
    let mut scene = hourly();
    scene.object["status"] = json!({});
    scene.believes_member = true;
    scene.refuse(-60);
    assert_eq!(scene.after(0).state, State::Degraded);
}

/// This is also all that a member whose clock is behind can cause.
#[test]
fn an_overdue_run_with_no_refusal_of_its_own_is_unknown_and_never_degraded() {
    let mut scene = hourly();
    scene.refuse(5);
    assert_eq!([scene.after(HOUR + 120), scene.after(179)].map(|verdict| verdict.state), [State::Healthy; 2]);
    for verdict in [scene.after(1), scene.after(DAY)] {
        assert_eq!((verdict.state, verdict.reason.as_str()), (State::Unknown, "RunOverdue"));
    }
}

#[test]
fn a_run_that_is_rightly_left_out_is_not_missed() {
    let mut suspended = hourly();
    suspended.ruled = Verdict::new(State::Suspended, "", "");
    assert_eq!((suspended.after(DAY).state, suspended.reads), (State::Suspended, 0));

    let mut resumed_or_edited = hourly();
    resumed_or_edited.object["spec"]["startingDeadlineSeconds"] = json!(30);
    resumed_or_edited.edit_spec_at(DAY + 600);
    resumed_or_edited.is_left_alone_at(DAY + HOUR);

    let mut new = hourly();
    new.object["metadata"]["creationTimestamp"] = json!(at(DAY + 600));
    new.object["status"] = json!({});
    new.is_left_alone_at(DAY + HOUR);

    let mut long_run = cron_job(json!({"schedule": "@hourly", "concurrencyPolicy": "Forbid"}));
    long_run.object["status"] = json!({"lastScheduleTime": at(0), "active": [{}]});
    assert_eq!((long_run.after(DAY).state, long_run.history.as_str()), (State::Healthy, ""));
    long_run.reads = 0;
    long_run.object["status"] = json!({"lastScheduleTime": at(0), "lastSuccessfulTime": at(DAY + 600)});
    long_run.is_left_alone_at(DAY + HOUR);

    for never in ["0 0 31 2 *", "", "every day", "@every", "TZ=UTC"] {
        cron_job(json!({"schedule": never})).is_left_alone_at(1000 * DAY);
    }
}

#[test]
fn a_schedule_is_read_as_kubernetes_reads_it() {
    for (schedule, zone, due) in [
        ("*/5 * * * *", "UTC", 300),
        ("10/20 ? * * ?", "UTC", 600),
        ("@midnight", "UTC", 16 * HOUR),
        ("@every 1h30m", "", 5400),
        ("0 8 * * mon-fri", "UTC", 3 * DAY),
        // A day of the month or a weekday will do, unless either is any.
        ("0 8 16 * 1", "UTC", DAY),
        ("0 8 */1 * 1", "UTC", 3 * DAY),
        ("0 8 16,* * 1", "UTC", 3 * DAY),
        ("0 8 * * 1/2", "UTC", 3 * DAY),
        ("0 9 * * *", "Asia/Tokyo", 16 * HOUR),
        ("CRON_TZ=Asia/Tokyo 0 9 * * *", "", 16 * HOUR),
        // Berlin has no 02:30 on 28 March.
        ("30 2 28,29 3 *", "Europe/Berlin", 72 * DAY + 16 * HOUR + 1800),
        // The last run was at 17:00 in Tokyo, and is at that time in no zone with another offset.
        ("0 17 * * *", "", DAY),
        ("0 17 * * *", "Mars/Olympus_Mons", DAY),
        ("0 8 * * 1-5", "", 3 * DAY),
        // It may have been the last run of the day.
        ("0 8-17 * * *", "", 15 * HOUR),
    ] {
        let scene = cron_job(json!({"schedule": schedule, "timeZone": zone}));
        assert_eq!(NextRun::of(&scene.object).map(|next| next.surely_due()), Some(at(due)), "{schedule} in {zone}");
    }
}

#[test]
fn a_member_in_another_time_zone_is_left_alone_until_its_own_run_is_overdue() {
    let mut scene = cron_job(json!({"schedule": "0 17 * * *"}));
    scene.is_left_alone_at(10 * HOUR);
    scene.is_left_alone_at(DAY + 119);
    scene.refuse(DAY);
    scene.after(1);
    assert_eq!(scene.fails_after(60).reason, "FailedCreate");

    // After an edit, the last run says nothing of the zone.
    let mut edited = cron_job(json!({"schedule": "0 9 * * *"}));
    edited.edit_spec_at(4 * HOUR);
    edited.is_left_alone_at(DAY + 3 * HOUR);
}
