//! Works, bindings and templates get their status in the shape that Karmada gives it.

use serde_json::{Value, json};
use vitals_e2e::*;

use crate::scene::*;

#[track_caller]
fn wait_for_fully_applied(workload: &Workload, status: &str) -> Value {
    eventually_eq(|| workload.binding.condition("FullyApplied")["status"].clone(), status);
    workload.binding.condition("FullyApplied")
}

#[test]
fn a_kind_with_no_script_reflects_its_whole_status_and_is_healthy() {
    let fleet = Fleet::lease();
    let _vitals = fleet.vitals().replacing_both().start();
    let status = json!({"ready": 1, "empty": {}, "none": [], "large": 9_007_199_254_740_993_i64});
    let web = fleet.propagate(&WIDGET.named("web"), [status.clone(), Value::Null]);

    let items = json!([
        {"clusterName": MEMBER1, "applied": true, "health": HEALTHY, "status": status},
        {"clusterName": MEMBER2, "applied": true, "health": HEALTHY},
    ]);
    web.binding.wait_for("/status/aggregatedStatus", items);
    let identifier = json!({
        "ordinal": 0, "group": "example.com", "version": "v1", "kind": "Widget",
        "resource": "", "namespace": "default", "name": "web",
    });
    let entry = json!({"identifier": identifier, "health": HEALTHY, "status": status});
    assert_eq!(web.work(MEMBER1).at("/status/manifestStatuses"), json!([entry]));
    fleet.assert_settled();
    assert_eq!(fleet.writes_to("widgets"), 0);
}

#[test]
fn a_cluster_scoped_template_is_served_through_its_cluster_resource_binding() {
    let fleet = Fleet::lease();
    let beacon = web(&fleet, BEACON);
    fleet.customize(scripts(BEACON).health(IS_READY).sum("ready"));
    let _vitals = fleet.vitals().replacing_both().start();
    beacon.template.wait_for("/status", ready(5));
    wait_for_fully_applied(&beacon, "True");

    beacon.member(MEMBER1).set_status(ready(0));
    beacon.wait_for_health([UNHEALTHY, HEALTHY]);
    beacon.template.wait_for("/status", ready(3));

    fleet.customize(scripts(BEACON).health("return false").sum("ready"));
    beacon.wait_for_health([UNHEALTHY, UNHEALTHY]);
    fleet.assert_settled();
}

#[test]
fn a_work_with_no_binding_gets_its_status() {
    let fleet = Fleet::lease();
    let used = |pods: &str| json!({"used": {"pods": pods}});
    let quota = fleet.dispatch(MEMBER1, &Kind::new("v1", "ResourceQuota").named("team"), used("1"));
    let widget = fleet.dispatch(MEMBER2, &WIDGET.named("lone"), ready(0));
    let _vitals = fleet.vitals().replacing_both().start();
    quota.work.wait_for("/status/manifestStatuses/0/status", used("1"));

    quota.member.set_status(used("2"));
    quota.work.wait_for("/status/manifestStatuses/0/status", used("2"));
    fleet.customize(scripts(WIDGET).health(IS_READY));
    widget.work.wait_for("/status/manifestStatuses/0/health", UNHEALTHY);
    fleet.assert_settled();
}

#[test]
fn fully_applied_follows_scheduling_and_eviction() {
    let fleet = Fleet::lease();
    let mut web = fleet.propagate(&WIDGET.named("web"), [ready(2)]);
    fleet.customize(scripts(WIDGET).sum("ready"));
    let _vitals = fleet.vitals().replacing_both().start();
    let applied = wait_for_fully_applied(&web, "True");
    assert_eq!(applied["reason"], "FullyAppliedSuccess");
    assert_eq!(applied["message"], "All works have been successfully applied");

    web.binding.update(|binding| binding["spec"]["clusters"] = json!([{"name": MEMBER1}, {"name": MEMBER2}]));
    let waiting = wait_for_fully_applied(&web, "False");
    assert_eq!(waiting["reason"], "FullyAppliedFailed");
    assert_eq!(waiting["message"], "Failed to apply all works, see status.aggregatedStatus for details");

    web.place(MEMBER2, fleet.member(MEMBER2), ready(3));
    web.template.wait_for("/status", ready(5));
    let applied = wait_for_fully_applied(&web, "True");

    web.binding.update(|binding| {
        binding["spec"]["clusters"] = json!([{"name": MEMBER2}]);
        binding["spec"]["gracefulEvictionTasks"] =
            json!([{"fromCluster": MEMBER1, "reason": "Test", "producer": "test"}]);
    });
    web.member(MEMBER2).set_status(ready(4));
    web.template.wait_for("/status", ready(6));
    assert_eq!(web.binding.condition("FullyApplied"), applied, "a cluster that is being left still counts");

    web.binding.update(|binding| binding["spec"]["gracefulEvictionTasks"] = json!([]));
    web.work(MEMBER1).update(|work| work["metadata"]["finalizers"] = json!(["karmada.io/execution-controller"]));
    web.work(MEMBER1).delete();
    web.template.wait_for("/status", ready(4));
    wait_for_fully_applied(&web, "True");
    fleet.assert_settled();
}

#[test]
fn a_binding_that_loses_its_last_work_is_aggregated_with_no_items() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(2)]);
    fleet.customize(scripts(WIDGET).aggregate("template.status = {placed = items ~= nil}"));
    let _vitals = fleet.vitals().replacing_both().start();
    web.template.wait_for("/status/placed", true);

    web.binding.update(|binding| binding["spec"]["clusters"] = json!([]));
    web.work(MEMBER1).delete();
    web.template.wait_for("/status/placed", false);
    wait_for_fully_applied(&web, "False");
    fleet.assert_settled();
}

#[test]
fn a_work_that_fails_to_apply_is_unknown_with_its_message_and_stops_nothing_else() {
    let fleet = Fleet::lease();
    let (web, other) = (web(&fleet, WIDGET), fleet.propagate(&WIDGET.named("other"), [ready(1), ready(1)]));
    let careless = "template.status = {ready = items[1].status.ready + items[2].status.ready}";
    fleet.customize(scripts(WIDGET).aggregate(careless));
    let _vitals = fleet.vitals().replacing_both().start();
    web.template.wait_for("/status", ready(5));

    web.work(MEMBER2).set_condition("Applied", false, "quota exceeded");
    let item = json!({"clusterName": MEMBER2, "appliedMessage": "quota exceeded", "health": UNKNOWN});
    web.binding.wait_for("/status/aggregatedStatus/1", item);
    wait_for_fully_applied(&web, "False");
    web.template.wait_for_event("AggregateStatusFailed");
    other.member(MEMBER1).set_status(ready(7));
    other.template.wait_for("/status", ready(8));

    web.work(MEMBER2).set_condition("Applied", true, "");
    web.wait_for_health([HEALTHY, HEALTHY]);
    fleet.assert_settled();
}
