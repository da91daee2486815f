//! A Warning Event in a member. It can give a cause, and never decides a state by itself.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Id, OutageCause, metadata::ObjectReference};

/// One Warning Event.
#[derive(Clone, Debug, Serialize)]
pub struct Warning {
    /// What it is about, such as `pod/web-0`.
    pub object: Box<str>,
    /// What it says.
    #[serde(flatten)]
    pub cause: OutageCause,
    /// When it last happened, by the member's clock.
    #[serde(rename = "lastSeen", skip_serializing_if = "Option::is_none")]
    pub(crate) last_seen: Option<Timestamp>,
    #[serde(skip)]
    pub(super) about: Id,
}

/// An Event of either API group.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct EventJson {
    r#type: String,
    reason: String,
    #[serde(alias = "note")]
    message: String,
    #[serde(alias = "regarding")]
    involved_object: ObjectReference,
    #[serde(alias = "deprecatedLastTimestamp")]
    last_timestamp: Option<Timestamp>,
    #[serde(rename = "eventTime")]
    first_seen: Option<Timestamp>,
    series: Option<EventSeries>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EventSeries {
    last_observed_time: Option<Timestamp>,
}

impl Warning {
    /// `None` for an Event that is no warning, or that explains nothing.
    pub(super) fn of(event: &EventJson) -> Option<Self> {
        if event.r#type != "Warning" {
            return None;
        }
        let object = &event.involved_object;
        let cause = if object.kind == "Pod" {
            cause_in_pod(&event.reason, &event.message)?
        } else {
            OutageCause::quoting(&event.reason, &event.message)
        };
        let last_repeated = event.series.as_ref().and_then(|series| series.last_observed_time);
        Some(Self {
            object: format!("{}/{}", object.kind.to_lowercase(), object.name).into(),
            cause,
            last_seen: last_repeated.or(event.last_timestamp).or(event.first_seen),
            about: object.id(&object.namespace),
        })
    }

    /// The probe that the Event tells of, if it is one whose failure has a container killed.
    pub(super) fn fatal_probe(&self) -> Option<&'static str> {
        ["liveness probe", "startup probe"].into_iter().find(|probe| self.cause.message.contains(probe))
    }

    /// Whether the Event tells why a `CronJob`'s controller cannot create a Job.
    pub(super) fn is_about_a_refused_job(&self) -> bool {
        &*self.cause.reason == "FailedCreate" && self.object.starts_with("cronjob/")
    }

    /// Whether the Event tells why an image cannot be pulled.
    pub(super) fn is_about_a_pull(&self) -> bool {
        &*self.cause.reason == "Failed" && self.object.starts_with("pod/")
    }
}

/// What a Warning Event about a pod says, if it is worth keeping.
fn cause_in_pod(reason: &str, message: &str) -> Option<OutageCause> {
    const REPEATS_THE_STATUS: [&str; 3] = ["Failed", "BackOff", "FailedScheduling"];
    const STOPS_NO_POD: [&str; 3] = ["DNSConfigForming", "FailedToRetrieveImagePullSecret", "ProbeWarning"];

    if reason == "Failed" && message.starts_with("Failed to pull image") {
        return Some(OutageCause::new(reason, "an image cannot be pulled").with_pull_error(message));
    }
    if REPEATS_THE_STATUS.contains(&reason) || STOPS_NO_POD.contains(&reason) {
        return None;
    }
    Some(match reason {
        // These three quote the output of a probe or a hook, which can hold secrets.
        "Unhealthy" => OutageCause::new(reason, &failed_probe(message)),
        "FailedPostStartHook" => OutageCause::new(reason, "a container's postStart hook fails"),
        "FailedPreStopHook" => OutageCause::new(reason, "a container's preStop hook fails"),
        _ => OutageCause::quoting(reason, message),
    })
}

/// Which probe has failed by a kubelet's `message`, and with what HTTP status.
fn failed_probe(message: &str) -> String {
    let probe = ["Liveness", "Readiness", "Startup"].into_iter().find(|probe| message.starts_with(probe));
    let failure = format!("a container fails its {} probe", probe.unwrap_or("health").to_lowercase());
    match http_status(message) {
        Some(status) => format!("{failure} with HTTP {status}"),
        None => failure,
    }
}

fn http_status(message: &str) -> Option<u16> {
    let (_, rest) = message.split_once("HTTP probe failed with statuscode: ")?;
    rest.get(..3)?.parse().ok()
}
