//! One run of one stage, over the replies that have come so far.

use std::{
    slice,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Answer, Notice, Object, Progress, Reason, Reply, Request, Run,
    dispute::Turn,
    memo::Told,
    reconcile::Context,
    step::{Retry, Step},
};
use crate::{Reference, Work};

/// Why a stage stops short.
pub(super) enum Halt {
    /// It needs this first.
    Ask(Box<Request>),
    /// It is over; its step says how.
    End,
}

pub(super) struct Attempt<'a> {
    pub(super) cx: &'a Context,
    pub(super) step: Step,
    pub(super) notices: Vec<Notice>,
    /// Whether any rule looked at the clock.
    pub(super) read_clock: bool,
    replies: slice::Iter<'a, Reply>,
}

impl<'a> Attempt<'a> {
    pub(super) fn new(cx: &'a Context, replies: &'a [Reply]) -> Self {
        Self { cx, step: Step::default(), notices: Vec::new(), read_clock: false, replies: replies.iter() }
    }

    /// The next reply. A stage is deterministic, so that is the reply to `request`, which is made only if there is none.
    pub(super) fn ask(&mut self, request: impl FnOnce() -> Request) -> Result<&'a Reply, Halt> {
        match self.replies.next() {
            None => Err(Halt::Ask(request().into())),
            Some(Reply::Superseded) => Err(self.end(Step::at(Progress::Waiting))),
            Some(reply) => Ok(reply),
        }
    }

    pub(super) fn run(&mut self, run: impl FnOnce() -> Run) -> Result<&'a Answer, Halt> {
        let Reply::Answer(answer) = self.ask(|| Request::Run(run()))? else { return Err(self.failed()) };
        self.read_clock |= answer.read_clock;
        Ok(answer)
    }

    pub(super) fn recall(&mut self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<&'a Object, Halt> {
        match self.ask(|| Request::Recall(cluster.cloned(), object.clone()))? {
            Reply::Object(object) => Ok(object),
            _ => Err(self.failed()),
        }
    }

    pub(super) fn whole(&mut self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<&'a Object, Halt> {
        match self.ask(|| Request::Whole(cluster.cloned(), object.clone()))? {
            Reply::Object(object) => Ok(object),
            _ => Err(self.failed()),
        }
    }

    pub(super) fn fetch(&mut self, cluster: Option<&Arc<str>>, object: &Reference) -> Result<&'a Reply, Halt> {
        self.ask(|| Request::Fetch(cluster.cloned(), object.clone()))
    }

    /// Reads a Work again, and has the stage retried if it has changed.
    pub(super) fn check_is_latest(&mut self, work: &Work) -> Result<(), Halt> {
        match self.fetch(None, &work.reference())? {
            Reply::Object(latest) if latest.version == work.version => Ok(()),
            _ => Err(self.failed()),
        }
    }

    pub(super) fn end(&mut self, step: Step) -> Halt {
        self.step += step;
        Halt::End
    }

    pub(super) fn failed(&mut self) -> Halt {
        self.end(Step::retry(Retry::Failed))
    }

    /// Whether a `recheck` is still to come. If so, the stage is woken for it.
    pub(super) fn awaits(&mut self, recheck: Option<Instant>) -> bool {
        let left = recheck.map(|due| due.duration_since(self.cx.now));
        self.step += Step::recheck(left.filter(|left| !left.is_zero()));
        left != Some(Duration::ZERO)
    }

    /// When to compute again what this attempt has computed, if that depends on the clock.
    pub(super) fn next_recheck(&mut self) -> Option<Instant> {
        let due = self.read_clock.then(|| self.cx.now + self.cx.recheck_after);
        self.awaits(due);
        due
    }

    /// Sets or clears the problem of one reason. It is told when it appears.
    pub(super) fn tell(&mut self, told: &mut Told, reason: Reason, notice: Option<Notice>) {
        if told.set(reason, notice.as_ref().map(|notice| notice.identity)) {
            self.notices.extend(notice);
        }
    }

    /// Ends the stage, unless it is Vitals' turn to write.
    pub(super) fn take(&mut self, turn: &Turn, told: &mut Told) -> Result<(), Halt> {
        self.tell(told, Reason::ResultsDisagree, matches!(turn, Turn::Yield(_)).then(Notice::disputed));
        match *turn {
            Turn::Write => Ok(()),
            Turn::Wait(length) => Err(self.end(Step::wait(length))),
            Turn::Yield(length) => Err(self.end(Step { again: Some(length), ..Step::default() })),
        }
    }
}
