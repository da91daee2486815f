//! Rule 5: a result depends on its inputs, the clock among them.

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_e2e::*;

use crate::scene::*;

const DAY: i64 = 86_400;

fn valid_for(seconds: i64) -> Value {
    json!({"notAfter": Timestamp::now().as_second() + seconds})
}

/// One member is served beside Karmada, and the other by an agent in place of `workStatus`.
#[test]
fn health_that_read_the_clock_is_computed_again_and_written_only_if_it_changed() {
    let fleet = Fleet::lease();
    fleet.cluster(MEMBER2).update(|cluster| cluster["spec"]["syncMode"] = json!("Pull"));
    let [expiring, lasting] =
        ["expiring", "lasting"].map(|name| fleet.propagate(&WIDGET.named(name), vec![valid_for(DAY); 2]));
    let timeless = web(&fleet, GADGET);
    for workload in [&expiring, &lasting, &timeless] {
        workload.reflect_as_karmada(HEALTHY);
    }
    fleet.customize(scripts(WIDGET).health("return os.time() < object.status.notAfter"));
    fleet.customize(scripts(GADGET).health(IS_READY));
    let vitals = fleet.vitals().start();
    let _agent = fleet.agent(MEMBER2).flag("--replace=workStatus").start();
    let runs = |kind| vitals.metric("vitals_evaluations_total", &[("kind", kind), ("operation", "InterpretHealth")]);
    eventually("the first results", || runs("Widget.example.com") >= 2.0 && runs("Gadget.example.com") >= 1.0);

    for placement in expiring.placements() {
        placement.member.set_status(valid_for(12));
    }
    expiring.reflect_as_karmada(HEALTHY);
    eventually("the change to be judged", || runs("Widget.example.com") >= 3.0);
    let (timed_runs, timeless_runs) = (runs("Widget.example.com"), runs("Gadget.example.com"));

    expiring.wait_for_health([UNHEALTHY, UNHEALTHY]);
    eventually("both objects to be judged again", || runs("Widget.example.com") >= timed_runs + 2.0);
    fleet.assert_settled_for_a_while();
    assert!(runs("Gadget.example.com") <= timeless_runs, "a script that reads no clock was run again");
    let writes = [lasting.work(MEMBER1), lasting.work(MEMBER2), &lasting.binding].map(|it| writes_about(&fleet, it));
    assert_eq!(writes, [0, 1, 0], "only the agent writes, to name its rule");
}
