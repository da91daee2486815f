//! How a template fares: a verdict for each cluster, and the state that they come to.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use vitals_core::{CopyVerdict, State, Verdict, outage::Surroundings};

use crate::read::templates::generation;

/// How a template fares.
#[derive(Debug, Serialize)]
pub struct Assessment {
    /// The state of its worst copy, or of its placement. With neither, it is Progressing.
    pub state: State,
    /// One for each cluster that it is meant to stay in, by name.
    pub verdicts: Vec<ClusterVerdict>,
    /// The verdict on its placement, if the scheduler refuses it or it is in no cluster.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placement: Option<Verdict>,
    /// What limits those verdicts, or their effect.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// The assessment of a template that has no binding.
impl Default for Assessment {
    fn default() -> Self {
        Self { state: State::Progressing, verdicts: Vec::new(), placement: None, notes: Vec::new() }
    }
}

impl Assessment {
    pub(crate) fn new(verdicts: Vec<ClusterVerdict>, placement: Option<Verdict>) -> Self {
        let mut assessment = Self { verdicts, placement, ..Self::default() };
        assessment.update_state();
        assessment
    }

    /// Must be called after any change to the verdicts.
    pub(crate) fn update_state(&mut self) {
        let all = self.verdicts.iter().map(|copy| &copy.verdict).chain(&self.placement);
        self.state = all.map(|verdict| verdict.state).min().unwrap_or(State::Progressing);
    }

    /// Keeps only the verdict of one cluster.
    pub(crate) fn narrow_to(&mut self, cluster: &str) {
        self.verdicts.retain(|copy| copy.cluster == cluster);
        self.placement = None;
        self.update_state();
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
    /// Whether the evidence says which generation of the template the Work was rendered from.
    #[serde(skip)]
    pub(crate) knows_template_generation: bool,
    /// False if that generation is known to be an earlier one.
    #[serde(skip)]
    pub(crate) is_work_current: bool,
    /// Whether the copy's own status says which generation it is about.
    #[serde(skip)]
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
    /// The verdict of a copy whose Work was rendered from the generation `rendered` of what is now `template`.
    pub(crate) fn new(copy: &CopyVerdict, evidence: EvidenceKind, rendered: Option<i64>, template: &Value) -> Self {
        let shown = copy.as_of(rendered, generation(template)).shown();
        Self {
            is_about_earlier_generation: is_about_earlier_generation(&shown, evidence),
            cluster: shown.cluster,
            verdict: shown.verdict,
            current: shown.current,
            evidence,
            stays: None,
            surroundings: None,
            knows_template_generation: rendered.is_some(),
            is_work_current: rendered.is_none() || rendered >= generation(template),
            reports_generation: false,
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
            let copy = ClusterVerdict::new(&copy, EvidenceKind::Member, rendered, &template);
            (copy.verdict.state, copy.current)
        };
        assert_eq!(shown(State::Healthy, Some(3)), (State::Healthy, true));
        assert_eq!(shown(State::Healthy, Some(2)), (State::Progressing, false));
        assert_eq!(shown(State::Degraded, Some(2)), (State::Degraded, false));
    }
}
