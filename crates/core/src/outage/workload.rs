//! The kinds that keep a number of pods running.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{
    History, OutageCause, Pod, Reach, Surroundings, crash,
    history::{Counts, Trouble},
    inquiry::Inquiry,
    signs::{self, Timed},
    subject::{count, text},
};
use crate::{
    Kind, State, Verdict,
    condition::{ConditionView, Conditions},
};

const TIMED_OUT: &str = "ProgressDeadlineExceeded";
/// The conditions by which a workload says that it cannot create pods.
const CANNOT_CREATE: [&str; 3] = ["ReplicaFailure", "FailedScale", "FailedCreatePod"];

/// Whether objects of this kind keep a number of pods running, and are judged by those pods.
pub fn is_workload(kind: &Kind) -> bool {
    match kind.group() {
        "apps" => matches!(kind.name(), "Deployment" | "StatefulSet" | "DaemonSet" | "ReplicaSet"),
        "apps.kruise.io" => matches!(kind.name(), "CloneSet" | "StatefulSet" | "DaemonSet" | "UnitedDeployment"),
        _ => false,
    }
}

/// What is read of a workload.
#[derive(Debug)]
pub(super) struct Workload {
    pub(super) reach: Reach,
    counts: Counts,
    /// How many pods its update strategy may take away.
    max_unavailable: i64,
    /// Whether its status is about its spec as it is now.
    observed: bool,
    /// What marks the pods of its current revision.
    revision: Box<str>,
    /// A Deployment's word on its progress, which names its current `ReplicaSet`.
    progress: Box<str>,
    /// Whether a Deployment says that it has finished a rollout of this spec.
    rolled_out: bool,
    deadline: Option<Duration>,
    /// When a Deployment said that its deadline had passed.
    timed_out: Option<String>,
    cannot_create: Option<(OutageCause, Option<Timestamp>)>,
}

impl Workload {
    pub(super) fn of(kind: &Kind, object: &Value) -> Self {
        let spec = &object["spec"];
        let status = &object["status"];
        let annotations = &object["metadata"]["annotations"];
        let (wanted, existing, updated, available) = match kind.name() {
            "DaemonSet" => (
                &status["desiredNumberScheduled"],
                "currentNumberScheduled",
                "updatedNumberScheduled",
                "numberAvailable",
            ),
            "ReplicaSet" => (&spec["replicas"], "replicas", "replicas", "availableReplicas"),
            "UnitedDeployment" => (&spec["replicas"], "replicas", "updatedReplicas", "readyReplicas"),
            _ => (&spec["replicas"], "replicas", "updatedReplicas", "availableReplicas"),
        };
        let existing = count(&status[existing]);
        let updated = count(&status[updated]);
        let wanted = wanted.as_i64().unwrap_or(existing);
        let revisions = [
            &status["updateRevision"],
            &status["daemonSetHash"],
            &status["updateStatus"]["updatedRevision"],
            &annotations["deployment.kubernetes.io/revision"],
            &annotations["deprecated.daemonset.template.generation"],
        ];
        let conditions = Conditions::of(status);
        let progress = conditions.find("Progressing").unwrap_or(ConditionView::new(&Value::Null));
        let refusal = CANNOT_CREATE.iter().filter_map(|name| conditions.find(name)).find(|found| found.is_true());
        let cause_of = |refusal: ConditionView| OutageCause::quoting(refusal.reason_or_type(), refusal.message());
        Self {
            reach: match kind.name() {
                "Deployment" => Reach::ReplicaSets,
                "UnitedDeployment" => Reach::AnyOwner,
                _ => Reach::Pods,
            },
            counts: Counts {
                wanted,
                updated,
                outdated: (existing - updated).max(0),
                available: count(&status[available]),
            },
            max_unavailable: max_unavailable(kind, spec, wanted),
            observed: count(&status["observedGeneration"]) >= count(&object["metadata"]["generation"]),
            revision: revisions.into_iter().find_map(Value::as_str).unwrap_or_default().into(),
            progress: progress.message().into(),
            rolled_out: progress.reason() == "NewReplicaSetAvailable",
            deadline: spec["progressDeadlineSeconds"].as_u64().map(Duration::from_secs),
            timed_out: (progress.reason() == TIMED_OUT).then(|| progress.text("lastUpdateTime").to_owned()),
            cannot_create: refusal.map(|refusal| (cause_of(refusal), refusal.transition_time())),
        }
    }

