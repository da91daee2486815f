//! What `wait`, `explain` and `judge` say of an outage. These scenarios need both members.

use std::fs::File;

use super::*;
use crate::outcome::Outcome;

pub(super) fn wait_fails_with_the_cause_and_explain_names_the_pods(drill: &Drill) {
    let app = drill.roll_out(&deployment("gated", 2, "v1"));
    drill.kubelet(MEMBER1).behave(app.name(), Behaviour::Sound);
    app.set_tag("crash");
    let waited = drill.fleet.cli(["wait", "deployment/gated", "--timeout=90s"]);
    assert_eq!(waited.code, 1, "{waited:?}");
    assert_mentions(&waited.stderr, &["is Degraded", MEMBER2]);
    assert_mentions(&waited.stderr, CRASHED.words);

    app.wait_for(MEMBER2, Expected::still_serving(CRASHED.reason, CRASHED.words));
    let explained = drill.fleet.cli(["explain", "deployment/gated"]).stdout;
    assert_mentions(&explained, &[DEGRADED, CRASHED.reason, "It is not moved"]);
    let pods = app.pods(MEMBER2);
    let crashing = pods.iter().find(|pod| pod["spec"]["containers"][0]["image"] == image("crash")).unwrap();
    assert_mentions(&explained, &[&name_of(crashing)]);
    assert!(!explained.contains(TERMINATION_MESSAGE), "{explained}");
}

pub(super) fn judge_names_causes_from_what_kubectl_prints(drill: &Drill) {
    let fleet = drill.fleet;
    let member = fleet.member(MEMBER1);
    member.namespace("unmanaged");
    for mut workload in [deployment("api", 1, "oom"), stateful_set("store", 1, "missing"), deployment("site", 1, "v1")]
    {
        workload["metadata"]["namespace"] = json!("unmanaged");
        member.apply(&workload);
    }
    let judge = || {
        let mut kubectl = fleet.command(tool("kubectl"));
        kubectl.args(["get", "deploy,sts,rs,pods,events", "--namespace=unmanaged", "--output=yaml"]);
        let listed = Output::of(kubectl.env("KUBECONFIG", member.admin_kubeconfig())).succeeded();
        let input = File::open(fleet.file("listed.yaml", listed)).unwrap();
        Output::of(fleet.command(binary()).args(["judge", "-", "--output=json"]).stdin(input))
    };
    let reasons = || {
        let judged: Value = serde_json::from_str(&judge().stdout).unwrap_or_default();
        let verdict = |name| entry(&judged["verdicts"], "name", name);
        json!({
            "api": verdict("api")["reason"],
            "store": verdict("store")["reason"],
            "site": verdict("site")["state"],
        })
    };
    // Each look starts two programs, so the first waits until there is something to see.
    let is_backing_off = |event: &Value| event["involvedObject"]["namespace"] == "unmanaged" && event["count"] != 1;
    eventually("the pod to crash twice", || member.events("BackOff").iter().any(is_backing_off));
    eventually_eq(reasons, json!({"api": "OOMKilled", "store": "ImagePullBackOff", "site": HEALTHY}));
    assert_eq!(judge().code, 1);
}
