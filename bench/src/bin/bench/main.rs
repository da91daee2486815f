//! `make bench`: a sweep by Vitals against a bare client that makes the same writes, and what each member costs.

#![expect(clippy::expect_used, reason = "a panic is how a benchmark fails")]

mod bare;
mod outcome;
mod stage;
mod traffic;

use std::{
    thread,
    time::{Duration, Instant},
};

use clap::Parser;
use stage::Stage;
use traffic::Traffic;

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
    /// The numbers of members at which to count sockets, threads and memory.
    #[arg(long, num_args = 0.., default_values_t = [2, 10, 100], value_parser = members)]
    growth: Vec<usize>,
}

fn members(text: &str) -> Result<usize, &'static str> {
    text.parse().ok().filter(|count| count % 2 == 0 && *count > 0).ok_or("give an even number, 2 or more")
}

fn main() {
    let size = Size::parse();
    let cores = thread::available_parallelism().map_or(1, usize::from);
    println!("{}, on {cores} cores that it shares with etcd and three API servers", vitals_e2e::binary().display());
    sweep(size.bindings as usize, size.members);
    if !size.growth.is_empty() {
        growth(&size.growth);
    }
}

fn row(measure: &str, value: impl std::fmt::Display) {
    println!("  {measure:<46}{value}");
}

fn sweep(bindings: usize, members: usize) {
    let mut stage = Stage::new(bindings, members);
    println!("\nA script edit: {} bindings of 2 Works each, {members} members", stage.bindings());
    if members > 2 {
        println!("  (members share two API servers, so each sees the objects of {} members)", members / 2);
    }
    let vitals = stage.start_vitals();
    stage.wait_until_current();

    let (before, cpu) = (Traffic::once_quiet(&stage.fleet), vitals.usage().cpu);
    let edited = stage.edit();
    let length = stage.wait_until_current() - edited;
    let traffic = Traffic::once_quiet(&stage.fleet).since(before);
    row("Edit to all current, Vitals", format_args!("{length:.2?}"));
    row("Written for that edit", traffic);
    row("CPU for that edit", format_args!("{:.2?}", vitals.usage().cpu.saturating_sub(cpu)));

    let [p50, p99] = percentiles(stage.time_changes(|_, made| made < CHANGES));
    row("Member change to template, at rest", format_args!("p50 {p50:.1?}, p99 {p99:.1?}, of {CHANGES}"));

    let edited = stage.edit();
    let delays = stage.time_changes(|stage, made| made == 0 || !stage.is_current());
    let (count, busy_length) = (delays.len(), stage.wait_until_current() - edited);
    let [p50, p99] = percentiles(delays);
    let share = 100.0 * p99.div_duration_f64(busy_length);
    row("Member change to template, in a second sweep", format_args!("p50 {p50:.1?}, p99 {p99:.1?}, of {count}"));
    row("That p99 as a share of that sweep", format_args!("{share:.1}% of {busy_length:.2?}"));
    row("Peak memory", format_args!("{:.1} MiB", vitals.usage().peak_memory));

    let before = Traffic::once_quiet(&stage.fleet);
    vitals.stop();
    let restarted = Instant::now();
    let vitals = stage.start_vitals();
    let ready = restarted.elapsed();
    stage.wait_for_first_pass(&vitals);
    row("A restart", format_args!("ready in {ready:.2?}, every object checked in {:.2?}", restarted.elapsed()));
    row("Written for that restart", Traffic::once_quiet(&stage.fleet).since(before));
    row("Peak memory after that restart", format_args!("{:.1} MiB", vitals.usage().peak_memory));
    vitals.stop();

    let before = Traffic::once_quiet(&stage.fleet);
    let floor = bare::sweep(&mut stage);
    row("Edit to all current, bare client", format_args!("{floor:.2?}"));
    row("Written by the bare client", Traffic::once_quiet(&stage.fleet).since(before));
    row("Vitals / bare client", format_args!("{:.2}", length.div_duration_f64(floor)));
}

/// The 50th and the 99th, by nearest rank.
fn percentiles(mut delays: Vec<Duration>) -> [Duration; 2] {
    delays.sort_unstable();
    [50, 99].map(|percent| delays[(delays.len() * percent).div_ceil(100) - 1])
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
