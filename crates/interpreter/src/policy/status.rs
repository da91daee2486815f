//! A policy's own status. The comments on these types are the CRD's descriptions.

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use vitals_core::{Kind, condition::Condition};

use super::{HeldChange, spec::Health};

/// What Vitals makes of the policy.
#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct PolicyStatus {
    /// The generation that this status is about.
    pub(super) observed_generation: i64,
    /// Ready says whether the health rule compiles. FailoverReady, with failover on, says whether a verdict can move an
    /// application. Held is there while a change waits to be confirmed.
    #[schemars(schema_with = "conditions_schema")]
    #[expect(clippy::doc_markdown, reason = "kubectl shows the comment as plain text")]
    pub(super) conditions: Vec<Condition>,
    /// The kinds in the fleet that the policy covers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(super) kinds: Vec<CoveredKind>,
    /// How many those are.
    pub(super) kind_count: usize,
    /// Why a change is held back, and how to let it through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) hold: Option<HoldStatus>,
    /// The last health rule that compiled. It stays in force while the one in the spec does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) last_good_health: Option<Health>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(super) struct CoveredKind {
    api_version: String,
    kind: String,
}

impl From<&Kind> for CoveredKind {
    fn from(kind: &Kind) -> Self {
        Self { api_version: kind.api_version().to_owned(), kind: kind.name().to_owned() }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct HoldStatus {
    /// The placements with application failover that the change would turn Unhealthy.
    turning: u32,
    /// All the Healthy placements with application failover.
    healthy: u32,
    /// The command that lets the change through.
    confirm: String,
}

impl From<&HeldChange> for HoldStatus {
    fn from(change: &HeldChange) -> Self {
        Self { turning: change.count.turning, healthy: change.count.healthy, confirm: change.confirm.clone() }
    }
}

fn conditions_schema(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "array",
        "x-kubernetes-list-type": "map",
        "x-kubernetes-list-map-keys": ["type"],
        "items": {
            "type": "object",
            "required": ["type", "status", "reason", "message", "observedGeneration", "lastTransitionTime"],
            "properties": {
                "type": {"type": "string"},
                "status": {"type": "string", "enum": ["True", "False", "Unknown"]},
                "reason": {"type": "string"},
                "message": {"type": "string"},
                "observedGeneration": {"type": "integer"},
                "lastTransitionTime": {"type": "string", "format": "date-time"},
            },
        },
    })
}
