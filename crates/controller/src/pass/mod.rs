//! One pass over one binding: its Works, then the binding, then the template.
//!
//! A pass is level-triggered: it compares what is stored with what the inputs give, whatever woke it. Each stage hands
//! its write to the next without waiting for a watch, so a sweep writes every object once.

mod binding;
mod memo;
mod teller;
mod template;
mod work;
mod write;

use std::{
    ops::{Add, AddAssign},
    time::{Duration, Instant},
};

pub(crate) use memo::Memo;

use crate::{
    Controller, client,
    evaluate::Superseded,
    events::Novelty,
    fleet::{Progress, Tally},
    queue::{Job, Lane},
};

const LONGEST_BACKOFF: Duration = Duration::from_secs(30);
/// For this many failures in a row, a retry is expected to work: later stages and the sweep's Event wait for it.
const HOPEFUL_RETRIES: u32 = 3;

struct Pass<'a> {
    controller: &'a Controller,
    job: &'a Job,
    /// Whether a sweep is waiting for this pass, or a stage before was stale after Karmada's turn. Karmada is not
    /// waited for then.
    hurried: bool,
    novelty: Novelty,
}

/// How a stage ended.
#[derive(Clone, Copy, Default)]
struct Step {
    progress: Progress,
    tally: Tally,
    again: Option<Duration>,
    retry: Option<Retry>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Retry {
    Failed,
    /// The inputs were out of date, so later stages would start from a wrong result.
    Conflict,
}

impl Step {
    fn at(progress: Progress) -> Self {
        Self { progress, ..Self::default() }
    }

    fn wait(length: Duration) -> Self {
        Self { again: Some(length), ..Self::at(Progress::Waiting) }
    }

    fn retry(retry: Retry) -> Self {
        Self { retry: Some(retry), ..Self::at(Progress::Blocked) }
    }

    fn counting(tally: Tally) -> Self {
        Self { tally, ..Self::default() }
    }
}

impl AddAssign for Step {
    fn add_assign(&mut self, other: Self) {
        self.progress = self.progress.max(other.progress);
        self.tally += other.tally;
        self.again = self.again.into_iter().chain(other.again).min();
        self.retry = self.retry.max(other.retry);
    }
}

impl Add for Step {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self += other;
        self
    }
}

/// Whatever superseded the rules has queued every object again.
impl From<Superseded> for Step {
    fn from(_: Superseded) -> Self {
        Self::at(Progress::Waiting)
    }
}

impl Controller {
    pub(crate) async fn pass(&self, job: &Job) {
        self.metrics.waited(job.lane, job.since.elapsed());
        let ((epoch, hurried), mut memo) = {
            let fleet = self.fleet.lock();
            (fleet.begin_pass(&job.key, job.lane), fleet.memo(&job.key))
        };
        let novelty = if memo.evaluated { Novelty::Transition } else { Novelty::MaybeTold };
        let mut step = Pass { controller: self, job, hurried, novelty }.run(&mut memo).await;

        memo.evaluated |= step.progress == Progress::Done;
        if step.retry.is_some() {
            let immediate = step.retry == Some(Retry::Conflict) && memo.failures == 0;
            let pause = if immediate { Duration::ZERO } else { client::backoff(memo.failures, LONGEST_BACKOFF) };
            let progress = if memo.failures < HOPEFUL_RETRIES { Progress::Waiting } else { Progress::Blocked };
            step += Step { again: Some(pause), ..Step::at(progress) };
            memo.failures = memo.failures.saturating_add(1);
        } else {
            memo.failures = 0;
        }
        if job.lane == Lane::Live && step.tally.writes() > 0 {
            self.queue.make_way(Instant::now());
        }
        let mut fleet = self.fleet.lock();
        fleet.remember(&job.key, memo);
        fleet.end_pass(&job.key, epoch, step.progress, step.tally);
        self.queue.finish(job, step.again);
    }
}

impl Pass<'_> {
    async fn run(mut self, memo: &mut Memo) -> Step {
        if let Some(step) = self.postponed() {
            return step;
        }
        let hopeful = memo.failures < HOPEFUL_RETRIES;
        let stops = |step: &Step| hopeful && step.retry == Some(Retry::Conflict);
        let in_sweep = self.hurried;

        let mut step = self.works(&mut memo.works).await;
        if stops(&step) {
            return step;
        }
        self.hurried |= step.tally.works > 0;
        let (collected, placed) = match self.collect(&mut memo.binding, in_sweep) {
            Ok(found) => found,
            Err(end) => return step + end,
        };
        let binding = self.binding(&collected, &placed, &mut memo.binding);
        // Both come from the Works as they are stored, so a live change need not wait for one write to start the other.
        if self.job.lane == Lane::Live && self.controller.options.replace.binding_status && memo.failures == 0 {
            let (binding, template) = tokio::join!(binding, self.template(&placed, &mut memo.template));
            return step + binding + template;
        }
        step += binding.await;
        self.hurried |= step.tally.bindings > 0;
        if stops(&step) { step } else { step + self.template(&placed, &mut memo.template).await }
    }

    /// How long Karmada goes first on a stage that is `replaced` or not.
    fn grace(&self, replaced: bool) -> Duration {
        self.controller.options.grace_unless(replaced || self.hurried)
    }
}
