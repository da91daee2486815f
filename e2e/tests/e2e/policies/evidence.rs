//! Nothing is Healthy, for the conditions or for `wait`, until Karmada has carried an edit all the way to the member.

use super::*;
use crate::outcome::Outcome;

const PROGRESSING: &str = "Progressing";
const IMAGE: &str = "/spec/template/spec/containers/0/image";

/// What `wait` says at its first look, unless it passes.
fn awaited(fleet: &Fleet, template: &str) -> Option<String> {
    let output = fleet.cli(["wait", template, "--timeout=0"]);
    assert!(output.code < 2, "{output:?}");
    (output.code == 1).then_some(output.stderr)
}

/// Checks that neither the binding nor `wait` takes the Deployment for Healthy, for this reason.
#[track_caller]
fn assert_behind(fleet: &Fleet, web: &Workload, state: &str, reason: &str) {
    eventually(reason, || web.binding.condition(HEALTHY)["message"].to_string().contains(reason));
    wait_for_state(&web.binding, state);
    assert_mentions(&awaited(fleet, "deploy/web").expect("it must not pass"), &[reason]);
}

#[track_caller]
fn assert_current(fleet: &Fleet, web: &Workload) {
    wait_for_state(&web.binding, HEALTHY);
    assert_eq!(awaited(fleet, "deploy/web"), None);
    web.template.wait_for("/status/observedGeneration", web.template.at("/metadata/generation"));
}

/// Has the scheduler see the binding as it is.
fn observe(web: &Workload) {
    let generation = web.binding.at("/metadata/generation");
    web.binding.update_status(|status| status["schedulerObservedGeneration"] = generation.clone());
}

/// Has the member's controller finish a rollout of what it has.
fn roll_out(member: &Object) {
    let mut status = rolled_out(member.at("/spec/replicas").as_i64().unwrap());
    status["observedGeneration"] = member.at("/metadata/generation");
    member.set_status(status);
}

/// A Deployment whose 2 replicas are divided among one cluster.
fn divided(fleet: &Fleet) -> Workload {
    let web = fleet.propagate(&pods(DEPLOYMENT, "web", 2), [rolled_out(2)]);
    web.binding.update(|binding| {
        binding["spec"]["placement"] = json!({"replicaScheduling": {"replicaSchedulingType": "Divided"}});
        binding["spec"]["replicas"] = json!(2);
        binding["spec"]["clusters"][0]["replicas"] = json!(2);
    });
    observe(&web);
    web
}

#[test]
fn replicas_an_override_and_a_lazy_policy_are_each_followed_from_the_template_to_the_member() {
    let fleet = fleet_with_policies();
    let web = divided(&fleet);
    let (work, member) = (web.work(MEMBER1), web.member(MEMBER1));
    fleet.enact(Policy::new("deployments", &[DEPLOYMENT]));
    let _vitals = fleet.vitals().replacing_both().start();
    assert_current(&fleet, &web);

    web.template.update(|template| template["spec"]["replicas"] = json!(10));
    assert_behind(&fleet, &web, PROGRESSING, "Karmada has yet to take up the template's replicas");
    web.binding.update(|binding| binding["spec"]["replicas"] = json!(10));
    web.reapply(Reapply::RetainingStatus);
    roll_out(member);
    assert_behind(&fleet, &web, PROGRESSING, "the scheduler has yet to see the change");
    web.binding.set_condition("Scheduled", false, "no room");
    assert_behind(&fleet, &web, PROGRESSING, "the scheduler cannot place it: no room");
    assert_mentions(&fleet.cli(["explain", "deploy/web"]).stdout, &["no room"]);
    assert_eq!(web.template.at("/status/observedGeneration"), 1);

    web.binding.update(|binding| binding["spec"]["clusters"][0]["replicas"] = json!(10));
    web.binding.set_condition("Scheduled", true, "");
    observe(&web);
    assert_behind(&fleet, &web, PROGRESSING, "it has yet to take up the current generation");
    web.render_works();
    observe(&web);
    assert_behind(&fleet, &web, PROGRESSING, "the member has yet to take up its Work's spec.replicas");
    member.update(|member| member["spec"]["replicas"] = json!(10));
    roll_out(member);
    assert_current(&fleet, &web);

    let overriders = json!({"imageOverrider": [{"component": "Tag", "operator": "add", "value": "2"}]});
    work.update(|work| {
        let applied = json!([{"policyName": "canary", "overriders": overriders}]).to_string();
        work["metadata"]["annotations"]["policy.karmada.io/applied-overrides"] = json!(applied);
        *work["spec"]["workload"]["manifests"][0].pointer_mut(IMAGE).unwrap() = json!("web:2");
        work["spec"]["suspendDispatching"] = json!(true);
    });
    assert_behind(&fleet, &web, "Suspended", "held at an earlier spec.template.spec.containers.0.image");
    work.update(|work| work["spec"]["suspendDispatching"] = json!(false));
    assert_behind(&fleet, &web, PROGRESSING, "its Work's spec.template.spec.containers.0.image");
    // The member's admission takes the image from a mirror.
    member.update(|member| *member.pointer_mut(IMAGE).unwrap() = json!("mirror.example.com/web:2"));
    roll_out(member);
    assert_current(&fleet, &web);

    // `managedFields` tells this write of Karmada's from the user's.
    let claim = json!({"metadata": {"annotations": {"propagationpolicy.karmada.io/name": "lazy"}}});
    let as_karmada = format!("{}?fieldManager=karmada-controller-manager", web.template.path());
    fleet.control_plane().request("PATCH", &as_karmada, &claim).unwrap();
    eventually_eq(|| wait_for_state(&web.binding, HEALTHY), "generation 3");
    assert_current(&fleet, &web);
    web.template.update(|template| *template.pointer_mut(IMAGE).unwrap() = json!("shop"));
    assert_behind(&fleet, &web, PROGRESSING, "it has yet to take up the current generation");
}

