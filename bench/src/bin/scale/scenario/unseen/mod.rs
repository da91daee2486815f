//! A member goes down and comes back: what is written, who is paged, and what that costs the rest of the fleet.

mod paging;
mod turn;

use std::time::{Duration, Instant};

use clap::Args;
use paging::Pager;
use serde_json::json;
use turn::{Direction, Turn};

use super::{
    check, crowded,
    live::{BETWEEN_CHANGES, LiveChanges},
    report::row,
    run::{Mode, Run},
    setup::{Setup, count},
    stage::Stage,
};
use crate::generator::{CROWDED, cluster_name};

/// How long Vitals may go without progress, beyond `staleAfter`.
const PATIENCE: Duration = Duration::from_mins(1);

#[derive(Args)]
pub(crate) struct Size {
    /// Bindings, each of a Deployment.
    #[arg(long, default_value_t = 15_000, value_parser = count(9_999_999))]
    bindings: usize,
    /// The placements in the member that goes down. Live changes are made to the other bindings.
    #[arg(long, default_value_t = 10_000, value_parser = count(9_999_999))]
    failing: usize,
    /// The policy's `staleAfter`.
    #[arg(long, value_name = "SECONDS", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..=3600))]
    stale_after: u64,
    /// How often Prometheus scrapes, and evaluates the shipped alerts.
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = clap::value_parser!(u64).range(1..=30))]
    scrape_interval: u64,
    /// How many milliseconds each write of a status takes from the outage on.
    #[arg(long, default_value_t = 20)]
    write_delay: u64,
}

pub(crate) fn run(size: &Size, setup: &Setup) {
    let mut stage = Stage::new(crowded::plan(setup, size.bindings, size.failing));
    stage.apply_policy(json!({"staleAfter": format!("{}s", size.stale_after)}));
    let mut run = Run::start("Start-up, with every Deployment sound", &stage, setup, Mode::ReplacingBoth);
    run.finish(&stage, size.bindings);
    let pager = Pager::start(&run, Duration::from_secs(size.scrape_interval));
    *stage.api.write_delay.lock() = Duration::from_millis(size.write_delay);
    let member = cluster_name(CROWDED);

    run.begin(&format!("{member} goes down, with {} placements", size.failing), &stage);
    let mut down = Turn::new(&stage, Direction::Down);
    stage.api.down.send_replace(Some(CROWDED));
    let mut changed = follow(&stage, &run, &mut down, size);
    pager.wait_for_count(size.failing);
    down.assert_each_written_at_most_once();
    pager.assert_one_alert_for(&member);
    run.report(&stage);

    run.begin(&format!("{member} comes back"), &stage);
    let mut back = Turn::new(&stage, Direction::Back);
    stage.api.down.send_replace(None);
    changed.extend(follow(&stage, &run, &mut back, size));
    pager.wait_for_count(0);
    back.assert_each_written_at_most_once();
    pager.assert_one_alert_for(&member);
    run.report(&stage);

    stage.changed = changed;
    stage.changed.extend(stage.api.generator.plan.workloads().filter(crowded::has).map(|workload| workload.number));
    if let Err(problem) = check::all(&stage) {
        panic!("the member is back, but {problem}");
    }
    run.stop();
}

/// Makes live changes in the other members until the `turn` is over. Gives the workloads that were changed.
fn follow(stage: &Stage, run: &Run, turn: &mut Turn<'_>, size: &Size) -> Vec<usize> {
    let began = Instant::now();
    let mut live = LiveChanges::new(stage);
    while !turn.is_over() {
        live.change_one();
        run.pause(stage, BETWEEN_CHANGES);
        live.collect();
        turn.collect();
        turn.assert_progress(Duration::from_secs(size.stale_after) + PATIENCE);
    }
    live.finish(run);
    let writing = turn.writing();
    row("Its objects are written", format_args!("from {:.2?} to {:.2?}", writing.start - began, writing.end - began));
    row("Member change to template", live.delays(..writing.end));
    row("The same, during those writes", live.delays(writing));
    row("CPU", format_args!("{:.2?}", run.cpu()));
    live.changed().into_iter().collect()
}
