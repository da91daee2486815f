//! One member object under assessment. This is the way in: it tells what to read of the pods, and gives the verdict.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::{
    History, Id, PodRead, Query, Reach, Waits,
    assess::{self, autoscaler::Autoscaler, cron_job::CronJob, inquiry::Inquiry},
    clock::Clock,
    field,
    job::{Job, JobJson},
    workload::{Workload, is_workload},
};
use crate::{Kind, State, Verdict, json::digest_of, schema::is_typed, text::fingerprint};

/// A copy, as it was when its rule last ran. It is small, so time can pass without the object being read again.
#[derive(Debug)]
pub struct Subject {
    /// What the kind's rule says.
    ruled: Verdict,
    id: Id,
    id_by_name: Id,
    namespace: Arc<str>,
    /// What a [`History`] has as its `object` if it is about this copy.
    uid_digest: String,
    /// What a [`History`] has as its `spec` if it is about this copy's current spec.
    spec_version: String,
    details: Details,
    /// False for most of Kubernetes' own kinds, which are known to have no pods.
    may_own_pods: bool,
}

/// What is read of the copy, by the assessment that it gets.
#[derive(Debug)]
enum Details {
    Workload(Workload),
    Job(Job),
    CronJob(CronJob),
    Autoscaler(Autoscaler),
    Other { serves: bool },
}

/// What pods and time make of a rule's verdict.
#[derive(Debug)]
pub struct Assessment {
    /// The verdict, with its cause and whether the copy serves.
    pub verdict: Verdict,
    /// What to store for the next assessment.
    pub(crate) history: History,
    /// How soon a wait ends.
    pub(crate) next_deadline: Option<Duration>,
}

impl Subject {
    /// The `object` of this `kind`, of which its rule says `ruled`.
    pub(crate) fn new(kind: &Kind, object: &Value, ruled: Verdict) -> Self {
        let metadata = &object["metadata"];
        let uid = field::text(&metadata["uid"]);
        let namespace = field::text(&metadata["namespace"]);
        let name = field::text(&metadata["name"]);
        let mut details = Details::of(kind, object);
        if ruled.by_user_rule {
            details = details.under_users_rule(ruled.state);
        }
        let spec_version = match details {
            Details::Workload(_) => fingerprint(&object["spec"]["template"].to_string()),
            Details::Other { .. } => metadata["generation"].to_string(),
            Details::Job(_) | Details::CronJob(_) | Details::Autoscaler(_) => String::new(),
        };
        Self {
            ruled,
            id: Id::new(uid, namespace, kind.name(), name),
            id_by_name: Id::by_name(namespace, kind.name(), name),
            namespace: namespace.into(),
            uid_digest: fingerprint(uid),
            spec_version,
            details,
            may_own_pods: !is_typed(kind) || matches!(kind.group(), "apps" | "batch"),
        }
    }

    /// What the kind's rule says.
    pub(crate) fn ruled(&self) -> &Verdict {
        &self.ruled
    }

    /// Whether pods or Events could change the copy's verdict.
    pub fn depends_on_surroundings(&self) -> bool {
        !self.ruled.state.is_sound() || !matches!(self.details, Details::Other { .. })
    }

    /// As much of a `stored` history as is about this object and its spec. An edit may be a fix, so its waits start
    /// afresh.
    pub fn history(&self, stored: History) -> History {
        let blank = History { object: self.uid_digest.clone(), spec: self.spec_version.clone(), ..History::default() };
        if stored.object != self.uid_digest {
            blank
        } else if stored.spec != self.spec_version {
            let timed_out_before = stored.timed_out.or(stored.timed_out_before);
            History { healthy_pods: stored.healthy_pods, timed_out_before, ..blank }
        } else {
            stored
        }
    }

    /// What there is to read of the copy's pods and Events.
    pub fn query(&self, history: &History, waits: Waits) -> Query {
        let delay = match &self.details {
            // A run that has just begun has no pod to look at yet.
            Details::CronJob(cron_job) if !cron_job.is_in_doubt(history) => waits.for_error() / 4,
            _ => Duration::ZERO,
        };
        Query {
            id: self.id,
            namespace: self.namespace.clone(),
            reach: self.reach(),
            is_needed: self.needs_read(history),
            delay,
            spec: digest_of(&self.spec_version),
            id_by_name: self.id_by_name,
            misses_a_run: history.missed_run.is_some(),
        }
    }

