//! What a reconcile leaves for the next one. It holds digests rather than results, and losing it costs only time.

use super::{Reason, binding, template, work};

/// What is remembered of one binding, or of one Work that has none.
#[derive(Clone, Default)]
pub struct Memo {
    pub(super) works: Vec<work::Memo>,
    pub(super) binding: binding::Memo,
    pub(super) template: template::Memo,
    /// Failed reconciles in a row.
    pub(super) failures: u32,
    /// Whether a reconcile has gone all the way, so that any new problem is a transition.
    pub(super) evaluated: bool,
}

impl Memo {
    /// How many placements are kept Healthy by a hold.
    pub fn held(&self) -> usize {
        self.works.iter().filter(|work| work.held).count() + self.binding.held.len()
    }

    /// Whether any of its statuses has a problem or is held.
    pub fn has_problems(&self) -> bool {
        self.held() > 0 || self.told().any(|told| !told.problems.is_empty() || told.refusal.is_some())
    }

    fn told(&self) -> impl Iterator<Item = &Told> {
        self.works.iter().map(|work| &work.told).chain([&self.binding.told, &self.template.told])
    }

    /// How many of its statuses have one of these problems.
    pub fn statuses_with(&self, reasons: &[Reason]) -> usize {
        self.told().filter(|told| told.has(reasons)).count()
    }
}

/// The problems that a status has now, each with the identity of its Event.
#[derive(Clone, Default)]
pub(super) struct Told {
    problems: Vec<(Reason, u64)>,
    /// Apart from the others, since it has the same reason as a script's failure and ends at another time.
    pub(super) refusal: Option<Reason>,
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
        self.problems.iter().map(|(reason, _)| reason).chain(&self.refusal).any(|reason| reasons.contains(reason))
    }

    /// Ends the problems that only a stale status can have.
    pub(super) fn current(&mut self) {
        self.refusal = None;
        self.set(Reason::ResultsDisagree, None);
    }
}
