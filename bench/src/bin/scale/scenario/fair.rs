//! How long one kind's live changes take while another kind is in trouble or busy.

use std::time::{Duration, Instant};

use clap::Args;
use vitals_bench::Delays;

use super::{
    check,
    report::row,
    run::{Mode, Run},
    setup::{Setup, count},
    stage::Stage,
};
use crate::generator::{Content, Family};

const TIMED: usize = 0;
const HUNG: usize = 1;
const WIDE: usize = 2;
const BETWEEN_CHANGES: Duration = Duration::from_millis(50);
/// Long enough for the other kind to take every slot that it can.
const HEAD_START: Duration = Duration::from_secs(1);
/// A change that has not arrived this long after the last one counts with the time that it has waited.
const GIVE_UP: Duration = Duration::from_secs(30);

#[derive(Args)]
pub(crate) struct Size {
    /// Bindings of the timed kind, and again of the kind that hangs.
    #[arg(long, default_value_t = 1000, value_parser = count(1_000_000))]
    bindings: usize,
    /// Bindings that are in every cluster.
    #[arg(long, default_value_t = 200, value_parser = count(1_000_000))]
    wide: usize,
    /// Changes to time in each phase, 20 a second, each to another binding.
    #[arg(long, default_value_t = 200, value_parser = count(1_000_000))]
    changes: usize,
    /// How many milliseconds each write of a status takes while changes are timed.
    #[arg(long, default_value_t = 20)]
    write_delay: u64,
}

pub(crate) fn run(size: &Size, setup: &Setup) {
    let family = |kind, plural, bindings, placements| Family {
        kind,
        plural,
        content: Content::Varied,
        scripted: true,
        bindings,
        placements,
    };
    let families = vec![
        family("Widget", "widgets", size.bindings, setup.placements),
        family("Gadget", "gadgets", size.bindings, setup.placements),
        family("Sprocket", "sprockets", size.wide, setup.clusters),
    ];
    let mut stage = Stage::new(setup.plan(families));
    let mut run = Run::start("Start-up, with nothing written yet", &stage, setup, Mode::ReplacingBoth);
    run.finish(&stage, stage.plan().bindings());
    let changes = size.changes.min(size.bindings);

    run.begin("Widgets change, and nothing else", &stage);
    time_changes(&mut stage, &run, size, |_| {});
    run.finish(&stage, changes);

    run.begin("Widgets change while writes to Gadgets hang, in a sweep and in live changes", &stage);
    stage.api.hung.send_replace(Some(stage.plan().families[HUNG].plural));
    stage.edit(HUNG);
    for number in stage.some_of(HUNG, size.bindings).into_iter().step_by(2) {
        stage.change(number, |ready| ready + 1);
    }
    time_changes(&mut stage, &run, size, |_| {});
    stage.api.hung.send_replace(None);
    run.finish(&stage, changes + size.bindings);

    // This comes last, since the copies that it breaks have their pods read from then on.
    run.begin("Widgets change beside a sweep of the Sprockets, which starts again whenever it ends", &stage);
    let wide = stage.some_of(WIDE, size.wide);
    time_changes(&mut stage, &run, size, |stage| {
        if wide.iter().all(|number| stage.template_written(*number) > Some(stage.edits[WIDE].at)) {
            stage.edit(WIDE);
        }
    });
    run.finish(&stage, changes + size.wide);
    run.stop();
}

/// A change to a member object of the workload with this number.
struct SentChange {
    number: usize,
    sent: Instant,
}

impl SentChange {
    /// How long it took to reach the template, if it has, and all of the workload's statuses are right.
    fn delay(&self, stage: &Stage) -> Option<Duration> {
        let written = || stage.template_written(self.number).filter(|written| *written > self.sent);
        // The check is costly, so it waits for a write. The time is read after it, in case another write came between.
        written()?;
        check::workload(stage, self.number).ok()?;
        Some(written()? - self.sent)
    }
}

/// Reports the time from a member object's change to its template's write. `meanwhile` runs between changes.
fn time_changes(stage: &mut Stage, run: &Run, size: &Size, meanwhile: impl Fn(&mut Stage)) {
    *stage.api.write_delay.lock() = Duration::from_millis(size.write_delay);
    meanwhile(stage);
    run.pause(stage, HEAD_START);
    let mut waiting = Vec::new();
    for number in stage.some_of(TIMED, size.changes) {
        waiting.push(SentChange { number, sent: Instant::now() });
        stage.change(number, |ready| ready + 1);
        run.pause(stage, BETWEEN_CHANGES);
        meanwhile(stage);
    }
    let mut delays = Vec::new();
    let last = Instant::now();
    while !waiting.is_empty() && last.elapsed() < GIVE_UP {
        for change in std::mem::take(&mut waiting) {
            match change.delay(stage) {
                Some(delay) => delays.push(delay),
                None => waiting.push(change),
            }
        }
        run.pause(stage, BETWEEN_CHANGES);
        meanwhile(stage);
    }
    *stage.api.write_delay.lock() = Duration::ZERO;

    delays.extend(waiting.iter().map(|change| change.sent.elapsed()));
    row("Member change to template", Delays::from_iter(delays));
    if !waiting.is_empty() {
        row("Not arrived", format_args!("{}, so those times are lower bounds", waiting.len()));
    }
}
