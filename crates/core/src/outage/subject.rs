//! One member object, with its rule's verdict and as much of it as the waits need.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{
    Assessment, History, Id, PodRead, Query, Reach, Waits,
    cron_job::{CronJob, is_cron_job},
    inquiry::{Clock, Inquiry},
    job::{self, Job},
    other::{self, Autoscaler},
    workload::{Workload, is_workload},
};
use crate::{Kind, State, Verdict, json::digest_of, schema::is_typed, text::fingerprint};

/// A copy, as it was when its rule last ran. It is small, so time can pass without the object being read again.
#[derive(Debug)]
pub struct Subject {
    ruled: Verdict,
    id: Id,
    named: Id,
    namespace: Arc<str>,
    /// The digests that its [`History`] must have.
    object: String,
    spec: String,
    shape: Shape,
    /// Of Kubernetes' own kinds, most have no pods.
    may_own_pods: bool,
}

#[derive(Debug)]
enum Shape {
    Workload(Workload),
    Job(Job),
    CronJob(CronJob),
    Autoscaler(Autoscaler),
    Other { serves: bool },
}

impl Subject {
    /// The `object` of this `kind`, of which its rule says `ruled`.
    pub fn new(kind: &Kind, object: &Value, ruled: Verdict) -> Self {
        let metadata = &object["metadata"];
        let uid = text(&metadata["uid"]);
        let namespace = text(&metadata["namespace"]);
        let name = text(&metadata["name"]);
        let shape = Shape::of(kind, object, &ruled);
        let spec = match shape {
            Shape::Workload(_) => fingerprint(&object["spec"]["template"].to_string()),
            Shape::Other { .. } => metadata["generation"].to_string(),
            _ => String::new(),
        };
        Self {
            ruled,
            id: Id::new(uid, namespace, kind.name(), name),
            named: Id::named(namespace, kind.name(), name),
            namespace: namespace.into(),
            object: fingerprint(uid),
            spec,
            shape,
            may_own_pods: !is_typed(kind) || matches!(kind.group(), "apps" | "batch"),
        }
    }

    /// What its rule says.
    pub fn ruled(&self) -> &Verdict {
        &self.ruled
    }

    /// Whether pods or Events could change its verdict.
    pub fn depends_on_surroundings(&self) -> bool {
        self.ruled.state < State::Suspended || !matches!(self.shape, Shape::Other { .. })
    }

    /// What of a `stored` history is about this object and its spec. A fix starts afresh.
    pub fn history(&self, stored: History) -> History {
        let fresh = History { object: self.object.clone(), spec: self.spec.clone(), ..History::default() };
        if stored.object != self.object {
            fresh
        } else if stored.spec != self.spec {
            let timed_out_before = stored.timed_out.or(stored.timed_out_before);
            History { healthy_pods: stored.healthy_pods, timed_out_before, ..fresh }
        } else {
            stored
        }
    }

    /// What there is to read of its pods.
    pub fn query(&self, history: &History, waits: Waits) -> Query {
        let ruled = &self.ruled;
        let mut delay = Duration::ZERO;
        let (reach, is_needed) = match &self.shape {
            Shape::Workload(workload) => (workload.reach, workload.needs_pods(ruled, history)),
            Shape::Job(job) => (Reach::Pods, job.needs_pods(ruled, history)),
            Shape::CronJob(cron_job) => {
                if !cron_job.is_in_doubt(history) {
                    delay = waits.for_error() / 4;
                }
                (Reach::Jobs, cron_job.needs_jobs(ruled, history))
            }
            Shape::Autoscaler(_) => (Reach::Events, ruled.state < State::Unknown),
            Shape::Other { .. } => {
                // At cluster scope, its pods may be in any namespace, which is too much to read for want of a signal.
                let lacks_signal = ruled.state == State::Unknown && !ruled.by_user_rule && !self.namespace.is_empty();
                let reach = if self.may_own_pods { Reach::AnyOwner } else { Reach::Events };
                (reach, ruled.state < State::Unknown || lacks_signal)
            }
        };
        let namespace = self.namespace.clone();
        let misses_a_run = history.missed_run.is_some();
        let spec = digest_of(&self.spec);
        Query { id: self.id, namespace, reach, is_needed, delay, named: self.named, spec, misses_a_run }
    }

