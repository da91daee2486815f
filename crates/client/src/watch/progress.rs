//! Where a watch stands, and what its caller is told at each step. Nothing here waits or sends a request.
//!
//! ```text
//! Listing --> Current --> Interrupted --> Failed --> CatchingUp
//!               ^ ^            |                         |
//!               | '------------' open again in time      |
//!               '----------------------------------------' nothing more was missed
//! ```
//!
//! From any phase, a failure leads to `Failed`, and a watch that cannot resume leads to `Listing`.

use std::{collections::HashSet, sync::Arc};

use vitals_core::{Name, Version};

use super::change::Change;
use crate::{error::Error, object::RawObject, resource::Resource};

pub(super) enum Phase {
    Listing,
    /// The caller has every change, or has been told nothing yet.
    Current,
    /// The connection broke with this error, which the caller has not been told yet.
    Interrupted(Error),
    /// The caller has been told of a failure.
    Failed,
    /// The watch is open again after a failure, on a server that has reached this version.
    CatchingUp(Version),
}

/// The phase of one watch, with the caller's function `R`, which takes the reports.
pub(super) struct Progress<R> {
    phase: Phase,
    /// The objects so far of the list that is being read.
    listed: HashSet<Name>,
    report: R,
}

impl<R: FnMut(Change<'_>)> Progress<R> {
    pub(super) fn new(report: R) -> Self {
        Self { phase: Phase::Current, listed: HashSet::new(), report }
    }

    pub(super) fn phase(&self) -> &Phase {
        &self.phase
    }

    pub(super) fn served(&mut self, resource: &Arc<Resource>) {
        (self.report)(Change::Served(resource));
    }

    /// Forgets any list that was left unfinished. The caller is not told again that it is waiting for a list.
    pub(super) fn begin_list(&mut self) {
        self.listed = HashSet::new();
        if !matches!(self.phase, Phase::Listing) {
            self.phase = Phase::Listing;
            (self.report)(Change::Listing);
        }
    }

    pub(super) fn listed(&mut self, object: RawObject<'_>) {
        self.listed.insert(object.name.clone());
        (self.report)(Change::Listed(object));
    }

    pub(super) fn end_list(&mut self) {
        self.phase = Phase::Current;
        let listed = std::mem::take(&mut self.listed);
        (self.report)(Change::Synced(&listed));
    }

    /// Reports an event of the watch. `change` is [`Change::Updated`] or [`Change::Deleted`].
    pub(super) fn changed<'o>(&mut self, object: RawObject<'o>, change: fn(RawObject<'o>) -> Change<'o>) {
        let was_last_missed = matches!(&self.phase, Phase::CatchingUp(newest) if object.version >= *newest);
        (self.report)(change(object));
        if was_last_missed {
            self.caught_up();
        }
    }

    /// Notes a broken connection. The caller is not told yet, unless it has been told of trouble already.
    pub(super) fn interrupted(&mut self, error: Error) {
        match self.phase {
            Phase::Current => self.phase = Phase::Interrupted(error),
            _ => self.failed(&error),
        }
    }

    pub(super) fn failed(&mut self, error: &Error) {
        self.phase = Phase::Failed;
        (self.report)(Change::Failed(error));
    }

    /// The watch is open again, on a server that serves the kind as `resource` and has reached the version `newest`.
    pub(super) fn reopened(&mut self, resource: Resource, newest: Version) {
        self.phase = match self.phase {
            Phase::Failed | Phase::CatchingUp(_) => Phase::CatchingUp(newest),
            Phase::Listing | Phase::Current | Phase::Interrupted(_) => Phase::Current,
        };
        self.served(&Arc::new(resource));
    }

    pub(super) fn caught_up(&mut self) {
        self.phase = Phase::Current;
        (self.report)(Change::Resumed);
    }
}
