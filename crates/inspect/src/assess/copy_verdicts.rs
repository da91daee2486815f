//! Each cluster's verdict after a preview, from the best evidence that could be had.

use serde_json::Value;
use vitals_core::{Applied, Binding, CopyVerdict, State, Verdict, Work, decide::Judged};

use super::{
    assessment::{ClusterVerdict, Evidence, EvidenceKind},
    items,
};
use crate::preview::PreviewOutcome;

/// One verdict for each cluster that the template is meant to stay in.
pub(super) fn copy_verdicts(binding: &Binding, outcome: &PreviewOutcome<'_>, template: &Value) -> Vec<ClusterVerdict> {
    let copies = &outcome.prediction.verdicts.copies;
    copies.iter().map(|copy| PreviewedCopy::new(binding, outcome, copy).cluster_verdict(template)).collect()
}

/// What a preview knows of the copy in one cluster.
struct PreviewedCopy<'a> {
    binding: &'a Binding,
    outcome: &'a PreviewOutcome<'a>,
    /// The verdict that the binding would get. If the member could not be read, that is the one stored on the Work.
    collected: &'a CopyVerdict,
    applied_work: Option<&'a Work>,
    judged: Option<&'a Judged>,
}

struct SupportedVerdict {
    verdict: Verdict,
    kind: EvidenceKind,
    reports_generation: bool,
}

impl<'a> PreviewedCopy<'a> {
    fn new(binding: &'a Binding, outcome: &'a PreviewOutcome<'a>, collected: &'a CopyVerdict) -> Self {
        let cluster = collected.cluster.as_str();
        let mut works = outcome.unit.works.iter().map(AsRef::as_ref);
        let applied_work = works.find(|work: &&Work| *work.cluster == *cluster && work.applied == Applied::Yes);
        // A Work that is refused has that for its verdict, whatever earlier copy the member still has.
        let judged = if applied_work.is_some() { outcome.judged(cluster, &binding.template) } else { None };
        Self { binding, outcome, collected, applied_work, judged }
    }

    fn cluster_verdict(&self, template: &Value) -> ClusterVerdict {
        let SupportedVerdict { verdict, kind, reports_generation } = self.best_verdict();
        let template_generation = self.outcome.prediction.verdicts.template_generation;
        let evidence = Evidence { kind, template_generation, reports_generation };
        let copy = CopyVerdict { cluster: self.collected.cluster.clone(), verdict, current: self.collected.current };
        let surroundings = self.judged.and_then(|judged| judged.surroundings.clone());
        let shown = ClusterVerdict::new(&copy, evidence, template);
        ClusterVerdict {
            stays: self.why_it_stays(),
            surroundings: surroundings.filter(|found| !found.pods.is_empty() || !found.events.is_empty()),
            is_unseen: shown.is_unseen && !self.was_read(),
            ..shown
        }
    }

    fn was_read(&self) -> bool {
        self.judged.is_some_and(|judged| judged.computed.is_some())
    }

    fn best_verdict(&self) -> SupportedVerdict {
        if let Some(judged) = self.judged
            && let Some(verdict) = &judged.verdict
        {
            let reports_generation = judged.observed.is_some();
            return SupportedVerdict { verdict: verdict.clone(), kind: EvidenceKind::Member, reports_generation };
        }
        let verdict = match self.applied_work {
            Some(work) if work.copy_verdict().is_some() => return self.stored_verdict(),
            Some(_) => self.not_judged(),
            None => self.collected.verdict.clone(),
        };
        SupportedVerdict { verdict, kind: EvidenceKind::None, reports_generation: false }
    }

    fn stored_verdict(&self) -> SupportedVerdict {
        let items = self.outcome.due_items();
        SupportedVerdict {
            verdict: self.collected.verdict.clone(),
            kind: EvidenceKind::Stored,
            reports_generation: items::reports_generation(self.binding, items, &self.collected.cluster),
        }
    }

    fn not_judged(&self) -> Verdict {
        let cause = if self.was_read() { "its health rule gave no answer" } else { "the member cannot be read" };
        Verdict::new(State::Unknown, Verdict::NOT_JUDGED, &format!("{cause}, and no verdict is stored"))
    }

    fn why_it_stays(&self) -> Option<&'static str> {
        if !self.binding.fails_over {
            return None;
        }
        let staying = &self.outcome.prediction.staying_copies;
        staying.iter().find(|copy| *copy.cluster == *self.collected.cluster).map(|copy| copy.why.explanation())
    }
}
