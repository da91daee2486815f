//! Waits keep their length, whatever the pods, a node's clock or a restart of Vitals do.

use jiff::SignedDuration;

use super::*;

#[test]
fn neither_a_flapping_pod_nor_a_skewed_clock_unsettles_a_verdict() {
    let fleet = fleet_with_policies();
    let drill = Drill::in_both_members(&fleet);
    // A crash loop ends after twice this with no crash, which is far longer than a flapping pod stays up.
    drill.set_wait(STATEFUL_SET, "degradedAfter", Duration::from_secs(5));
    drill.kubelet(MEMBER2).skew_clock(SignedDuration::from_hours(-1));
    let _vitals = drill.start_vitals();
    drill.side_by_side(&[
        |drill| a_flapping_crash_loop_keeps_one_verdict(drill, "flapping", MEMBER1),
        |drill| a_flapping_crash_loop_keeps_one_verdict(drill, "lagging", MEMBER2),
        a_clock_that_is_behind_does_not_shorten_the_wait_for_an_image,
        a_clock_that_is_behind_does_not_shorten_the_wait_for_a_replacement,
    ]);
}

fn a_flapping_crash_loop_keeps_one_verdict(drill: &Drill, name: &str, member: &str) {
    let app = drill.roll_out(&stateful_set(name, 1, "v1"));
    drill.kubelet(member).behave(app.name(), Behaviour::Flap);
    let verdict = app.wait_for(member, CRASHED);

    let copy = app.member(member).history();
    let restarts = app.restarts(member);
    eventually("four more crashes", || app.restarts(member) >= restarts + 4);
    assert!(copy.values("/status/availableReplicas").contains(&json!(1)), "the pod was Ready in between");
    assert_eq!(app.verdicts_from(&verdict, member), [verdict]);
}

fn a_clock_that_is_behind_does_not_shorten_the_wait_for_an_image(drill: &Drill) {
    drill.kubelet(MEMBER1).behave("unmirrored", Behaviour::Sound);
    let start = Timestamp::now();
    let app = drill.deploy(&deployment("unmirrored", 1, "missing"));
    app.wait_for(MEMBER2, NO_IMAGE).assert_waited(start, WAIT);
}

fn a_clock_that_is_behind_does_not_shorten_the_wait_for_a_replacement(drill: &Drill) {
    let app = drill.roll_out(&deployment("replaced", 1, "v1"));
    let start = Timestamp::now();
    drill.kubelet(MEMBER2).behave(app.name(), Behaviour::Slow);
    drill.kubelet(MEMBER2).evict(&name_of(&app.pods(MEMBER2)[0]));
    app.wait_for(MEMBER2, Expected::down("NoPodAvailable", &[])).assert_waited(start, 5 * WAIT);
}

#[test]
fn a_restart_of_vitals_in_the_middle_of_a_wait_resets_no_clock() {
    const LONG_WAIT: Duration = Duration::from_secs(20);
    let fleet = fleet_with_policies();
    let drill = Drill::in_one_member(&fleet);
    drill.set_wait(STATEFUL_SET, "degradedAfter", LONG_WAIT);
    let vitals = drill.start_vitals();
    let failed = drill.deploy(&deployment("failed", 1, "missing"));
    let failing = drill.deploy(&stateful_set("failing", 1, "missing"));
    failing.wait_for(MEMBER1, NO_IMAGE.while_waiting());
    let wait_is_over = Timestamp::now() + LONG_WAIT;
    let verdict = failed.wait_for(MEMBER1, NO_IMAGE);
    vitals.stop();

    eventually("the wait to run out", || {
        assert_eq!(failing.verdict(MEMBER1).state, PROGRESSING, "Vitals stopped in the middle of the wait");
        Timestamp::now() > wait_is_over
    });
    let _vitals = drill.start_vitals();
    let restarted = Timestamp::now();
    let since = failing.wait_for(MEMBER1, NO_IMAGE).since.unwrap();
    assert!(since < restarted + LONG_WAIT * 3 / 4, "the wait began again at {restarted}, and ended at {since}");
    assert_eq!(failed.verdicts_from(&verdict, MEMBER1), [verdict]);
}
