//! Large objects with a status, in a member behind a slow link.

use std::time::{Duration, Instant};

use clap::Args;

use super::{
    check,
    report::row,
    run::{Mode, Run},
    setup::{Setup, count},
    stage::Stage,
};
use crate::generator::{CROWDED, Content, Family};

const POLL: Duration = Duration::from_millis(500);
const LONGEST: Duration = Duration::from_mins(30);
/// Once in the list, and once more if there was no room to keep it.
const MOST_READS: usize = 2;

#[derive(Args)]
pub(crate) struct Size {
    /// Bindings, each with a copy in the slow member.
    #[arg(long, default_value_t = 120, value_parser = count(100_000))]
    bindings: usize,
    /// The size of each one's spec.
    #[arg(long, default_value_t = 400, value_parser = count(1500))]
    kilobytes: usize,
    /// The speed of the slow link, in Mbit/s.
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=4000))]
    megabits: u32,
}

pub(crate) fn run(&Size { bindings, kilobytes, megabits }: &Size, setup: &Setup) {
    let content = Content::Padded(1000 * kilobytes);
    let family = Family::widgets(content, bindings, setup.placements);
    let mut plan = setup.plan(vec![family]);
    plan.crowded = Some(bindings);
    let stage = Stage::new(plan);
    // A copy that is not sound is looked at again from time to time, which would count as more reads.
    for workload in stage.plan().workloads() {
        stage.api.generator.set_ready(&workload, CROWDED, 1);
    }
    stage.api.throttle_member(CROWDED, megabits * 1_000_000);

    let began = Instant::now();
    let mut run =
        Run::start(&format!("Start-up, with one member behind {megabits} Mbit/s"), &stage, setup, Mode::ReplacingBoth);
    while (0..bindings).any(|number| check::workload(&stage, number).is_err()) {
        check_reads(&run, &stage, began);
    }
    row("Until all are judged", format_args!("{:.2?}", began.elapsed()));
    report_reads(&stage);
    let tally = run.finish(&stage, bindings);
    assert!(tally.slow_reads.values().all(|reads| *reads <= MOST_READS), "{:?}", tally.slow_reads);
    let log = run.vitals.log();
    assert!(!log.contains("cannot watch"), "the member was taken for unreachable:\n{log}");

    run.begin("vitals status -A -o wide", &stage);
    let began = Instant::now();
    let status = run.vitals.command(&["status", "-A", "-o", "wide"]);
    while status.exit_status().is_none() {
        check_reads(&run, &stage, began);
    }
    row("Time", format_args!("{:.2?}", began.elapsed()));
    report_reads(&stage);
    let table = status.log();
    assert_eq!(table.lines().filter(|line| line.contains("app-")).count(), bindings, "{table}");
    assert!(!table.contains("Unreachable") && !table.contains("Unknown"), "{table}");
    run.stop();
}

/// Waits a moment, and fails as soon as an object has been read too often.
fn check_reads(run: &Run, stage: &Stage, began: Instant) {
    run.pause(stage, POLL);
    assert!(began.elapsed() < LONGEST, "vitals is still busy after {LONGEST:?}");
    for (name, reads) in &stage.api.tally.lock().slow_reads {
        assert!(*reads <= MOST_READS, "{name} has been read {reads} times after {:.0?}", began.elapsed());
    }
}

fn report_reads(stage: &Stage) {
    let reads = &stage.api.tally.lock().slow_reads;
    let total: usize = reads.values().sum();
    let most = reads.values().max().unwrap_or(&0);
    row("Reads over the slow link", format_args!("{total} of {} objects, and at most {most} of one", reads.len()));
}
