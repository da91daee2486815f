//! Kubernetes' kinds that keep pods running. Their Works carry only counts, so the conditions come from the verdicts.

use serde_json::{Map, Value, json};
use vitals_core::{Kind, State};

use super::{Merging, generation::Generations, members::Members, times};
use crate::{Call, convention::generation::OBSERVED};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Workload {
    Deployment,
    ReplicaSet,
    StatefulSet,
    DaemonSet,
}

/// Each count that the API server holds to another, after that other.
const BOUNDS: &[(&str, &str)] = &[
    ("updatedReplicas", "replicas"),
    ("currentReplicas", "replicas"),
    ("readyReplicas", "replicas"),
    ("availableReplicas", "readyReplicas"),
];

impl Workload {
    pub(super) fn of(kind: &Kind) -> Option<Self> {
        match (kind.api_version(), kind.name()) {
            ("apps/v1", "Deployment") => Some(Self::Deployment),
            ("apps/v1", "ReplicaSet") => Some(Self::ReplicaSet),
            ("apps/v1", "StatefulSet") => Some(Self::StatefulSet),
            ("apps/v1", "DaemonSet") => Some(Self::DaemonSet),
            _ => None,
        }
    }

    /// The counts that the API server writes even when zero, and those that it leaves out then.
    fn counts(self) -> (&'static [&'static str], &'static [&'static str]) {
        match self {
            Self::Deployment => {
                (&[], &["replicas", "updatedReplicas", "readyReplicas", "availableReplicas", "unavailableReplicas"])
            }
            Self::ReplicaSet => (&["replicas"], &["readyReplicas", "availableReplicas"]),
            Self::StatefulSet => {
                (&["replicas", "availableReplicas"], &["readyReplicas", "currentReplicas", "updatedReplicas"])
            }
            Self::DaemonSet => (
                &["currentNumberScheduled", "desiredNumberScheduled", "numberMisscheduled", "numberReady"],
                &["updatedNumberScheduled", "numberAvailable", "numberUnavailable"],
            ),
        }
    }

    pub(super) fn merge(self, merging: &Merging, call: &Call) -> Value {
        let (template, members) = (merging.template, Members::of(merging, &call.placement_state, true));
        let counts = self.counted(&members, merging.divided);
        let count = |field: &str| counts.get(field).and_then(Value::as_i64).unwrap_or(0);
        let wanted = template["spec"]["replicas"].as_i64().unwrap_or(1);
        let conditions = self.conditions(&members);
        // These readers go by counts alone, unless a condition tells them of a failure.
        let fails_aloud = members.has_failed() && matches!(self, Self::Deployment | Self::ReplicaSet);
        let misleads = !members.is_sound() && !fails_aloud && self.looks_finished(&template["spec"], wanted, count);

        let mut status = template["status"].as_object().cloned().unwrap_or_default();
        if !merging.beside_karmada {
            // The API server does not let this one fall.
            status.retain(|field, _| field == "collisionCount");
            status.extend(counts);
            let observed = Generations::of(template, &members).map(|g| if misleads { g.behind } else { g.observed });
            status.extend(observed.filter(|observed| *observed > 0).map(|n| (OBSERVED.to_owned(), n.into())));
        }
        if !conditions.is_empty() {
            status.insert("conditions".to_owned(), conditions.into());
        }
        status.into()
    }

    fn counted(self, members: &Members, divided: bool) -> Map<String, Value> {
        let (required, optional) = self.counts();
        let read = |status: &Value, field: &str| status[field].as_i64().unwrap_or(0).clamp(0, i32::MAX.into());
        // Of copies in the worst state, the one that serves least; one that was asked for no pods says least of all.
        let candidates = members.all.iter().filter(|member| members.worst().is_some_and(|w| w.state == member.state));
        let least = candidates.map(|member| member.status).min_by_key(|status| {
            let unasked = members.is_sound() && read(status, "replicas") == 0;
            (members.misfit(status), unasked, read(status, "availableReplicas"), read(status, "updatedReplicas"))
        });
        let total = |field: &str| {
            if divided || self == Self::DaemonSet {
                members.all.iter().map(|member| read(member.status, field)).sum::<i64>().min(i32::MAX.into())
            } else {
                least.map_or(0, |status| read(status, field))
            }
        };
        let mut counts: Map<_, _> =
            required.iter().chain(optional).map(|f| ((*f).to_owned(), total(f).into())).collect();
        // An override can make copies larger than the spec, and kstatus would wait for the excess to end.
        if let Some(wanted) = members.wanted.filter(|_| members.state == State::Healthy) {
            for count in counts.values_mut().filter(|count| count.as_i64() > Some(wanted)) {
                *count = wanted.into();
            }
        }
        for (field, bound) in BOUNDS {
            let bound = counts.get(*bound).and_then(Value::as_i64);
            if let Some(count) = counts.get_mut(*field).filter(|count| count.as_i64() > bound) {
                *count = bound.into();
            }
        }
        if self == Self::ReplicaSet {
            // No Work carries it. A pod that a ReplicaSet made has all its labels.
            counts.extend(counts.get("replicas").cloned().map(|all| ("fullyLabeledReplicas".to_owned(), all)));
        }
        counts.retain(|field, count| *count != 0 || required.contains(&field.as_str()));
        counts
    }

    /// Whether `kubectl rollout status` or Argo CD could take these counts for a finished rollout.
    fn looks_finished(self, spec: &Value, wanted: i64, count: impl Fn(&str) -> i64) -> bool {
        match self {
            Self::Deployment => {
                let updated = count("updatedReplicas");
                updated >= wanted && count("replicas") <= updated && count("availableReplicas") >= updated
            }
            Self::ReplicaSet => count("availableReplicas") >= wanted,
            Self::StatefulSet => {
                let held = spec["updateStrategy"]["rollingUpdate"]["partition"].as_i64().unwrap_or(wanted);
                count("readyReplicas") >= wanted && count("updatedReplicas") >= wanted.saturating_sub(held)
            }
            Self::DaemonSet => {
                let rolls = spec["updateStrategy"]["type"] != "OnDelete";
                !rolls
                    || count("updatedNumberScheduled").min(count("numberAvailable")) >= count("desiredNumberScheduled")
            }
        }
    }

    fn conditions(self, members: &Members) -> Vec<Value> {
        let state = members.state;
        match self {
            Self::Deployment => {
                let progressing = match state {
                    State::Healthy => ("True", "NewReplicaSetAvailable"),
                    State::Suspended => ("Unknown", "DeploymentPaused"),
                    State::Unknown => ("Unknown", state.name()),
                    // The only failure that its readers know.
                    _ if members.has_failed() => ("False", "ProgressDeadlineExceeded"),
                    _ => ("True", "ReplicaSetUpdated"),
                };
                let announce = |(name, (status, reason))| {
                    let mut condition = members.condition(name, status, reason);
                    condition["lastUpdateTime"] = json!(times::UNDATED);
                    condition
                };
                [("Available", availability(members)), ("Progressing", progressing)].map(announce).into()
            }
            Self::ReplicaSet if members.has_failed() => vec![members.condition("ReplicaFailure", "True", state.name())],
            _ => members.reconciling().into_iter().collect(),
        }
    }
}

/// The status and reason of a Deployment's `Available`. As in one cluster, a rollout does not end it.
fn availability(members: &Members) -> (&'static str, &'static str) {
    let not_serving: Vec<_> =
        members.all.iter().map(|member| member.verdict).filter(|verdict| !verdict.serving).collect();
    if (members.all.is_empty() && !members.is_sound())
        || not_serving.iter().any(|verdict| verdict.state != State::Unknown)
    {
        ("False", "MinimumReplicasUnavailable")
    } else if not_serving.is_empty() {
        ("True", "MinimumReplicasAvailable")
    } else {
        ("Unknown", State::Unknown.name())
    }
}
