//! Each cluster's verdict, from the best evidence that can be had.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Value, json};
use vitals_core::{
    Applied, Binding, CopyVerdict, State, StatusItem, Verdict,
    outage::{Surroundings, is_workload},
};
use vitals_interpreter::observed;

use super::forecast::Forecast;

/// Something about a template, with how its copies fare.
#[derive(Debug, Serialize)]
pub struct Assessed<T> {
    /// What else there is to say.
    #[serde(flatten)]
    pub subject: T,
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

/// How a template's copy in one cluster fares.
#[derive(Clone, Debug, Serialize)]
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
    pub evidence: Evidence,
    /// Why Karmada is not told to move it, if it has failed under a policy with failover.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stays: Option<&'static str>,
    /// Its pods that are not well, and the Warning Events, if they were read.
    #[serde(flatten)]
    pub surroundings: Option<Arc<Surroundings>>,
    /// Whether it is about an earlier generation, and does not say so itself.
    #[serde(skip)]
    pub is_about_earlier_generation: bool,
    /// Whether Karmada has rendered its Work from the template's current generation.
    #[serde(skip)]
    pub(super) rendered: bool,
    /// Whether the evidence says which generation of the template the copy was made from.
    #[serde(skip)]
    pub(super) stamped: bool,
    /// Whether the copy's status says which generation it is about.
    #[serde(skip)]
    pub(super) dated: bool,
}

/// What a verdict rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Evidence {
    /// The member object, as it is now.
    Member,
    /// The verdict that the controller has stored under a policy.
    Stored,
    /// The health and status that the binding has for the cluster.
    Binding,
    /// Nothing: the copy is not applied, or cannot be read and has no stored verdict.
    None,
}

impl<T> Assessed<T> {
    pub(super) fn new(subject: T, verdicts: Vec<ClusterVerdict>, notes: Vec<String>) -> Self {
        let state = verdicts.iter().map(|each| each.verdict.state).min().unwrap_or(State::Progressing);
        Self { subject, state, verdicts, placement: None, notes }
    }

    /// With this verdict on its placement.
    pub(super) fn placed(self, placement: Option<Verdict>) -> Self {
        let copies = self.verdicts.iter().map(|copy| &copy.verdict);
        let state = copies.chain(&placement).map(|verdict| verdict.state).min().unwrap_or(State::Progressing);
        Self { state, placement, ..self }
    }

    /// The verdict on its placement, unless that is Healthy.
    pub fn misplaced(&self) -> Option<&Verdict> {
        self.placement.as_ref().filter(|placement| placement.state != State::Healthy)
    }

    /// The copies that are not Healthy, worst first.
    pub fn unwell(&self) -> Vec<&ClusterVerdict> {
        let mut unwell: Vec<_> = self.verdicts.iter().filter(|each| each.verdict.state != State::Healthy).collect();
        unwell.sort_by_key(|each| each.verdict.state);
        unwell
    }
}

impl ClusterVerdict {
    /// The `verdict` of a copy that was made from the generation `rendered` of what is now `template`.
    pub(super) fn new(copy_verdict: &CopyVerdict, evidence: Evidence, rendered: Option<i64>, template: &Value) -> Self {
        let shown = copy_verdict.as_of(rendered, generation(template)).shown();
        Self {
            is_about_earlier_generation: shown.is_about_earlier_generation() && evidence != Evidence::None,
            cluster: shown.cluster,
            verdict: shown.verdict,
            current: shown.current,
            evidence,
            stays: None,
            surroundings: None,
            rendered: rendered.is_none() || rendered >= generation(template),
            stamped: rendered.is_some(),
            dated: false,
        }
    }

    /// Notes that the copy is not the current one after all.
    pub(super) fn outdate(&mut self) {
        let shown =
            CopyVerdict { cluster: self.cluster.clone(), verdict: self.verdict.clone(), current: false }.shown();
        self.current = false;
        self.is_about_earlier_generation = shown.is_about_earlier_generation() && self.evidence != Evidence::None;
        self.verdict = shown.verdict;
    }
}

pub(super) fn generation(object: &Value) -> Option<i64> {
    object["metadata"]["generation"].as_i64()
}

/// Whether a cluster's status says which generation it is about. A workload's does, even where Karmada does not
/// reflect that.
pub(super) fn is_dated(binding: &Binding, items: &[StatusItem], cluster: &str) -> bool {
    if is_workload(&binding.template.kind) && binding.stored_verdicts().is_some() {
        return true;
    }
    let item = items.iter().find(|item| item.cluster_name == cluster);
    item.is_some_and(|item| observed(&json!({"metadata": {"generation": 1}, "status": item.status})).is_some())
}

/// The verdicts of a preview. It has left the stored one on the Work of each member that it could not read.
pub(super) fn foreseen(binding: &Binding, forecast: &Forecast<'_>, template: &Value) -> Vec<ClusterVerdict> {
    let outcome = &forecast.outcome;
    let items = outcome.collected.as_ref().map_or(&[][..], |collected| &collected.items);
    let of = |copy_verdict @ CopyVerdict { cluster, current, .. }: &CopyVerdict| {
        let work = forecast.group.works.iter().find(|work| *work.cluster == **cluster && work.applied == Applied::Yes);
        // The verdict on a Work that is refused is its verdict, whatever copy the member has.
        let judged = outcome.judged.iter().find(|each| *each.cluster == **cluster && each.object == binding.template);
        let judged = judged.filter(|_| work.is_some());
        let (verdict, evidence, dated) = match (judged.and_then(|each| Some((each.verdict.clone()?, each))), work) {
            (Some((verdict, judged)), _) => (verdict, Evidence::Member, judged.observed.is_some()),
            (None, Some(work)) if work.copy_verdict().is_some() => {
                (copy_verdict.verdict.clone(), Evidence::Stored, is_dated(binding, items, cluster))
            }
            (None, Some(_)) => {
                let answered = judged.is_some_and(|judged| judged.computed.is_some());
                let cause = if answered { "its health rule gave no answer" } else { "the member cannot be read" };
                let message = format!("{cause}, and no verdict is stored");
                (Verdict::new(State::Unknown, "NotJudged", &message), Evidence::None, false)
            }
            (None, None) => (copy_verdict.verdict.clone(), Evidence::None, false),
        };
        let copy_verdict = CopyVerdict { cluster: cluster.into(), verdict, current: *current };
        let stay = outcome.staying_copies.iter().find(|copy| *copy.cluster == **cluster && binding.fails_over);
        let surroundings = judged.and_then(|judged| judged.surroundings.clone());
        ClusterVerdict {
            dated,
            stays: stay.map(|copy| copy.why.explanation()),
            surroundings: surroundings.filter(|found| !found.pods.is_empty() || !found.events.is_empty()),
            ..ClusterVerdict::new(&copy_verdict, evidence, outcome.verdicts.template_generation, template)
        }
    };
    outcome.verdicts.copies.iter().map(of).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_of_an_earlier_generation_is_never_healthy_and_keeps_its_failure() {
        let shown = |state, rendered| {
            let copy_verdict =
                CopyVerdict { cluster: "east".into(), verdict: Verdict::new(state, "", ""), current: true };
            let copy =
                ClusterVerdict::new(&copy_verdict, Evidence::Member, rendered, &json!({"metadata": {"generation": 3}}));
            (copy.verdict.state, copy.current)
        };
        assert_eq!(shown(State::Healthy, Some(3)), (State::Healthy, true));
        assert_eq!(shown(State::Healthy, Some(2)), (State::Progressing, false));
        assert_eq!(shown(State::Degraded, Some(2)), (State::Degraded, false));
    }
}
