//! How a template fares: a verdict for each cluster, and the state that they come to.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Serialize, Serializer};
use serde_json::Value;
use vitals_core::{Binding, CopyVerdict, State, Verdict, generation, outage::Surroundings};

/// How a template fares.
#[derive(Debug, Default)]
pub struct Assessment {
    /// One for each cluster that it is meant to stay in, by name.
    pub verdicts: Vec<ClusterVerdict>,
    /// The verdict on its placement, if the scheduler refuses it or it is in no cluster.
    pub placement: Option<Verdict>,
    /// What limits those verdicts, or their effect.
    pub notes: Vec<String>,
    /// Since when its binding has it as Healthy, if it does.
    pub(crate) healthy_since: Option<Timestamp>,
    /// Whether `wait` is still waiting for the template, which it may be though every verdict is Healthy.
    pub(crate) is_awaited: bool,
}

impl Serialize for Assessment {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct WithState<'a> {
            state: State,
            #[serde(skip_serializing_if = "Option::is_none")]
            since: Option<Timestamp>,
            verdicts: &'a [ClusterVerdict],
            #[serde(skip_serializing_if = "Option::is_none")]
            placement: Option<&'a Verdict>,
            #[serde(skip_serializing_if = "<[String]>::is_empty")]
            notes: &'a [String],
        }
        let Self { verdicts, placement, notes, .. } = self;
        WithState { state: self.state(), since: self.since(), verdicts, placement: placement.as_ref(), notes }
            .serialize(serializer)
    }
}

impl Assessment {
    pub(crate) fn new(binding: &Binding, verdicts: Vec<ClusterVerdict>, placement: Option<Verdict>) -> Self {
        Self { verdicts, placement, healthy_since: binding.healthy_since(), ..Self::default() }
    }

    /// The worst state among the copies and the placement. A template with neither is Progressing, and so is a Healthy
    /// one that is still awaited.
    pub fn state(&self) -> State {
        let all = self.verdicts.iter().map(|copy| &copy.verdict).chain(&self.placement);
        match all.map(|verdict| verdict.state).min() {
            None => State::Progressing,
            Some(State::Healthy) if self.is_awaited => State::Progressing,
            Some(worst) => worst,
        }
    }

    /// Since when the template has been in its state, if that is stored.
    pub fn since(&self) -> Option<Timestamp> {
        let state = self.state();
        if state == State::Healthy {
            return self.healthy_since;
        }
        let all = self.verdicts.iter().map(|copy| &copy.verdict).chain(&self.placement);
        all.filter(|verdict| verdict.state == state).filter_map(|verdict| verdict.since).min()
    }

    /// Keeps only the verdict of one cluster.
    pub(crate) fn narrow_to(&mut self, cluster: &str) {
        self.verdicts.retain(|copy| copy.cluster == cluster);
        self.placement = None;
    }

    /// The verdict on its placement, unless that is Healthy.
    pub fn unhealthy_placement(&self) -> Option<&Verdict> {
        self.placement.as_ref().filter(|placement| placement.state != State::Healthy)
    }

    /// The copies that are not Healthy, worst first.
    pub fn unhealthy_copies(&self) -> Vec<&ClusterVerdict> {
        let mut copies: Vec<_> = self.verdicts.iter().filter(|copy| copy.verdict.state != State::Healthy).collect();
        copies.sort_by_key(|copy| copy.verdict.state);
        copies
    }
}

/// How a template's copy in one cluster fares.
#[derive(Debug, Serialize)]
#[expect(clippy::struct_excessive_bools, reason = "the facts are independent")]
pub struct ClusterVerdict {
    /// The cluster.
    pub cluster: String,
    /// Its verdict. A copy that is well but behind its generation is Progressing.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// False if the verdict is known to be about an earlier generation of the template.
    pub current: bool,
    /// What the verdict rests on.
    pub evidence: EvidenceKind,
    /// Why Karmada is not told to move the copy, if it has failed under a policy with failover.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stays: Option<&'static str>,
    /// Its pods that are not well, and the Warning Events, if they were read.
    #[serde(flatten)]
    pub surroundings: Option<Arc<Surroundings>>,
    /// Whether the verdict is about an earlier generation, and does not say so itself.
    #[serde(skip)]
    pub is_about_earlier_generation: bool,
    /// Whether the verdict is Unknown because no one can see the copy.
    #[serde(skip)]
    pub is_unseen: bool,
    /// Which generation of the template the copy's Work was rendered from.
    #[serde(skip)]
    pub(crate) rendered_from: RenderedFrom,
    /// Whether the copy's own status says which generation it is about.
    #[serde(skip)]
    pub(crate) reports_generation: bool,
}

