//! Who reads a member's pods, when, and what is left if they cannot be read.

use super::*;

#[test]
fn a_sound_fleet_reads_no_pod_and_a_member_that_refuses_or_hangs_costs_only_the_cause() {
    let fleet = fleet_with_policies();
    let drill = Drill::in_both_members(&fleet);
    let refused = drill.deploy(&deployment("refused", 1, "v1"));
    let unanswered = drill.deploy(&stateful_set("unanswered", 1, "v1"));
    for placement in refused.placements().iter().chain(unanswered.placements()) {
        placement.member.wait_for("/status/availableReplicas", 1);
    }
    let _vitals = drill.start_vitals();
    refused.wait_until_healthy();
    unanswered.wait_until_healthy();
    stays("no pod or Event is asked for", WAIT, || {
        fleet.members().iter().all(|member| member.proxy().requests(for_pods_or_events()).is_empty())
    });

    let refusal = fleet.member(MEMBER1).proxy().inject(for_pods_or_events(), Fault::Status(403));
    let hang = fleet.member(MEMBER2).proxy().inject(for_pods_or_events(), Fault::Hold);
    drill.kubelet(MEMBER1).behave(refused.name(), Behaviour::Crash);
    drill.kubelet(MEMBER2).behave(unanswered.name(), Behaviour::Crash);
    let no_cause = Expected::down("NoPodAvailable", &["the cause is not known"]);
    refused.wait_for(MEMBER1, no_cause);
    unanswered.wait_for(MEMBER2, no_cause);

    drop(refusal);
    drop(hang);
    refused.wait_for(MEMBER1, CRASHED);
    unanswered.wait_for(MEMBER2, CRASHED);
    for member in fleet.members() {
        let requests = member.proxy().requests(for_pods_or_events());
        assert!(requests.iter().all(|request| request.verb == Verb::List), "pods and Events are only listed");
    }
}

#[test]
fn an_agent_gives_a_pull_member_the_verdict_that_a_push_member_gets() {
    let fleet = fleet_with_policies();
    fleet.cluster(MEMBER2).update(|cluster| cluster["spec"] = json!({"syncMode": "Pull"}));
    let drill = Drill::in_both_members(&fleet);
    let _agent = fleet.agent(MEMBER2).flag("--replace=workStatus").start();
    let _vitals = drill.start_vitals();
    drill.side_by_side(&[both_members_name_the_same_missing_image, a_crash_in_the_pull_member_moves]);
}

fn both_members_name_the_same_missing_image(drill: &Drill) {
    let app = drill.roll_out(&deployment("web", 2, "v1"));
    app.set_tag("missing");
    let expected = Expected::still_serving(NO_IMAGE.reason, NO_IMAGE.words);
    assert_eq!(app.wait_for(MEMBER1, expected).message, app.wait_for(MEMBER2, expected).message);
}

fn a_crash_in_the_pull_member_moves(drill: &Drill) {
    let app = drill.roll_out(&deployment("crashing", 1, "v1"));
    drill.kubelet(MEMBER2).behave(app.name(), Behaviour::Crash);
    app.wait_for(MEMBER2, CRASHED);
    assert_eq!(app.health(), [HEALTHY, UNHEALTHY]);
}

fn for_pods_or_events() -> Requests {
    Requests::all().matching(|request| request.resource == "pods" || request.resource == "events")
}
