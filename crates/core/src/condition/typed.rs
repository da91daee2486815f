//! Kubernetes' standard condition, which is what Vitals keeps on a Work or a binding.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::json::digest_of;

/// The one type of Vitals' that is not under its [`DOMAIN`].
pub(crate) const HEALTHY: &str = "Healthy";
pub(crate) const DOMAIN: &str = "vitals.dev";

/// A `metav1.Condition`. A field that is absent reads as empty.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Condition {
    /// What the condition is about, such as `Ready`.
    pub(crate) r#type: Box<str>,
    /// `True`, `False` or `Unknown`.
    pub(crate) status: Box<str>,
    /// One word for the cause.
    pub(crate) reason: Box<str>,
    /// The cause, for a person.
    pub(crate) message: Box<str>,
    /// The generation of the object that the condition is about.
    pub(crate) observed_generation: i64,
    /// When the status last changed.
    pub(crate) last_transition_time: Option<Timestamp>,
}

impl Condition {
    /// A condition with no time yet. Characters that the API server refuses in a reason are dropped.
    pub fn new(r#type: &str, status: &str, reason: &str, message: &str, generation: i64) -> Self {
        let reason = reason.trim_start_matches(|c: char| !c.is_ascii_alphabetic());
        Self {
            r#type: r#type.into(),
            status: status.into(),
            reason: reason.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '_').collect(),
            message: message.into(),
            observed_generation: generation,
            last_transition_time: None,
        }
    }

    pub(crate) fn is_true(&self) -> bool {
        &*self.status == "True"
    }

    /// The condition as the API server stores it.
    pub(crate) fn json(&self) -> Value {
        json!({
            "type": self.r#type,
            "status": self.status,
            "reason": self.reason,
            "message": self.message,
            "observedGeneration": self.observed_generation,
            "lastTransitionTime": format!("{:.0}", self.last_transition_time.unwrap_or_default()),
        })
    }
}

/// The first condition of this type.
pub(crate) fn find<'a>(conditions: &'a [Condition], r#type: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| *condition.r#type == *r#type)
}

/// Whether conditions of this type are Vitals' to write and to remove: `Healthy`, `vitals.dev/…` or
/// `CLUSTER.vitals.dev/…`.
pub(crate) fn is_ours(r#type: &str) -> bool {
    let Some((domain, _)) = r#type.split_once('/') else { return r#type == HEALTHY };
    domain.strip_suffix(DOMAIN).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
}

/// A digest of what the conditions say, whatever their order and their times.
pub(crate) fn digest(conditions: &[Condition]) -> u64 {
    let digests =
        conditions.iter().map(|Condition { r#type, status, reason, message, observed_generation, .. }| {
            digest_of(&(r#type, status, reason, message, observed_generation))
        });
    digests.fold(0, u64::wrapping_add)
}
