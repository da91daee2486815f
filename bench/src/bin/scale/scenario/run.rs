//! One run of Vitals, measured in phases.

use std::{
    mem, thread,
    time::{Duration, Instant},
};

use super::{check, report::row, setup::Setup, stage::Stage};
use crate::{
    api::{Tally, Verb},
    standalone::Standalone,
};

const POLL: Duration = Duration::from_millis(200);
/// More CPU than this in one poll is work, and not the upkeep of watches.
const BUSY: Duration = Duration::from_millis(20);
/// With no request and no work for this long, Vitals may have finished.
const QUIET: Duration = Duration::from_secs(1);
/// If it has not finished after this much quiet, it never will.
const STUCK: Duration = Duration::from_secs(45);
/// No phase may last longer, whatever Vitals is busy with.
const LONGEST: Duration = Duration::from_hours(1);
const LONGEST_START: Duration = Duration::from_mins(15);

/// Whether Vitals stands in for Karmada's two status controllers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    ReplacingBoth,
    BesideKarmada,
}

/// A moment, and the CPU time that Vitals had taken by then.
#[derive(Clone, Copy)]
struct Reading {
    at: Instant,
    cpu: Duration,
}

pub(super) struct Run {
    pub(super) vitals: Standalone,
    /// The start of this phase.
    began: Reading,
}

impl Run {
    /// Starts Vitals, and waits until it is ready.
    pub(super) fn start(title: &str, stage: &Stage, setup: &Setup, mode: Mode) -> Self {
        let mut flags = setup.flags.clone();
        if mode == Mode::ReplacingBoth {
            flags.push("--replace=workStatus,bindingStatus".to_owned());
        }
        *stage.api.tally.lock() = Tally::default();
        let began = Reading { at: Instant::now(), cpu: Duration::ZERO };
        let run = Self { began, vitals: Standalone::spawn(&stage.url, &flags) };
        println!("\n{title} (process {})", run.vitals.id());
        while !run.vitals.is_ready() {
            run.pause(stage, POLL / 4);
            assert!(run.began.at.elapsed() < LONGEST_START, "vitals is not ready after {LONGEST_START:?}");
        }
        row("Ready", format_args!("{:.2?}, after {}", run.began.at.elapsed(), megabytes(&stage.api.tally.lock())));
        run
    }

    /// Begins another phase.
    pub(super) fn begin(&mut self, title: &str, stage: &Stage) {
        println!("\n{title}");
        *stage.api.tally.lock() = Tally::default();
        self.began = Reading { at: Instant::now(), cpu: self.vitals.usage().cpu };
    }

    /// Sleeps, and fails if the run has become worthless.
    pub(super) fn pause(&self, stage: &Stage, length: Duration) {
        thread::sleep(length);
        assert!(self.vitals.exit_status().is_none(), "vitals has ended");
        if let Some(request) = &stage.api.tally.lock().unsupported {
            panic!("the generator does not implement this request, or its body: {request}");
        }
    }

    /// Waits until everything is written, right and quiet. Reports the phase, with its CPU shared among `bindings`.
    pub(super) fn finish(&self, stage: &Stage, bindings: usize) -> Tally {
        let last_work = self.wait_until_finished(stage);
        let cpu = last_work.cpu.saturating_sub(self.began.cpu);
        let each = cpu / u32::try_from(bindings.max(1)).unwrap_or(u32::MAX);
        row("Time until quiet", format_args!("{:.2?}", last_work.at - self.began.at));
        row("CPU", format_args!("{cpu:.2?}, or {} µs a binding over {bindings}", each.as_micros()));
        self.report(stage)
    }

    /// Waits until everything is written, right and quiet. Gives the reading from when Vitals last worked.
    fn wait_until_finished(&self, stage: &Stage) -> Reading {
        let mut cpu = self.vitals.usage().cpu;
        let mut last_work = Reading { at: Instant::now(), cpu };
        let mut patience = QUIET;
        loop {
            self.pause(stage, POLL);
            let cpu_before = cpu;
            cpu = self.vitals.usage().cpu;
            let is_busy = cpu.saturating_sub(cpu_before) > BUSY;
            // Copies that are not sound are looked at again and again, and that takes CPU even at rest. Then only
            // the queue tells work from rest. A scrape costs CPU too, so it is left until the requests have ceased.
            let rechecks = stage.api.tally.lock().sought_causes;
            let is_working = is_busy && (!rechecks || last_work.at.elapsed() > patience && self.idle().is_err());
            let worked = if is_working { Some(Instant::now()) } else { stage.api.tally.lock().active };
            if let Some(at) = worked
                && at > last_work.at
            {
                last_work = Reading { at, cpu };
                patience = QUIET;
            }
            assert!(self.began.at.elapsed() < LONGEST, "vitals is still busy after {LONGEST:?}");
            if last_work.at.elapsed() <= patience {
                continue;
            }
            match check::all(stage).and_then(|()| self.idle()) {
                Ok(()) if stage.api.tally.lock().active <= Some(last_work.at) => return last_work,
                Ok(()) => {}
                Err(problem) => assert!(last_work.at.elapsed() < STUCK, "vitals is at rest, but {problem}"),
            }
            // What the scrape cost is not work.
            cpu = self.vitals.usage().cpu;
            patience *= 2;
        }
    }

    /// The CPU time that this phase has taken.
    pub(super) fn cpu(&self) -> Duration {
        self.vitals.usage().cpu.saturating_sub(self.began.cpu)
    }

    /// Reports memory, and the phase's requests.
    pub(super) fn report(&self, stage: &Stage) -> Tally {
        let usage = self.vitals.usage();
        let tally = mem::take(&mut *stage.api.tally.lock());
        row("Peak memory", format_args!("{:.1} MiB, and {:.1} MiB now", usage.peak_memory, usage.memory));
        for (verb, title) in Verb::ALL {
            match tally.describe(verb) {
                text if !text.is_empty() => row(title, text),
                _ if verb == Verb::Write => row(title, "none"),
                _ => {}
            }
        }
        row("Received", megabytes(&tally));
        tally
    }

    /// A restart writes nothing, so only the metrics tell that it has got through its queue.
    fn idle(&self) -> Result<(), String> {
        let metrics = self.vitals.metrics();
        let pending = |line: &&str| {
            ["vitals_queue_depth", "vitals_stale_objects"].iter().any(|name| line.starts_with(name))
                && !line.ends_with(" 0")
        };
        match metrics.lines().find(pending) {
            Some(line) => Err(format!("its metrics say {line}")),
            None if metrics.lines().any(|line| line == "vitals_leader 1") => Ok(()),
            None => Err("it does not lead".into()),
        }
    }

    /// Ends it with SIGTERM, which must give a clean exit.
    pub(super) fn stop(self) {
        let log = self.vitals.log();
        let mut warnings = log.lines().filter(|line| line.contains("WARN") || line.contains("ERROR"));
        if let Some(last) = warnings.next_back() {
            row("Warnings in its log", format_args!("{}, the last: {last}", warnings.count() + 1));
        }
        self.vitals.signal("TERM");
        assert!(self.vitals.wait().success() && !log.contains("panicked at"), "vitals did not end cleanly");
    }
}

fn megabytes(tally: &Tally) -> String {
    format!("{}.{} MB", tally.bytes / 1_000_000, tally.bytes / 100_000 % 10)
}
