//! The conditions that Vitals keeps on a Work or a binding, as the API server stores them.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The one type of Vitals' that is not under its [`DOMAIN`].
pub(crate) const HEALTHY: &str = "Healthy";
pub(crate) const DOMAIN: &str = "vitals.dev";

/// Any condition.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub(crate) struct Condition {
    pub(crate) r#type: Box<str>,
    pub(crate) status: Box<str>,
    pub(crate) reason: Box<str>,
    pub(crate) message: Box<str>,
    pub(crate) observed_generation: i64,
    pub(crate) last_transition_time: Option<Timestamp>,
}

/// Whether conditions of this type are Vitals' to write and to remove.
pub(crate) fn is_ours(r#type: &str) -> bool {
    let prefix = r#type.split_once('/').and_then(|(domain, _)| domain.strip_suffix(DOMAIN));
    r#type == HEALTHY || prefix.is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
}

pub(crate) fn find<'a>(conditions: &'a [Condition], r#type: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| *condition.r#type == *r#type)
}

/// Gives each of the `wanted` conditions that has no time one: the `stored` one's while its status is the same.
pub(crate) fn date(wanted: &mut [Condition], stored: &[Condition], now: Timestamp) {
    for condition in wanted {
        let unchanged = find(stored, &condition.r#type).filter(|stored| stored.status == condition.status);
        let time = condition.last_transition_time.or(unchanged.and_then(|stored| stored.last_transition_time));
        condition.last_transition_time = Timestamp::from_second(time.unwrap_or(now).as_second()).ok();
    }
}

/// A digest of what conditions say, in any order and whatever their times.
pub(crate) fn digest(conditions: &[Condition]) -> u64 {
    let said = conditions.iter().map(|Condition { r#type, status, reason, message, observed_generation, .. }| {
        crate::json::digest_of(&(r#type, status, reason, message, observed_generation))
    });
    said.fold(0, u64::wrapping_add)
}

impl Condition {
    /// One with no time yet. Of `reason` it keeps what the API server allows in one.
    pub(crate) fn new(r#type: &str, status: &str, reason: &str, message: &str, generation: i64) -> Self {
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
