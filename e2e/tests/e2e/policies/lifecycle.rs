//! A policy's creation, edits and deletion take effect with no other change anywhere.

use super::*;

/// Waits until nothing is left of what a policy wrote.
#[track_caller]
fn wait_until_released(workload: &Workload) {
    for object in [workload.work(MEMBER1), workload.work(MEMBER2), &workload.binding] {
        eventually_eq(|| object.condition(HEALTHY), Value::Null);
    }
    eventually_eq(|| workload.template.status().as_object().cloned().unwrap_or_default(), serde_json::Map::new());
    assert_eq!(workload.work(MEMBER1).condition("Applied")["status"], "True");
}

#[test]
fn the_crd_may_arrive_while_vitals_runs_and_each_change_of_a_policy_is_swept() {
    let fleet = Fleet::lease();
    let site = certificate(&fleet, "site");
    site.reflect_as_karmada(HEALTHY);
    let vitals = fleet.vitals().start();
    vitals.wait_until_leading();

    fleet.install_policies();
    let wanted = Policy::new("certificates", &[Kind::new("certs.example.com/v1", "*")]);
    let policy = fleet.enact(wanted.clone());
    // The last Event is about a policy that is gone.
    let uid = policy.at("/metadata/uid");
    let sweeps = || {
        let events = fleet.control_plane().events("Reevaluated");
        let own = events.iter().filter(|event| event["involvedObject"]["uid"] == uid);
        own.map(|event| event["count"].as_u64().unwrap_or(1)).sum::<u64>()
    };
    eventually_eq(sweeps, 1);
    wait_for_state(&site.binding, HEALTHY);
    site.template.wait_for_condition("Ready", "True");
    policy.wait_for_condition("Ready", "True");
    eventually("the policy to list its kind", || policy.at("/status/kinds").to_string().contains("Certificate"));

    fleet.enact(wanted.healthy_if("status.revision > 1"));
    eventually_eq(sweeps, 2);
    assert_mentions(&wait_for_state(&site.binding, DEGRADED), &[MEMBER1, MEMBER2]);

    policy.delete();
    eventually_eq(sweeps, 3);
    wait_until_released(&site);
    fleet.assert_settled();
    assert_eq!(sweeps(), 3);
}

#[test]
fn a_restart_writes_nothing_but_removes_what_a_policy_deleted_meanwhile_had_written() {
    let fleet = fleet_with_policies();
    let (site, kept) = (certificate(&fleet, "site"), web(&fleet, WIDGET));
    let policies = [Policy::new("certificates", &[CERTIFICATE]), Policy::new("widgets", &[WIDGET]).healthy_if("true")]
        .map(|policy| fleet.enact(policy));
    let vitals = fleet.vitals().replacing_both().start();
    for policy in &policies {
        policy.wait_for_event("Reevaluated");
    }
    site.template.wait_for_condition("Ready", "True");
    wait_for_state(&kept.binding, HEALTHY);
    // Times are in whole seconds, so a restart that dated anything afresh would not show at once.
    fleet.assert_settled_for_a_while();
    let written = || [kept.work(MEMBER1), &kept.binding, &kept.template, &policies[1]].map(|o| writes_about(&fleet, o));
    let before = written();

    vitals.stop();
    policies[0].delete();
    let _vitals = fleet.vitals().replacing_both().start();
    wait_until_released(&site);
    fleet.assert_settled();
    assert_eq!(written(), before);
}

#[test]
fn a_policy_that_does_not_compile_says_so_with_the_line_and_its_last_good_rule_stays() {
    const GOOD: &str = "return {status = obj.status.ready > 0 and 'Healthy' or 'Degraded'}";
    let fleet = fleet_with_policies();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(1), ready(0)]);
    let enact = |lua: &str| fleet.enact(Policy::new("widgets", &[WIDGET]).argo_cd(lua));
    let policy = enact(GOOD);
    let _vitals = fleet.vitals().replacing_both().start();
    wait_for_state(&web.binding, DEGRADED);
    policy.wait_for_condition("Ready", "True");
    let history = web.work(MEMBER1).history();

    enact("local fine = true\nreturn {status = = 'Healthy'}");
    assert_mentions(&policy.wait_for_condition("Ready", "False")["message"].to_string(), &["line 2"]);
    web.member(MEMBER2).set_status(ready(5));
    wait_for_state(&web.binding, HEALTHY);

    enact(GOOD);
    policy.wait_for_condition("Ready", "True");
    fleet.assert_settled();
    assert_eq!(history.versions().len(), 1, "a verdict changed");
}
