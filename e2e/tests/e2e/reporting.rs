//! Rule 4: nothing fails silently, and Events never get in the way.

use std::time::Instant;

use serde_json::json;
use vitals_e2e::*;

use crate::scene::*;

const FAILS_ON_LINE_3: &str = "local fine = true\nerror('out of cheese')";

#[test]
fn a_pruned_field_is_named_with_its_path() {
    let fleet = Fleet::lease();
    let gauge = web(&fleet, GAUGE);
    fleet.customize(scripts(GAUGE).aggregate("template.status = {ready = #items, meow = 'meow'}"));
    let _vitals = fleet.vitals().replacing_both().start();

    assert_mentions(&gauge.template.wait_for_event("StatusFieldsPruned"), &["status.meow", "CRD"]);
    assert_eq!(gauge.template.at("/status/ready"), 2);
    fleet.assert_settled();
}

#[test]
fn a_script_error_has_karmadas_reason_with_the_customization_and_the_line() {
    let fleet = Fleet::lease();
    let [unjudged, unreflected, unsummed] = [WIDGET, GADGET, BEACON].map(|kind| web(&fleet, kind));
    fleet.customize(Customization::new("bad-health", WIDGET).health(FAILS_ON_LINE_3));
    fleet.customize(Customization::new("bad-reflection", GADGET).reflect(FAILS_ON_LINE_3));
    fleet.customize(Customization::new("bad-sum", BEACON).aggregate(FAILS_ON_LINE_3));
    let _vitals = fleet.vitals().replacing_both().start();

    for (object, reason, customization) in [
        (unjudged.work(MEMBER1), "InterpretHealthFailed", "bad-health"),
        (unreflected.work(MEMBER2), "ReflectStatusFailed", "bad-reflection"),
        (&unsummed.template, "AggregateStatusFailed", "bad-sum"),
        (&unsummed.binding, "AggregateStatusFailed", "bad-sum"),
    ] {
        assert_mentions(&object.wait_for_event(reason), &[customization, "line 3", "out of cheese"]);
    }
    fleet.assert_settled();
}

#[test]
fn a_status_that_the_server_rejects_is_reported_and_not_sent_again() {
    let fleet = Fleet::lease();
    let gauge = fleet.propagate(&GAUGE.named("fuel"), [ready(1)]);
    fleet.customize(scripts(GAUGE).aggregate("template.status = {ready = items[1].status.ready - 2}"));
    let _vitals = fleet.vitals().replacing_both().start();
    assert_mentions(&gauge.template.wait_for_event("AggregateStatusFailed"), &["status.ready", "greater than"]);
    fleet.assert_settled();

    gauge.member(MEMBER1).set_status(ready(3));
    gauge.template.wait_for("/status/ready", 1);
    fleet.assert_settled();
}

#[test]
fn a_forbidden_kind_is_reported_with_the_rule_to_add_and_stops_nothing_else() {
    let fleet = Fleet::lease();
    fleet.allow(GADGET).delete();
    let gadget = web(&fleet, GADGET);
    fleet.customize(scripts(GADGET).sum("ready"));
    let (_widget, _vitals) = served(&fleet);

    assert_mentions(&gadget.template.wait_for_event("AggregateStatusFailed"), &["gadgets", "example.com", "patch"]);
    gadget.wait_for_health([HEALTHY, HEALTHY]);

    fleet.allow(GADGET);
    gadget.template.wait_for("/status", ready(5));
    fleet.assert_settled();
}

#[test]
fn an_event_marks_the_start_of_a_failure_and_not_each_pass() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(1)]);
    fleet.customize(scripts(WIDGET).health("return object.status.ready == 0 or error('out of cheese')"));
    let vitals = fleet.vitals().replacing_both().start();
    let report = |count| {
        web.member(MEMBER1).set_status(ready(count));
        web.binding.wait_for("/status/aggregatedStatus/0/status", ready(count));
    };
    let told = || web.work(MEMBER1).events("InterpretHealthFailed").len();
    eventually_eq(told, 1);

    report(2);
    vitals.stop();
    let _vitals = fleet.vitals().replacing_both().start();
    report(3);
    fleet.assert_settled();
    assert_eq!(told(), 1);

    report(0);
    report(4);
    eventually_eq(told, 2);
    fleet.assert_settled();
}

#[test]
fn a_script_that_fails_everywhere_gives_a_few_events() {
    let fleet = Fleet::lease();
    crowd(&fleet, 30);
    let vitals = fleet.vitals().replacing_both().start();
    let edited = Instant::now();
    fleet.customize(scripts(WIDGET).health(FAILS_ON_LINE_3));
    eventually_eq(|| placements(&fleet, UNKNOWN), 60);
    fleet.assert_settled();

    let told = fleet.control_plane().events("InterpretHealthFailed").len() as u64;
    assert!((10..=10 + edited.elapsed().as_secs() / 10).contains(&told), "{told} Events");
    assert!(vitals.metric("vitals_events_total", &[("result", "dropped")]) > 0.0);
}

#[test]
fn events_that_hang_or_are_refused_hold_up_no_status() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(1)]);
    let _vitals = fleet.vitals().replacing_both().start();

    for (fault, count) in [(Fault::Status(500), 2), (Fault::Hold, 3)] {
        let events = fleet.control_plane().proxy().inject(Requests::all().to("events"), fault);
        fleet.customize(scripts(WIDGET).health(&format!("error('edit {count}')")).sum("ready"));
        events.wait_for_hit();
        web.member(MEMBER1).set_status(ready(count));
        web.template.wait_for("/status", json!({"ready": count}));
    }
    fleet.assert_settled();
}

#[test]
fn a_write_that_keeps_failing_is_reported_with_the_servers_message_until_it_passes() {
    let fleet = Fleet::lease();
    let workloads = [WIDGET, GADGET, BEACON].map(|kind| {
        fleet.customize(scripts(kind).sum("ready"));
        fleet.propagate(&kind.named("web"), [ready(1)])
    });
    let [widget, gadget, beacon] = &workloads;
    let refuse = |requests| fleet.control_plane().proxy().inject(requests, Fault::Status(500));
    let failing = [
        (widget.work(MEMBER1), "ReflectStatusFailed", "Widget.example.com"),
        (&gadget.binding, "AggregateStatusFailed", "Gadget.example.com"),
        (&beacon.template, "AggregateStatusFailed", "Beacon.example.com"),
    ];
    let faults = failing.map(|(object, ..)| refuse(Requests::writes().about(object)));
    let lucky = fleet.propagate(&WIDGET.named("lucky"), [ready(1)]);
    let _twice = refuse(Requests::writes().about(&lucky.template).first(2));
    let vitals = fleet.vitals().replacing_both().start();

    for (object, reason, kind) in failing {
        assert_mentions(&object.wait_for_event(reason), &["injected"]);
        eventually(&format!("a problem with {kind}"), || {
            vitals.metric("vitals_status_problems", &[("kind", kind), ("problem", "failed")]) > 0.0
        });
    }
    drop(faults);
    for workload in workloads.iter().chain([&lucky]) {
        workload.template.wait_for("/status", ready(1));
    }
    eventually_eq(|| vitals.problems("failed"), 0.0);
    fleet.assert_settled();
    assert!(lucky.template.events("AggregateStatusFailed").is_empty(), "two failures are not yet a problem");
}
