//! The hold on a health script that would start a mass failover.

use serde_json::json;
use vitals_e2e::*;

use crate::outcome::Outcome;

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

#[track_caller]
fn wait_for_hold(customization: &Object, count: &str) -> String {
    let command = format!("vitals/confirm-generation={}", customization.at("/metadata/generation"));
    let message = eventually_some(&format!("an Event that ends with {command}"), || {
        customization.events("ReevaluationHeld").into_iter().find(|message| message.ends_with(&command))
    });
    assert!(message.contains(count), "{message}");
    message
}

#[test]
fn a_mass_failover_waits_for_a_newer_edit_or_for_the_command_in_its_event() {
    let fleet = Fleet::lease();
    let widgets = failing_over(&fleet, 6);
    let plain = fleet.propagate(&WIDGET.named("plain"), [json!({"ready": 1})]);
    let customization = edit(&fleet, "return true");
    let vitals = fleet.vitals().replacing_both().start();
    customization.wait_for_event("Reevaluated");

    edit(&fleet, WRONG);
    wait_for_hold(&customization, "12 of 12");
    wait_for_held(&vitals, 12);
    plain.wait_for_health(["Unhealthy"]);
    edit(&fleet, "return true");
    wait_for_held(&vitals, 0);
    plain.wait_for_health(["Healthy"]);

    edit(&fleet, "return object.status.ready > 5");
    wait_for_hold(&customization, "10 of 12");
    edit(&fleet, WRONG);
    let message = wait_for_hold(&customization, "12 of 12");
    confirm(&customization, "4");
    widgets[0].member(MEMBER2).update(|object| object["metadata"]["labels"]["touched"] = json!("yes"));
    widgets[0].wait_for_health(["Healthy", "Unhealthy"]);
    wait_for_held(&vitals, 11);
    fleet.assert_settled();
    assert_eq!(unhealthy(&widgets), 1, "a confirmation of an earlier edit does not count");

    let sweeps = customization.events("Reevaluated").len();
    let arguments = message.split_once(": kubectl ").unwrap().1.split(' ');
    let mut kubectl = fleet.command(tool("kubectl"));
    kubectl.args(arguments).env("KUBECONFIG", fleet.control_plane().admin_kubeconfig());
    Output::of(&mut kubectl).succeeded();
    eventually_eq(|| unhealthy(&widgets), 12);
    wait_for_held(&vitals, 0);
    eventually_eq(|| customization.events("Reevaluated").len(), sweeps + 1);
    fleet.assert_settled();
}

#[test]
fn a_hold_outlives_its_leader_and_hides_no_change_in_a_member() {
    let fleet = Fleet::lease();
    let widgets = failing_over(&fleet, 3);
    let replica = || fleet.vitals().replacing_both().flag("--hold-min-placements=2").start();
    let customization = edit(&fleet, "return true");
    let first = replica();
    customization.wait_for_event("Reevaluated");

    first.stop();
    edit(&fleet, WRONG);
    widgets[0].member(MEMBER1).set_status(json!({"ready": 0}));
    let second = replica();
    widgets[0].wait_for_health(["Unhealthy", "Healthy"]);
    wait_for_held(&second, 5);
    wait_for_hold(&customization, "Healthy placements");

    let third = replica();
    second.stop();
    wait_for_held(&third, 5);

    // This change leaves the status as it was, and Events expire.
    third.stop();
    widgets[1].member(MEMBER2).update(|object| object["spec"]["paused"] = json!(true));
    let mut event = fleet.control_plane().events("ReevaluationHeld");
    assert_eq!(event.len(), 1, "a new leader does not repeat the Event");
    (event[0]["apiVersion"], event[0]["kind"]) = (json!("v1"), json!("Event"));
    fleet.control_plane().object(&event[0]).delete();
    let fourth = replica();
    widgets[1].wait_for_health(["Healthy", "Unhealthy"]);
    wait_for_held(&fourth, 4);
    wait_for_hold(&customization, "Healthy placements");
    fleet.assert_settled();
    assert_eq!(unhealthy(&widgets), 2);

    fourth.stop();
    confirm(&customization, "2");
    let _fifth = replica();
    eventually_eq(|| unhealthy(&widgets), 6);
    fleet.assert_settled();
}

#[test]
fn a_first_start_is_held_but_agents_deletions_and_webhooks_are_not() {
    let fleet = Fleet::lease();
    let widgets = failing_over(&fleet, 2);
    fleet.cluster(MEMBER2).update(|cluster| cluster["spec"]["syncMode"] = json!("Pull"));
    let customization = edit(&fleet, WRONG);
    let vitals = fleet.vitals().flag("--replace=bindingStatus").flag("--hold-min-placements=2").start();
    let _agent = fleet.agent(MEMBER2).start();
    wait_for_hold(&customization, "2 of 2");
    wait_for_held(&vitals, 2);
    for widget in &widgets {
        widget.wait_for_health(["Healthy", "Unhealthy"]);
    }

    let [yes, no] = [true, false].map(|healthy| Webhook::serve(move |_| Reply::Response(json!({"healthy": healthy}))));
    let ask = |webhook: &Webhook| {
        fleet.control_plane().apply(&webhook.configuration("widgets", WIDGET, &["InterpretHealth"]))
    };
    ask(&no);
    customization.delete();
    eventually_eq(|| unhealthy(&widgets), 4);
    wait_for_held(&vitals, 0);
    ask(&yes);
    eventually_eq(|| unhealthy(&widgets), 0);
    ask(&no);
    eventually_eq(|| unhealthy(&widgets), 4);
    fleet.assert_settled();
    assert_eq!(fleet.control_plane().events("ReevaluationHeld").len(), 1);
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
        wait_for_hold(&customization, "6 of 8");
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
    wait_for_hold(&customization, "Healthy placements");
    assert_eq!(unhealthy(&widgets), 0);
    confirm(&customization, "1");
    eventually_eq(|| unhealthy(&widgets), 6);
    fleet.assert_settled();
}
