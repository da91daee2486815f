//! Failures of placement: the scheduler refuses a binding, a member refuses a Work, or no cluster is left.
//!
//! Karmada keeps trying, so each is Progressing at first. None starts a failover. A placement that Karmada has yet to
//! bring in line with an edit is Progressing too.

use std::time::Duration;

use jiff::Timestamp;

use crate::{
    Applied, Binding, Kind, State, TemplateVerdicts, Verdict, Work,
    decide::{step::earliest, work::JudgedWork},
    outage::Waits,
};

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
    // A rule of the user's may count the replicas, and only the Works would show it.
    let replicas = if binding.clusters.is_empty() { replicas } else { None };
    Placing::new(binding, &[], Waits::default(), now).unrecorded().verdict(replicas)
}

/// The placement of one binding, at one moment.
pub(in crate::decide) struct Placing<'a> {
    binding: &'a Binding,
    works: Vec<&'a Work>,
    /// The verdicts that the binding has stored.
    stored: Option<TemplateVerdicts>,
    waits: Waits,
    now: Timestamp,
    /// Whether a wait that begins now will be found on the binding later.
    is_recorded: bool,
    /// How soon a wait ends.
    pub(super) next_deadline: Option<Duration>,
}

/// A failure that Karmada may yet overcome.
struct Trouble {
    /// What is said of it, while it is Progressing.
    verdict: Verdict,
    /// What the binding has stored of it.
    stored: Option<Verdict>,
    /// Since when Karmada reports it.
    reported_since: Option<Timestamp>,
    /// How long it may last.
    wait: Duration,
}

impl<'a> Placing<'a> {
    pub(in crate::decide) fn new(binding: &'a Binding, works: &'a [JudgedWork], waits: Waits, now: Timestamp) -> Self {
        let works = works.iter().map(|judged| &*judged.work).filter(|work| binding.owns(work)).collect();
        Self { binding, works, stored: binding.stored_verdicts(), waits, now, is_recorded: true, next_deadline: None }
    }

    /// For a caller that stores nothing. Unless a controller keeps verdicts on the binding, a wait then goes by
    /// Karmada's times alone, since it would otherwise begin again with every look.
    pub(in crate::decide) fn unrecorded(self) -> Self {
        Self { is_recorded: self.stored.is_some(), ..self }
    }

    /// The binding's stored verdicts, which are parsed only once for a collection.
    pub(super) fn stored_verdicts(&self) -> Option<&TemplateVerdicts> {
        self.stored.as_ref()
    }

    /// The verdict on a Work that Karmada cannot apply, for this `cause`.
    pub(super) fn refused_work(&mut self, work: &Work, cause: &str) -> Verdict {
        let refusal = Applied::refusal_message(cause);
        let on_earlier_copy = work.verdict();
        // An outage of the copy that is there does not wait for the refusal's time.
        if let Some(down) = on_earlier_copy.as_ref().filter(|verdict| verdict.is_down()) {
            let message = format!("{}; {refusal}", down.message);
            return Verdict { since: down.since, ..Verdict::new(down.state, &down.reason, &message) };
        }
        let mut stored_copies = self.stored.iter().flat_map(|stored| &stored.copies);
        let stored = stored_copies.find(|copy| *copy.cluster == *work.cluster).map(|copy| copy.verdict.clone());
        let mut verdict = self.timed(Trouble {
            verdict: Verdict::new(State::Progressing, Verdict::NOT_APPLIED, &refusal),
            stored: stored.filter(|stored| stored.reason == Verdict::NOT_APPLIED),
            reported_since: work.refused_since,
            wait: self.waits.for_refusal(),
        });
        if let Some(earlier) = &on_earlier_copy {
            verdict.serving = seems_to_serve(earlier);
        }
        verdict
    }

    /// The verdict on the placement as a whole, unless its copies say all that there is to say. `replicas` are the
    /// template's, if they can be compared with the binding's.
    pub(super) fn verdict(&mut self, replicas: Option<i64>) -> Option<Verdict> {
        let is_idle = self.wants_no_cluster();
        if !is_idle && let Some(trouble) = self.scheduling_trouble() {
            return Some(self.timed(trouble));
        }
        if let Some(message) = self.pending(replicas) {
            let stored = self.stored_placement().filter(|stored| stored.state == State::Progressing);
            let since = stored.and_then(|stored| stored.since);
            let verdict = Verdict::new(State::Progressing, NOT_PLACED, &message);
            return Some(Verdict { serving: self.copies_serve(), since, ..verdict });
        }
        is_idle.then(|| Verdict::new(State::Healthy, "NoReplicas", "it wants no replica"))
    }

