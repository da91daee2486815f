//! One run of Vitals, measured in phases.

use std::{
    mem, thread,
    time::{Duration, Instant},
};

use super::{Setup, row, stage::Stage};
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

pub(super) struct Run {
    pub(super) vitals: Standalone,
    /// When this phase began, and the CPU time by then.
    began: (Instant, Duration),
}

impl Run {
    /// Starts Vitals, in place of both controllers or beside Karmada, and waits until it is ready.
    pub(super) fn start(title: &str, stage: &Stage, setup: &Setup, replacing: bool) -> Self {
        let mut flags = setup.flags.clone();
        flags.extend(replacing.then(|| "--replace=workStatus,bindingStatus".to_owned()));
        *stage.api.tally.lock() = Tally::default();
        let run = Self { began: (Instant::now(), Duration::ZERO), vitals: Standalone::spawn(&stage.url, &flags) };
        println!("\n{title} (process {})", run.vitals.id());
        while !run.vitals.is_ready() {
            run.pause(stage, POLL / 4);
            assert!(run.began.0.elapsed() < LONGEST_START, "vitals is not ready after {LONGEST_START:?}");
        }
        row("Ready", format_args!("{:.2?}, after {}", run.began.0.elapsed(), megabytes(&stage.api.tally.lock())));
        run
    }

    /// Begins another phase.
    pub(super) fn begin(&mut self, title: &str, stage: &Stage) {
        println!("\n{title}");
        *stage.api.tally.lock() = Tally::default();
        self.began = (Instant::now(), self.vitals.usage().cpu);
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
        let (mut cpu, mut worked) = (self.vitals.usage().cpu, Instant::now());
        let (mut used, mut patience) = (cpu, QUIET);
        loop {
            self.pause(stage, POLL);
            let before = mem::replace(&mut cpu, self.vitals.usage().cpu);
            let busy = cpu.saturating_sub(before) > BUSY;
            // Copies that are not sound are looked at again and again, and that takes CPU even at rest. Then only
            // the queue tells work from rest. A scrape costs CPU too, so it is left until the requests have ceased.
            let rechecks = stage.api.tally.lock().sought_causes;
            let working = busy && (!rechecks || worked.elapsed() > patience && self.idle().is_err());
            let last = if working { Some(Instant::now()) } else { stage.api.tally.lock().active };
            if let Some(last) = last.filter(|last| *last > worked) {
                (worked, used, patience) = (last, cpu, QUIET);
            }
            assert!(self.began.0.elapsed() < LONGEST, "vitals is still busy after {LONGEST:?}");
            if worked.elapsed() > patience {
                match stage.check().and_then(|()| self.idle()) {
                    Ok(()) if stage.api.tally.lock().active <= Some(worked) => break,
                    Ok(()) => {}
                    Err(problem) => assert!(worked.elapsed() < STUCK, "vitals is at rest, but {problem}"),
                }
                // What the scrape cost is not work.
                (cpu, patience) = (self.vitals.usage().cpu, 2 * patience);
            }
        }
        let cpu = used.saturating_sub(self.began.1);
        let each = cpu / u32::try_from(bindings.max(1)).unwrap_or(u32::MAX);
        row("Time until quiet", format_args!("{:.2?}", worked - self.began.0));
        row("CPU", format_args!("{cpu:.2?}, or {} µs a binding over {bindings}", each.as_micros()));
        self.report(stage)
    }

    /// The CPU time that this phase has taken.
    pub(super) fn cpu(&self) -> Duration {
        self.vitals.usage().cpu.saturating_sub(self.began.1)
    }

    /// Reports memory, and the phase's requests.
    pub(super) fn report(&self, stage: &Stage) -> Tally {
        let (usage, tally) = (self.vitals.usage(), mem::take(&mut *stage.api.tally.lock()));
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
