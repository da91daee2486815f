//! The three `--replace` settings. The test plays whichever of Karmada's controllers are still on.

use serde_json::json;
use vitals_e2e::*;

use crate::scene::*;

const ENDLESS_GRACE: &str = "--karmada-grace=1h";

#[test]
fn by_default_only_scripted_results_are_written() {
    let fleet = Fleet::lease();
    let (scripted, plain) = (web(&fleet, WIDGET), web(&fleet, GADGET));
    scripted.reflect_as_karmada(HEALTHY);
    fleet.customize(scripts(WIDGET).health(IS_READY));
    let _vitals = fleet.vitals().start();

    scripted.member(MEMBER1).set_status(ready(0));
    scripted.wait_for_health([UNHEALTHY, HEALTHY]);
    fleet.assert_at_rest();
    assert_eq!(scripted.work(MEMBER1).at("/status/manifestStatuses/0/status"), ready(2), "reflecting is Karmada's");
    assert!(plain.work(MEMBER1).at("/status/manifestStatuses").is_null());
    assert!(plain.health().is_empty());
    assert_eq!(fleet.writes_to("widgets"), 0);
}

#[test]
fn karmada_goes_first_on_a_member_change_but_not_on_a_script_change() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    web.reflect_as_karmada(HEALTHY);
    let vitals = fleet.vitals().flag(ENDLESS_GRACE).start();
    vitals.wait_until_leading();

    let customization = fleet.customize(scripts(WIDGET).health("return object.status.ready > 2").sum("ready"));
    web.wait_for_health([UNHEALTHY, HEALTHY]);
    web.template.wait_for("/status", ready(5));
    customization.wait_for_event("Reevaluated");

    let written = status_writes(&fleet);
    web.member(MEMBER1).set_status(ready(7));
    stays("Karmada has its turn", A_WHILE, || status_writes(&fleet) == written);
    fleet.assert_settled();
}

#[test]
fn nothing_is_added_to_the_writes_of_a_karmada_that_keeps_up() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(1)]);
    let karmada = |health: &str, count: i64| {
        web.reflect_as_karmada(health);
        web.template.set_status(ready(count));
    };
    karmada(HEALTHY, 1);
    let customization = fleet.customize(scripts(WIDGET).health(IS_READY).sum("ready"));
    let _vitals = fleet.vitals().flag("--karmada-grace=5s").start();
    customization.wait_for_event("Reevaluated");

    for (health, count) in [(UNHEALTHY, 0), (HEALTHY, 4), (UNHEALTHY, 0)] {
        web.member(MEMBER1).set_status(ready(count));
        karmada(health, count);
    }
    stays("the grace passes with no write", 2 * A_WHILE, || status_writes(&fleet) == 0);
    fleet.assert_settled();
    assert_eq!(status_writes(&fleet), 0);
}

#[test]
fn vitals_yields_to_a_writer_that_insists_and_says_so() {
    let fleet = Fleet::lease();
    let (disputed, other) = (fleet.propagate(&WIDGET.named("web"), [ready(0)]), web(&fleet, GADGET));
    disputed.reflect_as_karmada(HEALTHY);
    other.reflect_as_karmada(HEALTHY);
    let rival = disputed.clone();
    let rival = keep_doing(move || rival.reflect_as_karmada(HEALTHY));
    fleet.customize(scripts(WIDGET).health(IS_READY));
    let _vitals = fleet.vitals().start();

    disputed.work(MEMBER1).wait_for_event("ResultsDisagree");
    fleet.assert_at_rest_for_a_while();
    let stored = Requests::writes().about(disputed.work(MEMBER1)).matching(|write| write.code == Some(200));
    assert_eq!(fleet.control_plane().proxy().requests(stored).len(), 3);

    fleet.customize(scripts(GADGET).health("return false"));
    other.wait_for_health([UNHEALTHY, UNHEALTHY]);

    drop(rival);
    fleet.customize(scripts(WIDGET).health("return false"));
    disputed.wait_for_health([UNHEALTHY]);
    fleet.assert_settled();
}

#[test]
fn a_wrong_replace_setting_starts_no_fight_over_the_template() {
    let fleet = Fleet::lease();
    let (web, _vitals) = served(&fleet);
    let template = web.template.clone();
    let _rival = keep_doing(move || template.set_status(ready(99)));

    web.template.wait_for_event("ResultsDisagree");
    fleet.assert_settled_for_a_while();
    assert_eq!(web.template.status(), ready(99));
}

