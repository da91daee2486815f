//! The gate for a pipeline.

use super::*;

fn at_generation(generation: i64, stuck: bool) -> Value {
    let mut status = rolled_out(1);
    status["observedGeneration"] = json!(generation);
    if stuck {
        status["updatedReplicas"] = json!(0);
        status["conditions"] = json!([
            {"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded", "message": "no progress"},
        ]);
    }
    status
}

#[test]
fn a_rollout_fails_and_its_fix_passes_each_on_its_own_generation_and_through_a_broken_connection() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&pods(DEPLOYMENT, "web", 1), [rolled_out(1), rolled_out(1)]);
    let deploy = |image: &str| {
        web.template.update(|web| web["spec"]["template"]["spec"]["containers"][0]["image"] = json!(image));
    };
    let roll_out = |stuck: [bool; 2]| {
        web.reapply(Reapply::RetainingStatus);
        for (placement, stuck) in web.placements().iter().zip(stuck) {
            let generation = placement.member.at("/metadata/generation").as_i64().unwrap();
            placement.member.set_status(at_generation(generation, stuck));
        }
    };
    assert_mentions(&run(&fleet, "wait deploy/web"), &["is Healthy in 2 clusters at generation 1"]);
    let watch = start(&fleet, "status --watch", "Healthy");

    deploy("broken");
    let late = fleet.cli(["wait", "deploy/web", "--timeout=1s"]);
    assert!(late.code == 1 && late.stderr.contains("timed out") && late.stderr.contains(MEMBER1), "{late:?}");
    let failing = start(&fleet, "wait deploy/web", "member2: Progressing");
    roll_out([false, true]);
    ends(&failing, 1, &["is Degraded", "member2: Degraded", "no progress"]);
    says(&watch, "no progress");
    drop(watch);

    deploy("fixed");
    let fixing = start(&fleet, "wait deploy web", "member2: Degraded (earlier generation)");
    let outage = fleet.control_plane().proxy().cut();
    says(&fixing, "Still trying");
    drop(outage);
    roll_out([false, false]);
    ends(&fixing, 0, &["at generation 3"]);
}

#[test]
fn a_kind_with_no_generation_needs_its_current_copy_and_an_unscheduled_or_deleted_template_does_not_pass() {
    let fleet = Fleet::lease();
    let mut template = Kind::new("v1", "ConfigMap").named("settings");
    template.as_object_mut().unwrap().remove("spec");
    (template["data"], template["metadata"]["labels"]) = (json!({"a": "1"}), json!({"app": "shop"}));
    let settings = fleet.propagate(&template, [Value::Null]);
    let policy =
        json!({"apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy", "metadata": {"name": "p"}});
    let file = fleet.file("shop.yaml", format!("\u{feff}{template}\r\n---\r\n{policy}\r\n"));
    let passed = fleet.cli(["wait", "-f", file.to_str().unwrap()]);
    assert!(passed.code == 0 && passed.stderr.contains("no more can be told"), "{passed:?}");

    let code = || fleet.cli(["wait", "configmaps", "-l", "app=shop", "--timeout=0"]).code;
    settings.template.update(|template| template["data"]["a"] = json!("2"));
    assert_eq!(code(), 1);
    settings.work(MEMBER1).update(|work| work["spec"]["workload"]["manifests"][0]["data"]["a"] = json!("2"));
    assert_eq!(code(), 1);
    settings.member(MEMBER1).update(|member| member["data"]["a"] = json!("2"));
    assert_eq!(code(), 0);

    let mut alone = WIDGET.named("alone");
    alone["metadata"]["labels"] = json!({"app": "shop"});
    let alone = fleet.control_plane().apply(&alone);
    let waiting = start(&fleet, "wait -l app=shop", "it has no binding");
    alone.delete();
    ends(&waiting, 2, &["Widget default/alone was deleted"]);
    for line in ["wait", "wait widget/alone", "wait widgets -l app=none", "wait widgets -l =="] {
        assert_eq!(fleet.cli(line.split(' ')).code, 2, "{line}");
    }
}
