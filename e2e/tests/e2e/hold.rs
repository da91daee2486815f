//! The hold on a health rule that would start a mass failover.

use serde_json::json;
use vitals_e2e::*;

use crate::outcome::Outcome;

const RIGHT: &str = "return object.status.ready > 0";
const WRONG: &str = "return false";

/// Healthy widgets with application failover, each in both members. Number `n` has `n` ready, from 1.
fn failing_over(fleet: &Fleet, count: i64) -> Vec<Workload> {
    let widget = |ready| {
        let widget = fleet.propagate(&WIDGET.named(&format!("web-{ready}")), vec![json!({"ready": ready}); 2]);
        widget.enable_failover();
        widget.reflect_as_karmada("Healthy");
        widget
    };
    (1..=count).map(widget).collect()
}

fn edit(fleet: &Fleet, health: &str) -> Object {
    let wanted = Customization::new("widgets", WIDGET).health(health);
    let stored = fleet.control_plane().object(&wanted.0);
    if stored.find().is_none() {
        return fleet.customize(wanted);
    }
    // As `kubectl apply` does, this leaves an earlier confirmation in place.
    stored.update(|stored| stored["spec"] = wanted.0["spec"].clone());
    stored
}

fn confirm(customization: &Object, generation: &str) {
    customization.update(|stored| stored["metadata"]["annotations"]["vitals/confirm-generation"] = json!(generation));
}

fn unhealthy(widgets: &[Workload]) -> usize {
    widgets.iter().flat_map(Workload::health).filter(|health| health == "Unhealthy").count()
}

#[track_caller]
fn wait_for_held(vitals: &Vitals, placements: u32) {
    eventually_eq(|| vitals.metric("vitals_held_placements", &[("kind", "Widget.example.com")]), f64::from(placements));
}

/// Waits for a hold with this count, and returns its message. The Events so far are deleted, as if they had expired.
#[track_caller]
pub(crate) fn wait_for_hold(fleet: &Fleet, count: &str) -> String {
    let mut event = eventually_some(&format!("a hold of {count}"), || {
        let events = fleet.control_plane().events("ReevaluationHeld");
        events.into_iter().find(|event| event["message"].as_str().unwrap().contains(count))
    });
    (event["apiVersion"], event["kind"]) = (json!("v1"), json!("Event"));
    fleet.control_plane().object(&event).delete();
    event["message"].as_str().unwrap().to_owned()
}

/// Runs the command that a hold's message ends with.
#[track_caller]
pub(crate) fn obey(fleet: &Fleet, message: &str) {
    let arguments = message.split_once(": kubectl ").unwrap().1.split(' ');
    let mut kubectl = fleet.command(tool("kubectl"));
    kubectl.args(arguments).env("KUBECONFIG", fleet.control_plane().admin_kubeconfig());
    Output::of(&mut kubectl).succeeded();
}

#[test]
fn a_mass_failover_waits_for_a_newer_edit_or_for_the_command_in_its_event() {
    let fleet = Fleet::lease();
    let widgets = failing_over(&fleet, 6);
    let plain = fleet.propagate(&WIDGET.named("plain"), [json!({"ready": 1})]);
    let customization = edit(&fleet, RIGHT);
    let vitals = fleet.vitals().replacing_both().start();
    customization.wait_for_event("Reevaluated");

    edit(&fleet, WRONG);
    let outdated = wait_for_hold(&fleet, "12 of 12");
    wait_for_held(&vitals, 12);
    plain.wait_for_health(["Unhealthy"]);
    edit(&fleet, RIGHT);
    wait_for_held(&vitals, 0);
    plain.wait_for_health(["Healthy"]);

    edit(&fleet, "return object.status.ready > 5");
    wait_for_hold(&fleet, "10 of 12");
    edit(&fleet, WRONG);
    let message = wait_for_hold(&fleet, "12 of 12");
    confirm(&customization, "4");
    obey(&fleet, &outdated);
    widgets[1].member(MEMBER2).update(|object| object["metadata"]["labels"]["touched"] = json!("yes"));
    widgets[0].member(MEMBER2).set_status(json!({"ready": 0}));
    widgets[0].wait_for_health(["Healthy", "Unhealthy"]);
    wait_for_held(&vitals, 11);
    fleet.assert_settled();
    assert_eq!(unhealthy(&widgets), 1, "neither an earlier edit's confirmation nor a new label lets a change through");

    let sweeps = customization.events("Reevaluated").len();
    obey(&fleet, &message);
    eventually_eq(|| unhealthy(&widgets), 12);
    wait_for_held(&vitals, 0);
    eventually_eq(|| customization.events("Reevaluated").len(), sweeps + 1);
    fleet.assert_settled();
}

