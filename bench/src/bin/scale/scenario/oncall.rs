//! A fleet in which every placement is Degraded: what that costs a scrape, the Events, and `vitals status -A`.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use clap::Args;

use super::{
    report::row,
    run::{Mode, Run},
    setup::{Setup, count},
    stage::Stage,
};
use crate::generator::{Content, Family};

const POLL: Duration = Duration::from_millis(5);

#[derive(Args)]
pub(crate) struct Size {
    /// Bindings.
    #[arg(long, default_value_t = 10_000, value_parser = count(9_999_999))]
    bindings: usize,
}

pub(crate) fn run(&Size { bindings }: &Size, setup: &Setup) {
    let family = Family::widgets(Content::Varied, bindings, setup.placements);
    let stage = Stage::new(setup.plan(vec![family]));
    for workload in stage.plan().workloads() {
        for cluster in workload.clusters() {
            stage.api.generator.set_ready(&workload, cluster, 0);
        }
    }
    let run = Run::start("Start-up, with every member object failing", &stage, setup, Mode::ReplacingBoth);
    run.finish(&stage, bindings);
    row("A scrape", format_args!("{} kB", run.vitals.metrics().len() / 1000));

    println!("\nvitals status -A");
    let started = Instant::now();
    let status = run.vitals.command(&["status", "-A"]);
    let mut peak = 0;
    while status.exit_status().is_none() {
        peak = peak_kibibytes(status.id()).unwrap_or(peak);
        thread::sleep(POLL);
    }
    row("Time", format_args!("{:.2?}", started.elapsed()));
    row("Peak memory", format_args!("{} MiB", peak / 1024));
    let table = status.log();
    let degraded = table.lines().filter(|line| line.contains(" Degraded ")).count();
    assert_eq!(degraded, bindings, "status begins: {:?}", table.lines().take(5).collect::<Vec<_>>());
    run.stop();
}

/// `None` once the process has ended.
fn peak_kibibytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok())
}