    fn reach(&self) -> Reach {
        match &self.details {
            Details::Workload(workload) => workload.reach,
            Details::Job(_) => Reach::Pods,
            Details::CronJob(_) => Reach::Jobs,
            Details::Other { .. } if self.may_own_pods => Reach::AnyOwner,
            Details::Other { .. } | Details::Autoscaler(_) => Reach::Events,
        }
    }

    fn needs_read(&self, history: &History) -> bool {
        let ruled = &self.ruled;
        let is_in_trouble = ruled.state.is_failure() || ruled.state == State::Progressing;
        match &self.details {
            Details::Workload(workload) => assess::workload::needs_pods(workload, ruled, history),
            Details::Job(job) => assess::job::needs_pods(job, ruled, history),
            Details::CronJob(cron_job) => cron_job.needs_jobs(ruled, history),
            Details::Autoscaler(_) => is_in_trouble,
            Details::Other { .. } => {
                let lacks_signal = ruled.state == State::Unknown && !ruled.by_user_rule;
                // At cluster scope the pods may be in any namespace, which is too much to read for want of a signal.
                is_in_trouble || (lacks_signal && !self.namespace.is_empty())
            }
        }
    }

    /// The pause before the copy's pods are read again, when it has been in `state` for as long as `age`.
    pub(crate) fn pause(&self, state: State, age: Duration, waits: Waits) -> Duration {
        let shortest = waits.shortest_pause();
        match self.details {
            // The pods of such a copy decide nothing, and it may stay as it is for good.
            Details::Other { .. } | Details::Autoscaler(_) => {
                (age * 2).clamp(shortest * 3, waits.longest_pause_for_cause())
            }
            _ if state == State::Degraded => (age / 2).clamp(shortest, waits.longest_pause_when_degraded()),
            _ => (age / 4).clamp(shortest, waits.longest_pause_when_undecided()),
        }
    }

    /// The copy's verdict at the time `now`. Events from well before `unsound_since` are left over from other trouble.
    pub fn assess(
        &self,
        mut history: History,
        unsound_since: Option<Timestamp>,
        pods: &PodRead,
        waits: Waits,
        now: Timestamp,
    ) -> Assessment {
        history.reopen_waits_unless_ended_under(waits);
        let mut surroundings = None;
        match pods {
            PodRead::None => {}
            PodRead::Failed(why) => history.unread = Some(*why),
            PodRead::Found(found) | PodRead::Late(found) => {
                history.unread = None;
                surroundings = Some(&**found);
            }
        }
        let clock = Clock {
            now,
            member_time: surroundings.and_then(|found| found.member_time),
            may_end_waits: !matches!(pods, PodRead::Late(_)),
            next_deadline: None,
        };
        let mut inquiry = Inquiry { ruled: &self.ruled, history, surroundings, waits, clock, unsound_since };
        let verdict = match &self.details {
            Details::Workload(workload) => assess::workload::assess(workload, &mut inquiry),
            Details::Job(job) => assess::job::assess(job, &mut inquiry),
            Details::CronJob(cron_job) => cron_job.assess(&mut inquiry),
            Details::Autoscaler(autoscaler) => autoscaler.assess(&mut inquiry),
            Details::Other { serves } => assess::other::assess(&mut inquiry, *serves),
        };
        inquiry.history.note_ended_under(waits);
        Assessment { verdict, history: inquiry.history, next_deadline: inquiry.clock.next_deadline }
    }
}

impl Details {
    fn of(kind: &Kind, object: &Value) -> Self {
        if is_workload(kind) {
            return Self::Workload(Workload::of(kind, object));
        }
        match (kind.group(), kind.name()) {
            ("batch", "Job") => Self::Job(Job::of(&JobJson::deserialize(object).unwrap_or_default())),
            ("batch", "CronJob") => Self::CronJob(CronJob::of(object)),
            ("autoscaling", "HorizontalPodAutoscaler") => Self::Autoscaler(Autoscaler::of(object)),
            _ => Self::Other { serves: assess::other::says_it_serves(object) },
        }
    }

    /// A user's rule that has given this `state` is taken at its word, so the copy is assessed like any other kind.
    fn under_users_rule(self, state: State) -> Self {
        let serves = match &self {
            // A sound workload keeps up its history, for when the user's rule leaves the state to Vitals' own.
            Self::Workload(_) if state.is_sound() => return self,
            Self::Workload(workload) => workload.has_enough(workload.counts.available, None),
            Self::Job(job) => job.serves(),
            Self::CronJob(_) => false,
            Self::Autoscaler(autoscaler) => autoscaler.serves,
            Self::Other { serves } => *serves,
        };
        Self::Other { serves }
    }
}
