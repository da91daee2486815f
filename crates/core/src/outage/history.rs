//! What has been seen of one copy over time.
//!
//! The copy's Work stores this as JSON, so fields may be added to the types here and never renamed.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{OutageCause, Waits, counts::Counts};
use crate::State;

/// The waits that are running for one copy, and the causes that are known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct History {
    /// A digest of the member object's UID.
    pub(super) object: String,
    /// For a workload, a digest of its pod template. For a kind with no assessment of its own, its generation.
    pub(super) spec: String,
    /// Whether the copy has been Healthy with this spec.
    pub(crate) was_healthy: bool,
    /// The most pods that the copy has had available since it was last Healthy, with any spec.
    pub(super) healthy_pods: Option<i64>,
    /// A container crashes.
    pub(super) crash: Option<CrashLoop>,
    /// A pod cannot pull its image, or cannot be configured.
    pub(super) stuck: Option<TimedSign>,
    /// A pod cannot be scheduled.
    pub(super) unschedulable: Option<TimedSign>,
    /// Pods cannot be created.
    pub(super) uncreated: Option<TimedSign>,
    /// No pod is available.
    pub(super) no_pod: Option<Wait>,
    /// The copy makes no progress.
    pub(super) stalled: Option<Wait>,
    /// An autoscaler lacks its metrics or its target.
    pub(super) no_metrics: Option<Wait>,
    /// A workload's counts when it was last seen, or when it stalled.
    pub(super) counts: Option<Counts>,
    /// When a Deployment's controller last said that its deadline had passed.
    pub(super) timed_out: Option<String>,
    /// When the controller said so of an earlier spec. It may leave that condition in place for a while.
    pub(super) timed_out_before: Option<String>,
    /// How many of an idle Job's pods had ended. One more shows that the Job is retrying.
    pub(super) ended_pods: Option<i64>,
    pub(super) failed_run: Option<FailedRun>,
    pub(super) missed_run: Option<MissedRun>,
    /// When the active run began, of a `CronJob` that replaces its runs.
    pub(super) run_started: Option<Timestamp>,
    /// A `CronJob`'s last success. A later one ends all that is noted here.
    pub(super) last_success: Option<Timestamp>,
    /// If any wait is over, [`Waits::suffix`] of the settings under which it ended.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) ended_under: String,
    /// A cause that explains the copy's state, and does not decide it.
    pub(super) hint: Option<OutageCause>,
    /// Why the copy's pods could not be read the last time.
    pub(super) unread: Option<Unread>,
    /// A digest of what the member's admission changed when the member last took up the Work. `currency` makes it and
    /// reads it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) mutations: String,
}

/// The time that a sign has lasted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Wait {
    pub(super) since: Timestamp,
    /// Once a wait is over, it stays so for as long as the sign lasts.
    pub(super) over: bool,
}

impl Wait {
    /// The state that the sign gives its copy.
    pub(super) fn state(self) -> State {
        if self.over { State::Degraded } else { State::Progressing }
    }
}

/// A sign that names its cause, with its wait.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct TimedSign {
    pub(super) wait: Wait,
    pub(super) cause: OutageCause,
    /// A digest of the name of the pod that is timed; empty if the sign is not a pod's.
    #[serde(default)]
    pub(super) pod: String,
}

/// The crashes of a copy's containers, from the first until they have stayed up for long enough.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct CrashLoop {
    pub(super) wait: Wait,
    pub(super) cause: OutageCause,
    /// Whether a container has crashed more than once. One crash is no loop.
    pub(super) repeated: bool,
    /// Set while no container is down.
    pub(super) calm: Option<Calm>,
    /// Whether the copy has stopped serving, and has not yet served again for long enough.
    pub(super) dipped: bool,
    /// Since when the copy has had enough pods again, after such a dip.
    pub(super) enough_since: Option<Timestamp>,
}

/// A spell in which no container is down.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Calm {
    pub(super) since: Timestamp,
    /// The pods' restarts, if they could be read. More of them show a crash that no read saw.
    pub(super) restarts: Option<i64>,
}

/// The Job that makes a `CronJob` Degraded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FailedRun {
    pub(super) cause: OutageCause,
    /// A digest of the Job's name; empty if the Job was not seen.
    pub(super) job: String,
}

/// A run of a `CronJob` that is overdue, and has no Job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MissedRun {
    /// When the last run that had a Job was due.
    pub(super) last_start: Option<Timestamp>,
    /// Set once an Event has said that the Job is refused.
    pub(super) refusal: Option<TimedSign>,
}

/// Why a member's pods could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unread {
    /// The member does not allow it.
    Forbidden,
    /// The member gave an error, or no answer.
    Unanswered,
}

