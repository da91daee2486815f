//! Rule 6: only status is written, and under a version guard.

use serde_json::json;
use vitals_e2e::*;

use crate::scene::*;

#[test]
fn only_the_status_is_taken_from_a_script() {
    let fleet = Fleet::lease();
    let web = web(&fleet, VIRTUAL_SERVICE);
    let meddling = "template.spec = {replicas = 0}
        template.metadata.labels, template.metadata.name = {meddled = 'yes'}, 'another'
        template.status = {ready = #items}";
    fleet.customize(scripts(VIRTUAL_SERVICE).retain_status().aggregate(meddling));
    let _vitals = fleet.vitals().replacing_both().start();

    web.template.wait_for("/status", ready(2));
    assert_eq!(web.template.at("/spec"), json!({}));
    assert!(web.template.at("/metadata/labels").is_null());
    fleet.assert_settled();
}

#[test]
fn keys_that_a_script_drops_are_removed() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [json!({"ready": 1, "error": "slow", "deep": {"a": 1, "b": 2}})]);
    fleet.customize(scripts(WIDGET).aggregate("template.status = items[1].status"));
    let _vitals = fleet.vitals().replacing_both().start();
    web.template.wait_for("/status/error", "slow");

    web.member(MEMBER1).set_status(json!({"deep": {"b": 2}}));
    web.template.wait_for("/status", json!({"deep": {"b": 2}}));
    fleet.assert_settled();
}

#[test]
fn a_new_template_of_the_same_name_gets_nothing_from_the_old_binding() {
    let fleet = Fleet::lease();
    let (web, _vitals) = served(&fleet);
    let held = fleet.control_plane().proxy().inject(Requests::writes().to("widgets"), Fault::Hold);
    web.member(MEMBER1).set_status(ready(4));
    held.wait_for_hit();

    web.template.delete();
    let successor = fleet.control_plane().apply(&WIDGET.named("web"));
    drop(held);
    web.member(MEMBER1).set_status(ready(0));
    web.wait_for_health([UNHEALTHY, HEALTHY]);
    fleet.assert_settled();
    assert!(successor.status().is_null());
}

#[test]
fn other_writers_conditions_and_unknown_fields_are_kept() {
    let fleet = Fleet::lease();
    loosen_karmada_crds(&fleet);
    let (web, _vitals) = served(&fleet);
    let lists = [(web.work(MEMBER1), "manifestStatuses"), (&web.binding, "aggregatedStatus")];
    // With the watches lagging, Vitals' copies lack the additions when it next writes.
    let lag = fleet.control_plane().proxy().inject(Requests::verb(Verb::Watch), Fault::Hold);
    for (object, list) in lists {
        object.set_condition("Audited", true, "by someone else");
        object.update_status(|status| {
            status["novelty"] = json!({"since": "v9"});
            status[list][0]["novelty"] = json!(true);
        });
    }
    web.member(MEMBER1).set_status(ready(0));
    eventually("a conflict", || fleet.writes().iter().any(|write| write.code == Some(409)));
    drop(lag);

    web.wait_for_health([UNHEALTHY, HEALTHY]);
    for (object, list) in lists {
        assert_eq!(object.condition("Audited")["message"], "by someone else");
        assert_eq!(object.at("/status/novelty/since"), "v9");
        assert_eq!(object.status()[list][0]["novelty"], true);
    }
    fleet.assert_settled();
}

#[test]
fn after_a_conflict_the_binding_is_recomputed_and_the_old_health_is_not_written() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(1)]);
    web.placements()[0].reflect_as_karmada(HEALTHY);
    let (proxy, history) = (fleet.control_plane().proxy(), web.binding.history());
    let first_write = proxy.inject(Requests::writes().to("resourcebindings").first(1), Fault::Hold);
    let _vitals = fleet.vitals().flag("--replace=bindingStatus").start();
    first_write.wait_for_hit();

    // The worst case: Vitals has not heard of the Work's change when its write is refused.
    let lag = proxy.inject(Requests::verb(Verb::Watch).to("works"), Fault::Hold);
    web.placements()[0].reflect_as_karmada(UNHEALTHY);
    web.binding.update_status(|status| status["schedulerObservedGeneration"] = json!(1));
    drop(first_write);
    eventually("the conflict", || fleet.writes().iter().any(|write| write.code == Some(409)));
    stays("Healthy is not written", A_WHILE, || web.health() != [HEALTHY]);
    drop(lag);

    web.wait_for_health([UNHEALTHY]);
    fleet.assert_settled();
    eventually_eq(|| history.values("/status/aggregatedStatus/0/health"), [json!(null), json!(UNHEALTHY)]);
    assert_eq!(web.binding.at("/status/schedulerObservedGeneration"), 1);
}

#[test]
fn a_count_that_returns_to_its_old_value_is_written_while_the_watches_lag() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(3)]);
    fleet.customize(scripts(WIDGET).sum("ready"));
    let _vitals = fleet.vitals().replacing_both().start();
    web.template.wait_for("/status", ready(3));
    fleet.assert_settled();

    let lag = fleet.control_plane().proxy().inject(Requests::verb(Verb::Watch), Fault::Hold);
    for count in [2, 3] {
        web.member(MEMBER1).set_status(ready(count));
        web.template.wait_for("/status", ready(count));
    }
    let written = status_writes(&fleet);
    drop(lag);
    fleet.assert_settled();
    assert_eq!(status_writes(&fleet), written, "the late events change nothing");
}

#[test]
fn a_write_whose_reply_is_lost_does_not_run_the_script_on_its_own_output() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(2)]);
    let counting = "local runs = template.status and template.status.runs or 0
        template.status = {ready = items[1].status.ready, runs = runs + 1}";
    fleet.customize(scripts(WIDGET).aggregate(counting));
    let _vitals = fleet.vitals().replacing_both().start();
    web.template.wait_for("/status", json!({"ready": 2, "runs": 1}));

    let lost = fleet.control_plane().proxy().inject(Requests::writes().to("widgets").first(1), Fault::LoseReply);
    web.member(MEMBER1).set_status(ready(3));
    lost.wait_for_hit();
    fleet.assert_settled();
    assert_eq!(web.template.status(), json!({"ready": 3, "runs": 2}));
}
