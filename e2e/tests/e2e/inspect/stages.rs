//! `wait` as the gate of one stage, and what else it lets pass.

use super::*;
use crate::policies::{expired, wait_for_state};

fn code(fleet: &Fleet, line: &str) -> i32 {
    fleet.cli(line.split(' ').chain(["--timeout=0"])).code
}

#[test]
fn a_stage_passes_while_the_next_is_held_and_explain_says_what_runs_where() {
    let fleet = fleet_with_policies();
    fleet.cluster(MEMBER1).update(|cluster| cluster["metadata"]["labels"] = json!({"stage": "canary"}));
    let mut template = of_app(CERTIFICATE.named("web"), "shop");
    template["spec"] = json!({"image": "web:1"});
    let web = fleet.propagate(&template, [issued(), issued()]);
    let local = fleet.propagate(&of_app(CERTIFICATE.named("local"), "shop"), [issued()]);
    fleet.enact(Policy::new("all", &[CERTIFICATE]));
    let _vitals = fleet.vitals().start();
    wait_for_state(&web.binding, "Healthy");
    web.member(MEMBER1).set_status(expired());
    wait_for_state(&web.binding, "Degraded");
    web.member(MEMBER1).set_status(issued());
    wait_for_state(&web.binding, "Healthy");
    assert_eq!(code(&fleet, "wait --app shop --cluster member2"), 0, "one template is no part of that stage");
    let eviction =
        json!({"fromCluster": MEMBER2, "purgeMode": "Directly", "reason": "ApplicationFailure", "producer": "test"});
    local.binding.update(|binding| binding["spec"]["gracefulEvictionTasks"] = json!([eviction]));
    assert_eq!(code(&fleet, "wait --app shop --cluster member2"), 1, "it has failed out of that stage");
    local.binding.update(|binding| binding["spec"]["gracefulEvictionTasks"] = json!([]));
    assert_eq!(code(&fleet, "wait certificate/local --cluster member2"), 1);
    assert_eq!(code(&fleet, "wait certificates -l app.kubernetes.io/instance --cluster member1,member2"), 0);
    for line in
        ["wait --app shop --cluster member3", "wait --app shop --cluster-selector a=b", "wait --app shop --cluster="]
    {
        assert_eq!(code(&fleet, line), 2, "{line}");
    }

    web.work(MEMBER2).update(|work| {
        work["spec"]["suspendDispatching"] = json!(true);
        let overrides = json!([{"policyName": "mirror", "overriders": {}}]).to_string();
        work["metadata"]["annotations"]["policy.karmada.io/applied-overrides"] = json!(overrides);
    });
    web.template.update(|template| template["spec"]["image"] = json!("web:2"));
    web.render_works();
    let canary = start(&fleet, "wait --app shop --cluster-selector stage=canary", "member1: Progressing");
    web.member(MEMBER1).update(|copy| {
        copy["spec"]["image"] = json!("web:2");
        copy["metadata"]["annotations"]["resourcetemplate.karmada.io/generation"] = json!("2");
    });
    web.member(MEMBER1).update_status(|status| status["conditions"][0]["observedGeneration"] = json!(2));
    ends(&canary, 0, &["2 templates are Healthy in 1 cluster"]);
    assert_eq!(code(&fleet, "wait --app shop --cluster member2"), 1, "a held copy is Suspended, and not by its spec");

    wait_for_state(&web.binding, "Suspended");
    let explain = "explain certificate/web -o json";
    let by_admin = parsed(&run(&fleet, explain))["revisions"].clone();
    let [first, second] = [1, 2].map(|number| json!({"generation": number, "images": [format!("web:{number}")]}));
    let held = json!({
        "wanted": second, "running": first, "overrides": ["mirror"], "dispatchSuspended": true,
    });
    assert_eq!(by_admin[MEMBER2], held);
    assert_eq!(
        (&by_admin[MEMBER1]["running"], &by_admin[MEMBER1]["lastFailure"]["reason"]),
        (&second, &json!("Expired"))
    );
    assert_eq!(by_admin[MEMBER1]["previous"]["images"], first["images"]);
    let viewer = fleet.viewer("default");
    let view = |line: &str| Output::of(fleet.command(binary()).args(line.split(' ')).env("KUBECONFIG", &viewer));
    let revisions = |explained: String| parsed(&explained)["revisions"].clone();
    eventually("a viewer to see the same", || revisions(view(explain).succeeded()) == revisions(run(&fleet, explain)));
    assert_mentions(&view("wait --app shop --cluster member1").succeeded(), &["2 templates are Healthy"]);
    assert_eq!(view("wait --app shop --timeout 0").code, 1);
    fleet.assert_at_rest();
}

#[test]
fn a_stable_spell_outlasts_the_timeout_and_a_failure_within_it_ends_the_wait() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&CERTIFICATE.named("web"), [issued(), issued()]);
    let began = std::time::Instant::now();
    run(&fleet, "wait certificate/web --timeout 0 --stable-for 2s");
    assert!(began.elapsed().as_secs() >= 2);

    let waiting = start(&fleet, "wait certificate/web --stable-for 1h", "it has yet to stay so for 1h");
    web.member(MEMBER2).set_status(expired());
    ends(&waiting, 1, &["is Degraded", "certificate expired"]);
    assert_eq!(waiting.log().matches("yet to stay").count(), 1, "{}", waiting.log());
}

#[test]
fn an_object_passes_if_it_is_suspended_as_it_asks_and_not_if_it_has_paused_by_itself() {
    let fleet = Fleet::lease();
    let paused = || [json!({"phase": "Paused"})];
    let mut asking = WIDGET.named("asking");
    asking["spec"] = json!({"suspend": true});
    fleet.propagate(&asking, paused());
    fleet.propagate(&WIDGET.named("canary"), paused());
    assert_mentions(&run(&fleet, "wait widget/asking"), &["is Suspended in 1 cluster"]);
    let waited = fleet.cli(["wait", "widget/canary", "--timeout=0"]);
    assert!(waited.code == 1 && waited.stderr.contains("Suspended"), "{waited:?}");
}

#[test]
fn twelve_objects_that_fare_alike_take_a_line_for_each_change_and_one_for_each_note() {
    let fleet = Fleet::lease();
    let sound = json!({"conditions": [{"type": "Ready", "status": "True"}]});
    fleet.copy(&fleet.propagate(&of_app(WIDGET.named("original"), "shop"), [sound.clone(), sound]), 11);
    let waited = fleet.cli(["wait", "--app=shop"]);
    assert_eq!(waited.stderr.matches("no more can be told").count(), 1, "{waited:?}");
    let log = waited.succeeded();
    assert_eq!(log.lines().count(), 2, "{log}");
    assert_mentions(&log, &["original-11", "in member1, member2: Healthy", "12 templates are Healthy in 2 clusters"]);
}
