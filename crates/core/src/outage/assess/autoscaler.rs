//! Assessing a `HorizontalPodAutoscaler`. Every new one lacks its metrics for a while, so that failure gets a wait.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{inquiry::Inquiry, other};
use crate::{
    State, Verdict,
    condition::Conditions,
    outage::{History, OutageCause, field},
};

/// A status with the conditions of a `HorizontalPodAutoscaler`. At `autoscaling/v1` they are in an annotation.
pub fn autoscaler_status(autoscaler: &Value) -> Value {
    let conditions = if autoscaler["apiVersion"] == "autoscaling/v1" {
        let annotation = &autoscaler["metadata"]["annotations"]["autoscaling.alpha.kubernetes.io/conditions"];
        serde_json::from_str(field::text(annotation)).unwrap_or_default()
    } else {
        autoscaler["status"]["conditions"].clone()
    };
    json!({"conditions": conditions})
}

/// What is read of a `HorizontalPodAutoscaler`.
#[derive(Debug)]
pub(in crate::outage) struct Autoscaler {
    /// An autoscaler serves if it has a target, since the target keeps its replicas when the autoscaler fails.
    pub(in crate::outage) serves: bool,
    /// Set if it cannot get its metrics or its target.
    missing_input: Option<MissingInput>,
}

#[derive(Debug)]
struct MissingInput {
    /// By the member's clock.
    since: Option<Timestamp>,
}

impl Autoscaler {
    pub(in crate::outage) fn of(object: &Value) -> Self {
        let status = autoscaler_status(object);
        let able = Conditions::of(&status).find("AbleToScale");
        let active = Conditions::of(&status).find("ScalingActive");
        let failure = [able, active].into_iter().flatten().find(|condition| condition.is_false());
        let failure_to_get = failure.filter(|failure| failure.reason().starts_with("FailedGet"));
        Self {
            serves: able.is_none_or(|able| able.reason() != "FailedGetScale"),
            missing_input: failure_to_get.map(|failure| MissingInput { since: failure.transition_time() }),
        }
    }

    pub(in crate::outage) fn assess(&self, inquiry: &mut Inquiry<'_>) -> Verdict {
        if let Some(missing) = &self.missing_input
            && inquiry.ruled.state == State::Degraded
        {
            return Verdict { serving: self.serves, ..time_missing_input(missing, inquiry) };
        }
        inquiry.history.no_metrics = None;
        other::assess(inquiry, self.serves)
    }
}

/// The rule's verdict, which is only Progressing until the input has been missing for long enough.
fn time_missing_input(missing: &MissingInput, inquiry: &mut Inquiry<'_>) -> Verdict {
    let mut wait = inquiry.history.no_metrics.unwrap_or(inquiry.clock.start_for_condition(missing.since));
    inquiry.clock.end_after(&mut wait, inquiry.waits.for_start());
    inquiry.history = History { no_metrics: Some(wait), ..inquiry.history.blank() };
    inquiry.verdict(wait.state(), &OutageCause::quoting(&inquiry.ruled.reason, &inquiry.ruled.message))
}