    /// The pause before its pods are read again, when it has been in `state` for as long as `age`.
    pub fn pause(&self, state: State, age: Duration, waits: Waits) -> Duration {
        let shortest = waits.shortest_pause();
        match self.shape {
            // Its pods decide nothing, and it may stay as it is for good.
            Shape::Other { .. } | Shape::Autoscaler(_) => (age * 2).clamp(shortest * 3, waits.rarest_pause()),
            _ if state == State::Degraded => (age / 2).clamp(shortest, waits.longest_pause()),
            _ => (age / 4).clamp(shortest, waits.watchful_pause()),
        }
    }

    /// Its verdict at the time `now`. Events from well before `unsound_since` are left over from other trouble.
    pub fn assess(
        &self,
        mut history: History,
        unsound_since: Option<Timestamp>,
        evidence: &PodRead,
        waits: Waits,
        now: Timestamp,
    ) -> Assessment {
        history.reopen_unless_under(waits);
        let mut surroundings = None;
        match evidence {
            PodRead::None => {}
            PodRead::Failed(why) => history.unread = Some(*why),
            PodRead::Found(found) | PodRead::Late(found) => {
                history.unread = None;
                surroundings = Some(&**found);
            }
        }
        let ends_waits = !matches!(evidence, PodRead::Late(_));
        let clock = Clock { ends_waits, now, member: surroundings.and_then(|found| found.clock), next_deadline: None };
        let mut inquiry = Inquiry { ruled: &self.ruled, history, surroundings, waits, clock, unsound_since };
        let verdict = match &self.shape {
            Shape::Workload(workload) => workload.assess(&mut inquiry),
            Shape::Job(job) => job.assess(&mut inquiry),
            Shape::CronJob(cron_job) => cron_job.assess(&mut inquiry),
            Shape::Autoscaler(autoscaler) => autoscaler.assess(&mut inquiry),
            Shape::Other { serves } => other::assess(&mut inquiry, *serves),
        };
        inquiry.history.note_ended_under(waits);
        Assessment { verdict, history: inquiry.history, next_deadline: inquiry.clock.next_deadline }
    }
}

impl Shape {
    fn of(kind: &Kind, object: &Value, ruled: &Verdict) -> Self {
        let shape = match (kind.group(), kind.name()) {
            _ if is_workload(kind) => Self::Workload(Workload::of(kind, object)),
            ("batch", "Job") => Self::Job(Job::of(&job::Stored::deserialize(object).unwrap_or_default())),
            _ if is_cron_job(kind) => Self::CronJob(CronJob::of(object)),
            ("autoscaling", "HorizontalPodAutoscaler") => Self::Autoscaler(Autoscaler::of(object)),
            _ => Self::Other { serves: other::says_it_serves(object) },
        };
        if !ruled.by_user_rule {
            return shape;
        }
        // A user's rule is taken at its word. A workload's history is kept up for when that rule leaves it open.
        let serves = match shape {
            Self::Workload(_) if ruled.state >= State::Suspended => return shape,
            Self::Workload(workload) => workload.has_enough(workload.available(), &History::default()),
            Self::Job(job) => job.serves(),
            Self::CronJob(_) => false,
            Self::Autoscaler(autoscaler) => autoscaler.serves(),
            Self::Other { serves } => serves,
        };
        Self::Other { serves }
    }
}

/// A count, which Kubernetes leaves out at zero.
pub(super) fn count(value: &Value) -> i64 {
    value.as_i64().unwrap_or(0).max(0)
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn time(value: &Value) -> Option<Timestamp> {
    value.as_str()?.parse().ok()
}