    pub(super) fn needs_pods(&self, ruled: &Verdict, history: &History) -> bool {
        let keeps_crashing = history.crash.as_ref().is_some_and(|crash| crash.repeated);
        self.observed && (!self.looks_sound(ruled) || (keeps_crashing && !ruled.by_user_rule))
    }

    /// A paused rollout is no reason for pods to be missing.
    fn looks_sound(&self, ruled: &Verdict) -> bool {
        match ruled.state {
            State::Suspended => ruled.by_user_rule || self.counts.available >= self.counts.wanted,
            state => state == State::Healthy,
        }
    }

    /// Whether so many `available` pods are enough to serve.
    pub(super) fn has_enough(&self, available: i64, history: &History) -> bool {
        // A scale-up that stalls leaves it as able to serve as it was.
        let expected = history.healthy_pods.map_or(self.counts.wanted, |healthy| healthy.min(self.counts.wanted));
        let may_lack = (expected / 4).max(self.max_unavailable).max(1);
        self.counts.wanted == 0 || (available > 0 && expected.saturating_sub(available) <= may_lack)
    }

    pub(super) fn available(&self) -> i64 {
        self.counts.available
    }

    pub(super) fn assess(&self, inquiry: &mut Inquiry<'_>) -> Verdict {
        // Until the controller has seen the spec, nothing says which pods are current.
        let surroundings = inquiry.surroundings.filter(|_| self.observed);
        let pods = surroundings.map(|found| self.current_pods(found, inquiry.ruled));
        if let Some(pods) = &pods {
            crash::follow(inquiry, pods, crash::CRASHES);
            signs::follow(inquiry, pods, Timed::EachPod);
        }
        let verdict = if self.looks_sound(inquiry.ruled) {
            self.when_sound(inquiry, pods.is_some())
        } else {
            if let Some(surroundings) = surroundings {
                note_hint(inquiry, surroundings);
            }
            self.time_creation(inquiry);
            self.time_absence(inquiry, pods.as_deref());
            self.time_progress(inquiry, pods.as_deref());
            self.when_unsound(inquiry)
        };
        if let Some(most) = &mut inquiry.history.healthy_pods {
            *most = self.counts.available.min(self.counts.wanted).max(*most);
        }
        // Only a command that looks once finds any of these.
        let doubted = pods.iter().flatten().filter(|pod| pod.ready && crash::lately_up(inquiry, pod).is_some());
        let available = self.counts.available.saturating_sub(doubted.count().try_into().unwrap_or(i64::MAX));
        let enough = self.has_enough(available, &inquiry.history);
        let serving = crash::serves(inquiry, enough) || verdict.state == State::Healthy;
        Verdict { serving, ..verdict }
    }

