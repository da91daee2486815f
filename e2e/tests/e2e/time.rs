//! Rule 5: a result depends on its inputs, the clock among them, and never on how busy Vitals is.

use std::{thread, time::Duration};

use jiff::Timestamp;
use serde_json::{Value, json};
use vitals_e2e::*;

use crate::scene::*;

const DAY: i64 = 86_400;
const HEALTH: &str = "/status/manifestStatuses/0/health";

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
    fleet.assert_settled();
    assert!(runs("Gadget.example.com") <= timeless_runs, "a script that reads no clock was run again");
    let writes = [lasting.work(MEMBER1), lasting.work(MEMBER2), &lasting.binding].map(|it| writes_about(&fleet, it));
    assert_eq!(writes, [0, 1, 0], "only the agent writes, to name its rule");
}

/// Only one member has the CRDs, as a Work needs no template. An object's status says how long its script is to spin,
/// so the first process costs little, and is used to find how many rounds take 0.15 s.
#[test]
fn a_restart_with_a_hundred_kinds_of_slow_scripts_turns_nothing_unknown_and_takes_few_threads() {
    const KINDS: usize = 100;
    const TRIAL: u32 = 1_000_000;
    const SCRIPT_TIME: Duration = Duration::from_millis(150);
    let fleet = Fleet::lease();
    let names: Vec<_> = (0..KINDS).map(|number| format!("Cog{number}")).collect();
    let kinds = || names.iter().map(|name| Kind::new("many.example.com/v1", name));
    for kind in kinds() {
        fleet.member(MEMBER1).install(&kind.crd());
        fleet.customize(scripts(kind).health(&format!("for _ = 1, object.status.rounds do end {IS_READY}")));
    }
    let status = |ready: u32, rounds: u32| json!({"ready": ready, "rounds": rounds});
    let cogs: Vec<_> = kinds().map(|kind| fleet.dispatch(MEMBER1, &kind.named("cog"), status(1, 0))).collect();
    let count = |health: &str| {
        let works = fleet.control_plane().list(WORK);
        works.iter().filter(|work| work.pointer(HEALTH).is_some_and(|stored| stored == health)).count()
    };
    let vitals = fleet.vitals().replacing_both().flag("--script-timeout=1m").start();
    eventually_eq(|| count(HEALTHY), KINDS);

    let mut trials = (0..10).map(|doublings| TRIAL << doublings).map(|rounds| {
        let before = vitals.usage().cpu;
        cogs[0].member.set_status(status(1, rounds));
        cogs[0].work.wait_for("/status/manifestStatuses/0/status/rounds", rounds);
        (rounds, vitals.usage().cpu.saturating_sub(before))
    });
    let (rounds, took) = trials.find(|(_, took)| *took >= 3 * SCRIPT_TIME).unwrap();
    let rounds = u32::try_from(u128::from(rounds) * SCRIPT_TIME.as_millis() / took.as_millis()).unwrap();
    vitals.stop();

    for cog in &cogs {
        cog.member.set_status(status(0, rounds));
    }
    let history = fleet.control_plane().history(WORK);
    let vitals = fleet.vitals().replacing_both().spawn();
    let mut threads = 0;
    eventually_within(Duration::from_mins(3), "every object to be judged again", || {
        threads = threads.max(vitals.usage().threads);
        count(HEALTHY) == 0
    });

    let is_unknown = |work: &&Value| work.pointer(HEALTH).is_some_and(|health| health == UNKNOWN);
    assert_eq!(history.versions().iter().filter(is_unknown).count(), 0, "Unknown, with {threads} threads");
    assert_eq!(count(UNHEALTHY), KINDS);
    let cores = thread::available_parallelism().unwrap().get();
    assert!((threads as usize) < 16 + cores, "{threads} threads on {cores} cores");
}
