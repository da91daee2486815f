//! What a process takes from the machine, as the kernel counts it.

use std::{fs, time::Duration};

use crate::process::Process;

/// `/proc` counts CPU time in these on every architecture.
const TICK: Duration = Duration::from_millis(10);

/// A process's use of the machine at one moment.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    /// User and system time since it started.
    pub cpu: Duration,
    /// Resident memory, in MiB.
    pub memory: f64,
    /// The most that it has had resident, in MiB.
    pub peak_memory: f64,
    /// Its threads.
    pub threads: u32,
    /// Its open sockets, listeners included.
    pub sockets: usize,
}

impl Process {
    /// Reads its usage from `/proc`.
    pub fn usage(&self) -> Usage {
        let folder = format!("/proc/{}", self.id());
        let [stat, status] =
            ["stat", "status"].map(|file| fs::read_to_string(format!("{folder}/{file}")).expect("a running process"));
        let number = |text: &str| text.parse::<u32>().expect("a number");
        let field = |name: &str| {
            let value = status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
            number(value.expect("a running process"))
        };
        // utime and stime are the 12th and 13th fields after the program's name, which may hold spaces.
        let after_name = stat.rsplit(')').next().unwrap_or_default();
        let ticks: u32 = after_name.split_whitespace().skip(11).take(2).map(number).sum();
        let descriptors = fs::read_dir(format!("{folder}/fd")).expect("a running process");
        let targets = descriptors.filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
        Usage {
            cpu: TICK * ticks,
            memory: f64::from(field("VmRSS:")) / 1024.0,
            peak_memory: f64::from(field("VmHWM:")) / 1024.0,
            threads: field("Threads:"),
            sockets: targets.filter(|target| target.to_string_lossy().starts_with("socket:")).count(),
        }
    }
}
