//! Autoscalers, and kinds that Vitals does not know.

use super::*;

fn database(state: State, message: &str) -> Scene {
    let mut scene = Scene::new(object("example.com/v1", "Database", "orders", None), state);
    scene.ruled = Verdict::new(state, "", message);
    scene
}

#[test]
fn an_autoscaler_that_lacks_metrics_is_progressing_for_five_minutes() {
    let mut autoscaler = object("autoscaling/v2", "HorizontalPodAutoscaler", "web", None);
    autoscaler["status"] =
        json!({"conditions": [{"type": "ScalingActive", "status": "False", "reason": "FailedGetResourceMetric"}]});
    let mut scene = Scene::new(autoscaler, State::Degraded);
    scene.ruled = Verdict::new(State::Degraded, "FailedGetResourceMetric", "no metrics returned");
    assert_eq!(said(&scene.fails_after(300)), ("FailedGetResourceMetric", "no metrics returned", true));
}

#[test]
fn pods_at_any_depth_give_another_kind_its_cause_and_decide_nothing() {
    let mut scene = database(State::Progressing, "waiting for instances");
    let owners = [
        object("apps/v1", "StatefulSet", "orders-a", Some(("Shard", "shard"))),
        object("example.com/v1", "Shard", "shard", Some(("Database", "orders"))),
    ];
    let owner = ("StatefulSet", "orders-a");
    let message = "waiting for instances; container app crashes: it exits with code 1";
    for pod in [crashing("a", owner, 9), recovered("a", owner, 10, 3600)] {
        scene.around = [pod].into_iter().chain(owners.clone()).collect();
        let verdict = scene.after(3600);
        assert_eq!((verdict.state, said(&verdict)), (State::Progressing, ("CrashLoopBackOff", message, false)));
    }
}

#[test]
fn owners_in_a_circle_end_the_search() {
    let mut scene = database(State::Progressing, "");
    scene.object["metadata"]["ownerReferences"] = json!([{"kind": "Shard", "uid": "shard"}]);
    let shard = object("example.com/v1", "Shard", "shard", Some(("Database", "orders")));
    scene.around = vec![scene.object.clone(), shard, pod("a", ("Shard", "shard"), pulling())];
    assert_eq!(scene.after(0).reason, "ImagePullBackOff");
}

#[test]
fn an_event_explains_what_the_status_does_not_and_its_words_stay() {
    let mut scene = database(State::Progressing, "it is Pending");
    for attempt in ["attempt 1", "attempt 2"] {
        scene.around = vec![warning(&scene.object, "ProvisioningFailed", attempt, 0)];
        assert_eq!(said(&scene.after(10)), ("ProvisioningFailed", "it is Pending; attempt 1", false));
    }
    scene.ruled = Verdict::new(State::Degraded, "DiskFull", "the disk is full");
    assert_eq!(said(&scene.after(10)), ("DiskFull", "the disk is full", false));
}

#[test]
fn another_kind_has_a_deadline_only_if_a_policy_sets_one() {
    let mut scene = database(State::Progressing, "upgrading");
    assert_eq!([scene.after(0), scene.after(86_400)].map(|verdict| verdict.state), [State::Progressing; 2]);
    assert_eq!(scene.history, "");
    scene.waits.progress_deadline = Some(Duration::from_mins(20));
    assert_eq!(scene.fails_after(1200).message, "it has been Progressing for over 20m: upgrading");
}

#[test]
fn another_kind_serves_if_it_says_so() {
    for (status, serves) in [
        (json!({"conditions": [{"type": "Available", "status": "True"}]}), true),
        (json!({"conditions": [{"type": "Ready", "status": "False"}]}), false),
        (json!({"replicas": 3, "readyReplicas": 2}), true),
        (json!({"replicas": 3, "readyReplicas": 1}), false),
        (json!({}), false),
    ] {
        let mut scene = database(State::Degraded, "");
        scene.object["status"] = status;
        assert_eq!(scene.after(0).serving, serves, "{}", scene.object["status"]);
    }
}
