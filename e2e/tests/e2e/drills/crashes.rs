//! Pods that crash after a finished rollout, and whether the copy is then moved.

use super::*;

#[test]
fn a_crash_is_degraded_with_its_cause_and_moves_only_where_another_cluster_does_better() {
    let fleet = fleet_with_policies();
    let drill = Drill::in_both_members(&fleet);
    let _vitals = drill.start_vitals();
    drill.side_by_side(&[
        a_crash_loop_in_one_cluster_moves_and_is_healthy_once_it_ends,
        an_oom_kill_names_the_memory_limit,
        a_failure_in_every_cluster_moves_nothing_until_one_recovers,
        one_crashing_pod_of_four_does_not_move_the_rest,
        commands::wait_fails_with_the_cause_and_explain_names_the_pods,
        commands::judge_names_causes_from_what_kubectl_prints,
    ]);
}

fn a_crash_loop_in_one_cluster_moves_and_is_healthy_once_it_ends(drill: &Drill) {
    let app = drill.roll_out(&deployment("crashing", 2, "v1"));
    drill.kubelet(MEMBER2).behave(app.name(), Behaviour::Crash);
    app.wait_for(MEMBER2, CRASHED);
    assert_eq!(app.health(), [HEALTHY, UNHEALTHY]);

    drill.kubelet(MEMBER2).behave(app.name(), Behaviour::Sound);
    app.wait_until_healthy();
}

fn an_oom_kill_names_the_memory_limit(drill: &Drill) {
    let app = drill.roll_out(&deployment("hungry", 2, "v1"));
    drill.kubelet(MEMBER1).behave(app.name(), Behaviour::OutOfMemory);
    app.wait_for(MEMBER1, Expected::down("OOMKilled", &[CONTAINER, MEMORY_LIMIT]));
    assert_eq!(app.health(), [UNHEALTHY, HEALTHY]);
}

fn a_failure_in_every_cluster_moves_nothing_until_one_recovers(drill: &Drill) {
    let app = drill.roll_out(&deployment("dependent", 1, "v1"));
    let history = app.binding.history();
    for member in [MEMBER1, MEMBER2] {
        drill.kubelet(member).behave(app.name(), Behaviour::Crash);
    }
    for member in [MEMBER1, MEMBER2] {
        app.wait_for(member, Expected { health: UNKNOWN, ..CRASHED });
    }
    for copy in 0..2 {
        let told = history.values(&format!("/status/aggregatedStatus/{copy}/health"));
        assert_eq!(told, [HEALTHY, UNKNOWN]);
    }

    drill.kubelet(MEMBER1).behave(app.name(), Behaviour::Sound);
    app.wait_for_health([HEALTHY, UNHEALTHY]);
}

fn one_crashing_pod_of_four_does_not_move_the_rest(drill: &Drill) {
    let app = drill.roll_out(&stateful_set("quorum", 4, "v1"));
    drill.kubelet(MEMBER2).behave("quorum-3", Behaviour::Crash);
    app.wait_for(MEMBER2, Expected::still_serving(CRASHED.reason, CRASHED.words));
}
