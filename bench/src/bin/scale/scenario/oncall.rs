//! A fleet in which every placement is Degraded: what that costs a scrape, the Events, and `vitals status -A`.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use clap::Args;

use super::{Setup, count, row, run::Run, stage::Stage};
use crate::generator::{Content, Family, Plan};

const POLL: Duration = Duration::from_millis(5);

#[derive(Args)]
pub(crate) struct Size {
    /// Bindings.
    #[arg(long, default_value_t = 10_000, value_parser = count(9_999_999))]
    bindings: usize,
    /// The clusters that each is in.
    #[arg(long, default_value_t = 2, value_parser = count(1000))]
    placements: usize,
}

pub(crate) fn run(&Size { bindings, placements }: &Size, setup: &Setup) {
    let family =
        Family { kind: "Widget", plural: "widgets", content: Content::Varied, scripted: false, bindings, placements };
    let stage = Stage::new(Plan::new(setup.clusters, vec![family], !setup.no_policy));
    for workload in stage.plan().workloads() {
        workload.clusters().into_iter().for_each(|cluster| stage.api.generator.set_ready(&workload, cluster, 0));
    }
    let run = Run::start("Start-up, with every member object failing", &stage, setup, true);
    run.finish(&stage, bindings);
    row("A scrape", format_args!("{} kB", run.vitals.metrics().len() / 1000));

    println!("\nvitals status -A");
    let (started, status, mut peak) = (Instant::now(), run.vitals.command(&["status", "-A"]), 0);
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