#[test]
fn a_label_that_joins_or_leaves_a_selector_is_awaited_though_a_service_has_no_generation() {
    let fleet = Fleet::lease();
    let mut service = Kind::new("v1", "Service").named("web");
    service["spec"] = json!({"selector": {"app": "web"}, "ports": [{"port": 80}]});
    let web = fleet.propagate(&service, [Value::Null]);
    assert_eq!(awaited(&fleet, "service/web"), None);
    for selector in [json!({"app": "web", "track": "blue"}), json!({"app": "web"})] {
        web.template.update(|template| template["spec"]["selector"] = selector.clone());
        assert!(awaited(&fleet, "service/web").is_some(), "the Work lacks {selector}");
        web.work(MEMBER1)
            .update(|work| work["spec"]["workload"]["manifests"][0]["spec"]["selector"] = selector.clone());
        assert_mentions(&awaited(&fleet, "service/web").unwrap(), &["spec.selector.track"]);
        web.member(MEMBER1).update(|member| member["spec"]["selector"] = selector.clone());
        assert_eq!(awaited(&fleet, "service/web"), None);
    }
}

#[test]
fn a_copy_that_is_too_large_for_its_binding_or_too_deep_to_read_does_not_stay_healthy() {
    let fleet = fleet_with_policies();
    let status = |state: &str, bulk: Value| json!({"phase": state, "bulk": bulk});
    let text = |kilobytes: usize| json!("x".repeat(kilobytes * 1000));
    let large = fleet.propagate(&WIDGET.named("large"), vec![status("Ready", text(700)); 2]);
    let deep = fleet.propagate(&WIDGET.named("deep"), [status("Ready", json!(1))]);
    fleet.enact(Policy::new("widgets", &[WIDGET]).with("merge", false));
    let _vitals = fleet.vitals().replacing_both().start();
    wait_for_state(&large.binding, HEALTHY);
    wait_for_state(&deep.binding, HEALTHY);

    large.member(MEMBER1).set_status(status("Failed", text(1000)));
    wait_for_state(&large.binding, DEGRADED);

    let nested = (0..140).fold(json!(1), |inner, _| json!({"a": inner}));
    let patch = json!({"status": status("Failed", nested)});
    // The test's own client cannot read the reply either.
    let mut kubectl = fleet.command(tool("kubectl"));
    kubectl.args(["patch", "widget/deep", "--subresource=status", "--type=merge", "--patch", &patch.to_string()]);
    Output::of(kubectl.env("KUBECONFIG", fleet.member(MEMBER1).admin_kubeconfig())).succeeded();
    assert_mentions(&wait_for_state(&deep.binding, UNKNOWN), &["levels deep"]);
    deep.work(MEMBER1).wait_for_event("InterpretHealthFailed");
    assert_mentions(&awaited(&fleet, "widget/deep").unwrap(), &["levels deep"]);
}
