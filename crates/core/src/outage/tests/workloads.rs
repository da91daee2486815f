//! The tables for workloads.

use super::*;

pub(super) const NEW: (&str, &str) = ("ReplicaSet", "web-new");
const OLD: (&str, &str) = ("ReplicaSet", "web-old");
const CRASHES: &str = "container app crashes: it exits with code 1";
const NO_IMAGE: &str = "container app cannot pull the image web:2: not found";

impl Scene {
    /// A workload that has been Healthy with so many pods.
    pub(super) fn healthy(kind: &str, replicas: i64) -> Self {
        let mut workload = object("apps/v1", kind, "web", None);
        workload["metadata"]["annotations"] = json!({"deployment.kubernetes.io/revision": "2"});
        workload["spec"] = json!({"replicas": replicas, "template": {"image": "web:1"}});
        let mut scene = Self::new(workload, State::Healthy);
        scene.counts(replicas, replicas, replicas);
        assert_eq!((scene.after(0).state, scene.reads), (State::Healthy, 0));
        scene
    }

    pub(super) fn counts(&mut self, existing: i64, updated: i64, available: i64) {
        let status = &mut self.object["status"];
        status["replicas"] = existing.into();
        status["updatedReplicas"] = updated.into();
        status["availableReplicas"] = available.into();
        let is_done = [existing, updated, available].iter().all(|count| self.object["spec"]["replicas"] == *count);
        self.ruled = Verdict::new(if is_done { State::Healthy } else { State::Progressing }, "", "by its counts");
    }

    /// These pods, under the Deployment's two `ReplicaSet`s.
    pub(super) fn pods(&mut self, pods: impl IntoIterator<Item = Value>) {
        let replica_sets = [(OLD, "1"), (NEW, "2")].map(|((kind, name), revision)| {
            let mut replica_set = object("apps/v1", kind, name, Some(("Deployment", "web")));
            replica_set["metadata"]["annotations"] = json!({"deployment.kubernetes.io/revision": revision});
            replica_set
        });
        self.around = pods.into_iter().chain(replica_sets).collect();
    }

    pub(super) fn edit(&mut self, image: &str) {
        self.object["spec"]["template"]["image"] = image.into();
    }
}

fn starting(name: &str) -> Value {
    pod(name, NEW, waiting("ContainerCreating", ""))
}

#[test]
fn a_crash_loop_names_its_cause_at_once_and_is_degraded_after_a_minute() {
    for (end, reason, message) in [
        ("Error", "CrashLoopBackOff", CRASHES),
        ("OOMKilled", "OOMKilled", "container app crashes: it runs out of memory, at its limit of 64Mi"),
        ("StartError", "CrashLoopBackOff", "container app crashes: its command cannot be run"),
    ] {
        let mut scene = Scene::healthy("Deployment", 2);
        scene.counts(2, 2, 0);
        scene.pods([restarted(crashing("a", NEW, 2), 2, end)]);
        assert_eq!(said(&scene.after(0)), (reason, message, false));
        assert_eq!(said(&scene.fails_after(60)), (reason, message, false));
        assert!(!scene.history.contains("hunter2"));
    }
}

#[test]
fn a_crash_loop_ends_once_its_pods_have_stayed_up_for_two_minutes() {
    let mut scene = Scene::healthy("Deployment", 1);
    scene.counts(1, 1, 0);
    scene.pods([crashing("a", NEW, 3)]);
    let failed = scene.fails_after(60);
    scene.counts(1, 1, 1);
    scene.pods([recovered("a", NEW, 4, 60)]);
    assert_eq!([scene.after(1), scene.after(100)], [failed.clone(), failed.clone()]);
    // This crash was too brief for the counts to show.
    scene.pods([recovered("a", NEW, 5, 160)]);
    assert_eq!([scene.after(10), scene.after(119)].map(|verdict| verdict.state), [State::Degraded; 2]);
    assert_eq!(scene.after(1).state, State::Healthy);
    let reads = scene.reads;
    scene.after(600);
    assert_eq!(scene.reads, reads);
}

