//! Rule 5: a result never depends on how busy Vitals is.

use std::{thread, time::Duration};

use serde_json::{Value, json};
use vitals_e2e::*;

use crate::scene::*;

const HEALTH: &str = "/status/manifestStatuses/0/health";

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
