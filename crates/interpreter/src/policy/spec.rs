//! A policy's spec. The comments on the types that derive `JsonSchema` are the CRD's descriptions.

use std::time::Duration;

use jiff::SignedDuration;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use vitals_core::{Kind, outage::Waits};

use super::target::Target;

pub(super) const KIND: &str = "StatusPolicy";

pub(super) fn kind() -> Kind {
    Kind::new("vitals.dev/v1alpha1", KIND)
}

/// The durations that the API server accepts in a policy.
const DURATION_PATTERN: &str = r"^([0-9]{1,6}h)?([0-9]{1,6}m)?([0-9]{1,9}s)?([0-9]{1,9}ms)?$";

/// The kinds to take on, and how. Where several policies match a kind, each field comes from the most specific one that
/// sets it, then from the first by name.
// No field has a default in the schema: the API server would store it, and the field would look set.
#[derive(JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Spec {
    /// The kinds that the policy takes on, at every version.
    #[schemars(length(min = 1))]
    pub(super) targets: Vec<Target>,
    /// A health rule of your own. Without one, a built-in rule or the convention decides.
    pub(super) health: Option<Health>,
    /// Whether to write the members' merged status to the template. On unless a policy turns it off.
    merge: Option<bool>,
    /// Whether the verdict sets Karmada's health, so that a copy that has failed and does not serve can start a failover. Off unless a
    /// policy turns it on.
    failover: Option<bool>,
    /// How long a member or its agent may be out of reach before its verdicts turn Unknown, such as 90s, 10m or 1h30m. A
    /// Degraded or Missing one stays. If no policy sets it, 2m.
    #[schemars(length(min = 2), pattern(DURATION_PATTERN))]
    stale_after: Option<String>,
    /// How long a pod may keep crashing, or fail to pull its image, before its workload is Degraded. The longer waits,
    /// such as that for a pod that cannot be scheduled, are multiples of it. If no policy sets it, 1m.
    #[schemars(length(min = 2), pattern(DURATION_PATTERN))]
    degraded_after: Option<String>,
    /// How long a workload with no progressDeadlineSeconds may make no progress before it is Degraded; if no policy
    /// sets it, 10m. If one does, also how long a kind other than a workload or a Job may be Progressing.
    #[schemars(length(min = 2), pattern(DURATION_PATTERN))]
    progress_deadline: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("minProperties" = 1, "maxProperties" = 1))]
pub(super) struct Health {
    /// Expressions in CEL, as in Flux's healthCheckExprs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) cel: Option<Cel>,
    /// A health check in Lua, as Argo CD runs it.
    #[serde(rename = "argoCD", skip_serializing_if = "Option::is_none")]
    pub(super) argo_cd: Option<ArgoCd>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct Cel {
    /// If true, the object is Progressing. Evaluated first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) in_progress: Option<String>,
    /// If true, the object is Degraded. Evaluated second.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) failed: Option<String>,
    /// If true, the object is Healthy, and otherwise Progressing. Evaluated last.
    #[schemars(length(min = 1))]
    pub(super) current: String,
    /// Gives the verdict's message, as a string.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) message: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct ArgoCd {
    /// The script. It reads obj, and returns a table with status and message.
    pub(super) lua: String,
    /// Whether the script has the libraries string, math and os. It never has files, processes or the environment.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) use_open_libs: Option<bool>,
}

/// A spec's settings apart from its health rule, with the durations parsed. `None` leaves a setting to other policies.
#[derive(Debug)]
pub(super) struct Settings {
    pub(super) merge: Option<bool>,
    pub(super) failover: Option<bool>,
    pub(super) stale_after: Option<Duration>,
    pub(super) waits: Waits,
}

impl Spec {
    /// Reads a spec one field at a time, so that an error can name its place.
    pub(super) fn read(spec: &Value) -> Result<Self, String> {
        let spec = Self {
            targets: field(spec, "targets")?.unwrap_or_default(),
            health: field(spec, "health")?,
            merge: field(spec, "merge")?,
            failover: field(spec, "failover")?,
            stale_after: field(spec, "staleAfter")?,
            degraded_after: field(spec, "degradedAfter")?,
            progress_deadline: field(spec, "progressDeadline")?,
        };
        if spec.targets.is_empty() {
            return Err("spec.targets needs at least one entry, with a group and a kind".to_owned());
        }
        for (index, target) in spec.targets.iter().enumerate() {
            target.validate().map_err(|reason| format!("spec.targets[{index}].{reason}"))?;
        }
        if spec.health.as_ref().is_some_and(|health| health.cel.is_some() == health.argo_cd.is_some()) {
            return Err("spec.health needs exactly one of cel and argoCD".to_owned());
        }
        Ok(spec)
    }

    pub(super) fn settings(&self) -> Result<Settings, String> {
        Ok(Settings {
            merge: self.merge,
            failover: self.failover,
            stale_after: duration("staleAfter", self.stale_after.as_deref())?,
            waits: Waits {
                degraded_after: wait("degradedAfter", self.degraded_after.as_deref())?,
                progress_deadline: wait("progressDeadline", self.progress_deadline.as_deref())?,
            },
        })
    }
}

fn wait(key: &str, text: Option<&str>) -> Result<Option<Duration>, String> {
    let wait = duration(key, text)?;
    if wait.is_some_and(|wait| wait < Duration::from_secs(1)) {
        return Err(format!("spec.{key} must be at least 1s"));
    }
    Ok(wait)
}

fn duration(key: &str, text: Option<&str>) -> Result<Option<Duration>, String> {
    let Some(text) = text else { return Ok(None) };
    match text.parse::<SignedDuration>().and_then(Duration::try_from) {
        Ok(duration) => Ok(Some(duration)),
        Err(_) => Err(format!("spec.{key} must be a length of time, such as 90s, 10m or 1h30m")),
    }
}

fn field<T: DeserializeOwned>(spec: &Value, key: &str) -> Result<Option<T>, String> {
    Option::deserialize(&spec[key]).map_err(|error| format!("spec.{key}: {error}"))
}
