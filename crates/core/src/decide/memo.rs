//! What a reconcile leaves for the next one. It holds digests rather than results, and losing it costs only time.

use std::num::NonZero;

use super::{Reason, asked, binding, hold, template, work};

/// What is remembered of one binding, or of one Work that has none.
#[derive(Clone, Default)]
pub struct Memo {
    pub(super) works: Vec<work::Memo>,
    pub(super) asked: asked::Memo,
    pub(super) binding: binding::Memo,
    pub(super) hold: hold::Memo,
    pub(super) template: template::Memo,
    /// Failed reconciles in a row.
    pub(super) failures: u32,
    /// Whether a reconcile has gone all the way, so that any new problem is a transition.
    pub(super) evaluated: bool,
}

impl Memo {
    /// How many placements a hold keeps from turning Unhealthy.
    pub fn held(&self) -> usize {
        self.hold.held.len()
    }

    /// Whether any of its statuses has a problem or is held.
    pub fn has_problems(&self) -> bool {
        self.held() > 0 || self.told().any(|told| told.0.is_some())
    }

    fn told(&self) -> impl Iterator<Item = &Told> {
        self.works.iter().map(|work| &work.told).chain([&self.binding.told, &self.template.told])
    }

    /// How many of its statuses have one of these problems.
    pub fn statuses_with(&self, reasons: &[Reason]) -> usize {
        self.told().filter(|told| told.has(reasons)).count()
    }
}

/// A digest of the rules that a status has been swept with, and of the sweep: rules can come and go with no reconcile between.
#[derive(Clone, Copy, Default)]
pub(super) struct Swept(Option<NonZero<u64>>);

impl Swept {
    /// Whether `rules` have yet to reach it. Any others are forgotten: a write that fails may yet have landed, so a
    /// return to them must sweep again.
    pub(super) fn awaits(&mut self, rules: u64) -> bool {
        self.0.take_if(|swept| swept.get() != rules);
        self.0.is_none()
    }

    pub(super) fn by(rules: u64) -> Self {
        Self(NonZero::new(rules))
    }
}

/// The problems that a status has now, each with the identity of its Event. Most have none, and take no room for any.
#[derive(Clone, Default)]
pub(super) struct Told(Option<Box<Problems>>);

#[derive(Clone, Default)]
struct Problems {
    told: Vec<(Reason, u64)>,
    /// Apart from the others, since it has the same reason as a script's failure and ends at another time.
    refusal: Option<Reason>,
}

impl Told {
    fn change<T>(&mut self, change: impl FnOnce(&mut Problems) -> T) -> T {
        let mut problems = self.0.take().map(|problems| *problems).unwrap_or_default();
        let result = change(&mut problems);
        self.0 = (!problems.told.is_empty() || problems.refusal.is_some()).then(|| problems.into());
        result
    }

    /// Sets or clears a problem, and tells whether that is a change.
    pub(super) fn set(&mut self, reason: Reason, identity: Option<u64>) -> bool {
        self.change(|Problems { told, .. }| {
            let before = told.extract_if(.., |(known, _)| *known == reason).next().map(|(_, identity)| identity);
            told.extend(identity.map(|identity| (reason, identity)));
            before != identity
        })
    }

    /// Sets or clears that the API server refuses the status, and tells whether it did before.
    pub(super) fn set_refusal(&mut self, reason: Option<Reason>) -> bool {
        self.change(|problems| std::mem::replace(&mut problems.refusal, reason).is_some())
    }

    pub(super) fn is_refused(&self) -> bool {
        self.0.as_ref().is_some_and(|problems| problems.refusal.is_some())
    }

    pub(super) fn has(&self, reasons: &[Reason]) -> bool {
        let mut all =
            self.0.iter().flat_map(|problems| problems.told.iter().map(|(reason, _)| reason).chain(&problems.refusal));
        all.any(|reason| reasons.contains(reason))
    }

    /// Ends the problems that only a stale status can have.
    pub(super) fn current(&mut self) {
        self.set_refusal(None);
        self.set(Reason::ResultsDisagree, None);
    }
}