/// The generation of the template that a Work was rendered from, compared with the one that the template has now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RenderedFrom {
    /// The evidence names no generation.
    Unknown,
    /// The template has been edited since.
    Earlier,
    /// The template is not known to have a later generation.
    Current,
}

impl RenderedFrom {
    fn compare(rendered: Option<i64>, template: &Value) -> Self {
        match (rendered, generation::of(template)) {
            (None, _) => Self::Unknown,
            (Some(rendered), Some(latest)) if rendered < latest => Self::Earlier,
            (Some(_), _) => Self::Current,
        }
    }
}

/// What a verdict rests on, and what that says of generations.
#[derive(Clone, Copy)]
pub(crate) struct Evidence {
    pub(crate) kind: EvidenceKind,
    /// The generation of the template that the copy's Work was rendered from, if the evidence names one.
    pub(crate) template_generation: Option<i64>,
    /// Whether the copy's own status says which generation it is about.
    pub(crate) reports_generation: bool,
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum EvidenceKind {
    /// The member object, as it is now.
    Member,
    /// The verdict that the controller has stored under a policy.
    Stored,
    /// The health and status that the binding has for the cluster.
    Binding,
    /// Nothing: the copy is not applied, or cannot be read and has no stored verdict.
    None,
}

impl EvidenceKind {
    /// Whether the verdict rests on what a controller has written earlier, and so may be out of date.
    pub fn is_stored(self) -> bool {
        matches!(self, Self::Stored | Self::Binding)
    }
}

impl ClusterVerdict {
    /// The verdict of a copy, given the `template` as it is now.
    pub(crate) fn new(copy: &CopyVerdict, evidence: Evidence, template: &Value) -> Self {
        let shown = copy.as_of(evidence.template_generation, generation::of(template)).shown();
        let is_unjudged = shown.verdict.state == State::Unknown && shown.verdict.reason == Verdict::NOT_JUDGED;
        Self {
            is_unseen: shown.verdict.is_stale() || is_unjudged,
            is_about_earlier_generation: is_about_earlier_generation(&shown, evidence.kind),
            cluster: shown.cluster,
            verdict: shown.verdict,
            current: shown.current,
            evidence: evidence.kind,
            stays: None,
            surroundings: None,
            rendered_from: RenderedFrom::compare(evidence.template_generation, template),
            reports_generation: evidence.reports_generation,
        }
    }

    /// Notes that the copy is not the current one after all.
    pub(crate) fn mark_outdated(&mut self) {
        let outdated = CopyVerdict { cluster: self.cluster.clone(), verdict: self.verdict.clone(), current: false };
        let shown = outdated.shown();
        self.current = false;
        self.is_about_earlier_generation = is_about_earlier_generation(&shown, self.evidence);
        self.verdict = shown.verdict;
    }
}

fn is_about_earlier_generation(shown: &CopyVerdict, evidence: EvidenceKind) -> bool {
    evidence != EvidenceKind::None && shown.is_about_earlier_generation()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_copy_of_an_earlier_generation_is_never_healthy_and_keeps_its_failure() {
        let shown = |state, rendered| {
            let copy = CopyVerdict { cluster: "east".into(), verdict: Verdict::new(state, "", ""), current: true };
            let template = json!({"metadata": {"generation": 3}});
            let evidence =
                Evidence { kind: EvidenceKind::Member, template_generation: rendered, reports_generation: false };
            let copy = ClusterVerdict::new(&copy, evidence, &template);
            (copy.verdict.state, copy.current)
        };
        assert_eq!(shown(State::Healthy, Some(3)), (State::Healthy, true));
        assert_eq!(shown(State::Healthy, Some(2)), (State::Progressing, false));
        assert_eq!(shown(State::Degraded, Some(2)), (State::Degraded, false));
    }
}
