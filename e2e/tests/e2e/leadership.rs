//! Two replicas, one writer.

use std::time::Duration;

use serde_json::{Value, json};
use vitals_e2e::*;

/// For tests that wait for a Lease to run out. A busy machine still leaves the time to renew it.
const SHORT_LEASE: &[&str] =
    &["--leader-elect-lease-duration=11s", "--leader-elect-renew-deadline=10s", "--leader-elect-retry-period=500ms"];

fn lease(fleet: &Fleet) -> Object {
    let metadata = json!({"namespace": "karmada-system", "name": "vitals"});
    fleet
        .control_plane()
        .object(&json!({"apiVersion": "coordination.k8s.io/v1", "kind": "Lease", "metadata": metadata}))
}

fn summed_widget(fleet: &Fleet) -> Workload {
    fleet.customize(Customization::new("widget", WIDGET).sum("ready"));
    fleet.propagate(&WIDGET.named("web"), [json!({"ready": 2}), json!({"ready": 3})])
}

/// A replica, and a proxy that only it goes through.
fn replica(fleet: &Fleet, flags: &[&str]) -> (Vitals, Proxy) {
    let proxy = Proxy::new(&fleet.control_plane().proxy().url());
    let launch = fleet.vitals().replacing_both().through(&proxy);
    (flags.iter().fold(launch, |launch, flag| launch.flag(flag)).start(), proxy)
}

fn leads(vitals: &Vitals) -> bool {
    vitals.metric("vitals_leader", &[]) > 0.0
}

#[test]
fn a_standby_is_ready_writes_nothing_and_takes_over_without_listing_again() {
    let fleet = Fleet::lease();
    let widget = summed_widget(&fleet);
    // A Lease that outlasts the test: only a release can hand it over.
    let (leader, _leaders_proxy) = replica(&fleet, &["--leader-elect-lease-duration=600s"]);
    widget.template.wait_for("/status/ready", 5);

    let (standby, proxy) = replica(&fleet, &[]);
    widget.member(MEMBER1).set_status(json!({"ready": 4}));
    widget.template.wait_for("/status/ready", 7);
    fleet.assert_settled_for_a_while();
    assert!(leads(&leader) && !leads(&standby));
    assert!(proxy.requests(Requests::writes()).is_empty());

    let lists = || {
        let caches = || Requests::verb(Verb::List).matching(|request| request.resource != "leases");
        fleet.servers().iter().map(|server| server.proxy().requests(caches()).len()).collect::<Vec<_>>()
    };
    let (lists_before, writes_before) = (lists(), fleet.writes().len());
    leader.stop();
    standby.wait_until_leading();
    fleet.assert_settled();
    assert_eq!(fleet.writes().len(), writes_before, "a new leader finds nothing to write");

    widget.member(MEMBER2).set_status(json!({"ready": 6}));
    widget.template.wait_for("/status/ready", 10);
    assert_eq!(lists(), lists_before, "its caches were warm");
    fleet.assert_settled();
}

#[test]
fn a_standby_writes_what_changed_while_no_one_led() {
    let fleet = Fleet::lease();
    let widget = summed_widget(&fleet);
    let (leader, _leaders_proxy) = replica(&fleet, SHORT_LEASE);
    widget.template.wait_for("/status/ready", 5);
    let (_standby, _proxy) = replica(&fleet, SHORT_LEASE);

    leader.signal("KILL");
    leader.wait_for_exit();
    widget.member(MEMBER1).set_status(json!({"ready": 4}));
    fleet.customize(Customization::new("widget", WIDGET).sum("ready").health("return false"));

    widget.template.wait_for("/status/ready", 7);
    widget.wait_for_health(["Unhealthy", "Unhealthy"]);
    fleet.assert_settled();
}

#[test]
fn a_leader_that_cannot_renew_stops_writing_before_its_lease_ends_and_can_lead_again() {
    let fleet = Fleet::lease();
    let widget = summed_widget(&fleet);
    let (leader, proxy) = replica(&fleet, &[]);
    widget.template.wait_for("/status/ready", 5);
    let (standby, standbys_proxy) = replica(&fleet, &[]);
    let lease_length = Duration::from_secs(lease(&fleet).at("/spec/leaseDurationSeconds").as_u64().unwrap());

    let (member, mut ready) = (widget.member(MEMBER1).clone(), 2);
    let changes = keep_doing(move || {
        ready += 1;
        member.set_status(json!({"ready": ready}));
    });
    // Renewals hang while status writes still pass, so nothing but the leader's own clock can stop it.
    let hang = proxy.inject(Requests::all().to("leases"), Fault::Hold);
    hang.wait_for_hit();
    standby.wait_until_leading();
    assert!(!leads(&leader));
    drop(changes);
    widget.member(MEMBER1).set_status(json!({"ready": 0}));
    widget.template.wait_for("/status/ready", 3);

    let renewals = Requests::all().to("leases").matching(|request| request.is_write() && request.code.is_some());
    let last_renewal = proxy.requests(renewals).last().unwrap().at;
    let last_write = proxy.requests(Requests::writes()).last().unwrap().at;
    assert!(last_renewal < last_write, "it was busy when its renewals stopped");
    assert!(last_write < last_renewal + lease_length, "it wrote after its Lease had ended");
    assert!(last_write < standbys_proxy.requests(Requests::writes())[0].at, "both wrote at once");

    drop(hang);
    standby.stop();
    widget.member(MEMBER1).set_status(json!({"ready": 1}));
    widget.template.wait_for("/status/ready", 4);
    fleet.assert_settled();
}

#[test]
fn a_leader_that_wakes_after_its_lease_was_taken_writes_nothing() {
    let fleet = Fleet::lease();
    let widget = summed_widget(&fleet);
    let (leader, proxy) = replica(&fleet, SHORT_LEASE);
    widget.template.wait_for("/status/ready", 5);
    let (standby, _proxy) = replica(&fleet, SHORT_LEASE);
    fleet.assert_settled();

    leader.signal("STOP");
    let writes = proxy.requests(Requests::writes()).len();
    widget.member(MEMBER1).set_status(json!({"ready": 4}));
    widget.template.wait_for("/status/ready", 7);
    let holder = lease(&fleet).at("/spec/holderIdentity");

    leader.signal("CONT");
    leader.wait_for_log("the Lease was not renewed in time");
    fleet.assert_settled_for_a_while();
    assert_eq!(proxy.requests(Requests::writes()).len(), writes);
    assert_eq!(lease(&fleet).at("/spec/holderIdentity"), holder);
    assert!(leads(&standby) && !leads(&leader));
    leader.wait_until_ready();
}

#[test]
fn sigterm_finishes_the_write_in_flight_and_only_then_releases_the_lease() {
    let fleet = Fleet::lease();
    let widget = summed_widget(&fleet);
    let (leader, proxy) = replica(&fleet, &[]);
    widget.template.wait_for("/status/ready", 5);
    let holder = || lease(&fleet).at("/spec/holderIdentity");
    let identity = holder();

    let slow = proxy.inject(Requests::writes().about(&widget.template), Fault::Hold);
    widget.member(MEMBER1).set_status(json!({"ready": 4}));
    slow.wait_for_hit();
    leader.signal("TERM");
    stays("it waits, and keeps the Lease", Duration::from_secs(1), || {
        leader.exit_status().is_none() && holder() == identity
    });

    drop(slow);
    assert_eq!(leader.wait_for_exit(), 0);
    assert_eq!(widget.template.at("/status/ready"), 7);
    assert!([Value::Null, json!("")].contains(&holder()), "the Lease is still held by {}", holder());
    fleet.assert_settled();
}
