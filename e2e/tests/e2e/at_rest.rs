//! Rule 1: no writes at rest, across restarts and relists too.

use serde_json::json;
use vitals_e2e::*;

use crate::scene::*;

#[test]
fn neither_a_restart_nor_a_relist_writes_anything() {
    let fleet = Fleet::lease();
    let (web, vitals) = served(&fleet);
    fleet.assert_settled();
    let written = fleet.writes().len();

    vitals.stop();
    let vitals = fleet.vitals().replacing_both().start();
    vitals.wait_until_leading();
    for (server, resource) in [(fleet.member(MEMBER1), "widgets"), (fleet.control_plane(), "works")] {
        let count = |verb| server.proxy().requests(Requests::verb(verb).to(resource)).len();
        eventually("the second process to watch", || count(Verb::Watch) >= 2);
        let lists = count(Verb::List);
        server.proxy().expire_watches();
        eventually("a relist", || count(Verb::List) > lists);
    }
    fleet.assert_settled_for_a_while();
    assert_eq!(fleet.writes().len(), written);

    web.member(MEMBER1).set_status(ready(4));
    web.template.wait_for("/status", ready(7));
    fleet.assert_settled();
}

#[test]
fn what_the_server_prunes_defaults_or_respells_is_no_difference() {
    let fleet = Fleet::lease();
    let gauge = fleet.propagate(&GAUGE.named("fuel"), [json!({"ready": 2, "ratio": 1.0})]);
    let aggregate = "template.status = {ready = items[1].status.ready, ratio = 4 / 4, unheardOf = true}";
    fleet.customize(scripts(GAUGE).reflect("return {ready = 6 / 3, ratio = object.status.ratio}").aggregate(aggregate));
    let vitals = fleet.vitals().replacing_both().start();
    gauge.template.wait_for("/status", json!({"ready": 2, "ratio": 1, "phase": "Pending"}));
    fleet.assert_settled_for_a_while();
    assert_eq!(fleet.writes_to("gauges"), 1);
    let written = fleet.writes().len();

    vitals.stop();
    let vitals = fleet.vitals().replacing_both().start();
    vitals.wait_until_leading();
    fleet.assert_settled_for_a_while();
    assert_eq!(fleet.writes().len(), written);
}

#[test]
fn a_change_that_alters_no_result_writes_no_status() {
    let fleet = Fleet::lease();
    let (web, _vitals) = served(&fleet);
    fleet.assert_settled();
    let written = status_writes(&fleet);

    for object in [&web.template, &web.binding, web.work(MEMBER1), web.member(MEMBER1)] {
        object.update(|object| object["metadata"]["labels"]["touched"] = json!("yes"));
    }
    fleet.customize(scripts(WIDGET).health("return object.status.ready >= 1").sum("ready"));
    fleet.assert_settled_for_a_while();
    assert_eq!(status_writes(&fleet), written);
}

#[test]
fn the_stored_status_is_an_input_to_aggregation() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(2)]);
    let peak = "local now = items[1].status.ready
        template.status = {ready = now, peak = math.max(now, template.status and template.status.peak or 0)}";
    fleet.customize(scripts(WIDGET).aggregate(peak));
    let _vitals = fleet.vitals().replacing_both().start();

    for (count, peak) in [(2, 2), (9, 9), (4, 9)] {
        web.member(MEMBER1).set_status(ready(count));
        web.template.wait_for("/status", json!({"ready": count, "peak": peak}));
    }
    fleet.assert_settled_for_a_while();
    assert_eq!(fleet.writes_to("widgets"), 3);
    assert!(web.template.events("StatusDoesNotSettle").is_empty());
}

#[test]
fn after_a_restart_with_thousands_of_bindings_only_the_one_that_changes_is_written() {
    let fleet = Fleet::lease();
    let original = fleet.propagate(&WIDGET.named("original"), [ready(2)]);
    let customization = fleet.customize(scripts(WIDGET).health(IS_READY).sum("ready"));
    let vitals = fleet.vitals().replacing_both().start();
    original.template.wait_for("/status", ready(2));
    customization.wait_for_event("Reevaluated");
    fleet.assert_settled();
    vitals.stop();
    fleet.copy(&original, 2000);
    let written = fleet.writes().len();

    let vitals = fleet.vitals().replacing_both().start();
    original.member(MEMBER1).set_status(ready(0));
    original.template.wait_for("/status", ready(0));
    eventually("every object to be looked at", || {
        vitals.metric("vitals_evaluations_total", &[("operation", "AggregateStatus")]) > 2000.0
            && vitals.metric("vitals_queue_depth", &[]) < 1.0
    });
    fleet.assert_at_rest_for_a_while();
    let resources: Vec<_> = fleet.writes().into_iter().skip(written).map(|write| write.resource).collect();
    assert_eq!(resources, ["works", "resourcebindings", "widgets"]);
}
