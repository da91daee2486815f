//! A Warning Event in a member. It can give a cause, and never decides a state by itself.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Id, OutageCause, id::Link};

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
    pub last_seen: Option<Timestamp>,
    #[serde(skip)]
    pub(super) about: Id,
}

/// An Event of either API group.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Event {
    r#type: String,
    reason: String,
    #[serde(alias = "note")]
    message: String,
    #[serde(alias = "regarding")]
    involved_object: Link,
    #[serde(alias = "deprecatedLastTimestamp")]
    last_timestamp: Option<Timestamp>,
    #[serde(rename = "eventTime")]
    first_seen: Option<Timestamp>,
    series: Option<Series>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Series {
    last_observed_time: Option<Timestamp>,
}

impl Warning {
    /// `None` for an Event that is no warning, only repeats what a pod's status says, or explains nothing.
    pub(super) fn of(event: &Event) -> Option<Self> {
        let Event { reason, message, involved_object: object, .. } = event;
        let cause = match (object.kind.as_str(), reason.as_str()) {
            _ if event.r#type != "Warning" => return None,
            ("Pod", "Failed") if message.starts_with("Failed to pull image") => {
                OutageCause::new(reason, "an image cannot be pulled").with_pull_error(message)
            }
            // The last three come with every start of some pods, and stop none.
            (
                "Pod",
                "Failed"
                | "BackOff"
                | "FailedScheduling"
                | "DNSConfigForming"
                | "FailedToRetrieveImagePullSecret"
                | "ProbeWarning",
            ) => return None,
            // These quote the output of a probe or a hook, which can hold secrets.
            ("Pod", "Unhealthy") => OutageCause::new(reason, &failed_probe(message)),
            ("Pod", "FailedPostStartHook") => OutageCause::new(reason, "a container's postStart hook fails"),
            ("Pod", "FailedPreStopHook") => OutageCause::new(reason, "a container's preStop hook fails"),
            _ => OutageCause::quoting(reason, message),
        };
        let repeated = event.series.as_ref().and_then(|series| series.last_observed_time);
        Some(Self {
            object: format!("{}/{}", object.kind.to_lowercase(), object.name).into(),
            cause,
            last_seen: repeated.or(event.last_timestamp).or(event.first_seen),
            about: object.id(&object.namespace),
        })
    }

    /// If it tells of a probe whose failure has a container killed, which.
    pub(super) fn fatal_probe(&self) -> Option<&'static str> {
        ["liveness probe", "startup probe"].into_iter().find(|probe| self.cause.message.contains(probe))
    }

    /// Whether it tells why a `CronJob`'s controller cannot create a Job.
    pub(super) fn is_about_a_refused_job(&self) -> bool {
        &*self.cause.reason == "FailedCreate" && self.object.starts_with("cronjob/")
    }

    /// Whether it tells why an image cannot be pulled.
    pub(super) fn is_about_a_pull(&self) -> bool {
        &*self.cause.reason == "Failed" && self.object.starts_with("pod/")
    }
}

fn failed_probe(message: &str) -> String {
    let probe = ["Liveness", "Readiness", "Startup"].into_iter().find(|probe| message.starts_with(probe));
    let failure = format!("a container fails its {} probe", probe.unwrap_or("health").to_lowercase());
    let code = message.split_once("HTTP probe failed with statuscode: ").and_then(|(_, rest)| rest.get(..3));
    match code.and_then(|code| code.parse::<u16>().ok()) {
        Some(code) => format!("{failure} with HTTP {code}"),
        None => failure,
    }
}
