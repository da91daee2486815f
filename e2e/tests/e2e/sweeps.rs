//! Rule 8: live changes go before sweeps, and a sweep does no more than it must.

use std::time::Duration;

use vitals_e2e::*;

use crate::scene::*;

#[test]
fn a_live_change_is_served_while_a_sweep_is_stuck() {
    let fleet = Fleet::lease();
    crowd(&fleet, 40);
    let live = web(&fleet, WIDGET);
    let _vitals = fleet.vitals().replacing_both().flag("--concurrent-syncs=2").start();
    live.wait_for_health([HEALTHY, HEALTHY]);
    fleet.assert_at_rest();

    let crowds_writes = Requests::writes().matching(|write| write.name.starts_with("original"));
    let stuck = fleet.control_plane().proxy().inject(crowds_writes, Fault::Hold);
    let customization = fleet.customize(scripts(WIDGET).health("return false"));
    eventually("the sweep to use all its workers", || stuck.hits() >= 2);
    live.member(MEMBER1).set_status(ready(9));
    live.binding.wait_for("/status/aggregatedStatus/0/status", ready(9));
    assert_eq!(live.health()[0], UNHEALTHY, "it is judged by the new script");
    assert!(customization.events("Reevaluated").is_empty());

    drop(stuck);
    eventually_eq(|| placements(&fleet, UNHEALTHY), 82);
    fleet.assert_settled();
}

#[test]
fn a_sweep_writes_each_object_once_and_ends_with_one_event() {
    let fleet = Fleet::lease();
    crowd(&fleet, 23);
    let vitals = fleet.vitals().replacing_both().start();
    vitals.wait_until_leading();
    fleet.assert_at_rest();

    let customization = fleet.customize(scripts(WIDGET).health("return false").sum("ready"));
    assert_mentions(&customization.wait_for_event("Reevaluated"), &["23", "46"]);
    assert_eq!(placements(&fleet, UNHEALTHY), 46, "the Event comes when the sweep has finished");
    fleet.assert_settled();
    assert_eq!(["works", "resourcebindings", "widgets"].map(|resource| fleet.writes_to(resource)), [46, 23, 23]);
    assert_eq!(customization.events("Reevaluated").len(), 1);
    assert_eq!(fleet.control_plane().events("Reevaluated")[0]["type"], "Normal");
}

#[test]
fn a_sweep_touches_only_the_kind_and_the_operation_whose_script_changed() {
    let fleet = Fleet::lease();
    let gadget = web(&fleet, GADGET);
    fleet.customize(scripts(GADGET).health(IS_READY).sum("ready"));
    let (widget, vitals) = served(&fleet);
    gadget.template.wait_for("/status", ready(5));
    fleet.assert_settled();
    let untouched = || {
        let counts =
            [("kind", "Gadget.example.com"), ("operation", "InterpretHealth"), ("operation", "InterpretStatus")]
                .map(|label| vitals.metric("vitals_evaluations_total", &[label]));
        assert!(counts.iter().all(|count| *count > 0.0), "{counts:?}");
        (counts, fleet.member(MEMBER1).proxy().requests(Requests::all()).len(), fleet.writes_to("resourcebindings"))
    };
    let before = untouched();

    let unrelated = "function GetReplicas(object) return 1 end";
    fleet.customize(scripts(GADGET).health(IS_READY).sum("ready").script("replicaResource", unrelated));
    fleet.customize(scripts(WIDGET).health(IS_READY).aggregate("template.status = {ready = 0}"));
    widget.template.wait_for("/status", ready(0));
    fleet.assert_settled();
    assert_eq!(untouched(), before);
}

#[test]
fn a_sweep_gives_way_to_a_newer_edit() {
    let fleet = Fleet::lease();
    crowd(&fleet, 100);
    let _vitals = fleet.vitals().replacing_both().flag("--concurrent-syncs=2").start();
    let slow = Fault::Delay(Duration::from_millis(300));
    let slow = fleet.control_plane().proxy().inject(Requests::writes().to("works"), slow);

    fleet.customize(scripts(WIDGET).health("return false"));
    slow.wait_for_hit();
    let customization = fleet.customize(scripts(WIDGET).health(IS_READY));
    customization.wait_for_event("Reevaluated");
    fleet.assert_settled();

    assert_eq!(placements(&fleet, HEALTHY), 200);
    assert!(
        fleet.writes_to("works") < 100,
        "{} of the first sweep's 200 writes were made",
        fleet.writes_to("works") / 2
    );
    assert_eq!(customization.events("Reevaluated").len(), 1);
}
