//! `make bench-sweep`: a sweep by Vitals against a bare client that makes the same writes, and what each member costs.

#![expect(clippy::expect_used, reason = "a panic is how a benchmark fails")]

mod bare;
mod outcome;
mod stage;
mod traffic;

use std::time::{Duration, Instant};

use clap::Parser;
use stage::Stage;
use traffic::Traffic;
use vitals_bench::median;
use vitals_e2e::Vitals;

/// How many changes are timed at rest.
const CHANGES: usize = 100;
/// The bindings of the fleets that show what members cost.
const FEW_BINDINGS: usize = 100;

#[derive(Parser)]
struct Size {
    /// Bindings in the sweep, each with a Work in two members.
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    bindings: u32,
    /// Members in the sweep.
    #[arg(long, default_value_t = 2, value_parser = members)]
    members: usize,
    /// How often Vitals and the bare client each sweep, in turns. One pair alone shows mostly the machine's drift.
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The numbers of members at which to count sockets, threads and memory.
    #[arg(long, num_args = 0.., default_values_t = [2, 10, 100], value_parser = members)]
    growth: Vec<usize>,
}

fn members(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|count| count % 2 == 0 && *count > 0).ok_or("give an even number, 2 or more")
}

fn main() {
    let size = Size::parse();
    vitals_bench::print_setting("etcd and three API servers");
    sweep(size.bindings as usize, size.members, size.rounds);
    if !size.growth.is_empty() {
        growth(&size.growth);
    }
}

fn row(measure: &str, value: impl std::fmt::Display) {
    println!("  {measure:<46}{value}");
}

fn sweep(bindings: usize, members: usize, rounds: u32) {
    let mut stage = Stage::new(bindings, members);
    println!("\nA script edit: {} bindings of 2 Works each, {members} members", stage.bindings());
    if members > 2 {
        println!("  (members share two API servers, so each sees the objects of {} members)", members / 2);
    }
    let vitals = stage.start_vitals();
    stage.wait_until_current();

    let by_vitals = measure_edit(&mut stage, &vitals);
    measure_live_changes(&mut stage);
    row("Peak memory", format_args!("{:.1} MiB", vitals.usage().peak_memory));
    measure_restart(&stage, vitals);
    let mut ratios = vec![compare_with_bare_client(&mut stage, by_vitals)];

    for round in 2..=rounds {
        println!("Round {round}");
        // The bare client has written the next revision. With the scripts brought up to it, a start writes nothing.
        stage.apply_scripts();
        let vitals = stage.start_vitals();
        stage.wait_for_first_pass(&vitals);
        let by_vitals = measure_edit(&mut stage, &vitals);
        vitals.stop();
        ratios.push(compare_with_bare_client(&mut stage, by_vitals));
    }
    println!("All rounds");
    row("Vitals / bare client, median", format_args!("{:.2}", median(ratios)));
}

/// Gives the time from one script edit until every object showed it.
fn measure_edit(stage: &mut Stage, vitals: &Vitals) -> Duration {
    let traffic_before = Traffic::once_quiet(&stage.fleet);
    let cpu_before = vitals.usage().cpu;
    let edited = stage.edit();
    let length = stage.wait_until_current() - edited;
    let traffic = Traffic::once_quiet(&stage.fleet).since(traffic_before);
    row("Edit to all current, Vitals", format_args!("{length:.2?}"));
    row("Written for that edit", traffic);
    row("CPU for that edit", format_args!("{:.2?}", vitals.usage().cpu.saturating_sub(cpu_before)));
    length
}

/// Times changes in a member, first at rest and then during a sweep.
fn measure_live_changes(stage: &mut Stage) {
    row("Member change to template, at rest", stage.time_changes(|_, made| made < CHANGES));

    let edited = stage.edit();
    let delays = stage.time_changes(|stage, made| made == 0 || !stage.is_current());
    let length = stage.wait_until_current() - edited;
    let p99 = delays.percentile(99).expect("at least one change");
    let share = 100.0 * p99.div_duration_f64(length);
    row("Member change to template, in a second sweep", delays);
    row("That p99 as a share of that sweep", format_args!("{share:.1}% of {length:.2?}"));
}

/// Replaces the `running` process with another, and leaves none running.
fn measure_restart(stage: &Stage, running: Vitals) {
    let before = Traffic::once_quiet(&stage.fleet);
    running.stop();
    let restarted = Instant::now();
    let vitals = stage.start_vitals();
    let ready = restarted.elapsed();
    stage.wait_for_first_pass(&vitals);
    row("A restart", format_args!("ready in {ready:.2?}, every object checked in {:.2?}", restarted.elapsed()));
    row("Written for that restart", Traffic::once_quiet(&stage.fleet).since(before));
    row("Peak memory after that restart", format_args!("{:.1} MiB", vitals.usage().peak_memory));
    vitals.stop();
}

/// Has the bare client make the writes of one edit. Gives the time that Vitals took, over the bare client's.
fn compare_with_bare_client(stage: &mut Stage, by_vitals: Duration) -> f64 {
    let before = Traffic::once_quiet(&stage.fleet);
    let length = bare::sweep(stage);
    row("Edit to all current, bare client", format_args!("{length:.2?}"));
    row("Written by the bare client", Traffic::once_quiet(&stage.fleet).since(before));
    let ratio = by_vitals.div_duration_f64(length);
    row("Vitals / bare client", format_args!("{ratio:.2}"));
    ratio
}

fn growth(sizes: &[usize]) {
    println!("\nMore members, after a sweep. They share two API servers, so each sees an object for every binding");
    println!("  {:>7}{:>10}{:>9}{:>9}{:>8}{:>10}", "MEMBERS", "BINDINGS", "SOCKETS", "THREADS", "MIB", "PEAK MIB");
    for &members in sizes {
        let mut stage = Stage::new(FEW_BINDINGS, members);
        let vitals = stage.start_vitals();
        stage.wait_until_current();
        stage.edit();
        stage.wait_until_current();
        let vitals_e2e::Usage { sockets, threads, memory, peak_memory, .. } = vitals.usage();
        println!("  {members:>7}{:>10}{sockets:>9}{threads:>9}{memory:>8.1}{peak_memory:>10.1}", stage.bindings());
        vitals.stop();
    }
}