#[test]
fn one_crash_is_no_loop() {
    let mut scene = Scene::healthy("Deployment", 2);
    for _ in 0..3 {
        scene.counts(2, 2, 1);
        scene.pods([crashing("a", NEW, 0)]);
        assert_eq!(scene.after(300).state, State::Progressing);
        scene.counts(2, 2, 2);
        assert_eq!(scene.after(5).state, State::Healthy);
    }
}

#[test]
fn a_long_rollout_in_which_every_pod_needs_a_second_try_is_no_failure() {
    for first_try in [|name: &str| pod(name, NEW, pulling()), |name: &str| crashing(name, NEW, 1)] {
        let mut scene = Scene::healthy("Deployment", 50);
        scene.edit("web:2");
        for updated in 1..50 {
            scene.counts(51, updated, 50);
            scene.pods([first_try(&format!("pod{updated}"))]);
            let verdict = scene.after(30);
            assert_eq!((verdict.state, verdict.serving), (State::Progressing, true));
        }
    }
}

#[test]
fn a_missing_image_is_degraded_and_serves_by_the_old_pods_whichever_way_the_kubelet_words_it() {
    let mut scene = Scene::healthy("Deployment", 3);
    scene.edit("web:2");
    scene.counts(4, 1, 3);
    scene.pods([pod("a", NEW, pulling())]);
    assert_eq!(said(&scene.fails_after(60)), ("ImagePullBackOff", NO_IMAGE, true));
    scene.pods([pod("a", NEW, waiting("ImagePullBackOff", "Back-off pulling image \"web:2\""))]);
    assert_eq!(said(&scene.after(900)), ("ImagePullBackOff", NO_IMAGE, true));
}

#[test]
fn why_a_pull_fails_is_taken_from_an_event_if_the_pod_does_not_say() {
    let mut scene = Scene::healthy("Deployment", 1);
    scene.counts(1, 1, 0);
    let stuck = pod("a", NEW, waiting("ImagePullBackOff", "Back-off pulling image \"web:2\""));
    scene.pods([warning(&stuck, "Failed", "Failed to pull image \"web:2\": manifest unknown", 0), stuck]);
    assert_eq!(scene.after(0).message, NO_IMAGE);
}

