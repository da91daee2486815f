//! Changes that cannot roll out.

use super::*;

const OVER_QUOTA: Expected = Expected::down("FailedCreate", &["exceeded quota"]);
const OLD_PODS_SERVE: Expected = Expected::still_serving(NO_IMAGE.reason, NO_IMAGE.words);

/// The `progressDeadline` of `StatefulSets`, and the `progressDeadlineSeconds` of the Deployments that have one.
const DEADLINE: Duration = Duration::from_secs(10);

#[test]
fn a_change_that_cannot_roll_out_is_degraded_with_its_cause_and_moves_only_if_nothing_serves() {
    let fleet = fleet_with_policies();
    let drill = Drill::in_one_member(&fleet);
    drill.set_wait(STATEFUL_SET, "progressDeadline", DEADLINE);
    let _vitals = drill.start_vitals();
    drill.side_by_side(&[
        |drill| a_missing_image_leaves_the_old_pods_where_they_are(drill, &deployment("web", 2, "v1")),
        |drill| a_missing_image_leaves_the_old_pods_where_they_are(drill, &stateful_set("store", 3, "v1")),
        |drill| a_missing_image_leaves_the_old_pods_where_they_are(drill, &daemon_set("logs", "v1")),
        a_missing_image_makes_a_job_degraded_and_does_not_end_its_template,
        a_missing_secret_is_named,
        a_quota_is_still_the_cause_once_the_deadline_has_passed,
        the_quota_that_stops_a_stateful_set_is_read_from_its_events,
        a_pod_that_fits_no_node_gives_an_autoscaler_time,
        a_pod_that_is_never_ready_fails_at_the_deadline,
        placement::a_refused_work_is_degraded_with_karmadas_message,
        placement::a_binding_that_the_scheduler_refuses_serves_from_the_copies_that_it_has,
        placement::a_template_that_loses_every_cluster_is_down,
        placement::a_suspended_dispatch_is_healthy_to_karmada_while_the_held_copy_serves,
    ]);
}

fn a_missing_image_leaves_the_old_pods_where_they_are(drill: &Drill, template: &Value) {
    let app = drill.roll_out(template);
    let start = Timestamp::now();
    app.set_tag("missing");
    app.wait_for(MEMBER1, OLD_PODS_SERVE).assert_waited(start, WAIT);
}

fn a_missing_image_makes_a_job_degraded_and_does_not_end_its_template(drill: &Drill) {
    let app = drill.deploy(&job("migration", "Never", "missing"));
    app.wait_for(MEMBER1, NO_IMAGE);
    app.template.wait_for("/status/active", 1);
    stays("the template has not failed", WAIT, || app.template.condition("Failed").is_null());

    drill.kubelet(MEMBER1).behave(app.name(), Behaviour::Sound);
    app.wait_until_healthy();
    app.template.wait_for_condition("Complete", "True");
}

fn a_missing_secret_is_named(drill: &Drill) {
    let app = drill.deploy(&deployment("secretive", 1, "misconfigured"));
    app.wait_for(MEMBER1, Expected::down("CreateContainerConfigError", &[r#"secret "database" not found"#]));
}

fn a_quota_is_still_the_cause_once_the_deadline_has_passed(drill: &Drill) {
    let app = drill.deploy_with_no_room_for("pods", with_deadline(deployment("crowded", 2, "v1")));
    let verdict = app.wait_for(MEMBER1, OVER_QUOTA);
    assert!(!verdict.message.contains("crowded-"), "a pod is named in {verdict:?}");

    let copy = app.member(MEMBER1);
    assert_eq!(copy.wait_for_condition("Progressing", "False")["reason"], "ProgressDeadlineExceeded");
    stays("the verdict is the same", WAIT, || app.verdict(MEMBER1) == verdict);
}

fn the_quota_that_stops_a_stateful_set_is_read_from_its_events(drill: &Drill) {
    let start = Timestamp::now();
    let app = drill.deploy_with_no_room_for("pods", stateful_set("cramped", 2, "v1"));
    // An Event decides no state, so it is the deadline that does.
    app.wait_for(MEMBER1, OVER_QUOTA).assert_waited(start, DEADLINE);
    let explained = drill.fleet.cli(["explain", "statefulset/cramped", "--namespace=cramped"]).stdout;
    assert_mentions(&explained, &["EVENT", "statefulset/cramped", "exceeded quota"]);
}

fn a_pod_that_fits_no_node_gives_an_autoscaler_time(drill: &Drill) {
    let mut template = deployment("huge", 1, "v1");
    template["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"] = json!({"cpu": "1000"});
    let start = Timestamp::now();
    let app = drill.deploy(&template);
    app.wait_for(MEMBER1, Expected::down("Unschedulable", &["Insufficient cpu"])).assert_waited(start, 5 * WAIT);
}

fn a_pod_that_is_never_ready_fails_at_the_deadline(drill: &Drill) {
    let start = Timestamp::now();
    let app = drill.deploy(&with_deadline(deployment("unready", 1, "unready")));
    app.wait_for(MEMBER1, Expected::down("Unhealthy", &["readiness probe", "503"])).assert_waited(start, DEADLINE);
}

fn with_deadline(mut deployment: Value) -> Value {
    deployment["spec"]["progressDeadlineSeconds"] = json!(DEADLINE.as_secs());
    deployment
}
