//! Every Deployment in one member crashes at once: what that costs the member, the rest of the fleet, and Vitals.

mod requests;
mod verdicts;

use std::{
    collections::BTreeSet,
    thread,
    time::{Duration, Instant},
};

use clap::Args;
use serde_json::json;
use verdicts::Verdicts;

use super::{
    check, crowded,
    live::{BETWEEN_CHANGES, LiveChanges},
    report::row,
    run::{Mode, Run},
    setup::{Setup, count},
    stage::Stage,
};
use crate::generator::{CROWDED, Dependent, PodState, Role, Workload, cluster_name};

/// A policy's `degradedAfter`, unless it sets one.
const DEFAULT_WAIT: Duration = Duration::from_mins(1);
/// How long Vitals may go without progress, beyond its own waits.
const PATIENCE: Duration = Duration::from_mins(1);

#[derive(Args)]
pub(crate) struct Size {
    /// Bindings, each of a Deployment with two pods in each of its clusters.
    #[arg(long, default_value_t = 10_000, value_parser = count(9_999_999))]
    bindings: usize,
    /// The placements in the member that fails. Live changes are made to the other bindings.
    #[arg(long, default_value_t = 5000, value_parser = count(9_999_999))]
    failing: usize,
    /// The namespaces that they are spread over. The scenario runs once for each number.
    #[arg(long, default_value = "10,1000", value_delimiter = ',', value_parser = count(1_000_000))]
    namespaces: Vec<usize>,
    /// The policy's `degradedAfter`, to shorten its waits.
    #[arg(long, value_name = "SECONDS", value_parser = clap::value_parser!(u64).range(1..=3600))]
    degraded_after: Option<u64>,
    /// How many milliseconds each write of a status takes during the outage.
    #[arg(long, default_value_t = 20)]
    write_delay: u64,
}

pub(crate) fn run(size: &Size, setup: &Setup) {
    for &namespaces in &size.namespaces {
        let mut plan = crowded::plan(setup, size.bindings, size.failing);
        plan.namespaces = namespaces;
        let mut stage = Stage::new(plan);
        if let Some(seconds) = size.degraded_after {
            stage.apply_policy(json!({"degradedAfter": format!("{seconds}s")}));
        }
        row("Bytes of a pod", stage.mean_size(Role::Dependent(Dependent::Pod)));

        let mut run = Run::start("Start-up, with every Deployment sound", &stage, setup, Mode::ReplacingBoth);
        requests::assert_none_for_pods(&run.finish(&stage, size.bindings));
        outage(&mut stage, &mut run, size);
        run.stop();
    }
}

fn outage(stage: &mut Stage, run: &mut Run, size: &Size) {
    let failing: Vec<_> = stage.plan().workloads().filter(crowded::has).collect();
    let namespaces: BTreeSet<_> = failing.iter().map(Workload::namespace).collect();
    let member = cluster_name(CROWDED);
    let title = format!("{} placements crash in {member}, in {} namespaces", failing.len(), namespaces.len());
    let peak_before = run.vitals.usage().peak_memory;
    run.begin(&title, stage);
    *stage.api.write_delay.lock() = Duration::from_millis(size.write_delay);

    // Pods fail before their Deployments say so, and nothing watches them.
    let generator = &stage.api.generator;
    for workload in &failing {
        generator.set_pod(workload, CROWDED, 0, PodState::CrashLoop);
        generator.set_pod(workload, CROWDED, 1, PodState::CrashLoop);
    }
    let mut live = LiveChanges::new(stage);
    let mut verdicts = Verdicts::new(stage, &failing);
    let began = Instant::now();
    let patience = 2 * size.degraded_after.map_or(DEFAULT_WAIT, Duration::from_secs) + PATIENCE;
    thread::scope(|scope| {
        // On a thread of its own, so that live changes are timed from the first failure on.
        scope.spawn(|| {
            for workload in &failing {
                generator.set_ready(workload, CROWDED, 0);
            }
        });
        while !verdicts.have_arrived() {
            live.change_one();
            run.pause(stage, BETWEEN_CHANGES);
            live.collect();
            verdicts.collect();
            verdicts.assert_progress(patience);
        }
    });
    let ended = Instant::now();
    live.finish(run);
    verdicts.report(began);
    row("Member change to template", live.delays(..=ended));
    row("The same, in the first burst", live.delays(..=verdicts.all_noticed()));

    let changed: Vec<_> = failing.iter().map(|workload| workload.number).chain(live.changed()).collect();
    stage.changed = changed;
    wait_until_right(stage, run);
    row("CPU", format_args!("{:.2?}", run.cpu()));
    let peak = run.vitals.usage().peak_memory;
    let growth = 100.0 * (peak / peak_before - 1.0);
    row("Growth of peak memory", format_args!("{growth:.1}%, from {peak_before:.1} to {peak:.1} MiB"));
    let tally = run.report(stage);
    requests::report(&tally, began.elapsed());
}

/// Vitals goes on reading the failed pods, so the phase cannot end on quiet as the others do.
fn wait_until_right(stage: &Stage, run: &Run) {
    let began = Instant::now();
    while let Err(problem) = check::all(stage) {
        assert!(began.elapsed() < PATIENCE, "every verdict has arrived, but {problem}");
        run.pause(stage, 10 * BETWEEN_CHANGES);
    }
}
