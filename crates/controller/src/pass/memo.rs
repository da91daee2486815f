//! What a pass leaves for the next one. It holds digests rather than results, and losing it costs only time.

use std::{sync::Arc, time::Instant};

use jiff::Timestamp;
use vitals_core::{
    StatusItem, Version,
    pace::{Breaker, Turns},
};

use crate::events::Reason;

#[derive(Clone, Default)]
pub(crate) struct Memo {
    pub(super) works: Vec<WorkMemo>,
    pub(super) binding: BindingMemo,
    pub(super) template: TemplateMemo,
    /// Failed passes in a row.
    pub(super) failures: u32,
    /// Whether a pass has gone all the way, so that any new problem is a transition.
    pub(super) evaluated: bool,
}

/// The problems that a status has now, each with the identity of its Event.
#[derive(Clone, Default)]
pub(super) struct Told {
    problems: Vec<(Reason, u64)>,
    /// Apart from the others, since it has the same reason as a script's failure and ends at another time.
    pub(super) refusal: Option<(Reason, u64)>,
}

#[derive(Clone, Default)]
pub(super) struct WorkMemo {
    /// A digest of the Work's UID and the manifest's ordinal.
    pub(super) manifest: u64,
    pub(super) judged: Option<Judged>,
    pub(super) held: bool,
    pub(super) turns: Turns,
    pub(super) told: Told,
}

/// The inputs for which the stored report is known to be right.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Judged {
    pub(super) member: u64,
    pub(super) stored: u64,
    pub(super) reflect: Option<u64>,
    pub(super) health: Option<u64>,
}

#[derive(Clone, Default)]
pub(super) struct BindingMemo {
    pub(super) incomplete_since: Option<Instant>,
    pub(super) turns: Turns,
    pub(super) told: Told,
}

#[derive(Clone, Default)]
pub(super) struct TemplateMemo {
    /// A digest of the inputs for which nothing is left to do.
    pub(super) settled: Option<u64>,
    pub(super) baseline: Option<Baseline>,
    /// A real change is yet to be written over the stored status with this digest.
    pub(super) owed: Option<u64>,
    pub(super) written: Option<Written>,
    /// Whether the server is known to store a result as it is sent. Until then it is asked first, with a dry run.
    pub(super) verbatim: bool,
    /// The cache's count of discoveries when the above were learnt.
    pub(super) discoveries: u64,
    pub(super) turns: Turns,
    pub(super) breaker: Breaker,
    pub(super) told: Told,
}

/// What the rule gave when the stored status was last as good as it can be. While it gives the same with the clock
/// put back, nothing has really changed, whatever fields move by themselves or are pruned.
#[derive(Clone, Copy)]
pub(super) struct Baseline {
    pub(super) stored: u64,
    pub(super) result: u64,
    pub(super) at: Timestamp,
}

/// Vitals' last write to a template.
#[derive(Clone)]
pub(super) struct Written {
    pub(super) version: Version,
    pub(super) generation: i64,
    pub(super) stamp: u64,
    /// With no status subresource: the items that it came from, before Karmada echoed the new generation.
    pub(super) items: Option<Arc<[StatusItem]>>,
    /// A digest of the Works' generations.
    pub(super) renderings: u64,
}

impl Told {
    /// Sets or clears a problem, and tells whether that is a change.
    pub(super) fn set(&mut self, reason: Reason, identity: Option<u64>) -> bool {
        let position = self.problems.iter().position(|(known, _)| *known == reason);
        let before = position.map(|position| self.problems.swap_remove(position).1);
        self.problems.extend(identity.map(|identity| (reason, identity)));
        before != identity
    }

    pub(super) fn has(&self, reasons: &[Reason]) -> bool {
        self.problems.iter().chain(&self.refusal).any(|(reason, _)| reasons.contains(reason))
    }
}

impl Memo {
    pub(crate) fn held(&self) -> usize {
        self.works.iter().filter(|work| work.held).count()
    }

    /// How many of the group's statuses have one of these problems.
    pub(crate) fn statuses_with(&self, reasons: &[Reason]) -> usize {
        let all = self.works.iter().map(|work| &work.told).chain([&self.binding.told, &self.template.told]);
        all.filter(|told| told.has(reasons)).count()
    }
}
