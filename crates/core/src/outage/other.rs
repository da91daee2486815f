//! Any other kind. Its pods and Events can give the cause, and decide nothing.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{
    History, OutageCause, Surroundings,
    inquiry::Inquiry,
    subject::{count, text},
};
use crate::{
    State, Verdict,
    condition::{ConditionView, Conditions},
};

/// Whether an object says that it is Available or Ready, or that its replicas are.
pub(super) fn says_it_serves(object: &Value) -> bool {
    let status = &object["status"];
    let holds = |name| Conditions::of(status).find(name).is_some_and(ConditionView::is_true);
    let available = ["availableReplicas", "readyReplicas"].iter().find_map(|field| status[field].as_i64()).unwrap_or(0);
    let wanted = object["spec"]["replicas"].as_i64().unwrap_or(count(&status["replicas"]));
    let has_replicas = available > 0 && wanted.saturating_sub(available) <= (wanted / 4).max(1);
    holds("Available") || holds("Ready") || status["ready"] == true || has_replicas
}

pub(super) fn assess(inquiry: &mut Inquiry<'_>, serves: bool) -> Verdict {
    let ruled = inquiry.ruled;
    if ruled.state >= State::Suspended {
        inquiry.history = inquiry.history.afresh();
        return ruled.clone();
    }
    if let Some(surroundings) = inquiry.surroundings {
        inquiry.history.hint = hint(inquiry, surroundings);
    }
    inquiry.history.unread = None;
    let mut verdict = inquiry.adding(inquiry.history.hint.as_ref());
    let deadline = inquiry.waits.progress_deadline.filter(|_| ruled.state == State::Progressing);
    let known = inquiry.history.stalled.take();
    if let Some(deadline) = deadline {
        let wait = inquiry.history.stalled.insert(known.unwrap_or(inquiry.clock.start(None)));
        inquiry.clock.run(wait, deadline);
        if wait.over {
            let deadline = SignedDuration::try_from(deadline).unwrap_or(SignedDuration::MAX);
            let message = format!("it has been Progressing for over {deadline:#}: {}", verdict.message);
            let reason = if inquiry.history.hint.is_some() { &verdict.reason } else { "ProgressDeadlineExceeded" };
            verdict = inquiry.because(State::Degraded, &OutageCause::new(reason, message.trim_end_matches(": ")));
        }
    }
    let is_condemned = ruled.by_user_rule && ruled.state <= State::Missing;
    Verdict { serving: serves && !is_condemned, ..verdict }
}

fn hint(inquiry: &Inquiry<'_>, surroundings: &Surroundings) -> Option<OutageCause> {
    let mut signs = surroundings.pods.iter().filter_map(|pod| Some(pod.sign.as_ref()?.cause()));
    // The cause that is stored stays while any pod has it, be that in a spell between two crashes.
    let stored =
        inquiry.history.hint.as_ref().filter(|hint| signs.any(|cause| hint.message.starts_with(&*cause.message)));
    let of_pods = surroundings.pods.iter().find_map(|pod| pod.cause());
    let mut cause = stored.or(of_pods).cloned();
    if let Some((cause, newer)) = cause.as_mut().zip(of_pods).filter(|(cause, newer)| cause.reason == newer.reason) {
        cause.update(newer);
    }
    // A controller that names a failure in its status knows better than an Event.
    let is_explained = inquiry.ruled.state == State::Degraded && !inquiry.ruled.message.is_empty();
    cause.or_else(|| inquiry.warning(surroundings).filter(|_| !is_explained))
}

/// A status with the conditions of a `HorizontalPodAutoscaler`. At `autoscaling/v1` they are in an annotation.
pub fn autoscaler_status(autoscaler: &Value) -> Value {
    let annotated = &autoscaler["metadata"]["annotations"]["autoscaling.alpha.kubernetes.io/conditions"];
    let conditions = if autoscaler["apiVersion"] == "autoscaling/v1" {
        serde_json::from_str(text(annotated)).unwrap_or_default()
    } else {
        autoscaler["status"]["conditions"].clone()
    };
    serde_json::json!({"conditions": conditions})
}

/// What is read of a `HorizontalPodAutoscaler`.
#[derive(Debug)]
pub(super) struct Autoscaler {
    /// Whether it has a target. That keeps its replicas when the autoscaler fails.
    has_target: bool,
    /// If it lacks its metrics or its target, since when it says that it has.
    lacking: Option<Lack>,
}

#[derive(Debug)]
struct Lack {
    since: Option<Timestamp>,
}

impl Autoscaler {
    pub(super) fn of(object: &Value) -> Self {
        let status = autoscaler_status(object);
        let able = Conditions::of(&status).find("AbleToScale");
        let active = Conditions::of(&status).find("ScalingActive");
        let failure = [able, active].into_iter().flatten().find(|condition| condition.is_false());
        let lack = failure.filter(|failure| failure.reason().starts_with("FailedGet"));
        Self {
            has_target: able.is_none_or(|able| able.reason() != "FailedGetScale"),
            lacking: lack.map(|lack| Lack { since: lack.transition_time() }),
        }
    }

    pub(super) fn serves(&self) -> bool {
        self.has_target
    }

    pub(super) fn assess(&self, inquiry: &mut Inquiry<'_>) -> Verdict {
        let ruled = inquiry.ruled;
        let Some(lack) = self.lacking.as_ref().filter(|_| ruled.state == State::Degraded) else {
            inquiry.history.no_metrics = None;
            return assess(inquiry, self.has_target);
        };
        let mut wait = inquiry.history.no_metrics.unwrap_or(inquiry.clock.start_for_condition(lack.since));
        inquiry.clock.run(&mut wait, inquiry.waits.for_start());
        inquiry.history = History { no_metrics: Some(wait), ..inquiry.history.afresh() };
        let state = if wait.over { State::Degraded } else { State::Progressing };
        Verdict {
            serving: self.has_target,
            ..inquiry.because(state, &OutageCause::quoting(&ruled.reason, &ruled.message))
        }
    }
}