    fn stored_placement(&self) -> Option<Verdict> {
        self.stored.as_ref()?.placement.clone()
    }

    /// Whether the template is in no cluster because it wants no replica.
    fn wants_no_cluster(&self) -> bool {
        let binding = self.binding;
        let scheduling = &binding.scheduling;
        if scheduling.replicas != 0 || !binding.clusters.is_empty() || binding.evictions().next().is_some() {
            return false;
        }
        // A binding also has no replicas if its kind has none. The scheduler never agrees to put such a kind nowhere.
        let kind = &binding.template.kind;
        match scheduling.refusal {
            None => scheduling.has_succeeded && scheduling.is_current,
            Some(_) => kind.group() == "apps" && kind.name() != "DaemonSet",
        }
    }

    /// That the template has lost all its clusters, or that the scheduler refuses it.
    fn scheduling_trouble(&self) -> Option<Trouble> {
        let scheduling = &self.binding.scheduling;
        let refusal = scheduling.refusal.as_ref();
        let stored = self.stored_placement();
        let reported_since = refusal.and_then(|refusal| refusal.last_transition_time);
        if self.binding.clusters.is_empty() && scheduling.has_succeeded {
            let why = refusal.map(|refusal| format!(": {}", refusal.message)).unwrap_or_default();
            let verdict = Verdict::new(State::Progressing, NO_CLUSTER, &format!("it is in no cluster{why}"));
            return Some(Trouble { verdict, stored, reported_since, wait: self.waits.for_error() });
        }
        let message = format!("the scheduler cannot place it: {}", refusal?.message);
        let verdict = Verdict::new(State::Progressing, NOT_SCHEDULED, &message);
        Some(Trouble { verdict, stored, reported_since, wait: self.waits.for_refusal() })
    }

    /// What Karmada has yet to do before the Works are where the template asks.
    fn pending(&self, replicas: Option<i64>) -> Option<String> {
        let scheduling = &self.binding.scheduling;
        if self.karmada_counts_replicas() && replicas.is_some_and(|replicas| replicas != scheduling.replicas) {
            return Some("Karmada has yet to take up the template's replicas".into());
        }
        if !scheduling.is_current && scheduling.refusal.is_none() {
            return Some("the scheduler has yet to see the change".into());
        }
        let stray = self.works.iter().find(|work| !self.binding.may_have_work_in(&work.cluster))?;
        Some(format!("Karmada has yet to remove the copy in {}", stray.cluster))
    }

    /// No replicas may also mean that Karmada counts none: v1.10 does not for a `ReplicaSet`, nor any for a dependency.
    fn karmada_counts_replicas(&self) -> bool {
        let binding = self.binding;
        let kind = &binding.template.kind;
        let zero_is_a_count = binding.scheduling.has_placement && kind.group() == "apps" && kind.name() != "ReplicaSet";
        has_builtin_replicas(kind)
            && (binding.scheduling.replicas > 0 || binding.clusters.is_empty() || zero_is_a_count)
    }

    /// The verdict on a trouble, which is Degraded once its wait is over.
    ///
    /// The wait runs from the later of two times: Karmada's, which an agent's clock may have set, and Vitals' own.
    fn timed(&mut self, trouble: Trouble) -> Verdict {
        let stored = trouble.stored.filter(|stored| stored.state <= State::Progressing && !is_pending(stored));
        let stored_since = stored.as_ref().and_then(|stored| stored.since);
        let seen_since = stored_since.or(self.is_recorded.then_some(self.now));
        let since = seen_since.max(trouble.reported_since).unwrap_or(self.now);
        let left = trouble.wait.saturating_sub(self.now.duration_since(since).try_into().unwrap_or_default());

        let stored_state = stored.map(|stored| stored.state);
        let state = if stored_state == Some(State::Degraded) || left.is_zero() {
            State::Degraded
        } else {
            self.next_deadline = earliest(self.next_deadline, Some(left));
            State::Progressing
        };
        let since = if stored_state == Some(state) { stored_since } else { None };
        Verdict { state, serving: self.copies_serve(), since, ..trouble.verdict }
    }

    /// Whether there are copies, and each serves.
    fn copies_serve(&self) -> bool {
        let is_placed = |work: &&&Work| self.binding.clusters.iter().any(|cluster| **cluster == *work.cluster);
        let verdicts: Vec<_> = self.works.iter().filter(is_placed).filter_map(|work| work.verdict()).collect();
        !verdicts.is_empty() && verdicts.iter().all(seems_to_serve)
    }
}

/// A copy with no signal is given the benefit of the doubt.
fn seems_to_serve(verdict: &Verdict) -> bool {
    verdict.serving || verdict.state == State::Unknown
}