#[test]
fn a_hold_outlives_its_leader_and_hides_no_real_outage() {
    let fleet = Fleet::lease();
    let widgets = failing_over(&fleet, 3);
    let replica = || fleet.vitals().replacing_both().flag("--hold-min-placements=2").start();
    let customization = edit(&fleet, RIGHT);
    let first = replica();
    customization.wait_for_event("Reevaluated");

    first.stop();
    edit(&fleet, WRONG);
    widgets[0].member(MEMBER1).set_status(json!({"ready": 0}));
    let second = replica();
    widgets[0].wait_for_health(["Unhealthy", "Healthy"]);
    wait_for_held(&second, 5);
    customization.wait_for_event("ReevaluationHeld");

    let third = replica();
    second.stop();
    wait_for_held(&third, 5);
    third.stop();
    assert_eq!(customization.events("ReevaluationHeld").len(), 1, "a new leader does not repeat the Event");

    wait_for_hold(&fleet, "turn 5 of");
    widgets[1].member(MEMBER2).update(|object| object["spec"]["paused"] = json!(true));
    let fourth = replica();
    wait_for_held(&fourth, 5);
    wait_for_hold(&fleet, "turn 5 of");
    fleet.assert_settled();
    assert_eq!(unhealthy(&widgets), 1);

    fourth.stop();
    confirm(&customization, "2");
    let _fifth = replica();
    eventually_eq(|| unhealthy(&widgets), 6);
    fleet.assert_settled();
}

#[test]
fn a_first_start_an_agents_placements_and_a_deletion_that_uncovers_a_webhook_are_all_held() {
    let fleet = Fleet::lease();
    let widgets = failing_over(&fleet, 2);
    fleet.cluster(MEMBER2).update(|cluster| cluster["spec"]["syncMode"] = json!("Pull"));
    let customization = edit(&fleet, WRONG);
    let _agent = fleet.agent(MEMBER2).start();
    let work_health = |widget: &Workload| widget.work(MEMBER2).at("/status/manifestStatuses/0/health");
    eventually("the agent to judge", || widgets.iter().all(|widget| work_health(widget) == "Unhealthy"));
    let vitals = fleet.vitals().flag("--replace=bindingStatus").flag("--hold-min-placements=2").start();
    wait_for_hold(&fleet, "4 of 4");
    wait_for_held(&vitals, 4);
    edit(&fleet, RIGHT);
    wait_for_held(&vitals, 0);
    customization.wait_for_event("Reevaluated");

    let no = Webhook::serve(|_| Reply::Response(json!({"healthy": false})));
    fleet.control_plane().apply(&no.configuration("widgets", WIDGET, &["InterpretHealth"]));
    customization.delete();
    let message = wait_for_hold(&fleet, "of 4");
    wait_for_held(&vitals, 4);
    assert_eq!(unhealthy(&widgets), 0);
    obey(&fleet, &message);
    eventually_eq(|| unhealthy(&widgets), 4);
    fleet.assert_settled();
}

#[test]
fn the_flags_set_what_is_held_and_release_a_hold_that_no_longer_meets_them() {
    let fleet = Fleet::lease();
    let widgets = failing_over(&fleet, 4);
    let start =
        |flags: &[&str]| flags.iter().fold(fleet.vitals().replacing_both(), |launch, flag| launch.flag(flag)).start();
    let turn = |health: &str, expected: usize| {
        edit(&fleet, health);
        eventually_eq(|| unhealthy(&widgets), expected);
        let customization = edit(&fleet, "return true");
        eventually_eq(|| unhealthy(&widgets), 0);
        customization
    };
    let (half, most) = ("return object.status.ready > 2", "return object.status.ready > 3");

    let vitals = start(&[]);
    turn(WRONG, 8);
    vitals.stop();
    let mut vitals = start(&["--hold-min-placements=1"]);
    let customization = turn(half, 4);
    assert!(customization.events("ReevaluationHeld").is_empty());

    for relaxed in ["--hold-min-fraction=0.75", "--hold-min-placements=7", "--hold=false"] {
        edit(&fleet, most);
        wait_for_hold(&fleet, "6 of 8");
        vitals.stop();
        vitals = start(&["--hold-min-placements=1", relaxed]);
        turn(most, 6);
        vitals.stop();
        vitals = start(&["--hold-min-placements=1"]);
    }
    fleet.assert_settled();
}

#[test]
fn placements_in_a_member_that_was_away_are_counted_when_it_is_back() {
    let fleet = Fleet::lease();
    let widgets = failing_over(&fleet, 3);
    let customization = edit(&fleet, WRONG);
    let outages: Vec<_> = fleet.members().iter().map(|member| member.proxy().cut()).collect();
    let vitals = fleet.vitals().replacing_both().flag("--hold-min-placements=3").start();
    assert!(customization.wait_for_event("Reevaluated").contains("0 of 3 objects"));

    drop(outages);
    wait_for_held(&vitals, 6);
    wait_for_hold(&fleet, "Healthy placements");
    assert_eq!(unhealthy(&widgets), 0);
    confirm(&customization, "1");
    eventually_eq(|| unhealthy(&widgets), 6);
    fleet.assert_settled();
}
