//! The time and the memory that one command takes.

use std::{
    fs, thread,
    time::{Duration, Instant},
};

use crate::standalone::Standalone;

const POLL: Duration = Duration::from_millis(5);

pub(super) struct Measured {
    pub(super) time: Duration,
    /// The peak of its memory, in MiB.
    pub(super) peak: u64,
    output: String,
}

impl Measured {
    /// Runs a subcommand against the server of `vitals`, until it ends.
    pub(super) fn run(vitals: &Standalone, arguments: &[&str]) -> Self {
        let started = Instant::now();
        let command = vitals.command(arguments);
        let mut peak = 0;
        while command.exit_status().is_none() {
            peak = peak_kibibytes(command.id()).unwrap_or(peak);
            thread::sleep(POLL);
        }
        Self { time: started.elapsed(), peak: peak / 1024, output: command.log() }
    }

    pub(super) fn lines_with(&self, text: &str) -> usize {
        self.output.lines().filter(|line| line.contains(text)).count()
    }

    /// For the message of a failed check.
    pub(super) fn beginning(&self) -> String {
        format!("the output begins: {:?}", self.output.lines().take(15).collect::<Vec<_>>())
    }
}

/// `None` once the process has ended.
fn peak_kibibytes(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok())
}
