//! Which seeds to run.

use std::{
    panic::catch_unwind,
    sync::atomic::{AtomicU64, Ordering},
    thread,
};

fn variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|number| number.parse().unwrap())
}

/// The one seed that is asked for.
pub(super) fn only() -> Option<u64> {
    variable("VITALS_SIMULATION_SEED")
}

/// How many seeds the runs at random get.
pub(super) fn wanted() -> u64 {
    variable("VITALS_SIMULATION_SEEDS").unwrap_or(1000)
}

/// Runs so many seeds, on every core, and names those that fail.
pub(super) fn for_each(count: u64, test: fn(fastrand::Rng)) {
    const FAILURES_PER_CORE: usize = 20;
    let seeds = only().map_or(0..count, |seed| seed..seed + 1);
    let next = AtomicU64::new(seeds.start);
    let run = || {
        let taken =
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|seed| *seed < seeds.end);
        let fails = |seed: &u64| catch_unwind(|| test(fastrand::Rng::with_seed(*seed))).is_err();
        taken.filter(fails).inspect(|seed| println!("seed {seed} fails")).take(FAILURES_PER_CORE).collect::<Vec<_>>()
    };
    let mut failed: Vec<_> = thread::scope(|scope| {
        let threads: Vec<_> = (0..thread::available_parallelism().unwrap().get()).map(|_| scope.spawn(run)).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    failed.sort_unstable();
    assert!(failed.is_empty(), "to see all that happens, set VITALS_SIMULATION_SEED to one of {failed:?}");
}
