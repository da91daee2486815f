//! Failures of placement: the scheduler refuses a binding, a member refuses a Work, or no cluster is left.
//!
//! Karmada keeps trying, so each is Progressing at first. None starts a failover. A placement that Karmada has yet to
//! bring in line with an edit is Progressing too.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;

use super::RuleSet;
use crate::{Binding, Kind, State, TemplateVerdicts, Verdict, Work, outage::Waits};

const NO_CLUSTER: &str = "NoCluster";
const NOT_SCHEDULED: &str = "NotScheduled";
const NOT_PLACED: &str = "NotPlaced";

/// Whether Karmada's own rules give a kind's Works their cluster's share of the replicas.
pub(super) fn has_builtin_replicas(kind: &Kind) -> bool {
    matches!(
        (kind.group(), kind.name()),
        ("apps", "Deployment" | "ReplicaSet" | "StatefulSet")
            | ("batch", "Job")
            | ("apps.kruise.io", "CloneSet" | "StatefulSet" | "UnitedDeployment")
    )
}

/// Whether a placement's `verdict` only says that Karmada has yet to follow an edit.
pub(super) fn is_pending(verdict: &Verdict) -> bool {
    verdict.reason == NOT_PLACED
}

/// The verdict on a placement, for someone who has only the binding and the `replicas` of its template.
pub fn placement_of(binding: &Binding, replicas: Option<i64>, now: Timestamp) -> Option<Verdict> {
    let mut placing = Placing::new(binding, &[], Waits::default(), now);
    placing.looks_once = true;
    // A rule of the user's may count the replicas, and only the Works would show it.
    placing.verdict(replicas.filter(|_| binding.clusters.is_empty()), None)
}

/// The placement of one binding, at one moment.
pub(super) struct Placing<'a> {
    pub(super) binding: &'a Binding,
    works: &'a [Arc<Work>],
    waits: Waits,
    now: Timestamp,
    /// Whether a wait that is not on record goes by Karmada's times alone, as it must for a command that looks once.
    pub(super) looks_once: bool,
    /// How soon a wait ends.
    pub(super) next_deadline: Option<Duration>,
}

impl<'a> Placing<'a> {
    pub(super) fn new(binding: &'a Binding, works: &'a [Arc<Work>], waits: Waits, now: Timestamp) -> Self {
        Self { binding, works, waits, now, looks_once: false, next_deadline: None }
    }

    /// The verdict on a Work that Karmada cannot apply, for this `cause`.
    pub(super) fn refused_work(&mut self, work: &Work, cause: &str) -> Verdict {
        let refusal = format!("Karmada cannot apply the Work: {cause}");
        let earlier = work.verdict();
        // An outage of the copy that is there does not wait for the refusal's time.
        if let Some(down) = earlier.clone().filter(Verdict::is_down) {
            let message = format!("{}; {refusal}", down.message);
            return Verdict { since: down.since, ..Verdict::new(down.state, &down.reason, &message) };
        }
        let stored = |stored: TemplateVerdicts| {
            let copy = stored.copies.into_iter().find(|copy| *copy.cluster == *work.cluster)?;
            Some(copy.verdict).filter(|verdict| verdict.reason == Verdict::NOT_APPLIED)
        };
        let verdict = Verdict::new(State::Progressing, Verdict::NOT_APPLIED, &refusal);
        let verdict = self.timed(verdict, stored, work.refused_since, self.waits.for_refusal());
        Verdict { serving: earlier.map_or(verdict.serving, |earlier| seems_to_serve(&earlier)), ..verdict }
    }

    /// The verdict on the placement as a whole, unless its copies say all that there is to say. `replicas` are
    /// the template's, if it was read.
    pub(super) fn verdict(&mut self, replicas: Option<i64>, rules: Option<&RuleSet>) -> Option<Verdict> {
        let is_scripted = rules.is_some_and(|rules| rules.scripts_replicas);
        let settled = self.failure_or_idleness();
        if settled.as_ref().is_some_and(|verdict| verdict.state != State::Healthy) {
            return settled;
        }
        let Some(message) = self.pending(replicas.filter(|_| !is_scripted)) else { return settled };
        let stored = self.binding.copy_verdicts().and_then(|stored| stored.placement);
        let since = stored.filter(|stored| stored.state == State::Progressing).and_then(|stored| stored.since);
        Some(Verdict { serving: self.copies_serve(), since, ..Verdict::new(State::Progressing, NOT_PLACED, &message) })
    }

