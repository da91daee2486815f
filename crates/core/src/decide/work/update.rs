//! What a Work should have stored, beside what it has.

use super::judge::Judgement;
use crate::{
    ManifestStatus, Work,
    condition::{self, Condition},
    decide::snapshot::WatchedWork,
    json::{self, digest_of},
};

pub(in crate::decide) struct WorkUpdate<'a> {
    pub(super) work: &'a Work,
    pub(super) judgements: &'a [Judgement<'a>],
    pub(super) conditions: Vec<Condition>,
    pub(super) stored: WorkDigests,
    pub(super) wanted: WorkDigests,
}

/// The two parts of a Work's status that Vitals writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct WorkDigests {
    /// Of the `manifestStatuses` that have been judged.
    pub(super) statuses: u64,
    /// Of Vitals' own conditions.
    pub(super) conditions: u64,
}

fn statuses_digest<'a>(statuses: impl Iterator<Item = &'a ManifestStatus>) -> u64 {
    let each: Vec<_> = statuses.map(|each| (json::digest(&each.status), each.health)).collect();
    digest_of(&each)
}

impl<'a> WorkUpdate<'a> {
    pub(in crate::decide) fn new(
        watched: &'a WatchedWork,
        judgements: &'a [Judgement<'a>],
        conditions: Vec<Condition>,
    ) -> Self {
        let stored = WorkDigests {
            statuses: statuses_digest(judgements.iter().map(|judgement| watched.stored(judgement.manifest))),
            conditions: condition::digest(watched.work.conditions()),
        };
        let wanted = WorkDigests {
            statuses: statuses_digest(judgements.iter().map(|judgement| &judgement.wanted)),
            conditions: condition::digest(&conditions),
        };
        Self { work: &watched.work, judgements, conditions, stored, wanted }
    }

    pub(super) fn changes_statuses(&self) -> bool {
        self.wanted.statuses != self.stored.statuses
    }

    pub(super) fn changes_conditions(&self) -> bool {
        self.wanted.conditions != self.stored.conditions
    }

    /// Whether any of it comes from what a watch shows now.
    pub(super) fn is_seen(&self) -> bool {
        self.judgements.iter().any(|judgement| judgement.manifest.is_seen())
    }

    /// The Work with its new conditions alone.
    pub(super) fn with_new_conditions(&self) -> Work {
        let work = self.work.clone();
        if self.changes_conditions() { work.with_conditions(self.conditions.clone()) } else { work }
    }

    /// The Work with all that it should have stored.
    pub(in crate::decide) fn applied(&self) -> Work {
        let mut work = self.with_new_conditions();
        if self.changes_statuses() {
            for judgement in self.judgements {
                work = work.with_manifest_status(judgement.manifest.ordinal, &judgement.wanted);
            }
        }
        work
    }
}
