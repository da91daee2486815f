//! What a process takes from the machine, as the kernel counts it.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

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

impl Usage {
    /// Reads the usage of the process with this ID from `/proc`.
    pub(crate) fn of(id: u32) -> Self {
        let folder = PathBuf::from(format!("/proc/{id}"));
        let read = |file: &str| fs::read_to_string(folder.join(file)).expect("a running process");
        let status = read("status");
        Self {
            cpu: cpu_time(&read("stat")),
            memory: f64::from(field(&status, "VmRSS:")) / 1024.0,
            peak_memory: f64::from(field(&status, "VmHWM:")) / 1024.0,
            threads: field(&status, "Threads:"),
            sockets: sockets(&folder.join("fd")),
        }
    }
}

/// `utime` and `stime` are the 12th and 13th fields after the program's name, which may hold spaces.
fn cpu_time(stat: &str) -> Duration {
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    let ticks: u32 = after_name.split_whitespace().skip(11).take(2).map(number).sum();
    TICK * ticks
}

/// The number on the line of `status` that starts with `name`.
fn field(status: &str, name: &str) -> u32 {
    let value = status.lines().find_map(|line| line.strip_prefix(name)?.split_whitespace().next());
    number(value.expect("a running process"))
}

fn number(text: &str) -> u32 {
    text.parse().expect("a number")
}

fn sockets(descriptors: &Path) -> usize {
    let descriptors = fs::read_dir(descriptors).expect("a running process");
    let targets = descriptors.filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
    targets.filter(|target| target.to_string_lossy().starts_with("socket:")).count()
}