    /// What Karmada has yet to do before the Works are where the template asks.
    fn pending(&self, replicas: Option<i64>) -> Option<String> {
        let binding = self.binding;
        let scheduling = &binding.scheduling;
        let kind = &binding.template.kind;
        // No replicas may also mean that Karmada counts none: v1.10 does not for a ReplicaSet, nor any for a dependency.
        let counts_none = scheduling.has_placement && kind.group() == "apps" && kind.name() != "ReplicaSet";
        let is_counted =
            has_builtin_replicas(kind) && (scheduling.replicas > 0 || binding.clusters.is_empty() || counts_none);
        if is_counted && replicas.is_some_and(|replicas| replicas != scheduling.replicas) {
            return Some("Karmada has yet to take up the template's replicas".into());
        }
        if !scheduling.is_current && scheduling.refusal.is_none() {
            return Some("the scheduler has yet to see the change".into());
        }
        let stray = self.works.iter().find(|work| binding.owns(work) && !binding.names(&work.cluster))?;
        Some(format!("Karmada has yet to remove the copy in {}", stray.cluster))
    }

    fn failure_or_idleness(&mut self) -> Option<Verdict> {
        let binding = self.binding;
        let scheduling = &binding.scheduling;
        let is_nowhere = binding.clusters.is_empty();
        // A binding also has no replicas if its kind has none. The scheduler never agrees to put such a kind nowhere.
        let kind = &binding.template.kind;
        let is_agreed = scheduling.has_succeeded && scheduling.is_current && scheduling.refusal.is_none();
        let counts_replicas = kind.group() == "apps" && kind.name() != "DaemonSet";
        let wants_none = scheduling.replicas == 0 && (is_agreed || (counts_replicas && scheduling.refusal.is_some()));
        if is_nowhere && wants_none && binding.evictions().next().is_none() {
            return Some(Verdict::new(State::Healthy, "NoReplicas", "it wants no replica"));
        }
        let refusal = scheduling.refusal.as_ref();
        let (verdict, wait) = if is_nowhere && scheduling.has_succeeded {
            let why = refusal.map(|refusal| format!(": {}", refusal.message)).unwrap_or_default();
            (Verdict::new(State::Progressing, NO_CLUSTER, &format!("it is in no cluster{why}")), self.waits.for_error())
        } else {
            let message = format!("the scheduler cannot place it: {}", refusal?.message);
            (Verdict::new(State::Progressing, NOT_SCHEDULED, &message), self.waits.for_refusal())
        };
        let reported = refusal.and_then(|refusal| refusal.last_transition_time);
        Some(self.timed(verdict, |stored| stored.placement, reported, wait))
    }

    /// The `verdict`, or Degraded once it has lasted for `wait`. That is counted from the later of the time that Karmada
    /// has `reported`, which an agent's clock may have set, and the time that is `stored` by Vitals' own.
    fn timed(
        &mut self,
        verdict: Verdict,
        stored: impl FnOnce(TemplateVerdicts) -> Option<Verdict>,
        reported: Option<Timestamp>,
        wait: Duration,
    ) -> Verdict {
        let copy_verdicts = self.binding.copy_verdicts();
        let is_kept = copy_verdicts.is_some() || !self.looks_once;
        let stored =
            copy_verdicts.and_then(stored).filter(|stored| stored.state <= State::Progressing && !is_pending(stored));
        let own = stored.as_ref().and_then(|stored| stored.since).or(is_kept.then_some(self.now));
        let since = own.max(reported).unwrap_or(self.now);
        let left = wait.saturating_sub(self.now.duration_since(since).try_into().unwrap_or_default());
        let has_failed = stored.as_ref().is_some_and(|stored| stored.state == State::Degraded);
        let state = if has_failed || left.is_zero() { State::Degraded } else { State::Progressing };
        if state == State::Progressing {
            self.next_deadline = self.next_deadline.into_iter().chain([left]).min();
        }
        let since = stored.filter(|stored| stored.state == state).and_then(|stored| stored.since);
        Verdict { state, serving: self.copies_serve(), since, ..verdict }
    }

    /// Whether there are copies, and each serves.
    fn copies_serve(&self) -> bool {
        let binding = self.binding;
        let placed =
            self.works.iter().filter(|work| binding.owns(work) && binding.clusters.contains(&(*work.cluster).into()));
        let verdicts: Vec<_> = placed.filter_map(|work| work.verdict()).collect();
        !verdicts.is_empty() && verdicts.iter().all(seems_to_serve)
    }
}

/// A copy with no signal is given the benefit of the doubt.
fn seems_to_serve(verdict: &Verdict) -> bool {
    verdict.serving || verdict.state == State::Unknown
}
