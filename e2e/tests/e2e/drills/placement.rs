//! Failures of placement, written as Karmada writes them. None starts a failover. These scenarios need one member.

use super::*;

const NO_FIT: &str =
    "0/2 clusters are available: 2 cluster(s) did not match the placement cluster affinity constraint.";

pub(super) fn a_refused_work_is_degraded_with_karmadas_message(drill: &Drill) {
    let app = drill.roll_out(&deployment("refused", 1, "v1"));
    let start = Timestamp::now();
    change_all_but_the_member(&app);
    let denial = r#"admission webhook "images.example.com" denied the request: the image is not signed"#;
    fail(app.work(MEMBER1), "Applied", "AppliedFailed", &format!("Failed to apply all manifests (0/1): {denial}"));
    app.wait_for(MEMBER1, Expected::still_serving("NotApplied", &[denial])).assert_waited(start, 2 * WAIT);

    let waited = drill.fleet.cli(["wait", "deployment/refused", "--timeout=90s"]);
    assert_eq!(waited.code, 1, "{waited:?}");
    assert_mentions(&waited.stderr, &["is Degraded", denial]);
}

pub(super) fn a_binding_that_the_scheduler_refuses_serves_from_the_copies_that_it_has(drill: &Drill) {
    let app = drill.roll_out(&deployment("unplaced", 1, "v1"));
    let start = Timestamp::now();
    let refusal = "Clusters available replicas 1 are not enough to schedule.";
    fail(&app.binding, "Scheduled", "Unschedulable", refusal);
    let words = [refusal];
    let expected = Expected { health: "", ..Expected::still_serving("NotScheduled", &words) };
    app.wait_for(NO_CLUSTER, expected).assert_waited(start, 2 * WAIT);
    assert_eq!(app.binding.condition(HEALTHY)["reason"], DEGRADED);
    assert_eq!(app.health(), [HEALTHY]);
}

pub(super) fn a_template_that_loses_every_cluster_is_down(drill: &Drill) {
    let app = drill.roll_out(&deployment("lost", 1, "v1"));
    let start = Timestamp::now();
    app.binding.update(|binding| binding["spec"]["clusters"] = json!([]));
    fail(&app.binding, "Scheduled", "NoClusterFit", NO_FIT);
    app.work(MEMBER1).delete();
    app.member(MEMBER1).delete();
    let expected = Expected { health: "", ..Expected::down("NoCluster", &[NO_FIT]) };
    app.wait_for(NO_CLUSTER, expected).assert_waited(start, WAIT);
    assert_eq!(app.binding.condition(HEALTHY)["reason"], DEGRADED);

    let waited = drill.fleet.cli(["wait", "deployment/lost", "--timeout=90s"]);
    assert_eq!(waited.code, 1, "{waited:?}");
    assert_mentions(&waited.stderr, &["is Degraded", NO_FIT]);
}

pub(super) fn a_suspended_dispatch_is_healthy_to_karmada_while_the_held_copy_serves(drill: &Drill) {
    let app = drill.roll_out(&deployment("held", 1, "v1"));
    app.work(MEMBER1).update(|work| work["spec"]["suspendDispatching"] = json!(true));
    change_all_but_the_member(&app);
    let reason = "DispatchSuspended";
    app.wait_for(
        MEMBER1,
        Expected { state: SUSPENDED, reason, words: &["generation 1"], serving: true, health: HEALTHY },
    );
}

/// Gives the template a second generation, which reaches the binding and the Work.
fn change_all_but_the_member(app: &App) {
    app.template.update(|template| template["spec"]["template"]["spec"]["containers"][0]["image"] = json!(image("v2")));
    app.render_works();
}

fn fail(object: &Object, name: &str, reason: &str, message: &str) {
    let now = format!("{:.0}", Timestamp::now());
    let failed =
        json!({"type": name, "status": "False", "reason": reason, "message": message, "lastTransitionTime": now});
    object.update_status(|status| {
        let conditions = status["conditions"].as_array_mut().unwrap();
        conditions.iter_mut().find(|condition| condition["type"] == name).unwrap().clone_from(&failed);
    });
}
