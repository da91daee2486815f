//! What has been seen of one copy over time. Its Work stores this, so fields may be added and never renamed.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{OutageCause, Waits};

/// The waits that are running for one copy, and the causes that are known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct History {
    /// A digest of the member object's UID.
    pub(super) object: String,
    /// A digest of its pod template; for another kind, its generation.
    pub(super) spec: String,
    /// Whether it has been Healthy with this spec.
    pub(super) was_healthy: bool,
    /// The most pods that it has had available since it was last Healthy, with any spec.
    pub(super) healthy_pods: Option<i64>,
    pub(super) crash: Option<CrashLoop>,
    /// A pod cannot pull its image, or cannot be configured.
    pub(super) stuck: Option<Trouble>,
    pub(super) unschedulable: Option<Trouble>,
    /// Pods cannot be created.
    pub(super) uncreated: Option<Trouble>,
    /// No pod is available.
    pub(super) no_pod: Option<Wait>,
    /// It makes no progress.
    pub(super) stalled: Option<Wait>,
    /// An autoscaler lacks its metrics.
    pub(super) no_metrics: Option<Wait>,
    /// Its counts when it was last seen, or when it stalled.
    pub(super) counts: Option<Counts>,
    /// When a Deployment's controller last said that its deadline had passed.
    pub(super) timed_out: Option<String>,
    /// The same, for an earlier spec. The controller may leave that condition in place for a while.
    pub(super) timed_out_before: Option<String>,
    /// How many of an idle Job's pods had ended. One more shows that it is retrying.
    pub(super) ended_pods: Option<i64>,
    pub(super) failed_run: Option<FailedRun>,
    pub(super) missed_run: Option<MissedRun>,
    /// When the active run began, of a `CronJob` that replaces its runs.
    pub(super) run_started: Option<Timestamp>,
    /// A `CronJob`'s last success. A later one ends all that is noted here.
    pub(super) last_success: Option<Timestamp>,
    /// The policy's waits under which those that are over have ended, unless they are the default ones.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(super) ended_under: String,
    /// A cause that decides nothing.
    pub(super) hint: Option<OutageCause>,
    /// Why its pods could not be read the last time.
    pub(super) unread: Option<Unread>,
    /// A digest of the fields that its member's admission changed when it last took up its Work, and of what was sent for them.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) mutations: String,
}

/// A sign that is being timed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Wait {
    pub(super) since: Timestamp,
    /// Once it is over, it stays so for as long as the sign lasts.
    pub(super) over: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Trouble {
    pub(super) wait: Wait,
    pub(super) cause: OutageCause,
    /// A digest of the pod that is timed.
    #[serde(default)]
    pub(super) pod: String,
}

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
    /// Since when it has had enough pods again, after such a dip.
    pub(super) enough_since: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Calm {
    pub(super) since: Timestamp,
    /// The pods' restarts, if they could be read. More of them show a crash that no read saw.
    pub(super) restarts: Option<i64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Counts {
    pub(super) wanted: i64,
    pub(super) updated: i64,
    pub(super) outdated: i64,
    pub(super) available: i64,
}

/// The Job that makes a `CronJob` Degraded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FailedRun {
    pub(super) cause: OutageCause,
    /// A digest of the Job, if it was seen.
    pub(super) job: String,
}

/// A run of a `CronJob` that is overdue, and has no Job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MissedRun {
    /// When the last run that had a Job was due.
    pub(super) last_start: Option<Timestamp>,
    /// Set once an Event has said that the Job is refused.
    pub(super) refusal: Option<Trouble>,
}

/// Why a member's pods could not be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unread {
    /// The member does not allow it.
    Forbidden,
    /// The member gave an error, or no answer.
    Unanswered,
}

impl History {
    /// Reads what [`Self::text`] gave. One that is damaged starts the waits afresh.
    pub fn parse(text: &str) -> Self {
        serde_json::from_str(text).unwrap_or_default()
    }

    /// As it is stored; `None` if there is nothing to keep.
    pub fn text(&self) -> Option<String> {
        if *self == self.afresh() {
            return None;
        }
        let mut fields = serde_json::to_value(self).ok()?;
        drop_defaults(&mut fields);
        Some(fields.to_string())
    }

    /// The history of the same object and spec, with nothing seen.
    pub(super) fn afresh(&self) -> Self {
        Self { object: self.object.clone(), spec: self.spec.clone(), ..Self::default() }
    }

    /// Has the waits that are over run on, if it was under other settings that they ended.
    pub(super) fn reopen_unless_under(&mut self, waits: Waits) {
        if self.ended_under != waits.suffix() {
            self.waits().for_each(|wait| wait.over = false);
        }
    }

    /// Notes the settings that any wait has ended under.
    pub(super) fn note_ended_under(&mut self, waits: Waits) {
        let has_ended = self.waits().any(|wait| wait.over);
        self.ended_under = if has_ended { waits.suffix() } else { String::new() };
    }

    fn waits(&mut self) -> impl Iterator<Item = &mut Wait> {
        let troubles = [&mut self.stuck, &mut self.unschedulable, &mut self.uncreated].into_iter().flatten();
        let troubles = troubles.chain(self.missed_run.as_mut().and_then(|missed| missed.refusal.as_mut()));
        let plain = [&mut self.no_pod, &mut self.stalled, &mut self.no_metrics].into_iter().flatten();
        troubles.map(|trouble| &mut trouble.wait).chain(self.crash.as_mut().map(|crash| &mut crash.wait)).chain(plain)
    }

    /// Whether any wait has begun that can end in a failure.
    pub(crate) fn is_waiting(&self) -> bool {
        let is_refused = self.missed_run.as_ref().is_some_and(|run| run.refusal.is_some());
        self.troubles().next().is_some() || self.no_pod.is_some() || self.stalled.is_some() || is_refused
    }

    /// Whether the copy has been Healthy with the pod template that it has now.
    pub(crate) fn was_healthy(&self) -> bool {
        self.was_healthy
    }

    /// Whether a Deployment's controller says that the deadline for this spec has passed.
    pub(super) fn has_timed_out(&self) -> bool {
        self.timed_out.is_some() && self.timed_out != self.timed_out_before
    }

    /// The wait and the cause of each sign that names one, the most specific first.
    pub(super) fn troubles(&self) -> impl Iterator<Item = (Wait, &OutageCause)> {
        let crash = self.crash.as_ref().filter(|crash| crash.repeated || crash.calm.is_none());
        let others = [&self.stuck, &self.uncreated, &self.unschedulable].into_iter().flatten();
        crash.map(|crash| (crash.wait, &crash.cause)).into_iter().chain(others.map(|it| (it.wait, &it.cause)))
    }

    /// The cause of a sign that has lasted long enough.
    pub(super) fn failure(&self) -> Option<&OutageCause> {
        self.troubles().find(|(wait, _)| wait.over).map(|(_, cause)| cause)
    }

    /// The most specific cause that is known.
    pub(super) fn cause(&self) -> Option<&OutageCause> {
        self.failure().or(self.troubles().next().map(|(_, cause)| cause)).or(self.hint.as_ref())
    }
}

fn drop_defaults(history: &mut Value) {
    if let Some(fields) = history.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && *value != false);
    }
}
