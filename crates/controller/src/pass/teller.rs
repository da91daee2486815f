//! Turning a stage's problems into Events.

use vitals_core::{Kind, json::Path, pace::Turn};
use vitals_interpreter::Rule;

use super::{Pass, Step, memo::Told};
use crate::{
    evaluate::fields,
    events::{Notice, Novelty, Reason, Subject},
};

/// Tells about one status: each problem once, when it appears.
pub(super) struct Teller<'a> {
    pub(super) pass: &'a Pass<'a>,
    pub(super) kind: &'a Kind,
    /// The object that holds the status, and then any others that hear when aggregation fails.
    pub(super) subjects: Vec<Subject>,
}

impl Teller<'_> {
    /// Sets or clears the problem of one reason.
    pub(super) fn set(&self, told: &mut Told, reason: Reason, message: Option<String>) {
        self.notify(told, reason, message.map(|message| Notice::new(reason, message)));
    }

    pub(super) fn notify(&self, told: &mut Told, reason: Reason, notice: Option<Notice>) {
        if told.set(reason, notice.as_ref().map(|notice| notice.identity))
            && let Some(notice) = notice
        {
            self.tell(&notice);
        }
    }

    /// Says that the API server refuses a write.
    pub(super) fn refused(&self, told: &mut Told, notice: &Notice) {
        let refusal = Some((notice.reason, notice.identity));
        if std::mem::replace(&mut told.refusal, refusal).is_none() {
            self.tell(notice);
        }
    }

    /// Ends the problems that only a stale status can have.
    pub(super) fn current(&self, told: &mut Told) {
        told.refusal = None;
        self.set(told, Reason::ResultsDisagree, None);
    }

    fn tell(&self, notice: &Notice) {
        let novelty = if notice.reason == Reason::StatusDoesNotSettle { Novelty::MaybeTold } else { self.pass.novelty };
        let audience = if notice.reason == Reason::AggregateStatusFailed { self.subjects.len() } else { 1 };
        for subject in self.subjects.iter().take(audience) {
            self.pass.controller.events.tell(self.kind, subject.clone(), notice.clone(), novelty);
        }
    }

    /// Says which fields move by themselves under the rule with this `stamp`: once, however they vary.
    pub(super) fn moving(&self, told: &mut Told, rule: &Rule, stamp: u64, paths: &[Path]) {
        let notice = (!paths.is_empty() && rule.origin().is_some()).then(|| Notice {
            reason: Reason::StatusDoesNotSettle,
            message: format!(
                "{rule} gives another value for {} each time it runs: it reads the clock, adds to its own output or \
                 copies metadata.generation. Such a field is written only along with a real change",
                fields(paths),
            ),
            identity: stamp,
        });
        self.notify(told, Reason::StatusDoesNotSettle, notice);
    }

    /// The step to end with, unless it is Vitals' turn to write.
    pub(super) fn unless_ours(&self, told: &mut Told, turn: &Turn) -> Option<Step> {
        let message = "another writer keeps replacing this status with a different result for the same inputs, so \
                       Vitals yields on it; check that --replace names only controllers that Karmada has turned off, \
                       and that this Karmada accepts the scripts (`vitals lint`)";
        self.set(told, Reason::ResultsDisagree, matches!(turn, Turn::Yield(_)).then(|| message.into()));
        match *turn {
            Turn::Write => None,
            Turn::Wait(length) => Some(Step::wait(length)),
            Turn::Yield(length) => Some(Step { again: Some(length), ..Step::default() }),
        }
    }
}
