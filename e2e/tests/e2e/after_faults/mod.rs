//! Two replicas meet one fault after another, while members change and scripts and a policy are edited.
//!
//! The seed fixes the order of the faults and every change. It cannot fix their timing against Vitals.

mod churn;
mod fault;
mod model;
mod scene;
mod wide;

use std::{
    env,
    time::{Duration, Instant},
};

use fastrand::Rng;
use fault::{ESSENTIAL, SLOW};
use scene::Scene;
use vitals_e2e::Checks;

fn setting(name: &str) -> Option<u64> {
    let text = env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number, not {text:?}")))
}

/// Each essential fault once; or under `make soak`, every fault over and over until the time is up.
#[test]
fn after_each_fault_every_status_is_right_and_writes_stop() {
    let seed = setting("VITALS_SOAK_SEED").unwrap_or(1);
    let soak = setting("VITALS_SOAK_SECONDS").map(Duration::from_secs);
    println!("seed {seed}");
    let mut faults = ESSENTIAL.to_vec();
    faults.extend(SLOW.into_iter().filter(|_| soak.is_some()));

    let mut random = Rng::with_seed(seed);
    let mut scene = Scene::new(random.fork());
    let (start, before) = (Instant::now(), scene.elder().vitals.usage());
    println!(
        "{:>6}  {:<40}{:>7}{:>11}{:>9}{:>9}{:>9}",
        "TIME", "FAULT", "WRITES", "RECOVERY", "MIB", "SOCKETS", "THREADS"
    );
    let mut met = 0;
    while met < faults.len() || soak.is_some_and(|length| start.elapsed() < length) {
        if met % faults.len() == 0 {
            random.shuffle(&mut faults);
        }
        let (name, fault) = faults[met % faults.len()];
        print!("{:>4} s  {name:<40}", start.elapsed().as_secs());
        let (writes, recovery) = scene.survive(fault);
        let (recovery, now) = (recovery.as_secs_f64(), scene.elder().vitals.usage());
        println!("{writes:>7}{recovery:>9.1} s{:>9.1}{:>9}{:>9}", now.memory, now.sockets, now.threads);
        met += 1;
    }
    scene.fleet.assert_settled_for_a_while();
    let after = scene.elder().vitals.usage();
    println!(
        "{met} faults in {} s. The replica that ran throughout went from {:.1} to {:.1} MiB, with a peak of {:.1}",
        start.elapsed().as_secs(),
        before.memory,
        after.memory,
        after.peak_memory,
    );
}
