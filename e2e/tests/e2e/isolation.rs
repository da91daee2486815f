//! Rule 7: one bad thing stops nothing else.

use serde_json::json;
use vitals_e2e::*;

use crate::scene::*;

/// Shows that both a member's change and a script's still reach the template of [`served`].
#[track_caller]
fn assert_still_served(fleet: &Fleet, web: &Workload) {
    web.member(MEMBER2).set_status(ready(0));
    web.template.wait_for("/status", ready(2));
    web.wait_for_health([HEALTHY, UNHEALTHY]);
    fleet.customize(scripts(WIDGET).health("return true").sum("ready"));
    web.wait_for_health([HEALTHY, HEALTHY]);
}

#[test]
fn a_script_that_hangs_hoards_memory_or_does_not_compile_fails_alone() {
    let fleet = Fleet::lease();
    let bad = [
        (GADGET, "while true do pcall(function() while true do end end) end"),
        (BEACON, "local text = 'x' while true do text = text .. text end"),
        (GAUGE, "this is not Lua"),
    ]
    .map(|(kind, body)| {
        fleet.customize(scripts(kind).health(body));
        fleet.propagate(&kind.named("bad"), [ready(1)])
    });
    let (web, _vitals) = served(&fleet);

    assert_still_served(&fleet, &web);
    for workload in bad {
        workload.work(MEMBER1).wait_for_event("InterpretHealthFailed");
        workload.wait_for_health([UNKNOWN]);
    }
    fleet.assert_settled();
}

#[test]
fn objects_that_do_not_parse_are_logged_and_passed_over() {
    let fleet = Fleet::lease();
    loosen_karmada_crds(&fleet);
    let garble = |name: &str| {
        for (kind, spec) in [
            (WORK, json!({"workload": {"manifests": "many"}})),
            (BINDING, json!({"resource": 7})),
            (CLUSTER, json!({"syncMode": ["Push"], "secretRef": "somewhere"})),
        ] {
            let mut object = kind.named(&format!("{name}-{}", kind.name.to_lowercase()));
            object["metadata"]["namespace"] = json!(execution_namespace(MEMBER1));
            object["spec"] = spec;
            fleet.control_plane().apply(&object);
        }
    };
    garble("listed");
    let (web, vitals) = served(&fleet);
    garble("watched");

    assert_still_served(&fleet, &web);
    for name in ["listed-work", "listed-resourcebinding", "listed-cluster", "watched-work"] {
        vitals.wait_for_log(name);
    }
    fleet.assert_at_rest();
}

#[test]
fn a_status_that_is_not_an_object_fails_on_its_own_work() {
    let fleet = Fleet::lease();
    let odd = fleet.propagate(&VIRTUAL_SERVICE.named("odd"), [json!("fine"), ready(1)]);
    let (web, _vitals) = served(&fleet);

    odd.work(MEMBER1).wait_for_event("ReflectStatusFailed");
    odd.binding.wait_for("/status/aggregatedStatus/1/status", ready(1));
    assert_still_served(&fleet, &web);
    fleet.assert_settled();
}

#[test]
fn a_member_that_never_answers_holds_up_neither_readiness_nor_the_other_member() {
    let fleet = Fleet::lease();
    let (web, vitals) = served(&fleet);
    vitals.stop();

    let _silence = fleet.member(MEMBER1).proxy().silence();
    let _vitals = fleet.vitals().replacing_both().start();
    assert_still_served(&fleet, &web);
    fleet.assert_settled();
}

#[test]
fn a_kind_whose_crd_is_missing_stops_no_other() {
    let fleet = Fleet::lease();
    let (orphan, stranded) = (web(&fleet, GADGET), web(&fleet, BEACON));
    for kind in [GADGET, BEACON, Kind::new("nowhere.example.com/v1", "Phantom")] {
        fleet.customize(scripts(kind).health(IS_READY).sum("ready"));
    }
    for crd in [fleet.control_plane().object(&GADGET.crd().0), fleet.member(MEMBER1).object(&BEACON.crd().0)] {
        crd.delete();
        eventually("the CRD to go", || crd.find().is_none());
    }
    let (web, _vitals) = served(&fleet);

    assert_still_served(&fleet, &web);
    orphan.wait_for_health([HEALTHY, HEALTHY]);
    stranded.wait_for_health([UNHEALTHY, HEALTHY]);
    fleet.assert_settled();
}

#[test]
fn an_object_whose_writes_keep_failing_holds_up_no_other() {
    let fleet = Fleet::lease();
    let cursed = fleet.propagate(&WIDGET.named("cursed"), [ready(1)]);
    let failure = fleet.control_plane().proxy().inject(Requests::writes().about(&cursed.binding), Fault::Status(500));
    let (web, _vitals) = served(&fleet);
    failure.wait_for_hit();
    assert_still_served(&fleet, &web);

    drop(failure);
    cursed.template.wait_for("/status", ready(1));
    cursed.wait_for_health([HEALTHY]);
    fleet.assert_settled();
}
