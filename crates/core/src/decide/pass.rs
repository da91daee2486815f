//! One pass of one stage: its way to the world, and what it has found so far.

use std::time::{Duration, Instant};

use serde_json::Value;

use super::{
    context::Context,
    io::Reader,
    problems::Problems,
    step::{Step, Stop},
};
use crate::{
    evaluation::{Answer, Evaluation},
    notice::{Notice, Reason},
    settle,
};

/// A result that read the clock is computed again after between one and three times this.
const RECHECK: Duration = Duration::from_secs(15);

pub(super) struct Pass<'a, Io> {
    pub(super) cx: &'a Context,
    pub(super) io: &'a Io,
    pub(super) step: Step,
    /// What there is to tell.
    pub(super) notices: Vec<Notice>,
    /// Whether any result depends on the clock.
    pub(super) read_clock: bool,
}

impl<'a, Io: Reader> Pass<'a, Io> {
    pub(super) fn new(cx: &'a Context, io: &'a Io) -> Self {
        Self { cx, io, step: Step::default(), notices: Vec::new(), read_clock: false }
    }

    /// Notes how the stage has ended.
    pub(super) fn end(&mut self, result: Result<(), Stop>) {
        if let Err(stop) = result {
            self.step.note(stop);
        }
    }

    pub(super) async fn evaluate(&mut self, evaluation: Evaluation) -> Result<Answer, Stop> {
        let answer = self.io.evaluate(evaluation).await?;
        self.read_clock |= answer.read_clock;
        Ok(answer)
    }

    /// What a rule gives at each of [`settle::later_times`], with `None` where it fails.
    pub(super) async fn evaluate_later(&mut self, evaluation: &Evaluation) -> Result<[Option<Value>; 4], Stop> {
        let mut results = [const { None }; 4];
        for (result, now) in results.iter_mut().zip(settle::later_times(evaluation.now)) {
            let answer = self.evaluate(Evaluation { now, ..evaluation.clone() }).await?;
            *result = answer.result.ok();
        }
        Ok(results)
    }

    /// If a result has depended on the clock, asks to compute it again, and returns when.
    pub(super) fn schedule_recheck(&mut self) -> Option<Instant> {
        if !self.read_clock {
            return None;
        }
        let pause = RECHECK.mul_f64(1.0 + 2.0 * self.cx.jitter);
        self.step.recheck(Some(pause));
        Some(self.cx.now + pause)
    }

    /// Sets the problem of one reason, or with `None` ends it. A problem is told when it appears.
    pub(super) fn report(&mut self, problems: &mut Problems, reason: Reason, notice: Option<Notice>) {
        match notice {
            Some(notice) => {
                if problems.set(reason, notice.identity) {
                    self.notices.push(notice);
                }
            }
            None => problems.clear(reason),
        }
    }
}