#[test]
fn a_removal_while_vitals_was_down_is_applied_once() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    web.reflect_as_karmada(HEALTHY);
    let customization = fleet.customize(scripts(WIDGET).health("return false"));
    let vitals = fleet.vitals().start();
    web.wait_for_health([UNHEALTHY, UNHEALTHY]);
    let metadata = json!({"namespace": "karmada-system", "name": "vitals-kinds"});
    let record = fleet.control_plane().object(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}));
    record.wait_for("/data/formatVersion", "1");
    let is_recorded = || record.at("/data/kinds").to_string().contains("Widget");
    assert!(is_recorded());

    vitals.stop();
    customization.delete();
    let _vitals = fleet.vitals().start();
    web.wait_for_health([HEALTHY, HEALTHY]);
    eventually("the kind to leave the record", || !is_recorded());

    web.reflect_as_karmada(UNKNOWN);
    fleet.assert_settled();
    assert_eq!(web.health(), [UNKNOWN, UNKNOWN], "the kind is Karmada's again");
}

#[test]
fn replacing_binding_status_serves_every_binding_at_once_and_leaves_works_to_karmada() {
    let fleet = Fleet::lease();
    let (summed, plain) = (web(&fleet, WIDGET), web(&fleet, GADGET));
    fleet.customize(scripts(WIDGET).sum("ready"));
    let _vitals = fleet.vitals().flag("--replace=bindingStatus").flag(ENDLESS_GRACE).start();

    for placement in summed.placements().iter().chain(plain.placements()) {
        placement.reflect_as_karmada(HEALTHY);
    }
    plain.wait_for_health([HEALTHY, HEALTHY]);
    summed.template.wait_for("/status", ready(5));

    summed.member(MEMBER1).set_status(ready(4));
    summed.placements()[0].reflect_as_karmada(UNHEALTHY);
    summed.wait_for_health([UNHEALTHY, HEALTHY]);
    summed.template.wait_for("/status", ready(7));
    fleet.assert_settled();
    assert_eq!(fleet.writes_to("works"), 0);

    fleet.customize(scripts(GADGET).health("return false"));
    plain.wait_for_health([UNHEALTHY, UNHEALTHY]);
    fleet.assert_settled();
}

#[test]
fn replacing_both_serves_member_changes_at_once_and_warns_of_lost_drift_repair() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    let vitals = fleet.vitals().replacing_both().flag(ENDLESS_GRACE).start();
    web.wait_for_health([HEALTHY, HEALTHY]);
    assert_mentions(&vitals.wait_for_log("drift"), &["WARN", "workStatus"]);

    web.member(MEMBER2).update(|object| object["spec"]["drifted"] = json!(true));
    web.member(MEMBER2).set_status(ready(9));
    web.binding.wait_for("/status/aggregatedStatus/1/status", ready(9));
    fleet.assert_settled();
}

#[test]
fn karmada_is_not_overruled_from_a_watch_that_has_gone_silent() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(1)]);
    web.reflect_as_karmada(HEALTHY);
    let customization = fleet.customize(scripts(WIDGET).health(IS_READY));
    let _vitals = fleet.vitals().start();
    customization.wait_for_event("Reevaluated");

    let proxy = fleet.member(MEMBER1).proxy();
    let reads = || Requests::all().to("widgets").matching(|request| request.verb != Verb::Watch);
    let answered = || proxy.requests(reads().matching(|read| read.code == Some(200))).len();
    let _silence = proxy.inject(Requests::verb(Verb::Watch).to("widgets"), Fault::Hold);
    let refusal = proxy.inject(reads(), Fault::Status(500));
    let before = answered();
    web.member(MEMBER1).set_status(ready(0));
    web.reflect_as_karmada(UNHEALTHY);

    eventually("a read of the member, or a write", || refusal.hits() + status_writes(&fleet) > 0);
    stays("nothing is written while the member cannot be read", A_WHILE, || status_writes(&fleet) == 0);
    drop(refusal);
    eventually("the member to be read", || answered() > before);
    fleet.assert_settled();
    assert_eq!(status_writes(&fleet), 0);
}