    fn current_pods<'a>(&self, found: &'a Surroundings, ruled: &Verdict) -> Vec<&'a Pod> {
        // `OnDelete` or a partition keeps pods at an earlier revision on purpose. The rule then awaits no update.
        let awaits_no_update = matches!(ruled.reason.as_str(), Verdict::PODS_UNAVAILABLE | Verdict::AVAILABLE);
        let keeps_old_pods = awaits_no_update && self.counts.updated < self.counts.wanted;
        let is_current = |pod: &&Pod| {
            if keeps_old_pods || (self.counts.outdated == 0 && self.counts.updated > 0) {
                return true;
            }
            if self.reach != Reach::ReplicaSets {
                // A label has either the revision's whole name, or only the hash that it ends in.
                let names = |mark: &str| *self.revision == *mark || self.revision.ends_with(&format!("-{mark}"));
                return pod.revisions.iter().any(|mark| names(mark));
            }
            match found.revisions.iter().find(|(replica_set, _)| Some(*replica_set) == pod.owner) {
                Some((_, revision)) => *revision == self.revision,
                None => pod.revisions.iter().any(|replica_set| self.progress.contains(&format!("\"{replica_set}\""))),
            }
        };
        found.pods.iter().map(AsRef::as_ref).filter(is_current).collect()
    }

    /// Its counts are as they should be, so only a crash loop can still be going on.
    fn when_sound(&self, inquiry: &mut Inquiry<'_>, has_pods: bool) -> Verdict {
        if !has_pods {
            crash::calm_down(inquiry, None);
        }
        let before = std::mem::take(&mut inquiry.history);
        inquiry.history = History {
            was_healthy: before.was_healthy,
            healthy_pods: before.healthy_pods,
            crash: before.crash.clone().filter(|_| self.counts.wanted > 0),
            unread: before.unread.filter(|_| before.crash.is_some()),
            ..before.afresh()
        };
        match inquiry.history.crash.as_ref().filter(|crash| crash.repeated && !inquiry.ruled.by_user_rule) {
            Some(crash) if crash.wait.over => inquiry.because(State::Degraded, &crash.cause),
            Some(crash) => inquiry.because(State::Progressing, &crash.cause),
            None => {
                if inquiry.ruled.state == State::Healthy {
                    inquiry.history.was_healthy = true;
                    inquiry.history.healthy_pods = Some(self.counts.wanted);
                }
                inquiry.ruled.clone()
            }
        }
    }

    fn when_unsound(&self, inquiry: &Inquiry<'_>) -> Verdict {
        let Inquiry { ruled, history, .. } = inquiry;
        let stalled = history.stalled.is_some_and(|wait| wait.over);
        let symptom = if history.no_pod.is_some_and(|wait| wait.over) {
            Some(OutageCause::new("NoPodAvailable", "no pod is available"))
        } else if stalled {
            let deadline = SignedDuration::try_from(self.deadline_under(inquiry)).unwrap_or(SignedDuration::MAX);
            Some(OutageCause::new(TIMED_OUT, &format!("it has made no progress for {deadline:#}")))
        } else if history.has_timed_out() {
            Some(OutageCause::new(TIMED_OUT, &self.progress))
        } else {
            None
        };
        // The rule takes two things for a failure at once that are timed here.
        let is_timed = self.timed_out.is_some() || self.cannot_create.is_some();
        let state = match ruled.state {
            _ if symptom.is_some() || history.failure().is_some() => State::Degraded,
            State::Degraded if is_timed => State::Progressing,
            state => state,
        };
        match (history.cause(), symptom) {
            (Some(cause), _) if state == State::Suspended => inquiry.adding(Some(cause)),
            (Some(cause), _) => inquiry.because(state, cause),
            (None, Some(symptom)) => inquiry.admitting(inquiry.because(state, &symptom)),
            (None, None) if state == ruled.state => inquiry.admitting(Verdict::clone(ruled)),
            (None, None) => inquiry.because(state, &OutageCause::new("Updating", "a new rollout has begun")),
        }
    }

    fn time_creation(&self, inquiry: &mut Inquiry<'_>) {
        if !self.observed {
            return;
        }
        let known = inquiry.history.uncreated.take();
        let Some((cause, reported)) = &self.cannot_create else { return };
        let mut wait = known.map_or_else(|| inquiry.clock.start_for_condition(*reported), |known| known.wait);
        inquiry.clock.run(&mut wait, inquiry.waits.for_error());
        inquiry.history.uncreated = Some(Trouble { wait, cause: cause.clone(), pod: String::new() });
    }

    /// Times how long a workload that has been Healthy with this spec has had no pod available.
    fn time_absence(&self, inquiry: &mut Inquiry<'_>, pods: Option<&[&Pod]>) {
        let history = &mut inquiry.history;
        let has_served = match history.healthy_pods {
            Some(pods) => history.was_healthy && pods > 0,
            None => self.rolled_out && self.observed,
        };
        if !has_served || self.counts.available > 0 || self.counts.wanted == 0 {
            history.no_pod = None;
            return;
        }
        let wait = history.no_pod.get_or_insert_with(|| inquiry.clock.start(last_change(pods)));
        inquiry.clock.run(wait, inquiry.waits.for_start());
        // A pod that is on its way gets the longer wait, and one with an error has a wait of its own.
        if pods.is_some_and(|pods| !pods.is_empty() && pods.iter().all(|pod| pod.has_lapsed)) {
            inquiry.clock.run(wait, inquiry.waits.for_error());
        }
    }

    fn time_progress(&self, inquiry: &mut Inquiry<'_>, pods: Option<&[&Pod]>) {
        let deadline = self.deadline_under(inquiry);
        let history = &mut inquiry.history;
        if self.observed {
            history.timed_out.clone_from(&self.timed_out);
        }
        let is_stalled = history.stalled.is_some_and(|wait| wait.over);
        let has_progressed = history.counts.is_some_and(|before| {
            if is_stalled { self.counts.have_recovered_from(before) } else { self.counts.have_moved_on_from(before) }
        });
        if has_progressed || !is_stalled {
            history.counts = Some(self.counts);
        }
        let is_resting =
            matches!(inquiry.ruled.state, State::Suspended | State::Unknown) || inquiry.ruled.reason == "Terminating";
        if has_progressed || is_resting {
            history.stalled = None;
        }
        if !is_resting {
            // A Deployment dates its own deadline better than its pods can.
            let reported = last_change(pods).filter(|_| self.progress.is_empty() || self.rolled_out);
            let wait = history.stalled.get_or_insert_with(|| inquiry.clock.start(reported));
            inquiry.clock.run(wait, deadline);
        }
    }

    fn deadline_under(&self, inquiry: &Inquiry<'_>) -> Duration {
        self.deadline.unwrap_or(inquiry.waits.for_progress())
    }
}

