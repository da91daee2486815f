//! What a reconcile leaves for the next one. It holds digests rather than results, and losing it costs only time.

use super::{
    binding::{BindingMemo, HoldReview, TemplateCheckMemo},
    problems::Problems,
    template::TemplateMemo,
    work::WorkMemo,
};
use crate::notice::Reason;

/// What is remembered of one binding, or of one Work that has none.
#[derive(Clone, Default)]
pub struct Memo {
    pub(super) works: Vec<WorkMemo>,
    pub(super) template_check: TemplateCheckMemo,
    pub(super) binding: BindingMemo,
    pub(super) hold: HoldReview,
    pub(super) template: TemplateMemo,
    /// How many reconciles have failed in a row.
    pub(super) failures: u32,
    /// Whether a reconcile has gone all the way, so that any new problem is a transition.
    pub(super) has_completed: bool,
}

impl Memo {
    /// How many placements a hold keeps from turning Unhealthy.
    pub fn held(&self) -> usize {
        self.hold.held.len()
    }

    /// Whether any of its statuses has a problem or is held.
    pub fn has_problems(&self) -> bool {
        self.held() > 0 || self.problems_by_status().any(|problems| !problems.is_empty())
    }

    /// How many of its statuses have one of these problems.
    pub fn statuses_with(&self, reasons: &[Reason]) -> usize {
        let has_one = |problems: &&Problems| reasons.iter().any(|reason| problems.has(*reason));
        self.problems_by_status().filter(has_one).count()
    }

    fn problems_by_status(&self) -> impl Iterator<Item = &Problems> {
        let of_works = self.works.iter().map(|work| &work.problems);
        of_works.chain([&self.binding.problems, &self.template.problems])
    }
}