/// The cause of a sign that is being timed.
struct TimedCause<'a> {
    cause: &'a OutageCause,
    has_lasted: bool,
}

impl History {
    /// Reads what [`Self::text`] gave. A damaged text starts the waits afresh.
    pub(crate) fn parse(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }

    /// The history as it is stored, without the fields that are null or false. `None` if there is nothing to keep.
    pub(crate) fn text(&self) -> Option<String> {
        if self.is_blank() {
            return None;
        }
        let mut json = serde_json::to_value(self).ok()?;
        json.as_object_mut()?.retain(|_, value| !value.is_null() && *value != false);
        Some(json.to_string())
    }

    /// The history of the same object and spec, with nothing seen.
    pub(super) fn blank(&self) -> Self {
        Self { object: self.object.clone(), spec: self.spec.clone(), ..Self::default() }
    }

    pub(super) fn is_blank(&self) -> bool {
        *self == self.blank()
    }

    /// Forgets all that has been seen.
    pub(super) fn clear(&mut self) {
        *self = self.blank();
    }

    /// Reopens the waits that are over, if they ended under other settings than these.
    pub(super) fn reopen_waits_unless_ended_under(&mut self, settings: Waits) {
        if self.ended_under != settings.suffix() {
            for wait in self.waits_mut() {
                wait.over = false;
            }
        }
    }

    /// Notes the settings under which any wait has ended.
    pub(super) fn note_ended_under(&mut self, settings: Waits) {
        let has_ended = self.waits_mut().any(|wait| wait.over);
        self.ended_under = if has_ended { settings.suffix() } else { String::new() };
    }

    /// Every wait that has begun.
    fn waits_mut(&mut self) -> impl Iterator<Item = &mut Wait> {
        let refusal = self.missed_run.as_mut().and_then(|run| run.refusal.as_mut());
        let waits = [
            self.crash.as_mut().map(|crash| &mut crash.wait),
            self.stuck.as_mut().map(|sign| &mut sign.wait),
            self.unschedulable.as_mut().map(|sign| &mut sign.wait),
            self.uncreated.as_mut().map(|sign| &mut sign.wait),
            refusal.map(|sign| &mut sign.wait),
            self.no_pod.as_mut(),
            self.stalled.as_mut(),
            self.no_metrics.as_mut(),
        ];
        waits.into_iter().flatten()
    }

    /// Whether any wait has begun that can end in a failure of the copy's pods or Jobs.
    pub(crate) fn is_waiting(&self) -> bool {
        let is_refused = self.missed_run.as_ref().is_some_and(|run| run.refusal.is_some());
        self.has_timed_cause() || self.no_pod.is_some() || self.stalled.is_some() || is_refused
    }

    /// Whether a Deployment's controller says that the deadline for this spec has passed.
    pub(super) fn has_timed_out(&self) -> bool {
        self.timed_out.is_some() && self.timed_out != self.timed_out_before
    }

    /// Whether the copy has made no progress for too long.
    pub(super) fn has_stalled(&self) -> bool {
        self.stalled.is_some_and(|wait| wait.over)
    }

    /// Whether the copy has had no pod available for too long.
    pub(super) fn has_lost_all_pods(&self) -> bool {
        self.no_pod.is_some_and(|wait| wait.over)
    }

    /// The crash loop, if a container has crashed more than once.
    pub(super) fn repeated_crash(&self) -> Option<&CrashLoop> {
        self.crash.as_ref().filter(|crash| crash.repeated)
    }

    /// Whether a sign that names its cause is being timed.
    pub(super) fn has_timed_cause(&self) -> bool {
        self.timed_causes().next().is_some()
    }

    /// The cause of a sign that has lasted long enough to be a failure.
    pub(super) fn failure(&self) -> Option<&OutageCause> {
        self.timed_causes().find(|timed| timed.has_lasted).map(|timed| timed.cause)
    }

    /// The best cause that is known: that of a failure, else that of a sign, else the hint.
    pub(super) fn cause(&self) -> Option<&OutageCause> {
        let of_sign = self.timed_causes().next().map(|timed| timed.cause);
        self.failure().or(of_sign).or(self.hint.as_ref())
    }

    /// The most specific cause is first. A single crash counts only while its container is down.
    fn timed_causes(&self) -> impl Iterator<Item = TimedCause<'_>> {
        let crash = self.crash.iter().filter(|crash| crash.repeated || crash.calm.is_none());
        let crash = crash.map(|crash| TimedCause { cause: &crash.cause, has_lasted: crash.wait.over });
        let others = [&self.stuck, &self.uncreated, &self.unschedulable].into_iter().flatten();
        crash.chain(others.map(|sign| TimedCause { cause: &sign.cause, has_lasted: sign.wait.over }))
    }
}
