//! What `explain` and `diff` say of a hold, against what the controller does.

use serde_json::Value;
use vitals_e2e::*;

use crate::{outcome::Outcome, scene::*};

const THRESHOLD: &str = "--hold-min-placements=2";

#[test]
fn a_held_script_is_explained_as_held_where_karmada_reflects_less_than_vitals_would() {
    const STATEFUL_SET: Kind = Kind::new("apps/v1", "StatefulSet");
    let fleet = Fleet::lease();
    let store = fleet.propagate(&pods(STATEFUL_SET, "store", 1), [rolled_out(1), rolled_out(1)]);
    store.enable_failover();
    for placement in store.placements() {
        placement.reflect_as_karmada(HEALTHY);
        placement.work.update_status(|work| {
            work["manifestStatuses"][0]["status"].as_object_mut().unwrap().remove("observedGeneration");
        });
    }
    store.collect_as_karmada();
    store.template.set_status(rolled_out(2));
    let _vitals = fleet.vitals().flag(THRESHOLD).start();
    fleet.customize(scripts(STATEFUL_SET).health("return false")).wait_for_event("ReevaluationHeld");

    let held = eventually_some("explain to find the hold", || {
        let explanation = fleet.cli(["explain", "statefulset/store", "-o", "json"]).succeeded();
        let explanation: Value = serde_json::from_str(&explanation).unwrap();
        explanation["findings"].as_array()?.iter().find(|finding| finding["cause"] == "Held").cloned()
    });
    assert_mentions(&held.to_string(), &["2 of 2", "statefulsets vitals/confirm="]);
    assert_eq!(store.health(), [HEALTHY, HEALTHY]);
}

#[test]
fn with_a_member_out_of_reach_diff_predicts_the_hold_or_says_that_it_cannot_tell() {
    let fleet = Fleet::lease();
    let placed = [(MEMBER1, 1); 2].into_iter().chain([(MEMBER2, 2); 4]);
    for (number, (cluster, count)) in placed.enumerate() {
        let mut web = fleet.propagate(&WIDGET.named(&format!("web-{number}")), []);
        web.place(cluster, fleet.member(cluster), ready(count));
        web.enable_failover();
        web.reflect_as_karmada(HEALTHY);
    }
    let stored = fleet.customize(scripts(WIDGET).health("return true"));
    let _vitals = fleet.vitals().replacing_both().flag(THRESHOLD).start();
    stored.wait_for_event("Reevaluated");
    let _outage = fleet.member(MEMBER2).proxy().cut();
    fleet.cluster(MEMBER2).wait_for_event("MemberUnreachable");

    // The first edit turns only the placements that are out of reach, and the second only the others.
    for healthy in [1, 2] {
        let edit = scripts(WIDGET).health(&format!("return object.status.ready == {healthy}"));
        let file = fleet.file("edit.json", edit.0.to_string());
        let diff = fleet.cli(["diff", "-f", file.to_str().unwrap(), THRESHOLD]);
        assert!([0, 1].contains(&diff.code), "{diff:?}");

        let outcomes = || ["ReevaluationHeld", "Reevaluated"].map(|reason| stored.events(reason).len());
        let before = outcomes();
        fleet.customize(edit);
        let after = eventually_some("a hold or a sweep", || Some(outcomes()).filter(|now| *now != before));
        let (held, said) = (after[0] > before[0], format!("{}{}", diff.stdout, diff.stderr));
        assert!(said.contains("cannot tell") || said.contains("would hold") == held, "held is {held} after: {said}");
    }
}
