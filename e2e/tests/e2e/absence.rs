//! Rule 5: absent is not healthy, and what cannot be seen is a reported problem.

use std::time::Duration;

use serde_json::{Value, json};
use vitals_e2e::*;

use crate::scene::*;

const MISSING: &str = "MemberObjectMissing";
const UNSERVED: &str = "VersionNotServed";
/// Longer than an object may be absent before it is missing.
const PAST_THE_GRACE: Duration = Duration::from_secs(6);

/// Waits until a workload in both members is missing from the first.
#[track_caller]
fn wait_until_missing(workload: &Workload) {
    let item = json!({"clusterName": MEMBER1, "applied": true, "health": UNHEALTHY});
    workload.binding.wait_for("/status/aggregatedStatus/0", item);
    let entry = workload.work(MEMBER1).at("/status/manifestStatuses/0");
    assert_eq!((&entry["health"], &entry["status"]), (&json!(UNHEALTHY), &Value::Null));
    workload.work(MEMBER1).wait_for_event(MISSING);
    assert_eq!(workload.health(), [UNHEALTHY, HEALTHY]);
}

fn recreate(fleet: &Fleet, workload: &Workload) -> Object {
    fleet.member(MEMBER1).apply(&workload.work(MEMBER1).at("/spec/workload/manifests/0"))
}

#[test]
fn a_deleted_member_object_is_unhealthy_and_uncounted_until_it_is_back_also_across_a_restart() {
    let fleet = Fleet::lease();
    let [watched, unwatched] = ["watched", "unwatched"]
        .map(|name| fleet.propagate(&pods(DEPLOYMENT, name, 2), [rolled_out(2), rolled_out(2)]));
    let vitals = fleet.vitals().replacing_both().start();
    for web in [&watched, &unwatched] {
        web.template.wait_for("/status/readyReplicas", 4);
    }

    watched.member(MEMBER1).delete();
    wait_until_missing(&watched);
    watched.template.wait_for("/status/readyReplicas", 2);
    eventually_eq(|| vitals.problems("missing"), 1.0);

    let history = watched.binding.history();
    vitals.stop();
    unwatched.member(MEMBER1).delete();
    let vitals = fleet.vitals().replacing_both().start();
    wait_until_missing(&unwatched);
    unwatched.template.wait_for("/status/readyReplicas", 2);
    eventually_eq(|| vitals.problems("missing"), 2.0);
    assert_eq!(history.versions().len(), 1, "what was missing before the restart is not written again");

    recreate(&fleet, &watched).set_status(rolled_out(2));
    watched.wait_for_health([HEALTHY, HEALTHY]);
    watched.template.wait_for("/status/readyReplicas", 4);
    eventually_eq(|| vitals.problems("missing"), 1.0);
    fleet.assert_settled();
    assert_eq!(watched.work(MEMBER1).events(MISSING).len(), 1);
}

#[test]
fn an_object_is_missing_without_its_label_or_its_crd_but_not_when_recreated_at_once_or_only_just_applied() {
    let fleet = Fleet::lease();
    let (orphaned, recreated) = (web(&fleet, BEACON), web(&fleet, GADGET));
    fleet.customize(scripts(BEACON).sum("ready"));
    let (unlabelled, vitals) = served(&fleet);
    orphaned.template.wait_for("/status", ready(5));
    recreated.wait_for_health([HEALTHY, HEALTHY]);
    let history = fleet.control_plane().history(WORK);

    // These two go first, so their grace is over once that of the others is.
    recreated.member(MEMBER1).delete();
    recreate(&fleet, &recreated).set_status(ready(2));
    let lag = fleet.member(MEMBER2).proxy().inject(Requests::verb(Verb::Watch).to("gadgets"), Fault::Hold);
    let applied = fleet.propagate(&GADGET.named("new"), [ready(1), ready(1)]);

    unlabelled.member(MEMBER1).update(|object| object["metadata"]["labels"] = json!({}));
    fleet.member(MEMBER1).object(&BEACON.crd().0).delete();
    for workload in [&unlabelled, &orphaned] {
        wait_until_missing(workload);
        workload.template.wait_for("/status", ready(3));
    }
    fleet.assert_settled();
    eventually_eq(|| [vitals.problems("missing"), vitals.problems("unserved")], [2.0, 0.0]);

    drop(lag);
    applied.wait_for_health([HEALTHY, HEALTHY]);
    let versions = history.versions();
    for entry in versions.iter().map(|work| &work["status"]["manifestStatuses"][0]) {
        assert!(entry["identifier"]["kind"] != GADGET.name || entry["health"] == HEALTHY, "a flicker: {entry}");
    }
    assert_eq!(fleet.control_plane().events(MISSING).len(), 2);
}

#[test]
fn a_version_that_is_no_longer_served_keeps_its_last_values_and_is_a_problem_until_it_is_back() {
    let fleet = Fleet::lease();
    let gadget = web(&fleet, GADGET);
    fleet.customize(scripts(GADGET).sum("ready"));
    let (widget, vitals) = served(&fleet);
    gadget.template.wait_for("/status", ready(5));
    let (history, template) = (widget.binding.history(), gadget.template.at("/metadata/uid"));

    let places = [(fleet.member(MEMBER1), WIDGET), (fleet.control_plane(), GADGET)];
    for (server, kind) in places {
        server.install(&kind.crd().served_only_as("v2"));
    }
    assert_mentions(&widget.work(MEMBER1).wait_for_event(UNSERVED), &["example.com", "v1"]);
    gadget.member(MEMBER1).set_status(ready(4));
    eventually("an Event on the template", || {
        fleet.control_plane().events(UNSERVED).iter().any(|event| event["involvedObject"]["uid"] == template)
    });
    gadget.binding.wait_for("/status/aggregatedStatus/0/status", ready(4));
    eventually_eq(|| vitals.problems("unserved"), 2.0);
    stays("the last values are kept", PAST_THE_GRACE, || history.versions().len() == 1);
    assert_eq!(widget.template.status(), ready(5));

    for (server, kind) in places {
        server.install(&kind.crd());
    }
    widget.member(MEMBER1).set_status(ready(7));
    widget.template.wait_for("/status", ready(10));
    gadget.template.wait_for("/status", ready(7));
    eventually_eq(|| vitals.problems("unserved"), 0.0);
    fleet.assert_settled();
    assert!(fleet.control_plane().events(MISSING).is_empty());
}