#[test]
fn a_pod_that_cannot_be_scheduled_gives_an_autoscaler_five_minutes_and_a_stalled_scale_up_serves() {
    let mut scene = Scene::healthy("Deployment", 2);
    scene.object["spec"]["replicas"] = 10.into();
    scene.counts(10, 10, 2);
    let mut pending = pod("a", NEW, json!({}));
    let message = "0/3 nodes are available: 3 Insufficient cpu.";
    pending["status"]["conditions"] =
        json!([{"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}]);
    scene.pods([pending]);
    let expected = "a pod cannot be scheduled: no node is available: Insufficient cpu.";
    assert_eq!(said(&scene.fails_after(300)), ("Unschedulable", expected, true));
}

#[test]
fn a_deadline_that_passes_does_not_replace_a_quotas_words() {
    let mut scene = Scene::healthy("Deployment", 2);
    scene.edit("web:2");
    scene.counts(2, 0, 2);
    let message = "pods \"web-new-x\" is forbidden: exceeded quota: small";
    let refusal = json!({"type": "ReplicaFailure", "status": "True", "reason": "FailedCreate", "message": message});
    scene.object["status"]["conditions"] = json!([refusal]);
    let failed = scene.fails_after(60);
    assert_eq!(said(&failed), ("FailedCreate", "a pod is forbidden: exceeded quota: small", true));
    scene.object["status"]["conditions"] =
        json!([refusal, {"type": "Progressing", "reason": "ProgressDeadlineExceeded"}]);
    scene.ruled = Verdict::new(State::Degraded, "ProgressDeadlineExceeded", "timed out");
    assert_eq!(scene.after(600), failed);
}

#[test]
fn an_event_gives_the_cause_and_decides_nothing_and_an_old_one_is_passed_over() {
    let mut scene = Scene::healthy("StatefulSet", 4);
    scene.counts(3, 3, 3);
    scene.around = vec![warning(&scene.object, "FailedCreate", "exceeded quota", -1800)];
    assert_eq!(scene.after(0).message, "by its counts");
    scene.around = vec![warning(&scene.object, "FailedCreate", "exceeded quota", 0)];
    assert_eq!(said(&scene.fails_after(600)), ("FailedCreate", "exceeded quota", true));
    scene.around.clear();
    assert_eq!(scene.after(3600).message, "exceeded quota");
}

#[test]
fn no_pod_available_takes_a_minute_or_five_while_a_replacement_starts() {
    let mut unready = pod("a", NEW, json!({"running": {"startedAt": at(-900)}}));
    unready["status"]["startTime"] = json!(at(-900));
    let probe = warning(&unready, "Unhealthy", "Readiness probe failed: token=hunter2", 0);
    for (pods, wait, message) in [
        (vec![unready.clone()], 60, "no pod is available"),
        (vec![unready.clone(), probe], 60, "a container fails its readiness probe"),
        (vec![unready, starting("b")], 300, "no pod is available"),
        (vec![crashing("b", NEW, 0)], 300, CRASHES),
        (vec![], 300, "no pod is available"),
    ] {
        let mut scene = Scene::healthy("Deployment", 2);
        scene.counts(2, 2, 0);
        scene.pods(pods);
        let failed = scene.fails_after(wait);
        assert_eq!((&*failed.message, failed.serving), (message, false));
        scene.pods([starting("c")]);
        assert_eq!(scene.after(1).state, State::Degraded, "a new pod is no recovery until it is available");
    }
}

#[test]
fn a_member_that_does_not_show_its_pods_costs_the_cause_and_some_minutes() {
    let mut scene = Scene::healthy("Deployment", 2);
    scene.counts(2, 2, 0);
    scene.unread = Some(Unread::Forbidden);
    let message = "no pod is available; the cause is not known, since Vitals may not list pods in the member";
    assert_eq!(said(&scene.fails_after(300)), ("NoPodAvailable", message, false));
}

#[test]
fn a_scale_up_from_zero_has_until_its_deadline() {
    let mut scene = Scene::healthy("Deployment", 0);
    scene.object["spec"]["replicas"] = 3.into();
    scene.object["spec"]["progressDeadlineSeconds"] = 900.into();
    scene.counts(3, 3, 0);
    scene.pods([starting("a")]);
    assert_eq!(said(&scene.fails_after(900)), ("ProgressDeadlineExceeded", "it has made no progress for 15m", false));
}

#[test]
fn progress_moves_the_deadline_and_scaling_ends_no_failure() {
    let mut scene = Scene::healthy("StatefulSet", 4);
    scene.edit("web:2");
    for updated in 1..4 {
        scene.counts(4, updated, 3);
        assert_eq!(scene.after(590).state, State::Progressing);
    }
    scene.fails_after(600);
    scene.object["spec"]["replicas"] = 6.into();
    for available in 3..6 {
        scene.counts(6, 5, available);
        assert_eq!(scene.after(1).state, State::Degraded);
    }
}

#[test]
fn a_fix_starts_afresh_whatever_the_failed_rollout_has_left() {
    let mut scene = Scene::healthy("Deployment", 2);
    scene.edit("web:2");
    scene.counts(3, 1, 2);
    scene.pods([pod("a", NEW, pulling())]);
    scene.fails_after(60);
    let timed_out =
        |time| json!([{"type": "Progressing", "reason": "ProgressDeadlineExceeded", "lastUpdateTime": at(time)}]);
    scene.object["status"]["conditions"] = timed_out(600);
    scene.ruled = Verdict::new(State::Degraded, "ProgressDeadlineExceeded", "timed out");
    scene.after(540);

    scene.edit("web:3");
    scene.pods([pod("a", OLD, pulling()), starting("b")]);
    assert_eq!([scene.after(0), scene.after(120)].map(|verdict| verdict.state), [State::Progressing; 2]);
    scene.object["status"]["conditions"] = timed_out(720);
    assert_eq!(scene.after(1).state, State::Degraded);
}

#[test]
fn pods_that_are_old_evicted_or_being_deleted_decide_nothing() {
    let mut evicted = crashing("b", NEW, 9);
    evicted["status"]["phase"] = "Failed".into();
    evicted["status"]["reason"] = "Evicted".into();
    let mut deleted = crashing("c", NEW, 9);
    deleted["metadata"]["deletionTimestamp"] = json!(at(0));
    let mut scene = Scene::healthy("Deployment", 4);
    scene.counts(5, 2, 3);
    scene.pods([crashing("a", OLD, 9), evicted, deleted]);
    assert_eq!([scene.after(0), scene.after(500)].map(|verdict| verdict.message), ["by its counts"; 2]);
}

#[test]
fn a_stateful_set_that_keeps_its_broken_pod_after_a_fix_names_it_at_the_deadline() {
    let mut scene = Scene::healthy("StatefulSet", 2);
    let mut broken = pod("web-1", ("StatefulSet", "web"), pulling());
    broken["metadata"]["labels"] = json!({"controller-revision-hash": "web-b"});
    scene.around = vec![broken];
    scene.object["status"]["updateRevision"] = "web-b".into();
    scene.counts(2, 1, 1);
    assert_eq!(said(&scene.fails_after(60)), ("ImagePullBackOff", NO_IMAGE, true));
    scene.edit("web:3");
    scene.object["status"]["updateRevision"] = "web-c".into();
    scene.counts(2, 0, 1);
    scene.fails_after(600);
    assert_eq!(scene.after(10).message, format!("in a pod of an earlier revision, {NO_IMAGE}"));
}

#[test]
fn a_workload_serves_if_it_lacks_one_a_quarter_or_what_its_strategy_allows() {
    for (wanted, available, allowed, serves) in [
        (1, 0, json!("100%"), false),
        (2, 1, json!(0), true),
        (3, 1, json!(0), false),
        (12, 9, json!(0), true),
        (12, 8, json!(0), false),
        (12, 6, json!("50%"), true),
        (12, 5, json!(6), false),
    ] {
        let mut scene = Scene::healthy("Deployment", wanted);
        scene.object["spec"]["strategy"] = json!({"rollingUpdate": {"maxUnavailable": allowed}});
        scene.counts(wanted, wanted, available);
        assert_eq!(scene.after(0).serving, serves, "{available} of {wanted}, less {allowed}");
    }
}

#[test]
fn trouble_at_a_registry_gives_a_slow_second_pull_five_minutes() {
    let mut scene = Scene::healthy("Deployment", 2);
    scene.counts(2, 2, 1);
    scene.pods([pod("a", NEW, waiting("ErrImagePull", "dial tcp 10.0.0.7:443: i/o timeout"))]);
    assert_eq!(scene.fails_after(300).reason, "ImagePullBackOff");
}

#[test]
fn a_probe_that_has_a_container_killed_is_named_and_a_warning_that_stops_nothing_is_not() {
    let mut scene = Scene::healthy("Deployment", 2);
    scene.counts(2, 2, 1);
    scene.pods([warning(&starting("a"), "DNSConfigForming", "too many nameservers", 0), starting("a")]);
    assert_eq!(scene.after(0).message, "by its counts");
    scene.pods([warning(&starting("a"), "Unhealthy", "Liveness probe failed: no", 0), crashing("a", NEW, 3)]);
    assert_eq!(scene.after(0).message, format!("{CRASHES}, and fails its liveness probe"));
}

#[test]
fn pods_that_a_strategy_keeps_at_an_earlier_revision_count() {
    let mut scene = Scene::healthy("StatefulSet", 3);
    scene.counts(3, 0, 0);
    scene.ruled.reason = Verdict::PODS_UNAVAILABLE.into();
    scene.around = vec![crashing("web-0", ("StatefulSet", "web"), 3)];
    assert_eq!(scene.fails_after(60).message, CRASHES);
}

#[test]
fn what_a_scale_up_has_reached_is_what_it_must_keep_to_serve() {
    let mut scene = Scene::healthy("Deployment", 2);
    scene.object["spec"]["replicas"] = 100.into();
    for (available, serves) in [(2, true), (99, true), (2, false)] {
        scene.counts(100, 100, available);
        assert_eq!(scene.after(1).serving, serves);
    }
}

#[test]
fn a_crash_loop_is_forgotten_once_a_script_has_called_the_copy_healthy_for_long_enough() {
    let mut scene = Scene::healthy("Deployment", 2);
    scene.counts(2, 2, 0);
    scene.pods([crashing("a", NEW, 3)]);
    scene.fails_after(60);
    scene.counts(2, 2, 2);
    scene.ruled.by_user_rule = true;
    assert_eq!([scene.after(0), scene.after(120)].map(|verdict| verdict.state), [State::Healthy; 2]);
    assert!(!scene.history.contains("crash"));
}

#[test]
fn an_old_read_gives_the_cause_and_ends_no_wait() {
    let mut scene = Scene::healthy("Deployment", 2);
    scene.counts(2, 2, 1);
    scene.pods([pod("a", NEW, pulling())]);
    scene.reads_are_late = true;
    assert_eq!(
        [scene.after(0), scene.after(90)].map(|it| (it.state, it.message == NO_IMAGE)),
        [(State::Progressing, true); 2]
    );
    scene.reads_are_late = false;
    assert_eq!(scene.after(1).state, State::Degraded);
}

#[test]
fn a_pause_hides_no_crash_loop() {
    let mut scene = Scene::healthy("Deployment", 2);
    scene.counts(2, 2, 0);
    scene.ruled = Verdict::new(State::Suspended, "Paused", "");
    scene.pods([crashing("a", NEW, 3)]);
    assert_eq!([scene.after(0), scene.after(60)].map(|verdict| verdict.state), [State::Suspended, State::Degraded]);
}

#[test]
fn a_users_rule_is_taken_at_its_word() {
    for (state, serving) in [(State::Healthy, true), (State::Progressing, true), (State::Degraded, false)] {
        let mut scene = Scene::healthy("Deployment", 4);
        scene.counts(4, 4, 3);
        scene.ruled = Verdict { by_user_rule: true, ..Verdict::new(state, "", "") };
        scene.pods([crashing("a", NEW, 9)]);
        scene.after(0);
        let verdict = scene.after(3600);
        assert_eq!((verdict.state, verdict.serving), (state, serving));
        assert_eq!(verdict.message, if state == State::Healthy { "" } else { CRASHES });
    }
}

#[test]
fn one_look_goes_by_the_pods_own_times_even_between_two_crashes() {
    let look = |pod: Value, available, seconds| {
        let mut scene = Scene::healthy("Deployment", 1);
        scene.history.clear();
        scene.believes_member = true;
        scene.counts(1, 1, available);
        scene.pods([pod]);
        let verdict = scene.after(seconds);
        (verdict.state, verdict.serving)
    };
    assert_eq!(look(pod("a", NEW, pulling()), 0, 59), (State::Progressing, false));
    assert_eq!(look(pod("a", NEW, pulling()), 0, 60), (State::Degraded, false));
    assert_eq!(look(recovered("a", NEW, 7, 900), 1, 1000), (State::Degraded, false));
    assert_eq!(look(recovered("a", NEW, 7, 900), 1, 1020), (State::Healthy, true));

    let mut old = crashing("a", NEW, 4);
    old["metadata"]["creationTimestamp"] = json!(at(-8_640_000));
    assert_eq!(look(old, 0, 1).0, State::Progressing, "its restarts are those of a hundred days");

    let mut on_a_slow_node = pod("a", NEW, pulling());
    on_a_slow_node["status"]["conditions"][0]["lastTransitionTime"] = json!(at(-3600));
    assert_eq!(look(on_a_slow_node, 0, 59).0, State::Progressing);
}