impl Counts {
    fn have_moved_on_from(self, before: Self) -> bool {
        self.available > before.available || self.updated > before.updated || self.outdated < before.outdated
    }

    /// Scaling alone must not end a failure.
    fn have_recovered_from(self, stalled: Self) -> bool {
        let lacks = |counts: Self| counts.wanted.saturating_sub(counts.available);
        (self.available > stalled.available && lacks(self) < lacks(stalled))
            || (self.outdated < stalled.outdated && self.wanted >= stalled.wanted)
    }
}

/// When one of these pods last stopped being Ready, or was created.
fn last_change(pods: Option<&[&Pod]>) -> Option<Timestamp> {
    pods?.iter().filter_map(|pod| pod.unready_since).max()
}

/// Notes a cause for when no pod of the current revision has one. Once the workload has failed, the last one stays.
fn note_hint(inquiry: &mut Inquiry<'_>, surroundings: &Surroundings) {
    let history = &inquiry.history;
    let has_failed =
        history.has_timed_out() || [history.no_pod, history.stalled].iter().flatten().any(|wait| wait.over);
    // A StatefulSet does not replace a broken pod with a corrected one by itself.
    let earlier = surroundings.pods.iter().find_map(|pod| pod.cause()).filter(|_| has_failed);
    let earlier = earlier.filter(|_| inquiry.history.troubles().next().is_none());
    let earlier = earlier
        .map(|cause| OutageCause::new(&cause.reason, &format!("in a pod of an earlier revision, {}", cause.message)));
    let found = inquiry.warning(surroundings).or(earlier);
    if found.is_some() || !has_failed {
        inquiry.history.hint = found;
    }
}

fn max_unavailable(kind: &Kind, spec: &Value, wanted: i64) -> i64 {
    let strategy = spec.get("strategy").unwrap_or(&spec["updateStrategy"]);
    let allowed = strategy["rollingUpdate"].get("maxUnavailable").unwrap_or(&strategy["maxUnavailable"]);
    let percent = text(allowed).strip_suffix('%').and_then(|percent| percent.parse::<i64>().ok());
    // A Deployment rounds down, and the others up.
    let rounding = if kind.name() == "Deployment" { 0 } else { 99 };
    percent.map_or(count(allowed), |percent| wanted.saturating_mul(percent).saturating_add(rounding) / 100)
}
