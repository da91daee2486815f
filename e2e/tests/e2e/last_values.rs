//! Rule 5: not synced or not reachable is not absent.

use serde_json::json;
use vitals_e2e::*;

use crate::scene::*;

#[track_caller]
fn assert_never_unknown(history: &History) {
    for version in history.versions() {
        assert!(!version["status"].to_string().contains(UNKNOWN), "stored: {}", version["status"]);
    }
}

#[test]
fn an_unreachable_member_keeps_its_last_values_and_catches_up() {
    let fleet = Fleet::lease();
    let (web, vitals) = served(&fleet);
    let history = web.binding.history();

    let outage = fleet.member(MEMBER1).proxy().cut();
    web.member(MEMBER1).set_status(ready(0));
    fleet.cluster(MEMBER1).wait_for_event("MemberUnreachable");
    vitals.stop();
    let _vitals = fleet.vitals().replacing_both().start();
    web.member(MEMBER2).set_status(ready(10));
    web.template.wait_for("/status", ready(12));
    fleet.customize(scripts(WIDGET).health("return false").sum("ready"));
    web.wait_for_health([HEALTHY, UNHEALTHY]);

    drop(outage);
    web.wait_for_health([UNHEALTHY, UNHEALTHY]);
    web.template.wait_for("/status", ready(10));
    fleet.assert_settled();
    assert_never_unknown(&history);
}

#[test]
fn a_steadily_unhealthy_object_is_never_unknown_across_a_restart_and_an_edit() {
    let fleet = Fleet::lease();
    let web = fleet.propagate(&WIDGET.named("web"), [ready(0), ready(0)]);
    fleet.customize(scripts(WIDGET).health(IS_READY));
    let vitals = fleet.vitals().replacing_both().start();
    web.wait_for_health([UNHEALTHY, UNHEALTHY]);
    let histories = [&web.binding, web.work(MEMBER1), web.work(MEMBER2)].map(Object::history);

    vitals.stop();
    let slow = fleet.member(MEMBER1).proxy().inject(Requests::verb(Verb::List), Fault::Delay(A_WHILE));
    let _vitals = fleet.vitals().replacing_both().start();
    slow.wait_for_hit();
    fleet.customize(scripts(WIDGET).health("return false").reflect("return {edited = true}"));
    web.binding.wait_for("/status/aggregatedStatus/0/status/edited", true);

    fleet.assert_settled();
    assert_eq!(web.health(), [UNHEALTHY, UNHEALTHY]);
    histories.iter().for_each(assert_never_unknown);
}

#[test]
fn nothing_is_written_until_every_input_has_been_listed() {
    let fleet = Fleet::lease();
    let web = web(&fleet, WIDGET);
    fleet.customize(scripts(WIDGET).health("return false"));
    let history = web.binding.history();
    // The check at start-up asks for one item; these are the lists that fill the caches.
    let full_list = |resource| {
        Requests::verb(Verb::List).to(resource).matching(|list| list.parameter("limit").as_deref() != Some("1"))
    };

    for (requests, fault) in [
        (full_list("resourceinterpretercustomizations"), Fault::Hold),
        (full_list("resourceinterpretercustomizations"), Fault::Status(403)),
        (Requests::all().to("resourceinterpretercustomizations"), Fault::Status(500)),
        (full_list("works"), Fault::Hold),
    ] {
        let fault = fleet.control_plane().proxy().inject(requests, fault);
        let vitals = fleet.vitals().replacing_both().spawn();
        fault.wait_for_hit();
        stays("alive, not ready, and not writing", A_WHILE, || {
            (vitals.probe("/healthz"), vitals.probe("/readyz"), fleet.writes().len()) == (200, 503, 0)
        });
        vitals.stop();
    }

    let refusal = fleet
        .control_plane()
        .proxy()
        .inject(full_list("resourceinterpretercustomizations").first(2), Fault::Status(403));
    let _vitals = fleet.vitals().replacing_both().start();
    assert_eq!(refusal.hits(), 2);
    web.wait_for_health([UNHEALTHY, UNHEALTHY]);
    fleet.assert_settled();
    assert!(!history.values("/status/aggregatedStatus/0/health").iter().any(|health| health == HEALTHY));
}

#[test]
fn a_relist_that_fails_takes_no_script_away() {
    let fleet = Fleet::lease();
    let (web, _vitals) = served(&fleet);
    let proxy = fleet.control_plane().proxy();

    let refusal = proxy.inject(Requests::all().to("resourceinterpretercustomizations"), Fault::Status(500));
    eventually("the watch", || {
        !proxy.requests(Requests::verb(Verb::Watch).to("resourceinterpretercustomizations")).is_empty()
    });
    proxy.expire_watches();
    refusal.wait_for_hit();
    web.member(MEMBER1).set_status(ready(0));
    let unscripted = json!({"clusterName": MEMBER1, "applied": true, "health": HEALTHY, "status": ready(0)});
    stays("the default rule is not used", A_WHILE, || web.binding.at("/status/aggregatedStatus/0") != unscripted);

    drop(refusal);
    web.wait_for_health([UNHEALTHY, HEALTHY]);
    web.template.wait_for("/status", ready(3));
    fleet.assert_settled();
}

#[test]
fn a_relist_finds_the_deletions_that_the_watch_missed() {
    let fleet = Fleet::lease();
    let (web, _vitals) = served(&fleet);
    let proxy = fleet.control_plane().proxy();

    let lag = proxy.inject(Requests::verb(Verb::Watch).to("works"), Fault::Hold);
    web.work(MEMBER2).delete();
    lag.wait_for_hit();
    proxy.expire_watches();
    drop(lag);
    web.template.wait_for("/status", ready(2));
    fleet.assert_settled();
}

#[test]
fn a_health_error_is_unknown_and_any_other_error_keeps_the_last_status() {
    let fleet = Fleet::lease();
    let (web, _vitals) = served(&fleet);

    fleet.customize(scripts(WIDGET).health("return 'yes'").sum("ready"));
    web.wait_for_health([UNKNOWN, UNKNOWN]);

    fleet.customize(scripts(WIDGET).health(IS_READY).aggregate("template.status = nil error('no sum')"));
    web.wait_for_health([HEALTHY, HEALTHY]);
    web.template.wait_for_event("AggregateStatusFailed");
    assert_eq!(web.template.status(), ready(5));

    fleet.customize(scripts(WIDGET).health(IS_READY).reflect("error('no status')").sum("ready"));
    web.work(MEMBER1).wait_for_event("ReflectStatusFailed");
    web.member(MEMBER1).set_status(ready(9));
    fleet.assert_settled();
    assert_eq!(web.work(MEMBER1).at("/status/manifestStatuses/0/status"), ready(2));
    assert_eq!(web.health(), [HEALTHY, HEALTHY]);
}
