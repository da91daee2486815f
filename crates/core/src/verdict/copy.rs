//! The verdicts on a template's copies, each with its cluster and with whether it is the current copy.

use serde::Serialize;

use super::{State, Verdict};

/// How one cluster's copy of a template fares.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct CopyVerdict {
    /// The cluster.
    pub cluster: String,
    /// Its verdict. A copy that has no Work, or is yet to be applied or judged, is Progressing.
    pub verdict: Verdict,
    /// Whether the copy was made from the template's current generation, and its controller has observed it.
    pub current: bool,
}

impl CopyVerdict {
    /// The verdict once the template is at `generation`, given the generation that the copy was `rendered_from`.
    #[must_use]
    pub fn as_of(&self, rendered_from: Option<i64>, generation: Option<i64>) -> Self {
        let is_overtaken = rendered_from.is_some() && rendered_from < generation;
        Self { current: self.current && !is_overtaken, ..self.clone() }
    }

    /// The verdict as it is reported. A copy that is sound but not current is Progressing, unless it is held back as
    /// asked.
    #[must_use]
    pub fn shown(&self) -> Self {
        let verdict = &self.verdict;
        let is_behind = !self.current && verdict.state.is_sound() && !verdict.is_dispatch_suspended();
        if !is_behind {
            return self.clone();
        }
        let behind = Verdict::behind("it has yet to take up the current generation").by(&verdict.rule);
        Self { cluster: self.cluster.clone(), verdict: Verdict { serving: verdict.serving, ..behind }, current: false }
    }

    /// Whether the verdict is about an earlier generation of the template, and does not say so itself.
    pub fn is_about_earlier_generation(&self) -> bool {
        let verdict = &self.verdict;
        let says_so = verdict.state == State::Progressing
            || verdict.reason == Verdict::NOT_APPLIED
            || verdict.is_dispatch_suspended();
        !self.current && !says_so
    }
}

/// How one template fares.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TemplateVerdicts {
    /// Its copies, in the clusters that it is meant to stay in.
    pub copies: Vec<CopyVerdict>,
    /// The verdict on its placement. There is one only if the scheduler refuses the template or has yet to follow an
    /// edit, or if the template is in no cluster.
    pub placement: Option<Verdict>,
    /// The newest generation of the template that a Work was rendered from.
    pub template_generation: Option<i64>,
}

impl TemplateVerdicts {
    /// Whether the template is placed as it asks, and each of its copies is the current one.
    pub(crate) fn are_current(&self) -> bool {
        self.placement.is_none() && self.copies.iter().all(|copy| copy.current)
    }

    /// Each verdict, by the name of its cluster. The verdict on the placement has an empty name.
    pub fn all(&self) -> impl Iterator<Item = (&str, &Verdict)> {
        let copies = self.copies.iter().map(|copy| (copy.cluster.as_str(), &copy.verdict));
        copies.chain(self.placement.iter().map(|verdict| ("", verdict)))
    }
}
