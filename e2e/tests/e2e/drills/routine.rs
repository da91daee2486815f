//! What happens every day, and must neither page anyone nor move anything.

use super::*;

/// Long enough for the shortest wait to have run out, had one begun.
const PAST_THE_WAIT: Duration = WAIT.saturating_mul(2);
/// The same for the longest wait short of the progress deadline.
const PAST_EVERY_WAIT: Duration = WAIT.saturating_mul(6);

#[test]
fn routine_changes_and_passing_faults_are_never_degraded() {
    let fleet = fleet_with_policies();
    let drill = Drill::in_one_member(&fleet);
    // For faults that are harmless only because they pass, so that a busy machine cannot make them last too long.
    drill.set_wait(STATEFUL_SET, "degradedAfter", Duration::from_secs(30));
    let _vitals = drill.start_vitals();
    drill.side_by_side(&[
        a_slow_rolling_update,
        a_slow_scale_up,
        a_slow_scale_up_from_zero,
        an_evicted_pod,
        the_eviction_of_the_only_pod,
        an_image_pull_that_succeeds_on_its_second_try,
        a_job_that_retries_in_its_pod,
        a_job_that_retries_with_a_new_pod,
        a_fix_applied_over_a_failed_rollout,
    ]);
}

fn a_slow_rolling_update(drill: &Drill) {
    let app = drill.roll_out(&deployment("rolling", 3, "v1"));
    app.set_tag("slow");
    let mut started = Vec::new();
    for _ in 0..3 {
        let new_pod = eventually_some("the next pod", || {
            let is_new = |pod: &&Value| pod["spec"]["containers"][0]["image"] == image("slow");
            app.pods(MEMBER1).iter().filter(is_new).map(name_of).find(|name| !started.contains(name))
        });
        app.stays_progressing(PAST_THE_WAIT);
        assert_eq!(app.verdict(MEMBER1).serving, Some(true));
        drill.kubelet(MEMBER1).behave(&new_pod, Behaviour::Sound);
        started.push(new_pod);
    }
    app.assert_ends_well_with_no_alarm();
}

fn a_slow_scale_up(drill: &Drill) {
    let app = drill.roll_out(&deployment("growing", 1, "v1"));
    drill.kubelet(MEMBER1).behave(app.name(), Behaviour::Slow);
    app.scale(5);
    app.stays_progressing(PAST_EVERY_WAIT);
    assert_eq!(app.verdict(MEMBER1).serving, Some(true), "it has all that it had when it was last Healthy");
    let_it_finish(drill, &app);
}

fn a_slow_scale_up_from_zero(drill: &Drill) {
    let app = drill.roll_out(&deployment("waking", 0, "slow"));
    app.scale(2);
    app.stays_progressing(PAST_EVERY_WAIT);
    let_it_finish(drill, &app);
}

fn an_evicted_pod(drill: &Drill) {
    let app = drill.roll_out(&deployment("squeezed", 2, "v1"));
    evict_with_a_slow_replacement(drill, &app);
    app.stays_progressing(PAST_EVERY_WAIT);
    assert_eq!(app.verdict(MEMBER1).serving, Some(true));
    let_it_finish(drill, &app);
    assert!(app.pods(MEMBER1).iter().any(|pod| pod["status"]["reason"] == "Evicted"), "the evicted pod stays");
}

fn the_eviction_of_the_only_pod(drill: &Drill) {
    let app = drill.roll_out(&stateful_set("single", 1, "v1"));
    evict_with_a_slow_replacement(drill, &app);
    app.stays_progressing(PAST_THE_WAIT);
    assert_eq!(app.verdict(MEMBER1).serving, Some(false));
    let_it_finish(drill, &app);
}

fn an_image_pull_that_succeeds_on_its_second_try(drill: &Drill) {
    let app = drill.deploy(&stateful_set("unlucky", 1, "blip"));
    app.wait_for(MEMBER1, Expected::down("ImagePullBackOff", &[&image("blip")]).while_waiting());
    let_it_finish(drill, &app);
}

fn a_job_that_retries_in_its_pod(drill: &Drill) {
    let app = drill.deploy(&job("stubborn", "OnFailure", "retry"));
    eventually_eq(|| app.restarts(MEMBER1), 2);
    app.stays_progressing(PAST_THE_WAIT);
    let_it_finish(drill, &app);
}

fn a_job_that_retries_with_a_new_pod(drill: &Drill) {
    let app = drill.deploy(&job("persistent", "Never", "crash"));
    eventually("a pod to fail", || app.member(MEMBER1).at("/status/failed").is_number());
    drill.kubelet(MEMBER1).behave(app.name(), Behaviour::Slow);
    app.stays_progressing(PAST_THE_WAIT);
    let_it_finish(drill, &app);
}

fn a_fix_applied_over_a_failed_rollout(drill: &Drill) {
    let mut app = drill.roll_out(&deployment("mended", 2, "v1"));
    app.set_tag("crash");
    app.wait_for(MEMBER1, Expected::still_serving(CRASHED.reason, CRASHED.words));

    app.set_tag("slow");
    app.wait_for_state(PROGRESSING);
    app.forget_history();
    app.stays_progressing(PAST_THE_WAIT);
    assert_ne!(app.verdict(MEMBER1).reason, CRASHED.reason);
    let_it_finish(drill, &app);
}

fn evict_with_a_slow_replacement(drill: &Drill, app: &App) {
    drill.kubelet(MEMBER1).behave(app.name(), Behaviour::Slow);
    drill.kubelet(MEMBER1).evict(&name_of(&app.pods(MEMBER1)[0]));
}

#[track_caller]
fn let_it_finish(drill: &Drill, app: &App) {
    drill.kubelet(MEMBER1).behave(app.name(), Behaviour::Sound);
    app.assert_ends_well_with_no_alarm();
}
